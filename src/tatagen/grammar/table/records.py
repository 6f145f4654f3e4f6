"""Headings for a table whose rows are records: which columns name a row, and which are not data."""

import dataclasses
import itertools
import re

from tatagen.grammar.table.label_words import LabelWords, words_of
from tatagen.tables.cells import cell_amount
from tatagen.tables.headings import Heading, Headings, is_blank, label_text, read_headings
from tatagen.tables.lexicon import label_lexicon
from tatagen.tables.numbers import is_year
from tatagen.tables.table import Table

_MOST_LABELS = 4
_SPAN = re.compile(r"((?:19|20)\d\d)\s?[-\u2013]\s?(\d\d|\d{4})")


def record_headings(table: Table, words: LabelWords) -> Headings:
    """The table's headings, less its columns of years, identifiers and words.

    Where the rows' own labels do not tell them apart, columns of years and words join those labels.
    """
    headings = read_headings(table)
    rows, columns = dict(headings.rows), dict(headings.columns)
    has_answers = sum(words.is_only("answers", "".join(one.labels[-1:])) for one in columns.values()) > 1
    for column, heading in headings.columns.items():
        name = heading.labels[-1] if heading.labels else ""
        # Beside "Yes", "No" is an answer and not a number.
        if words.is_only("identifiers", name) and not (has_answers and words.is_only("answers", name)):
            del columns[column]
        elif len(columns) > 1 and _holds_labels(table, rows, column, words.found("dates", name)):
            del columns[column]
            names = {(row.section, row.labels) for row in rows.values()}
            if len(names) < len(rows):
                rows = {
                    index: _with_label(row, label_text(table.grid[index][column]))
                    for index, row in rows.items()
                }
    # Ranks follow from the other columns, so are stated only where there is nothing else.
    columns = {line: heading for line, heading in columns.items() if not is_rank(heading, words)} or columns
    return Headings(
        rows=_without_asides(_with_summaries(rows, words), words), columns=_with_summaries(columns, words)
    )


def is_rank(heading: Heading, words: LabelWords) -> bool:
    """True of "World rank" and "Position", whose lowest number is the highest. Not of "Cash position"."""
    name = heading.labels[-1] if heading.labels else ""
    if re.search(r"(?<!\d)\d{1,3}$", name):
        return False
    return words.is_only("positions", name) or not words.of("ranks").isdisjoint(words_of(name)[-1:])


def starts_as_a_total(heading: Heading) -> bool:
    """As "Total sales" and "All regions" do, but also "Total fertility rate"."""
    names = words_of(" ".join(heading.labels))
    entry = label_lexicon().entry_at(names, 0) if names else None
    return entry is not None and "total" in entry.cues


def is_plain_total(heading: Heading) -> bool:
    """A reader expects "Total" to be left out of a ranking, but may miss that "Any method" is."""
    words = words_of(" ".join(heading.labels))
    entries = (label_lexicon().entry_at(words, index) for index in range(len(words)))
    return not any(entry and "any" in entry.cues for entry in entries)


def _with_summaries(headings: dict[int, Heading], words: LabelWords) -> dict[int, Heading]:
    """Marks as totals "All regions", a closing "Mean" and "Max", and "2020-2022" beside its years."""
    names = {line: " ".join(heading.labels) for line, heading in headings.items()}
    parts = [line for line, heading in headings.items() if not heading.is_total]
    closing = list(itertools.takewhile(lambda line: words.is_only("statistics", names[line]), parts[::-1]))
    # Alone, Max and Min may be people.
    is_person = len(closing) == 1 and words_of(names[closing[0]]) in (("max",), ("min",))
    found = set() if is_person else set(closing)
    years = {int(name) for name in names.values() if len(name) == 4 and name.isdecimal()}
    kinds = words.of("places") | words.of("dimensions")
    for line in parts:
        span, pair = _SPAN.fullmatch(names[line]), words_of(names[line])
        is_span = span and {int(span[1]), int(span[1][: 4 - len(span[2])] + span[2])} <= years
        is_kind = len(pair) == 2 and pair[1].endswith("s") and not kinds.isdisjoint((pair[1], pair[1][:-1]))
        if is_span or (is_kind and starts_as_a_total(headings[line])):
            found.add(line)
    if len(parts) - len(found) < 2:
        return headings
    return {
        line: dataclasses.replace(heading, is_total=True) if line in found else heading
        for line, heading in headings.items()
    }


def _holds_labels(table: Table, rows: dict[int, Heading], column: int, is_dated: object) -> bool:
    cells = (cell for row in rows if not is_blank(cell := table.grid[row][column]))
    if is_dated:
        return all((amount := cell_amount(cell)) is None or is_year(amount) for cell in cells)
    return all(isinstance(cell, str) and cell_amount(cell) is None and "%" not in cell for cell in cells)


def _with_label(heading: Heading, label: str) -> Heading:
    if not label or len(heading.labels) >= _MOST_LABELS:
        return heading
    return dataclasses.replace(heading, labels=(*heading.labels, label))


def _without_asides(rows: dict[int, Heading], words: LabelWords) -> dict[int, Heading]:
    """In "Kenya, Nairobi" and "1, Kenya", one label names the row and the other does not divide it."""
    parts = [row.labels for row in rows.values() if not row.is_total]
    if len(parts) < 2 or any(len(labels) != 2 for labels in parts):
        return rows
    outer, inner = ({labels[level] for labels in parts} for level in (0, 1))
    if len(outer) < len(parts):
        return rows
    is_numbered = all(_is_serial(label, words) for label in outer) and len(inner) == len(parts)
    kept = slice(1, 2) if is_numbered else slice(1)
    return {
        index: row if row.is_total else dataclasses.replace(row, labels=row.labels[kept])
        for index, row in rows.items()
    }


def _is_serial(label: str, words: LabelWords) -> bool:
    """As "3", "Rank 3" and "ID 1003" are."""
    name, _, number = label.rpartition(" ")
    if not name:
        return number.isdecimal() and len(number) < 4
    return number.isdecimal() and any(
        words.is_only(kind, name) for kind in ("identifiers", "ranks", "positions")
    )
