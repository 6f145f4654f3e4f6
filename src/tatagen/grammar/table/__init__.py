"""The table grammar: sentences that are true of a table by construction, in any language with wordings."""

from tatagen.grammar.table.choices import Choices
from tatagen.grammar.table.describer import Describer
from tatagen.grammar.table.facts import Fact, Relation
from tatagen.grammar.table.sentences import Sentence, Trace
from tatagen.grammar.table.wording import Wording, languages, load_wording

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
