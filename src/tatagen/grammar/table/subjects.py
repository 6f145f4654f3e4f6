"""What a sentence says is being measured, taken from the table's unit, its title or a label."""

import dataclasses
import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from tatagen.grammar.table.captions import read_captions, split_division
from tatagen.grammar.table.nouns import Nouns, is_percent_word, uncapitalised
from tatagen.grammar.table.remarks import Remarks
from tatagen.grammar.table.titles import finished
from tatagen.language.languages import Language, rewritten
from tatagen.language.units import CURRENCY_SIGN, Unit, says_percent, scale_of, split_unit
from tatagen.language.words import has_words, is_within, words_of
from tatagen.tables.meaning.populations import as_a_clause, opens_with_percent, split_population
from tatagen.tables.observations import Observation
from tatagen.tables.reading import Reading

_BREAK = re.compile(r"[,;:?\u2014\u060c\u061f]| [-\u2013] ")
_CLOSING_YEARS = re.compile(r"[,\u060c]\s*(?:19|20)\d\d\s?[-\u2013]\s?\d{2,4}$")
_CLOSING_SOURCE = re.compile(r"[,\u060c][^,\u060c]{0,30}(?:19|20)\d\d(?:[-\u2013]\d{2,4})?$")
# In words.
_LONGEST_TITLE, _LONGEST_REPEATED = 16, 6
# In letters.
_LONGEST_SYMBOL = 4


class Shared(NamedTuple):
    """A label that all the values of a fact have.

    Attributes:
        text: The label.
        is_measure: Whether its row or column measures a thing of its own.
        rivals: Some of the other labels on its axis.
        is_apart: Whether it names a population of its own, so that the table's does not apply.
    """

    text: str
    is_measure: bool
    rivals: Sequence[str]
    is_apart: bool = False


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Subject:
    """How a sentence introduces its values.

    Attributes:
        text: A noun phrase.
        flags: Those of its head noun, by which verbs and articles agree with it.
        label: The label that it was made from, which the sentence need not give again.
        is_generic: Whether the table offers no subject, so that this is "the figure" or the like.
        title: What the table's title and unit add to the rest of the sentence.
        population: Who was counted, such as "among women who gave birth".
        division: What was cut from the end of a title to make it the subject, such as "by education".
        note: A unit that cannot follow a number, such as "millions", or a remark on the lack of one.
        unit: What is written with each number.
    """

    text: str
    flags: frozenset[str]
    label: str | None
    is_generic: bool
    title: str
    population: str
    division: str
    note: str
    unit: Unit


class _Noun(NamedTuple):
    """What is measured, if anything says, and the `note` of a unit that it leaves to be given."""

    text: str
    note: str = ""
    label: str | None = None
    is_title: bool = False
    population: str = ""
    division: str = ""


