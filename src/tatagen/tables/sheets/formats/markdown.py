"""Sheets from the pipe tables of a Markdown document."""

import dataclasses
import functools
import re

from etils import epy

from tatagen.storage.limits import MAX_SHEET_CELLS, MAX_TEXT_CHARACTERS
from tatagen.storage.notices import notify
from tatagen.tables.sheets.captions import is_unit_line
from tatagen.tables.sheets.sheet import Sheet, collect, quoted, too_many_cells

with epy.lazy_imports():
    import markdown_it

_RULE = re.compile(r"^(?=[^\n|]*+\|)(?=[^\n-]*+-)[ \t|:+-]++$", re.MULTILINE)
_CAPTION = re.compile(r"(?:#{1,6} |Table: |: )(.*)")
_HEAD = re.compile(rf"^(?=[^\n|]*+\|)(.*+)\n{_RULE.pattern}", re.MULTILINE)
_BARLESS = re.compile(r"^[^|\n]++$", re.MULTILINE)
_FENCE = re.compile(r"^[ \t]*(?:```|~~~).*", re.MULTILINE)
_BAR = re.compile(r"(?<!\\)\|")
_BREAK = re.compile(r"<br ?/?>", re.IGNORECASE)
# The parser keeps several tokens for each cell and line of the whole document.
_MAX_BARS_AND_LINES = MAX_SHEET_CELLS

_Line = tuple[int, str]


def is_markdown(text: str) -> bool:
    """Whether a text has a pipe table's rule, below a line with a bar."""
    return "|" in text and _HEAD.search(text) is not None


def read_markdown(text: str, source: str) -> list[Sheet]:
    """Each table, under the heading or line that introduces it. Its rows are numbered by their lines."""
    if text.count("|") + text.count("\n") > _MAX_BARS_AND_LINES:
        raise too_many_cells(source)
    text = _FENCE.sub("", text)  # A table is often pasted inside one.
    lines = [(number, line.strip()) for number, line in enumerate(text.split("\n"), 1)]
    sheets: list[Sheet] = []
    unused: list[_Line] = []
    end = 0
    for header, following in _tables(text):
        # Markdown has one row of headers, but people write two.
        start = header - (header > end and _is_row(lines[header - 1][1]))
        above, end = _prose(lines[end:start]), following
        captions = _captions(above, is_first=not sheets)
        unused += [line for line in above if line[0] not in captions]
        rows = [(number, [_plain(line)]) for number, line in captions.items()]
        rows += [
            (number, [*map(_plain, _split(line))])
            for number, line in lines[start:end]
            if number != header + 2
        ]
        sheets.append(dataclasses.replace(collect(source, rows), separator="|"))
    unused += _prose(lines[end:])
    if sheets and unused:
        texts = quoted(*(line for _, line in unused))
        notify(f"{source}, row {unused[0][0]}: left out the text outside tables: {texts}.", is_warning=False)
    return sheets


def _captions(above: list[_Line], *, is_first: bool) -> dict[int, str]:
    """The last heading or caption, or else a line that stands alone; and a unit just above the table."""
    units = [line for line in above[-1:] if is_unit_line(_plain(line[1]))]
    rest = above[: len(above) - len(units)]
    headings = [(number, match[1].rstrip("# ")) for number, line in rest if (match := _CAPTION.match(line))]
    alone = rest if is_first and len(rest) == 1 else []
    return dict([*(headings[-1:] or alone), *units])


def _prose(lines: list[_Line]) -> list[_Line]:
    return [(number, line) for number, line in lines if line.strip("-=*_ ")]


def _is_row(line: str) -> bool:
    return "|" in line and not (_CAPTION.match(line) or _RULE.fullmatch(line))


def _tables(text: str) -> list[list[int]]:
    """The index of each table's first line, and of the line after its last."""
    text = _BARLESS.sub("", text)  # The parser would take a line of text just below a table for a row.
    # A rule that was typed by hand, or by Org mode, may not have a part for each column.
    text = _HEAD.sub(lambda head: f"{head[1]}\n" + "|-" * len(_split(head[1].strip())), text)
    blocks = markdown_it.MarkdownIt("zero").enable(["table", "heading"]).disable("inline").parse(text)
    return [block.map for block in blocks if block.type == "table_open" and block.map]


def _split(line: str) -> list[str]:
    # The table's own tokens will not do: they drop a cell too many, which must be refused.
    cells = _BAR.split(line.removeprefix("|"))
    return [cell.strip() for cell in (cells if cells[-1] else cells[:-1])]


def _plain(cell: str) -> str:
    if len(cell) > MAX_TEXT_CHARACTERS:
        return cell  # To be refused.
    (inline,) = _inline_parser().parseInline(_BREAK.sub(" ", cell))
    return "".join(token.content for token in inline.children or ())


@functools.cache
def _inline_parser() -> "markdown_it.MarkdownIt":
    return markdown_it.MarkdownIt("zero").enable(["escape", "entity", "emphasis", "backticks", "link"])
