"""The steps that a supported sentence states: one for each of its claims, with the numbers that it gives."""

import dataclasses
import enum
import itertools
from collections.abc import Iterator, Mapping, Sequence

from tatagen.claims.links import LinkedSentence
from tatagen.claims.verdicts import JudgedSentence
from tatagen.facts.fact import MOST_TIES, Fact, evaluate
from tatagen.facts.kinds import PLANNED
from tatagen.facts.kinds.arithmetic import AbsoluteDifference, Headcount, Mean, PercentChange
from tatagen.facts.kinds.change import Change
from tatagen.facts.kinds.comparison import Comparison
from tatagen.facts.kinds.coverage import Topic
from tatagen.facts.kinds.quantified import Quantified
from tatagen.facts.kinds.ranking import Extremes, Highest, Leaders, Lowest, Placing, Range
from tatagen.facts.kinds.sized import Growth, Margin
from tatagen.facts.kinds.value import Level
from tatagen.facts.rounding import is_near, rounds_to
from tatagen.grammar.table.plans.plan import MOST_STEPS, Statement
from tatagen.language.numbers import Number
from tatagen.tables.observations import AXES, Observation, amount_of
from tatagen.tables.reading import Reading

_MOST_CELLS = 2 * MOST_TIES
# With no number, the "highest" of fewer may well be meant along the other axis.
_FEWEST_RANKED = 3
# How much of what sets a label apart a text must have.
_LEAST_OF_A_LABEL = 0.45


class Fault(enum.StrEnum):
    """Why a sentence is left out."""

    CONTRADICTED = "contradicted"
    UNVERIFIED = "unverified"
    MISSING_LABEL = "missing label"
    BEYOND_THE_PLAN = "beyond the plan"
    NEEDS_CONTEXT = "needs context"


