"""The names of a table's rows and columns, as one path of labels each, outermost first."""

import collections
import itertools
import re
from collections.abc import Sequence

from tatagen.language.label_marks import BAND, spaced
from tatagen.language.label_words import label_words
from tatagen.language.serials import counted_on
from tatagen.language.times import YEARS
from tatagen.language.units import says_percent
from tatagen.language.words import fold, words_of
from tatagen.tables.sheets.rows import is_unit
from tatagen.tables.sheets.sheet import Row, Sheet, quoted

Path = tuple[str, ...]

_YEARS = re.compile(r"\d{4}[-–](?:1[3-9]|[2-9]\d|\d{4})")
_ISO_DATE = re.compile(r"(\d{4})-(0\d|1[0-2])(?:-(\d\d))?(?: 00:00:00)?")
_SHORT_DATE = re.compile(r"(?:(\d\d?)-)?([^\W\d_]{3,4})\.?(?(1)|-(\d\d))")
_LONG_CODE = re.compile(r"0\d{5,}")
_BARE = re.compile(r"[\d\s.,+<>≤≥%–-]+")


def split_units(header: Sequence[Row], columns: Sequence[int]) -> tuple[Sequence[Row], list[str]]:
    """The headers without a last row of units such as "%", and each column's unit from it."""
    units = [header[-1].cells[column].text for column in columns] if len(header) > 1 else []
    if not any(units) or not all(map(is_unit, filter(None, units))):
        return header, [""] * len(columns)
    written = list(filter(None, units))
    # A unit may be written once, over all the columns that have it.
    if not header[-1].merged and units[0] and len({*written}) == len(written) < len(units) / 2 + 1:
        for at in range(1, len(units)):
            units[at] = units[at] or units[at - 1]
    bare = (unit.strip("()[]") for unit in units)
    return header[:-1], ["thousands" if unit.strip("'’s") in ("1,000", "000") else unit for unit in bare]


def column_paths(sheet: Sheet, header: Sequence[Row], columns: Sequence[int]) -> list[Path]:
    header = _in_one_language(header, columns)
    # A row of codes, such as those of a database's series, names nothing.
    header = [
        row
        for row in header
        if row is header[0] or not all(_LONG_CODE.fullmatch(row.label(at)) for at in columns)
    ]
    levels = [restore_ranges(sheet, [row.label(column) for column in columns]) for row in header]
    levels[-1:] = map(counted_on, levels[-1:])
    if len(levels) > 1 and not header[-1].merged:
        levels[-1] = _spread(levels[-1], levels[-2])
    _join_wrapped(header, levels, columns)
    for depth, (row, level) in enumerate(zip(header[:-1], levels, strict=False)):
        # Where cells are not marked as merged, an empty header is the rest of the one before it.
        for index in range(1, len(columns) if not row.merged else 0):
            is_under_same = all(upper[index] == upper[index - 1] for upper in levels[:depth])
            lower = [any(below[at] for below in levels[depth + 1 :]) for at in (index - 1, index)]
            if not level[index] and is_under_same and all(lower):
                level[index] = level[index - 1]
    # The US census packs several levels into one header.
    paths = [
        path_of([_as_words(part) for level in levels for part in level[index].split("!!")])
        for index in range(len(columns))
    ]
    unnamed = [column for column, path in zip(columns, paths, strict=True) if not path]
    if header and unnamed:
        sheet.warn("it has no header, so is called by its letter.", column=unnamed[0])
    return [path or (f"Column {sheet.letter(column)}",) for column, path in zip(columns, paths, strict=True)]


def _spread(last: list[str], above: Sequence[str]) -> list[str]:
    """A last row of headers, with a word such as "number" or "percent" under each column that it covers."""
    words = label_words()
    are_units = all(
        is_unit(text) or says_percent(text) or words.found("quantities", text) or words.found("units", text)
        for text in filter(None, last)
    )
    is_alone = not any(last[1:])
    if not (
        last[0]
        and (is_alone or are_units)
        and all(upper or own for upper, own in zip(above[1:], last[1:], strict=True))
    ):
        return last
    spread = list(last)
    for at in range(1, len(last)):
        spread[at] = spread[at] or spread[at - 1]
    return spread


