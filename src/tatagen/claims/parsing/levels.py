"""What a number that is given as a value could be: a cell's own, or a complement, sum, mean or share of cells."""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tatagen.claims.parsing.grounding import Grounding, Zones
from tatagen.claims.parsing.options import Option, any_of
from tatagen.claims.parsing.peers import is_named, named_among, series_through
from tatagen.claims.parsing.quantities import in_scale, level, scored_cells, unit_features
from tatagen.facts.fact import Fact, sum_of
from tatagen.facts.kinds.arithmetic import Complement, Mean, Sum
from tatagen.facts.kinds.share import Share
from tatagen.language.numbers import Number
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Observation

# In log-odds, beside a cell's own value: a reading that words call for, and one that they only allow.
_CUED, _GUESSED = 3.0, 0.0
# For a cell that a phrase such as "a peak of" describes, and for a value that the sentence has just given.
_DESCRIBED, _STATED = 5.0, 30.0
_BEST_CELLS, _NEAR_BEST, _NEGLIGIBLE, _MOST_PARTS = 4, 2.5, 12.0, 5
_OWN = frozenset(
    {"attached", "own_before", "own_after", "near_before", "near_after", "far_before", "far_after"}
)


class Description(NamedTuple):
    """1 or -1 in `end` if words call a number the highest or lowest, and in `time` if the last or first."""

    end: int = 0
    time: int = 0


class Levels:
    """The readings of the number at a place. `taken` are the cells that the sentence's other numbers give."""

    def __init__(
        self,
        grounding: Grounding,
        place: int,
        number: Number,
        zones: Zones,
        description: Description,
        taken: Mapping[int, Observation],
    ) -> None:
        self._grounding, self._sentence = grounding, grounding.sentence
        self._place, self._number, self._zones = place, number, zones
        self._description, self._taken = description, taken
        self._own = {match for match, zone in zones.items() if zone in _OWN}

    def options(self) -> Iterator[Option]:
        grounding, number = self._grounding, self._number
        cells = scored_cells(grounding, number, self._zones)
        units = [grounding.weigh(unit_features(grounding.index, number, value)) for _, value in cells]
        best = cells[0].score if cells else 0.0
        # A number that suits none of the cells that are best named is no less likely to be meant of one.
        suited = max(
            (unit for unit, one in zip(units, cells, strict=True) if one.score > best - _NEAR_BEST), default=0
        )
        yield Option(grounding.weights["null"] + min(suited, 0))
        is_negated = number.is_percent and self._has_stray("negation")
        for rank, ((score, value), unit) in enumerate(zip(cells, units, strict=True)):
            if score < best - _NEGLIGIBLE:
                break
            if value not in self._taken.values():
                bonus = self._described(value) if score > best - _DESCRIBED else 0.0
                yield Option(
                    score + unit + bonus, {self._place: level(grounding, self._place, number, value)}
                )
            if is_negated and value.is_percent and not any(map(grounding.index.is_negative, value.labels)):
                yield self._option(
                    score + unit + _CUED, Complement((value,)), is_a_guess=grounding.index.has_negation
                )
            if rank < _BEST_CELLS and score >= best - _NEAR_BEST and value.amount is not None:
                for series in series_through(grounding, value):
                    yield from self._combined(score + unit, value, series)
                    yield from self._shares(score + max(suited, unit), value, series)
        yield from self._share_of_stated()

    def _combined(self, score: float, value: Observation, series: Series) -> Iterator[Option]:
        """The sum and the mean of the parts that are named, or of all if none is."""
        named = named_among(self._grounding, series, self._own)
        if value not in named and (named or is_named(self._grounding, series, value, self._zones)):
            return
        parts = tuple(self._spanned(series, named) or series.values)
        if len(parts) < 2:
            return
        if self._has_stray("mean"):
            is_said = series.total or value.is_percent or sum_of(parts) is None
            yield self._option(score + _CUED, Mean(parts), is_a_guess=bool(is_said and not named))
        is_cued = self._has_stray("arithmetic") and bool(named or not series.total)
        if named or not (series.total or value.is_percent):
            is_rare = not (named or is_cued or self._has_stray("total"))
            yield self._option(
                score + (_CUED if is_cued else _GUESSED - _CUED * is_rare), Sum(parts), is_a_guess=not is_cued
            )
        # Some of those that are named may be of another part of the sentence.
        for size in range(2, len(named)) if len(named) <= _MOST_PARTS and not series.is_timed else ():
            for some in itertools.combinations(named, size):
                yield self._option(score - 1, Sum(some), is_a_guess=True)

    def _shares(self, score: float, value: Observation, series: Series) -> Iterator[Option]:
        """A count's percentage of its total, or else of the sum of its series."""
        if not self._number.is_percent or value.is_percent or value not in series.places:
            return
        named = named_among(self._grounding, series, self._own)
        whole = (series.total,) if series.total else series.values
        is_cued = self._has_stray("total") and series.is_summed
        for parts in dict.fromkeys([(value,), *([tuple(named)] if value in named else [])]):
            yield self._option(
                score + _CUED * is_cued + 1, Share(parts, whole, series), is_a_guess=not is_cued
            )

    def _share_of_stated(self) -> Iterator[Option]:
        """In "340 orders, or 51% of the total", the share of the value that was just given."""
        earlier = [one for at, one in sorted(self._taken.items()) if at < self._place and not one.is_percent]
        if not (self._number.is_percent and earlier):
            return
        part, is_cued = earlier[-1], self._sentence.has_cue("total", range(self._place, self._place + 7))
        wholes = [one for one in series_through(self._grounding, part) if one.total and one.total is not part]
        # Of a row's total and a column's, the one that the sentence states is meant.
        wholes = [one for one in wholes if one.total in self._taken.values()] or wholes
        facts = (Share((part,), (one.total,), one) for one in wholes if one.total)
        yield from any_of(self._option(_STATED, fact, is_a_guess=not is_cued) for fact in facts)

    def _spanned(self, series: Series, named: Sequence[Observation]) -> Sequence[Observation]:
        """The values that are named, or all between them if they are times such as "from 2010 to 2020"."""
        whole = range(len(self._sentence.tokens))
        if (
            series.is_timed
            and len(named) == 2
            and any(self._sentence.has_cue(cue, whole) for cue in ("start", "between"))
        ):
            return series.values[series.places[named[0]] : series.places[named[1]] + 1]
        return named

    def _described(self, value: Observation) -> float:
        end, time = self._description
        for series in series_through(self._grounding, value) if end or time else ():
            is_first_or_last = series.is_timed and time and value is series.values[-(time > 0)]
            is_described = is_first_or_last or (end and value in series.ends[end])
            if is_described and not named_among(self._grounding, series, self._own):
                return _DESCRIBED
        return 0.0

    def _has_stray(self, cue: str) -> bool:
        """Whether the sentence has a cue for this number that is no word of a label or of the title."""
        sentence, grounding = self._sentence, self._grounding
        return any(
            sentence.has_cue(cue, [at])
            and at not in grounding.labelled
            and not (token.terms and grounding.index.caption_terms.issuperset(token.terms))
            and not any(min(at, self._place) < other < max(at, self._place) for other in self._taken)
            for at, token in enumerate(sentence.tokens)
            if cue in token.cues
        )

    def _option(self, score: float, fact: Fact, *, is_a_guess: bool = False) -> Option:
        number = (
            self._number if fact.derives_percent else in_scale(self._grounding, self._number, fact.first[0])
        )
        return Option(score, {self._place: dataclasses.replace(fact, stated=number)}, is_a_guess)
