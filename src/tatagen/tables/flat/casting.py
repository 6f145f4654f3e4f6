"""Gives each of a table's columns its role."""

import dataclasses
from collections.abc import Collection, Sequence

from tatagen.language.label_words import label_words
from tatagen.language.languages import Language
from tatagen.tables.flat.census import Census, RowCensus
from tatagen.tables.flat.events import as_events
from tatagen.tables.flat.keys import settle_key
from tatagen.tables.flat.qualifiers import without_qualifiers
from tatagen.tables.flat.roles import Roles
from tatagen.tables.flat.stubs import Stub, combinations, date_parts, stub_of
from tatagen.tables.observations import Kind
from tatagen.tables.sheets.columns import split_columns
from tatagen.tables.sheets.frame import Frame
from tatagen.tables.sheets.rows import is_mostly_numbers
from tatagen.tables.sheets.sheet import Sheet, quoted


def find_roles(
    sheet: Sheet, frame: Frame, language: Language, label_columns: int | None, whole: Census | None = None
) -> Roles:
    """The roles of a table's columns. `whole` is the census of all its rows, where the frame has a sample."""
    rows = [row for row in frame.body if len(row.filled) > 1] or frame.body
    roles = Roles(names={at: frame.name(at) for at in frame.columns})
    if label_columns is not None:
        labels, roles.values, _ = split_columns(sheet, frame, label_columns, ())
        _continue_labels(frame, labels)
        roles.stubs = [Stub((at,), roles.names[at]) for at in labels]
        return roles
    numeric = {at for at in frame.columns if is_mostly_numbers([row.cells[at] for row in rows])}
    units = (at for at in numeric if label_words().heads("unit", roles.names[at]))
    numeric -= {at for at in units if any(row.cells[at].sign.isalpha() for row in rows)}  # "1000 ha"
    roles.is_coded, valued = _as_an_export(sheet, frame, roles, numeric)
    columns = without_qualifiers(frame, roles, numeric, valued, whole or RowCensus(rows))
    date = date_parts({at: roles.names[at] for at in columns}, whole or RowCensus(rows))
    dates = date.columns if date else ()
    if valued:
        times = [
            at
            for at in columns
            if at in dates or (at not in valued and label_words().heads("time", roles.names[at]))
        ]
        labels = [at for at in columns if at not in numeric or at in times]
        roles.values = [at for at in columns if at not in labels]
        # "Display Value" stands beside "Numeric".
        roles.kinds = {at: Kind.COPY for at in valued[:-1] if label_words().found("copies", roles.names[at])}
    else:
        labels, roles.values, codes = split_columns(
            sheet, dataclasses.replace(frame, columns=columns), None, dates
        )
        roles.kinds = dict.fromkeys(codes, Kind.IDENTIFIER)
        _continue_labels(frame, labels)
    census = whole or RowCensus(rows)
    named = {*labels}
    worded = (at for at in (*columns, *roles.notes) if at not in dates and (at in named or at not in numeric))
    stubs = {at: stub_of(at, roles.names[at], census, language, is_coded=roles.is_coded) for at in worded}
    stubs |= {min(dates): date} if date else {}
    roles.stubs = [stubs[at] for at in labels if at in stubs]
    texts = [stubs[at] for at in roles.values if at in stubs]
    if roles.is_coded or not frame.is_flat or not as_events(frame, roles, texts, census):
        # An age to the left of the values, or the source of each, may be needed to tell rows apart.
        numbered = [
            Stub((at,), roles.names[at])
            for at in roles.values
            if valued and at < valued[0] and at not in roles.kinds
        ]
        spare = [*texts, *numbered, *(stubs[at] for at in roles.notes if at in stubs)]
        settle_key(
            roles,
            spare if frame.is_flat or roles.is_coded else (),
            census,
            is_flat=frame.is_flat,
            is_packed=sheet.is_packed,
        )
        roles.kinds |= {one.columns[0]: Kind.IDENTIFIER for one in numbered if _is_a_key(one, roles, census)}
    roles.kinds |= {at: Kind.IDENTIFIER for at in roles.values if at == roles.horizon}
    if roles.notes:
        sheet.tell(
            "left out the columns that only describe the data: "
            f"{quoted(*(roles.names[at] for at in roles.notes))}."
        )
    return roles


def _as_an_export(
    sheet: Sheet, frame: Frame, roles: Roles, numeric: Collection[int]
) -> tuple[bool, list[int]]:
    """Whether a table is a database's export, and the columns that are named as its value.

    It is if a column names its indicators or multipliers, beside a column of values or several of years.
    """
    words, names = label_words(), roles.names
    if len(frame.header) != 1 or len(frame.columns) < 3:
        return sheet.is_packed, []
    valued = [at for at in sorted(numeric) if words.heads("value", names[at])]
    is_technical = any(
        len(names[at].replace("_", " ").split()) > 1 and not words.found("codes", names[at]) for at in valued
    )
    has_indicators = any(
        words.heads(role, names[at]) for role in ("measure", "multiplier") for at in frame.columns
    )
    if valued and (is_technical or has_indicators):
        return True, valued
    others = [at for at in frame.columns if at not in numeric and not names[at][:4].isdecimal()]
    is_wide = len(others) > 1 and sum(names[at][:4].isdecimal() for at in frame.columns) > 0
    return sheet.is_packed or (is_wide and has_indicators), []


def _is_a_key(stub: Stub, roles: Roles, census: Census) -> bool:
    """Whether a column of numbers is headed as one of codes, or has one for each name in another column."""
    count = combinations(census, stub)
    are_paired = (
        combinations(census, one) == count == combinations(census, one, stub) for one in roles.stubs
    )
    return (
        not stub.name
        or bool(label_words().found("codes", stub.name))
        or (count < census.size and any(are_paired))
    )


def _continue_labels(frame: Frame, labels: Sequence[int]) -> None:
    """Makes each empty outer label the rest of the one above it."""
    for above, row in zip(frame.body, frame.body[1:], strict=False):
        given = next((depth for depth, column in enumerate(labels) if row.label(column)), 0)
        row.merged.update((column, above.origin(column)) for column in labels[:given])
