"""One self-contained HTML page of tables, with texts whose numbers point at their cells."""

import base64
import dataclasses
import functools
import hashlib
import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tatagen.claims.binding import Fit
from tatagen.claims.links import Link
from tatagen.errors import InputError
from tatagen.language.languages import languages
from tatagen.report.parts import Part, Plot
from tatagen.report.table_view import TableView
from tatagen.tables import Example
from tatagen.tables.observations import Position

_FILES = Path(__file__).parent


@dataclasses.dataclass(frozen=True)
class Span:
    """A number in a text, and the cells behind it.

    Attributes:
        start: Where it starts in the text, in code points.
        end: Where it ends.
        cells: Each (row, column) in the table's grid, from 0. A number with none is unsupported,
            unless it is `in_title`.
        in_title: Whether it comes from the table's title or unit.
        doubt: What is wrong with a number that has a cell, such as standing with another row's label.
    """

    start: int
    end: int
    cells: Sequence[tuple[int, int]] = ()
    in_title: bool = False
    doubt: str = ""


@dataclasses.dataclass(frozen=True)
class Text:
    """A text about a table, its language's code, its numbers, and a remark in English to show under it."""

    text: str
    language: str
    numbers: Sequence[Span] = ()
    note: str = ""


@dataclasses.dataclass(frozen=True)
class Section:
    """A table and the texts about it."""

    example: Example
    texts: Sequence[Text]


def spans_of(links: Iterable[Link]) -> list[Span]:
    """The spans for what `link_numbers` found in a text."""
    return [
        Span(
            link.number.start,
            link.number.end,
            (link.cell,) if link.cell else link.operands,
            in_title=link.source == "title",
            doubt="given another row's or column's label" if link.fit is Fit.WRONG else "",
        )
        for link in links
    ]


def render_page(sections: Sequence[Section], parts: Sequence[Part] = ()) -> str:
    """The page, with a report's parts before its tables. It loads nothing, and escapes what it shows.

    Raises:
        InputError: A span is outside its text, overlaps another, or names a cell that the table lacks.
    """
    views = [_section(f"t{number}", section) for number, section in enumerate(sections, 1)]
    kinds = {piece["kind"] for view in views for text in view["texts"] for piece in text["pieces"]}
    style, script = ((_FILES / name).read_text("utf-8") for name in ("page.css", "page.js"))
    return _template().render(
        title="Report" if parts else views[0]["title"] if len(views) == 1 else f"{len(views)} tables",
        parts=[(part, _image(part)) for part in parts],
        sections=views,
        kinds=kinds,
        style=style,
        script=script,
        policy=f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(script)}"
        + "; img-src data:" * bool(parts),
    )


@functools.cache
def _template() -> Any:
    # Commands import this module whichever format they print, and Jinja2 takes a while to load.
    import jinja2

    environment = jinja2.Environment(
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    return environment.from_string((_FILES / "page.html").read_text("utf-8"))


def _image(part: Part) -> str:
    return (
        f"data:image/svg+xml;base64,{base64.b64encode(part.svg).decode()}" if isinstance(part, Plot) else ""
    )


def _hash(content: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"


def _section(name: str, section: Section) -> dict[str, Any]:
    example, view = section.example, TableView(section.example.table)
    texts = [
        {
            "pieces": list(_pieces(name, text, view, example.id)),
            "language": text.language if text.language in languages() else "",
            "direction": _direction(text.text, text.language),
            "note": text.note,
        }
        for text in section.texts
    ]
    cited = {view.shown_at(cell) for text in section.texts for span in text.numbers for cell in span.cells}
    return {
        "name": name,
        "id": example.id,
        "title": example.table.title or example.id,
        "unit": example.table.unit,
        "language": example.language if example.language in languages() else "",
        "direction": _direction(" ".join(cell.text for row in view.rows[:20] for cell in row[:20])),
        "head": view.rows[: view.header_rows],
        "body": view.rows[view.header_rows :],
        "ids": {cell: _cell_id(name, cell) for cell in cited},
        "texts": texts,
    }


def _pieces(name: str, text: Text, view: TableView, table_id: str) -> Iterator[dict[str, Any]]:
    """A text as runs of plain words and numbers."""
    done, starts = 0, {span.start for span in text.numbers}
    for span in sorted(text.numbers, key=lambda span: span.start):
        if not done <= span.start < span.end <= len(text.text) or not all(map(view.has, span.cells)):
            raise InputError(
                f"{table_id}: {span} overlaps another, or is outside its text or table. "
                "Give offsets into the text, and cells of the table's grid from 0."
            )
        yield {"kind": "words", "text": text.text[done : span.start]}
        targets = [_cell_id(name, view.shown_at(cell)) for cell in span.cells]
        sources = [view.describe(cell) for cell in span.cells]
        if span.in_title:
            targets, sources = [*targets, f"{name}-caption"], [*sources, "In the title or unit"]
        kind = "unsupported" if not targets else "doubtful" if span.doubt else "supported"
        # A mark goes after the percent sign, rather than between it and its number.
        takes_sign = kind != "supported" and text.text.startswith(("%", "٪"), span.end)
        done = span.end + (takes_sign and span.end not in starts)
        yield {
            "kind": kind,
            "text": text.text[span.start : done],
            "targets": targets,
            "source": "; ".join(sources),
            "doubt": span.doubt,
        }
    yield {"kind": "words", "text": text.text[done:]}


def _cell_id(name: str, cell: Position) -> str:
    return f"{name}-r{cell[0]}-c{cell[1]}"


def _direction(text: str, language: str = "") -> str:
    """That of its language, or else of most of its letters. The first may be a label's, in another script."""
    if language in languages():
        return "rtl" if language == "ar" else "ltr"
    classes = [unicodedata.bidirectional(character) for character in text[:2000]]
    return "rtl" if classes.count("AL") + classes.count("R") > classes.count("L") else "ltr"
