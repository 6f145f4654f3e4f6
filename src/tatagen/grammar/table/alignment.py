"""Which of a table's facts a reference states, and which series it is about."""

from collections.abc import Collection, Sequence

from tatagen.claims.binding import Fit
from tatagen.claims.linking import read_sentences
from tatagen.claims.links import LinkedSentence
from tatagen.claims.table_index import index_of
from tatagen.facts.fact import Fact, Shape
from tatagen.facts.kinds.ranking import Extremes
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Position
from tatagen.tables.table import Example


def stated_facts(reference: str, example: Example, facts: Sequence[Fact]) -> list[Fact]:
    """The facts that account for the values in a reference, each value once.

    A value that no relation accounts for counts only if it is the reference's one value.
    """
    sentences = read_sentences(reference, index_of(example.table, example.language))
    cells = _cells(sentences)
    cues = {cue for sentence in sentences for token in sentence.tokens for cue in token.cues}
    stated, left = [], set(cells)
    for fact in sorted((one for one in facts if _is_among(one, cells)), key=_precedence):
        # Two values make a change or a range by themselves, but only a word makes one the highest.
        needed = (
            {"highest", "lowest"}
            if isinstance(fact, Extremes)
            else fact.cues
            if fact.shape is Shape.AMONG
            else cues
        )
        has_cue = needed is cues or not cues.isdisjoint(needed)
        if has_cue and _is_among(fact, left) and (fact.series or len(cells) == 1):
            stated.append(fact)
            left.difference_update(fact.cells)
    return stated


def stated_series(reference: str, example: Example, offered: Sequence[Series]) -> list[Series]:
    """The series that hold most of the values in a reference."""
    cells = _cells(read_sentences(reference, index_of(example.table, example.language)))
    counts = {
        one: sum(value.position in cells for value in (*one.values, one.total) if value) for one in offered
    }
    most = max(counts.values(), default=0)
    return [series for series, count in counts.items() if count == most > 0]


def _cells(sentences: Sequence[LinkedSentence]) -> set[Position]:
    links = (link for sentence in sentences for link in sentence.links.values())
    return {link.cell for link in links if link.cell and link.value and link.fit is not Fit.WRONG}


def _precedence(fact: Fact) -> tuple[bool, bool, bool]:
    """A key that puts first the fact which says most: a change, both ends, a share, one end, a comparison."""
    return fact.shape is not Shape.OVER_TIME, fact.shape is Shape.VERSUS or not fact.series, not fact.second


def _is_among(fact: Fact, cells: Collection[Position]) -> bool:
    """Whether each side has one of these cells. One of the values that tie stands for them all."""
    return all(any(value.position in cells for value in side) for side in fact.sides)
