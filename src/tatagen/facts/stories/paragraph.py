"""The points of a paragraph: the main finding, what qualifies it, and then other findings."""

import functools
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Mapping

from tatagen.facts.clarity import FAULTY, obscurity
from tatagen.facts.fact import MOST_TIES, Fact
from tatagen.facts.finding import first_of_each_name, levels
from tatagen.facts.kinds.patterns import Dominance
from tatagen.facts.kinds.ranking import Highest, Lowest
from tatagen.facts.kinds.value import Level
from tatagen.facts.panel import Panel, crossing, panel_around, panel_of
from tatagen.facts.stories.courses import change, course
from tatagen.facts.stories.focus import Focus
from tatagen.facts.stories.panels import over_time
from tatagen.facts.stories.points import FAIR, LEAD, STRONG, WEAK, StoryPoint, first, point
from tatagen.facts.stories.records import tally
from tatagen.facts.stories.standings import standing
from tatagen.facts.stories.topics import Topics
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import MEASURE, Observation, amount_of
from tatagen.tables.reading import Reading

# What the points of a later topic are worth: of another dimension or measure, and of only another line.
_ANOTHER_VIEW, _ANOTHER_LINE = 0.62, 0.2
_MOST_VIEWS, _MOST_PASSED = 3, 200


class Paragraph:
    """What to say of one table.

    Args:
        reading: The table.
        topics: What each feature of a series adds to its log-odds of being the topic.
        facts: What each feature of a fact adds to its log-odds of being stated.
        kinds: The kinds of fact that may be said. Any other gives way to simpler ones.
    """

    def __init__(
        self,
        reading: Reading,
        topics: Mapping[str, float],
        facts: Mapping[str, float],
        kinds: Collection[str],
    ) -> None:
        self._reading, self._weights, self._facts, self._kinds = reading, topics, facts, kinds

    @functools.cached_property
    def _topics(self) -> Topics:
        return Topics(self._reading)

    def points(self, count: int, *, pads: bool, focus: Focus | None = None) -> list[StoryPoint]:
        """Up to `count`, in the order of telling. Unless it `pads`, none is there to make up the number."""
        found: list[StoryPoint] = []
        told: set[Hashable] = set()
        for weight, story in self._stories(focus, lambda: pads and len(found) < count):
            for one in self._sayable(story):
                keys = {gist(fact) for fact in one.facts}
                is_repeated = weight < 1 and told.issuperset(
                    value for fact in one.facts for value in fact.values
                )
                if told.isdisjoint(keys) and not is_repeated:
                    told.update(keys, *map(_stated, one.facts))
                    # No pattern comes a third time, and a later topic must show some difference.
                    is_stale = sum(other.facts[0].relation == one.facts[0].relation for other in found) > 1
                    is_stale |= (
                        weight < 1
                        and not one.facts[-1].direction
                        and one.facts[-1].relation in ("value", "comparison", "change")
                    )
                    worth = one.worth * weight * (_ANOTHER_LINE if is_stale else 1)
                    found.append(one._replace(worth=worth if found else LEAD + 1))
        if not found or (pads and len(found) < count):
            found += self._lone(told, focus, is_alone=not found)
        best = sorted(range(len(found)), key=lambda at: -found[at].worth)[:count]
        return [found[at] for at in sorted(best) if pads or found[at].worth > WEAK + 0.1]

    def _stories(
        self, focus: Focus | None, wants_more: Callable[[], bool]
    ) -> Iterator[tuple[float, list[StoryPoint]]]:
        """Each topic's story, and how much its points count. The first few topics differ in their view."""
        reading, covered, views, passed = self._reading, set[Series](), set[Hashable](), list[Series]()
        if not focus and (story := tally(reading)):
            covered.update(fact.series for one in story for fact in one.facts if fact.series)
            views.update(map(self._view, covered))
            yield 1, story
        topics = (one for one in self._topics.ranked(self._weights) if not focus or focus.touches(one))
        for series in topics:
            is_unclear = bool(views) and not self._topics.is_plain(series)
            if series not in covered and self._view(series) not in views and not is_unclear:
                weight = _ANOTHER_VIEW if views else 1
                story = self._story(series, focus, covered)
                views.update(self._view(fact.series) for one in story for fact in one.facts if fact.series)
                yield weight, story
            else:
                passed.append(series)
            if len(views) >= _MOST_VIEWS or len(passed) > _MOST_PASSED:
                break
        for series in (one for rest in (passed, topics) for one in rest):
            if not wants_more():
                return
            yield _ANOTHER_LINE, course(reading, series) if series.is_timed else standing(reading, series)

    def _story(self, series: Series, focus: Focus | None, covered: set[Series]) -> list[StoryPoint]:
        reading = self._reading
        covered.add(series)
        if focus and (own := focus.among(series)):
            return self._of_one(series, own[0])
        panel = panel_around(reading, series) if series.is_timed else self._latest(series)
        if panel and not self._topics.are_alike(panel.peers):
            panel = None
        if panel and panel.is_timed and not (focus and not all(map(focus.touches, panel.series.values()))):
            covered.update(panel.series.values(), [panel.peers, panel.total or series])
            return over_time(reading, panel)
        if series.is_timed:
            return self._with_favourite(series, course(reading, series))
        story = standing(reading, series)
        if len(series.values) == 2 and not focus:
            panel = panel_around(reading, series)
        if not panel or focus or not self._topics.are_alike(panel.peers):
            return story
        pair = panel.series[panel.peers.values[0]]
        if all(reading.words.is_only("statistics", label) for label in pair.labelled):
            return story  # That each maximum is above its minimum is no finding.
        return story + point(STRONG - 0.1, first(Dominance.find_across(panel)))

    def _with_favourite(self, series: Series, story: list[StoryPoint]) -> list[StoryPoint]:
        """A story that opens with a peak or a trough, if references chose that far more than its change."""

        def odds(fact: Fact) -> float:
            return sum(self._facts.get(name, 0.0) for name in self._topics.salience.features(fact))

        ends = [fact for kind in (Highest, Lowest) for fact in kind.find(series)] if self._facts else []
        best = max(ends, key=odds, default=None)
        return (
            point(LEAD, best) + story if best and odds(best) > max(odds(story[0].facts[0]), 0) + 1 else story
        )

    def _latest(self, peers: Series) -> Panel | None:
        """The panel of some peers, at its latest time if it is over time."""
        own = next(crossing(self._reading, peers, peers.ranked[0]), None)
        return (own and own.is_timed and panel_around(self._reading, own)) or panel_of(self._reading, peers)

    def _of_one(self, series: Series, value: Observation) -> list[StoryPoint]:
        """Where one value stands: its history if it has one, and then its place beside the highest."""
        history = next((one for one in crossing(self._reading, series, value) if one.is_timed), None)
        if series.is_timed:
            # A time that several series share is not about the first of them.
            if peers := next(crossing(self._reading, series, value), None):
                return standing(self._reading, peers)
            place = series.exact.index(value) if value in series.exact else 0
            step = change(series, series.exact[place - 1], value) if place else None
            return point(LEAD, step or Level((value,), series=series))
        top = series.ranked[0]
        beside = (
            standing(self._reading, series)
            if value is series.total or amount_of(value) == amount_of(top)
            else point(FAIR + 0.2, Level((value,), series=series), Level((top,), series=series))
        )
        return [*(course(self._reading, history) if history else ()), *beside]

    def _view(self, series: Series) -> Hashable:
        """What a series shows: a dimension, of one measure."""
        value, across = series.values[0], 1 - series.axis
        path = value.heading(series.axis).path
        sections = () if series.is_timed or not series.level else path[: series.level]
        sections = ("",) if sections and value.row in self._reading.layout.parents else sections
        is_measure = value.line(across) in self._reading.measures[across]
        named = [step.text for axis in (0, 1) for step in value.heading(axis).steps if step.role == MEASURE]
        return series.axis, series.is_timed, sections, value.line(across) if is_measure else tuple(named)

    def _sayable(self, story: Iterable[StoryPoint]) -> Iterator[StoryPoint]:
        for one in story:
            said = (
                each
                for fact in one.facts
                for each in ((fact,) if self._can_say(fact) else fact.simpler())
                if each.relation in self._kinds
            )
            facts = tuple(said)
            yield from [one._replace(facts=facts)] * bool(facts)

    def _can_say(self, fact: Fact) -> bool:
        # If 74 may be a percentage, a rise to 90 is not to be called one of 22%.
        is_in_doubt = fact.cells[0] in self._reading.likely_shares and any(
            one.is_percent for one in fact.worked
        )
        return fact.relation in self._kinds and not is_in_doubt

    def _lone(self, told: Collection[Hashable], focus: Focus | None, *, is_alone: bool) -> list[StoryPoint]:
        """The values that no story has, the plainest first. With no story, a few are worth giving."""
        reading = self._reading
        facts = [
            fact
            for fact in levels(reading) or first_of_each_name(reading) * is_alone
            if fact.first[0] not in told and (not focus or focus.has(fact.first[0]))
        ]
        costs = {fact: obscurity(reading, fact) - fact.first[0].is_total for fact in facts}
        facts.sort(key=costs.__getitem__)
        return [
            StoryPoint(
                (fact,), FAIR if is_alone and (not at or (costs[fact] < FAULTY and not fact.is_minor)) else 0
            )
            for at, fact in enumerate(facts)
        ]


def _stated(fact: Fact) -> list[Observation]:
    """The values whose numbers a text gives, and those that it names as tied with them."""
    ties = (
        side for side in fact.sides if fact.has_ties and side[0] in fact.spoken and len(side) <= MOST_TIES
    )
    return [*fact.spoken, *(value for side in ties for value in side)]


def gist(fact: Fact) -> Hashable:
    """What two facts share if one only repeats the other."""
    plain = fact if fact.relation in ("leap", "driver") else next(iter(fact.simpler()), fact)
    return plain.relation, frozenset(plain.cells)
