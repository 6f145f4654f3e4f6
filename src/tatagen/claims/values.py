"""The fact that each number of a sentence states: a cell's value, or a number worked out from cells."""

import dataclasses
import itertools
from collections.abc import Mapping

from tatagen.claims.binding import Fit
from tatagen.claims.links import LinkedSentence
from tatagen.claims.roles import is_multiple
from tatagen.claims.table_index import TableIndex
from tatagen.facts.fact import Fact, Shape, evaluate
from tatagen.facts.kinds import KINDS
from tatagen.facts.kinds.arithmetic import AbsoluteDifference, Ratio, Sum
from tatagen.facts.kinds.value import Level
from tatagen.language.words import words_of
from tatagen.tables.observations import AXES, ROWS, Observation, amount_of

# In tokens, for "from about 5" and "34% of the total".
_REACH = 3
_RELATING = frozenset({"rise", "fall", "more", "less"})
_CUED = {cue: kind for kind in KINDS.values() if kind.shape is Shape.DERIVED for cue in kind.cues}


def number_facts(index: TableIndex, sentence: LinkedSentence) -> dict[int, Fact]:
    """By place, the fact of each number whose cells the sentence's own words settle."""
    links, places = sentence.links, sorted({*sentence.bindings[ROWS].numbers, *sentence.doubtful})
    right = {at: link.value for at, link in links.items() if link.value and link.fit is Fit.RIGHT}
    facts: dict[int, Fact] = {place: level(index, sentence, place, value) for place, value in right.items()}
    taken = {right[place] for place, fact in facts.items() if evaluate(fact).holds}
    # Where a value would stand, a number that happens to be a sum or a difference is still that value's.
    worked_out = sentence.derived if sentence.has_cue("arithmetic", range(len(sentence.tokens))) else {}
    others = (place for place in places if place not in right and place not in worked_out)
    meant = {place: _intended(index, sentence, place) for place in others if is_a_level(sentence, place)}
    meant = {
        at: value
        for at, value in meant.items()
        if value and value not in taken and not _marks(sentence, at, value)
    }
    for place, value in meant.items():
        # Of two numbers for one cell, at least one is of something else.
        if value and list(meant.values()).count(value) == 1:
            facts[place] = level(index, sentence, place, value)
    for place in places:
        if not (place in facts and evaluate(facts[place]).holds):
            facts |= _cued_derivation(index, sentence, place, facts)
    derived = {at: fact for at, fact in sentence.derived.items() if _is_worded_as(sentence, at, fact)}
    return dict(sorted((derived | facts).items()))


def _is_worded_as(sentence: LinkedSentence, place: int, fact: Fact) -> bool:
    """Whether the words round a number make it the ratio, sum or difference that it happens to equal."""
    if is_multiple(sentence.text, sentence.tokens, place) != isinstance(fact, Ratio):
        return False
    is_related = not is_a_level(sentence, place) or sentence.has_cue("difference", range(place))
    if isinstance(fact, Sum):
        return not is_related
    # "Rose by 13%" is not "rose by 13 points".
    is_in_points = not sentence.links[place].number.is_percent or sentence.has_cue("points", [place + 1])
    return not isinstance(fact, AbsoluteDifference) or (is_related and is_in_points)


def level(index: TableIndex, sentence: LinkedSentence, place: int, value: Observation) -> Level:
    """The fact that a number is a value, in the scale and with the sign that the text implies."""
    number, scale = sentence.links[place].number, value.measure.scale
    if number.scale == 1 and scale.factor > 1 and not evaluate(Level((value,), stated=number)).holds:
        senses = (index.evidence.lexicon.sense_at((word,), 0) for word in words_of(sentence.text))
        is_set = scale.text.casefold() in sentence.text.casefold() or any(
            one and one.scale == scale.factor for one in senses
        )
        number = number.times(scale.factor) if is_set else number
    is_signed_in_words = not is_a_level(sentence, place) or sentence.has_cue("loss", range(place - 2, place))
    if amount_of(value) < 0 < number.readings[0] and is_signed_in_words:
        number = dataclasses.replace(number, readings=tuple(-one for one in number.readings))  # "Fell by 4"
    return Level((value,), stated=number)


