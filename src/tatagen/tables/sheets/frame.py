"""Which rows of a sheet are its title, its headers, its body and its notes."""

import dataclasses
import itertools
import re
from collections.abc import Sequence

from tatagen.language.label_words import label_words
from tatagen.tables.sheets.captions import is_key, is_note, is_unit_line
from tatagen.tables.sheets.header_rows import count_header_rows
from tatagen.tables.sheets.rows import has_values, looks_like_headers
from tatagen.tables.sheets.sheet import Row, Sheet

_LOOKAHEAD, _MOST_DETAILS = 30, 8
# A table's number, or its base in brackets.
_CAPTION = re.compile(r"[^\W\d]{4,} ?\d+[-.]\d{1,2}|\(.*=.*\)")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Frame:
    """A sheet's rows by their part in the table, and the columns that the table uses."""

    above: Sequence[Row]
    header: Sequence[Row]
    body: Sequence[Row]
    below: Sequence[Row]
    columns: Sequence[int]

    def name(self, column: int) -> str:
        """A column's headers as one text."""
        return " ".join(dict.fromkeys(filter(None, (row.label(column) for row in self.header))))

    @property
    def is_flat(self) -> bool:
        """Whether it has one row of headers, no sections, and no label that runs on over several rows."""
        return len(self.header) == 1 and all(len(row.filled) > 1 and not row.merged for row in self.body)


def find_frame(sheet: Sheet, header_rows: int | None) -> Frame:
    rows = sheet.rows
    wide = [row for row in rows if len(row.filled) > 1]
    if not rows:
        raise sheet.error("there is no table, as every cell is empty. Check that this is the right input.")
    if not wide:
        raise sheet.error(
            "there is no table, as no row has two cells. Give a column of labels and one of values, "
            "separated by commas, semicolons or tabs.",
            rows[0],
        )
    left = min(row.filled[0] for row in wide)
    start = 0 if sheet.header_rows else _table_start(rows, left)
    end = len(rows)
    has_numbers = any(has_values(row, left) for row in wide)
    while end > start + 1 and _is_below(rows, end - 1, left, has_numbers):
        end -= 1
    table = _without_particulars(rows[start:end], left)
    columns = sorted({column for row in table for column in row.filled})
    count = sheet.header_rows if header_rows is None else header_rows
    if count is None:
        count = count_header_rows(sheet, table, columns)
    if not count and start and _heads_a_section(rows[start - 1], table):
        start -= 1
        table = rows[start:end]
    if count >= len(table) or len(columns) < 2:
        raise sheet.error(
            "the table has headers but no rows of values. Add them, or check --header-rows.", table[0]
        )
    _check_lengths(sheet, table[:count], table[count:])
    body = _without_repeats(sheet, table[:count], table[count:], columns)
    return Frame(above=rows[:start], header=table[:count], body=body, below=rows[end:], columns=columns)


def _without_particulars(table: Sequence[Row], left: int) -> Sequence[Row]:
    """A table without the rows under its headers that describe each series, such as "Series ID"."""
    found = {row for row in table[1:_LOOKAHEAD] if label_words().heads("particular", row.cells[left].text)}
    return [row for row in table if row not in found] if len(found) > 2 else table


def _is_keyed(row: Row) -> bool:
    """Whether a row has a key such as "Source:" in one cell, and its text in the next."""
    return len(row.filled) == 2 and row.cells[row.filled[0]].text.endswith(":")


def _table_start(rows: Sequence[Row], left: int) -> int:
    first = rows[:_LOOKAHEAD]
    right = max(row.filled[-1] for row in first)
    if right == left + 1 and sum(is_key(row.cells[left].text) for row in first) > 1:
        # One series under a list of its particulars, with no headers.
        start = next(
            (
                at
                for at, row in enumerate(first)
                if has_values(row, left) and not is_key(row.cells[left].text)
            ),
            0,
        )
        if start and is_key(rows[start - 1].cells[left].text):
            return start
    is_above = (
        _is_a_line(rows, at, left, right) if len(row.filled) == 1 else _is_preamble(rows, at, left, right)
        for at, row in enumerate(rows[:-1])
    )
    return next((at for at, found in enumerate(is_above) if not found), len(rows) - 1)


def _is_a_line(rows: Sequence[Row], index: int, left: int, right: int) -> bool:
    """Whether a lone cell is a title or a unit. Further right, it may be a header over several columns."""
    row, following = rows[index : index + 2]
    if row.filled[0] <= left or len(row.merged) > right - left:
        return True
    if is_unit_line(row.text) and following.filled[0] <= left < right - 1:
        return True
    if len(following.filled) == 1:
        return following.follows_gap or len(row.text.split()) > 3
    if not index and following.follows_gap and following.filled[0] == row.filled[0] == left + 1:
        return True
    is_centred = following.follows_gap or (len(row.text.split()) > 3 and row.filled[0] <= left + 1)
    is_over_all = following.filled[-1] == right and (len(following.filled) > 2 or right == left + 1)
    return is_centred and is_over_all and looks_like_headers(following, left) and not row.merged


