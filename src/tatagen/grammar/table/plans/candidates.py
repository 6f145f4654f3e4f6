"""The plans that a decoder chooses among, each with the log-odds that a reference would state it."""

import heapq
import itertools
import math
from collections.abc import Callable, Iterator, Sequence

from tatagen.facts.fact import Fact
from tatagen.facts.kinds.ranking import Highest
from tatagen.facts.relations import Relations
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Observation, Position, amount_of

Candidate = tuple[float, tuple[Fact, ...]]

USUAL_STEPS = 3
"""The most steps in a sentence that is offered."""
# Beyond these, only the most salient series and their notable values are paired, so the work stays linear.
_MOST_SERIES, _MOST_PAIRED, _MOST_CHAINED, _MOST_LISTED = 32, 10, 7, 64
# In log-odds, against the grammar's own fact for the series.
_ANOTHER_PAIR, _ANOTHER_STEP = 0.5, 0.7


def best_candidates(relations: Relations, salience: Callable[[Fact], float], count: int) -> list[Candidate]:
    """The grammar's facts, other pairs of their series, runs of changes, and short lists of values.

    The many plans of one shape share the weight of one, so that they crowd out no simpler plan.
    """
    scores = {fact: salience(fact) for fact in relations.facts}
    found = {((fact.relation, fact.cells, fact.series),): (score, (fact,)) for fact, score in scores.items()}
    best: dict[Series, float] = {}
    for fact, score in scores.items():
        if fact.series in relations.paired and fact.series:
            best[fact.series] = max(score, best.get(fact.series, score))
    leading = heapq.nlargest(_MOST_SERIES, best, key=best.__getitem__)
    others = [
        *(candidate for series in leading for candidate in _paired(relations, series, salience)),
        *(
            (scores[fact] - _ANOTHER_STEP * (len(facts) - 1), facts)
            for fact in scores
            if isinstance(fact, Highest) and fact.series in leading
            for facts in _with_followers(relations, fact)
        ),
    ]
    for run in _lists(relations, leading):
        if facts := relations.alone(run):
            others.append(
                (sum(scores[fact] for fact in facts) / len(run) - _ANOTHER_STEP * len(run), tuple(facts))
            )
    candidates: list[Candidate] = [*found.values()]
    candidates += [
        one for one in others if tuple((f.relation, f.cells, f.series) for f in one[1]) not in found
    ]
    return heapq.nlargest(count, candidates, key=lambda candidate: candidate[0])


def _lists(relations: Relations, leading: Sequence[Series]) -> Iterator[list[Position]]:
    """A whole series of three, and neighbours in a column that the grammar would not compare."""
    for series in leading:
        if len(series.values) == USUAL_STEPS and not series.is_timed:
            yield [value.position for value in series.values]
    cells = sorted(itertools.islice(relations.lone, _MOST_LISTED), key=lambda cell: cell[::-1])
    for length in range(2, USUAL_STEPS + 1):
        for start in range(len(cells) - length + 1):
            run = cells[start : start + length]
            if run[0][1] == run[-1][1] and not any(
                itertools.starmap(relations.pair, itertools.pairwise(run))
            ):
                yield run


def _paired(relations: Relations, series: Series, salience: Callable[[Fact], float]) -> Iterator[Candidate]:
    values = relations.paired[series]
    ranked = sorted((value for value in values if value is not series.total), key=amount_of)
    ends = {ranked[0].position, ranked[-1].position}
    if len(values) > _MOST_PAIRED:
        notable = {*ranked[:2], *ranked[-3:], values[0], *values[-2:]}
        values = [value for value in values if value in notable]
    pairs = [
        fact
        for one, other in itertools.combinations((value.position for value in values), 2)
        if (fact := relations.pair(one, other))
    ]
    for fact in pairs:
        yield (
            salience(fact) - (0 if set(fact.cells) == ends else _ANOTHER_PAIR + math.log(len(pairs))),
            (fact,),
        )
    if series.is_timed and (whole := relations.pair(values[0].position, values[-1].position)):
        for steps in range(2, USUAL_STEPS + 1):
            runs = list(_runs(values[-_MOST_CHAINED:], steps + 1))
            for run in runs:
                if facts := relations.in_pairs([value.position for value in run]):
                    yield salience(whole) - _ANOTHER_STEP * (steps - 1) - math.log(len(runs)), tuple(facts)


def _runs(values: Sequence[Observation], length: int) -> Iterator[tuple[Observation, ...]]:
    """The runs of this length that end with the latest value."""
    return ((*earlier, values[-1]) for earlier in itertools.combinations(values[:-1], length - 1))


def _with_followers(relations: Relations, highest: Fact) -> Iterator[tuple[Fact, ...]]:
    """A highest value with those that follow it, unless there is a tie for the next place."""
    following = relations.runners_up(highest)[:USUAL_STEPS]
    for count in range(1, min(len(following) + 1, USUAL_STEPS)):
        is_tied = count < len(following) and amount_of(following[count - 1]) == amount_of(following[count])
        is_timed = highest.series and highest.series.is_timed
        if (
            not is_tied
            and not is_timed
            and (facts := relations.alone([value.position for value in following[:count]]))
        ):
            yield (highest, *facts)
