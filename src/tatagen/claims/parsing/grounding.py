"""How well a sentence's words pick out each row, column and cell, by a small log-linear model.

A line's score is the sum, over its labels, of how well each is named and where. Whether a claim would then be
true plays no part.
"""

import collections
import functools
import heapq
import itertools
import json
import math
from collections.abc import Callable, Container, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from tatagen.claims.links import LinkedSentence
from tatagen.claims.mentions import COMPARING, LabelMatch
from tatagen.claims.table_index import TableIndex
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import AXES, COLUMNS, ROWS, Observation

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
Weights = Mapping[str, float]
Features = Sequence[tuple[str, float]]
Zones = Mapping[LabelMatch, str]
"""Where each match that counts stands in relation to a claim. Each zone is the name of a weight."""

_MOST_LINES, _BEST_LINES, _MOST_MATCHES = 24, 8, 40
# How much of a label makes a match clear, and how much makes it contest another.
_CLEAR, _RIVAL = 0.6, 0.3
_OTHERS = frozenset(
    {None, "other_before", "other_after", "crossed", "mispaired", "mispaired_said", "far_after"}
)
# In tokens, from a negation to the label that it belongs to.
_NEGATION_REACH = 6
# In tokens, between the labels of a list: "and in the".
_LONGEST_LINK = 4
_COMMAS, _DASHES = frozenset(",\u060c"), frozenset("-\u2013")


class Scored(NamedTuple):
    score: float
    value: Observation


@functools.cache
def shipped_weights() -> Weights:
    return dict(json.loads(WEIGHTS_FILE.read_text(encoding="utf-8"))["weights"])


