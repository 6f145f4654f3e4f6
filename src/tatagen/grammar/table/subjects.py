"""What a sentence says is being measured, taken from the table's unit, its title or a label."""

import dataclasses
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from tatagen.grammar.table.label_words import LabelWords, words_of
from tatagen.grammar.table.units import CURRENCY_SIGN, Unit, split_unit
from tatagen.grammar.table.wording import Rewrites, Wording
from tatagen.tables.table import Table
from tatagen.tables.values import says_percent

_BRACKETS_AND_YEARS = re.compile(r"\([^()]*\)|\b(?:19|20)\d\d(?:[-\u2013/]\d+)?\b")
_BREAK = re.compile(r"[,;:?\u2014\u060c\u061f]| [-\u2013] ")
_CLOSING_YEARS = re.compile(r"[,\u060c]\s*(?:19|20)\d\d\s?[-\u2013]\s?\d{2,4}$")
# In words.
_LONGEST_TITLE, _LONGEST_REPEATED = 12, 6
# In letters. The patterns of rewrites backtrack, and no real title is longer.
_STEM, _LONGEST_SYMBOL, _LONGEST_REWRITTEN = 5, 4, 500


class Shared(NamedTuple):
    """A label that all the values of a fact have.

    Attributes:
        text: The label.
        is_measure: Whether its row or column measures a thing of its own.
        rivals: Some of the other labels on its axis.
    """

    text: str
    is_measure: bool
    rivals: Sequence[str]


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Subject:
    """How a sentence introduces its values.

    Attributes:
        text: A noun phrase.
        flags: Those of its head noun, by which verbs and articles agree with it.
        label: The label that it was made from, which the sentence need not give again.
        title: What the table's title and unit add to the rest of the sentence.
        note: A unit that cannot follow a number: "millions", or in some languages any of several words.
        unit: What is written with each number.
    """

    text: str
    flags: frozenset[str]
    label: str | None
    title: str
    note: str
    unit: Unit


def tidy(text: str) -> str:
    """On one line, without the asterisks of footnotes."""
    return " ".join(text.split()).rstrip("*") or text.strip()


def is_within(text: str, other: str) -> bool:
    """Whether another text has all of this one's longer words and numbers."""
    stems, own = ({word[:_STEM] for word in words_of(part)} for part in (other, text))
    has_numbers = all(number in other for number in re.findall(r"\d+", text))
    return has_numbers and ({stem for stem in own if len(stem) > 2} or own) <= stems


