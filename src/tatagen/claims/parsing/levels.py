"""What a number that is given as a value could be: a cell's own, or a complement, sum, mean or share."""

import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tatagen.claims.parsing.changes import time_before
from tatagen.claims.parsing.grounding import Grounding, Zones
from tatagen.claims.parsing.options import NEGLIGIBLE, Option, any_of
from tatagen.claims.parsing.peers import is_named, listed_with, named_among, series_through, within_its_time
from tatagen.claims.parsing.quantities import in_scale, level, scored_cells, unit_features
from tatagen.facts.fact import Fact, sum_of
from tatagen.facts.kinds.arithmetic import Complement, Mean, Sum
from tatagen.facts.kinds.share import Share
from tatagen.language.numbers import Number
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import AXES, ROWS, Observation

# In log-odds, beside a cell's own value: a reading that words call for, and one that they only allow.
_CUED, _GUESSED = 3.0, 0.0
# For a cell that a phrase such as "a peak of" describes.
_DESCRIBED = 5.0
# For a number that is given once for all the labels of a list.
_EACH = 0.5
_BEST_CELLS, _NEAR_BEST, _MOST_PARTS = 4, 2.5, 5
_OWN = frozenset(
    {
        "attached",
        "own_before",
        "own_after",
        "near_before",
        "near_after",
        "far_before",
        "far_after",
        "shared_before",
    }
)


_PAIRED = ("paired", "mispaired", "paired_said", "mispaired_said")


