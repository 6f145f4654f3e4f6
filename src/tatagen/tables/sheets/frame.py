"""Which rows of a sheet are its title, its headers, its body and its notes."""

import collections
import dataclasses
import itertools
import re
from collections.abc import Sequence

from tatagen.language.numbers import FIRST_YEAR, LAST_YEAR
from tatagen.language.units import is_currency, says_percent
from tatagen.tables.sheets.captions import is_note
from tatagen.tables.sheets.entries import SheetCell
from tatagen.tables.sheets.sheet import Row, Sheet, quoted

_MOST_HEADER_ROWS = 4
_LOOKAHEAD = 30
_BOUND = re.compile(r"[<>≤≥] ?[\d.,]+ ?%?")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Frame:
    """A sheet's rows by their part in the table, and the columns that the table uses."""

    above: Sequence[Row]
    header: Sequence[Row]
    body: Sequence[Row]
    below: Sequence[Row]
    columns: Sequence[int]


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
    _find_word_units(wide, left)
    start = 0 if sheet.header_rows else _table_start(rows, left)
    end = len(rows)
    has_numbers = any(_has_values(row, left) for row in wide)
    while end > start + 1 and _is_below(rows, end - 1, left, has_numbers):
        end -= 1
    table = rows[start:end]
    columns = sorted({column for row in table for column in row.filled})
    count = sheet.header_rows if header_rows is None else header_rows
    if count is None:
        count = _count_header_rows(sheet, table, columns)
    if not count and start and _heads_a_section(rows[start - 1], table):
        start -= 1
        table = rows[start:end]
    if count >= len(table) or len(columns) < 2:
        raise sheet.error(
            "the table has headers but no rows of values. Add them, or check --header-rows.", table[0]
        )
    _check_lengths(sheet, table[:count], table[count:])
    body = _one_table(sheet, table[:count], table[count:], columns)
    return Frame(above=rows[:start], header=table[:count], body=body, below=rows[end:], columns=columns)


def is_mostly_numbers(cells: Sequence[SheetCell]) -> bool:
    numbers = sum(cell.is_number for cell in cells)
    return numbers > 0 and numbers >= sum(cell.is_words for cell in cells)


def is_unit(text: str) -> bool:
    """True of "%", "USD" and "(litres)"."""
    is_bracketed = text.startswith(("(", "[")) and text.endswith((")", "]")) and not text[1].isdigit()
    return is_bracketed or is_currency(text) or (" " not in text and says_percent(text))


def _find_word_units(rows: Sequence[Row], left: int) -> None:
    """Makes numbers of "12 kg" and "15 kg" where a column is full of them."""
    outer = [row.cells[left].text for row in rows[1:]]
    for column in range(left + 1, len(rows[0].cells)):
        cells = [row.cells[column] for row in rows]
        words = collections.Counter(
            cell.word for cell in cells if cell.word and not FIRST_YEAR <= (cell.point or 0) <= LAST_YEAR
        )
        # Beside labels that repeat, "5 years" and "10 years" are more labels.
        if not words or (column == left + 1 < len(rows[0].cells) - 1 and len(set(outer)) < len(outer)):
            continue
        word, count = words.most_common(1)[0]
        if count > 1 and 2 * count >= sum(cell.is_words or cell.is_number for cell in cells):
            for row, cell in zip(rows, cells, strict=True):
                if cell.word == word:
                    row.cells[column] = dataclasses.replace(cell, word="", sign=word)


def _has_values(row: Row, left: int) -> bool:
    return any(cell.is_number for cell in row.cells[left + 1 :])


def _looks_like_headers(row: Row, left: int) -> bool:
    cells = [row.cells[column] for column in row.filled if column > left]
    return bool(cells) and all(cell.is_words or cell.is_year for cell in cells)


def _is_keyed(row: Row) -> bool:
    """Whether a row has a key such as "Source:" in one cell, and its text in the next."""
    key = row.cells[row.filled[0]].text
    return len(row.filled) == 2 and key.endswith(":")


def _table_start(rows: Sequence[Row], left: int) -> int:
    for index, row in enumerate(rows[:-1]):
        following = rows[index + 1]
        if len(row.filled) == 1:
            # Further right, a lone cell is a centred title, or else a header over several columns.
            is_centred = following.follows_gap or len(row.text.split()) > 3
            is_above = row.filled[0] <= left or (is_centred and _looks_like_headers(following, left))
        else:
            is_above = row.filled == [left, left + 1] and _is_detail(rows[index : index + _LOOKAHEAD], left)
        if not is_above:
            return index
    return len(rows) - 1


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
        if _looks_like_headers(row, left) and not _is_keyed(row):
            if is_wider:
                # Unless the first row is the upper of two rows of headers.
                return index > 1 or row.follows_gap or bool(row.cells[left]) or _is_keyed(rows[0])
            if row.cells[left + 1].is_words and (row.follows_gap or _is_keyed(rows[index - 1])):
                return all(
                    _is_keyed(earlier) or not _has_values(earlier, left) or _looks_like_headers(earlier, left)
                    for earlier in rows[:index]
                )
        elif is_wider:
            return False
    return False


