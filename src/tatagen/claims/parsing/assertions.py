"""Which words of a sentence assert a relation, and how far each one reaches."""

import itertools
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from tatagen.claims.links import LinkedSentence
from tatagen.claims.parsing.grounding import Grounding
from tatagen.claims.parsing.usage import Use, UsedNumber, lead_in, lead_out, ordinal_at
from tatagen.facts.fact import Fact, Shape
from tatagen.facts.kinds import KINDS
from tatagen.facts.kinds.change import Change
from tatagen.facts.kinds.comparison import Comparison
from tatagen.facts.kinds.ranking import Highest, Lowest
from tatagen.language.tokens import are_joined
from tatagen.language.words import fold

_CUES = {
    cue: (kind, way)
    for kind in KINDS.values()
    if kind.shape is not Shape.DERIVED
    for cue, way in kind.cues.items()
}
PAIRED = (Shape.VERSUS, Shape.OVER_TIME)


class Assertion(NamedTuple):
    """A word that asserts a kind of fact.

    Attributes:
        place: Where it is.
        kind: What it asserts.
        direction: Which way.
        scope: The tokens that it speaks of.
        sizes: The places of the numbers that say by how much.
        is_worded: Whether a word gives its direction, as none does in "three times that of".
        echoes: The places of later words that only say it again, with its size.
    """

    place: int
    kind: type[Fact]
    direction: int
    scope: range
    sizes: tuple[int, ...] = ()
    is_worded: bool = True
    echoes: tuple[int, ...] = ()

    @property
    def before(self) -> range:
        return range(self.scope.start, self.place)

    @property
    def after(self) -> range:
        return range(self.place, self.scope.stop)


def assertions(grounding: Grounding, figures: Mapping[int, UsedNumber]) -> list[Assertion]:
    """A sentence's assertions. The next of the same shape takes over at its own clause."""
    sentence, whole = grounding.sentence, range(len(grounding.sentence.tokens))
    found = [Assertion(place, kind, way, whole) for place, kind, way in _cues(grounding)]
    found = [one for one in found if not _only_introduces(grounding, one, found, figures)]
    for place in (at for at, figure in figures.items() if figure.use in (Use.SIZE, Use.MULTIPLE)):
        if (owner := _owner(sentence, found, place, figures[place].use)) is None:
            # "Improved by 5" is over time, whatever its verb means.
            is_a_change = (
                grounding.index.has_times
                and sentence.has_cue("by", [lead_in(sentence, place)])
                and not any(
                    one.places[0] < place and two.places[0] < place and one.lines.isdisjoint(two.lines)
                    for clear in grounding.clear
                    for one, two in itertools.pairwise(clear)
                )
            )
            found.append(
                Assertion(place, Change if is_a_change else Comparison, 0, whole, (place,), is_worded=False)
            )
        else:
            found[owner] = found[owner]._replace(sizes=(*found[owner].sizes, place))
    found = _without_echoes(grounding, figures, sorted(found, key=lambda one: one.place))

    def boundary(earlier: Assertion, later: Assertion) -> int:
        first = min(later.place, *later.sizes, later.place)
        start = sentence.clauses.index(sentence.clauses[first])
        # In "fell to 4 before rising", the clause's number is still the earlier claim's.
        has_number = any(start <= at < first for at in figures)
        # Not so in "A (3) was lowest, and B (9) highest", where that has its own.
        has_number &= not (later.kind.shape is Shape.AMONG and any(at < start for at in figures))
        return start if start > earlier.place and not has_number else max(first, earlier.place + 1)

    def scope(said: Assertion) -> range:
        peers = [one for one in found if one.kind.shape is said.kind.shape]
        at = peers.index(said)
        start = boundary(peers[at - 1], said) if at else 0
        return range(start, boundary(said, peers[at + 1]) if at + 1 < len(peers) else len(whole))

    return [said._replace(scope=scope(said)) for said in found]


def _only_introduces(
    grounding: Grounding, said: Assertion, found: list[Assertion], figures: Mapping[int, UsedNumber]
) -> bool:
    """Whether "varies" leaves it to the rest to say how: "it varies by region, ranging from 3 to 9"."""
    sentence, has = grounding.sentence, grounding.sentence.has_cue
    numbers = [at for at in figures if at > said.place]
    if said.kind.shape is not Shape.ENDS or len(numbers) < 2:
        return False
    if any(has(cue, range(said.place - 2, said.place + 3)) for cue in ("negation", "slight")):
        return False
    is_said_again = any(one.kind is said.kind and said.place < one.place < numbers[0] for one in found)
    has_ends = any(has(cue, range(said.place, numbers[0])) for cue in ("start", "between"))
    return is_said_again or (not has_ends and sentence.clauses[numbers[0]] > sentence.clauses[said.place])


def _without_echoes(
    grounding: Grounding, figures: Mapping[int, UsedNumber], found: list[Assertion]
) -> list[Assertion]:
    """In "rose from 4 to 5, a rise of 25%", the size is that of the first word."""
    if len(found) < 2:
        return found
    *others, first, last = found
    start = min((last.place, *last.sizes))
    levels = [at for at, figure in figures.items() if figure.use is Use.LEVEL and at > first.place]
    is_closing = not any(at > start for at in (*levels, *grounding.labelled))
    is_again = (first.kind, first.direction) == (last.kind, last.direction) or (
        first.kind is Comparison and not last.is_worded
    )
    if is_again and is_closing and len(levels) == 2 and len(last.sizes) == 1 and not first.sizes:
        return [*others, first._replace(sizes=last.sizes, echoes=(last.place,))]
    return found