class Epithet(NamedTuple):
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
        description: Epithet,
        taken: Mapping[int, Observation],
    ) -> None:
        self._grounding, self._sentence = grounding, grounding.sentence
        if description.end:  # A span of time only says among which it is the highest.
            zones = {match: zone for match, zone in zones.items() if match not in grounding.spans}
        self._place, self._number, self._zones = place, number, zones
        self._description, self._taken = description, taken
        self._own = {match for match, zone in zones.items() if zone in _OWN}
        # Where each list starts whose labels have this number between them.
        self._listed = {
            listed[0].places[0]
            for listed in grounding.lists.values()
            if not self._own.isdisjoint(listed) and not any(zones.get(one) in _PAIRED for one in listed)
        }

    def options(self) -> Iterator[Option]:
        grounding, number = self._grounding, self._number
        written = self._sentence.tokens[self._place].number or number
        cells = scored_cells(grounding, number, self._zones)
        units = [grounding.weigh(unit_features(grounding.index, number, value)) for _, value in cells]
        best = cells[0].score if cells else 0.0
        # A number that suits none of the cells that are best named is no less likely to be meant of one.
        suited = max(
            (unit for unit, one in zip(units, cells, strict=True) if one.score > best - _NEAR_BEST), default=0
        )
        yield Option(grounding.weights["null"] + min(suited, 0))
        is_negated = number.is_percent and self._has_stray("negation") and number.hedge == written.hedge
        taken, top = (
            set(self._taken.values()),
            max((one.score + unit for one, unit in zip(cells, units, strict=True)), default=0),
        )
        named = [one.value for one in cells if one.score > best - 1]
        holders = set(self._sentence.bindings[ROWS].numbers.get(self._place, ()))
        # A number that is given for a month is that of one of its days.
        days = (
            one
            for one in holders
            if self._description.end
            or any((period := one.heading(axis).period) and period.is_day for axis in AXES)
        )
        taken |= {other for one in days for other in within_its_time(grounding, one)} - holders
        earlier = self._earlier()
        for rank, ((score, value), unit) in enumerate(zip(cells, units, strict=True)):
            if value not in taken and (score + unit > top - NEGLIGIBLE or value in holders):
                bonus = self._described(value, named) if score > best - _DESCRIBED else 0.0
                if earlier is not None:
                    bonus += _DESCRIBED if value in earlier else -_DESCRIBED
                fact, others = (
                    level(grounding, self._place, number, value),
                    listed_with(grounding, value, self._listed) if self._listed else [],
                )
                if others:
                    each = dataclasses.replace(fact, first=(value, *others))
                    yield Option(score + unit + bonus + _EACH, {self._place: each}, not self._description.end)
                if not (others and self._description.end):
                    yield Option(score + unit + bonus, {self._place: fact})
            if is_negated and value.is_percent and not any(map(grounding.index.is_negative, value.labels)):
                yield self._option(
                    score + unit + _CUED, Complement((value,)), is_a_guess=grounding.index.has_negation
                )
            if rank < _BEST_CELLS and score >= best - _NEAR_BEST and value.amount is not None:
                for series in series_through(grounding, value):
                    yield from self._combined(score + unit, value, series)
                    yield from self._shares(score, value, series, is_given=suited > 0)
        yield from self._share_of_stated(best + _CUED * (suited <= 0))

    def _earlier(self) -> list[Observation] | None:
        """The value that "the previous year" names, if the table has it. None without such words."""
        sentence, place = self._sentence, self._place
        given = [value for at, value in sorted(self._taken.items()) if at < place]
        words = [
            at
            for at in sentence.places_of("previous")
            if sentence.clauses[at] == sentence.clauses[place]
            and not any(one.number for one in sentence.tokens[place + 1 : at])
            and at > place
        ]
        if not (given and words and self._grounding.index.has_times):
            return None
        return list(filter(None, [time_before(self._grounding, given[-1], words[0])]))

    def _combined(self, score: float, value: Observation, series: Series) -> Iterator[Option]:
        """The sum and the mean of the parts that are named, or of all if none is."""
        named = named_among(self._grounding, series, self._own)
        if value not in named and (named or is_named(self._grounding, series, value, self._zones)):
            return
        parts = tuple(self._spanned(series, named) or series.values)
        if len(parts) < 2 or (named and self._description.end and not self._has_stray("arithmetic")):
            return
        if self._has_stray("mean"):
            # "3.5 children on average" may be a cell's own, unless the words count the cases or the times.
            is_said = value.is_percent or sum_of(parts) is None or (series.total and not series.is_summed)
            is_one_cell = (
                value is not series.total
                and self._grounding.is_named_in_full(value)
                and bool(self._grounding.used(value))
                and len(parts) > len(named)
            )
            yield self._option(
                score + _CUED, Mean(parts), is_a_guess=bool((is_said or is_one_cell) and not named)
            )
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

    def _shares(
        self, score: float, value: Observation, series: Series, *, is_given: bool
    ) -> Iterator[Option]:
        """A count's percentage of its total, or of its series' sum. The table may give it in a cell."""
        if not self._number.is_percent or value.is_percent or value not in series.places:
            return
        named = named_among(self._grounding, series, self._own)
        whole = (series.total,) if series.total else series.values
        is_cued = self._has_stray("total") and series.is_summed and not is_given
        # "17% of revenue"
        after = {
            one
            for one in self._own
            if 0 < one.places[0] - self._place <= 3
            and self._sentence.has_cue("of", range(self._place, one.places[0]))
        }
        for base in (
            one for one in named_among(self._grounding, series, after) if one is not value and value in named
        ):
            yield self._option(score + 1, Share((value,), (base,), series), is_a_guess=True)
        for parts in dict.fromkeys([(value,), *([tuple(named)] if value in named else [])]):
            yield self._option(
                score + _CUED * is_cued + 1, Share(parts, whole, series), is_a_guess=not is_cued
            )

    def _share_of_stated(self, score: float) -> Iterator[Option]:
        """In "340 orders, or 51% of the total", the share of the value that was just given."""
        earlier = [one for at, one in sorted(self._taken.items()) if at < self._place and not one.is_percent]
        if not (self._number.is_percent and earlier):
            return
        part, is_cued = earlier[-1], self._sentence.has_cue("total", range(self._place, self._place + 7))
        wholes = [one for one in series_through(self._grounding, part) if one.total and one.total is not part]
        # Of a row's total and a column's, the one that the sentence states is meant.
        wholes = [one for one in wholes if one.total in self._taken.values()] or wholes
        facts = (Share((part,), (one.total,), one) for one in wholes if one.total)
        yield from any_of(self._option(score, fact, is_a_guess=not is_cued) for fact in facts)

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

    def _described(self, value: Observation, named: Sequence[Observation]) -> float:
        """What a value gains by being the one described, in a series with one of the best `named` cells."""
        end, time = self._description
        # In "highest in May (45)", it is among the months that 45 is the highest, and not among May's values.
        attached = {one for _, one in self._grounding.used(value) if self._zones.get(one) == "attached"}
        time *= not any(map(self._grounding.is_dated, named[:1]))
        for series in series_through(self._grounding, value) if end or time else ():
            # "From 3 to 5 in 2020" starts at the time before.
            ends = [
                series.places[one] - 1 for one in self._taken.values() if time < 0 and series.places.get(one)
            ]
            is_first_or_last = (
                series.is_timed and time and any(value is series.values[at] for at in (-(time > 0), *ends))
            )
            is_described = is_first_or_last or (
                end
                and value in series.ends[end]
                and (not attached or is_named(self._grounding, series, value, attached))
            )
            is_described = is_described and any(one in series.places or one is series.total for one in named)
            line, clear = value.line(series.axis), self._grounding.clear[series.axis]
            total = (
                [one for axis, one in self._grounding.used(series.total) if axis == series.axis]
                if series.total
                else []
            )
            others = (
                one for one in (*total, *(one for one in clear if one.is_exact)) if line not in one.lines
            )
            if (
                is_described
                and self._own.isdisjoint(others)
                and named_among(self._grounding, series, self._own) in ([], [value])
            ):
                return _DESCRIBED
        return 0.0

    def _has_stray(self, cue: str) -> bool:
        """Whether the sentence has a cue for this number that is no word of a label or of the title."""
        sentence, grounding, tokens = self._sentence, self._grounding, self._sentence.tokens
        return any(
            (cue == "total" or at not in grounding.labelled)
            and not (tokens[at].terms and grounding.index.caption_terms.issuperset(tokens[at].terms))
            and not any(min(at, self._place) < other < max(at, self._place) for other in self._taken)
            and (
                cue != "negation" or at < self._place or sentence.clauses[at] <= sentence.clauses[self._place]
            )
            for at in sentence.places_of(cue)
        )

    def _option(self, score: float, fact: Fact, *, is_a_guess: bool = False) -> Option:
        number = (
            self._number if fact.derives_percent else in_scale(self._grounding, self._number, fact.first[0])
        )
        return Option(score, {self._place: dataclasses.replace(fact, stated=number)}, is_a_guess)