class UnalignedError(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


def statements_of(sentence: JudgedSentence, reading: Reading) -> list[Statement]:
    """A supported sentence's steps, in its own order. A value has a step only if no other has it.

    Raises:
        UnalignedError: It claims something that no step can say.
    """
    claimed = [
        one
        for claim in sentence.claims
        for fact in claim.facts
        for one in _cases(fact)
        if not isinstance(one, Headcount)
    ]
    if (
        not claimed
        or not all(claim.facts for claim in sentence.claims)
        or not all(map(_can_be_planned, claimed))
    ):
        raise UnalignedError(Fault.BEYOND_THE_PLAN)
    numbers = {value: fact.stated for fact in claimed if type(fact) is Level for value in fact.first}
    relations = _merged([_in_its_series(fact, reading) for fact in claimed if type(fact) is not Level])
    relations += _further_changes(relations, [fact.first[0] for fact in claimed if type(fact) is Level])
    if any(
        fact.is_ranking and not numbers and fact.series and len(fact.series.values) < _FEWEST_RANKED
        for fact in relations
    ):
        raise UnalignedError(Fault.MISSING_LABEL)
    taken = {value for fact in relations if not isinstance(fact, Topic) for value in fact.values}
    alone = [fact for fact in claimed if type(fact) is Level and not taken.issuperset(fact.first)]
    order = {value: at for at, value in reversed(list(enumerate(numbers)))}
    facts = {(fact.relation, fact.direction, fact.cells): fact for fact in (*relations, *alone)}
    if len(facts) > MOST_STEPS:
        raise UnalignedError(Fault.BEYOND_THE_PLAN)

    def place(fact: Fact) -> int:
        return min((order[value] for value in fact.values if value in order), default=-1)

    return [_statement(fact, numbers) for fact in sorted(facts.values(), key=place)]


def lacks_a_label(
    statements: Sequence[Statement], sentences: Sequence[LinkedSentence], reading: Reading
) -> bool:
    """Whether some sentences leave it open which rows and columns the last of them is about.

    An exact number shows its cell, so its labels may be paraphrased, and the latest time may go unsaid.
    """

    def is_named(one: Statement, value: Observation, axis: int) -> bool:
        heading, fact = value.heading(axis), one.fact
        strength = max(sentence.bindings[axis].strength(value) for sentence in sentences)
        if heading.is_total or strength >= _LEAST_OF_A_LABEL:
            return True
        # Of two times, one may be "the year before", or neither be given for the whole series.
        if fact.series and fact.series.is_timed and fact.series.axis == axis and fact.second:
            return True
        years = (other.year or 0 for other in sentences[-1].bindings[axis].labels.headings.values())
        is_latest = heading.year == max(years) and all(step.period for step in heading.steps)
        is_alone = (
            heading.year is None and sum(other.amount == value.amount for other in reading.observations) == 1
        )
        return is_latest or (value not in one.values and (strength > 0 or is_alone))

    found = (one for one in statements if not isinstance(one.fact, Topic))
    return not all(is_named(one, value, axis) for one in found for value in one.fact.values for axis in AXES)


def is_rough(number: Number) -> bool:
    """Whether a number has a hedge, or is a share in words."""
    return bool(number.hedge or number.share)


def _cases(fact: Fact) -> Iterator[Fact]:
    """A fact, or each case of one that is claimed of a few named rows."""
    is_of_each = isinstance(fact, Quantified) and fact.counts.start == len(fact.cases) <= MOST_TIES
    yield from fact.cases if isinstance(fact, Quantified) and is_of_each else (fact,)


def _in_its_series(fact: Fact, reading: Reading) -> Fact:
    """A fact about several values as the grammar has it, which gives the labels of their series once."""
    if fact.series or len(fact.values) < 2 or isinstance(fact, Topic):
        return fact
    holding = (one for one in reading.series if all(value in one.places for value in fact.values))
    return dataclasses.replace(fact, series=next(holding, None))


def _can_be_planned(fact: Fact) -> bool:
    """Whether a step could say a fact. None says that it is not so, or that it is only roughly so."""
    if type(fact) is not PLANNED.get(fact.relation) or fact.direction not in fact.steps:
        return False
    strict = fact if type(fact) is Level else dataclasses.replace(fact, is_rough=False)
    amount, number = fact.derive(), fact.stated
    if (
        number
        and number.hedge
        and amount is not None
        and not fact.first[0].bound
        and not is_near(amount, number)
    ):
        return False
    # "An average of 38" may be just the value that is 38.
    if type(fact) is Mean and number and any(rounds_to(amount_of(one), number) for one in fact.values):
        return False
    is_sized = all(value.amount is not None for value in fact.values) or not fact.worked
    are_tied = not fact.has_ties or all(len({value.amount for value in side}) == 1 for side in fact.sides)
    return is_sized and are_tied and len(fact.values) <= _MOST_CELLS and bool(evaluate(strict).holds)


def _further_changes(relations: Sequence[Fact], stated: Sequence[Observation]) -> list[Fact]:
    """The steps to the later values of "rose from 7 to 45 to 61", which has only the one word."""
    if len(relations) != 1 or type(change := relations[0]) is not Change or not (series := change.series):
        return []
    places = series.places
    later = (one for one in stated if places.get(one, -1) > places.get(change.second[0], len(places)))
    pairs = itertools.pairwise([*change.second, *sorted(later, key=places.__getitem__)])
    steps = (Change((one,), (other,), series, change.direction) for one, other in pairs)
    return list(itertools.takewhile(lambda step: evaluate(step).holds, steps))


def _merged(facts: Sequence[Fact]) -> list[Fact]:
    """Some claims, with those that the grammar says in one step made one."""
    found = [fact for fact in facts if not _is_implied(fact, facts)]
    for fact in facts:
        if fact in found and (joined := _joined(fact, [one for one in found if one is not fact])):
            whole, others = joined
            found = [whole if one is fact else one for one in found if one not in others]
    return found


def _is_implied(fact: Fact, facts: Sequence[Fact]) -> bool:
    """Whether a comparison is only of the ends of a range, or is the "more" of "more common, up from 5"."""
    ends = (set(one.values) for one in facts if isinstance(one, Range | Extremes))
    is_a_change = any(type(one) is Change and one.series is fact.series for one in facts)
    return type(fact) is Comparison and (set(fact.values) in ends or is_a_change)


def _joined(fact: Fact, others: Sequence[Fact]) -> tuple[Fact, list[Fact]] | None:
    """The one fact that says a claim and some others, and which those are."""
    if type(fact) in (Change, Comparison):
        kind = Growth if type(fact) is Change else Margin
        whole: Fact = kind(fact.first, fact.second, fact.series, fact.direction)
        for size in (one for one in others if type(one) in (AbsoluteDifference, PercentChange)):
            own, theirs = ([(one.amount, one.is_percent) for one in each.worked] for each in (whole, size))
            is_its_size = set(size.values) == set(fact.values) and own == theirs
            if is_its_size and whole.direction in whole.steps:
                return dataclasses.replace(whole, stated=size.stated), [size]
    if type(fact) is not Highest:
        return None
    peers = [one for one in others if one.series is fact.series]
    if followers := [one for one in peers if isinstance(one, Placing) and one.direction > 0]:
        values = dict.fromkeys(value for one in followers for value in one.first)
        whole = Leaders(fact.first, tuple(sorted(values, key=amount_of, reverse=True)), fact.series)
        return (whole, list(followers)) if len(fact.first) == 1 and whole.test() else None
    lowest = next((one for one in peers if type(one) is Lowest), None)
    return (Extremes(fact.first, lowest.first, fact.series), [lowest]) if lowest else None


def _statement(fact: Fact, numbers: Mapping[Observation, Number | None]) -> Statement:
    values: dict[Observation, Number | None] = {}
    for side in fact.sides:
        for value in side:
            # Of values that tie, a text gives one.
            number = next(filter(None, map(numbers.get, side if fact.has_ties else [value])), None)
            if number is None or (is_rough(number) and value.amount is not None and not value.bound):
                values[value] = number
    worked = (
        fact.stated
        if fact.stated
        and fact.worked
        and is_rough(fact.stated)
        and (fact.stated.share or not fact.stated.is_spelt)
        else None
    )
    return Statement(dataclasses.replace(fact, stated=None), values, worked)
