"""A document as passages of prose, each of whose characters keeps its place in the file."""

import bisect
import dataclasses
import functools
import re
from collections.abc import Sequence
from typing import Literal, Self


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Passage:
    """A paragraph, heading, list item or footnote, without its markup.

    Attributes:
        text: Its words.
        offsets: Where each of their characters stands in the document's text.
        role: What sort of passage it is.
        level: A heading's depth, from 1.
    """

    text: str
    offsets: Sequence[int]
    role: Literal["paragraph", "heading", "item", "footnote"] = "paragraph"
    level: int = 0

    def span(self, start: int, end: int) -> tuple[int, int]:
        """Where a stretch of the passage starts and ends in the document's text."""
        return self.offsets[start], self.offsets[end - 1] + 1

    def part(self, start: int, end: int | None = None) -> Self:
        """A stretch of the passage, without the spaces around it."""
        text = self.text[start:end]
        start, text = start + len(text) - len(text.lstrip()), text.strip()
        return dataclasses.replace(self, text=text, offsets=self.offsets[start : start + len(text)])

    def without(self, pattern: re.Pattern[str]) -> Self:
        """The passage with every match of a pattern cut out."""
        cuts = [0, *(at for match in pattern.finditer(self.text) for at in match.span()), len(self.text)]
        kept = [slice(start, end) for start, end in zip(cuts[::2], cuts[1::2], strict=True)]
        offsets = [offset for one in kept for offset in self.offsets[one]]
        return dataclasses.replace(self, text="".join(self.text[one] for one in kept), offsets=offsets)

    def as_heading(self, level: int) -> Self:
        return dataclasses.replace(self, role="heading", level=level)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Document:
    """A text to be checked.

    Attributes:
        name: What output and messages call it.
        text: The file's text, markup included. Of a Word file, its paragraphs, one to a line.
        passages: Its prose, in order.
        unit: What a line of `text` is to the author, or nothing for a text that was given directly.
    """

    name: str
    text: str
    passages: Sequence[Passage]
    unit: Literal["line", "paragraph", ""] = "line"

    def line_at(self, offset: int) -> int:
        """The line, from 1, of a character of `text`."""
        return bisect.bisect_right(self._line_starts, offset)

    @functools.cached_property
    def _line_starts(self) -> list[int]:
        return line_starts(self.text)


def line_starts(text: str) -> list[int]:
    """Where each line starts. Only a newline ends one, as in an editor."""
    return [0, *(match.end() for match in re.finditer("\n", text))]
