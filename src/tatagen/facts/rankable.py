"""Whether a series' values are alike enough to be ranked and counted, though they stand side by side."""

import itertools
from decimal import Decimal

from tatagen.facts.clarity import is_faulty, is_remainder
from tatagen.language.words import words_of
from tatagen.tables.meaning.series import Series
from tatagen.tables.meaning.totals import is_called_a_total
from tatagen.tables.observations import Observation, amount_of
from tatagen.tables.reading import Reading

# How many labels a series is judged by, and how many values a hidden subtotal is looked for among.
_SAMPLE, _MOST_PARTS, _LEADERS = 8, 12, 3
# In words. "Growth in online sales" may be an answer like any other.
_SHORT = 3
# As parts of a sum: how far the rest may miss a whole, and a run of parts its subtotal.
_NEAR_WHOLE, _NEAR_SUM = Decimal("0.01"), Decimal("0.0005")
_OVERLAP = Decimal("1.25")
_FEWEST_FOR_A_WHOLE, _FEWEST_DIGITS = 6, 4


def is_a_peer(reading: Reading, series: Series, value: Observation) -> bool:
    """Whether a value may be ranked by name: not "Other", a faulty label, or one of another kind."""
    if is_remainder(reading, value, series.axis) or is_faulty(reading, value, series.axis):
        return False
    return not is_the_odd_one(reading, series, value)


def is_the_odd_one(reading: Reading, series: Series, value: Observation) -> bool:
    """Whether a label is of a kind that most others are not: a total among parts, a sex among places."""
    label = series.label_of(value)
    kinds = _kinds(reading, label) - ({"change"} if len(label.split()) > _SHORT else set())
    if not kinds or "statistic" in kinds:
        return bool(kinds)
    others = [_kinds(reading, series.label_of(one)) for one in series.values[:_SAMPLE]]
    return any(2 * sum(kind in own for own in others) <= len(others) for kind in kinds)


def is_nested(series: Series) -> bool:
    """Whether the numbers show that some values hold others, as a subtotal does."""
    if series.is_timed or amount_of(series.ranked[-1]) < 0:
        return False
    amounts = list(map(amount_of, series.exact))
    if series.values[0].is_percent:
        return (
            max(amounts) == 100 and len(amounts) > 2 and abs(sum(amounts, Decimal(-200))) <= _NEAR_WHOLE * 200
        )
    if series.total and amount_of(series.total) > max(amounts):
        return len(amounts) > 2 and sum(amounts) > _OVERLAP * amount_of(series.total)
    top = max(amounts)
    is_an_end = top in (amounts[0], amounts[-1]) and len(amounts) >= _FEWEST_FOR_A_WHOLE
    if is_an_end and abs(2 * top - sum(amounts, Decimal(0))) <= _NEAR_WHOLE * top:
        return True
    return any(_sums_its_neighbours(amounts, series.exact.index(one)) for one in series.ranked[:_LEADERS])


def sums_other_measures(reading: Reading, series: Series) -> bool:
    """Whether its total is so only by arithmetic, as revenue is of costs and profit."""
    if not series.total or is_called_a_total(name := series.label_of(series.total)):
        return False
    own, *parts = (
        reading.words.found("measures", label)
        for label in (name, *map(series.label_of, series.values[:_SAMPLE]))
    )
    return bool(own) and all(part and own.isdisjoint(part) for part in parts)


def _kinds(reading: Reading, label: str) -> set[str]:
    words = reading.words
    kinds = {
        "total": is_called_a_total(label) or words.matches("union", label),
        "ratio": words.found("ratios", label),
        "difference": words.found("differences", label),
        "change": words.found("changes", label),
        "statistic": any(words.matches(name, label) for name in ("errors", "sample", "statistic")),
        "sex": len(words_of(label)) == 1 and words.is_only("sexes", label),
    }
    return {kind for kind, is_so in kinds.items() if is_so}


def _sums_its_neighbours(amounts: list[Decimal], at: int) -> bool:
    """Whether a number that is too long to do so by chance is the sum of some just after or before it."""
    own = amounts[at]
    if len(own.normalize().as_tuple().digits) < _FEWEST_DIGITS:
        return False
    runs = (amounts[at + 1 : at + 1 + _MOST_PARTS], amounts[:at][::-1][:_MOST_PARTS])
    sums = (one for run in runs for one in itertools.islice(itertools.accumulate(run), 1, None))
    return any(abs(one - own) <= _NEAR_SUM * own for one in sums)
