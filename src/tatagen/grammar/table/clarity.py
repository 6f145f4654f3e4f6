"""How hard a fact's labels would be to follow for a reader who has not seen the table."""

import functools
import re

from tatagen.grammar.table.facts import MOST_TIES, Fact
from tatagen.grammar.table.label_marks import BAND
from tatagen.grammar.table.label_words import LabelWords, words_of
from tatagen.grammar.table.series import Reading, Series, has_digit, heading_of, path
from tatagen.tables.values import COLUMNS, ROWS, Value, line_of

# In log-odds. References were written beside their charts, so they cannot teach these.
FAULTY, _AWKWARD, _ARBITRARY = 4.0, 2.0, 1.0

_DAMAGE = re.compile(
    r"""
    \ufffd | Ã[\u0080-\u00bf] | â€          # read in the wrong encoding
    | \w\ ?[/,&(]$ | \.\.\.$ | …$           # cut off
    | (?<!\d)(?:19|20)\d\d-(?:19|20)\d(?!\d)  # as 2011-201 is
    | [a-z]\./ | [a-z]{3}\.\ \w+\.          # abbreviated to fit a chart
    | ^Unnamed: | ^\#[A-Z/0]+[!?]$          # written by a program
    """,
    re.VERBOSE,
)


def obscurity(reading: Reading, fact: Fact) -> float:
    """What a fact's labels take from its log-odds of being stated."""
    named = [value for side in (fact.first, fact.second) if len(side) <= MOST_TIES for value in side]
    if any(_is_faulty(reading, value, axis) for value in named for axis in (ROWS, COLUMNS)):
        return FAULTY
    if not fact.series:
        is_vague = any(_is_remainder(reading, fact.first[0], axis) for axis in (ROWS, COLUMNS))
        return _AWKWARD * is_vague + _ARBITRARY * fact.is_minor
    if len(reading.headings[1 - fact.series.axis]) == 1:
        return 0.0
    return _AWKWARD * (_has_vague_context(reading, fact.series) or _compares_measures(reading, fact.series))


@functools.lru_cache(maxsize=4096)
def is_damaged(label: str, words: LabelWords) -> bool:
    names = words_of(label)
    is_unfinished = len(names) > 1 and names[-1] in words.of("and") and label[-1].islower()
    phrases = list(zip(names, names[1:], names[2:], names[3:], strict=False))
    is_doubled = len(set(phrases)) < len(phrases)
    return (
        is_unfinished
        or is_doubled
        or label.count("(") != label.count(")")
        or _DAMAGE.search(label) is not None
    )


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


def _has_vague_context(reading: Reading, series: Series) -> bool:
    """As in "For “Other”, ..." and, of two vaccines' second doses, "For “2”, ..."."""
    value = series.values[0]
    steps = path(heading_of(value, series.axis))
    is_outer = series.level is not None and series.level < len(steps) - 1
    is_serial = is_outer and steps[-1].isdecimal() and len(steps[-1]) < 4
    # The share of people who are in the "Lowest" quintile is easier to follow beside the other four.
    across = words_of(" ".join(heading_of(value, 1 - series.axis).labels))
    is_part = across in reading.words.quintiles and reading.words.found("distributions", reading.table.unit)
    return is_serial or bool(is_part) or _is_remainder(reading, value, 1 - series.axis)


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
