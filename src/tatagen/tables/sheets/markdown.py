"""Sheets from the pipe tables of a Markdown document."""

import dataclasses
import html
import itertools
import logging
import re
from collections.abc import Iterator

from tatagen.storage.limits import MAX_TEXT_CHARACTERS
from tatagen.tables.sheets.captions import is_unit_line
from tatagen.tables.sheets.sheet import MAX_SCANNED_CELLS, Sheet, collect, quoted, too_many_cells

_log = logging.getLogger(__name__)

_RULE = re.compile(r"^(?=[^\n|]*+\|)(?=[^\n-]*+-)[ \t|:+-]++$", re.MULTILINE)
_BAR = re.compile(r"(?<!\\)\|")
_CAPTION = re.compile(r"(?:#{1,6} |Table: |: )(.*)")
_FURNITURE = re.compile(r"(?:```|~~~).*|[-=*_ ]*")
_EMPHASIS = re.compile(r"(?<![\w\\])(\*{1,3}|_{1,3}|`)(?=[^\s*_`])([^*_`]+)(?<![\s\\])\1(?!\w)")
_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
_ESCAPE = re.compile(r"\\([^\w\s]|_)")

_Line = tuple[int, str]


def is_markdown(text: str) -> bool:
    """Whether a text has a pipe table's rule, below a line with a bar."""
    if "|" not in text:
        return False
    rule = _RULE.search(text)
    return rule is not None and "|" in text[text.rfind("\n", 0, max(rule.start() - 1, 0)) + 1 : rule.start()]


def read_markdown(text: str, source: str) -> list[Sheet]:
    """Each table, under the heading or line that introduces it."""
    if text.count("|") + text.count("\n") > MAX_SCANNED_CELLS:
        raise too_many_cells(source)
    sheets: list[Sheet] = []
    above: list[_Line] = []
    unused: list[_Line] = []
    numbered = enumerate((line.strip() for line in text.split("\n")), 1)
    for has_bars, run in itertools.groupby(numbered, key=lambda pair: "|" in pair[1]):
        lines = list(run)
        if not (has_bars and any(_RULE.fullmatch(line) for _, line in lines[1:3])):
            above += [(number, line) for number, line in lines if not _FURNITURE.fullmatch(line)]
            continue
        captions = _captions(above, is_first=not sheets)
        unused += [line for line in above if line[0] not in captions]
        titles = [(number, [_plain(line)]) for number, line in captions.items()]
        sheet = collect(source, itertools.chain(titles, _rows(lines)))
        sheets.append(dataclasses.replace(sheet, separator="|"))
        above = []
    if unused := [*unused, *above]:
        texts = quoted(*(line for _, line in unused))
        _log.info("%s, row %d: left out the text outside tables: %s.", source, unused[0][0], texts)
    return sheets


def _captions(above: list[_Line], *, is_first: bool) -> dict[int, str]:
    """The last heading or caption, or else a line that stands alone; and a unit just above the table."""
    units = [line for line in above[-1:] if is_unit_line(_plain(line[1]))]
    rest = above[: len(above) - len(units)]
    headings = [(number, match[1].rstrip("# ")) for number, line in rest if (match := _CAPTION.match(line))]
    alone = rest if is_first and len(rest) == 1 else []
    return dict([*(headings[-1:] or alone), *units])


def _rows(lines: list[_Line]) -> Iterator[tuple[int, list[str]]]:
    for index, (number, line) in enumerate(lines):
        # Further down, such a line is a row of missing values.
        if index > 2 or not _RULE.fullmatch(line):
            inner = (
                line.removeprefix("|") if line.endswith("\\|") else line.removeprefix("|").removesuffix("|")
            )
            yield number, [_plain(cell.strip()) for cell in _BAR.split(inner)]


def _plain(cell: str) -> str:
    if len(cell) > MAX_TEXT_CHARACTERS:
        return cell  # To be refused.
    cell = _EMPHASIS.sub(r"\2", _LINK.sub(r"\1", _BREAK.sub(" ", cell)))
    return html.unescape(_ESCAPE.sub(r"\1", cell))
