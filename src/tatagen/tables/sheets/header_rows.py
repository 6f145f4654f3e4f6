"""How many of a table's first rows are headers."""

import itertools
import re
from collections.abc import Sequence

from tatagen.language.label_words import label_words
from tatagen.tables.sheets.entries import SheetCell
from tatagen.tables.sheets.rows import has_values, is_mostly_numbers, is_unit, is_value, looks_like_headers
from tatagen.tables.sheets.sheet import Row, Sheet, quoted

_MOST_HEADER_ROWS, _ROWS_JUDGED = 12, 200
_BOUND = re.compile(r"[<>≤≥] ?[\d.,]+ ?%?")


def count_header_rows(sheet: Sheet, rows: Sequence[Row], columns: Sequence[int]) -> int:
    """The number of rows of headers.

    A lone label among them is the top-left cell's, or else heads a section.
    """
    left = columns[0]
    if len(rows) == 1:
        return int(not has_values(rows[0], left))
    if not _starts_with_headers(sheet, rows, columns):
        return 0
    count, later = 1, [*rows[1:_ROWS_JUDGED], *rows[_ROWS_JUDGED:][-_ROWS_JUDGED:]]
    for index, row in enumerate(rows[1 : min(_MOST_HEADER_ROWS, len(rows) - 1)], 1):
        if row.filled != [left]:
            if not _continues_headers(rows[:count], row, later[index:], columns):
                break
            count = index + 1
        elif index == count and all(
            not (corner := one.cells[left].text) or label_words().heads("time", corner)
            for one in rows[:count]
        ):
            count += [one for one in later if one.filled == [left] and _names_the_rows(one.text)] == [row]
    return count


def _starts_with_headers(sheet: Sheet, rows: Sequence[Row], columns: Sequence[int]) -> bool:
    first, rest, corner = rows[0], rows[1:], rows[0].cells[columns[0]]
    numeric = [column for column in columns[1:] if is_mostly_numbers([row.cells[column] for row in rest])]
    heads = [first.cells[column] for column in numeric]
    if len(columns) == 2 and corner and _BOUND.fullmatch(first.cells[columns[1]].text):
        return False
    # Under the heading of a section, a row of values may have its label in the second column.
    is_indented = first.cells[columns[1]].is_words and any(cell.is_number for cell in heads)
    if not (corner or is_indented) or not numeric or any(cell.is_words for cell in heads):
        return True
    numbers = [cell for cell in heads if cell.is_number]
    wholes = [cell.whole or 0 for cell in numbers]
    steps = {high - low for low, high in itertools.pairwise(wholes)}
    if (
        numbers
        and corner.is_words
        and _names_the_rows(corner.text)
        and (len(numeric) > 1 or numbers[0].is_year)
    ):
        return True
    if numbers and all(cell.is_year for cell in numbers):
        is_over_headers = not rest[0].cells[columns[0]] and looks_like_headers(rest[0], columns[0])
        is_ordered = steps and (min(steps) > 0 or max(steps) < 0)
        if is_ordered or is_over_headers or not _are_like_years(rest, numeric):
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


def _continues_headers(above: Sequence[Row], row: Row, below: Sequence[Row], columns: Sequence[int]) -> bool:
    """Whether a row is one more of headers, judged by what it has over the columns of numbers."""
    left, corner = columns[0], row.cells[columns[0]].text
    numeric = [at for at in columns[1:] if is_mostly_numbers([later.cells[at] for later in below])]
    names = [tuple(upper.cells[at].text for upper in above) for at in numeric or columns[1:]]
    # So far, some column has no header of its own.
    has_groups = not all(name[-1] for name in names) or len(set(names)) < len(names)
    has_groups |= any(one[-1] == other[-1] for one, other in itertools.pairwise(names))
    is_over_headers = any(
        not one.cells[left] and looks_like_headers(one, left) and any(one.cells[at] for at in numeric)
        for one in below[:1]
    )
    cells = [row.cells[at] for at in numeric if row.cells[at]]
    if not cells:
        is_early = not any(map(any, names)) or (not numeric and not corner and has_groups)
        return looks_like_headers(row, left) and (is_early or is_over_headers)
    if all(is_unit(cell.text) and not cell.is_missing for cell in cells):
        # One of several lone units heads only its own section.
        return len(cells) > 1 or len(numeric) == 1 or not any(later.filled == row.filled for later in below)
    numbers = [cell for cell in cells if is_value(cell)]
    words = sum(not is_value(cell) and not cell.is_missing for cell in cells)
    is_open = not corner or any(corner == upper.cells[left].text for upper in above)
    if words == len(cells):
        are_codes, are_varied = (
            all(cell.text.isdecimal() for cell in cells),
            len({cell.text for cell in cells}) > 1,
        )
        is_named = label_words().heads("time", corner) or are_codes
        return (
            is_open
            or is_over_headers
            or is_named
            or are_varied
            or (has_groups and (words > 1 or len(numeric) == 1))
        )
    if len(numbers) + words == len(cells) and all(cell.is_year for cell in numbers):
        if is_open:
            return has_groups or len(cells) > 1
        years = [at for at in numeric if row.cells[at].is_year]
        return has_groups and (
            words > 0 or (len(cells) > 1 and (_are_ordered(numbers) or not _are_like_years(below[:3], years)))
        )
    if _number_the_columns(numbers):
        return not corner or corner.strip("()") in ("1", "A")
    # Doses 1, 2 under each of two vaccines repeat, as a row of values seldom does.
    wholes = {cell.whole for cell in numbers}
    are_doses = not corner and None not in wholes and len(cells) == len(numeric) >= 2 * len(wholes)
    others = sum(not cell.is_year for cell in numbers)
    are_mostly_names = len(numbers) + words > 3 * others > 0 and (is_open or words > len(numbers))
    return has_groups and bool(numbers) and (are_doses or are_mostly_names)


def _names_the_rows(text: str) -> bool:
    """Whether a cell says what the rows are, as "Country Name" and "Characteristic" do."""
    words = label_words()
    is_a_kind = any(words.is_only(kind, text) for kind in ("stubs", "dimensions", "places"))
    return not any(map(str.isdecimal, text)) and (
        is_a_kind or any(words.heads(role, text) for role in ("territory", "measure", "time"))
    )


def _are_like_years(rows: Sequence[Row], columns: Sequence[int]) -> bool:
    return any(1000 <= (row.cells[at].point or 0) <= 4000 for row in rows for at in columns)


def _number_the_columns(cells: Sequence[SheetCell]) -> bool:
    """Whether cells count up from 1, 2 or 3, perhaps in brackets."""
    numbers = [cell.point or 0 for cell in cells]
    return (
        len(numbers) > 2
        and numbers[0] in (1, 2, 3)
        and all(b == a + 1 for a, b in itertools.pairwise(numbers))
    )


def _are_ordered(years: Sequence[SheetCell]) -> bool:
    """Whether years rise or fall, or start again under the next header."""
    steps = [(later.whole or 0) - (earlier.whole or 0) for earlier, later in itertools.pairwise(years)]
    return len({cell.whole for cell in years}) < len(years) or (
        len(steps) > 1 and (min(steps) > 0 or max(steps) < 0)
    )