def _owner(sentence: LinkedSentence, found: list[Assertion], place: int, use: Use) -> int | None:
    """The assertion that a number sizes: the one that follows it closely, or else the last before it."""
    paired = {one.place: index for index, one in enumerate(found) if one.kind.shape in PAIRED}
    if following := [at for at in (place, *list(lead_out(sentence, place))[:4]) if at in paired]:
        return paired[following[0]]
    earlier = [at for at in paired if at < place]
    is_apart = use is Use.MULTIPLE and earlier and sentence.clauses[earlier[-1]] != sentence.clauses[place]
    return paired[earlier[-1]] if earlier and not is_apart else None


def _cues(grounding: Grounding) -> Iterator[tuple[int, type[Fact], int]]:
    sentence = grounding.sentence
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
        # "More than any other" is the most.
        than = next((at for at in sentence.places_of("than") if at >= place), -2)
        if kind is Comparison and direction and _is_all_the_rest(sentence, than):
            kind, direction = (Highest if direction > 0 else Lowest), 0
        # A title that asks whether a thing varies does not make "varies from" a quotation.
        if _is_quoted(grounding, place) and not (
            kind.shape is Shape.ENDS and sentence.has_cue("start", [place + 1])
        ):
            continue
        if _is_a_hedge(sentence, place) or _is_descriptive(grounding, place, kind):
            continue
        is_a_turn = kind is Change and direction != last_direction
        is_close = place - last_place <= 2 or "than" in token.cues
        if kind.shape is not last_shape or is_a_turn or not is_close:
            yield place, kind, direction
        last_place, last_shape, last_direction = place, kind.shape, direction


def _is_all_the_rest(sentence: LinkedSentence, than: int) -> bool:
    """Whether "than" is followed by "any other", or by words such as "in all the regions that remain"."""
    has = sentence.has_cue
    every = next((at for at in range(than + 1, than + 6) if has("every", [at])), None)
    is_all = than >= 0 and every is not None and has("other", range(every - 2, every + 4))
    return has("any_other", [than + 1]) or (
        is_all and not has("most", range(than, than + 4)) and not has("highest", range(than, than + 4))
    )


def _is_a_hedge(sentence: LinkedSentence, place: int) -> bool:
    """Whether a word such as "above" bounds the number after it."""
    following = sentence.tokens[place + 1 : place + 3]
    return bool(sentence.tokens[place].cues & {"over", "under"}) and any(
        (one.number and (one.number.hedge or one.number.is_year)) or one.sense.multiple for one in following
    )


def _is_descriptive(grounding: Grounding, place: int, kind: type[Fact]) -> bool:
    """Whether a word that can assert something only describes another word here."""
    sentence, has = grounding.sentence, grounding.sentence.has_cue
    token, following = sentence.tokens[place], sentence.tokens[place + 1 : place + 3]
    noun = next((one for one in following[:1] if one.terms and are_joined(sentence.text, token, one)), None)
    before = (place - 1, place - 2)
    if "steady" in token.cues:  # "A steady decline"
        return any(one.cues & {"rise", "fall"} for one in following) or bool(noun and not noun.cues)
    if "peak" in token.cues:  # "This peak" is another sentence's.
        return any(has(cue, before) for cue in ("anaphor", "than", "after")) and not has("possessive", before)
    if "same" in token.cues and any(one.number and not one.number.is_year for one in following[:1]):
        return True  # "Rose to equal 10"
    if "ranked" in token.cues:  # It says nothing without its place.
        return not any(ordinal_at(grounding.index, sentence, at) for at in (place + 1, place + 2))
    if kind.shape is Shape.OVER_TIME:  # "With rising wealth"
        return _is_the_scale(grounding, place) or (
            has("with", [place - 1])
            and any(not grounding.index.terms.isdisjoint(one.terms) for one in following[:1])
        )
    if kind.shape is Shape.VERSUS and has("alternative", [place - 1]) and "than" not in token.cues:
        # "Aged 65 and older"
        is_after_a_number = any(
            one.number or one.sense.number for one in sentence.tokens[max(place - 3, 0) : place - 1]
        )
        if place > 1 and (not noun or is_after_a_number):
            return True
    return kind is Comparison and _names_a_group(grounding, place)


def _is_the_scale(grounding: Grounding, place: int) -> bool:
    """Whether a rise only says along what the numbers are given: "it falls as age rises, from 9 to 3"."""
    sentence, has = grounding.sentence, grounding.sentence.has_cue
    return bool(has("rise", [place]) and sentence.bindings[0].numbers) and any(
        has("as", [at])
        and (has("rise", [at - 1]) or has("fall", [at - 1]))
        and all(grounding.index.terms.issuperset(one.terms) for one in sentence.tokens[at + 1 : place])
        for at in range(place - 3, place - 1)
    )


def _names_a_group(grounding: Grounding, place: int) -> bool:
    """Whether a comparative only says who, as in "older people" and "larger firms"."""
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
    before = sentence.text[sentence.tokens[0].start : token.start]
    # Under "Leading exporters", "Acme was the leading exporter" still puts Acme first.
    if token.cues & {"highest", "lowest"} and index.evidence.lexicon.language.matches("singled_out", before):
        return any(place in one.places for matches in sentence.matches for one in matches if one.is_exact)
    is_subject = fold(sentence.text[token.start : token.end]) in index.evidence.lexicon.language.noun_flags
    terms = {term for one in sentence.tokens[place : place + 2 - is_subject] for term in one.terms}
    return place in sentence.repeated or ((is_subject or len(terms) > 1) and terms <= captions)
