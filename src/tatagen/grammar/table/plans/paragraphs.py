"""Which findings may lead a paragraph, and which may follow without repeating what has been said."""

from collections.abc import Iterator, Sequence

from tatagen.facts.fact import Fact
from tatagen.facts.kinds.coverage import Topic
from tatagen.facts.kinds.share import Concentration
from tatagen.facts.kinds.value import Level
from tatagen.facts.stories.paragraph import gist
from tatagen.tables.meaning.outlook import Standing
from tatagen.tables.reading import Reading


def can_lead(facts: Sequence[Fact], story: Sequence[Fact], reading: Reading) -> bool:
    """Whether a sentence is worth a paragraph's first finding, beside the `story` that the grammar tells."""
    first, *others = facts
    if others or not story:
        return not others and not first.is_minor
    main = story[0]
    if isinstance(first, Level):
        # Of single values, only the latest that has been observed, of what the rest will be about.
        timed = main.series.exact if main.series and main.series.is_timed else ()
        known = (one for one in reversed(timed) if reading.outlook.of(one) is Standing.OBSERVED)
        return first.first[0] is next(known, None)
    # Of its own series, the story has the best: "A is highest" gives way to "A is highest, followed by B".
    return first.series is not main.series and not set(first.values) < set(main.spoken)


def following(said: Sequence[Fact], story: Sequence[Fact]) -> Iterator[Fact]:
    """The findings of a story that add to some facts."""
    facts = [fact for fact in said if not isinstance(fact, Topic)]
    if facts == list(story[: len(facts)]):
        yield from story[len(facts) :]
        return
    gists, values = set(map(gist, facts)), {value for fact in facts for value in fact.values}
    ranked = {value for fact in facts if fact.is_ranking for value in fact.values}
    for fact in story:
        is_ranked = fact.is_ranking and not ranked.isdisjoint(fact.values)
        is_given = isinstance(fact, Level) and values.issuperset(fact.values)
        # "The top two" must have been named.
        is_adrift = isinstance(fact, Concentration) and not values.issuperset(fact.values)
        if gist(fact) not in gists and not (is_ranked or is_given or is_adrift):
            values.update(fact.values)
            yield fact
