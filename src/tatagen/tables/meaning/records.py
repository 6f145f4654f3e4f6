"""A table whose rows are records: which columns help to name a row, and which hold no quantities."""

import dataclasses
import itertools
import re
from decimal import Decimal

from tatagen.language.label_words import LabelWords
from tatagen.language.times import YEARS, read_period
from tatagen.language.units import named_unit, says_percent, scale_of
from tatagen.language.words import is_within, words_of
from tatagen.tables.layout import Layout
from tatagen.tables.observations import Category, Heading, Headings, Kind

_MOST_LABELS, _LONG_RUN = 4, 30
# A spreadsheet's own numbers for the days from 1954 to 2064.
_SERIAL_DAYS = range(20_000, 60_000)


def record_columns(layout: Layout, words: LabelWords) -> tuple[Headings, Headings, dict[int, Kind]]:
    """The rows' headings, the columns', and the kind of each column of identifiers, years, ranks or words.

    Where the rows' own labels do not tell them apart, columns of years and words join those labels.
    """
    rows, columns, kinds = dict(layout.rows), dict(layout.columns), dict(layout.kinds)
    names = {line: "".join(heading.labels[-1:]) for line, heading in columns.items() if line not in kinds}
    has_answers = sum(words.is_only("answers", name) for name in names.values()) > 1
    # A sheet's reader has already taken the labels that it needs.
    are_repeated = not layout.is_sheet and len({row.path for row in rows.values()}) < len(rows)
    for column, name in names.items():
        # Beside "Yes", "No" is an answer and not a number.
        if _holds_identifiers(layout, column, name, words) and not (
            has_answers and words.is_only("answers", name)
        ):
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


def _holds_identifiers(layout: Layout, column: int, name: str, words: LabelWords) -> bool:
    """Whether a column is headed "ID" or the like, or has many different numbers, mostly in a run."""
    if words.is_only("identifiers", name) or (
        layout.is_sheet and words_of(name)[-1:] in (("code",), ("footnotes",))
    ):
        return True
    amounts = [
        datum.amount for row in layout.rows if (datum := layout.data.get((row, column))) and datum.amount
    ]
    if words.is_only("dates", name) and all(
        int(amount) in _SERIAL_DAYS for amount in amounts or [Decimal(0)]
    ):
        return True
    if len(set(amounts)) < len(amounts) or not amounts or any(amount != int(amount) for amount in amounts):
        return False
    if len(words_of(name)) == 2 and words_of(name)[1] in words.of("identifiers") and min(amounts) > 99:
        return True  # "Employee No"
    if words.of("codes").intersection(words_of(name)[-1:]) and "_" in name:
        return True
    steps = [high - low for low, high in itertools.pairwise(sorted(amounts))]
    return (
        len(steps) >= _LONG_RUN
        and 5 * steps.count(Decimal(1)) >= 4 * len(steps)
        and min(amounts) > len(amounts)
        and not words.found("measures", name)
    )


def is_rank(heading: Heading, words: LabelWords) -> bool:
    """True of "World rank" and "Position", whose lowest number is the highest. Not of "Cash position"."""
    name = "".join(heading.labels[-1:])
    if re.search(r"(?<!\d)\d{1,3}$", name):
        return False
    if words.is_only("ranks", YEARS.sub("", name).replace(" in ", " ")):
        return True
    if words.found("ranks", name) and words.is_only("positions", "".join(words_of(name)[-1:])):
        return True  # "World ranking position"
    return words.is_only("positions", name) or not words.of("ranks").isdisjoint(words_of(name)[-1:])


def without_asides(rows: Headings, words: LabelWords) -> Headings:
    """The rows with only the labels that it takes to tell them apart: Kenya, and not also Nairobi."""
    parts = [row.labels for row in rows.values() if not row.is_total]
    if (
        len(parts) > _LONG_RUN
        and len({labels[:1] for labels in parts}) == len(parts)
        and not all(labels[0][-1:].isdecimal() for labels in parts if labels)
    ):
        return {line: _keeping(row, row.headers[:1]) for line, row in rows.items()}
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
    """The columns without an inner header that is a scale, or a time's unit: "2008 ($ million)"."""
    unit_words = frozenset().union(*map(words.of, ("scales", "units", "links", "in", "currencies")))
    bare = {}
    for line, one in columns.items():
        last = "".join(one.labels[-1:])
        year = YEARS.match(last)
        time, unit = (year[0], last[year.end() :].strip(" ,")) if year else ("", last)
        is_unit = scale_of(unit, words).text or (time and (says_percent(unit) or named_unit(unit, words)))
        if is_unit and all(word in unit_words or says_percent(word) for word in words_of(unit)):
            if time:
                own = one.headers[-1]._replace(text=time, period=read_period(time, words))
                bare[line] = dataclasses.replace(
                    one, headers=(*one.headers[:-1], own), asides=(Category(unit, own.cell),)
                )
            elif len(one.labels) > 1:
                bare[line] = _keeping(one, one.headers[:-1])
    return columns | bare if len({one.path for one in (columns | bare).values()}) == len(columns) else columns


def without_dimension_names(columns: Headings, title: str, words: LabelWords) -> Headings:
    """The columns without an outer header such as "Year" over years, or the title's word over all."""
    outer = {one.labels[:1] for one in columns.values()}
    found = dict(columns)
    for line, one in columns.items():
        if len(one.labels) > 1:
            is_over_times = one.headers[1].period and words.heads("time", one.labels[0])
            is_over_all = len(outer) == 1 and words_of(one.labels[0]) and is_within(one.labels[0], title)
            found[line] = _keeping(one, one.headers[1:]) if is_over_times or is_over_all else one
    return (
        found
        if len({one.path for one in found.values()}) == len({one.path for one in columns.values()})
        else columns
    )


def _keeping(heading: Heading, headers: tuple[Category, ...]) -> Heading:
    asides = (*(one for one in heading.headers if one not in headers), *heading.asides)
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
