"""Headings for a table whose rows are records: which columns name a row, and which are not data."""

import dataclasses

from tatagen.grammar.table.label_words import LabelWords
from tatagen.tables.cells import cell_amount
from tatagen.tables.headings import Heading, Headings, is_blank, label_text, read_headings
from tatagen.tables.numbers import is_year
from tatagen.tables.table import Table

_MOST_LABELS = 4


def record_headings(table: Table, words: LabelWords) -> Headings:
    """The table's headings, less its columns of years, identifiers and words.

    Where the rows' own labels do not tell them apart, columns of years and words join those labels.
    """
    headings = read_headings(table)
    rows, columns = dict(headings.rows), dict(headings.columns)
    for column, heading in headings.columns.items():
        name = heading.labels[-1] if heading.labels else ""
        if words.is_only("identifiers", name):
            del columns[column]
        elif len(columns) > 1 and _holds_labels(table, rows, column, words.found("dates", name)):
            del columns[column]
            names = {(row.section, row.labels) for row in rows.values()}
            if len(names) < len(rows):
                rows = {
                    index: _with_label(row, label_text(table.grid[index][column]))
                    for index, row in rows.items()
                }
    return Headings(rows=_without_asides(rows), columns=columns)


def _holds_labels(table: Table, rows: dict[int, Heading], column: int, is_dated: object) -> bool:
    cells = (cell for row in rows if not is_blank(cell := table.grid[row][column]))
    if is_dated:
        return all((amount := cell_amount(cell)) is None or is_year(amount) for cell in cells)
    return all(isinstance(cell, str) and cell_amount(cell) is None and "%" not in cell for cell in cells)


def _with_label(heading: Heading, label: str) -> Heading:
    if not label or len(heading.labels) >= _MOST_LABELS:
        return heading
    return dataclasses.replace(heading, labels=(*heading.labels, label))


def _without_asides(rows: dict[int, Heading]) -> dict[int, Heading]:
    """In "Kenya, Nairobi" and "1, Kenya", one label names the row and the other does not divide it."""
    parts = [row.labels for row in rows.values() if not row.is_total]
    if len(parts) < 2 or any(len(labels) != 2 for labels in parts):
        return rows
    outer, inner = ({labels[level] for labels in parts} for level in (0, 1))
    if len(outer) < len(parts):
        return rows
    is_numbered = all(label.isdecimal() and len(label) < 4 for label in outer) and len(inner) == len(parts)
    kept = slice(1, 2) if is_numbered else slice(1)
    return {
        index: row if row.is_total else dataclasses.replace(row, labels=row.labels[kept])
        for index, row in rows.items()
    }
