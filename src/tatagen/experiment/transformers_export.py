"""Makes a Hugging Face export write under Transformers what `tatagen infer` writes."""

import json
import logging
from collections.abc import Iterator
from pathlib import Path

from tatagen.experiment.config import Experiment
from tatagen.inference.generation_config import generation_config
from tatagen.inference.inputs import DESCRIBE_TAG
from tatagen.model.pretrained import Model
from tatagen.writing.constraints import Guidance, blueprint_kind

_log = logging.getLogger(__name__)


def add_decoding_settings(folder: Path, model: Model, experiment: Experiment) -> None:
    """Writes what Transformers can do of the experiment's decoding, and warns of the rest."""
    config = generation_config(model, experiment.decoding)
    (folder / "generation_config.json").write_text(json.dumps(config, indent=2) + "\n", encoding="utf-8")
    tokenizer = folder / "tokenizer_config.json"
    length = {"model_max_length": experiment.data.task_feature_lengths["inputs"]}
    tokenizer.write_text(json.dumps(json.loads(tokenizer.read_bytes()) | length, indent=2) + "\n")
    for difference in _differences(model, experiment):
        _log.warning("Under Transformers, %s", difference)
    cut = ", though not between cells as tatagen does" if experiment.data.cut_between_cells else ""
    _log.info(
        "Give Transformers the text that `tatagen linearize` prints. With truncation=True it is cut to "
        "%d tokens%s.",
        *(length["model_max_length"], cut),
    )


def _differences(model: Model, experiment: Experiment) -> Iterator[str]:
    decoding, kind = experiment.decoding, blueprint_kind(experiment)
    guidance = Guidance(model.vocabulary, model.architecture.vocab_size, decoding, kind)
    lost = {
        "CONSTRAIN_PLAN": guidance.constrains_plan,
        "CONSTRAIN_NUMBERS": guidance.constrains_numbers,
        "NUM_CANDIDATES": decoding.num_candidates > 1,
        "NUM_ROUNDS": decoding.num_rounds > 1,
        "GRAMMAR_FALLBACK": decoding.grammar_fallback,
    }
    if names := [name for name, is_used in lost.items() if is_used]:
        yield (
            f"nothing does the work of {', '.join(names)}, so its texts may differ and be less faithful. "
            "`tatagen infer` on the export still does."
        )
    if kind == "cells" and decoding.repetition_penalty != 1:
        yield "the repetition penalty also counts the blueprint's tokens, which tatagen leaves out."
    if kind != "none":
        yield "each output begins with its blueprint. `tatagen.blueprints.split_output` takes that off."
    if experiment.data.missing_references == "tag":
        yield f"each input must end with {DESCRIBE_TAG!r}, which tatagen adds for this model."
    if decoding.decode_method == "sample":
        yield "samples come from the same distribution, but DECODE_SEED does not give the same ones."
    if experiment.recipe.dtype != "float32":
        yield f"the model runs in float32 and not in {experiment.recipe.dtype}, so close choices may differ."