class Subjects:
    """The subjects that one table offers in one language."""

    def __init__(self, table: Table, wording: Wording, words: LabelWords) -> None:
        self._wording, self._words = wording, words
        self._title, self._unit = split_unit(_rewritten(table.title, wording.title_rewrites), words)
        unit = _rewritten(table.unit, wording.unit_rewrites)
        self._is_percent, self._note = says_percent(unit), ""
        # "Percent" adds nothing to a percent sign.
        is_bare = self._is_percent and all(
            says_percent(w) or w in words.of("percent") for w in words_of(unit)
        )
        if CURRENCY_SIGN.fullmatch(unit):
            self._unit = Unit(sign=unit)
        elif unit and not self._is_percent and self._is_counted(unit):
            self._unit = Unit(words=_uncapitalised(unit) if len(unit.split()[0]) > 3 else unit)
        elif unit and not is_bare:
            self._note, self._unit = split_unit(unit, words)

    def subject(
        self, shared: Sequence[Shared], own: Sequence[str], unit: Unit, *, is_timed: bool, is_opening: bool
    ) -> Subject:
        """The subject for some values.

        Args:
            shared: The labels that they all have.
            own: The labels that tell them apart.
            unit: The unit that their cells or labels give them.
            is_timed: Whether the sentence gives their times, so that the title's years add nothing.
            is_opening: Whether no sentence has yet given the title and the unit.
        """
        title = _CLOSING_YEARS.sub("", self._title) if is_timed else self._title
        # A unit of their own outweighs the table's.
        note = self._note if unit == Unit(is_percent=self._is_percent) else ""
        if unit == Unit():
            unit = self._unit or unit
        rivals = [label for label in shared if _names_a_rival(note, label)]
        if not all(_has_words(note, label.text) for label in rivals):
            # "Percent with all vaccinations" is the unit of one row, and not of "No vaccinations".
            note = ""
        label = next((label.text for label in shared if self._is_measure(label, unit)), None)
        if label and is_within(note, label):
            note = ""
        # "Percent of women and men" cannot be the subject of a sentence about women.
        if self._flags(note) is not None and not rivals and (self._is_percent or not label):
            text, label, note = note, None, ""
        elif label:
            text = split_unit(tidy(label), self._words)[0]
        else:
            text = title if self._names_them(title, shared, own, unit) else ""
        tells_apart = any(one.text == label and one.rivals for one in shared)
        if not text or (not is_opening and not tells_apart and len(text.split()) > _LONGEST_REPEATED):
            text = self._wording.generic["percent" if unit.is_percent else "plain"]
        is_scale = bool(self._words.found("scales", unit.words))
        is_aside = is_scale or (len(unit.words) > _LONGEST_SYMBOL and not self._wording.unit_follows_number)
        return Subject(
            text=self._in_sentence(text),
            flags=self._flags(text) or frozenset(),
            label=label,
            title=self._heading(title, note, text, shared) if is_opening else "",
            note=unit.words if is_aside and (is_opening or is_scale or unit != self._unit) else "",
            unit=Unit() if is_aside else unit,
        )

    def _heading(self, title: str, note: str, subject: str, shared: Sequence[Shared]) -> str:
        """What the title and the unit add to the rest of a sentence."""
        said = " ".join([subject, *(label.text for label in shared)])
        note = "" if is_within(note, f"{said} {title}") else note
        is_question = title.endswith(("?", "\u061f"))
        if is_within(title, f"{said} {note}") or (is_question and len(subject.split()) > _LONGEST_REPEATED):
            return note
        title = title.join(self._wording.quotes) if is_question else title
        is_bracketed = note.startswith("(") or not note
        return f"{title} {note}".strip() if is_bracketed else f"{title} ({note})"

    def _is_counted(self, unit: str) -> bool:
        """Whether a unit belongs with the numbers, as "kg", "millions" and "births per woman" do."""
        if self._words.is_only("units", unit):
            return "(" not in unit
        flags = self._flags(unit)
        if flags is None and self._words.found("scales", unit) and len(unit.split()) <= _LONGEST_REPEATED:
            return "(" not in unit
        is_rate = not self._words.of("per").isdisjoint(words_of(unit)[:3])
        return is_rate and (flags is None or "plural" in flags)

    def _is_measure(self, label: Shared, unit: Unit) -> bool:
        """It may be "Infant mortality", but under the title "Smoking" it is not "Low income"."""
        text = split_unit(tidy(label.text), self._words)[0]
        if not self._is_noun_phrase(text, unit):
            return False
        return label.is_measure or says_percent(text) or self._head(text) in self._title_words()

    def _names_them(self, title: str, shared: Sequence[Shared], own: Sequence[str], unit: Unit) -> bool:
        """Whether a title names what these values measure, and nothing else."""
        if not self._is_noun_phrase(title, unit) or any(one.is_measure and one.rivals for one in shared):
            return False
        if any(_names_a_rival(title, label) for label in shared):
            return False
        # Under "Infant mortality", a column "Child mortality" is not a case of it.
        if any(self._head(title) in words_of(label) for label in own):
            return False
        is_short = len(title.split()) <= _LONGEST_TITLE or says_percent(title)
        return is_short and self._words.of("and").isdisjoint(self._title_words())

    def _is_noun_phrase(self, text: str, unit: Unit) -> bool:
        if self._flags(text) is None or _BREAK.search(text):
            return False
        # A population is not 45%.
        return unit.is_percent == says_percent(text) or self._head(text) in self._words.of("rates")

    def _title_words(self) -> list[str]:
        """Up to "by", after which a title says how the table is divided."""
        by = self._words.of("by")
        return list(itertools.takewhile(lambda word: word not in by, words_of(self._title)))

    def _head(self, phrase: str) -> str:
        """The first word, or in a language like English the last before any preposition."""
        parts = _BRACKETS_AND_YEARS.sub(" ", phrase).lower().split()
        is_first = not self._wording.head_is_last or (
            phrase == self._note and says_percent(parts[0] if parts else "")
        )
        stops = self._wording.words.get("prepositions", frozenset())
        head = (
            parts[:1] if is_first else list(itertools.takewhile(lambda part: part not in stops, parts))[-1:]
        )
        return "".join(words_of("".join(head))[-1:])

    def _flags(self, phrase: str) -> frozenset[str] | None:
        """None unless the phrase's head is a noun that the language can make a subject."""
        return self._wording.nouns.get(self._head(phrase))

    def _in_sentence(self, phrase: str) -> str:
        """Without the capitals of a heading, where it is sure that they are not those of names."""
        lists = (self._wording.words.get(name, ()) for name in ("modifiers", "dimensions", "prepositions"))
        common = set(self._wording.nouns).union(*lists)
        if common.issuperset(words_of(phrase)):
            return " ".join(map(_uncapitalised, phrase.split()))
        first, second, *_ = [*phrase.split(), "", ""]
        is_common = common.issuperset(words_of(first)[:1])
        return _uncapitalised(phrase) if is_common and not second.istitle() else phrase


def _names_a_rival(text: str, label: Shared) -> bool:
    return bool(text) and any(_has_words(text, rival) for rival in label.rivals)


def _has_words(text: str, label: str) -> bool:
    own, words = ({word.removesuffix("s") for word in words_of(part)} for part in (label, text))
    return bool(own) and own <= words


def _rewritten(text: str, rewrites: Rewrites) -> str:
    text = tidy(text).rstrip(".:")
    for pattern, replacement in rewrites if len(text) <= _LONGEST_REWRITTEN else ():
        text = pattern.sub(replacement, text).strip() or text
    return text


def _uncapitalised(text: str) -> str:
    return text[0].lower() + text[1:] if text[1:2].islower() else text
