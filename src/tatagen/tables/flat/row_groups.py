"""The rows of a table that was read cell by cell, ready to be summed up."""

from collections.abc import Iterator, Mapping, Sequence

from tatagen.tables.flat.events import is_a_footer
from tatagen.tables.flat.stubs import Stub
from tatagen.tables.flat.tallies import Group, Tally
from tatagen.tables.observations import ROWS, Datum
from tatagen.tables.reading import Reading, address_of, reading_of
from tatagen.tables.sheets.lines import labels_of
from tatagen.tables.sheets.parts import TableParts
from tatagen.tables.sheets.sections import Line
from tatagen.tables.table import Table


class RowGroups:
    """Gives a `Summariser` a group for each row that counts. `data` has each line's values, by column."""

    def __init__(
        self, parts: TableParts, table: Table, data: Mapping[Line, Mapping[int, Datum | None]]
    ) -> None:
        reading, self._sheet, self._data = reading_of(table), parts.sheet, data
        rows = zip(data, reading.layout.rows, strict=True)
        self._lines = [line for line, row in rows if _counts(parts, reading, line, row)]
        self._measures = {address_of(table, cell): value.measure for cell, value in reading.at.items()}

    def __call__(self, stubs: Sequence[Stub], columns: Sequence[int]) -> Iterator[Group]:
        labels = [labels_of(stub, [line.row for line in self._lines]) for stub in stubs]
        tallies = {column: self._tallies(column) for column in columns}
        for index, line in enumerate(self._lines):
            own = {column: found[line] for column, found in tallies.items() if line in found}
            yield Group(tuple(level[index] for level in labels), 1, own)

    def _tallies(self, column: int) -> dict[Line, Tally]:
        """Each line's number. Where their labels give them different units or scales, so do their signs."""
        found = {
            line: (datum.amount, datum.sign, measure)
            for line in self._lines
            if (datum := self._data[line][column]) and datum.amount is not None and not datum.bound
            if (measure := self._measures.get(self._sheet.address(*line.row.origin(column))))
        }
        is_mixed = len({(measure.unit, measure.scale.factor) for *_, measure in found.values()}) > 1
        return {
            line: Tally.of(amount, f"{measure.scale.text} {measure.unit}".strip() if is_mixed else sign)
            for line, (amount, sign, measure) in found.items()
        }


def _counts(parts: TableParts, reading: Reading, line: Line, row: int) -> bool:
    """Whether a row is neither a repeat, nor a total, nor a detail of a row that is counted."""
    headings = reading.headings[ROWS]
    if row not in headings or parts.roles.is_long:
        return row in headings
    if parts.roles.groups:
        return not is_a_footer(line.row.label(column) for column in parts.frame.columns)
    parent = headings.get(reading.layout.parents.get(row, -1))
    is_a_detail = parent is not None and not (parent.is_total or parent.is_subtotal)
    return not (headings[row].is_total or headings[row].is_subtotal or is_a_detail)
