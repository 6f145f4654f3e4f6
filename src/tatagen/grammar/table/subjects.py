"""How a sentence introduces its values: its subject, and what the title and the unit add."""

import dataclasses
import re
from collections.abc import Sequence

from tatagen.grammar.table.captions import Captions
from tatagen.grammar.table.measures import LONGEST_REPEATED, MeasureNames, Noun, Shared, names_a_rival
from tatagen.grammar.table.nouns import Nouns, uncapitalised
from tatagen.grammar.table.quantities import Quantities
from tatagen.grammar.table.remarks import Remarks
from tatagen.language.languages import Language, rewritten
from tatagen.language.units import Unit, says_percent
from tatagen.language.words import has_digit, has_words, is_within, words_of
from tatagen.tables.meaning.populations import as_a_clause
from tatagen.tables.observations import Observation, amount_of
from tatagen.tables.reading import Reading

# In letters, and in words.
_LONGEST_SYMBOL, _LONGEST_UNIT, _LONGEST_SHORT = 4, 2, 3


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Subject:
    """How a sentence introduces its values.

    Attributes:
        noun: What is measured, in full.
        text: What this sentence calls that.
        head: Its noun alone, if that can stand for it.
        flags: Those of that noun, by which verbs and articles agree with it.
        title: What the table's title and unit add to the rest of the sentence.
        title_flags: Whether that is a `question`, a `list` of the rows or `foreign`, or needs an `opener`.
        population: Who was counted, such as "among women who gave birth".
        division: What was cut from the end of a title to make it the subject, such as "by education".
        note: A unit that cannot follow a number, or a remark on the lack of one.
        unit: What is written with each number.
    """

    noun: Noun
    text: str
    head: str
    flags: frozenset[str]
    title: str
    title_flags: frozenset[str]
    population: str
    division: str
    note: str
    unit: Unit


