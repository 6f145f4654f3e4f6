"""One table in one language: its facts, the forest of each, and the sentences most worth saying."""

import functools
import itertools

from tatagen.grammar.forest import Forest
from tatagen.grammar.stepwise import greedy
from tatagen.grammar.table.choices import Choices
from tatagen.grammar.table.facts import Fact, find_facts
from tatagen.grammar.table.label_words import label_words
from tatagen.grammar.table.salience import choose_facts
from tatagen.grammar.table.scopes import Scopes
from tatagen.grammar.table.sentences import Sentence, forest_of, sentence_of
from tatagen.grammar.table.series import Reading
from tatagen.grammar.table.wording import Wording
from tatagen.grammar.treebank import Treebank
from tatagen.tables.table import Table

USUAL_SENTENCES = 3


class Describer:
    """Choosing facts and wording them are separate steps, so a caller may choose its own."""

    def __init__(self, table: Table, wording: Wording, choices: Choices) -> None:
        self.reading = Reading(table, label_words(wording))
        self._wording, self._choices = wording, choices
        self._scopes = Scopes(self.reading, wording)
        self._treebank = choices.treebanks.get(wording.language) or Treebank({})

    @functools.cached_property
    def facts(self) -> list[Fact]:
        """All that the grammar could say."""
        return find_facts(self.reading)

    def choose(self, count: int | None = None) -> list[Fact]:
        """The facts most worth saying, which do not repeat each other. A small table has fewer than `count`.

        With no count there are up to three, and none is added just to make up the number.
        """
        ranked = choose_facts(self.reading, self.facts, self._choices.weights, pads=bool(count))
        return list(itertools.islice(ranked, count or USUAL_SENTENCES))

    def forest(self, fact: Fact, *, is_opening: bool = True) -> Forest:
        """Every wording of a fact. Only an opening sentence gives the title and a long unit."""
        return forest_of(self._scopes.of(fact, is_opening=is_opening), self._wording)

    def say(self, fact: Fact, *, is_opening: bool = True) -> Sentence:
        return sentence_of(greedy(self.forest(fact, is_opening=is_opening), self._treebank), fact)

    def describe(self, count: int | None = None) -> list[Sentence]:
        return [self.say(fact, is_opening=not index) for index, fact in enumerate(self.choose(count))]
