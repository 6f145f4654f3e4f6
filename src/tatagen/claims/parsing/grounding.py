"""How well a sentence's words pick out each row, column and cell, by a small log-linear model.

A line's score is the sum, over its labels, of how well each is named and where. Whether a claim would then be
true plays no part.
"""

import collections
import functools
import heapq
import json
import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tatagen.claims.links import LinkedSentence
from tatagen.claims.mentions import Match
from tatagen.claims.table_index import TableIndex
from tatagen.tables.observations import AXES, ROWS, Observation

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
Weights = Mapping[str, float]
Features = Sequence[tuple[str, float]]
Zones = Mapping[Match, str]
"""Where each match that counts stands in relation to a claim. Each zone is the name of a weight."""

_MOST_LINES, _BEST_LINES, _MOST_MATCHES = 24, 8, 40
_CLEAR = 0.6
# In tokens, from a negation to the label that it belongs to.
_NEGATION_REACH = 6


class Scored(NamedTuple):
    score: float
    value: Observation


@functools.cache
def shipped_weights() -> Weights:
    return dict(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))["weights"])


class Grounding:
    """One sentence against one table. `carried` are the matches that the sentence before it used.

    Attributes:
        matches: The sentence's matches on each axis.
        clear: Those that have most of a label, are no part of a longer one, and do not only repeat the title.
        labelled: The places of their tokens.
    """

    def __init__(
        self,
        index: TableIndex,
        sentence: LinkedSentence,
        weights: Weights,
        carried: Sequence[Sequence[Match]] = ((), ()),
    ) -> None:
        self.index, self.sentence, self.weights = index, sentence, weights
        self.matches = [
            heapq.nlargest(_MOST_MATCHES, found, key=lambda one: one.coverage + one.mass)
            for found in sentence.matches
        ]
        self.features = {one: self._features(one, axis) for axis in AXES for one in self.matches[axis]}
        self.clear = [
            sorted((one for one in found if self._is_clear(one)), key=lambda one: one.places)
            for found in self.matches
        ]
        self.labelled = {at for found in self.clear for one in found for at in one.places}
        self._carried = {one: "carried" for found in carried for one in found}
        self.features |= {one: _own_features(one) for one in self._carried}
        self._values = {one: self.weigh(features) for one, features in self.features.items()}
        self._by_text: list[dict[str, list[Match]]] = [collections.defaultdict(list) for _ in AXES]
        for axis in AXES:
            for match in (*self.matches[axis], *carried[axis]):
                for text in match.texts:
                    self._by_text[axis][text].append(match)
        self._likely = [self._likely_lines(axis, (*self.matches[axis], *carried[axis])) for axis in AXES]

    def weigh(self, features: Features) -> float:
        return sum(self.weights[name] * value for name, value in features)

    def zones(self, zone_of: Callable[[Match], str | None]) -> Zones:
        """The zone of each match. One that has none is left out."""
        return self._carried | {
            one: zone for found in self.matches for one in found if (zone := zone_of(one))
        }

    def naming(self, axis: int, line: int, text: str, zones: Zones) -> tuple[float, Match | None]:
        """The score of one of a line's labels, and the match that gives it, if any does better than none."""
        best, found = self.weights.get(self.index.lines[axis].absence(line, text), 0.0), None
        for match in self._by_text[axis].get(text, ()):
            if match in zones and line in match.lines:
                score = self._values[match] + self.weights[zones[match]]
                best, found = (score, match) if score > best else (best, found)
        return best, found

    def line_score(self, axis: int, line: int, zones: Zones) -> float:
        lines = self.index.lines[axis]
        named = sum(self.naming(axis, line, text, zones)[0] for text in lines.texts(line))
        return named + sum(self.weights[trait] for trait in lines.traits(line))

    def line_features(self, axis: int, line: int, zones: Zones) -> Iterator[tuple[str, float]]:
        """What `line_score` weighs."""
        lines = self.index.lines[axis]
        yield from ((trait, 1.0) for trait in lines.traits(line))
        for text in lines.texts(line):
            if match := self.naming(axis, line, text, zones)[1]:
                yield from (*self.features[match], (zones[match], 1.0))
            elif absence := lines.absence(line, text):
                yield absence, 1.0

    def lines(self, axis: int, zones: Zones, also: Iterable[int] = ()) -> dict[int, float]:
        """The score of each line that the sentence could mean, the best first."""
        scores = {line: self.line_score(axis, line, zones) for line in (*self._likely[axis], *also)}
        return dict(sorted(scores.items(), key=lambda pair: -pair[1]))

    def cells(self, zones: Zones, also: Sequence[Observation] = ()) -> list[Scored]:
        """The cells where the best rows and columns cross, and any others that are given, the best first."""
        rows, columns = (self.lines(axis, zones, (value.line(axis) for value in also)) for axis in AXES)
        found = {value.position: value for value in also}
        at, most = self.index.at, _BEST_LINES**2 // max(min(len(columns), _BEST_LINES), 1)
        for row in list(rows)[:most]:
            found |= {
                (row, column): at[row, column]
                for column in list(columns)[:_BEST_LINES]
                if (row, column) in at
            }
        scored = (Scored(rows[value.row] + columns[value.column], value) for value in found.values())
        return sorted(scored, key=lambda one: -one.score)

    def used(self, value: Observation) -> Iterator[tuple[int, Match]]:
        """The axis of each match of one of a value's labels, carried ones too, and the match."""
        for axis in AXES:
            line = value.line(axis)
            for text in self.index.lines[axis].texts(line):
                yield from ((axis, one) for one in self._by_text[axis].get(text, ()) if line in one.lines)

    def _features(self, match: Match, axis: int) -> Features:
        places = set(match.places)

        def is_shadowed(others: Iterable[Match]) -> bool:
            return any(
                places.issubset(other.places)
                and (
                    (other.is_exact and not match.is_exact)
                    or (len(other.places) > len(places) and other.coverage >= 0.7 * match.coverage)
                )
                and not (other.is_exact and match.texts <= other.texts)
                for other in others
            )

        flags = {
            "shadowed": is_shadowed(self.matches[axis]),
            "other_axis": is_shadowed(self.matches[1 - axis]),
            "polarity": self._differs_in_polarity(match),
            "echo": places <= self.sentence.bindings[ROWS].echoes,
        }
        return [*_own_features(match), *((name, 1.0) for name, is_so in flags.items() if is_so)]

    def _differs_in_polarity(self, match: Match) -> bool:
        """Whether a label has a word such as "not" and its match has none, or the other way round."""
        tokens, first = self.sentence.tokens, match.places[0]
        is_negative = any(map(self.index.is_negative, match.texts))
        reach = _NEGATION_REACH if is_negative else 1
        return not match.is_exact * is_negative and is_negative != any(
            "negation" in one.cues
            for one in tokens[max(first - reach, 0) : match.places[-1] + 1 + reach // 2]
        )

    def _is_clear(self, match: Match) -> bool:
        return match.coverage >= _CLEAR and len(self.features[match]) == len(_own_features(match))

    def _likely_lines(self, axis: int, matches: Iterable[Match]) -> list[int]:
        """The lines with most of the sentence's words, and those that it would mean if it named none."""
        lines, gains = self.index.lines[axis], collections.Counter[int]()
        if len(lines.headings) <= _MOST_LINES:
            return list(lines.headings)
        for match in matches:
            gain = max(self._values[match], 0) + 1
            gains.update(dict.fromkeys(match.lines, gain))
        for line in lines.defaults:
            gains[line] += 0.5
        return [line for line, _ in gains.most_common(_MOST_LINES)]


def _own_features(match: Match) -> Features:
    return [
        ("named", 1.0),
        ("coverage", match.coverage),
        ("mass", math.log1p(match.mass)),
        ("exact", match.is_exact),
    ]