class Subjects:
    """The subjects that one table offers in one language."""

    def __init__(
        self, reading: Reading, language: Language, captions: Captions, quantities: Quantities
    ) -> None:
        self._reading, self._language, self._words = reading, language, reading.words
        self._captions, self._quantities, self._nouns = captions, quantities, Nouns(language, captions.small)
        is_large = any(amount_of(value) > 100 or value.measure.scale.text for value in reading.at.values())
        self._measures = MeasureNames(language, reading.words, captions, has_large_values=is_large)
        self._has_negatives = any(value.is_percent and amount_of(value) < 0 for value in reading.at.values())
        self._population = as_a_clause(captions.population)
        self._remarks = Remarks(reading, language, captions.measure, has_unit=quantities.has_unit)

    def subject(
        self,
        shared: Sequence[Shared],
        own: Sequence[str],
        value: Observation,
        *,
        is_timed: bool,
        is_opening: bool,
        has_title: bool,
    ) -> Subject:
        """The subject for some values.

        Args:
            shared: The labels that they all have.
            own: The labels that tell them apart.
            value: The first of them.
            is_timed: Whether they are in a series over time.
            is_opening: Whether no sentence has yet given the title and the unit.
            has_title: Whether a sentence of its own has given the `heading`.
        """
        captions, population = self._captions, self._population
        unit = self._quantities.unit(value, [one.text for one in shared])
        # A unit of their own outweighs the table's.
        notation = value.measure.notation
        note = self._quantities.note if notation == Unit(is_percent=says_percent(captions.unit)) else ""
        title, measure = captions.title, captions.measure
        is_a_base = any(value.line(axis) in lines for axis, lines in enumerate(self._reading.bases))
        if is_apart := is_a_base or any(one.is_apart for one in shared):
            # The table's "percent of women" is not what this row is a percentage of.
            title, note = ("" if says_percent(text) else text for text in (title, note))
            measure, population = "", ""
        noun = self._measures.choose(measure, note, shared, own, unit, is_timed=is_timed)
        is_told = has_title and (noun.is_title or is_within(noun.text, self.heading()[0]))
        # Beside a row that is apart, "the percentage" would not say of whom.
        is_full = (is_opening and not is_told) or any(self._reading.apart)
        tells_apart = any(
            one.text in noun.labels and one.rivals for one in shared if not self._measures.is_a_sort(one.text)
        )
        text, head = self._called(
            noun,
            self._generic(unit, [*own, *(one.text for one in shared)]),
            is_short=not is_full and not tells_apart,
            is_percent=unit.is_percent,
        )
        unit, aside = self._unit(unit, noun, is_opening=is_opening)
        heading = ""
        if is_opening or (is_full and not is_apart and says_percent(title)):
            heading, aside = self._opening(noun, title, aside)
            # "Among women and men, for men" would contradict itself.
            if heading and any(names_a_rival(population, one) for one in shared):
                heading, population = f"{heading} {population}", ""
        # Sales need no remark, but "use" and "the value" may be a count or a percentage.
        is_open = not noun.text or self._nouns.head(noun.text) in self._words.of("rates")
        remark, is_general = self._remarks.on(value.position, is_open=is_open, is_labelled=bool(noun.labels))
        if remark and (is_opening or not is_general):
            aside = f"{aside}, {remark}" if aside else remark
        flags = self._nouns.flags(text)
        return Subject(
            noun=noun,
            text=rewritten(self._nouns.in_sentence(text), self._language.subject_rewrites),
            head=head,
            flags=frozenset({"plural"} if self._nouns.is_plural(text) else ()) if flags is None else flags,
            title=heading,
            title_flags=self._title_flags(heading, is_timed=is_timed),
            population=noun.population or (population if is_full else ""),
            division=self._division(captions.division, [] if is_timed else own)
            if is_opening and noun.is_title and not has_title
            else "",
            note=aside,
            unit=unit,
        )

    def _generic(self, unit: Unit, labels: Sequence[str]) -> str:
        """The subject where the table names none. A rate or a change in percent is no share."""
        generic, text = self._language.generic, " ".join([self._captions.title, *labels])
        if not unit.is_percent:
            return generic["plain"]
        is_other = self._has_negatives or any(
            self._words.found(name, text) for name in ("changes", "differences", "unshared")
        )
        return generic.get("relative", generic["percent"]) if is_other else generic["percent"]

    def _called(self, noun: Noun, generic: str, *, is_short: bool, is_percent: bool) -> tuple[str, str]:
        """What a sentence calls a measure, and its noun alone. A long one is given in full only once."""
        head = self._nouns.head(noun.text)
        found = re.search(rf"\b{re.escape(head)}\b", noun.text, re.IGNORECASE) if head else None
        is_alone = (
            found and self._nouns.flags(head) is not None and head not in self._language.of("dependent")
        )
        short = self._nouns.in_sentence(found[0]) if found and is_alone else ""
        initials = re.search(rf"\b{re.escape(head)} \(([A-Z]{{2,5}})\)", noun.text, re.IGNORECASE)
        short = initials[1] if initials and initials[1].isupper() else short
        # "Revenue as a share of GDP" is not revenue, nor is "GDP per capita" GDP.
        if is_percent and not self._measures.is_a_rate(head):
            short = ""
        elif short and (per := self._language.patterns.get("per_head")):
            rate = re.search(rf"\b(?:{per})\b", noun.text, re.IGNORECASE)
            short = f"{short} {rate[0].lower()}" if rate else short
        if self._words.found("quoted", noun.text):  # "The highest temperature" is not short for itself.
            return noun.text if not is_short or len(noun.text.split()) <= LONGEST_REPEATED else generic, ""
        is_narrowed = not self._language.of("prepositions").isdisjoint(words_of(noun.text))
        longest = (2 if is_narrowed else _LONGEST_SHORT) if short else LONGEST_REPEATED
        if not noun.text or (is_short and len(noun.text.split()) > longest):
            return short or generic, short or generic
        return noun.text, short if is_short or short.casefold() == noun.text.casefold() else ""

    def _unit(self, unit: Unit, noun: Noun, *, is_opening: bool) -> tuple[Unit, str]:
        """What follows the numbers, and what stands in brackets after the subject instead."""
        words = unit.words
        is_repeated = has_words(noun.text, words) and len(words) > _LONGEST_SYMBOL
        is_repeated |= self._words.is_only("persons", words) and bool(
            self._words.found("inhabitants", noun.text)
        )
        is_a_word = len(words) > _LONGEST_SYMBOL and not self._words.is_only("units", words)
        is_aside = is_a_word and not self._language.unit_follows_number
        is_known = (
            not is_opening
            and (is_aside or len(words.split()) > _LONGEST_UNIT)
            and not self._reading.measures[1]
        )
        if is_repeated or is_known or is_aside:
            return unit._replace(words=""), "" if is_repeated or is_known else words
        return unit, ""

    def heading(self) -> tuple[str, frozenset[str]]:
        """The title, with a unit that says more, and its flags."""
        title, note = self._captions.title, self._quantities.note
        if not title:
            return "", frozenset()
        heading = self._with_note(title, "" if is_within(note, title) else self._nouns.in_sentence(note))
        return heading, self._title_flags(heading, is_timed=True)

    def _opening(self, noun: Noun, title: str, aside: str) -> tuple[str, str]:
        """What a first sentence says that the table is about, and has in brackets after its subject."""
        if noun.is_title and not aside and "(" not in noun.note:
            return "", "" if is_within(noun.note, title) else self._nouns.in_sentence(noun.note)
        said, title = f"{noun.text} {' '.join(noun.labels)} {aside}", "" if noun.is_title else title
        note = "" if is_within(noun.note, f"{said} {title}") else self._nouns.in_sentence(noun.note)
        if is_within(title, f"{said} {note} {self._population}") or (
            not note and self._is_outdone(title, noun)
        ):
            return note, aside
        return self._with_note(title, note), aside

    def _with_note(self, title: str, note: str) -> str:
        if not self._captions.is_question and self._language.labels_stand_bare:
            title = title if self._captions.is_foreign else self._nouns.in_sentence(title)
        if note.startswith("(") or not note:
            return f"{title} {note}".strip()
        return f"{title} – {note}" if "(" in note else f"{title} ({note})"

    def _is_outdone(self, title: str, noun: Noun) -> bool:
        """Whether a subject is so full that a title with no name or number of its own adds nothing."""
        rest = [word for word in self._captions.measure.split()[1:] if not is_within(word, noun.text)]
        is_full = (
            len(noun.text.split()) > max(len(title.split()), LONGEST_REPEATED)
            and not self._captions.is_question
        )
        shares_a_word = any(
            len(word) > _LONGEST_SYMBOL and is_within(word, noun.text) for word in title.split()
        )
        return is_full and shares_a_word and all(word.isalpha() and word.islower() for word in rest)

    def _title_flags(self, title: str, *, is_timed: bool) -> frozenset[str]:
        nouns, language = self._nouns, self._language
        stub = nouns.plural(self._reading.layout.stub)
        names_the_rows = language.matches("list", title) or (stub and nouns.head(title) == nouns.head(stub))
        flags = {
            "question": self._captions.is_question,
            "foreign": self._captions.is_foreign
            or ": " in title
            or language.matches("clause", title.partition(" ")[0]),
            "list": not is_timed and names_the_rows and nouns.is_plural(title) and nouns.flags(title) is None,
            "opener": not language.matches("determined", title)
            and (
                "article" in (nouns.flags(title) or ())
                or language.matches("definite", title)
                or names_the_rows
            ),
        }
        return frozenset(flag for flag, is_so in flags.items() if is_so and title)

    def _division(self, division: str, own: Sequence[str]) -> str:
        """A phrase such as "By Birth Interval" without its capitals, unless the labels make it plain."""
        parts = division.split()
        if not parts or (len(parts) == 2 and self._words.is_only("places", parts[1])):
            return ""
        if self._language.capitalises_nouns:
            return division
        # "2-3 years" does not say that it is a birth interval.
        is_telling = self._language.matches("telling", division) or (own and all(map(has_digit, own)))
        if self._language.labels_stand_bare and not is_telling:
            return ""
        # What follows "in" may be a name.
        stops = self._language.of("prepositions") - self._words.of("links")
        end = next((at for at, part in enumerate(parts) if at > 1 and part.lower() in stops), len(parts))
        return " ".join([*map(uncapitalised, parts[:end]), *parts[end:]])
