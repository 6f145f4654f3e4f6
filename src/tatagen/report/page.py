"""One self-contained HTML page of tables, with texts whose numbers point at their cells."""

import dataclasses
import html
from collections.abc import Sequence

from tatagen.tables import Example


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


def render_page(sections: Sequence[Section]) -> str:
    """The page."""
    return "".join(f"<p>{html.escape(text.text)}</p>" for section in sections for text in section.texts)
