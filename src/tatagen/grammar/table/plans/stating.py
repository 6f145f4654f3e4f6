"""The plan that a sentence states, if every claim that it makes holds and is a step of that plan."""

import enum
from collections.abc import Sequence

from tatagen.claims.verdicts import Claim
from tatagen.facts.fact import Fact
from tatagen.facts.kinds.change import Change
from tatagen.facts.kinds.comparison import Comparison
from tatagen.facts.kinds.ranking import Placing
from tatagen.facts.relations import Relations
from tatagen.grammar.table.plans.plan import MOST_STEPS
from tatagen.tables.observations import Position, amount_of


class Fault(enum.StrEnum):
    """Why a reference is left out."""

    NO_VALUE = "no value"
    FOREIGN_NUMBER = "foreign number"
    INEXACT_NUMBER = "inexact number"
    WRONG_LABEL = "wrong label"
    MISSING_LABEL = "missing label"
    UNSUPPORTED_CLAIM = "unsupported claim"
    BEYOND_THE_PLAN = "beyond the plan"
    NEEDS_CONTEXT = "needs context"


class UnalignedError(Exception):
    def __init__(self, fault: Fault) -> None:
        self.fault = fault


def facts_stated(relations: Relations, cells: Sequence[Position], claims: Sequence[Claim]) -> list[Fact]:
    """The steps for a sentence's cells and the claims of its words, in the order of the text.

    Raises:
        UnalignedError: A claim does not hold, or is not about the values that the sentence gives.
    """
    claimed = [fact for claim in claims for fact in claim.facts]
    # "Varies widely, ranging from" is one claim in two words.
    shown = {claim.kind for claim in claims if claim.holds}
    are_true = all(
        claim.holds or (not claim.facts and claim.holds is None and claim.kind in shown) for claim in claims
    )
    if not are_true or any(not set(one.cells) & set(cells) for one in claimed):
        raise UnalignedError(Fault.UNSUPPORTED_CLAIM)
    ranking = _ranking(relations, [fact for fact in claimed if fact.is_ranking])
    # Runners-up are planned as values, in their order.
    claimed = [fact for fact in claimed if not (ranking and isinstance(fact, Placing))]
    rest = [cell for cell in cells if not (ranking and cell in ranking.cells)]
    if ranking and not ranking.second:
        _check_runners_up(relations, ranking, rest)
    others = relations.alone(rest) if ranking else relations.in_pairs(rest)
    if others is None:
        raise UnalignedError(Fault.MISSING_LABEL)
    facts = [ranking, *others] if ranking else others
    facts.sort(key=lambda fact: min(cells.index(cell) for cell in fact.cells if cell in cells))
    if len(facts) > MOST_STEPS:
        raise UnalignedError(Fault.BEYOND_THE_PLAN)
    # A model must not learn to say "rose" of a plan that has no such step, or "most" of any.
    if not all(fact.is_ranking or _is_planned(fact, facts) for fact in claimed):
        raise UnalignedError(Fault.UNSUPPORTED_CLAIM)
    return facts


def _is_planned(claimed: Fact, steps: Sequence[Fact]) -> bool:
    """Whether steps of its own kind have a fact's cells. A change also shows which of two is higher."""
    kinds = (Comparison, Change) if isinstance(claimed, Comparison) else type(claimed)
    return set(claimed.cells) <= {cell for step in steps if isinstance(step, kinds) for cell in step.cells}


def _ranking(relations: Relations, claimed: Sequence[Fact]) -> Fact | None:
    """The one step that says all that some rankings do."""
    if not claimed:
        return None
    kinds, cells = (
        {fact.relation for fact in claimed},
        sorted({cell for fact in claimed for cell in fact.cells}),
    )
    if not (fact := relations.ranking(cells, *(kinds if len(kinds) == 1 else kinds & {"range"}), "extremes")):
        raise UnalignedError(Fault.UNSUPPORTED_CLAIM)
    return fact


def _check_runners_up(relations: Relations, ranking: Fact, rest: Sequence[Position]) -> None:
    """Refuses other values of a ranked series unless they are the second and third, as they would read."""
    following = {value.position: amount_of(value) for value in relations.runners_up(ranking)}
    named = [following[cell] for cell in rest if cell in following]
    if named != list(following.values())[: len(named)]:
        raise UnalignedError(Fault.UNSUPPORTED_CLAIM)
