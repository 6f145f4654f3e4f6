"""Which words of a sentence assert a relation, and how far each one reaches."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tatagen.claims.links import LinkedSentence
from tatagen.claims.parsing.grounding import Grounding
from tatagen.claims.parsing.usage import Figure, Use, lead_out
from tatagen.facts.fact import Fact, Shape
from tatagen.facts.kinds import KINDS
from tatagen.facts.kinds.change import Change
from tatagen.facts.kinds.comparison import Comparison
from tatagen.language.tokens import are_joined
from tatagen.language.words import fold

_CUES = {
    cue: (kind, way)
    for kind in KINDS.values()
    if kind.shape is not Shape.DERIVED
    for cue, way in kind.cues.items()
}
_PAIRED = (Shape.VERSUS, Shape.OVER_TIME)


class Assertion(NamedTuple):
    """A word that asserts a kind of fact.

    Attributes:
        place: Where it is.
        kind: What it asserts.
        direction: Which way.
        scope: The tokens that it speaks of.
        sizes: The places of the numbers that say by how much.
        is_worded: Whether a word gives its direction, as none does in "three times that of".
    """

    place: int
    kind: type[Fact]
    direction: int
    scope: range
    sizes: tuple[int, ...] = ()
    is_worded: bool = True

    @property
    def before(self) -> range:
        return range(self.scope.start, self.place)

    @property
    def after(self) -> range:
        return range(self.place, self.scope.stop)


def assertions(grounding: Grounding, figures: Mapping[int, Figure]) -> list[Assertion]:
    """A sentence's assertions. The next of the same shape takes over at its own clause."""
    sentence, whole = grounding.sentence, range(len(grounding.sentence.tokens))
    found = [Assertion(place, kind, way, whole) for place, kind, way in _cues(grounding)]
    for place in (at for at, figure in figures.items() if figure.use in (Use.SIZE, Use.MULTIPLE)):
        if (owner := _owner(sentence, found, place, figures[place].use)) is None:
            found.append(Assertion(place, Comparison, 0, whole, (place,), is_worded=False))
        else:
            found[owner] = found[owner]._replace(sizes=(*found[owner].sizes, place))
    found.sort(key=lambda one: one.place)

    def boundary(earlier: Assertion, later: Assertion) -> int:
        first = min(later.place, *later.sizes, later.place)
        start = sentence.clauses.index(sentence.clauses[first])
        # In "fell to 4 before rising", the clause's number is still the earlier claim's.
        has_number = any(start <= at < first for at in figures)
        return start if start > earlier.place and not has_number else max(first, earlier.place + 1)

    def scope(said: Assertion) -> range:
        peers = [one for one in found if one.kind.shape is said.kind.shape]
        at = peers.index(said)
        start = boundary(peers[at - 1], said) if at else 0
        return range(start, boundary(said, peers[at + 1]) if at + 1 < len(peers) else len(whole))

    return [said._replace(scope=scope(said)) for said in found]


def _owner(sentence: LinkedSentence, found: list[Assertion], place: int, use: Use) -> int | None:
    """Which assertion a number gives the size of: the one that follows it closely, or else the last before it."""
    paired = {one.place: index for index, one in enumerate(found) if one.kind.shape in _PAIRED}
    if following := [at for at in (place, *list(lead_out(sentence, place))[:4]) if at in paired]:
        return paired[following[0]]
    earlier = [at for at in paired if at < place]
    is_apart = use is Use.MULTIPLE and earlier and sentence.clauses[earlier[-1]] != sentence.clauses[place]
    return paired[earlier[-1]] if earlier and not is_apart else None


def _cues(grounding: Grounding) -> Iterator[tuple[int, type[Fact], int]]:
    sentence, index = grounding.sentence, grounding.index
    tokens, last_place, last_shape, last_direction = sentence.tokens, -3, Shape.DERIVED, 0
    labels = {
        place for binding in sentence.bindings for mention in binding.mentions for place in mention.places
    }
    labels |= {
        at
        for found in grounding.matches
        for one in found
        if len(one.places) > 1 and one.coverage > 0.5 and one.places[-1] - one.places[0] < 2 * len(one.places)
        for at in one.places
    }
    for place, token in enumerate(tokens):
        if place in labels or not (options := [_CUES[cue] for cue in _CUES if cue in token.cues]):
            continue
        # Where one word is both "higher" and "highest", a "than" makes it the first.
        has_than = sentence.has_cue("than", range(place, len(tokens)))
        kind, direction = min(options, key=lambda one: (one[0].shape is Shape.VERSUS) != has_than)
        # A title that asks whether a thing varies does not make "varies from" a quotation.
        if _is_quoted(grounding, place) and not (
            kind.shape is Shape.ENDS and sentence.has_cue("start", [place + 1])
        ):
            continue
        following = tokens[place + 1 : place + 3]
        is_hedge = token.cues & {"over", "under"} and any(
            (one.number and (one.number.hedge or one.number.is_year)) or one.sense.multiple
            for one in following
        )
        # "With rising wealth" claims no rise, and nor does "aged 65 and older" compare.
        is_aside = (
            kind.shape is Shape.OVER_TIME
            and sentence.has_cue("with", [place - 1])
            and place + 1 < len(tokens)
            and not index.terms.isdisjoint(tokens[place + 1].terms)
        )
        is_aside |= (
            kind.shape is Shape.VERSUS
            and place > 1
            and not tokens[place - 1].terms
            and "than" not in token.cues
            and sentence.has_cue("alternative", [place - 1])
            and (
                place + 1 == len(tokens)
                or any(one.number for one in tokens[max(place - 3, 0) : place - 1])
                or not are_joined(sentence.text, token, tokens[place + 1])
            )
        )
        # "Older people" and "larger firms" name a group, unless a "than" belongs to them.
        is_aside |= kind is Comparison and _names_a_group(grounding, place)
        is_a_turn = kind is Change and direction != last_direction
        is_the_same = (
            kind.shape is last_shape and (place - last_place <= 2 or "than" in token.cues) and not is_a_turn
        )
        if not (is_hedge or is_aside or is_the_same):
            yield place, kind, direction
        if not (is_hedge or is_aside):
            last_place, last_shape, last_direction = place, kind.shape, direction


def _names_a_group(grounding: Grounding, place: int) -> bool:
    sentence, tokens = grounding.sentence, grounding.sentence.tokens
    others = [
        at
        for at, token in enumerate(tokens)
        if token.cues & {"more", "less"} and "age_comparative" not in token.cues
    ]
    than = next((at for at in range(place, len(tokens)) if sentence.has_cue("than", [at])), None)
    if "age_comparative" in tokens[place].cues:
        return than is None or any(at <= than for at in others)
    return (
        than is None
        and any(at < place for at in others)
        and place + 1 < len(tokens)
        and bool(tokens[place + 1].terms)
    )


def _is_quoted(grounding: Grounding, place: int) -> bool:
    """Whether a word is the title's own, as in "highest level of education" or the subject "growth"."""
    index, sentence = grounding.index, grounding.sentence
    token, captions = sentence.tokens[place], index.title_terms | index.unit_terms | index.measure_terms
    is_subject = fold(sentence.text[token.start : token.end]) in index.evidence.lexicon.language.noun_flags
    terms = {term for one in sentence.tokens[place : place + 2 - is_subject] for term in one.terms}
    return place in sentence.repeated or ((is_subject or len(terms) > 1) and terms <= captions)
