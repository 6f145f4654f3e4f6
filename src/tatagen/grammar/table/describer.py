"""One table in one language: its facts, the forest of each, and the paragraph most worth writing."""

import functools
from collections.abc import Collection, Iterator, Sequence

from tatagen.facts.fact import Fact
from tatagen.facts.finding import find_facts
from tatagen.facts.kinds import KINDS
from tatagen.facts.kinds.coverage import Topic
from tatagen.facts.kinds.value import Level
from tatagen.facts.stories.focus import Focus
from tatagen.facts.stories.paragraph import Paragraph
from tatagen.facts.stories.points import StoryPoint
from tatagen.grammar.forest import Forest
from tatagen.grammar.stepwise import greedy
from tatagen.grammar.table.choices import Choices
from tatagen.grammar.table.discourse import Discourse
from tatagen.grammar.table.glossary import NO_GLOSSARY, Glossary
from tatagen.grammar.table.scope import Scope
from tatagen.grammar.table.scopes import Scopes
from tatagen.grammar.table.sentences import Sentence, forest_of, sentence_of
from tatagen.grammar.table.wording import Wording
from tatagen.grammar.treebank import Treebank
from tatagen.language.label_words import label_words
from tatagen.tables.flat.summary_tables import word_for
from tatagen.tables.reading import reading_of
from tatagen.tables.table import Table

USUAL_SENTENCES = 3


class Describer:
    """Choosing facts and wording them are separate steps, so a caller may choose its own.

    Args:
        table: The table to describe.
        wording: The language to write in.
        choices: What ranks topics and wordings.
        glossary: The user's own words for the table's.
        relations: The only kinds of fact to offer, if not all that the language can word.
        finely: Whether a number in millions has two decimals, in place of three significant digits.
    """

    def __init__(
        self,
        table: Table,
        wording: Wording,
        choices: Choices,
        *,
        glossary: Glossary = NO_GLOSSARY,
        relations: Collection[str] | None = None,
        finely: bool = False,
    ) -> None:
        self.reading = reading_of(table, label_words(wording.file))
        self._wording = wording
        worded = (name for name, kind in KINDS.items() if kind.is_worded)
        self.relations = wording.flags.intersection(worded, relations or KINDS)
        if self.reading.layout.counts_events:  # The reader named their count in the table's language.
            own = word_for("records", wording.file)
            glossary = glossary.beside(
                {
                    word_for("records", one): own
                    for one in self.reading.words.pooled
                    if one is not wording.file
                }
            )
        self._scopes = Scopes(self.reading, wording, glossary, finely=finely)
        self.captions = self._scopes.captions
        self._paragraph = Paragraph(self.reading, choices.topics, choices.weights, self.relations)
        self._treebank = choices.treebanks.get(wording.language) or Treebank({})

    @functools.cached_property
    def facts(self) -> list[Fact]:
        """All that the grammar could say."""
        return [fact for fact in find_facts(self.reading) if fact.relation in self.relations]

    def choose(self, count: int | None = None, focus: Focus | None = None) -> list[Fact]:
        """The facts most worth saying, which do not repeat each other. A small table has fewer than `count`.

        With no count there are up to three, and none is added just to make up the number.
        """
        return [fact for one in self._points(count, focus) for fact in one.facts][: count or USUAL_SENTENCES]

    def can_word(self, fact: Fact) -> bool:
        """Whether a fact, which may have been read from a text, is in a form that the rules expect."""
        return len(fact.values) == 1 if isinstance(fact, Level) else fact.series is not None

    def scope(self, fact: Fact, *, is_opening: bool = True) -> Scope:
        """A fact as the language's rules see it."""
        return self._scopes.of(fact, Discourse(is_opening))

    def forest(self, fact: Fact, *, is_opening: bool = True) -> Forest:
        """Every wording of a fact. Only an opening sentence gives the title and a long unit."""
        return forest_of(self.scope(fact, is_opening=is_opening), self._wording)

    @functools.cached_property
    def preface(self) -> Scope | None:
        """What the table is about, if its title can make a sentence."""
        return self._scopes.preface()

    def forests(self, facts: Sequence[Fact], said: Discourse | None = None) -> list[Forest]:
        """Every wording of each of some facts, as the sentences of a paragraph. A topic needs a preface."""
        return [forest_of(scope, self._wording) for scope in self.scopes(facts, said)]

    def scopes(self, facts: Sequence[Fact], said: Discourse | None = None) -> Iterator[Scope]:
        """Some facts as the rules see them in a paragraph."""
        said = said or Discourse()
        for fact in facts:
            if isinstance(fact, Topic) and self.preface:
                yield self.preface
                said.has_title = True
            else:
                scope = self._scopes.of(fact, said)
                yield scope.without("title") if said.has_title else scope

    def say(self, fact: Fact, *, is_opening: bool = True) -> Sentence:
        return self.likeliest(self.forest(fact, is_opening=is_opening), fact)

    def likeliest(self, forest: Forest, fact: Fact) -> Sentence:
        return sentence_of(greedy(forest, self._treebank), fact, self.reading.table)

    def describe(self, count: int | None = None, focus: Focus | None = None) -> list[Sentence]:
        """A paragraph of `count` sentences, or of up to three."""
        wanted = count or USUAL_SENTENCES
        points = self._points(count, focus)
        if wanted == 1 and points and not points[0].facts[0].spoken:
            # A sentence that stands alone gives a value.
            lead, *others = self._points(None, focus)
            points = [
                StoryPoint((*lead.facts, *(fact for one in others[:1] for fact in one.facts[:1])), lead.worth)
            ]
        scopes = list(self._sentences(points, is_alone=wanted == 1))
        if len(scopes) > wanted > 1:
            scopes = list(self._sentences(self._points(wanted - 1, focus, pads=bool(count)), is_alone=False))
        return [self.likeliest(forest_of(scope, self._wording), fact) for scope, fact in scopes[:wanted]]

    def _points(self, count: int | None, focus: Focus | None, *, pads: bool = True) -> list[StoryPoint]:
        return self._paragraph.points(count or USUAL_SENTENCES, pads=pads and bool(count), focus=focus)

    def _sentences(self, points: Sequence[StoryPoint], *, is_alone: bool) -> Iterator[tuple[Scope, Fact]]:
        """Each sentence's scope and first fact. What the table is about may take a sentence of its own."""
        said = Discourse()
        for first, *rest in (one.facts for one in points):
            scope = self._scopes.of(first, said)
            if (
                not is_alone
                and scope.flags >= {"title", "opening"}
                and self._wording.has_rule("preface", scope.flags)
            ):
                yield Scope.of({"preface", *scope.flags}, {"title": scope.slots["title"]}), Topic(first.first)
                scope = scope.without("title")
            for fact in rest:
                following = self._scopes.of(fact, said)
                can_join = "also" not in scope.parts and "context" not in following.parts
                joined = following.joined(Scope.of([f"after-{first.relation}"], {}))
                if can_join and self._wording.has_rule("join", joined.flags):
                    scope = scope.joined(Scope.of((), {}, also=joined))
                    said.is_subject, said.is_pronoun = (
                        "same" in joined.flags and "pronoun" not in scope.flags,
                        False,
                    )
                else:
                    yield scope, first
                    scope, first = following, fact
            yield scope, first
