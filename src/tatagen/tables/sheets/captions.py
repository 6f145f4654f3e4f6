"""A table's title and unit, from the lines above it."""

import re
from collections.abc import Sequence

from tatagen.tables.sheets.sheet import Row, Sheet, quoted
from tatagen.tables.values import says_percent

_UNIT = re.compile(
    r"(?:units?(?: of measure)?|unités?|unidades?|kipimo|единица(?: измерения)?|الوحدة) ?: ?(.+)"
    r"|\((?![^()]*(?:19|20)\d\d)([^()]+)\)",
    re.IGNORECASE,
)
_TITLE = re.compile(r"(?:title|titre|título|kichwa|название|العنوان) ?: ?(.+)", re.IGNORECASE)
_NOTE = re.compile(
    r"(?:sources?|notes?|fontes?|notas?|chanzo|источник|примечание|المصدر|date|author|contact) ?:"
    r"|(?:generated|exported|downloaded|printed|created|prepared|last updated|updated)"
    r"(?::| on | by | at | from | \d)",
    re.IGNORECASE,
)


def is_unit_line(line: str) -> bool:
    """True of "Unit: litres" and "(Percent)"."""
    return _UNIT.fullmatch(line) is not None


def is_note(line: str) -> bool:
    """True of "Source: a survey" and "Exported on 1 May"."""
    return _NOTE.match(line) is not None


def read_captions(sheet: Sheet, above: Sequence[Row], title: str | None, unit: str | None) -> tuple[str, str]:
    """The title and unit that were given, or else those in the rows. Says what became of each row."""
    titles: list[tuple[Row, str]] = []
    units: list[tuple[Row, str]] = []
    for row in above:
        line = row.text.removeprefix("# ")
        if len(row.filled) == 2:
            key, value = (row.cells[column].text for column in row.filled)
            line = f"{key.rstrip(': ')}: {value}"
        if named := _TITLE.fullmatch(line):
            titles.append((row, named[1]))
        elif not units and (named := _UNIT.fullmatch(line)):
            units.append((row, named[1] or named[2]))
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
