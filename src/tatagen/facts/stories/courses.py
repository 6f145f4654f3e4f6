"""The story of one series over time: where it went, where it turned, and where it is heading."""

import itertools
from collections.abc import Sequence
from decimal import Decimal

from tatagen.facts.fact import MOST_TIES, Fact, size_of
from tatagen.facts.kinds.change import Change
from tatagen.facts.kinds.course import LargestChange, SteadyChange, Turn
from tatagen.facts.kinds.ranking import Extremes, Highest, Lowest
from tatagen.facts.kinds.season import Season
from tatagen.facts.kinds.sized import Growth
from tatagen.facts.kinds.value import Level
from tatagen.facts.panel import observed
from tatagen.facts.stories.points import FAIR, LEAD, STRONG, WEAK, StoryPoint, first, point
from tatagen.language.times import PARTS_OF_A_YEAR
from tatagen.tables.meaning.outlook import Standing
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Observation
from tatagen.tables.reading import Reading

# A series is erratic if its steps add up to so many times its range, and it ends within part of that range.
_RESTLESS, _ADRIFT = 3, Decimal("0.5")
# As parts of the range: how far a turn must go beyond both ends to lead, and to be mentioned.
_SHARP_TURN, _SLIGHT_TURN = Decimal("0.45"), Decimal("0.08")
# As parts of the level: a range with no turn worth leading with, and a step that is not worth a sentence.
_FLAT, _SLIGHT_STEP = Decimal("0.02"), Decimal("0.003")
_FEWEST_IN_A_CYCLE, _FEWEST_FOR_A_STEP = 6, 4


def course(reading: Reading, series: Series) -> list[StoryPoint]:
    values, ahead = observed(reading, series)
    start, end = values[0], values[-1]
    period = series.period_of(end)
    # December is not where a year's rainfall ends up.
    is_a_cycle = period and period.cycle in (7, 12) and len(values) >= _FEWEST_IN_A_CYCLE
    if is_a_cycle and (ends := first(Extremes.find(series))):
        return point(LEAD, ends)
    # A loss that goes from -50 to -120 has neither risen nor fallen in any plain sense.
    if max(map(_size, values)) <= 0 and reading.words.found("losses", " ".join([reading.title, *end.labels])):
        return point(LEAD, Level((start,), series=series), Level((end,), series=series))
    # From the only value that was observed, there is no rise or fall to tell of.
    standings = [reading.outlook.of(one) for one in values]
    if len(values) > 2 and standings == [Standing.OBSERVED, *[Standing.STARRED] * (len(values) - 1)]:
        return point(LEAD, Level((start,), series=series)) + point(STRONG, Level((end,), series=series))
    season = first(Season.find(series))
    turns = sorted(Turn.within(series, start, end), key=lambda turn: -(turn.derive() or 0))
    span = max(map(_size, values)) - min(map(_size, values))
    step = change(series, _a_year_before(series, end) if season else values[-2], end)
    if season or _is_erratic(values, span):
        lead, step, led = step, None, None
    elif turns and _is_sharp(turns[0], span):
        lead = led = turns[0]
    else:
        lead, led = change(series, start, end), None
    others = [one for one in turns if one is not led and (one.derive() or 0) > _SLIGHT_TURN * span]
    is_whole = lead is not None and not led and lead.first[0] is start
    points = point(LEAD, lead) or point(LEAD, Level((start,), series=series), Level((end,), series=series))
    points += point(STRONG, season)
    points += point(STRONG if not led else FAIR, _ends(series, others) or _plateau(series, start, end, span))
    if is_whole and not ahead:
        points += point(FAIR, first(SteadyChange.find(series)))
        leap = first(LargestChange.find(series))
        points += point(FAIR, leap) if leap and leap.second[0] is not end else []
    if step and step.first[0] is not start and not (led and step.first == led.first):
        goes_back = lead is not None and not led and step.direction == -lead.direction
        is_said = any(step.first == turn.first for turn in others)
        is_slight = abs(step.derive() or Decimal(0)) <= _SLIGHT_STEP * abs(_size(end))
        is_dull = is_said or bool(ahead) or is_slight or (not goes_back and len(values) < _FEWEST_FOR_A_STEP)
        points += point(WEAK if is_dull else STRONG if goes_back else FAIR + 0.1, step)
    return points + (point(STRONG + 0.1, Level((ahead[-1],), series=series)) if ahead else [])


def change(series: Series, start: Observation, end: Observation) -> Fact | None:
    """The change between two values, with its size if that can be given."""
    return Growth.between(series, start, end) or Change.between(series, start, end)


def _a_year_before(series: Series, end: Observation) -> Observation:
    period = series.period_of(end)
    assert period and period.place is not None
    wanted = period.place - PARTS_OF_A_YEAR[period.part]
    found = (one for one in series.exact if (own := series.period_of(one)) and own.place == wanted)
    return next(found, series.exact[0])


def _is_erratic(values: Sequence[Observation], span: Decimal) -> bool:
    """Whether the first value is an arbitrary place to measure from, as with growth rates."""
    amounts = list(map(_size, values))
    path = sum(abs(later - earlier) for earlier, later in itertools.pairwise(amounts))
    return path > _RESTLESS * span and abs(amounts[-1] - amounts[0]) < _ADRIFT * span


def _is_sharp(turn: Fact, span: Decimal) -> bool:
    return (turn.derive() or 0) >= _SHARP_TURN * span and span > _FLAT * abs(_size(turn.first[0]))


def _size(value: Observation) -> Decimal:
    return size_of(value) or Decimal(0)


def _plateau(series: Series, start: Observation, end: Observation, span: Decimal) -> Fact | None:
    """A peak that several times share, and that is therefore no turn."""
    peak = first(Highest.find(series))
    if not peak or not 1 < len(peak.first) <= MOST_TIES:
        return None
    is_above = _size(peak.first[0]) - max(_size(start), _size(end)) > _SLIGHT_TURN * span
    return peak if is_above and series.places[peak.first[-1]] < series.places[end] else None


def _ends(series: Series, turns: Sequence[Fact]) -> Fact | None:
    kinds = {(1,): Highest, (-1,): Lowest, (-1, 1): Extremes}
    kind = kinds.get(tuple(sorted(turn.direction for turn in turns)))
    return kind.of(series) if kind else None
