"""A table's title and unit, from the lines above it."""

import functools
import re
from collections.abc import Sequence

from tatagen.language.label_words import label_words
from tatagen.language.times import YEARS
from tatagen.language.units import says_percent
from tatagen.tables.sheets.sheet import Row, Sheet, quoted

_KEYED = re.compile(r"([^:]{1,30}?) ?: ?(.+)")
_BRACKETED = re.compile(r"\(([^()]+)\)|\[([^\[\]]+)\]")
_TABLE_NUMBER = re.compile(r"[^\W\d_]{1,8} ?\d[\d.]*")
_BULLETS, _NOTE_MARKS = ("·", "•", "- "), ("*", "~", "^", "†", "‡", "\\", "©")
_LONGEST_TITLE, _MOST_TITLE_LINES = 250, 4


def is_unit_line(line: str) -> bool:
    """True of "Unit: litres" and "(Percent)"."""
    return bool(_unit_in(line))


def is_key(text: str) -> bool:
    """Whether a cell names a particular of its table, as "Title" and "Release date" do."""
    return any(label_words().is_only(keys, text) for keys in ("title_keys", "unit_keys", "note_keys"))


def is_prose(line: str) -> bool:
    """Whether a line explains the table, and is too long or too much of a list to be its title."""
    is_a_sentence = line.endswith(".") and len(line) > _LONGEST_TITLE / 2
    return len(line) > _LONGEST_TITLE or is_a_sentence or line.startswith(_BULLETS) or line.endswith(":")


def is_note(line: str) -> bool:
    """True of "Source: a survey" and "Exported on 1 May"."""
    key, colon, _ = line.partition(":")
    is_keyed = colon and label_words().is_only("note_keys", key)
    return bool(is_keyed) or line.startswith(_NOTE_MARKS) or label_words().matches("note", line)


def _keyed(line: str, keys: str) -> str:
    """What follows a key such as "Title:", whose words are in the named list."""
    match = _KEYED.fullmatch(line)
    return match[2] if match and label_words().is_only(keys, match[1]) else ""


def _unit_in(line: str) -> str:
    bracketed = _BRACKETED.fullmatch(line)
    if bracketed and not YEARS.search(line):
        # "[In thousands (12 represents 12,000). As of July 1]" goes on to explain itself.
        return bracketed[1] or re.split(r"\. | \(", bracketed[2])[0]
    return _keyed(line, "unit_keys")


def read_captions(sheet: Sheet, above: Sequence[Row], title: str | None, unit: str | None) -> tuple[str, str]:
    """The title and unit that were given, or else those in the rows. Says what became of each row."""
    titles: list[tuple[Row, str]] = []
    units: list[tuple[Row, str]] = []
    keyed: list[tuple[Row, str]] = []
    for row in above:
        line = row.text.removeprefix("# ")
        if len(row.filled) == 2:
            key, value = (row.cells[column].text for column in row.filled)
            units += [(row, value)] * (row.filled[1] > row.filled[0] + 2 and not units)
            line = f"{key.rstrip(': ')}: {value}"
            titles += [(row, value)] * bool(_TABLE_NUMBER.fullmatch(key) and not titles)
        if named := _keyed(line, "title_keys"):
            keyed.append((row, named))
        elif not units and (named := _unit_in(line)):
            units.append((row, named))
        elif len(row.filled) == 1 and not is_note(line) and (not titles or not is_prose(line)):
            # As in TaTA's charts, where "Percent of women age 15-49" stands under the title.
            is_unit = (
                titles and not units and says_percent(line.split()[0]) and len(titles[-1][1].split()) > 2
            )
            (units if is_unit else titles).append((row, line))
    titles = keyed or titles
    if len(titles) > _MOST_TITLE_LINES:
        titles = [titles[0], titles[-1]]
    own, used = " ".join(line for _, line in titles), set()
    if title is None and sheet.heading not in own and (not own or label_words().matches("untitled", own)):
        title, titles = sheet.heading, []
    elif titles and sheet.banner not in own:
        titles.insert(0, (titles[0][0], sheet.banner))
    found = []
    for name, given, lines in (("title", title, titles), ("unit", unit, units)):
        if given is None and lines:
            given = functools.reduce(_joined, (line for _, line in lines))
            sheet.tell(f"took {quoted(given)} as the {name}.", lines[0][0])
            used |= {row.number for row, _ in lines}
        found.append(given or "")
    if unused := [row for row in above if row.number not in used]:
        sheet.tell(f"left out, above the table: {quoted(*(row.text for row in unused))}.", unused[0])
    return found[0], found[1]


def _joined(line: str, following: str) -> str:
    """Two lines of a title. A full stop parts them, unless the second only goes on from the first."""
    goes_on = (
        following[:1].islower()
        or line.endswith((".", ":", ",", "?", "-"))
        or label_words().matches("dangling", line.rpartition(" ")[2])
    )
    return f"{line}{'' if goes_on else '.'} {following}"
