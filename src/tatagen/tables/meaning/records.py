"""A table whose rows are records: which columns help to name a row, and which hold no quantities."""

import dataclasses
import re

from tatagen.language.label_words import LabelWords
from tatagen.language.times import YEARS
from tatagen.language.units import scale_of
from tatagen.language.words import words_of
from tatagen.tables.layout import Layout
from tatagen.tables.observations import Category, Heading, Headings, Kind

_MOST_LABELS = 4


def record_columns(layout: Layout, words: LabelWords) -> tuple[Headings, Headings, dict[int, Kind]]:
    """The rows' headings, the columns', and the kind of each column of identifiers, years, ranks or words.

    Where the rows' own labels do not tell them apart, columns of years and words join those labels.
    """
    rows, columns, kinds = dict(layout.rows), dict(layout.columns), dict[int, Kind]()
    names = {line: "".join(heading.labels[-1:]) for line, heading in columns.items()}
    has_answers = sum(words.is_only("answers", name) for name in names.values()) > 1
    are_repeated = len({row.path for row in rows.values()}) < len(rows)
    for column, name in names.items():
        # Beside "Yes", "No" is an answer and not a number.
        if words.is_only("identifiers", name) and not (has_answers and words.is_only("answers", name)):
            kinds[column] = Kind.IDENTIFIER
        elif len(columns) - len(kinds) > 1 and (
            kind := _kind_of_labels(layout, column, bool(words.found("dates", name)), are_repeated)
        ):
            if are_repeated:
                rows = {line: _with_label(row, layout, line, column) for line, row in rows.items()}
                are_repeated = len({row.path for row in rows.values()}) < len(rows)
                del columns[column]
            else:
                kinds[column] = kind
    ranks = {line: Kind.RANK for line in columns if line not in kinds and is_rank(columns[line], words)}
    # Ranks follow from the other columns, so are stated only where there is nothing else.
    return rows, columns, kinds | ranks if len(kinds) + len(ranks) < len(columns) else kinds


def is_rank(heading: Heading, words: LabelWords) -> bool:
    """True of "World rank" and "Position", whose lowest number is the highest. Not of "Cash position"."""
    name = "".join(heading.labels[-1:])
    if re.search(r"(?<!\d)\d{1,3}$", name):
        return False
    return words.is_only("positions", name) or not words.of("ranks").isdisjoint(words_of(name)[-1:])


def without_asides(rows: Headings, words: LabelWords) -> Headings:
    """The rows with only the labels that it takes to tell them apart: Kenya, and not also Nairobi."""
    parts = [row.labels for row in rows.values() if not row.is_total]
    if len(parts) < 2 or len(depths := set(map(len, parts))) > 1 or min(depths) < 2:
        return rows
    # A label that only numbers the rows gives way to one that names them.
    is_numbered = all(_is_serial(labels[0], words) for labels in parts)
    options = [slice(1, 2)] * is_numbered + [slice(depth) for depth in range(1, min(depths))]
    kept = next((one for one in options if len({labels[one] for labels in parts}) == len(parts)), None)
    return rows | {
        line: _keeping(row, row.headers[kept]) for line, row in rows.items() if kept and not row.is_total
    }


def without_unit_labels(columns: Headings, words: LabelWords) -> Headings:
    """The columns without an inner header that only gives a scale, such as "in thousands"."""
    unit_words = frozenset().union(*map(words.of, ("scales", "units", "links", "in")))
    bare = {
        line: _keeping(one, one.headers[:-1])
        for line, one in columns.items()
        if len(one.labels) > 1
        and scale_of(one.labels[-1], words).text
        and unit_words.issuperset(words_of(one.labels[-1]))
    }
    return columns | bare if len({one.path for one in (columns | bare).values()}) == len(columns) else columns


def _keeping(heading: Heading, headers: tuple[Category, ...]) -> Heading:
    asides = tuple(one for one in heading.headers if one not in headers)
    return dataclasses.replace(heading, headers=headers, asides=asides)


def _kind_of_labels(layout: Layout, column: int, is_dated: bool, are_repeated: bool) -> Kind | None:
    """What a column holds if that is dates or words. Beside rows that need them, years need no header."""
    data = [datum for row in layout.rows if (datum := layout.data.get((row, column)))]
    are_years = [YEARS.fullmatch(one.written.removesuffix(".0")) for one in data if one.amount is not None]
    if all(are_years) and (is_dated or (are_repeated and are_years)):
        return Kind.IDENTIFIER
    return Kind.TEXT if all(one.amount is None and not one.sign for one in data) else None


def _with_label(heading: Heading, layout: Layout, row: int, column: int) -> Heading:
    datum = layout.data.get((row, column))
    if not datum or len(heading.headers) >= _MOST_LABELS:
        return heading
    label = datum.written.strip() if datum.amount is None else f"{datum.amount.normalize():f}"
    return dataclasses.replace(heading, headers=(*heading.headers, Category(label, (row, column))))


def _is_serial(label: str, words: LabelWords) -> bool:
    """Whether a label only numbers its row, as "3", "Rank 3" and "ID 1003" do."""
    name, _, number = label.rpartition(" ")
    if not name:
        return number.isdecimal() and len(number) < 4
    return number.isdecimal() and any(
        words.is_only(kind, name) for kind in ("identifiers", "ranks", "positions")
    )