def _is_preamble(rows: Sequence[Row], index: int, left: int, right: int) -> bool:
    """Whether a row of a few cells stands above the table, and is not its first."""
    row, following = rows[index : index + 2]
    if row.filled == [left, left + 1] and _is_detail(rows[index : index + _LOOKAHEAD], left):
        return True
    if row.filled == [left, left + 2] and row.cells[left + 2].is_words:
        near = rows[max(index - _MOST_DETAILS, 0) : index + _MOST_DETAILS]
        if any(one.filled == row.filled and is_key(one.cells[left].text) for one in near):
            return True
    # A place on the left and a unit on the right.
    is_split = row.filled == [left, right] and right > left + 2 and not following.cells[left]
    if is_split and looks_like_headers(row, left) and looks_like_headers(following, left):
        return True
    return len(row.filled) <= 3 and all(_CAPTION.fullmatch(row.cells[at].text) for at in row.filled)


def _heads_a_section(row: Row, table: Sequence[Row]) -> bool:
    """Whether a lone cell just above rows of values is, like others among them, a heading and not a title."""
    headings = [index for index, later in enumerate(table) if later.filled == row.filled]
    # A heading has several rows under it, where a row that lacks its value need not.
    is_divided = bool(headings) and all(
        low + 2 < high for low, high in itertools.pairwise([-1, *headings, len(table)])
    )
    is_indented = bool(headings) and table[0].filled[0] > row.filled[0]
    return len(row.filled) == 1 and not table[0].follows_gap and (is_divided or is_indented)


def _is_detail(rows: Sequence[Row], left: int) -> bool:
    """Whether the first row is a name and a detail, such as the date of an export, above the headers."""
    for index, row in enumerate(rows[1:], 1):
        is_wider = row.filled[-1] > left + 1
        if looks_like_headers(row, left) and not _is_keyed(row):
            if is_wider:
                # Unless the first row is the upper of two rows of headers.
                return index > 1 or row.follows_gap or bool(row.cells[left]) or _is_keyed(rows[0])
            if row.cells[left + 1].is_words and (row.follows_gap or _is_keyed(rows[index - 1])):
                return all(
                    _is_keyed(earlier) or not has_values(earlier, left) or looks_like_headers(earlier, left)
                    for earlier in rows[:index]
                )
        elif is_wider:
            return False
    return False


def _is_below(rows: Sequence[Row], index: int, left: int, has_numbers: bool) -> bool:
    row = rows[index]
    if len(row.filled) == 1:
        return row.filled[0] <= left or not row.cells[row.filled[0]].is_number
    if is_note(row.text):
        return True
    if not has_numbers or has_values(row, left):
        return False
    since_values = itertools.takewhile(
        lambda earlier: not has_values(earlier, left), reversed(rows[max(index - _LOOKAHEAD, 0) : index + 1])
    )
    return _is_keyed(row) or any(earlier.follows_gap for earlier in since_values)


def _check_lengths(sheet: Sheet, header: Sequence[Row], body: Sequence[Row]) -> None:
    """Refuses a row with too many cells: an unquoted separator would move every value after it."""
    if not sheet.counts_fields:
        return
    width = max(row.fields for row in header or [row for row in body if len(row.filled) > 1][:1] or body)
    for row in body:
        if (fields := sheet.columns[row.filled[-1]] + 1) > width:
            raise sheet.error(
                f"it has {fields} cells, and the first row of the table {width}. "
                "Give each column a header, and put quotes round any cell that holds a separator.",
                row,
            )
    needed = max((sheet.columns[row.filled[-1]] + 1 for row in header), default=width)
    if short := [row for row in body if len(row.filled) > 1 and row.fields < needed]:
        others = f" So do {len(short) - 1:,} more." if len(short) > 1 else ""
        sheet.warn(
            f"it has {short[0].fields} cells of {needed}, so the last were read as empty.{others}", short[0]
        )


def _without_repeats(
    sheet: Sheet, header: Sequence[Row], body: Sequence[Row], columns: Sequence[int]
) -> list[Row]:
    """The body without the headers that are repeated at page breaks."""
    left = columns[0]
    heads = {tuple(cell.text for cell in row.cells[left:]) for row in header if row.filled[-1] > left}
    kept = (
        [row for row in body if tuple(cell.text for cell in row.cells[left:]) not in heads]
        if heads
        else list(body)
    )
    if len(kept) < len(body):
        sheet.tell(
            "left out the headers where they are repeated.", next(row for row in body if row not in kept)
        )
    if not kept:
        raise sheet.error("the table has headers but no rows of values. Add them.", header[0])
    return kept
