"""The number in each cell of values, where that depends on the other cells or on an option."""

from collections.abc import Iterable, Sequence

from tatagen.language.units import is_currency
from tatagen.tables.observations import Cell
from tatagen.tables.sheets.entries import Amount, SheetCell
from tatagen.tables.sheets.sheet import Row, Sheet, quoted

_POINT, _COMMA = "point", "comma"


def read_amounts(
    sheet: Sheet, rows: Sequence[Row], columns: Sequence[int], decimal: str | None, brackets: str | None
) -> list[list[Cell]]:
    """Each row's values: a number, the cell's text if it is not one, or "" if it is missing."""
    cells = {column: [row.cells[column] for row in rows] for column in columns}
    marks = dict.fromkeys(columns, decimal) if decimal else _decimal_marks(sheet, rows, cells)
    numeric = {column for column in columns if any(cell.is_number for cell in cells[column])}
    remarks: dict[str, list[tuple[Row, int]]] = {}

    def value(row: Row, column: int) -> Cell:
        cell = row.cells[column]
        if cell.is_number:
            if cell.has_footnote:
                remarks.setdefault("read without the footnote mark", []).append((row, column))
            return _amount(sheet, row, column, marks[column], brackets, is_strict=bool(decimal))
        if cell.is_missing and (column in numeric or cell.text.lower() != "none"):
            if cell.text.startswith("#"):
                remarks.setdefault("a spreadsheet's error, so read as missing", []).append((row, column))
            return ""
        if cell and column in numeric:
            remarks.setdefault("not a number, so kept as text", []).append((row, column))
        return cell.text

    values = [[value(row, column) for column in columns] for row in rows]
    for remark, places in remarks.items():
        sheet.warn(f"{remark}: {quoted(*(row.cells[column].text for row, column in places))}.", *places[0])
    return values


def _amount(
    sheet: Sheet, row: Row, column: int, mark: str | None, brackets: str | None, *, is_strict: bool
) -> Amount:
    cell = row.cells[column]
    amount, other = (cell.comma, cell.point) if mark == _COMMA else (cell.point, cell.comma)
    if amount is None:
        if is_strict or other is None:
            raise sheet.error(
                f"{quoted(cell.text)} is not a number with a decimal {mark}. Mend it, or change --decimal.",
                row,
                column,
            )
        amount = other
    if cell.is_bracketed and not brackets:
        raise sheet.error(
            f"{quoted(cell.text)} could be negative, as in accounts, or an uncertain figure, as in surveys. "
            "Give --brackets negative or --brackets positive.",
            row,
            column,
        )
    return -amount if cell.is_bracketed and brackets == "negative" else amount


def _is_ambiguous(cell: SheetCell) -> bool:
    return cell.is_number and None not in (cell.point, cell.comma) and cell.point != cell.comma


def _proven(cells: Iterable[SheetCell]) -> set[str]:
    """The marks that some cell cannot do without, as 0,5 and 1,234,567 cannot."""
    return {
        _POINT if cell.comma is None else _COMMA
        for cell in cells
        if cell.is_number and None in (cell.point, cell.comma)
    }


def _decimal_marks(
    sheet: Sheet, rows: Sequence[Row], cells: dict[int, list[SheetCell]]
) -> dict[int, str | None]:
    """The mark for each column in which it matters: by the column's own cells, or else by the table's."""
    proven = {column: _proven(entries) for column, entries in cells.items()}
    doubts = {
        column: found
        for column, entries in cells.items()
        if (found := [index for index, cell in enumerate(entries) if _is_ambiguous(cell)])
    }
    shared = set().union(*proven.values())
    if not shared:
        likely = {column: _likely(sheet, rows, column, found) for column, found in doubts.items()}
        shared = {mark for mark in likely.values() if mark}
    marks: dict[int, str | None] = dict.fromkeys(cells)
    for column, found in doubts.items():
        evidence = proven[column] or shared
        if len(evidence) != 1:
            cell = cells[column][found[0]]
            raise sheet.error(
                f"{quoted(cell.text)} is {cell.point} if the decimal mark is a point, and {cell.comma} "
                "if it is a comma, and no other cell settles which. Give --decimal point or --decimal comma.",
                rows[found[0]],
                column,
            )
        (marks[column],) = evidence
    return marks


def _likely(sheet: Sheet, rows: Sequence[Row], column: int, doubts: Sequence[int]) -> str | None:
    """The mark that the separator or a currency suggests, if the column's other numbers agree."""
    row = rows[doubts[0]]
    cell = row.cells[column]
    has_comma = abs(cell.point or 0) > abs(cell.comma or 0)
    as_thousands = _POINT if has_comma else _COMMA
    wholes = [abs(whole) for other in rows if (whole := other.cells[column].whole)]
    # Beside 987, 1,234 has thousands. Beside 1987 it has not, or that would have the mark too.
    is_among_counts = bool(wholes) and 10 <= max(wholes) < 1000
    if sheet.separator == "," and not has_comma:
        mark, is_sure = _POINT, not is_among_counts
    elif is_currency(cell.sign) or (is_among_counts and has_comma != (sheet.separator == ";")):
        mark, is_sure = as_thousands, False
    else:
        return None
    if not is_sure:
        amount, other = (cell.point, _COMMA) if mark == _POINT else (cell.comma, _POINT)
        sheet.warn(
            f"read {quoted(cell.text)} as {amount}. If that is wrong, give --decimal {other}.", row, column
        )
    return mark
