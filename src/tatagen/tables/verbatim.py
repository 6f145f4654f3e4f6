"""Where a sentence repeats its table word for word: a label in quotation marks, or a run of its title."""

import bisect
import functools
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tatagen.tables.headings import label_text
from tatagen.tables.lexicon import fold
from tatagen.tables.support import Evidence
from tatagen.tables.table import Table
from tatagen.tables.tokens import Token
from tatagen.tables.values import COLUMNS, ROWS

_QUOTED = re.compile(r'[“«"]([^“”«»"]{1,300})[”»"]')
_PIECE = re.compile(r"[^\W_]+|[<>≤≥+]")
# In tokens. A shorter run, such as "among married women", may be meant as a label.
_SHORTEST_ECHO = 4
# The most punctuation between a quotation mark and the sentence's first or last token.
_MARGIN = 6

_Key = tuple[str, ...]


class Quotation(NamedTuple):
    """The places of tokens that quote the label of one row or column."""

    axis: int
    line: int
    places: tuple[int, ...]


class Verbatim:
    def __init__(self, table: Table, evidence: Evidence) -> None:
        self._table, self._evidence = table, evidence

    def quotations(self, text: str, tokens: Sequence[Token]) -> Iterator[Quotation]:
        """A label that several rows or columns have is left out."""
        starts = [token.start for token in tokens]
        for match in _QUOTED.finditer(text, max(starts[0] - _MARGIN, 0), tokens[-1].end + _MARGIN):
            places = tuple(range(*(bisect.bisect_left(starts, end) for end in match.span())))
            if places and len(owners := self._owners.get(label_key(match[1]), ())) == 1:
                yield Quotation(*next(iter(owners)), places)

    def echoes(self, text: str, tokens: Sequence[Token]) -> set[int]:
        """The places of tokens that repeat a run of the title or unit."""
        starts = (at for at, run in enumerate(_runs(text, tokens)) if run in self._caption_runs)
        return {at + step for at in starts for step in range(_SHORTEST_ECHO)}

    @functools.cached_property
    def _owners(self) -> dict[_Key, set[tuple[int, int]]]:
        """The axis and line of each way to quote a label: alone, in full, or after the top-left cell."""
        headings, owners = self._evidence.headings, dict[_Key, set[tuple[int, int]]]()
        corner = "".join(label_text(cell) for row in self._table.grid[:1] for cell in row[:1])
        for axis, lines in ((ROWS, headings.rows), (COLUMNS, headings.columns)):
            for line, heading in lines.items() if len(lines) > 1 else ():
                whole = " ".join(heading.labels)
                for name in {*heading.labels, whole, f"{heading.section} {whole}", f"{corner} {whole}"}:
                    owners.setdefault(label_key(name), set()).add((axis, line))
        return owners

    @functools.cached_property
    def _caption_runs(self) -> set[_Key]:
        captions = (self._table.title, self._table.unit)
        return {run for text in captions for run in _runs(text, self._evidence.tokens_of_label(text))}


def quoted_keys(text: str) -> set[_Key]:
    return set(map(label_key, _QUOTED.findall(text)))


def label_key(text: str) -> _Key:
    """The same for two spellings that differ only in case, accents or punctuation."""
    return tuple(_PIECE.findall(fold(text)))


def _runs(text: str, tokens: Sequence[Token]) -> Iterator[_Key]:
    words = [text[token.start : token.end].lower() for token in tokens]
    return zip(*(words[step:] for step in range(_SHORTEST_ECHO)), strict=False)
