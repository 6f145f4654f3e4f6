"""One self-contained HTML page of tables, with texts whose numbers point at their cells."""

import base64
import dataclasses
from collections.abc import Iterable, Sequence
from typing import Any

from tatagen.claims.binding import Fit
from tatagen.claims.links import Link
from tatagen.language.languages import file_language
from tatagen.report.charts.drawing import Chart
from tatagen.report.direction import direction_of, table_direction
from tatagen.report.parts import Part, Plot
from tatagen.report.runs import ShownTable, runs_of
from tatagen.report.templates import render, table_context
from tatagen.tables import Example


@dataclasses.dataclass(frozen=True)
class Span:
    """A number or a claim in a text, and the cells behind it.

    Attributes:
        start: Where it starts in the text, in code points.
        end: Where it ends.
        cells: Each (row, column) in the table's grid, from 0. A number with none is unsupported,
            unless it is `in_title`.
        in_title: Whether it comes from the table's title or unit.
        doubt: What is wrong with a number that has a cell, such as standing with another row's label.
        fact: For a claim, what the table has. It is shown while the claim is pointed at.
        is_false: Whether that contradicts the claim.
        table: Which table the cells are in, from 0, where a section has several.
    """

    start: int
    end: int
    cells: Sequence[tuple[int, int]] = ()
    in_title: bool = False
    doubt: str = ""
    fact: str = ""
    is_false: bool = False
    table: int = 0


@dataclasses.dataclass(frozen=True)
class SentenceMark:
    """A sentence's span in its text, its verdict, and why it is unverified."""

    start: int
    end: int
    verdict: str
    reason: str = ""


@dataclasses.dataclass(frozen=True)
class Text:
    """A text about a table.

    Attributes:
        text: What it says.
        language: Its language's code.
        numbers: Its numbers and claims.
        note: A remark in English to show under it.
        sentences: The sentences to mark with a verdict, in order.
        role: In a document, whether it is a `paragraph`, `heading`, `item` or `footnote`.
        level: A heading's depth, from 1.
    """

    text: str
    language: str
    numbers: Sequence[Span] = ()
    note: str = ""
    sentences: Sequence[SentenceMark] = ()
    role: str = "paragraph"
    level: int = 0


@dataclasses.dataclass(frozen=True)
class Section:
    """A table and the texts about it, and any charts of what they state."""

    example: Example
    texts: Sequence[Text]
    charts: Sequence[Chart] = ()


@dataclasses.dataclass(frozen=True)
class DocumentSection:
    """A document's title, a line about it, the tables that it rests on, and its passages in order."""

    title: str
    summary: str
    examples: Sequence[Example]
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


def render_page(sections: Sequence[Section | DocumentSection], parts: Sequence[Part] = ()) -> str:
    """The page, with a report's parts before its tables. It loads nothing, and escapes what it shows.

    Raises:
        InputError: A span is outside its text, overlaps another, or names a cell that the table lacks.
    """
    views = [_section(f"t{number}", section) for number, section in enumerate(sections, 1)]
    tables = [table for view in views for table in view["tables"]]
    # Where there are several tables, what is said of a whole file comes once, before them.
    shared = dict.fromkeys(
        one for table in tables for one in table["notices"] if not one.sheet and len(tables) > 1
    )
    for table in tables:
        table["notices"] = [one for one in table["notices"] if one not in shared]
    runs = [run for view in views for text in view["texts"] for run in text["runs"]]
    kinds = {piece["kind"] for run in runs for piece in run["pieces"]}
    return render(
        "report/page.html",
        styles=["report/page.css"],
        script="report/page.js",
        has_images=bool(parts),
        title="Report" if parts else views[0]["title"] if len(views) == 1 else f"{len(views)} tables",
        parts=[(part, _image(part)) for part in parts],
        sections=views,
        notices=list(shared),
        kinds=kinds,
        verdicts={run["verdict"] for run in runs},
    )


def _image(part: Part) -> str:
    return (
        f"data:image/svg+xml;base64,{base64.b64encode(part.svg).decode()}" if isinstance(part, Plot) else ""
    )


def _section(name: str, section: Section | DocumentSection) -> dict[str, Any]:
    if isinstance(section, Section):
        tables = [ShownTable(name, section.example)]
        about = {"title": tables[0].title, "summary": "", "is_document": False, "charts": section.charts}
    else:
        tables = [ShownTable(f"{name}-{at}", example) for at, example in enumerate(section.examples, 1)]
        about = {"title": section.title, "summary": section.summary, "is_document": True, "charts": ()}
    texts = [
        {
            "runs": runs_of(text, tables),
            "language": file_language(text.language) or "",
            "direction": direction_of(text.text, text.language),
            "note": text.note,
            "role": text.role,
            "level": text.level,
        }
        for text in section.texts
    ]
    direction = table_direction(tables[0].example.table) if tables else "ltr"
    views = list(map(table_context, tables))
    return {**about, "name": name, "direction": direction, "tables": views, "texts": texts}
