"""Which of a table's facts a reference states."""

from collections.abc import Collection, Sequence

from tatagen.grammar.table.facts import Fact, Relation
from tatagen.tables.binding import Fit
from tatagen.tables.headings import Position
from tatagen.tables.links import read_sentences
from tatagen.tables.table import Example
from tatagen.tables.table_index import index_of

# From the relation that says most. One with cues needs any of those words in the reference.
_CUES: dict[Relation, set[str]] = {
    Relation.CHANGE: set(),
    Relation.EXTREMES: {"highest", "lowest"},
    Relation.RANGE: set(),
    Relation.SHARE: set(),
    Relation.HIGHEST: {"highest"},
    Relation.LOWEST: {"lowest"},
    Relation.COMPARISON: set(),
    Relation.VALUE: set(),
}


def stated_facts(reference: str, example: Example, facts: Sequence[Fact]) -> list[Fact]:
    """The facts that account for the values in a reference, each value once.

    A value that no relation accounts for counts only if it is the reference's one value.
    """
    sentences = read_sentences(reference, index_of(example.table, example.language))
    links = [link for sentence in sentences for link in sentence.links.values()]
    cells = {link.cell for link in links if link.cell and link.value and link.fit is not Fit.WRONG}
    cues = {cue for sentence in sentences for token in sentence.tokens for cue in token.cues}
    order = list(_CUES)
    stated = []
    left = set(cells)
    for fact in sorted((f for f in facts if _is_among(f, cells)), key=lambda f: order.index(f.relation)):
        has_cue = not _CUES[fact.relation] or not cues.isdisjoint(_CUES[fact.relation])
        if has_cue and _is_among(fact, left) and (fact.series or len(cells) == 1):
            stated.append(fact)
            left.difference_update(fact.cells)
    return stated


def _is_among(fact: Fact, cells: Collection[Position]) -> bool:
    """One of the values that tie stands for them all."""
    sides = filter(None, (fact.first, fact.second))
    return all(any((value.row, value.column) in cells for value in side) for side in sides)
