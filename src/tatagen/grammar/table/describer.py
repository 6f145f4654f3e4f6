"""One table in one language: its facts, the forest of each, and the sentences most worth saying."""

import functools
import itertools

from tatagen.facts.fact import Fact
from tatagen.facts.finding import find_facts
from tatagen.facts.salience import choose_facts
from tatagen.grammar.forest import Forest
from tatagen.grammar.stepwise import greedy
from tatagen.grammar.table.choices import Choices
from tatagen.grammar.table.scopes import Scope, Scopes
from tatagen.grammar.table.sentences import Sentence, forest_of, sentence_of
from tatagen.grammar.table.wording import Wording
from tatagen.grammar.treebank import Treebank
from tatagen.language.label_words import label_words
from tatagen.tables.reading import reading_of
from tatagen.tables.table import Table

USUAL_SENTENCES = 3


class Describer:
    """Choosing facts and wording them are separate steps, so a caller may choose its own."""

    def __init__(self, table: Table, wording: Wording, choices: Choices) -> None:
        self.reading = reading_of(table, label_words(wording.file))
        self._wording, self._choices = wording, choices
        self._scopes = Scopes(self.reading, wording)
        self._treebank = choices.treebanks.get(wording.language) or Treebank({})

    @functools.cached_property
    def facts(self) -> list[Fact]:
        """All that the grammar could say."""
        return [fact for fact in find_facts(self.reading) if fact.relation in self._wording.flags]

    def choose(self, count: int | None = None) -> list[Fact]:
        """The facts most worth saying, which do not repeat each other. A small table has fewer than `count`.

        With no count there are up to three, and none is added just to make up the number.
        """
        ranked = choose_facts(self.reading, self.facts, self._choices.weights, pads=bool(count))
        return list(itertools.islice(ranked, count or USUAL_SENTENCES))

    def scope(self, fact: Fact, *, is_opening: bool = True) -> Scope:
        """A fact as the language's rules see it."""
        return self._scopes.of(fact, is_opening=is_opening)

    def forest(self, fact: Fact, *, is_opening: bool = True) -> Forest:
        """Every wording of a fact. Only an opening sentence gives the title and a long unit."""
        return forest_of(self.scope(fact, is_opening=is_opening), self._wording)

    def say(self, fact: Fact, *, is_opening: bool = True) -> Sentence:
        return sentence_of(
            greedy(self.forest(fact, is_opening=is_opening), self._treebank), fact, self.reading.table
        )

    def describe(self, count: int | None = None) -> list[Sentence]:
        return [self.say(fact, is_opening=not index) for index, fact in enumerate(self.choose(count))]
