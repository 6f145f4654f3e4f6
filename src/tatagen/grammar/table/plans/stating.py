"""Which facts a sentence states, if every claim that it makes is one of them."""

import enum
import itertools
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from tatagen.grammar.table.facts import Fact, Relation
from tatagen.grammar.table.plans.plan import MOST_STEPS
from tatagen.grammar.table.plans.relations import Relations, cell_of, direction_of
from tatagen.grammar.table.series import amount_of
from tatagen.tables.headings import Position

_ENDS = {"highest": Relation.HIGHEST, "lowest": Relation.LOWEST}
_TRENDS, _COMPARISONS = {"rise": 1, "fall": -1}, {"more": 1, "less": -1}
CLAIMS = (*_TRENDS, *_ENDS, *_COMPARISONS, "same", "range", "majority", "times")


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


class Word(NamedTuple):
    """One of `CLAIMS`, with the place of its token and its clause."""

    cue: str
    place: int
    clause: int


class Stated(NamedTuple):
    """A cell's value, with the place of its token and its clause."""

    cell: Position
    place: int
    clause: int


def facts_stated(relations: Relations, stated: Sequence[Stated], words: Sequence[Word]) -> list[Fact]:
    """In the order of the text.

    Raises:
        UnalignedError: A claim does not hold, or is not about the values that the sentence gives.
    """
    cells = list(dict.fromkeys(one.cell for one in stated))
    ranking = _ranking(relations, stated, words)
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
    if not _bear_out(facts, cells, [word.cue for word in words]):
        raise UnalignedError(Fault.UNSUPPORTED_CLAIM)
    return facts


def _ranking(relations: Relations, stated: Sequence[Stated], words: Sequence[Word]) -> Fact | None:
    ends = {(word.cue, _subject(word, stated)) for word in words if word.cue in _ENDS}
    start = next((word.place for word in words if word.cue == "range"), None)
    if start is not None:
        cells = [one.cell for one in stated if one.place > start][:2]
        fact = relations.ranking(cells, Relation.RANGE, Relation.EXTREMES) if len(cells) == 2 else None
    elif ends:
        cues = {cue for cue, _ in ends}
        relation = Relation.EXTREMES if len(cues) == 2 else _ENDS[cues.pop()]
        fact = relations.ranking(sorted({cell for _, cell in ends}), relation)
    else:
        return None
    if fact is None:
        raise UnalignedError(Fault.UNSUPPORTED_CLAIM)
    amounts = {cell: amount_of(relations.values[cell]) for cell in fact.cells}
    for cue, cell in ends:
        if amounts.get(cell) != (max if cue == "highest" else min)(amounts.values()):
            raise UnalignedError(Fault.UNSUPPORTED_CLAIM)
    return fact


def _subject(word: Word, stated: Sequence[Stated]) -> Position:
    """The value that a superlative speaks of: the next of its clause, or else the last, or else the next."""
    return min(
        stated,
        key=lambda one: (one.clause != word.clause, one.place < word.place, abs(one.place - word.place)),
    ).cell


def _check_runners_up(relations: Relations, ranking: Fact, rest: Sequence[Position]) -> None:
    """After the highest, other values of its series read as the second and the third."""
    following = {cell_of(value): amount_of(value) for value in relations.runners_up(ranking)}
    named = [following[cell] for cell in rest if cell in following]
    if named != list(following.values())[: len(named)]:
        raise UnalignedError(Fault.UNSUPPORTED_CLAIM)


def _bear_out(facts: Sequence[Fact], cells: Sequence[Position], cues: Sequence[str]) -> bool:
    """Whether the facts are what the words for a trend, a comparison or sameness say."""
    changes = [direction_of(fact) for fact in facts if fact.relation is Relation.CHANGE]
    trends = [_TRENDS[cue] for cue in cues if cue in _TRENDS]
    if trends and _turns(trends) != _turns(changes):
        return False
    # What is named first is what is said to be higher or lower.
    pairs = [
        [amount_of(v) for v in sorted((*f.first, *f.second), key=lambda v: cells.index(cell_of(v)))]
        for f in facts
        if f.relation in (Relation.CHANGE, Relation.COMPARISON)
    ]
    signs = {(first > second) - (first < second) for first, second in pairs}
    claimed = {_COMPARISONS.get(cue, 0) for cue in cues if cue in (*_COMPARISONS, "same")}
    return claimed in (set(), signs) and len(claimed) < 2 and not {"majority", "times"}.intersection(cues)


def _turns(directions: Iterable[int]) -> list[int]:
    return [direction for direction, _ in itertools.groupby(directions)]
