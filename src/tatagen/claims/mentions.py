"""Where a sentence names a table's categories, in their own words or nearly."""

import collections
import dataclasses
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence, Set

from tatagen.language.tokens import Token
from tatagen.tables.observations import Category, Headings

_TOTAL, _BOUNDS = "<total>", {"over": "<over>", "under": "<under>"}
# A term that this many categories share tells none of them apart, and would make large tables slow.
_MOST_SHARERS = 24
# In tokens, between two words of a label; and where those between are nearly all words such as "of the".
_LONGEST_GAP, _LONGEST_LOOSE_GAP = 3, 5
COMPARING = frozenset({"highest", "lowest", "more", "less"})
# A word of the title is in most sentences, whichever row they are about. "Rate" is often left out.
_LIGHT_WEIGHT, _ASIDE_WEIGHT = 0.4, 0.4
_CLEAR, _MOST, _ALL, _BOUND = 0.45, 0.7, 0.99, 0.3


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Mention:
    """Tokens that name a category.

    Attributes:
        lines: The rows or columns that have it, or have any that the words fit equally well.
        places: The indices of the tokens, in order.
        strength: How much of what sets the category apart is there, from 0 to 1.
    """

    lines: frozenset[int]
    places: tuple[int, ...]
    strength: float

    @property
    def is_clear(self) -> bool:
        return self.strength >= _CLEAR


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True, eq=False)
class LabelMatch:
    """Tokens that have some of a category's words, however few.

    Attributes:
        texts: The category, or all that a quotation names.
        lines: The rows or columns that have it.
        places: The indices of the tokens, in order.
        coverage: How much of what sets the category apart is there, from 0 to 1.
        mass: How telling those words are, with 1 for each that no other category has.
        is_exact: Whether they are its label word for word.
        is_outdone: Whether the sentence has more of another label, which has all these words.
    """

    texts: Set[str]
    lines: Set[int]
    places: tuple[int, ...]
    coverage: float
    mass: float
    is_exact: bool = False
    is_outdone: bool = False


