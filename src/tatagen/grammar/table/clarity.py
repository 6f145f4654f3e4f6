"""How hard a fact's labels would be to follow for a reader who has not seen the table."""

from tatagen.grammar.table.damage import is_damaged
from tatagen.grammar.table.facts import MOST_TIES, Fact, Relation
from tatagen.grammar.table.label_marks import BAND
from tatagen.grammar.table.label_words import words_of
from tatagen.grammar.table.outline import path
from tatagen.grammar.table.series import Reading, Series, has_digit, heading_of
from tatagen.tables.values import COLUMNS, ROWS, Value, line_of

# In log-odds. References were written beside their charts, so they cannot teach these.
FAULTY, _AWKWARD, _ARBITRARY = 4.0, 2.0, 1.0
# How far above a row its parent is looked for.
_MOST_PARTS = 6


def obscurity(reading: Reading, fact: Fact) -> float:
    """What a fact's labels take from its log-odds of being stated."""
    named = [value for side in (fact.first, fact.second) if len(side) <= MOST_TIES for value in side]
    if any(_is_faulty(reading, value, axis) for value in named for axis in (ROWS, COLUMNS)):
        return FAULTY
    if not fact.series:
        is_vague = any(_is_remainder(reading, fact.first[0], axis) for axis in (ROWS, COLUMNS))
        is_vague |= any(_is_a_quintile_share(reading, fact.first[0], axis) for axis in (ROWS, COLUMNS))
        return _AWKWARD * is_vague + _ARBITRARY * fact.is_minor
    if fact.relation is Relation.COMPARISON and any(_is_a_gap(reading, v, fact.series.axis) for v in named):
        return FAULTY
    if _crosses_parents(reading, fact.series):
        return _AWKWARD
    value, across = fact.series.values[0], 1 - fact.series.axis
    if len(reading.headings[across]) == 1:
        return 0.0
    if _is_a_quintile_share(reading, value, across):
        return FAULTY  # "For “Second”, ..."
    return _AWKWARD * (_is_remainder(reading, value, across) or _compares_measures(reading, fact.series))


def _is_faulty(reading: Reading, value: Value, axis: int) -> bool:
    heading = heading_of(value, axis)
    steps, words = path(heading), reading.words
    # Under "Population", nothing says that "<5" is an age.
    is_band = heading.section and BAND.fullmatch(steps[-1])
    if is_band and not (
        words.found("dimensions", heading.section) or words.found("ages", reading.table.title)
    ):
        return True
    is_repeated = bool(steps) and line_of(value, axis) in reading.repeated[axis]
    return is_repeated or any(is_damaged(step, words) for step in steps)


def _is_remainder(reading: Reading, value: Value, axis: int) -> bool:
    """As "Other" and "Same" are, which mean something only beside the rest."""
    return reading.words.is_only("remainders", " ".join(heading_of(value, axis).labels))


def _is_a_gap(reading: Reading, value: Value, axis: int) -> bool:
    """A "Difference" is not a rival of what it is the difference between."""
    return reading.words.is_only("differences", " ".join(heading_of(value, axis).labels))


def _is_a_quintile_share(reading: Reading, value: Value, axis: int) -> bool:
    """The share of people who are in the "Lowest" quintile is easier to follow beside the other four."""
    is_quintile = words_of(" ".join(heading_of(value, axis).labels)) in reading.words.quintiles
    return is_quintile and bool(reading.words.found("distributions", reading.table.unit))


def _crosses_parents(reading: Reading, series: Series) -> bool:
    """Where North has a row of its own, "for North (10%)" may be taken for it, and not for its urban part."""
    if series.axis != ROWS or series.level != 0 or series.is_timed:
        return False
    first = series.values[0]
    above = (reading.headings[ROWS].get(first.row - step) for step in range(1, _MOST_PARTS + 1))
    return any(row and row.labels == (first.row_heading.section,) for row in above)


def _compares_measures(reading: Reading, series: Series) -> bool:
    """Under "Mortality by region", "Infant mortality" is better followed across the regions."""
    words = reading.words
    if series.is_timed:
        return False
    labels = [" ".join(heading_of(value, series.axis).labels) for value in series.values[:2]]
    if any(has_digit(label) and words.found("dimensions", label) for label in labels):
        return False  # "Age 15-19"
    shared = frozenset.intersection(*(words.found("nouns", label) for label in labels))
    return not shared.isdisjoint(words.found("nouns", reading.table.title))