def _in_one_language(header: Sequence[Row], columns: Sequence[int]) -> Sequence[Row]:
    """The first few rows of headers, if those that follow have just their shape, and so translate them."""
    header = [row for row in header if any(map(row.label, columns))] or header
    shapes = [[bool(row.cells[at]) for at in columns] for row in header]
    periods = (
        size
        for size in range(2, len(header) // 2 + 1)
        if shapes[0] != shapes[size - 1] and len(header) % size == 0
    )
    return header[: next((size for size in periods if shapes == shapes[:size] * (len(header) // size)), None)]


def _join_wrapped(header: Sequence[Row], levels: Sequence[list[str]], columns: Sequence[int]) -> None:
    """Makes one header of "Number of" and the "students" under it, where that heads one column alone."""
    for depth, (upper, lower) in enumerate(itertools.pairwise(levels)):
        counts = collections.Counter(upper)
        for index, column in enumerate(columns):
            is_single = column not in header[depth].merged and all(
                map(header[depth].label, columns[index + 1 : index + 2])
            )
            goes_on = (
                upper[index][:1].isupper()
                and lower[index][:1].islower()
                and not is_unit(lower[index])
                and counts[upper[index]] == 1
            )
            if upper[index] and is_single and goes_on:
                upper[index], lower[index] = "", f"{upper[index]} {lower[index]}"


def row_labels(sheet: Sheet, levels: list[list[str]], names: Sequence[str]) -> list[list[str]]:
    """Each level of the rows' labels as it is meant.

    A column's name goes before labels that mean nothing alone.
    """
    levels = [restore_ranges(sheet, level) for level in levels]
    _count_on(levels)
    return [
        level if label_words().heads("year", name) else _named(spaced(name), level)
        for name, level in zip(names, levels, strict=True)
    ]


def _count_on(levels: Sequence[list[str]]) -> None:
    """Makes the 2 after "Polio 1" its peer "Polio 2", even if it stands one column further in."""
    filled = [[depth for depth, label in enumerate(row) if label] for row in zip(*levels, strict=True)]
    lasts = [levels[depths[-1]][index] if depths else "" for index, depths in enumerate(filled)]
    first = 0
    for index, (depths, last, label) in enumerate(zip(filled, lasts, counted_on(lasts), strict=True)):
        if label != last:
            levels[depths[-1]][index] = ""
            levels[first][index] = label
        elif depths:
            first = depths[-1]


def _needs_name(labels: Sequence[str]) -> bool:
    """Whether labels such as 1, 15-19 or "Yes" say nothing without their column's header."""
    filled = [label for label in labels if label]
    return 2 * sum(map(_is_bare, filled)) > len(filled)


def restore_ranges(sheet: Sheet, labels: list[str]) -> list[str]:
    """Labels with the 9 May that a spreadsheet made of 5-9 as a range again, if it stands among ranges."""
    has_years = any(map(_YEARS.fullmatch, labels))
    if not has_years and not any(map(BAND.fullmatch, labels)):
        return [label.removesuffix(" 00:00:00") for label in labels]
    restored = [_as_range(label, has_years) for label in labels]
    if changed := [(old, new) for old, new in zip(labels, restored, strict=True) if old != new]:
        dates, ranges = zip(*changed, strict=True)
        sheet.warn(
            f"read the dates {quoted(*dates)} as the ranges {quoted(*ranges)}, like those beside them."
        )
    return restored


def _as_range(label: str, has_years: bool) -> str:
    if date := _ISO_DATE.fullmatch(label):
        year, month, day = int(date[1]), int(date[2]), int(date[3] or 1)
        if has_years:
            return f"{year}-{month:02}" if day == 1 else label
        other = day if date[3] else year % 100
    elif not has_years and (date := _SHORT_DATE.fullmatch(label)):
        (cycle, month), other = label_words().calendar.get(words_of(date[2]), (0, 0)), int(date[1] or date[3])
        if cycle != 12:
            return label
    else:
        return label
    return f"{min(month, other)}-{max(month, other)}"


def _is_answer(label: str) -> bool:
    return fold(label) in label_words().of("answers")


def _is_bare(label: str) -> bool:
    return _is_answer(label) or bool(_BARE.fullmatch(label) and not YEARS.search(label))


def _named(name: str, labels: list[str]) -> list[str]:
    if not name or not _needs_name(labels):
        return labels
    joint = ": " if any(map(_is_answer, labels)) and not name.endswith(("?", ":")) else " "
    return [name + joint + label if _is_bare(label) else label for label in labels]


def _as_words(header: str) -> str:
    """A header such as `NumberOfRides` in words. One with underscores is tidied only when it is written."""
    return header if "_" in header else spaced(header)


def path_of(labels: Sequence[str]) -> Path:
    """The labels that are not empty. A cell merged across levels counts once."""
    return tuple(dict.fromkeys(filter(None, labels)))
