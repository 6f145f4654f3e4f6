"""What some values are measures of, as a noun phrase: from the table's unit, its title or a label."""

import itertools
import re
from collections.abc import Sequence
from typing import NamedTuple

from tatagen.grammar.table.captions import Captions
from tatagen.grammar.table.nouns import Nouns, is_percent_word, uncapitalised
from tatagen.language.label_words import LabelWords
from tatagen.language.languages import Language, rewritten
from tatagen.language.unit_phrases import split_measured
from tatagen.language.units import Unit, says_percent
from tatagen.language.words import has_words, is_within, words_of
from tatagen.tables.meaning.populations import as_a_clause, opens_with_percent, split_population

_BREAK = re.compile(r"[;:?\u2014\u061f]|[a-z]{3}\. | [-\u2013] ")
_BRACKETS = re.compile(r"\([^()]*\)")
_CLOSING_SOURCE = re.compile(r"[,\u060c][^,\u060c]{0,30}(?:19|20)\d\d(?:[-\u2013]\d{2,4})?$")
# In words.
_LONGEST_TITLE, LONGEST_REPEATED = 24, 6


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


class Noun(NamedTuple):
    """What is measured, if anything says.

    Attributes:
        text: A noun phrase.
        note: What the table's unit adds to it.
        labels: The labels that it was made from, which the sentence need not give again.
        is_title: Whether it says all that the title does.
        population: Who was counted, if its label says.
        things: What it counts, if it is the number or share of those.
    """

    text: str
    note: str = ""
    labels: tuple[str, ...] = ()
    is_title: bool = False
    population: str = ""
    things: str = ""


