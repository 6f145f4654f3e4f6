"""A sentence's number in the terms of a cell: its unit, its scale and its sign."""

import dataclasses
import math
from decimal import Decimal

from tatagen.claims.parsing.grounding import Features, Grounding, Scored, Zones
from tatagen.claims.parsing.usage import lead_out
from tatagen.claims.table_index import TableIndex
from tatagen.facts.fact import evaluate
from tatagen.facts.kinds.value import Level
from tatagen.language.numbers import Number
from tatagen.language.units import is_currency
from tatagen.language.words import words_of
from tatagen.tables.observations import Observation, amount_of

# In powers of ten.
_FARTHEST = 3.0
# In log-odds. Not even its unit makes up for labels that fit so much worse than the best.
_FAR_BELOW = 8.0


def scored_cells(grounding: Grounding, number: Number, zones: Zones) -> list[Scored]:
    """The cells that a number's labels could name, and those that have it, scored by labels alone."""
    holders = grounding.index.candidates(number, [one.mentions for one in grounding.sentence.bindings])
    cells = grounding.cells(zones, holders)
    held = set(holders)
    least = cells[0].score - _FAR_BELOW if cells else 0
    return [one for one in cells if (one.score > least and one.value.amount is not None) or one.value in held]


def level(grounding: Grounding, place: int, number: Number, value: Observation) -> Level:
    """The fact that a number is a value, in the unit and scale and with the sign that the text implies."""
    number = _in_unit(grounding.index, number, value)
    if number.scale == 1 < value.measure.scale.factor and not evaluate(Level((value,), stated=number)).holds:
        number = in_scale(grounding, number, value, only_if_said=True)
    if number.readings[0] > 0 and _is_a_loss(grounding, place, value):
        number = negated(number)
    return Level((value,), stated=number, is_rough=not (number.unit or _is_counted(grounding, place)))


def _is_a_loss(grounding: Grounding, place: int, value: Observation) -> bool:
    """Whether a word such as "loss" comes before a number, in a table that gives losses their sign."""
    words = [
        at for at in grounding.sentence.places_of("loss") if at < place and grounding.index.has_negatives
    ]
    if not words or amount_of(value) < 0:
        return bool(words)
    return place - words[-1] <= 3 and grounding.index.terms.isdisjoint(
        grounding.sentence.tokens[words[-1]].terms
    )


def _is_counted(grounding: Grounding, place: int) -> bool:
    """Whether a word follows a number to say what it is of, as in "400 hens"."""
    return any(grounding.sentence.tokens[at].terms for at in list(lead_out(grounding.sentence, place))[:1])


def in_scale(
    grounding: Grounding, number: Number, value: Observation, *, only_if_said: bool = False
) -> Number:
    """A number as a value's table would have it.

    A bare one takes the table's scale if the text says that somewhere, or else unless `only_if_said`.
    """
    number, scale, text = (
        _in_unit(grounding.index, number, value),
        value.measure.scale,
        grounding.sentence.text,
    )
    if number.is_percent or number.scale > 1 or scale.factor == 1:
        return number
    senses = (grounding.index.evidence.lexicon.sense_at((word,), 0) for word in words_of(text))
    is_said = scale.text.casefold() in text.casefold() or any(
        one and one.scale == scale.factor for one in senses
    )
    is_small = abs(number.readings[0]) < max(abs(amount_of(value)), Decimal(1)) * scale.factor / 30
    return number.times(scale.factor) if is_said or (is_small and not only_if_said) else number


def negated(number: Number) -> Number:
    """The number whose sign a word gives, as in "a loss of 4" and "fell by over 4"."""
    hedge = {"over": "under", "under": "over"}.get(number.hedge or "", number.hedge)
    return dataclasses.replace(number, readings=tuple(-one for one in number.readings), hedge=hedge)


def unit_features(index: TableIndex, number: Number, value: Observation) -> Features:
    """Whether a number is written as a value would be, and how many powers of ten lie between them."""
    found, number = [], _in_unit(index, number, value) if number.is_percent else number
    if number.is_percent:
        found.append(("percent_agrees" if value.is_percent else "percent_differs", 1.0))
    elif value.is_percent and not abs(number.readings[-1]) < 1:
        found.append(("currency_differs" if number.unit or number.scale > 1 else "bare_percent", 1.0))
    elif (
        is_currency(value.measure.unit)
        and _in_unit(index, number, value).unit.isalpha()
        and number.unit.islower()
    ):
        found.append(("currency_differs", 1.0))  # "5 mm" is no sum of money.
    if value.amount and number.readings[0] and number.is_percent == value.is_percent and not value.is_percent:
        sizes = {
            abs(float(value.amount)) * factor for factor in (1, value.measure.scale.factor, number.scale)
        }
        ratios = (abs(float(reading)) / size for size in sizes for reading in number.readings if size)
        gap = min((abs(math.log10(ratio)) for ratio in ratios if ratio), default=0)
        found.append(("magnitude", min(max(gap - 0.5, 0), _FARTHEST)))
    return found


def _in_unit(index: TableIndex, number: Number, value: Observation) -> Number:
    """A number with a value's own name for its unit, or with no percent sign if the table leaves that out."""
    if number.is_percent and not value.is_percent and (whole := index.implied_whole(value)):
        readings = number.readings if whole == 100 else tuple(one.scaleb(-2) for one in number.readings)
        return dataclasses.replace(
            number,
            readings=readings,
            is_percent=False,
            is_spelt=False,
            share=number.share if whole == 100 else None,
            hedge=number.hedge or (number.share and "about") or None,
        )
    if not number.unit:
        return number
    units = index.evidence.lexicon.units
    own, said = (
        units.get(" ".join(words_of(value.measure.unit)) or value.measure.unit),
        units.get(number.unit.lower()),
    )
    if own and own == said:
        return dataclasses.replace(number, unit=value.measure.unit)
    # A unit in words is held only against another that is known.
    return dataclasses.replace(number, unit="") if number.unit.islower() and not own else number
