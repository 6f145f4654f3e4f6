"""Which findings may lead a paragraph, and which may follow without repeating what has been said."""

from collections.abc import Iterator, Sequence

from tatagen.facts.fact import Fact
from tatagen.facts.kinds.coverage import Topic
from tatagen.facts.kinds.value import Level
from tatagen.facts.stories.paragraph import gist
from tatagen.tables.meaning.outlook import Standing
from tatagen.tables.observations import Observation
from tatagen.tables.reading import Reading


def latest_values(reading: Reading) -> set[Observation]:
    """The last value of each series over time, and its last that is not a projection."""
    found = set()
    for series in (one for one in reading.series if one.is_timed and one.exact):
        known = (one for one in reversed(series.exact) if reading.outlook.of(one) is Standing.OBSERVED)
        found |= {series.exact[-1], next(known, series.exact[-1])}
    return found


def can_lead(facts: Sequence[Fact], story: Sequence[Fact], latest: set[Observation]) -> bool:
    """Whether a sentence is worth a paragraph's first finding, beside the `story` that the grammar tells."""
    first = facts[0]
    if len(facts) > 1:
        return False
    if isinstance(first, Level):
        return not first.is_minor or first.first[0] in latest
    # "A is highest" gives way to "A is highest, followed by B and C".
    return not any(set(first.values) < set(one.spoken) for one in story[:1])


def following(said: Sequence[Fact], story: Sequence[Fact]) -> Iterator[Fact]:
    """The findings of a story that add to some facts."""
    facts = [fact for fact in said if not isinstance(fact, Topic)]
    gists, values = set(map(gist, facts)), {value for fact in facts for value in fact.values}
    ranked = {value for fact in facts if fact.is_ranking for value in fact.values}
    for fact in story:
        is_ranked = fact.is_ranking and not ranked.isdisjoint(fact.values)
        is_given = isinstance(fact, Level) and values.issuperset(fact.values)
        if gist(fact) not in gists and not is_ranked and not is_given:
            yield fact
