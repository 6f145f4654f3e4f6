"""The story of several series side by side: what they do together, and which of them differs."""

from tatagen.facts.kinds.course import LargestChange, Overtaking
from tatagen.facts.kinds.driver import Driver
from tatagen.facts.kinds.gap import Gap
from tatagen.facts.kinds.patterns import LoneChange, Trend
from tatagen.facts.kinds.ranking import Highest
from tatagen.facts.panel import Panel
from tatagen.facts.rankable import is_a_peer
from tatagen.facts.stories.courses import change, course
from tatagen.facts.stories.points import FAIR, LEAD, STRONG, WEAK, StoryPoint, first, point
from tatagen.facts.stories.standings import leaders
from tatagen.tables.reading import Reading

# Among more peers than this, who leads is of more interest than how many rose.
_FEW = 12


def over_time(reading: Reading, panel: Panel) -> list[StoryPoint]:
    peers = panel.peers
    top = panel.series[peers.ranked[0]]
    exception, overtaking = first(LoneChange.find_across(panel)), first(Overtaking.find_across(panel))
    leaps = [one for one in LargestChange.find_across(panel) if is_a_peer(reading, peers, one.second[0])]
    if panel.total and not _is_constant(panel):
        lead, *rest = course(reading, panel.total)
        # Those of the parts speak of "the rise" from their first time to their last.
        is_same = lead.facts[0].values == panel.total_pair
        driver = first(Driver.find_across(panel)) if is_same else None
        return [
            lead,
            *point(STRONG, driver),
            *point(STRONG, exception and change(panel.series[exception.second[0]], *exception.values)),
            *point(STRONG - 0.1, *leaders(reading, peers)),
            *(one._replace(worth=WEAK) for one in rest),
        ]
    if len(peers.values) == 2:
        other = panel.series[peers.ranked[-1]]
        changes = [change(panel.series[end], start, end) for start, end in panel.pairs]
        changes.sort(key=lambda fact: fact is None or fact.series is not top)
        leads = [found for fact in changes for found in point(LEAD, fact)]
        leads = leads if len(leads) == 2 else [course(reading, one)[0] for one in (top, other)]
        return [*leads, *point(FAIR, overtaking or first(Gap.find_across(panel)))]
    trend = first(Trend.find_across(panel))
    if trend and len(peers.values) <= _FEW:
        leap = next((one for one in leaps if one.direction == trend.direction), None)
        highest = first(Highest.find(peers))
        return [
            *point(LEAD, trend),
            *point(STRONG, exception),
            *point(FAIR if exception else STRONG, leap),
            *point(STRONG - 0.1, *([highest] if highest else leaders(reading, peers))),
            *point(WEAK, overtaking),
        ]
    points = point(LEAD, *leaders(reading, peers)) + point(STRONG, overtaking)
    points += point(FAIR + 0.1, trend) + point(FAIR + 0.1, exception)
    # Unless a trend has named its window, "the largest rise" is taken for that over the whole table.
    is_whole = all(panel.series[end].values[0] is start for start, end in panel.pairs)
    leaps = leaps if is_whole or trend else []
    points += [found for leap in leaps for found in point(FAIR, leap)]
    return points + [course(reading, top)[0]._replace(worth=FAIR - 0.05)] * all(
        one.series is not top for one in leaps
    )


def _is_constant(panel: Panel) -> bool:
    """Whether the total is only the 100% that its parts make."""
    values = panel.total.values if panel.total else ()
    return all(value.is_percent and 99 <= (value.amount or 0) <= 101 for value in values)
