"""The table that shows some groups' counts, sums or means."""

import dataclasses
import re
from collections.abc import Sequence
from decimal import Decimal

from tatagen.language.label_marks import spaced
from tatagen.language.label_words import label_words
from tatagen.language.languages import Language
from tatagen.language.units import is_currency
from tatagen.tables.flat.roles import Roles
from tatagen.tables.flat.stubs import Stub
from tatagen.tables.flat.tallies import Group
from tatagen.tables.layout import column_letter
from tatagen.tables.sheets.entries import BLANK, SheetCell, number_entry
from tatagen.tables.sheets.frame import Frame
from tatagen.tables.sheets.options import Options
from tatagen.tables.sheets.parts import TableParts
from tatagen.tables.sheets.sheet import collect
from tatagen.tables.table import Table

_ENGLISH = {
    "min": "Minimum",
    "max": "Maximum",
    "mean": "Average",
    "records": "Number of records",
    "total": "Total",
}


def word_for(name: str, language: Language) -> str:
    """A language's word for a `total`, a `mean` or the number of `records`."""
    return language.generic.get(name) or _ENGLISH[name]


def summary_table(
    parts: TableParts,
    source: Table,
    language: Language,
    keys: Sequence[Stub],
    columns: Sequence[int],
    groups: Sequence[Group],
    how: str,
    *,
    has_count: bool,
) -> Table:
    """The table of some groups of a source's rows.

    A cell's address is the range that it was worked out from.
    """
    word = word_for(how, language) if how in ("mean", "min", "max") else ""
    heads = [" ".join(parts.heads[at]) for at in columns]
    # "Average" goes before a header that names a measure, and otherwise after the title.
    are_named = not any(
        label_words().heads("value", head) or not any(map(str.isalpha, head)) for head in heads
    )
    names = [stub.name for stub in keys] or [""]
    names += [_count_name(parts.roles, language)] * has_count + [
        f"{word} {spaced(one)}" if word and are_named else one for one in heads
    ]
    rows = [list(map(SheetCell, names))]
    for group in groups:
        results = (group.tallies[at].result(how) if at in group.tallies else BLANK for at in columns)
        labels = map(SheetCell, group.labels or [word or word_for("total", language)])
        rows.append([*labels, *[number_entry(Decimal(group.size))] * has_count, *results])
    title = (
        source.title
        if are_named or not word
        else f"{source.title} ({word.lower()})"
        if source.title
        else word
    )
    unit = "" if has_count and (not columns or is_currency(source.unit)) else source.unit
    table = _table_of(parts, rows, keys, Options(title=title, unit=unit, language=parts.options.language))
    labelled = [stub.columns[0] for stub in keys] or [parts.frame.columns[0]]
    return _with_ranges(table, parts, [*labelled, *labelled[-1:] * has_count, *columns], has_count=has_count)


def _table_of(
    parts: TableParts, rows: Sequence[Sequence[SheetCell]], keys: Sequence[Stub], options: Options
) -> Table:
    columns, width = range(len(rows[0])), max(len(keys), 1)
    sheet = dataclasses.replace(
        collect(parts.sheet.source, enumerate(rows, 1), columns), name=parts.sheet.name
    )
    frame = Frame(above=(), header=sheet.rows[:1], body=sheet.rows[1:], below=(), columns=columns)
    stubs = [
        Stub((at,), one.name, "measure" if one.role == "unit" else one.role) for at, one in enumerate(keys)
    ]
    roles = Roles(
        names={at: rows[0][at].text for at in columns},
        stubs=stubs or [Stub((0,), "")],
        values=list(columns[width:]),
    )
    roles.is_long, roles.is_listed = width > 1, True
    own = TableParts(sheet, frame, roles, options)
    return own.table(own.lines(frame.body, roles.values), roles.values)


def _with_ranges(table: Table, parts: TableParts, sources: Sequence[int], *, has_count: bool) -> Table:
    first, last = parts.frame.body[0].number, parts.frame.body[-1].number
    letters = map(parts.sheet.letter, sources)
    ranges = {column_letter(at): f"{letter}{first}:{letter}{last}" for at, letter in enumerate(letters)}
    assert table.layout
    addresses = {cell: ranges[at.rstrip("0123456789")] for cell, at in table.layout.addresses.items()}
    layout = dataclasses.replace(table.layout, addresses=addresses, counts_events=has_count)
    return dataclasses.replace(table, layout=layout)


def _count_name(roles: Roles, language: Language) -> str:
    """What the rows are: "Number of orders" beside `order_id`, and otherwise records."""
    words = spaced(roles.stubs[0].name).lower().split() if roles.groups and roles.stubs else []
    if (
        language.language != "en"
        or len(words) != 2
        or words[1] not in ("id", "no", "name")
        or not words[0].isalpha()
    ):
        return word_for("records", language)
    noun = re.sub(r"(?<=[^aeiou])y$", "ie", words[0])
    return f"Number of {noun}{'e' * noun.endswith(('s', 'x', 'ch', 'sh'))}s"
