"""The unit that is written with a table's numbers, and those numbers as the rules see them."""

import re
from collections.abc import Sequence
from decimal import Decimal
from typing import NamedTuple

from tatagen.facts.fact import Worked
from tatagen.facts.figures import format_number, format_value
from tatagen.facts.readable import Rounded, format_rounded, rounded_sizes, rounded_values, rounded_worked
from tatagen.grammar.table.captions import Captions
from tatagen.grammar.table.glossary import Glossary
from tatagen.grammar.table.nouns import Nouns, uncapitalised
from tatagen.language.languages import Language, rewritten
from tatagen.language.unit_phrases import currency_sign, split_measured, unit_name
from tatagen.language.units import CURRENCY_SIGN, Unit, is_currency, says_percent
from tatagen.language.words import words_of
from tatagen.tables.observations import AXES, Observation
from tatagen.tables.reading import Reading

_MOST_SPELT = 10


# What is left in a unit once its scale and its year are taken out: "- $", "chained () dollars".
_LEFT_OVER = re.compile(r"^(?:[-\u2013,]|1,?000) | \( ?\)|,$")


class Quantity(NamedTuple):
    """A number with its currency sign and scale, the words that follow it, and its flags."""

    number: str
    words: str = ""
    flags: tuple[str, ...] = ()


class Quantities:
    """Writes one table's numbers in one language.

    Attributes:
        note: The table's unit, if that describes the numbers and cannot follow one: "Percent of women".
    """

    def __init__(
        self,
        reading: Reading,
        language: Language,
        captions: Captions,
        glossary: Glossary,
        *,
        finely: bool = False,
    ) -> None:
        self._finely = finely
        self._reading, self._language, self._words = reading, language, reading.words
        self._glossary, self._is_foreign = glossary, captions.is_foreign
        unit, self._unit, self.note = captions.unit, captions.title_unit, ""
        # "Percent" adds nothing to a percent sign.
        is_bare = all(says_percent(word) or word in self._words.of("percent") for word in words_of(unit))
        if CURRENCY_SIGN.fullmatch(unit):
            self._unit = unit
        elif unit and not says_percent(unit) and self._is_a_rate(unit):
            self._unit = unit if language.capitalises_nouns else uncapitalised(unit)
        elif unit and not (is_bare and says_percent(unit)):
            self.note, own = split_measured(unit, self._words)
            self._unit = own or self._unit

    @property
    def has_unit(self) -> bool:
        return bool(self.note or self._unit)

    def unit(self, value: Observation, shared: Sequence[str]) -> Unit:
        """A cell's own sign outweighs the labels that its fact's values share, and they the captions."""
        reading, notation = self._reading, value.measure.notation
        labels = [*shared, *(aside.text for axis in AXES for aside in value.heading(axis).asides)]
        own = max((split_measured(label, self._words).unit for label in labels), key=len, default="")
        if notation.is_percent:
            words = own or self._unit
            return notation._replace(words=words if self._opens_with_a_link(words) else "")
        is_a_base = any(value.line(axis) in lines for axis, lines in enumerate(reading.bases))
        is_one_of_many = any(
            value.line(axis) in lines and len(lines) > 1 for axis, lines in enumerate(reading.measures)
        )
        is_shared = not is_a_base and (value.measure.unit or not is_one_of_many)
        words = notation.words or own or (self._unit if is_shared else "")
        if not words and value.measure.scale.text and is_currency(value.measure.unit):  # "($m)" is one word.
            words = value.measure.unit
        words = _LEFT_OVER.sub("", words)
        sign, words = currency_sign("" if self._opens_with_a_link(words) else words, self._words)
        words = "" if self._words.is_only("counts", words) else self._glossary(words)
        if (
            len(words.partition(" ")[0]) > len("kWh")
            and words[1:].islower()
            and not self._language.capitalises_nouns
        ):
            is_known = any(
                self._words.is_only(name, words.partition(" ")[0]) for name in ("units", "unit_nouns")
            )
            words = uncapitalised(words) if is_known else words
        return Unit(sign=notation.sign or sign, words=words)

    def of_values(self, values: Sequence[Observation], unit: Unit) -> list[Quantity]:
        found = []
        for value, number in zip(
            values, rounded_values(values, self._language, finely=self._finely), strict=True
        ):
            if value.amount is None or ":" in value.written:
                text = format_value(value, Decimal(0), "", self._language.locale)
                found.append(Quantity(text, unit.words, ("percent",) * (unit.is_percent and "%" not in text)))
                continue
            one = self._quantity(number, unit)
            own_word = value.written.rpartition(" ")[2]
            is_singular = number.size == 1 and own_word.isalpha() and one.words.startswith(own_word)
            found.append(
                one._replace(number=value.bound + one.number, words=own_word if is_singular else one.words)
            )
        return found

    def of_interval(self, value: Observation) -> list[str]:
        """The ends of an interval that a table gives with a value."""
        factor = value.measure.scale.factor
        ends = rounded_sizes([end * factor for end in value.interval or ()], self._language)
        return [format_rounded(end, "", self._language) for end in ends]

    def of_worked(self, worked: Worked, unit: Unit) -> Quantity:
        language, number = self._language, rounded_worked(worked, self._language)
        if worked.kind == "count":
            spelt = (word for word, own in language.numbers.items() if own == worked.amount <= _MOST_SPELT)
            digits = format_number(worked.amount, language.locale)
            return Quantity(next(spelt, digits) if language.spells_counts else digits)
        if worked.kind != "difference":
            flag = "percent" if worked.is_percent else language.plural_of(number.digits)
            return Quantity(format_rounded(number, "", language), flags=(flag,))
        if unit.is_percent:
            plural = language.plural_of(number.digits)
            return Quantity(format_rounded(number, "", language), flags=("points", plural))
        return self._quantity(number, unit)

    def _quantity(self, number: Rounded, unit: Unit) -> Quantity:
        language, words = self._language, unit.words
        if words and (self._is_foreign or language.language != "en" or number.size == 1):
            own = unit_name(words, number.size, language.locale, self._words)
            words = own if self._is_foreign or language.language != "en" or words.startswith(own) else words
        flags = {"percent": unit.is_percent, "rough": number.is_rough, "scaled": bool(number.power)}
        sign, whole = unit.sign, f"{unit.sign} {words}".strip()
        # After a scale word, "€" may be "d'euros".
        if number.power and (linked := rewritten(whole, language.scaled_unit_rewrites)) != rewritten(
            whole, {}
        ):
            sign, words = "", linked
        text = format_rounded(number, sign, language)
        return Quantity(text, words, tuple(flag for flag, is_so in flags.items() if is_so))

    def _opens_with_a_link(self, words: str) -> bool:
        return not self._words.of("links").isdisjoint(words_of(words)[:1]) and " " in words

    def _is_a_rate(self, unit: str) -> bool:
        """Whether a unit can follow a number, as "births per woman" can and "cost per head" cannot."""
        flags = Nouns(self._language).flags(unit)
        return not self._words.of("per").isdisjoint(words_of(unit)[:3]) and (
            flags is None or "plural" in flags
        )
