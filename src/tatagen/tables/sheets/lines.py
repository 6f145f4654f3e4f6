"""A table's rows as lines: their labels, and their values with the units and flags that other cells give."""

import functools
from collections.abc import Sequence

from tatagen.language.label_words import label_words
from tatagen.language.times import YEARS
from tatagen.language.units import scale_of
from tatagen.tables.flat.codes import multiplier, sign_and_scale
from tatagen.tables.flat.roles import Roles
from tatagen.tables.flat.stubs import Stub
from tatagen.tables.observations import MEASURE, NO_FLAGS, TOTAL, Category, Datum, Flag
from tatagen.tables.sheets.amounts import Amounts
from tatagen.tables.sheets.labels import Path, path_of, row_labels
from tatagen.tables.sheets.sections import Line
from tatagen.tables.sheets.sheet import Row


def read_lines(roles: Roles, amounts: Amounts, heads: Sequence[Path]) -> list[Line]:
    """A line for each of the rows that `amounts` reads. `heads` are the headers of its columns."""
    rows, marks = amounts.rows, amounts.marks
    levels = row_labels(
        amounts.sheet, [labels_of(stub, rows) for stub in roles.stubs], [stub.name for stub in roles.stubs]
    )
    asides = [labels_of(stub, rows) for stub in roles.asides]
    above = [NO_FLAGS.union(*(marks.split(text)[1] for text in head)) for head in heads]
    lines = []
    for index, (row, data) in enumerate(zip(rows, amounts.read(), strict=True)):
        split = [marks.split(level[index]) for level in levels]
        labels = [text for text, _ in split]
        line = Line(
            row=row,
            labels=path_of(labels),
            data=data,
            asides=tuple(Category(one[index]) for one in asides if one[index]),
        )
        line.roles = {
            text: MEASURE if stub.is_measure else TOTAL
            for text, stub in zip(labels, roles.stubs, strict=True)
            if stub.is_measure or text == stub.whole
        }
        if roles.stubs:
            line.indent = next(
                (
                    row.cells[stub.columns[0]].indent
                    for stub in reversed(roles.stubs)
                    if row.cells[stub.columns[0]]
                ),
                0,
            )
        if roles.is_long and "" in labels and line.asides:
            _stand_in(line, labels, roles)
        if not line.labels and _is_a_banner(data):
            line.labels, line.data = (next(one.written for one in data if one),), [None] * len(data)
        elif (
            line.labels
            and line.labels[-1].endswith(":")
            and not any(one and one.amount is not None for one in data)
        ):
            line.data = [None] * len(data)  # A section's heading may have its code beside it.
        beside = NO_FLAGS.union(*(flags for _, flags in split))
        line.data = [
            _qualified(datum, line, column, flags | beside, roles, amounts)
            if datum and datum.amount is not None
            else datum
            for datum, column, flags in zip(line.data, amounts.names, above, strict=True)
        ]
        lines.append(line)
    return lines


def labels_of(stub: Stub, rows: Sequence[Row]) -> list[str]:
    label = functools.cache(stub.label)
    return [
        label(tuple(map(row.label, stub.columns)))
        if len(row.filled) > 1 or len(stub.columns) == 1
        else row.text
        for row in rows
    ]


def _stand_in(line: Line, labels: list[str], roles: Roles) -> None:
    """Names a row with no country by its region, as the total that it is."""
    labels[labels.index("")] = name = max(
        (one.text for one in line.asides if one.text not in labels), key=len, default=""
    )
    line.labels, line.roles = path_of(labels), line.roles | {name: TOTAL}


def _is_a_banner(data: Sequence[Datum | None]) -> bool:
    """Whether a row has only one text, written over the values under it."""
    return len({(one.written, one.amount) for one in data if one}) == 1 and all(
        one.amount is None and not one.is_withheld for one in data if one
    )


def _qualified(
    datum: Datum, line: Line, column: int, flags: frozenset[Flag], roles: Roles, amounts: Amounts
) -> Datum:
    """A number with the flags, unit and scale that its row gives it.

    A scale that no caption or label states goes into the number, so that a sentence cannot leave it out.
    """
    row, sign, factor = line.row, datum.sign, datum.multiplier
    if column in roles.flags:
        flags |= amounts.marks.flags(row.label(roles.flags[column]))
    if column not in roles.kinds:
        last = row.label(roles.horizon) if roles.horizon is not None else ""
        if last.isdecimal() and (year := YEARS.match(amounts.names[column])) and year[1] > last:
            flags |= {Flag.PROJECTED}
        if roles.unit is not None:
            own, scale = sign_and_scale(row.label(roles.unit))
            sign, factor = sign or own, factor * scale
        if roles.multiplier is not None:
            factor = max(factor, multiplier(row.label(roles.multiplier)))
    if not flags and factor == 1 and sign == datum.sign:
        return datum
    texts = (amounts.caption, amounts.names[column], *line.labels)
    factor = 1 if factor > 1 and any(scale_of(text.strip(), label_words()).text for text in texts) else factor
    return datum.times(factor)._replace(sign=sign, flags=datum.flags | flags)