def _is_below(rows: Sequence[Row], index: int, left: int, has_numbers: bool) -> bool:
    row = rows[index]
    if len(row.filled) == 1:
        return row.filled[0] <= left or row.cells[row.filled[0]].is_words
    if is_note(row.text):
        return True
    if not has_numbers or _has_values(row, left):
        return False
    since_values = itertools.takewhile(
        lambda earlier: not _has_values(earlier, left), reversed(rows[max(index - _LOOKAHEAD, 0) : index + 1])
    )
    return _is_keyed(row) or any(earlier.follows_gap for earlier in since_values)


def _count_header_rows(sheet: Sheet, rows: Sequence[Row], columns: Sequence[int]) -> int:
    if len(rows) == 1:
        return int(not _has_values(rows[0], columns[0]))
    if not _starts_with_headers(sheet, rows, columns):
        return 0
    count = 1
    while count < min(_MOST_HEADER_ROWS, len(rows) - 1) and _continues_headers(rows, count, columns):
        count += 1
    return count


def _starts_with_headers(sheet: Sheet, rows: Sequence[Row], columns: Sequence[int]) -> bool:
    first, rest = rows[0], rows[1:]
    numeric = [column for column in columns[1:] if is_mostly_numbers([row.cells[column] for row in rest])]
    heads = [first.cells[column] for column in numeric]
    if len(columns) == 2 and first.cells[columns[0]] and _BOUND.fullmatch(first.cells[columns[1]].text):
        return False
    # Under the heading of a section, a row of values may have its label in the second column.
    is_indented = first.cells[columns[1]].is_words and any(cell.is_number for cell in heads)
    if not (first.cells[columns[0]] or is_indented) or not numeric or any(cell.is_words for cell in heads):
        return True
    numbers = [cell for cell in heads if cell.is_number]
    wholes = [cell.whole or 0 for cell in numbers]
    steps = {high - low for low, high in itertools.pairwise(wholes)}
    if numbers and all(cell.is_year for cell in numbers):
        below = (row.cells[column].point or 0 for row in rest for column in numeric)
        is_ordered = steps and (min(steps) > 0 or max(steps) < 0)
        if is_ordered or not any(1000 <= amount <= 4000 for amount in below):
            return True
    elif len(numeric) == 1:
        return False
    elif not numbers or (steps == {1} and len(wholes) > 2 and wholes[0] <= 1):
        return True
    raise sheet.error(
        f"{quoted(*(cell.text for cell in numbers))} could be headers or values. "
        "Give --header-rows 1 if this row holds the headers, or --header-rows 0 if there are none.",
        first,
    )


def _continues_headers(rows: Sequence[Row], index: int, columns: Sequence[int]) -> bool:
    upper, row, left = rows[index - 1], rows[index], columns[0]
    names = [upper.cells[column].text for column in columns[1:]]
    has_groups = not all(names) or any(one == other for one, other in itertools.pairwise(names))
    corner = row.cells[left].text
    if not _looks_like_headers(row, left):
        # Doses 1, 2 under each of two vaccines repeat, as a row of values seldom does.
        cells = [row.cells[column] for column in columns[1:]]
        is_whole = all(cell.whole is not None for cell in cells)
        return (
            has_groups and not corner and is_whole and 2 * len({cell.whole for cell in cells}) <= len(cells)
        )
    numeric = [
        column
        for column in row.filled
        if column > left and is_mostly_numbers([later.cells[column] for later in rows[index + 1 :]])
    ]
    if not numeric:
        return not corner and has_groups
    if all(is_unit(row.cells[column].text) for column in numeric):
        return True
    has_words = any(row.cells[column].is_words for column in numeric)
    if not corner or corner == upper.cells[left].text:
        return has_words or has_groups or len(numeric) > 1
    return has_groups and (has_words or len(numeric) > 1)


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


def _heads_values(row: Row, following: Row, left: int) -> bool:
    """True of "Old, New" above numbers, but not of "withheld, withheld"."""
    words = [
        row.cells[column] for column in row.filled if column > left and following.cells[column].is_number
    ]
    is_varied = len(words) == 1 or len({cell.text for cell in words}) > 1
    return _looks_like_headers(row, left) and is_varied and any(cell.is_words for cell in words)


def _one_table(sheet: Sheet, header: Sequence[Row], body: Sequence[Row], columns: Sequence[int]) -> list[Row]:
    """The body without headers repeated at page breaks. Refuses a second table under the first."""
    left = columns[0]
    heads = {tuple(cell.text for cell in row.cells[left + 1 :]) for row in header}
    kept: list[Row] = []
    repeats: list[Row] = []
    is_apart = seen_values = False
    for row, following in itertools.zip_longest(body, body[1:]):
        is_apart = is_apart or row.follows_gap
        is_repeat = tuple(cell.text for cell in row.cells[left + 1 :]) in heads
        is_header = is_repeat or (following is not None and _heads_values(row, following, left))
        if is_header and is_apart and seen_values:
            raise sheet.error(
                "a second table starts here. Put each table in a file or sheet of its own.", row
            )
        if is_repeat and any(row.cells[left] == head.cells[left] for head in header):
            repeats.append(row)
        else:
            kept.append(row)
        if _has_values(row, left):
            is_apart, seen_values = False, True
    if repeats:
        sheet.tell("left out the headers where they are repeated.", repeats[0])
    if not kept:
        raise sheet.error("the table has headers but no rows of values. Add them.", header[0])
    return kept
