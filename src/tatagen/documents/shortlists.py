"""Which tables a sentence may be about, by its own words, then its paragraph's and its headings'."""

import dataclasses
from collections.abc import Iterable, Iterator, Sequence

from tatagen.documents.document import Passage
from tatagen.documents.vocabulary import TableVocabulary

# Less than the weight of any term, so one more shared word is enough to prefer a table.
_MARGIN = 0.45
# Among more tables than these, one would support a word by chance; or a number.
FEW_TIED, MOST_TIED = 8, 32
_MOST_RUNNERS_UP = 2
_NEIGHBOURS = 12

Scores = Sequence[float]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Shortlist:
    """The tables that a sentence may be about, by their places in the list of tables.

    Attributes:
        apt: Those that it is most plainly about, and equally so.
        runners_up: Those that have fewer of its words. One may support it if the apt ones cannot judge it.
        headed: Those runners-up that its heading prefers to the apt ones.
        terms: The sentence's own terms.
        is_related: Whether it shares any of them with a table.
    """

    apt: Sequence[int]
    runners_up: Sequence[int]
    headed: Sequence[int]
    terms: frozenset[str]
    is_related: bool

    @property
    def worth_checking(self) -> Sequence[int]:
        return [*self.apt, *self.runners_up] if len(self.apt) <= MOST_TIED else []


def headings_over(passages: Sequence[Passage]) -> Iterator[list[str]]:
    """For each passage, the headings that it stands under, innermost first. A list's lead-in is one too."""
    headings: list[Passage] = []
    lead_in: list[str] = []
    for passage in passages:
        if passage.role == "heading":
            headings = [one for one in headings if one.level < passage.level]
        yield [*lead_in * (passage.role == "item"), *(one.text for one in reversed(headings))]
        if passage.role == "heading":
            headings, lead_in = [*headings, passage], []
        elif passage.role == "paragraph":
            lead_in = [passage.text.rpartition(". ")[2]]


def shortlists(sentences: Sequence[str], headings: Sequence[str], words: TableVocabulary) -> list[Shortlist]:
    """A shortlist for each sentence of a paragraph."""
    terms = list(map(words.terms_of, sentences))
    scores = list(map(words.aptness, terms))
    above = [words.aptness(words.terms_of(heading)) for heading in headings]
    found = []
    for at, own in enumerate(scores):
        tied = _narrowed(range(words.size), [own])
        by_paragraph = _narrowed(tied, reversed(scores[max(at - _NEIGHBOURS, 0) : at]))
        by_heading = _narrowed(tied, above)
        # Where the sentences before it and its heading disagree, either may be right.
        apt = sorted({*by_paragraph} & {*by_heading} or {*by_paragraph, *by_heading})
        if {*by_paragraph} & {*by_heading}:
            apt = _narrowed(apt, scores[at + 1 : at + _NEIGHBOURS])
        best = max(own)
        rest = [table for table, score in enumerate(own) if best / 2 <= score < best - _MARGIN]
        preferred = _narrowed([*apt, *rest], above)
        headed = _few(_narrowed(preferred, [own])) if {*apt}.isdisjoint(preferred) else []
        runners_up = headed or _few(_narrowed([table for table in rest if table in preferred], [own]))
        found.append(
            Shortlist(apt=apt, runners_up=runners_up, headed=headed, terms=terms[at], is_related=best > 0)
        )
    return found


def _narrowed(tables: Iterable[int], contexts: Iterable[Scores]) -> list[int]:
    """The tables that are left when each context in turn keeps those that fit it best."""
    kept = list(tables)
    for scores in contexts:
        best = max((scores[table] for table in kept), default=0)
        kept = [table for table in kept if scores[table] >= best - _MARGIN]
    return kept


def _few(tables: list[int]) -> list[int]:
    return tables if len(tables) <= _MOST_RUNNERS_UP else []