class Grounding:
    """One sentence against one table. `carried` are the matches that the sentence before it used.

    Attributes:
        start: The time from which that sentence measured a change, if it did.
        ranked: The series that it ranked, if it did.
        earlier: The matches that it used, on each axis.
        matches: The sentence's matches on each axis.
        clear: Those that have most of a label, are no part of a longer one, and do not only repeat the title.
        labelled: The places of their tokens.
        members: What `peers.members` has found.
    """

    def __init__(
        self,
        index: TableIndex,
        sentence: LinkedSentence,
        weights: Weights,
        carried: Sequence[Sequence[LabelMatch]] = ((), ()),
        start: str = "",
        ranked: Series | None = None,
    ) -> None:
        self.ranked, self.earlier = ranked, carried
        self.index, self.sentence, self.weights, self.start = index, sentence, weights, start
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
        # A label is carried only if the sentence names none in its place.
        self._kept = carried = [
            [one for one in found if not any(one.lines.isdisjoint(own.lines) for own in clear)]
            for found, clear in zip(carried, self.clear, strict=True)
        ]
        self._carried = {one: "carried" for found in carried for one in found}
        self.features |= {one: _own_features(one) for one in self._carried}
        self._values = {one: self.weigh(features) for one, features in self.features.items()}
        self._by_text: list[dict[str, list[LabelMatch]]] = [collections.defaultdict(list) for _ in AXES]
        for axis in AXES:
            for match in (*self.matches[axis], *carried[axis]):
                for text in match.texts:
                    self._by_text[axis][text].append(match)
        self.members: dict[tuple[Series, LabelMatch], list[Observation]] = {}
        self._uses: dict[tuple[int, int], list[tuple[int, LabelMatch]]] = {}
        self._likely = [self._likely_lines(axis, (*self.matches[axis], *carried[axis])) for axis in AXES]

    @functools.cached_property
    def spans(self) -> set[LabelMatch]:
        """The matches of times that bound a span, as in "between 2010 and 2020"."""
        has, found = self.sentence.has_cue, set[LabelMatch]()
        for axis, clear in enumerate(self.clear):
            times = [one for one in clear if self.index.lines[axis].headings[min(one.lines)].period]
            for first, last in itertools.pairwise(times):
                is_opened = has("between", [first.places[0] - 1]) or has("start", [first.places[0] - 1])
                gap = self._gap(first, last)
                if gap.strip() in _DASHES or (is_opened and 0 < last.places[0] - first.places[-1] <= 2):
                    found |= {first, last}
        return found

    @functools.cached_property
    def lists(self) -> dict[LabelMatch, list[LabelMatch]]:
        """For each label that "and" joins to its peers, as in "in May and in June", all of them in order."""
        found: dict[LabelMatch, list[LabelMatch]] = {}
        for clear in self.clear:
            for one, other in itertools.pairwise(match for match in clear if match not in self.spans):
                between = self.sentence.tokens[one.places[-1] + 1 : other.places[0]]
                has_comma = not _COMMAS.isdisjoint(self._gap(one, other))
                is_joined = has_comma or self._has_and(one, other)
                is_close = len(between) <= _LONGEST_LINK and not any(
                    token.number or token.cues & COMPARING for token in between
                )
                if is_joined and is_close and one.lines.isdisjoint(other.lines):
                    found[other] = found.setdefault(one, [one])
                    found[other].append(other)
        # A comma alone parts more often than it lists.
        return {
            match: listed
            for match, listed in found.items()
            if len(listed) > 2
            or self.sentence.has_cue("joiner", listed[0].places[-1:])
            or self._has_and(*listed)
        }

    @functools.cached_property
    def times(self) -> set[int]:
        """The places of the tokens that clearly name a time."""
        found: set[int] = set()
        for lines, clear in zip(self.index.lines, self.clear, strict=True):
            for match in clear:
                if any(
                    one.period and one.text in match.texts for one in lines.headings[min(match.lines)].steps
                ):
                    found.update(match.places)
        return found

    def weigh(self, features: Features) -> float:
        return sum(self.weights[name] * value for name, value in features)

    def zones(self, zone_of: Callable[[LabelMatch], str | None]) -> Zones:
        """The zone of each match. One that has none is left out."""
        return self._carried | {
            one: zone for found in self.matches for one in found if (zone := zone_of(one))
        }

    def naming(self, axis: int, line: int, text: str, zones: Zones) -> tuple[float, LabelMatch | None]:
        """The score of one of a line's labels, and the match that gives it, if any does better than none."""
        best, found = self.weights.get(self.index.lines[axis].absence(line, text), 0.0), None
        for match in self._by_text[axis].get(text, ()):
            if match in zones and line in match.lines:
                score = self._values[match] + self.weights[zones[match]]
                best, found = (score, match) if score > best else (best, found)
        return best, found

    def line_features(self, axis: int, line: int, zones: Zones) -> Iterator[tuple[str, float]]:
        """What a line's score weighs."""
        lines, levels = self.index.lines[axis], self._named_levels(axis, zones)
        yield from ((trait, 1.0) for trait in lines.traits(line, levels))
        for text, absence, level in lines.parts(line):
            if match := self.naming(axis, line, text, zones)[1]:
                yield from (*self.features[match], (zones[match], 1.0))
                yield "outquoted", level in levels and not self._is_quoted(axis, line, text)
            elif absence:
                yield from ((absence, 1.0), ("overlooked", level in levels))
                yield "overlooked_among", (level in levels) * lines.crowding

    def lines(self, axis: int, zones: Zones, also: Iterable[int] = ()) -> dict[int, float]:
        """The score of each line that the sentence could mean, the best first."""
        lines, weights, levels = self.index.lines[axis], self.weights, self._named_levels(axis, zones)
        named, scores = self._by_text[axis], {}
        overlooked = weights["overlooked"] + weights["overlooked_among"] * lines.crowding
        for line in (*self._likely[axis], *also):
            score = sum(weights[trait] for trait in lines.traits(line, levels))
            for text, absence, level in lines.parts(line):
                own, match = self.naming(axis, line, text, zones) if text in named else (0.0, None)
                if match:
                    is_outquoted = level in levels and not self._is_quoted(axis, line, text)
                    score += own + weights["outquoted"] * is_outquoted
                elif absence:
                    score += weights[absence] + overlooked * (level in levels)
            scores[line] = score
        return dict(sorted(scores.items(), key=lambda pair: -pair[1]))

    def _is_quoted(self, axis: int, line: int, text: str) -> bool:
        return any(one.is_exact and line in one.lines for one in self._by_text[axis][text])

    def _named_levels(self, axis: int, zones: Zones) -> set[int]:
        """The levels of headings at which a claim quotes a label, and so overlooks the others."""
        lines = self.index.lines[axis]
        quoted = (
            one
            for one in (*self.clear[axis], *self._kept[axis])
            if one.is_exact and zones.get(one) not in _OTHERS
        )
        return {
            level for one in quoted for text, _, level in lines.parts(min(one.lines)) if text in one.texts
        }

    def cells(self, zones: Zones, also: Sequence[Observation] = ()) -> list[Scored]:
        """The cells where the best rows and columns cross, and any others that are given, the best first."""
        rows, columns = (self.lines(axis, zones, (value.line(axis) for value in also)) for axis in AXES)
        found = {value.position: value for value in also}
        at, most = self.index.at, _BEST_LINES**2 // max(min(len(columns), _BEST_LINES), 1)
        best = itertools.product(list(rows)[:most], list(columns)[:_BEST_LINES])
        found |= {cell: at[cell] for cell in best if cell in at}
        scored = (Scored(rows[value.row] + columns[value.column], value) for value in found.values())
        return sorted(scored, key=lambda one: -one.score)

    def used(self, value: Observation) -> list[tuple[int, LabelMatch]]:
        """The axis of each match of one of a value's labels, carried ones too, and the match."""
        return self._used(ROWS, value.row) + self._used(COLUMNS, value.column)

    def _used(self, axis: int, line: int) -> list[tuple[int, LabelMatch]]:
        if (axis, line) not in self._uses:
            found = (
                one
                for text in self.index.lines[axis].texts(line)
                for one in self._by_text[axis].get(text, ())
            )
            self._uses[axis, line] = [(axis, one) for one in found if line in one.lines]
        return self._uses[axis, line]

    def is_contested(self, match: LabelMatch) -> bool:
        """Whether the sentence names another line on a label's axis, so that it is not every claim's."""
        (found,) = (one for one in self.matches if match in one)
        return any(
            other.coverage > _RIVAL
            and (other.is_exact or not match.is_exact or self._is_a_rival(other))
            and other.lines.isdisjoint(match.lines)
            and set(other.places).isdisjoint(match.places)
            for other in found
        )

    def is_carried(self, match: LabelMatch) -> bool:
        return match in self._carried

    def is_named_in_full(self, value: Observation) -> bool:
        """Whether the sentence has a word of each of a value's labels that sets it apart."""
        return not self._absences(value)

    def is_dated(self, value: Observation) -> bool:
        """Whether the sentence, or the one before it, gives a value's time, if that sets it apart."""
        return "unnamed_time" not in self._absences(value)

    def _absences(self, value: Observation) -> set[str]:
        texts = {text for _, one in self.used(value) for text in one.texts}
        parts = (part for axis in AXES for part in self.index.lines[axis].parts(value.line(axis)))
        return {part.absence for part in parts if part.text not in texts} - {""}

    def coverages(self, value: Observation, ignored: Container[str] = ()) -> Iterator[float]:
        """How much the sentence has of each label that a value needs, and that no reader would assume."""
        used = self.used(value)
        for axis in AXES:
            lines, line, path = self.index.lines[axis], value.line(axis), value.heading(axis).path
            # Above a bare "Yes", the section says what a row is.
            is_bare = bool(path) and lines.absence(line, path[-1]) == "unnamed_plain"
            for text in (one for one in lines.texts(line) if one not in ignored):
                if lines.absence(line, text) in ("unnamed", "unnamed_outer" if is_bare else None):
                    yield max(
                        (one.coverage for own, one in used if own == axis and text in one.texts), default=0
                    )

    def _gap(self, one: LabelMatch, other: LabelMatch) -> str:
        """The text between two matches."""
        tokens = self.sentence.tokens
        return self.sentence.text[tokens[one.places[-1]].end : tokens[other.places[0]].start]

    def _has_and(self, one: LabelMatch, other: LabelMatch) -> bool:
        """Whether "and" stands between two matches, or is attached to the second, as it is in Arabic."""
        sentence, first = self.sentence, self.sentence.tokens[other.places[0]]
        return sentence.has_cue("joiner", range(one.places[-1] + 1, other.places[0])) or (
            self.index.evidence.lexicon.language.matches("conjoined", sentence.text[first.start : first.end])
        )

    def _is_a_rival(self, match: LabelMatch) -> bool:
        """Whether loose words name a label so plainly as to stand against one that is quoted."""
        is_a_claim = all(self.sentence.tokens[at].cues for at in match.places)
        return self._is_clear(match) and not is_a_claim

    def _features(self, match: LabelMatch, axis: int) -> Features:
        places = set(match.places)

        def is_shadowed(others: Iterable[LabelMatch]) -> bool:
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
            "outdone": match.is_outdone,
            "other_axis": is_shadowed(self.matches[1 - axis]),
            "polarity": self._differs_in_polarity(match),
            "echo": places <= self.sentence.bindings[ROWS].echoes,
        }
        return [*_own_features(match), *((name, 1.0) for name, is_so in flags.items() if is_so)]

    def _differs_in_polarity(self, match: LabelMatch) -> bool:
        """Whether a label has a word such as "not" and its match has none, or the other way round."""
        tokens, first = self.sentence.tokens, match.places[0]
        is_negative = any(map(self.index.is_negative, match.texts))
        reach = _NEGATION_REACH if is_negative else 1
        return not match.is_exact * is_negative and is_negative != any(
            "negation" in tokens[at].cues and ("prefix" not in tokens[at].cues or at + 1 in match.places)
            for at in range(max(first - reach, 0), min(match.places[-1] + 1 + reach // 2, len(tokens)))
        )

    def _is_clear(self, match: LabelMatch) -> bool:
        return match.coverage >= _CLEAR and len(self.features[match]) == len(_own_features(match))

    def _likely_lines(self, axis: int, matches: Iterable[LabelMatch]) -> list[int]:
        """The lines with most of the sentence's words, and those that it would mean if it named none."""
        lines, gains = self.index.lines[axis], collections.defaultdict[int, float](float)
        if len(lines.headings) <= _MOST_LINES:
            return list(lines.headings)
        for match in matches:
            gain = max(self._values[match], 0) + 1
            for line in match.lines:
                gains[line] += gain
        for line in lines.defaults:
            gains[line] += 0.5
        return heapq.nlargest(_MOST_LINES, gains, key=gains.__getitem__)


def _own_features(match: LabelMatch) -> Features:
    return [
        ("named", 1.0),
        ("coverage", match.coverage),
        ("mass", math.log1p(match.mass)),
        ("exact", match.is_exact),
    ]
