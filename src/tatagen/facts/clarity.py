"""How hard a fact's labels would be to follow for a reader who has not seen the table."""

from tatagen.facts.fact import MOST_TIES, Fact
from tatagen.facts.kinds.comparison import Comparison
from tatagen.language.faulty_text import is_damaged
from tatagen.language.label_marks import BAND
from tatagen.language.words import has_digit, words_of
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import COLUMNS, ROWS, Observation
from tatagen.tables.reading import Reading

# In log-odds. References were written beside their charts, so they cannot teach these.
FAULTY, _AWKWARD, _ARBITRARY = 4.0, 2.0, 1.0
# How far above a row its parent is looked for.
_MOST_PARTS = 6


def obscurity(reading: Reading, fact: Fact) -> float:
    """What a fact's labels take from its log-odds of being stated."""
    named = [value for side in (fact.first, fact.second) if len(side) <= MOST_TIES for value in side]
    if any(is_faulty(reading, value, axis) for value in named for axis in (ROWS, COLUMNS)):
        return FAULTY
    if not fact.series:
        is_vague = any(is_remainder(reading, fact.first[0], axis) for axis in (ROWS, COLUMNS))
        is_vague |= any(_is_a_quintile_share(reading, fact.first[0], axis) for axis in (ROWS, COLUMNS))
        return _AWKWARD * is_vague + _ARBITRARY * fact.is_minor
    if isinstance(fact, Comparison) and any(_is_a_gap(reading, v, fact.series.axis) for v in named):
        return FAULTY
    return _series_obscurity(reading, fact.series, fact.first[0])


def series_obscurity(reading: Reading, series: Series) -> float:
    """The same for a series as a topic, judged by the values that a story would name."""
    named = (series.values[0], series.values[-1]) if series.is_timed else series.ranked[:2]
    if any(is_faulty(reading, value, axis) for value in named for axis in (ROWS, COLUMNS)):
        return FAULTY
    first, words = series.values[:_MOST_PARTS], reading.words
    labels = {label for value in first for label in value.labels}
    if any(_is_a_gap(reading, value, series.axis) for value in first) or any(
        words.matches("errors", label) or words.matches("sample", label) for label in labels
    ):
        return FAULTY
    if all(value.is_percent and value.amount == 100 for value in series.exact):
        return FAULTY  # That each whole is 100% is no finding.
    if any(words.is_only("ranks", label) for label in labels):
        return FAULTY  # The highest rank is the lowest number.
    if any(words.heads("unit", label) for label in first[0].column_heading.labels[-1:]):
        return FAULTY
    # "Number of pupils" does not outrank "Number of schools".
    if not series.is_timed and all(words.found("counts", series.label_of(value)) for value in first):
        return FAULTY
    return _series_obscurity(reading, series, named[0])


def _series_obscurity(reading: Reading, series: Series, first: Observation) -> float:
    if _crosses_parents(reading, series):
        return _AWKWARD
    if any(first.line(axis) in lines for axis, lines in enumerate(reading.bases)):
        return FAULTY  # The number asked is no finding.
    parent = reading.layout.parents.get(first.row)
    if parent is not None and not reading.headings[ROWS][parent].is_total:
        return _ARBITRARY  # The whole comes before its details.
    value, across = series.values[0], 1 - series.axis
    if len(reading.headings[across]) == 1:
        return 0.0
    if _is_a_quintile_share(reading, value, across):
        return FAULTY  # "For “Second”, ..."
    return _AWKWARD * (is_remainder(reading, value, across) or _compares_measures(reading, series))


def is_faulty(reading: Reading, value: Observation, axis: int) -> bool:
    """Whether a label is repeated, damaged, or a band of nothing that is named."""
    heading = value.heading(axis)
    steps, words = heading.path, reading.words
    # Under "Population", nothing says that "<5" is an age.
    is_band = heading.section and BAND.fullmatch(steps[-1])
    if is_band and not (words.found("dimensions", heading.section) or words.found("ages", reading.title)):
        return True
    is_repeated = bool(steps) and value.line(axis) in reading.repeated[axis]
    return is_repeated or any(is_damaged(step, words) for step in steps)


def is_remainder(reading: Reading, value: Observation, axis: int) -> bool:
    """Whether a label means something only beside the rest, as "Other" and "Same" do."""
    labels = value.heading(axis).labels
    return reading.words.is_only("remainders", " ".join(labels)) or any(
        reading.words.matches("remainder", label) for label in labels[-1:]
    )


def _is_a_gap(reading: Reading, value: Observation, axis: int) -> bool:
    """Whether a line is the difference between others, and so no rival of theirs."""
    return reading.words.is_only("differences", " ".join(value.heading(axis).labels))


def _is_a_quintile_share(reading: Reading, value: Observation, axis: int) -> bool:
    """Whether a value is the share of people in one quintile, which is hard to follow without the rest."""
    is_quintile = words_of(" ".join(value.heading(axis).labels)) in reading.words.quintiles
    return is_quintile and bool(reading.words.found("distributions", reading.unit))


def _crosses_parents(reading: Reading, series: Series) -> bool:
    """Whether a series is named by parents with rows of their own, for which its values could be taken."""
    if series.axis != ROWS or series.level != 0 or series.is_timed:
        return False
    first = series.values[0]
    above = (reading.headings[ROWS].get(first.row - step) for step in range(1, _MOST_PARTS + 1))
    return any(row and row.labels == (first.row_heading.section,) for row in above)


def _compares_measures(reading: Reading, series: Series) -> bool:
    """Whether a series runs across variants of the title's measure, such as infant and child mortality."""
    words = reading.words
    if series.is_timed:
        return False
    labels = [" ".join(value.heading(series.axis).labels) for value in series.values[:2]]
    if any(has_digit(label) and words.found("dimensions", label) for label in labels):
        return False  # "Age 15-19"
    shared = frozenset.intersection(*(words.found("nouns", label) for label in labels))
    return not shared.isdisjoint(words.found("nouns", reading.title))
