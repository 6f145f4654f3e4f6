"""The story of a list of events, from its summary: how many there were, what they came to, and who led."""

from tatagen.facts.kinds.share import Share
from tatagen.facts.kinds.value import Level
from tatagen.facts.stories.points import FAIR, LEAD, STRONG, StoryPoint, first, point
from tatagen.facts.stories.standings import leaders
from tatagen.tables.observations import ROWS
from tatagen.tables.reading import Reading


def tally(reading: Reading) -> list[StoryPoint]:
    """Nothing, unless the table's first column counts events."""
    summed = [one for one in reading.series if one.axis == ROWS and one.is_summed and not one.is_timed]
    if not (reading.layout.counts_events and summed):
        return []
    count, amount = summed[0], summed[min(1, len(summed) - 1)]
    totals = (Level((one.total,), series=one) for one in dict.fromkeys((count, amount)) if one.total)
    return [
        *point(LEAD, *totals),
        *point(STRONG, *leaders(reading, amount)),
        *point(FAIR + 0.15, first(Share.find(count))),
    ]