class Labels:
    """The categories of one axis, by the terms that tell them apart.

    Attributes:
        headings: The axis's headings.
        terms: The terms of each line's labels.
        shared: The labels that every line has.
        masses: How telling each category's words are together, which is 0 if none sets it apart.
        nameable: The lines that some word sets apart from another.
        implied: The lines that a sentence means if it names none: the totals, or the only line of quantities.
    """

    def __init__(
        self,
        headings: Headings,
        quantities: Collection[int],
        tokens_of: Callable[[str], list[Token]],
        title: Collection[str],
        generic: Collection[str],
    ) -> None:
        self.headings, self._tokens_of = headings, tokens_of
        self._lines: dict[str, set[int]] = collections.defaultdict(set)
        terms: dict[str, dict[str, float]] = {}
        self.terms: dict[int, set[str]] = {}
        for line, heading in headings.items():
            for step in heading.categories:
                self._lines[step.text].add(line)
                if step.text not in terms:
                    terms[step.text] = _weighted_terms(step, tokens_of)
            self.terms[line] = {term for step in heading.categories for term in terms[step.text]}
        holders = collections.Counter(term for found in self.terms.values() for term in found)
        sharers = collections.Counter(term for found in terms.values() for term in found)
        self._weights: dict[str, dict[str, float]] = collections.defaultdict(dict)
        self.nameable: set[int] = set()
        self.shared = {text for text, lines in self._lines.items() if len(lines) == len(headings)}
        self.masses: dict[str, float] = {_TOTAL: 1.0}
        for text, found in terms.items():
            weights = {
                term: weight
                / sharers[term] ** 0.5
                * (_LIGHT_WEIGHT if term in title or term in generic else 1)
                for term, weight in found.items()
                if holders[term] < len(headings) and sharers[term] < _MOST_SHARERS
            }
            # A bound adds to a label's strength, and the lack of one takes nothing from it.
            whole = sum(weight for term, weight in weights.items() if term not in _BOUNDS.values())
            for term, weight in weights.items() if whole else ():
                self._weights[term][text] = _BOUND if term in _BOUNDS.values() else weight / whole
            self.masses[text] = whole
            self.nameable.update(self._lines[text] if whole else ())
        # "Total" and "overall" stand in for the label of any total.
        if totals := {line for line, heading in headings.items() if heading.is_total}:
            self._lines[_TOTAL], self._weights[_TOTAL] = totals, {_TOTAL: _CLEAR}
        self.implied = self.broadest(totals or quantities) if totals or len(quantities) == 1 else []

    def terms_of(self, label: str) -> set[str]:
        return {term for token in self._tokens_of(label) for term in token.terms}

    def broadest(self, lines: Iterable[int]) -> list[int]:
        """The lines with the fewest labels, in order, as a region's own row has beside its parts."""
        depths = {line: len(self.headings[line].path) for line in sorted(lines)}
        least = min(depths.values(), default=0)
        return [line for line, depth in depths.items() if depth == least]

    def mentions(
        self, tokens: Sequence[Token], exact: Sequence[Mention], skipped: Collection[int]
    ) -> list[Mention]:
        """The mentions among a sentence's tokens, in order.

        Args:
            tokens: The sentence.
            exact: Its labels, word for word. The "Total" of “Total wanted” names no other line, so one of
                these that is on the other axis, and has no lines, only hides its tokens.
            skipped: The places of tokens that name nothing.
        """
        hits = self._hits(tokens, skipped)
        fits: dict[tuple[int, ...], dict[str, float]] = collections.defaultdict(dict)
        quoted = {mention.lines for mention in exact}
        for text, found in hits.items():
            if text != _TOTAL and frozenset(self._lines[text]) in quoted:
                continue  # Beside "Fifth", "fifteen" is not that label again.
            anywhere = self._covered(text, found)
            for run in _runs(found, tokens):
                fits[tuple(dict.fromkeys(place for place, _ in run))][text] = (
                    self._covered(text, run) + anywhere
                ) / 2
        taken = {place for mention in exact for place in mention.places}
        mentions = [mention for mention in exact if mention.lines]
        for places, texts in fits.items():
            is_comparing = len(places) == 1 and tokens[places[0]].cues & {*COMPARING, "rise", "fall"}
            if is_comparing and (max(texts.values()) < _MOST or any(quoted)):
                continue  # The "more" of "more likely" does not name "4 or more".
            is_other_total = _TOTAL in texts and any(one.places == places and not one.lines for one in exact)
            # "Physical, sexual or emotional" may be a label of its own, though each of its words is one.
            is_compound = (
                len(places) > 2
                and max(texts.values()) > _ALL
                and not any(one.places == places for one in exact)
            )
            if is_other_total or is_compound or not taken.issuperset(places):
                best = max(texts.values())
                chosen = (self._lines[text] for text, strength in texts.items() if strength >= 0.8 * best)
                mentions.append(
                    Mention(lines=frozenset().union(*chosen), places=places, strength=min(best, 1.0))
                )
        return sorted(_without_fragments(mentions), key=lambda mention: mention.places)

    def matches(self, tokens: Sequence[Token], skipped: Collection[int]) -> Iterator[LabelMatch]:
        """Each run of tokens that has words of a category."""
        hits = self._hits(tokens, skipped)
        terms = {text: frozenset(term for _, term in found) for text, found in hits.items() if found}
        wholes = {text: self._covered(text, hits[text]) for text in terms}
        longer = [text for text, own in terms.items() if len(own) > 1]
        for text, found in hits.items():
            rivals = [one for one in longer if self._lines[text].isdisjoint(self._lines[one])]
            anywhere, lines = self._covered(text, found), self._lines[text]
            texts = (
                {text}
                if text != _TOTAL
                else {self.headings[line].path[-1] for line in lines if self.headings[line].path}
            )
            for run in _runs(found, tokens):
                coverage = (
                    min((2 * self._covered(text, run) + anywhere) / 3, 1.0) if text != _TOTAL else _MOST
                )
                coverage = max(coverage, anywhere) if self._tells_apart(text, run, terms) else coverage
                places, own = tuple(dict.fromkeys(place for place, _ in run)), {term for _, term in run}
                # The "smoke" of "women who smoke" does not name "Men who smoke".
                is_outdone = any(
                    own < terms[one] and (own != terms[text] or anywhere < min(wholes[one], _ALL))
                    for one in rivals
                )
                yield LabelMatch(
                    texts=texts,
                    lines=lines,
                    places=places,
                    coverage=coverage,
                    mass=coverage * self.masses[text],
                    is_outdone=is_outdone,
                )

    def _tells_apart(
        self, text: str, run: Sequence[tuple[int, str]], terms: Mapping[str, frozenset[str]]
    ) -> bool:
        """Whether a run has all the words of a label that the sentence has of no other, as "women" may."""
        own = terms[text].difference(*(found for other, found in terms.items() if other != text))
        return bool(own) and own <= {term for _, term in run}

    def _hits(self, tokens: Sequence[Token], skipped: Collection[int]) -> dict[str, list[tuple[int, str]]]:
        """By category, the place and the term of each token that is among its words."""
        hits = collections.defaultdict(list)
        for place, token in enumerate(tokens):
            if place not in skipped:
                for term in (*_terms(token), _TOTAL) if "total" in token.cues else _terms(token):
                    for text in self._holders(term, token):
                        if not (token.number and token.number.hedge == "under" and text.endswith("+")):
                            hits[text].append((place, term))
        # The "non" of "non-resident" is no word of "non-employer".
        for place in (at for at, token in enumerate(tokens[:-1]) if "prefix" in token.cues):
            for text, found in hits.items():
                if not any(at == place + 1 for at, _ in found):
                    hits[text] = [hit for hit in found if hit[0] != place]
        return hits

    def _holders(self, term: str, token: Token) -> Collection[str]:
        """The categories with a token's term. Beside "<2 years", "less than 2" does not name "2 years"."""
        texts = self._weights.get(term, {})
        bound = _BOUNDS.get(token.number.hedge or "", "") if token.number else ""
        return [text for text in texts if text in self._weights.get(bound, ())] or texts

    def _covered(self, text: str, hits: Sequence[tuple[int, str]]) -> float:
        return sum(self._weights[term][text] for term in dict.fromkeys(term for _, term in hits))


