"""How each label is written: as a time, a name, a phrase or a quotation."""

import functools
import re
from collections.abc import Sequence
from typing import NamedTuple

from tatagen.grammar.table.ages import Ages
from tatagen.grammar.table.captions import Captions
from tatagen.grammar.table.glossary import Glossary
from tatagen.grammar.table.labels import Label, LabelRoles
from tatagen.grammar.table.nouns import Nouns, uncapitalised
from tatagen.language.label_marks import is_serial, without_stub
from tatagen.language.languages import Language, rewritten
from tatagen.language.territories import aggregates_among, countries_among, territory_name
from tatagen.language.time_names import time_name
from tatagen.language.unit_phrases import split_measured
from tatagen.language.units import scale_of, split_unit
from tatagen.language.words import is_within, words_of
from tatagen.tables.meaning.hierarchy import QUINTILES
from tatagen.tables.meaning.populations import as_a_clause, opener, opens_with_among, split_population
from tatagen.tables.meaning.totals import total_phrase
from tatagen.tables.observations import COLUMNS, ROWS
from tatagen.tables.reading import Reading

_WORD = r"[^\W\d_](?:[^\W\d_]|[\u0300-\u036f\u064b-\u065f'’.-])*"
_FEW_WORDS = re.compile(rf"{_WORD}(?: {_WORD}){{0,2}}")
_MOST_WORDS = 9
# After a word that is too long for "St." or "Dept.".
_SENTENCE_BREAK = re.compile(r"[^\W\d_]{5}[.!?] ")


class Name(NamedTuple):
    """A label as a rule's `label` or `phrase`, the flags that choose its preposition, and its `bare` form.

    Its `agreement` is the language's own flags for that form, such as `plural` for "les Pays-Bas".
    """

    text: str
    flags: tuple[str, ...] = ()
    slot: str = "label"
    bare: str = ""
    agreement: tuple[str, ...] = ()

    @property
    def is_time(self) -> bool:
        return "time" in self.flags or "day" in self.flags

    @property
    def is_plain(self) -> bool:
        return set(self.flags) <= {"proper"} and self.slot == "label"


def _is_initials(text: str) -> bool:
    """True of "IT", which is no pronoun."""
    return len(text) == 2 and text.isalpha() and text.isupper() and text != "NO"