class Subjects:
    """The subjects that one table offers in one language."""

    def __init__(self, reading: Reading, language: Language) -> None:
        self._reading, self._language, self._words = reading, language, reading.words
        self._nouns, words = Nouns(language), reading.words
        title, unit, population = read_captions(reading, language)
        self._population = as_a_clause(population)
        self._title, self._unit = split_unit(title, words)
        self._is_percent, self._note = says_percent(unit), ""
        # "Percent" adds nothing to a percent sign.
        is_bare = self._is_percent and all(
            says_percent(w) or w in words.of("percent") for w in words_of(unit)
        )
        if CURRENCY_SIGN.fullmatch(unit):
            self._unit = Unit(sign=unit)
        elif unit and not self._is_percent and self._is_counted(unit):
            is_word = (len(unit.split()[0]) > 3 or self._is_rate(unit)) and not language.capitalises_nouns
            self._unit = Unit(words=uncapitalised(unit) if is_word else unit)
        elif unit and not is_bare:
            self._note, self._unit = split_unit(unit, words)
        self._remarks = Remarks(reading, language, self._title, has_unit=bool(self._note or self._unit))

    def subject(
        self,
        shared: Sequence[Shared],
        own: Sequence[str],
        value: Observation,
        *,
        is_timed: bool,
        is_opening: bool,
    ) -> Subject:
        """The subject for some values.

        Args:
            shared: The labels that they all have.
            own: The labels that tell them apart.
            value: The first of them.
            is_timed: Whether the sentence gives their times, so that the title's years add nothing.
            is_opening: Whether no sentence has yet given the title and the unit.
        """
        title = finished(_CLOSING_YEARS.sub("", self._title), self._language) if is_timed else self._title
        unit, population = value.measure.notation, self._population
        # A unit of their own outweighs the table's.
        note = self._note if unit == Unit(is_percent=self._is_percent) else ""
        is_a_base = any(value.line(axis) in lines for axis, lines in enumerate(self._reading.bases))
        if unit == Unit() and not is_a_base:
            unit = self._unit or unit
        is_apart = is_a_base or any(one.is_apart for one in shared)
        if is_apart:
            # The table's "percent of women" is not what this row is a percentage of.
            title, note = ("" if says_percent(text) else text for text in (title, note))
            population = ""
        # Beside such a row, "the percentage" would not say of whom.
        is_full = is_opening or any(self._reading.apart)
        noun = self._choose(title, note, shared, own, unit)
        tells_apart = any(one.text == noun.label and one.rivals for one in shared)
        text = noun.text
        if not text or (not is_full and not tells_apart and len(text.split()) > _LONGEST_REPEATED):
            text = self._language.generic["percent" if unit.is_percent else "plain"]
        # "Millions" would be lost on the second number, but "per thousand" is understood.
        is_scale = bool(scale_of(unit.words, self._words).text)
        is_aside = is_scale or (len(unit.words) > _LONGEST_SYMBOL and not self._language.unit_follows_number)
        aside = unit.words if is_aside and (is_opening or is_scale or unit != self._unit) else ""
        heading = ""
        if is_opening:
            heading, aside = self._opening(noun, title, aside)
            # "Among women and men, for men" would contradict itself.
            if heading and any(_names_a_rival(population, one) for one in shared):
                heading, population = f"{heading} {population}", ""
        elif is_full and not is_apart:
            heading, aside = self._opening(noun, title if says_percent(title) else "", aside)
        # Sales need no remark, but "use" and "the figure" may be a count or a percentage.
        is_open = not noun.text or self._nouns.head(noun.text) in self._words.of("rates")
        remark, is_general = self._remarks.on(value.position, is_open=is_open, is_labelled=bool(noun.label))
        if remark and is_opening and is_general and heading:
            heading = f"{heading} ({remark})"
        elif remark and (is_opening or not is_general):
            aside = f"{aside}, {remark}" if aside else remark
        # A number means nothing without its scale, so every sentence has it.
        said = " ".join(
            [text, heading, aside, "" if is_aside else unit.words, *(one.text for one in shared), *own]
        )
        if value.measure.scale.text.casefold() not in said.casefold():
            aside = ", ".join(filter(None, (aside, value.measure.scale.text)))
        return Subject(
            text=rewritten(self._nouns.in_sentence(text), self._language.subject_rewrites),
            flags=self._nouns.flags(text) or frozenset(),
            label=noun.label,
            is_generic=not noun.text,
            title=heading,
            population=noun.population or (population if is_full else ""),
            division=self._division(noun.division) if is_opening else "",
            note=aside,
            unit=Unit() if is_aside else unit,
        )

    def _choose(
        self, title: str, note: str, shared: Sequence[Shared], own: Sequence[str], unit: Unit
    ) -> _Noun:
        """The unit, a label or the title, whichever best names what is measured."""
        rivals = [label for label in shared if _names_a_rival(note, label)]
        if not all(has_words(note, label.text) for label in rivals):
            # "Percent with all vaccinations" is the unit of one row, and not of "No vaccinations".
            note = ""
        label, text = next(((one.text, noun) for one in shared if (noun := self._noun(one, unit))), ("", ""))
        if label and is_within(note, label):
            note = ""
        # "Percent of women and men" is not the subject for women, nor for women against men.
        is_joint = bool(rivals) or (len(set(own)) > 1 and all(has_words(note, one) for one in own))
        is_joint |= sum(map(is_percent_word, note.split())) > 1
        is_outweighed = bool(label) and (not self._is_percent or opens_with_percent(text))
        # "Life expectancy, Egypt 1976-2014" is a caption, and cannot rise.
        is_noun = self._nouns.flags(note) is not None and not _CLOSING_SOURCE.search(note)
        if is_noun and not is_joint and not is_outweighed:
            return _Noun(note)
        if label:
            population = split_population(label, self._words)[0] if opens_with_percent(text) else ""
            return _Noun(text, note, label=label, population=as_a_clause(population))
        measure, division = split_division(title, self._language, self._words)
        # A unit that adds to the title follows it in brackets, unless it is long or repeats it.
        is_bulky = len(note.split()) > _LONGEST_REPEATED or is_within(measure, note)
        if (not is_bulky or is_within(note, title)) and self._names_them(measure, shared, own, unit):
            return _Noun(measure, note, is_title=True, division=division)
        return _Noun("", note)

    def _opening(self, noun: _Noun, title: str, aside: str) -> tuple[str, str]:
        """What a first sentence has before its colon, and in brackets after its subject."""
        heading = ""
        if noun.is_title and not aside and "(" not in noun.note:
            aside = "" if is_within(noun.note, title) else self._nouns.in_sentence(noun.note)
        else:
            said = f"{noun.text} {noun.label or ''} {aside}"
            heading = self._heading("" if noun.is_title else title, noun.note, said)
        return heading, aside

    def _heading(self, title: str, note: str, said: str) -> str:
        """What the title and unit add to the subject. A label cannot stand in, as it soon changes."""
        note = "" if is_within(note, f"{said} {title}") else self._nouns.in_sentence(note)
        if is_within(title, f"{said} {note} {self._population}"):
            return note
        title = (
            title.join(self._language.quotes) if title.endswith(("?", "\u061f")) or ": " in title else title
        )
        if note.startswith("(") or not note:
            return f"{title} {note}".strip()
        return f"{title} – {note}" if "(" in note else f"{title} ({note})"

    def _division(self, division: str) -> str:
        """A phrase such as "By Birth Interval" without its capitals. Places need no "by region"."""
        parts = division.split()
        if not parts or (len(parts) == 2 and self._words.is_only("places", parts[1])):
            return ""
        if self._language.capitalises_nouns:
            return division
        # What follows "in" may be a name.
        stops = self._language.of("prepositions") - self._words.of("links")
        end = next((at for at, part in enumerate(parts) if at > 1 and part.lower() in stops), len(parts))
        return " ".join([*map(uncapitalised, parts[:end]), *parts[end:]])

    def _is_counted(self, unit: str) -> bool:
        """Whether a unit belongs with the numbers, as "kg", "millions" and "births per woman" do."""
        if self._words.is_only("units", unit):
            return "(" not in unit
        flags = self._nouns.flags(unit)
        if flags is None and scale_of(unit, self._words).text and len(unit.split()) <= _LONGEST_REPEATED:
            return "(" not in unit
        return self._is_rate(unit) and (flags is None or "plural" in flags)

    def _is_rate(self, unit: str) -> bool:
        return not self._words.of("per").isdisjoint(words_of(unit)[:3])

    def _noun(self, label: Shared, unit: Unit) -> str:
        """A label as a subject. It may be "Infant mortality", but under "Smoking" it is not "Low income"."""
        text = split_unit(label.text, self._words)[0]
        if opens_with_percent(clause := split_population(text, self._words)[1]):
            text = rewritten(clause, self._language.unit_rewrites)
        # Under a title or unit, "Schools" may be their share or their cost.
        is_count = label.is_measure and unit == Unit() and not (self._title or self._note)
        counted = self._language.of("counted")
        head = self._nouns.head(text)
        if is_count and head in counted and "counted" in self._language.generic:
            return f"{self._language.generic['counted']} {self._nouns.in_sentence(text)}"
        is_in_title = not {head, f"{head}s"}.isdisjoint(self._title_words())
        is_named = label.is_measure or says_percent(text) or is_in_title
        return text if is_named and self._is_noun_phrase(text, unit) else ""

    def _names_them(self, title: str, shared: Sequence[Shared], own: Sequence[str], unit: Unit) -> bool:
        """Whether a title names what these values measure, and nothing else."""
        if not self._is_noun_phrase(title, unit) or any(one.is_measure and one.rivals for one in shared):
            return False
        # A distribution does not fall, though one of its parts may.
        if self._words.found("distributions", title) or any(_names_a_rival(title, one) for one in shared):
            return False
        # Under "Infant mortality", a column "Child mortality" is not a case of it.
        if any(self._nouns.head(title) in words_of(label) for label in own):
            return False
        is_short = len(title.split()) <= _LONGEST_TITLE or says_percent(title)
        return is_short and self._words.of("and").isdisjoint(self._title_words())

    def _is_noun_phrase(self, text: str, unit: Unit) -> bool:
        if self._nouns.flags(text) is None or _BREAK.search(text):
            return False
        # A population is not 45%.
        return unit.is_percent == says_percent(text) or self._nouns.head(text) in self._words.of("rates")

    def _title_words(self) -> list[str]:
        """The title's words up to "by", after which it says how the table is divided."""
        by = self._words.of("by")
        return list(itertools.takewhile(lambda word: word not in by, words_of(self._title)))


def _names_a_rival(text: str, label: Shared) -> bool:
    return bool(text) and any(has_words(text, rival) for rival in label.rivals)