def named_lines(mentions: Iterable[Mention]) -> set[int]:
    """The lines that some mentions pick out. "Urban" narrows "Women", and "Men" adds to it."""
    groups: list[set[int]] = []
    for lines in dict.fromkeys(mention.lines for mention in mentions):
        if peers := next((group for group in groups if group.isdisjoint(lines)), None):
            peers.update(lines)
        else:
            groups.append(set(lines))
    found = groups[0] if groups else set()
    for group in groups[1:]:
        found = found & group or found
    return found


def _terms(token: Token) -> tuple[str, ...]:
    """A token's terms, with any bound, so that "less than two years" names "<2 years" and not "2 years"."""
    bound = _BOUNDS.get(token.number.hedge or "") if token.number else None
    return (*token.terms, bound) if bound else token.terms


def _weighted_terms(step: Category, tokens_of: Callable[[str], list[Token]]) -> dict[str, float]:
    found: dict[str, float] = {}
    for one in tokens_of(step.text):
        # A year alone names a survey, whatever its initials. What is in brackets is seldom said.
        is_aside = 0 < step.text.rfind("(", 0, one.start) > step.text.rfind(")", 0, one.start)
        weight = 3.0 if one.number and one.number.is_year else _ASIDE_WEIGHT if is_aside else 1.0
        found |= {term: max(weight, found.get(term, 0)) for term in _terms(one)}
    return found


def _runs(hits: Sequence[tuple[int, str]], tokens: Sequence[Token]) -> list[list[tuple[int, str]]]:
    """Hits that are close together. A term that comes again starts another mention."""

    def is_far(last: int, place: int) -> bool:
        between = tokens[last + 1 : place]
        if any("than" in token.cues and not token.cues & _BOUNDS.keys() for token in between):
            return True
        words = sum(bool(token.terms) for token in between)
        return place - last > (_LONGEST_GAP if words > 1 else _LONGEST_LOOSE_GAP)

    runs: list[list[tuple[int, str]]] = []
    for place, term in hits:
        if not runs or is_far(runs[-1][-1][0], place) or any(term == seen for _, seen in runs[-1]):
            runs.append([])
        runs[-1].append((place, term))
    return runs


def _without_fragments(mentions: Sequence[Mention]) -> list[Mention]:
    """The mentions that are not part of a longer one, as "Eastern" is of "North Eastern"."""
    covering: dict[int, list[Mention]] = collections.defaultdict(list)
    for mention in mentions:
        for place in mention.places:
            covering[place].append(mention)

    def is_fragment(mention: Mention) -> bool:
        places = set(mention.places)
        return any(
            places < set(other.places) and other.strength >= 0.7 * mention.strength
            for other in covering[mention.places[0]]
        )

    return [mention for mention in mentions if not is_fragment(mention)]
