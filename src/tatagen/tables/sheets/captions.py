"""A table's title and unit, from the lines above it."""

import re
from collections.abc import Sequence

from tatagen.language.label_words import label_words
from tatagen.language.units import says_percent
from tatagen.tables.sheets.sheet import Row, Sheet, quoted

_KEYED = re.compile(r"([^:]{1,30}?) ?: ?(.+)")
_BRACKETED = re.compile(r"\((?![^()]*(?:19|20)\d\d)([^()]+)\)")


def is_unit_line(line: str) -> bool:
    """True of "Unit: litres" and "(Percent)"."""
    return bool(_unit_in(line))


def is_note(line: str) -> bool:
    """True of "Source: a survey" and "Exported on 1 May"."""
    key, colon, _ = line.partition(":")
    is_keyed = colon and label_words().is_only("note_keys", key)
    return bool(is_keyed) or any(one.matches("note", line) for one in label_words().pooled)


def _keyed(line: str, keys: str) -> str:
    """What follows a key such as "Title:", whose words are in the named list."""
    match = _KEYED.fullmatch(line)
    return match[2] if match and label_words().is_only(keys, match[1]) else ""


def _unit_in(line: str) -> str:
    bracketed = _BRACKETED.fullmatch(line)
    return bracketed[1] if bracketed else _keyed(line, "unit_keys")


def read_captions(sheet: Sheet, above: Sequence[Row], title: str | None, unit: str | None) -> tuple[str, str]:
    """The title and unit that were given, or else those in the rows. Says what became of each row."""
    titles: list[tuple[Row, str]] = []
    units: list[tuple[Row, str]] = []
    for row in above:
        line = row.text.removeprefix("# ")
        if len(row.filled) == 2:
            key, value = (row.cells[column].text for column in row.filled)
            line = f"{key.rstrip(': ')}: {value}"
        if named := _keyed(line, "title_keys"):
            titles.append((row, named))
        elif not units and (named := _unit_in(line)):
            units.append((row, named))
        elif len(row.filled) == 1 and not is_note(line):
            # As in TaTA's charts, where "Percent of women age 15-49" stands under the title.
            is_unit = (
                titles and not units and says_percent(line.split()[0]) and len(titles[-1][1].split()) > 2
            )
            (units if is_unit else titles).append((row, line))
    used = set()
    found = []
    for name, given, lines in (("title", title, titles), ("unit", unit, units)):
        if given is None and lines:
            given = " ".join([*(_ended(line) for _, line in lines[:-1]), lines[-1][1]])
            sheet.tell(f"took {quoted(given)} as the {name}.", lines[0][0])
            used |= {row.number for row, _ in lines}
        found.append(given or "")
    if unused := [row for row in above if row.number not in used]:
        sheet.tell(f"left out, above the table: {quoted(*(row.text for row in unused))}.", unused[0])
    return found[0], found[1]


def _ended(line: str) -> str:
    return line if line.endswith((".", ":", ",", "?")) else f"{line}."
