"""Which words of a sentence assert a fact, and how far each one reaches."""

from collections.abc import Iterator
from typing import NamedTuple

from tatagen.claims.links import LinkedSentence
from tatagen.claims.table_index import TableIndex
from tatagen.facts.fact import Fact, Shape
from tatagen.facts.kinds import KINDS
from tatagen.language.words import fold
from tatagen.tables.observations import ROWS

_CUES = {
    cue: (kind, way)
    for kind in KINDS.values()
    if kind.shape is not Shape.DERIVED
    for cue, way in kind.cues.items()
}


class Assertion(NamedTuple):
    """A word that asserts a kind of fact: its place, its direction, and the tokens that it speaks of."""

    place: int
    kind: type[Fact]
    direction: int
    scope: range

    @property
    def before(self) -> range:
        return range(self.scope.start, self.place)

    @property
    def after(self) -> range:
        return range(self.place, self.scope.stop)


def assertions(index: TableIndex, sentence: LinkedSentence) -> list[Assertion]:
    """A sentence's assertions. The next of the same shape takes over at its own clause."""
    found = list(_cues(index, sentence))

    def boundary(earlier: int, later: int) -> int:
        start = sentence.clauses.index(sentence.clauses[later])
        # In "fell to 4 before rising", the clause's number is still the earlier claim's.
        has_number = any(start <= at < later for at in sentence.bindings[ROWS].numbers)
        return start if start > earlier and not has_number else later

    def scope(place: int, shape: Shape) -> range:
        others = [other for other, kind, _ in found if kind.shape is shape]
        at = others.index(place)
        start = boundary(others[at - 1], place) if at else 0
        return range(start, boundary(place, others[at + 1]) if at + 1 < len(others) else len(sentence.tokens))

    return [Assertion(place, kind, way, scope(place, kind.shape)) for place, kind, way in found]


def _cues(index: TableIndex, sentence: LinkedSentence) -> Iterator[tuple[int, type[Fact], int]]:
    tokens, last_place, last_shape, last_direction = sentence.tokens, -3, Shape.DERIVED, 0
    labels = {
        place for binding in sentence.bindings for mention in binding.mentions for place in mention.places
    }
    for place, token in enumerate(tokens):
        if place in labels or not (options := [_CUES[cue] for cue in _CUES if cue in token.cues]):
            continue
        # Where one word is both "higher" and "highest", a "than" makes it the first.
        has_than = sentence.has_cue("than", range(place, len(tokens)))
        kind, direction = min(options, key=lambda one: (one[0].shape is Shape.VERSUS) != has_than)
        # A title that asks whether a thing varies does not make "varies from" a quotation.
        if _is_quoted(index, sentence, place) and not (
            kind.shape is Shape.ENDS and sentence.has_cue("start", [place + 1])
        ):
            continue
        following = tokens[place + 1 : place + 3]
        is_hedge = token.cues & {"over", "under"} and any(
            one.number and one.number.hedge for one in following
        )
        # "With rising wealth" claims no rise.
        is_aside = kind.shape is Shape.OVER_TIME and sentence.has_cue("with", [place - 1])
        is_a_turn = kind.shape is Shape.OVER_TIME and direction != last_direction
        is_the_same = (
            kind.shape is last_shape and (place - last_place <= 2 or "than" in token.cues) and not is_a_turn
        )
        if not (is_hedge or is_aside or is_the_same):
            yield place, kind, direction
        last_place, last_shape, last_direction = place, kind.shape, direction


def _is_quoted(index: TableIndex, sentence: LinkedSentence, place: int) -> bool:
    """Whether a word is the title's own, as in "highest level of education" or the subject "growth"."""
    token, captions = sentence.tokens[place], index.title_terms | index.unit_terms
    is_subject = fold(sentence.text[token.start : token.end]) in index.evidence.lexicon.language.noun_flags
    terms = {term for one in sentence.tokens[place : place + 2 - is_subject] for term in one.terms}
    return place in sentence.repeated or ((is_subject or len(terms) > 1) and terms <= captions)
