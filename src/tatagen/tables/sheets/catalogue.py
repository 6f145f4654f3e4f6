"""Which of a file's tables to read. Covers, contents and notes are no tables, but may give their titles."""

import dataclasses
from collections.abc import Iterator, Sequence

from tatagen.errors import InputError
from tatagen.language.label_words import label_words
from tatagen.language.words import WORD, fold
from tatagen.storage.notices import notify
from tatagen.tables.sheets.blocks import split_tables
from tatagen.tables.sheets.cell_words import with_cells_settled
from tatagen.tables.sheets.formats.detection import FileContents
from tatagen.tables.sheets.formats.pages import Page
from tatagen.tables.sheets.rows import is_mostly_numbers
from tatagen.tables.sheets.sheet import Sheet, quoted

ALL = "all"
_MOST_NAMES = 30


def chosen_tables(
    contents: FileContents,
    source: str,
    sheet: str | int | None,
    table: str | int | None,
    *,
    with_hidden: bool,
) -> list[tuple[int, Sheet]]:
    """The tables to read, each with its number. By default, those on a workbook's first sheet that has any.

    `table` is a number, or `all`. Within a chosen sheet, tables are numbered from 1.
    """
    pages = [page for page in contents.pages if with_hidden or not page.is_hidden]
    if sheet is not None and contents.is_workbook:
        pages = [_named(contents.pages, pages, str(sheet), source)]
    elif hidden := len(contents.pages) - len(pages):
        notify(
            f"{source}: left out {hidden} hidden of its {len(contents.pages)} sheets. "
            "--hidden reads what is hidden."
        )
    found: list[Sheet] = []
    for place, tables in _tables_by_page(pages, is_strict=table is None or len(pages) == 1):
        found += tables
        if table is None and contents.is_workbook:
            if others := [page.name or "" for page in pages[place + 1 :]]:
                notify(
                    f'{source}: read the sheet "{found[0].name}". '
                    f"--sheet chooses another: {quoted(*others)}. --table all reads every table."
                )
            break
    if not found:
        raise InputError(
            f"{source} shows no sheet of cells. Save the table as XLSX or CSV, or give --hidden."
        )
    wanted = sheet if sheet is not None and not contents.is_workbook else table
    chosen = [
        (number, one) for number, one in enumerate(found, 1) if wanted in (None, ALL, number, str(number))
    ]
    if not chosen and wanted is sheet:
        raise InputError(
            f"{source} is not a workbook, so has no sheet {sheet!r}. Leave out --sheet, "
            f"or give a table's number, up to {len(found)}."
        )
    if not chosen:
        raise InputError(
            f"{source} has no table {table!r}. Give --table a number up to {len(found)}, "
            "as `tatagen read` lists them, or all."
        )
    return chosen


def _named(pages: Sequence[Page], shown: Sequence[Page], wanted: str, source: str) -> Page:
    """The page with a name, or with a number among those that are shown."""
    named = [page for page in pages if (page.name or "").strip().casefold() == wanted.strip().casefold()]
    numbered = [page for number, page in enumerate(shown, 1) if str(number) == wanted]
    if not named and not numbered:
        names = ", ".join([f'"{page.name}"' for page in shown][:_MOST_NAMES])
        raise InputError(
            f"{source} has no sheet {quoted(wanted)}. Give --sheet one of {names}, or its number from 1."
        )
    return (named or numbered)[0]


def _tables_by_page(pages: Sequence[Page], *, is_strict: bool) -> Iterator[tuple[int, list[Sheet]]]:
    """The tables of each page that has numbers, by its place. If none has, the fullest page's.

    Unless it `is_strict`, a page that cannot be read is passed over with a warning.
    """
    skipped: list[Sheet] = []
    has_found = False
    for place, page in enumerate(pages):
        try:
            sheet = with_cells_settled(page.load())
        except InputError as error:
            if is_strict or (place + 1 == len(pages) and not has_found):
                raise
            name = quoted(page.name) if page.name else f"number {place + 1}"
            notify(f"Left out a sheet, {name}, which could not be read.", cause=str(error))
            continue
        if len(pages) > 1 and (_merit(sheet) < 2 or _is_a_cover(sheet)):
            skipped.append(sheet)
        else:
            has_found = True
            yield (
                place,
                split_tables(dataclasses.replace(sheet, heading=_listed_title(sheet, skipped, len(pages)))),
            )
    if skipped and not has_found:
        yield len(pages), split_tables(max(skipped, key=_merit))


def _merit(sheet: Sheet) -> int:
    """0 for a page of prose, 1 for one with a table of words or a stray number, and 2 for one with values."""
    wide = [row for row in sheet.rows if len(row.filled) > 1]
    counts = [
        sum(cell.is_number and not cell.is_year for cell in row.cells[row.filled[0] + 1 :]) for row in wide
    ]
    is_one_row = sum(counts) == 1 and (len(sheet.rows) <= 2 or not sheet.name)
    cells = [cell for row in wide for cell in row.cells[row.filled[0] + 1 :]]
    # A list of particulars has a number here and there, and no column of them.
    has_column = any(
        is_mostly_numbers(own) and sum(cell.is_number for cell in own) > 1
        for own in zip(*(row.cells for row in wide), strict=True)
    )
    return (
        2
        if (sum(counts) > 1 and (has_column or 3 * sum(counts) > sum(map(bool, cells)))) or is_one_row
        else int(bool(wide))
    )


def _is_a_cover(sheet: Sheet) -> bool:
    """Whether a page is named as contents or notes are, and is mostly words."""
    cells = [row.cells[column] for row in sheet.rows for column in row.filled[1:]]
    is_wordy = sum(len(cell.text) for row in sheet.rows for cell in row.cells if cell.is_words) > 25 * sum(
        cell.is_number for cell in cells
    )
    return label_words().heads("cover", sheet.name or "") and is_wordy


def _listed_title(sheet: Sheet, covers: Sequence[Sheet], pages: int) -> str:
    """What the contents call a sheet, or else the first line of the cover, if it is the only other sheet."""
    name = _key(sheet.name or "")
    for row in (row for cover in covers for row in cover.rows if name):
        texts = [row.cells[column].text for column in row.filled]
        if _key(texts[0]) == name and len(texts) > 1:
            return max(texts[1:3], key=len)
        if len(texts) == 1 and _key(texts[0])[: len(name)] == name and len(_key(texts[0])) > len(name) + 1:
            return texts[0]
    firsts = (cover.rows[0].text for cover in covers[:1] if cover.rows and len(cover.rows[0].filled) == 1)
    title = next(firsts, "") if len(covers) + 1 == pages else ""
    return "" if label_words().heads("cover", title) else title


def _key(text: str) -> tuple[str, ...]:
    """A name's words and numbers, so that "Table_1" is "Table 1" and is not "Table 10"."""
    return tuple(
        fold(part)
        for part in WORD.sub(r" \g<0> ", text).replace("_", " ").replace(":", " ").split()
        if part.strip(".-")
    )
