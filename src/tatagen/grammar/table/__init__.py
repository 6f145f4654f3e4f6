"""The table grammar: sentences that are true of a table by construction, in any language with wordings."""

from tatagen.facts.fact import Fact
from tatagen.facts.kinds import Relation
from tatagen.grammar.table.choices import Choices
from tatagen.grammar.table.describer import Describer
from tatagen.grammar.table.sentences import Sentence, Trace
from tatagen.grammar.table.wording import Wording, load_wording
from tatagen.language.languages import languages

__all__ = [
    "Choices",
    "Describer",
    "Fact",
    "Relation",
    "Sentence",
    "Trace",
    "Wording",
    "languages",
    "load_wording",
]