def is_a_level(sentence: LinkedSentence, place: int) -> bool:
    """Whether a number is given as a value, and not as the size of a change or a difference."""
    binding, clause = sentence.bindings[ROWS], sentence.clauses[place]
    if sentence.has_cue("times", (place - 1, place + 1)) or sentence.has_cue("points", [place + 1]):
        return False
    if place in binding.bracketed:
        return True
    near = [
        at for at, other in enumerate(sentence.clauses) if other == clause and at not in sentence.repeated
    ]
    hedges = {place - 1, place - 2} if sentence.links[place].number.hedge else set()
    is_related = any(sentence.tokens[at].cues & _RELATING for at in near if at not in hedges)
    is_one_of_two = len({*binding.numbers, *sentence.doubtful}) > 1
    is_an_end = any(sentence.has_cue(cue, range(place - _REACH, place)) for cue in ("start", "end"))
    return not is_related or (is_one_of_two and is_an_end)


def _intended(index: TableIndex, sentence: LinkedSentence, place: int) -> Observation | None:
    """The one cell that the labels around a number name, whatever the number is."""
    if _is_a_time(index, sentence, place):
        return None
    rows, columns = (binding.likely_lines(place) for binding in sentence.bindings)
    values = (value for cell in itertools.product(rows, columns) if (value := index.at.get(cell)))
    named = [value for value in values if min(sentence.fits(place, value)) is Fit.RIGHT]
    named = [one for one in named if one.is_percent == sentence.links[place].number.is_percent] or named
    # A line that the sentence names outweighs a total that it would only imply.
    counts = [
        sum(one.strength for binding in sentence.bindings for one in binding.naming(value)) for value in named
    ]
    best = [value for value, count in zip(named, counts, strict=True) if count == max(counts)]
    if len({value.labels for value in best}) != 1:
        return None
    # A number that some unnamed row has may be that row's, and not the total's.
    is_implied = any(
        best[0].heading(one.axis).is_total and not one.naming(best[0]) for one in sentence.bindings
    )
    return None if is_implied and sentence.links[place].fit is Fit.MISSING else best[0]


def _is_a_time(index: TableIndex, sentence: LinkedSentence, place: int) -> bool:
    """Whether a whole number stands as a day or an age does: "February 26", "aged 1 to 2"."""
    number, lexicon = sentence.links[place].number, index.evidence.lexicon
    if not number.text.isdecimal() or number.is_percent or place in sentence.bindings[ROWS].bracketed:
        return False
    near = (
        sentence.tokens[at]
        for at in range(max(place - _REACH, 0), min(place + _REACH, len(sentence.tokens)))
        if at not in sentence.repeated
    )
    words = ((token, words_of(sentence.text[token.start : token.end])) for token in near)
    units = words_of(" ".join(index.units))
    return any(
        ("duration" in token.cues or (len(name[0]) > 3 and name in index.reading.words.calendar))
        and name[0] not in lexicon.written
        and name[0] not in units
        for token, name in words
        if name
    )


def _marks(sentence: LinkedSentence, place: int, value: Observation) -> list[type[Fact]]:
    """The kinds that the words after a number mark it as, beside a value: a share, in "34% of the total"."""
    stop = min(place + 2 * _REACH, *(at for at in sentence.links if at > place), len(sentence.tokens))
    cues = {cue for token in sentence.tokens[place + 1 : stop] for cue in token.cues}
    is_percent = sentence.links[place].number.is_percent
    return [
        kind
        for cue, kind in _CUED.items()
        if cue in cues and kind.derives_percent == (is_percent > value.is_percent)
    ]


def _cued_derivation(
    index: TableIndex, sentence: LinkedSentence, place: int, facts: Mapping[int, Fact]
) -> dict[int, Fact]:
    """The fact of a number that is marked as worked out from the value before it and that value's total."""
    levels = {
        at: fact.first[0] for at, fact in sorted(facts.items()) if isinstance(fact, Level) and at != place
    }
    options = [
        dataclasses.replace(fact, stated=sentence.links[place].number)
        for part in [value for at, value in levels.items() if at < place][-1:]
        for kind in _marks(sentence, place, part)
        for axis in AXES
        for series in index.reading.series_through(part, axis)
        if series.total and (fact := kind.between(series, part, series.total))
    ]
    # Of a row's total and a column's, the one that the sentence states is meant.
    options.sort(key=lambda fact: (fact.second[0] in levels.values(), bool(evaluate(fact).holds)))
    return {place: options[-1]} if options else {}