class Names:
    """The names of one table's labels, in one language."""

    def __init__(
        self, reading: Reading, language: Language, roles: LabelRoles, captions: Captions, glossary: Glossary
    ) -> None:
        self._reading, self._language, self._words = reading, language, reading.words
        self._roles, self._captions, self._glossary = roles, captions, glossary
        self._nouns, self._ages = Nouns(language, captions.small), Ages(reading, language, roles, captions)
        self._measured = " ".join(
            [reading.title, *(step for steps in roles.samples[COLUMNS][:1] for step in steps)]
        )
        self._has_names = functools.cache(self._are_names)
        self._has_countries = functools.cache(self._are_countries)
        self._named = functools.cache(self._agreeing)
        self._order = functools.cache(self._order_of_dates)

    def peers(self, runs: Sequence[Sequence[Label]]) -> list[Name]:
        """The names of values that stand side by side. If one needs quotation marks, all have them."""
        names = [self.name(run, in_context=False) for run in runs]
        opening = self._language.quotes[0]
        if not any(name.text.startswith(opening) for name in names):
            return names
        return [
            self._quoted(self._text(run)) if name.is_plain and not name.text.startswith(opening) else name
            for name, run in zip(names, runs, strict=True)
        ]

    def name(self, labels: Sequence[Label], *, in_context: bool) -> Name:
        """One name for a run of labels. A context opens the sentence, where others stand by a number."""
        return self._named(tuple(labels), in_context)

    def is_overall(self, labels: Sequence[Label], *, in_context: bool) -> bool:
        """Whether their name is the language's plain phrase for a total."""
        return self.name(labels, in_context=in_context).text == total_phrase("Total", self._language)

    def _agreeing(self, labels: Sequence[Label], in_context: bool) -> Name:
        name, patterns = self._name(labels, in_context), self._language.name_flags
        found = (flag for flag, one in patterns.items() if re.match(one, name.bare or name.text))
        return name._replace(agreement=tuple(found))

    def _name(self, labels: Sequence[Label], in_context: bool) -> Name:
        if len(labels) > 1:
            text = self._text(labels)
            return Name(text) if self._stands_bare(text) else self._quoted(text)
        (label,) = labels
        if label.text not in self._glossary and (
            found := self._time(label) or self._phrase(label, in_context)
        ):
            return found
        stub = self._reading.layout.stub
        text = self._text([label._replace(text=without_stub(label.text, stub))], in_context=in_context)
        if in_context and self._roles.is_dimension(label):
            if label.text.isupper():  # "SOIL TYPE" is no acronym, though "HIV" is.
                text = re.sub(r"\b[A-Z]{4,}\b", lambda word: word[0].lower(), text)
            has_acronym = not text.isupper() and any(word[1:2].isupper() for word in text.split())
            return Name(
                text if has_acronym or self._language.capitalises_nouns else text.lower(), ("dimension",)
            )
        return self._place(label, text) or self._age(label, text) or self._plain(label, text)

    def kind(self, label: Label) -> str:
        """What a label and its peers are, in the plural: "districts"."""
        generic = self._language.generic
        if self._has_countries(label.axis, label.level) and "countries" in generic:
            return generic["countries"]
        if self._ages.name(label, label.text) and "age groups" in generic:
            return generic["age groups"]
        divided = self._captions.division.partition(" ")[2]
        own = self._roles.kind_of(label)
        is_a_kind = not label.level or any(
            self._words.found(name, own) for name in ("dimensions", "divisions")
        )
        said = (own * is_a_kind, divided * (len(self._reading.dimensions) <= 2))
        return next(filter(None, map(self._nouns.plural, said)), generic.get("cases", ""))

    def _text(self, labels: Sequence[Label], *, in_context: bool = False) -> str:
        """Labels as one name, in which a serial number follows its label directly: "Dose 3"."""
        # Only a unit that all the values share stands by their numbers.
        is_scaled = any(scale_of(one.text, self._words).text for one in labels)  # A scale always does.
        split = split_measured if in_context or is_scaled else split_unit
        texts = [self._glossary(split(one.text, self._words)[0] or one.text) for one in labels]
        texts = [rewritten(text, self._language.label_rewrites) if "( " in text else text for text in texts]
        if self._language.labels_stand_bare and not self._captions.is_foreign:
            texts = [
                self._nouns.quietly(text) if text.isupper() and not _is_initials(text) else text
                for text in texts
            ]
        if len(texts) > 1 and is_serial(texts[-1]) and texts[-2][-1:].isalpha():
            return f"{' – '.join(texts[:-1])} {texts[-1]}"
        return " – ".join(texts)

    def _time(self, label: Label) -> Name | None:
        if not (label.period and label.is_time):
            return None
        text = time_name(label.period, self._language.locale, self._order(label.axis))
        own = (
            one
            for names in self._language.calendar.values()
            for month in names
            for one in month.split("|")[:1]
        )
        text = label.text if label.text in own else text
        is_year = len(text) == 4 and text.isdecimal()
        if self._language.matches("decade", text) and (form := self._language.generic.get("decade")):
            text = form.replace("{}", text)
        return Name(text, ("day",) if label.period.is_day else ("time", "year") if is_year else ("time",))

    def _phrase(self, label: Label, in_context: bool) -> Name | None:
        """The language's own phrase for a population, a total, a common group or a quintile."""
        language, text = self._language, split_measured(label.text, self._words).name
        if self._is_population(text):
            return Name(as_a_clause(text), slot="phrase")
        # The measure "Urban (%)" is the share of people in urban areas, and not a rate among them.
        is_group = _FEW_WORDS.fullmatch(text) and (
            label.is_outer or label.line not in self._reading.measures[label.axis]
        )
        phrase = language.phrase_for.get(words_of(text)) if is_group else None
        phrase = phrase or (total_phrase(text, language) if self._roles.is_total(label) else None)
        opening, _, rest = text.partition(" ")
        if not phrase and rest and self._roles.is_total(label) and is_within(rest, self._measured):
            phrase = total_phrase(opening, language)  # "Total sales", in a table of sales
        # The share of people who are in a quintile is not a rate in it.
        is_part = in_context and self._words.found("distributions", self._reading.unit)
        if not phrase and not is_part and self._is_quintile(label):
            phrase = language.quintile_for[words_of(text)]
        if not phrase:
            return None
        first, _, rest = phrase.partition(" ")
        bare = rest if first in language.of("prepositions") else text
        return Name(phrase, ("total",) * self._roles.is_total(label), "phrase", bare)

    def _place(self, label: Label, text: str) -> Name | None:
        """A country in the language's own name for it, or any other label that the table calls a place."""
        language = self._language
        is_listed = self._has_countries(label.axis, label.level) or self._roles.is_total(label)
        is_listed |= language.labels_stand_bare and len(text.split()) > 1
        known = (
            territory_name(text, language.locale, self._words)
            if is_listed or language.place_phrases
            else None
        )
        # Even among towns, "Inde" cannot go without its own preposition.
        country = known if is_listed or known == text else None
        if country and label.text not in self._glossary:
            text = country
        elif not (self._is_place(label) and (country or self._stands_bare(text) or self._is_name(text))):
            return None
        text = self._nouns.as_a_name(text)
        if country and (phrase := rewritten(text, language.place_phrases)) != text:
            return Name(phrase, ("proper",), "phrase", rewritten(text, language.place_articles))
        if country and language.quotes_countries:
            return self._quoted(text)
        # Where each country has its own preposition, a last rule gives any name an article: "le Kenya".
        has_article = text[-1] != "." and (country or not language.place_phrases)
        return Name(rewritten(text, language.place_articles) if has_article else text, ("place", "proper"))

    def _age(self, label: Label, text: str) -> Name | None:
        if not (age := self._ages.name(label, text)):
            return None
        return Name(age if self._language.labels_stand_bare else age.join(self._language.quotes), ("age",))

    def _plain(self, label: Label, text: str) -> Name:
        language, stub = self._language, self._glossary(self._roles.stub)
        if without_stub(label.text, self._reading.layout.stub) != label.text and language.of(
            "uncounted"
        ).isdisjoint(words_of(stub)):
            text = self._nouns.in_sentence(self._glossary(label.text))
            return Name(text) if language.labels_stand_bare else self._quoted(text)
        is_telling = stub and (language.of("uncounted") | language.of("periods")).isdisjoint(words_of(stub))
        if label.axis == ROWS and is_telling and self._is_a_number(text):
            if language.labels_stand_bare and len(stub.split()) <= 3 and stub.replace(" ", "").isalpha():
                noun = uncapitalised(stub)
                return Name(f"{text} {noun}" if self._nouns.is_plural(stub) else f"{noun} {text}")
            return self._quoted(f"{stub}: {text}")
        if label.text in self._glossary and not language.labels_stand_bare:
            return Name(text)
        if not self._stands_bare(text) or (self._captions.is_question and label.axis == ROWS):
            is_name = self._is_name(text) and (label.is_outer or self._has_names(label.axis))
            is_name &= not language.labels_stand_bare or not text.isascii()
            return Name(text, ("proper",)) if is_name else self._quoted(text)
        if language.matches("attribute", text) and not self._nouns.in_sentence(text)[0].islower():
            return self._quoted(text)
        if language.matches("nationality", text):
            return Name(language.generic["nationality"].replace("{}", self._nouns.as_a_name(text)))
        for kind in ("attribute", "adjective"):
            if language.matches(kind, text) and (own := self._nouns.in_sentence(text))[0].islower():
                return Name(language.generic.get(kind, "{}").replace("{}", own))
        if self._nouns.head(text) in language.of("people") and not self._roles.is_total(label):
            return Name(self._nouns.in_sentence(text), ("people",))
        is_proper = text[0].isupper() and not text.endswith("s") and self._has_names(label.axis)
        return Name(text, ("proper",) * is_proper)

    def _quoted(self, text: str) -> Name:
        return Name(text.join(self._language.quotes))

    def _stands_bare(self, text: str) -> bool:
        """Whether a label reads as a noun phrase of the language, so needs no quotation marks."""
        language, words = self._language, words_of(text)
        if not (language.labels_stand_bare and 0 < len(words) <= _MOST_WORDS) or self._captions.is_foreign:
            return False
        if _is_initials(text):
            return True
        if _SENTENCE_BREAK.search(text):
            return False
        is_a_claim = self._words.is_only("quoted", text) or self._words.is_only("remainders", text)
        return not (is_a_claim or language.matches("clause", text) or not text[0].isalnum())

    def _is_population(self, text: str) -> bool:
        """Whether a label says, in the sentence's own language, only among whom its values were counted."""
        is_own = opener(text) in self._language.of("among")
        return is_own and opens_with_among(text, self._words) and not split_population(text, self._words)[1]

    def _is_a_number(self, text: str) -> bool:
        """Whether a label is only a number, or opens with one among such labels, as "6 or more" may."""
        paths = self._roles.samples[ROWS]
        are_bare = text[:1].isdecimal() and 2 * sum(not words_of(steps[-1]) for steps in paths) > len(paths)
        return are_bare or not words_of(text)

    def _is_quintile(self, label: Label) -> bool:
        """True of "Lowest" among all five, where the table says that they are of wealth."""
        quintiles, table = self._language.quintile_for, self._reading
        if words_of(label.text) not in quintiles:
            return False
        found = {quintiles.get(words_of(steps[-1])) for steps in self._roles.samples[label.axis]} - {None}
        section = table.headings[label.axis][label.line].path[0]
        said = f"{table.title} {table.unit} {section} {self._roles.stub}"
        return len(found) >= QUINTILES and bool(self._words.found("wealth", said))

    def _is_name(self, text: str) -> bool:
        """Whether a label is a name in any language, as "North West" is."""
        is_plain = _FEW_WORDS.fullmatch(text) and not any(word[0].islower() for word in text.split())
        if not is_plain or (text.isupper() and " " in text):
            return False
        return not (self._words.found("quoted", text) or self._language.matches("participle", text))

    def _is_place(self, label: Label) -> bool:
        """Whether a section, the top-left cell or the end of the title says that a row is a place."""
        if self._roles.is_total(label) or label.is_outer:
            return False
        divided = self._captions.division.partition(" ")[2] * (len(self._reading.dimensions) == 1)
        kind = (
            divided
            or self._roles.kind_of(label)
            or "".join(self._reading.title.split()[-1:]) * (label.axis == ROWS)
        )
        kinds = (kind, self._reading.layout.stub * (label.axis == ROWS and not label.level))
        return any(
            self._words.found("places", self._nouns.head(one)) or self._words.is_only("places", one)
            for one in kinds
        )

    def _are_names(self, axis: int) -> bool:
        # Among "Took iron tablets" and the like, "Weighed" is no name.
        paths = self._roles.samples[axis]
        return 4 * sum(self._is_name(steps[-1]) for steps in paths) >= 3 * len(paths)

    def _are_countries(self, axis: int, level: int) -> bool:
        """Whether most labels are countries, so that Georgia and Jordan are too."""
        labels = {steps[level] for steps in self._roles.samples[axis] if level < len(steps)}
        return 2 * len(countries_among(labels, self._words)) > len(
            labels - aggregates_among(labels, self._words)
        )

    def _order_of_dates(self, axis: int) -> int | None:
        """0 or 1, if one date such as 04/25/2016 shows whether all have the day or the month first."""
        periods = [one.period for one in self._reading.headings[axis].values() if one.period]
        orders = [at for at in (0, 1) if all(period.keys[at] for period in periods)]
        return orders[0] if len(orders) == 1 else None
