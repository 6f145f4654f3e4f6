"""Whether a sentence says its plan and no more, which takes more than that `check` supports it."""

import collections
import dataclasses
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence

from tatagen.claims.linking import read_sentences
from tatagen.claims.table_index import TableIndex
from tatagen.claims.verbatim import label_key, quoted_keys
from tatagen.claims.verdicts import JudgedSentence
from tatagen.facts.kinds.coverage import Topic
from tatagen.facts.kinds.value import Level
from tatagen.facts.rounding import agrees, rounds_to
from tatagen.grammar.table.plans.naming import MeasureWords, currency_signs, with_bounds_in_words
from tatagen.grammar.table.plans.plan import Figure, Plan
from tatagen.language.numbers import Number
from tatagen.language.time_names import time_name
from tatagen.language.tokens import NO_SENSE
from tatagen.language.words import fold, words_of
from tatagen.tables.observations import AXES

_PAIRS = (("(", ")"), ("“", "”"), ("«", "»"))
# A word that runs into a number. Other scripts join a preposition to it by rule.
_RUN_TOGETHER = re.compile(r"[a-z]{2}\d")
_DOTTED_NAME = re.compile(r"\w{2,}\.[a-z]{2,}")


@dataclasses.dataclass(frozen=True)
class Wordings:
    """The texts that keep to a plan.

    Attributes:
        plan: What they say.
        index: Its table.
        measure: What that calls the things it measures.
        model: The grammar's likeliest, which shows what saying it takes.
        subject: What the grammar calls the measure there, even if it has "this" in its place.
        said: The sentences that come before them.
        needs_place: Whether the first must give any place that the title ends with.
    """

    plan: Plan
    index: TableIndex
    measure: MeasureWords
    model: str
    subject: str = ""
    said: str = ""
    needs_place: bool = True

    def after(self, said: str) -> "Wordings":
        return dataclasses.replace(self, said=said)

    def fault(self, sentences: Sequence[JudgedSentence]) -> str:
        """Why some supported sentences are not one of them, or claim other than the plan. If they are, ""."""
        text = " ".join(one.text for one in sentences)
        facts = [fact for one in sentences for claim in one.claims for fact in claim.facts]
        has_topic = any(isinstance(fact, Topic) for fact in facts)
        # With no new number to give, only its words show that it is the plan's sentence.
        has_relation = not all(isinstance(fact, Level) for fact in facts)
        is_new = (
            has_relation
            or bool(self._unstated(self.said))
            or not any(one.direction or one.is_ranking for one in self.plan.facts)
        )
        is_its_own = has_topic == self.plan.has_topic and is_new and text not in self.said
        return self._fault_of_words(text) or (
            "" if is_its_own else "It does not state the facts that were given."
        )

    def has(self, text: str) -> bool:
        """Whether a text gives the plan's numbers and labels, and adds nothing."""
        return not self._fault_of_words(text)

    def _fault_of_words(self, text: str) -> str:
        if unstated := self._unstated(f"{self.said} {text}"):
            return f"It leaves out {' and '.join(figure.text for figure in unstated)}."
        if foreign := foreign_words(text, self.index) - foreign_words(self.model, self.index):
            return f"It has words that the table lacks: {', '.join(sorted(foreign))}."
        if not self._adds_nothing(text):
            return "It alters a word of the table's, or adds a unit, a change or a qualification."
        if not self._names_its_cells(text) or any(
            one not in text for one in _DOTTED_NAME.findall(self.model)
        ):
            return "It does not give each label once, as the draft does."
        if not self._names_its_subject(text):
            return "It must call what is measured, and its unit, by just the words that the draft has."
        is_as_sure = self._is("tentative", text) >= self._is("tentative", self.model)
        return "" if is_as_sure else "It gives an estimate or a projection as a fact."

    def _unstated(self, text: str) -> list[Figure]:
        """The numbers that it lacks. "More than" one will do only if the plan, or the cell, has that."""
        has_bound = any(one.bound for fact in self.plan.facts for one in fact.values)
        numbers = [one.number for one in self.index.evidence.tokens_of(text) if one.number]

        def states(number: Number, figure: Figure) -> bool:
            is_plain = has_bound or number.hedge in (None, "about")
            if is_plain and (rounds_to(figure.amount, number) or rounds_to(-figure.amount, number)):
                return True
            is_its_own = words_of(number.text) == words_of(figure.text)
            return is_its_own and bool(agrees(number, figure.amount))

        return [figure for figure in self.plan.required if not any(states(one, figure) for one in numbers)]

    def _adds_nothing(self, text: str) -> bool:
        """Whether it has no unit, change or quotation that the plan does not call for."""
        index, model, table = self.index, self.model, self.index.reading.table
        labels = {label for fact in self.plan.facts for one in fact.values for label in one.labels}
        known = [model, self.subject, table.title, table.unit, *labels]
        known += [with_bounds_in_words(one, index.evidence.lexicon.language) for one in known if "<" in one]
        is_percent = any(figure.is_percent for figure in self.plan.required)
        return (
            self._narrows_nothing(text, model)
            and self._alters_no_word(text)
            and all(any(part in one.lower() for one in known) for part in _RUN_TOGETHER.findall(text))
            and currency_signs(text) <= currency_signs("".join(known))
            and self._is("portion", text) <= any(self._is("portion", one) for one in known)
            and self._is("tentative", text)
            <= any(self._is("tentative", one) for one in (known if self.plan.has_topic else [model]))
            and self._cues([text], "rise", "fall", "points") <= self._cues(known, "rise", "fall", "points")
            and all(text.count(a) - text.count(b) in (0, model.count(a) - model.count(b)) for a, b in _PAIRS)
            and quoted_keys(text) <= set(map(label_key, labels)).union(*map(quoted_keys, known))
            and (is_percent or self._cues([text], "percentage") <= self._cues(known, "percentage"))
        )

    def _narrows_nothing(self, text: str, model: str) -> bool:
        """Whether each word such as "average" or "worldwide" is the table's, or the grammar's."""
        evidence = self.index.evidence
        known = self.index.terms.union(*(one.terms for one in evidence.tokens_of(model)))
        words = ((one, fold(text[one.start : one.end])) for one in evidence.tokens_of(text))
        return all(
            word in self.index.words
            or (token.terms and known.issuperset(token.terms))
            or word in words_of(model)
            for token, word in words
            if evidence.lexicon.language.matches("narrows", word)
        )

    def _names_its_cells(self, text: str) -> bool:
        """Each word of a label that the grammar needs is there, not just in the title, and not twice."""
        ours, theirs = (collections.Counter(self._own_terms(one)) for one in (text, self.model))
        tokens = (one for label in self._labels(text) for one in self.index.evidence.tokens_of_label(label))
        return all(
            min(theirs[term], 1) <= ours[term] <= max(theirs[term], 1) + (term in self.index.caption_terms)
            for token in tokens
            for term in token.terms
        )

    def _names_its_subject(self, text: str) -> bool:
        if self.plan.has_topic:
            keeps_portion = self._is("portion", text) >= self._is("portion", self.model)
            return keeps_portion and self.measure.gives_the_title(text, self.model)
        if self.measure.units_in(self.model) - self.measure.units_in(f"{self.said} {text}"):
            return False
        options = {"may_point_back": bool(self.said), "needs_place": self.needs_place and not self.said}
        return self.measure.names_it(text, self.model, self.subject, **options)

    def _is(self, pattern: str, text: str) -> bool:
        """Whether a text is `tentative`, as a projection is, or speaks of a `portion` of a whole."""
        return self.index.evidence.lexicon.language.matches(pattern, text)

    def _alters_no_word(self, text: str) -> bool:
        """Whether it has the table's words as they are, but for a plural. "Streaming" is not "stream"."""
        index, lexicon = self.index, self.index.evidence.lexicon
        known = {word.removesuffix("s") for word in (*index.known_words, *words_of(self.model))}
        return all(
            known.issuperset(word.removesuffix("s") for word in words_of(text[one.start : one.end]))
            for one in index.evidence.tokens_of(text)
            if not one.number
            and one.sense is NO_SENSE
            and not (lexicon.neutral.issuperset(one.terms) and index.caption_terms.isdisjoint(one.terms))
        )

    def _labels(self, text: str) -> Iterator[str]:
        """The labels that tell its cells from others, but for times that a text gives in its own words."""
        reading, locale = self.index.reading, self.index.evidence.lexicon.language.locale
        values = (one for fact in self.plan.facts if not isinstance(fact, Topic) for one in fact.values)
        axes = [axis for axis in AXES if len(reading.headings[axis]) > 1]
        sentences = read_sentences(text, self.index)
        for value, axis in itertools.product(values, axes):
            is_named = any(one.bindings[axis].strength(value) >= 1 for one in sentences)
            for step in value.heading(axis).steps:
                if not step.period:
                    yield step.text
                elif not (is_named and step.period.part == "quarter"):
                    yield from (step.text, time_name(step.period, locale, 0))

    def _own_terms(self, text: str) -> Iterator[str]:
        tokens = self.index.evidence.tokens_of(text)
        echoes = self.index.verbatim.echoes(text, tokens)
        return (term for place, token in enumerate(tokens) if place not in echoes for term in token.terms)

    def _cues(self, texts: Iterable[str], *names: str) -> set[str]:
        tokens = (token for text in texts for token in self.index.evidence.tokens_of(text))
        return {cue for token in tokens for cue in token.cues.intersection(names)}


def foreign_words(text: str, index: TableIndex) -> set[str]:
    """The words of a text that are neither the table's nor among those that any report might use."""
    lexicon = index.evidence.lexicon
    return {
        fold(word)
        for token in index.evidence.tokens_of(text)
        if not token.number
        and token.sense is NO_SENSE
        and not index.terms.issuperset(token.terms)
        and not lexicon.neutral.issuperset(token.terms)
        and not index.known_words.issuperset(words_of(word := text[token.start : token.end]))
    }
