"""TaTA as SeqIO tasks. Importing this registers them, and reads no file and no network.

`tata_vanilla` mixes the eight training languages, `tata_vanilla_sw` and the like are its tasks, and
`tata_vanilla_ru` is the zero-shot test. `tata_english_blueprint` and `tata_translated_blueprint` are laid out
in the same way. See docs/seqio.md.
"""

from tatagen.tasks.registry import register

__all__ = ["register"]

register("tata")

import seqio
from tatagen.tasks.settings import Settings
from tatagen.tasks.stata import register_stata
from tatagen.tasks.vocabulary import LateVocabulary
register_stata("stata", seqio.Feature(LateVocabulary(Settings({}))), Settings({}))
