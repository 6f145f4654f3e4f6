"""Finds the words that make a claim about a table, such as "fell" and "highest", and tests each."""

import dataclasses
from collections.abc import Iterator

from tatagen.metrics.attribution.rankings import judge_comparison, judge_extreme, judge_majority, judge_range
from tatagen.metrics.attribution.series import has_cue
from tatagen.metrics.attribution.trends import judge_trend
from tatagen.tables.links import Sentence
from tatagen.tables.table_index import TableIndex
from tatagen.tables.values import ROWS

_JUDGES = {
    "trend": judge_trend,
    "extreme": judge_extreme,
    "comparison": judge_comparison,
    "range": judge_range,
    "majority": judge_majority,
}
KINDS = tuple(_JUDGES)
# Each cue's kind of claim, and its direction.
_CUES = {
    "rise": ("trend", 1),
    "fall": ("trend", -1),
    "same": ("trend", 0),
    "highest": ("extreme", 1),
    "lowest": ("extreme", -1),
    "more": ("comparison", 1),
    "less": ("comparison", -1),
    "range": ("range", 0),
    "majority": ("majority", 0),
}


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Claim:
    """A word that relates cells to each other.

    Attributes:
        text: The word or phrase.
        start: Where it starts in the text.
        end: Where it ends.
        kind: One of `KINDS`.
        holds: Whether the cells bear it out. None if it is unclear which cells are meant, or they differ.
    """

    text: str
    start: int
    end: int
    kind: str
    holds: bool | None


def find_claims(text: str, table: TableIndex, sentence: Sentence) -> Iterator[Claim]:
    labels = {
        place for binding in sentence.bindings for mention in binding.mentions for place in mention.places
    }
    cues = list(_cues(table, sentence, labels))
    for place, kind, direction in cues:
        others = [other for other, other_kind, _ in cues if other_kind == kind]
        scope = _scope(sentence, place, others)
        holds = _JUDGES[kind](table, sentence, place, scope, direction)
        if holds is not None and has_cue(sentence, "negation", {place - 2, place - 1} - labels):
            holds = not holds
        token = sentence.tokens[place]
        yield Claim(
            text=text[token.start : token.end], start=token.start, end=token.end, kind=kind, holds=holds
        )


def _cues(table: TableIndex, sentence: Sentence, labels: set[int]) -> Iterator[tuple[int, str, int]]:
    tokens, last = sentence.tokens, (-3, "")
    for place, token in enumerate(tokens):
        if (
            not token.cues
            or place in labels
            or not (found := [_CUES[cue] for cue in _CUES if cue in token.cues])
        ):
            continue
        following = tokens[place + 1 : place + 3]
        is_hedge = token.cues & {"over", "under"} and any(
            other.number and other.number.hedge for other in following
        )
        # The title's own "highest level of education" claims nothing.
        terms = {term for other in (token, *following[:1]) for term in other.terms}
        is_quoted = len(terms) > 1 and terms <= table.title_terms | table.unit_terms
        kind, direction = found[0]
        # Nor does "with rising wealth", or the second of two such words side by side.
        is_aside = kind == "trend" and has_cue(sentence, "with", [place - 1])
        if not (is_hedge or is_quoted or is_aside or (kind == last[1] and place - last[0] <= 2)):
            yield place, kind, direction
        last = (place, kind)


def _scope(sentence: Sentence, place: int, others: list[int]) -> range:
    """The tokens that a claim speaks of. The next claim of its kind takes over at that one's clause."""

    def boundary(earlier: int, later: int) -> int:
        start = sentence.clauses.index(sentence.clauses[later])
        # In "fell to 4 before rising", the clause's number is still the earlier claim's.
        has_number = any(start <= at < later for at in sentence.bindings[ROWS].numbers)
        return start if start > earlier and not has_number else later

    index = others.index(place)
    start = boundary(others[index - 1], place) if index else 0
    return range(
        start, boundary(place, others[index + 1]) if index + 1 < len(others) else len(sentence.tokens)
    )
