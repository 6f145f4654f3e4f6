"""A text as the page shows it: runs of sentences, made of plain words and of links to cells."""

import collections
import itertools
from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any

from tatagen.errors import InputError
from tatagen.report.table_view import TableView
from tatagen.tables import Example
from tatagen.tables.observations import Position

if TYPE_CHECKING:
    from tatagen.report.page import Span, Text


class ShownTable:
    """A table on the page, with the `ids` of the cells that have been linked to."""

    def __init__(self, name: str, example: Example) -> None:
        self.name, self.example, self.view = name, example, TableView(example.table)
        self.title = example.table.title or example.id
        self.ids: dict[Position, str] = {}

    def link_to(self, cell: Position) -> str:
        row, column = self.view.shown_at(cell)
        return self.ids.setdefault((row, column), f"{self.name}-r{row}-c{column}")


def runs_of(text: "Text", tables: Sequence[ShownTable]) -> list[dict[str, Any]]:
    """Each marked sentence, and each stretch between two, with its verdict and its pieces."""
    spans = collections.deque(sorted(text.numbers, key=lambda span: span.start))
    _check(spans, text.text, tables)
    marks = {mark.start: mark for mark in text.sentences}
    cuts = {0, len(text.text), *marks, *(mark.end for mark in text.sentences)}
    cuts -= {at for span in spans for at in range(span.start + 1, span.end)}
    runs = []
    for start, end in itertools.pairwise(sorted(cuts)):
        own = []
        while spans and spans[0].start < end:
            own.append(spans.popleft())
        verdict, reason = (mark.verdict, mark.reason) if (mark := marks.get(start)) else ("", "")
        pieces = list(_pieces(text.text[:end], start, own, tables))
        runs.append({"verdict": verdict, "reason": reason, "pieces": pieces})
    return runs


def _check(spans: Sequence["Span"], text: str, tables: Sequence[ShownTable]) -> None:
    done = 0
    for span in spans:
        table = tables[span.table] if 0 <= span.table < len(tables) else None
        if not (
            done <= span.start < span.end <= len(text) and table and all(map(table.view.has, span.cells))
        ):
            raise InputError(
                f"{table.example.id if table else 'The page'}: {span} overlaps another, "
                "or is outside its text "
                "or table. Give offsets into the text, and cells of the table's grid from 0."
            )
        done = span.end


def _pieces(
    text: str, done: int, spans: Sequence["Span"], tables: Sequence[ShownTable]
) -> Iterator[dict[str, Any]]:
    """The text from `done` on, as plain words, numbers and claims."""
    starts = {span.start for span in spans}
    for span in spans:
        yield {"kind": "words", "text": text[done : span.start]}
        table = tables[span.table]
        targets, sources = list(map(table.link_to, span.cells)), list(map(table.view.describe, span.cells))
        if span.in_title:
            targets, sources = [*targets, f"{table.name}-caption"], [*sources, "In the title or unit"]
        kind = "unsupported" if not targets else "doubtful" if span.doubt else "supported"
        kind = "wrong" if span.is_false else kind
        # A mark goes after the percent sign, rather than between it and its number.
        takes_sign = kind != "supported" and text.startswith(("%", "٪"), span.end)
        done = span.end + (takes_sign and span.end not in starts)
        yield {
            "kind": kind,
            "text": text[span.start : done],
            "targets": targets,
            "source": "; ".join(sources),
            "doubt": span.doubt,
            "fact": span.fact,
        }
    yield {"kind": "words", "text": text[done:]}