class MeasureNames:
    def __init__(
        self, language: Language, words: LabelWords, captions: Captions, *, has_large_values: bool
    ) -> None:
        self._has_large_values = has_large_values
        self._language, self._words, self._captions = language, words, captions
        self._nouns = Nouns(language, captions.small)

    def choose(
        self,
        title: str,
        note: str,
        shared: Sequence[Shared],
        own: Sequence[str],
        unit: Unit,
        *,
        is_timed: bool,
    ) -> Noun:
        """The unit, a label or the title, whichever best names what is measured."""
        rivals = [label for label in shared if names_a_rival(note, label)]
        if not all(has_words(note, label.text) for label in rivals):
            # "Percent with all vaccinations" is the unit of one row, and not of "No vaccinations".
            note = ""
        sorts = tuple(one.text for one in shared if self.is_a_sort(one.text))
        others = [one for one in shared if one.text not in sorts]
        named = (
            (one, text) for one in reversed(others) if (text := self._of_label(one, unit, title or note))
        )
        label, text = next(named, (None, ""))
        if label and is_within(note, label.text):
            note = ""
        # "Percent of women and men" is not the subject for women, nor for women against men.
        is_joint = bool(rivals) or (len(set(own)) > 1 and all(has_words(note, one) for one in own))
        is_joint |= sum(map(is_percent_word, note.split())) > 1
        is_outweighed = label and (not says_percent(note) or opens_with_percent(text))
        # "Life expectancy, Egypt 1976-2014" is a caption, and cannot rise.
        if self._nouns.flags(note) is not None and not (
            _CLOSING_SOURCE.search(note) or is_joint or is_outweighed
        ):
            return Noun(note, labels=sorts)
        # A unit that adds to the title follows it in brackets, unless it is long or repeats it.
        is_bulky = (
            note
            and (len(note.split()) > LONGEST_REPEATED or is_within(title, note))
            and not is_within(note, title)
        )
        sole = [one.text for one in others if one.is_measure and not one.rivals]
        if not is_bulky and not (label and label.rivals) and self._may_name(title, others, own):
            hint = " ".join([*sorts, *sole])
            # A title that has all of the only header says it better.
            is_fuller = (
                text
                and self._nouns.head(text) == self._nouns.head(title)
                and not self._language.matches("list", title)
            )
            is_sure = (
                bool(text)
                or not is_timed
                or len(others) > len(sole) + 1
                or not self._language.matches("simple", title)
            )
            if titled := self._of_title(title, hint, unit, is_sure=is_sure) or title * bool(is_fuller):
                if len(titled.split()) > _LONGEST_TITLE and self._language.labels_stand_bare and not text:
                    return Noun(self._nouns.head(titled), note, (*sorts, *sole))
                things = self._things(titled)
                return Noun(titled, note, (*sorts, *sole), is_title=True, things=things)
        if label:
            population = split_population(label.text, self._words)[0] if opens_with_percent(text) else ""
            return Noun(
                text,
                note,
                (label.text, *sorts),
                population=as_a_clause(population),
                things=self._things(text),
            )
        sort = next((one for one in map(self._name, sorts) if self._nouns.flags(one) is not None), "")
        if says_percent(sort) or (unit.is_percent and self._words.found("counts", sort)):
            return Noun("", note, sorts)
        # Beside other columns, "the value" would not say that it is that of "N".
        unsaid = {one.text for one in shared if one.rivals and len(one.text) == 1 and one.text.isalpha()}
        return Noun(sort, note, tuple(one for one in sorts if sort or one not in unsaid))

    def is_a_sort(self, label: str) -> bool:
        """Whether a label says only what sort of number it heads, as "Number" and "Thousands of euros" do."""
        name = self._name(label)
        return not name or name == "%" or self._words.is_only("sorts", name)

    def is_a_rate(self, head: str) -> bool:
        """Whether a noun names something that can be a percentage."""
        nouns = self._words.of("shares") | self._words.of("rates") | self._language.of("relative")
        return says_percent(head) or head in nouns

    def _name(self, label: str) -> str:
        return split_measured(label, self._words).name

    def _of_label(self, label: Shared, unit: Unit, caption: str) -> str:
        """A label as a subject. It may be "Infant mortality", but under "Smoking" it is not "Low income"."""
        text = rewritten(self._name(label.text), self._language.label_rewrites)
        if self._captions.is_forecast and (opening := self._language.patterns.get("forecast")):
            text = re.sub(opening, "", text, count=1, flags=re.IGNORECASE) or text
        if opens_with_percent(clause := split_population(text, self._words)[1]):
            text = rewritten(clause, self._language.unit_rewrites)
        head = self._nouns.head(text)
        is_a_thing = head in self._language.of("counted") or (
            self._nouns.is_plural(text) and self._nouns.flags(text) is None
        )
        # Under a title or unit, "Schools" may be their share or their cost.
        is_counted = (
            not caption
            or self._words.found("counts", caption)
            or has_words(caption, text)
            or not label.rivals
        )
        is_a_thing &= not self._language.matches("uncountable", text) and not (" " in text and text.istitle())
        if label.is_measure and is_a_thing and unit == Unit() and is_counted and not _BREAK.search(text):
            return self._counted("counted", text)
        # With nothing else to be a percentage of, "Smokers (%)" is their share and not a rate among them.
        is_sole = label.is_measure and not (caption or label.rivals or _BREAK.search(text))
        if is_sole and is_a_thing and unit.is_percent and (share := self._counted("percent", text)):
            return share
        is_in_title = not {head, f"{head}s"}.isdisjoint(self._title_words())
        is_named = (
            label.is_measure
            or says_percent(text)
            or head in self._words.of("counts")
            or (is_in_title and head not in self._language.of("dimensions"))
        )
        is_fit = self._is_noun_phrase(text, unit) or (label.is_measure and self._is_in_percent(text, unit))
        return text if is_named and is_fit else ""

    def _may_name(self, title: str, shared: Sequence[Shared], own: Sequence[str]) -> bool:
        """Whether a title could name what these values measure, and nothing else."""
        if not title or self._captions.is_question or _BREAK.search(_BRACKETS.sub("", title)):
            return False
        measures = [one for one in shared if one.is_measure and one.rivals]
        if any(
            self._nouns.flags(self._name(text)) is not None
            for one in measures
            for text in (one.text, *one.rivals)
        ):
            return False
        heads = {self._nouns.head(self._name(one.text)) for one in shared if one.rivals}
        heads -= {self._nouns.head(title)}
        is_counted_too = self._words.of("inhabitants").intersection(heads).difference(words_of(title))
        if is_counted_too or not (self._words.of("quantities") | self._words.of("ratios")).isdisjoint(heads):
            return False
        if any(names_a_rival(title, one) for one in shared) or (measures and self._language.head == "first"):
            return False
        # Under "Infant mortality", a column "Child mortality" is not a case of it.
        if self._nouns.flags(title) is not None and any(
            self._nouns.head(title) == self._nouns.head(one) for one in own
        ):
            return False
        return len(title.split()) <= _LONGEST_TITLE or says_percent(title) or self._language.labels_stand_bare

    def _of_title(self, title: str, hint: str, unit: Unit, *, is_sure: bool) -> str:
        """The title as a subject. Unless it must be `is_sure`, any noun that is not a topic will do.

        `hint` is what the values' own labels say of them.
        """
        language, nouns = self._language, self._nouns
        sort = "percent" if unit.is_percent else "counted"
        is_a_count = unit.is_percent or not (
            unit.sign
            or self._words.found("ratios", hint)
            or self._words.found("units", unit.words)
            or self._words.found("per", unit.words)
        )
        # "Number and share of voters" is one or the other, and "Distribution of voters" is their share.
        if (opening := language.patterns.get("of_things")) and (
            match := re.match(opening, title, re.IGNORECASE)
        ):
            things = title[match.end() :]
            is_said = unit.is_percent or self._words.found("counts", hint)
            return (
                self._counted(sort, things)
                if is_a_count and is_said and (unit.is_percent or nouns.is_plural(things))
                else ""
            )
        if (
            self._words.is_only("sorts", hint)
            and self._words.found("ratios", hint)
            and not self._words.found("ratios", title)
            and not unit.is_percent
        ):
            return ""  # A rate of what the title counts
        if self._words.is_only("counts", self._name(hint)) and nouns.head(title) in self._words.of("rates"):
            return ""  # A count of what the title gives as a rate
        if nouns.is_joint(title) or (
            language.head == "first" and not self._words.of("and").isdisjoint(self._title_words())
        ):
            return ""
        head = nouns.head(title)
        if (
            self._words.found("distributions", head)
            or head in language.of("topics")
            or language.matches("list", title)
        ):
            return ""
        if nouns.flags(title) is not None and head not in language.of("counted"):
            return title if self._is_noun_phrase(title, unit) else ""
        if self._captions.is_foreign or "counted" not in language.generic or language.head == "first":
            return title if self._is_noun_phrase(title, unit) else ""
        are_things = head in language.of("counted") | language.of("people")
        if (
            nouns.is_plural(title)
            and is_a_count
            and (are_things or (self._words.is_only("counts", self._name(hint)) and not unit.is_percent))
        ):
            is_plain = (
                not hint or self.is_a_sort(hint) or has_words(hint, head) or self._words.found("counts", hint)
            )
            # Under "Smokers", 30 may be their number or their percentage.
            is_open = not (hint or unit.is_percent or self._has_large_values)
            return self._counted(sort, title) if is_plain and not is_open else ""
        return "" if is_sure or unit.is_percent or are_things else title

    def _counted(self, sort: str, things: str) -> str:
        form = self._language.generic.get("counted" if sort == "counted" else "shared")
        # What can be counted is no name.
        is_a_noun = " " not in things and not self._language.capitalises_nouns
        return (
            f"{form} {uncapitalised(things) if is_a_noun else self._nouns.in_sentence(things)}"
            if form
            else ""
        )

    def _things(self, text: str) -> str:
        opening = self._language.patterns.get("so_many")
        match = re.match(opening, text, re.IGNORECASE) if opening else None
        return text[match.end() :] if match else ""

    def _is_noun_phrase(self, text: str, unit: Unit) -> bool:
        if self._nouns.flags(text) is None or _BREAK.search(_BRACKETS.sub("", text)):
            return False
        head = self._nouns.head(text)
        # A population is not 45%.
        return self.is_a_rate(head) or says_percent(text) if unit.is_percent else not says_percent(head)

    def _is_in_percent(self, text: str, unit: Unit) -> bool:
        """Whether a measure's own label makes sense of its percent sign: "Debt in relation to GDP"."""
        flags = self._nouns.flags(text)
        return (
            unit.is_percent
            and flags is not None
            and not _BREAK.search(text)
            and "counted" not in flags
            and self._language.head == "last"
            and not self._nouns.is_plural(text)
            and not self._words.found("counts", text)
            and not self._words.is_only("dimensions", text)
        )

    def _title_words(self) -> list[str]:
        """The title's words up to "by", after which it says how the table is divided."""
        by = self._words.of("by")
        return list(itertools.takewhile(lambda word: word not in by, words_of(self._captions.title)))


def names_a_rival(text: str, label: Shared) -> bool:
    return bool(text) and any(has_words(text, rival) for rival in label.rivals)
