"""What a row or a run of cells looks like: values, headers or units."""

import re
from collections.abc import Sequence

from tatagen.language.label_words import label_words
from tatagen.language.units import is_currency, says_percent, scale_of
from tatagen.language.words import words_of
from tatagen.tables.sheets.entries import SheetCell
from tatagen.tables.sheets.sheet import Row

_THOUSANDS = re.compile(r"[(\[](?:\$ ?)?(?:1[, ]?)?(?:000[, ]?){1,2}[)\]]|['’]?000s?")


def is_mostly_numbers(cells: Sequence[SheetCell]) -> bool:
    numbers = sum(cell.is_number for cell in cells)
    return numbers > 0 and numbers >= sum(cell.is_words for cell in cells)


def is_unit(text: str) -> bool:
    """Whether a cell only gives a unit, as "%", "USD", "(litres)" and "thousands" do."""
    is_bracketed = text.startswith(("(", "[")) and text.endswith((")", "]")) and not text[1].isdigit()
    is_scale = len(words_of(text)) < 3 and not text[:1].isdecimal() and scale_of(text, label_words()).text
    return (
        bool(is_bracketed or is_scale or _THOUSANDS.fullmatch(text))
        or is_currency(text)
        or (" " not in text and not text[:1].isdigit() and says_percent(text))
    )


def is_value(cell: SheetCell) -> bool:
    """Whether a cell is a number, and not the "(1,000)" that gives a column's scale."""
    return cell.is_number and not (cell.is_bracketed and _THOUSANDS.fullmatch(cell.text))


def has_values(row: Row, left: int) -> bool:
    return any(map(is_value, row.cells[left + 1 :]))


def looks_like_headers(row: Row, left: int) -> bool:
    """Whether all that a row has to the right of a column is words and years."""
    cells = [row.cells[column] for column in row.filled if column > left]
    return bool(cells) and all(
        cell.is_words or cell.is_year or _THOUSANDS.fullmatch(cell.text) for cell in cells
    )
