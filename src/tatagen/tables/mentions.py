"""Where a sentence names a table's rows and columns."""

import collections
import dataclasses
from collections.abc import Callable, Collection, Mapping, Sequence

from tatagen.tables.headings import Heading
from tatagen.tables.tokens import Token

_TOTAL = "<total>"
# A term that this many headings share tells none of them apart, and would make large tables slow.
_MOST_SHARERS = 24
_LONGEST_GAP = 3
# A word of the title is in most sentences, whichever row they are about.
_TITLE_WEIGHT = 0.4
_SECTION_WEIGHT = 0.5
_CLEAR = 0.45


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Mention:
    """Tokens that name a row or a column.

    Attributes:
        lines: The rows or columns that the words fit equally well, as "urban" may fit two rows.
        places: The indices of the tokens, in order.
        strength: How much of what sets the heading apart is there, from 0 to 1.
    """

    lines: frozenset[int]
    places: tuple[int, ...]
    strength: float

    @property
    def is_clear(self) -> bool:
        return self.strength >= _CLEAR


class Labels:
    """The headings of one axis, by the terms that tell them apart."""

    def __init__(
        self, headings: Mapping[int, Heading], tokens_of: Callable[[str], list[Token]], title: Collection[str]
    ) -> None:
        self.headings = headings
        terms = {line: _weighted_terms(heading, tokens_of) for line, heading in headings.items()}
        sharers = collections.Counter(term for found in terms.values() for term in found)
        self._weights: dict[str, dict[int, float]] = {}
        self.nameable: set[int] = set()
        for line, found in terms.items():
            weights = {
                term: weight / sharers[term] ** 0.5 * (_TITLE_WEIGHT if term in title else 1)
                for term, weight in found.items()
                if sharers[term] < min(len(headings), _MOST_SHARERS)
            }
            # "Total" and "overall" stand in for the label, and are not more of it.
            whole = sum(weight for term, weight in weights.items() if term != _TOTAL)
            for term, weight in weights.items():
                self._weights.setdefault(term, {})[line] = weight / whole if term != _TOTAL else _CLEAR
                self.nameable.add(line)

    def mentions(self, tokens: Sequence[Token], skipped: Collection[int] = ()) -> list[Mention]:
        """The mentions among a sentence's tokens, in order. Tokens at `skipped` name nothing."""
        hits: dict[int, list[tuple[int, str]]] = {}
        for place, token in enumerate(tokens):
            if place not in skipped:
                for term in (*token.terms, _TOTAL) if "total" in token.cues else token.terms:
                    for line in self._weights.get(term, ()):
                        hits.setdefault(line, []).append((place, term))
        fits: dict[tuple[int, ...], dict[int, float]] = {}
        for line, found in hits.items():
            anywhere = self._covered(line, found)
            for run in _runs(found):
                places = tuple(dict.fromkeys(place for place, _ in run))
                fits.setdefault(places, {})[line] = (self._covered(line, run) + anywhere) / 2
        mentions = []
        for places, lines in fits.items():
            best = max(lines.values())
            chosen = frozenset(line for line, strength in lines.items() if strength >= 0.8 * best)
            mentions.append(Mention(lines=chosen, places=places, strength=min(best, 1.0)))
        return sorted(_without_fragments(mentions), key=lambda mention: mention.places)

    def _covered(self, line: int, hits: Sequence[tuple[int, str]]) -> float:
        return sum(self._weights[term][line] for term in dict.fromkeys(term for _, term in hits))


def _weighted_terms(heading: Heading, tokens_of: Callable[[str], list[Token]]) -> dict[str, float]:
    terms = {term: _SECTION_WEIGHT for token in tokens_of(heading.section) for term in token.terms}
    for token in (token for label in heading.labels for token in tokens_of(label)):
        # A year alone names a survey, whatever its initials.
        is_year = token.number is not None and token.number.readings[0] == heading.year
        terms |= dict.fromkeys(token.terms, 3.0 if is_year else 1.0)
    return terms | {_TOTAL: 1.0} if heading.is_total else terms


def _runs(hits: Sequence[tuple[int, str]]) -> list[list[tuple[int, str]]]:
    """Hits that are close together. A term that comes again starts another mention."""
    runs: list[list[tuple[int, str]]] = []
    for place, term in hits:
        if not runs or place - runs[-1][-1][0] > _LONGEST_GAP or any(term == seen for _, seen in runs[-1]):
            runs.append([])
        runs[-1].append((place, term))
    return runs


def _without_fragments(mentions: Sequence[Mention]) -> list[Mention]:
    """In "North Eastern", the word "Eastern" does not name the row "Eastern"."""
    covering: dict[int, list[Mention]] = {}
    for mention in mentions:
        for place in mention.places:
            covering.setdefault(place, []).append(mention)

    def is_fragment(mention: Mention) -> bool:
        places = set(mention.places)
        return any(
            places < set(other.places) and other.strength >= 0.7 * mention.strength
            for other in covering[mention.places[0]]
        )

    return [mention for mention in mentions if not is_fragment(mention)]
