"""The number in each cell of values, where that depends on the other cells or on an option."""

import dataclasses
import functools
from collections.abc import Mapping, Sequence
from decimal import Decimal

from tatagen.language.label_words import label_words
from tatagen.language.languages import Language
from tatagen.language.units import is_currency, named_unit
from tatagen.tables.layout import datum_of
from tatagen.tables.observations import Datum
from tatagen.tables.sheets.decimal_marks import COMMA, decimal_marks
from tatagen.tables.sheets.entries import SheetCell, text_entry
from tatagen.tables.sheets.marks import Marks
from tatagen.tables.sheets.options import Options
from tatagen.tables.sheets.sheet import Row, Sheet, quoted

_SENTINELS = frozenset({-99.9, -999, -999.9, -999.99, -9999, -99999})


@dataclasses.dataclass(kw_only=True)
class Amounts:
    """Reads the cells of one table's values.

    Attributes:
        sheet: Its sheet.
        rows: Its rows of values.
        names: The header of each column of values.
        caption: Its title and unit.
        notes: The lines above and below it.
        marks: What its footnote marks mean.
        language: The language of its words, if they show one.
        options: What the user said.
        sample: The reader of other rows of the same file, which have settled its notation.
    """

    sheet: Sheet
    rows: Sequence[Row]
    names: Mapping[int, str]
    caption: str
    notes: Sequence[str]
    marks: Marks
    language: Language | None
    options: Options
    sample: "Amounts | None" = None
    _remarks: dict[str, list[tuple[Row, int]]] = dataclasses.field(default_factory=dict, init=False)

    @functools.cached_property
    def decimals(self) -> dict[int, str | None]:
        """The decimal mark of each column."""
        if self.sample and all(self.sample.decimals.values()):
            return self.sample.decimals
        if self.options.decimal:
            return dict.fromkeys(self.names, self.options.decimal)
        return decimal_marks(self.sheet, self.rows, self.names, self.caption, self.language)

    def read(self) -> list[list[Datum | None]]:
        """Each row's values, with None for one that is missing.

        A merged value is that of each of its cells.
        """
        numeric = {column for column in self.names if any(row.cells[column].is_number for row in self.rows)}
        data = [[self._datum(row, column, column in numeric) for column in self.names] for row in self.rows]
        for remark, places in self._remarks.items():
            self.sheet.warn(
                f"{remark}: {quoted(*(row.cells[column].text for row, column in places))}.", *places[0]
            )
        return data

    def _datum(self, row: Row, column: int, is_numeric: bool) -> Datum | None:
        if not row.cells[column]:
            origin, at = row.origin(column)
            is_shared = (
                origin.cells[at].is_number and at in self.names and origin.number >= self.rows[0].number
            )
            return self._number(origin, at) if is_shared else None
        cell = row.cells[column]
        if cell.is_number:
            if cell.point in _SENTINELS and cell.point in self._sentinels:
                self._remark("a code for no value, so read as missing", row, column)
                return None
            is_a_mark = cell.is_bracketed and self.marks.explains(cell.text.strip("()"))
            return None if is_a_mark else self._number(row, column)
        if cell.is_withheld:
            self._remark("a formula that was never calculated, so no value", row, column)
            return Datum(cell.text, is_withheld=True)
        if cell.is_missing and (is_numeric or cell.text.lower() != "none"):
            self._remark(
                "a spreadsheet's error, so read as missing" * (cell.text[0] == "#" != cell.text), row, column
            )
            return None
        datum = datum_of(cell.text)
        self._remark("not a number, so kept as text" * (is_numeric and not datum.bound), row, column)
        return datum

    def _remark(self, remark: str, row: Row, column: int) -> None:
        if remark:
            self._remarks.setdefault(remark, []).append((row, column))

    def _number(self, row: Row, column: int) -> Datum:
        cell = row.cells[column]
        if self.language and any(map(str.isalpha, cell.text)) and not (cell.mark or cell.sign.isalpha()):
            # A German "Billion" is a thousand English ones.
            cell = own if (own := text_entry(cell.text, self.language)).is_number else cell
        amount = self._amount(cell, row, column)
        if cell.is_bracketed and self._brackets(row, column) == "negative":
            amount = -amount
        ends = [self._amount(one, row, column) for one in cell.margin]
        flags = self.marks.flags(cell.mark)
        self._remark(
            "read without the footnote mark" * bool(cell.mark and not flags and not self.sheet.is_packed),
            row,
            column,
        )
        if len(ends) == 1:  # In brackets, one number may be a standard error.
            ends = [amount - ends[0], amount + ends[0]] if "±" in cell.text or "+/-" in cell.text else []
        return Datum(
            cell.text,
            amount if cell.exact is None else cell.exact,
            cell.sign,
            flags=flags,
            interval=(ends[0], ends[1]) if ends else None,
            shown=None if cell.exact is None else amount,
            multiplier=cell.scale,
        )

    def _amount(self, cell: SheetCell, row: Row, column: int) -> Decimal:
        if cell.point == cell.comma:
            return Decimal(str(cell.point))
        mark = self.decimals[column]
        amount, other = (cell.comma, cell.point) if mark == COMMA else (cell.point, cell.comma)
        if amount is None and (self.options.decimal or other is None):
            problem = (
                f"{quoted(cell.text)} is not a number with a decimal {mark}. Mend it, or change --decimal."
            )
            raise self.sheet.error(problem, row, column)
        return Decimal(str(other if amount is None else amount))

    def _brackets(self, row: Row, column: int) -> str:
        """What brackets round a number mean. In a column that has nothing else, they only set it off."""
        if meaning := self.options.brackets or ("positive" if column in self._margins else self._meant):
            return meaning
        raise self.sheet.error(
            f"{quoted(row.cells[column].text)} could be negative, as in accounts, or an uncertain figure, "
            "as in "
            "surveys. Give --brackets negative or --brackets positive.",
            row,
            column,
        )

    @functools.cached_property
    def _sentinels(self) -> set[float]:
        """Those codes for no value, such as -999, that lie far below all the table's other numbers."""
        numbers = {row.cells[column].point or 0 for row in self.rows for column in self.names} - _SENTINELS
        return {
            one for one in _SENTINELS if one < 5 * min(numbers, default=0) and max(numbers, default=0) < -one
        }

    @functools.cached_property
    def _margins(self) -> set[int]:
        words, found = label_words(), set()
        for column, name in self.names.items():
            cells = [cell for row in self.rows if (cell := row.cells[column]).is_number]
            is_named = words.matches("errors", self.caption) or any(
                words.heads(role, name.rpartition(" - ")[2]) for role in ("margin", "half_width")
            )
            found.update([column] * (is_named and all(cell.is_bracketed for cell in cells)))
        return found

    @functools.cached_property
    def _meant(self) -> str | None:
        """What a note says that brackets mean, or else losses, in accounts with no minus signs."""
        words = label_words()
        for note in (note for note in (self.caption, *self.notes) if words.found("brackets", note)):
            return "negative" if words.found("losses", note) else "positive"
        cells = [row.cells[column] for row in self.rows for column in self.names]
        units = {
            *(cell.sign for cell in cells),
            *(named_unit(text, words) for text in (self.caption, *self.names.values())),
        }
        is_money = any(is_currency(unit) or words.found("currencies", unit) for unit in units)
        has_minus = any(
            cell.is_number
            and not cell.is_bracketed
            and (cell.point or cell.comma or 0) < 0
            and "(" not in cell.text
            for cell in cells
        )
        return "negative" if is_money and not has_minus else None
