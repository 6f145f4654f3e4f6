"""Whether 1,234 is 1234 or 1.234. The file's own evidence decides, or else it is refused."""

from collections.abc import Iterable, Mapping, Sequence

import babel.numbers

from tatagen.language.label_words import label_words
from tatagen.language.languages import Language
from tatagen.language.units import says_percent, scale_of
from tatagen.tables.sheets.entries import SheetCell
from tatagen.tables.sheets.sheet import Row, Sheet, quoted

POINT, COMMA = "point", "comma"


def decimal_marks(
    sheet: Sheet, rows: Sequence[Row], names: Mapping[int, str], caption: str, language: Language | None
) -> dict[int, str | None]:
    """Each column's mark: by its own cells, the table's, or else what surrounds them.

    Args:
        sheet: The sheet.
        rows: Its rows of values.
        names: The header of each column of values.
        caption: The title and unit.
        language: The language of its words, if they show one.
    """
    cells = {column: [row.cells[column] for row in rows] for column in names}
    proven = {column: _proven(entries) for column, entries in cells.items()}
    doubts = {
        column: row
        for column in names
        if (row := next((row for row in rows if _is_ambiguous(row.cells[column])), None))
    }
    shared = set().union(*proven.values())
    for column, row in doubts.items() if not shared else ():
        shared |= _suggested(
            row.cells[column], cells[column], f"{names[column]} {caption}", sheet.separator, language
        )
    marks: dict[int, str | None] = {
        column: min(one) if len(one := proven[column] or shared) == 1 else None for column in names
    }
    for column, row in doubts.items():
        if not marks[column]:
            cell = row.cells[column]
            raise sheet.error(
                f"{quoted(cell.text)} is {cell.point} if the decimal mark is a point, and {cell.comma} "
                "if it is a comma, and nothing in the file settles which. "
                "Give --decimal point or --decimal comma.",
                row,
                column,
            )
    return marks


def _is_ambiguous(cell: SheetCell) -> bool:
    return cell.point != cell.comma and cell.is_number and None not in (cell.point, cell.comma)


def _proven(cells: Iterable[SheetCell]) -> set[str]:
    """The marks that some cell cannot do without, as 0,5 and 1,234,567 cannot."""
    return {
        POINT if cell.comma is None else COMMA
        for cell in cells
        if None in (cell.point, cell.comma) and cell.is_number
    }


def _suggested(
    cell: SheetCell, column: Sequence[SheetCell], name: str, separator: str, language: Language | None
) -> set[str]:
    """The marks that the evidence round an ambiguous cell points to.

    Unless that is one, nothing is settled.
    """
    words, has_comma = label_words(), abs(cell.point or 0) > abs(cell.comma or 0)
    # Beside 987, 1,234 has thousands. Beside 1987 it has not, or that would have the mark too.
    is_among_counts = 100 <= max((abs(one.whole or 0) for one in column), default=0) < 1000
    is_counted = any(words.found(kind, name) for kind in ("counts", "counted", "inhabitants"))
    is_divided = (
        words.found("averaged", name) or scale_of(name, words).text or says_percent(name) or cell.sign
    )
    # Nobody pads every number of a column with a last decimal of 0.
    ends = [one.text[-1] for one in column if _is_ambiguous(one)]
    is_among_counts |= len(ends) > 1 and set(ends) == {"0"} and has_comma
    clues = {POINT if has_comma else COMMA} if is_among_counts or (is_counted and not is_divided) else set()
    own = language and {".": POINT, ",": COMMA}.get(babel.numbers.get_decimal_symbol(language.locale))
    # A spreadsheet separates by semicolons where the comma is its decimal mark. Programs do so anywhere.
    clues |= {POINT} if separator == "," else {COMMA} if separator == ";" and has_comma else set()
    clues |= {POINT} if cell.text.lstrip("-(")[:1] in "$£" else {COMMA} if cell.text.endswith("€") else set()
    # English is written everywhere, so it settles only what nothing else speaks to.
    return clues | {own} if own and (own == COMMA or not (clues or separator == ";")) else clues
