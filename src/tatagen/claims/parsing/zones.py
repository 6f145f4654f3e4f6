"""Where each named label stands in relation to one of a sentence's numbers."""

import bisect
import functools
import itertools
from collections.abc import Collection, Sequence

from tatagen.claims.mentions import LabelMatch
from tatagen.claims.parsing.grounding import Grounding, Zones
from tatagen.claims.parsing.usage import lead_in
from tatagen.tables.observations import ROWS

# In tokens: from a number to the label of "41 percent in the North", and between the labels of a list.
_NEAR, _LONGEST_LINK = 4, 4


class Clauses:
    """The clauses of a sentence, with the `places` of the numbers among which its labels are shared out."""

    def __init__(self, grounding: Grounding, places: Sequence[int]) -> None:
        self._grounding, self._sentence, self._places = grounding, grounding.sentence, places
        # The "and" of "Trinidad and Tobago" starts no clause.
        inside = {
            at
            for found in grounding.clear
            for one in found
            for at in range(one.places[0] + 1, one.places[-1] + 1)
        }
        clauses = self._sentence.clauses
        starts = (
            at not in inside and at > 0 and clause != clauses[at - 1] for at, clause in enumerate(clauses)
        )
        self.clauses = list(itertools.accumulate(starts))
        self._numbered = {self.clauses[at] for at in places}
        self._bracketed = self._sentence.bindings[ROWS].bracketed.intersection(places)
        self._is_said = self._sentence.has_cue("respectively", range(len(clauses)))
        self._pairs = self._respectively() if len(places) > 1 else {}

    def zones(self, place: int) -> Zones:
        return self._grounding.zones(
            lambda match: None if place in match.places else self._zone(match, place)
        )

    def _zone(self, match: LabelMatch, place: int) -> str:
        if owners := self._pairs.get(match):
            return ("paired" if place in owners else "mispaired") + "_said" * self._is_said
        # In "since 2010, from 3 to 5", the year is not that of the 5.
        has = self._sentence.has_cue
        is_a_start = match.places[0] in self._grounding.times and has("since", [match.places[0] - 1])
        if is_a_start and has("end", [lead_in(self._sentence, place)]):
            return "other_after"
        # The brackets after a list are of all its labels.
        last = self._grounding.lists.get(match, [match])[-1]
        owner = next((at for at in self._bracketed if 0 < at - last.places[-1] <= 2), None)
        if last is not match and owner is not None and len(self._places) > 1:
            return "own_before" if owner == place else "other_before" if owner < place else "other_after"
        is_before = match.places[-1] < place
        near = match.places[-1] if is_before else match.places[0]
        side, is_crossed = (
            "before" if is_before else "after",
            any(min(near, place) < at < max(near, place) for at in self._places),
        )
        if len(self._places) > 1 and not is_crossed and self._is_attached(near, place):
            return "attached"
        if self.clauses[near] == self.clauses[place]:
            is_anothers = any(
                self._is_attached(match.places[-(at > near)], at) for at in self._places if at != place
            )
            return "crossed" if is_anothers or (is_crossed and not is_before) else f"own_{side}"
        if self.clauses[near] in self._numbered:
            # In "from 3 to 5 in 2020", the year is not that of the 3.
            if (
                not is_before
                and near in self._grounding.times
                and self._sentence.has_cue("start", [lead_in(self._sentence, place)])
            ):
                return "other_after"
            return f"other_{side}" if self._grounding.is_contested(match) else f"shared_{side}"
        return f"far_{side}" if is_crossed else f"near_{side}"

    def _is_attached(self, near: int, place: int) -> bool:
        """Whether a label is bound to a number by its brackets, or by the "in" of "41% in the North"."""
        binding = self._sentence.bindings[ROWS]
        if place in binding.bracketed:
            return 0 < place - near <= 2
        is_joined = not binding.prepositions.isdisjoint(range(place, near + 1))
        return 0 < near - place <= _NEAR and is_joined and self.clauses[near] == self.clauses[place]

    def _respectively(self) -> dict[LabelMatch, Collection[int]]:
        """The number of each label in a list, as in "urban and rural areas (41% and 57%)"."""
        found: dict[LabelMatch, set[int]] = {}
        for clear in self._grounding.clear:
            named = [one.places[0] for one in clear]
            for _, group in itertools.groupby(self._places, functools.partial(bisect.bisect_left, named)):
                run = self._in_order(list(group))
                before = [one for one in clear if one.places[0] < min(run)]
                for listed in (
                    _listed(before[::-1], len(run))[::-1],
                    _listed(clear[len(before) :], len(run)),
                ):
                    if len(run) > 1 and len(listed) == len(run) and not self._has_numbers(listed):
                        for match, place in zip(self._in_time(listed), run, strict=True):
                            found.setdefault(match, set()).add(place)
                        break
        return dict(found)

    def _has_numbers(self, listed: Sequence[LabelMatch]) -> bool:
        """Whether labels have numbers between them, as in "5, against 4 in 2010 and 3 in 2000"."""
        return any(listed[0].places[0] < at < listed[-1].places[0] for at in self._places)

    def _in_order(self, run: list[int]) -> list[int]:
        """Two numbers with the one after "from" first."""
        starts = [self._sentence.has_cue("start", [lead_in(self._sentence, at)]) for at in run]
        return run[::-1] if starts == [False, True] else run

    def _in_time(self, listed: list[LabelMatch]) -> list[LabelMatch]:
        starts = [self._sentence.has_cue("start", [one.places[0] - 1]) for one in listed]
        return listed[::-1] if starts == [False, True] else listed


def _listed(matches: Sequence[LabelMatch], count: int) -> list[LabelMatch]:
    """The first few labels that stand in a list, each naming other lines than the rest."""
    for start in range(len(matches)):
        listed = [matches[start]]
        for match in matches[start + 1 :]:
            gap = min(abs(one - other) for one in match.places for other in listed[-1].places)
            if 0 < gap <= _LONGEST_LINK and all(match.lines.isdisjoint(one.lines) for one in listed):
                listed.append(match)
        if len(listed) >= count:
            return listed if len(listed) == count else []
    return []
