"""Footnote marks and flags, and what they say of a value: that it is projected, provisional or estimated."""

import datetime
import functools
import re
from collections.abc import Iterable

from tatagen.language.label_words import label_words
from tatagen.language.times import YEARS
from tatagen.tables.observations import NO_FLAGS, Flag

# SDMX's codes for the status of an observation, which most offices' letters follow.
_LETTERS = {"p": Flag.PROVISIONAL, "e": Flag.ESTIMATED, "f": Flag.PROJECTED, "r": Flag.REVISED}
_NOTE = re.compile(r"[(\[]?([*†‡~^+#]+|\\?\d{1,2}|[a-zA-Z](?![^\W\d]))[)\].:=]* ?(?:[-=] )?([^\W\d].*)")
_BACKSLASHED = re.compile(r" ?\\\d\d?\\?(?:,(?= ?\\))?")
_DECADE = re.compile(r"\d0s$")
_TRAILING = re.compile(
    r"(.*?\S)(?: ?[(\[]([^()\[\]]{1,20})[)\]]| ?([*†‡~^+#]+)|(?<=\d) ?([^\W\d_]{1,12})\.?|(?<=[a-z]{3})(\d))"
)


class Marks:
    """One table's marks. `notes` are the lines around it, which may say what each means."""

    def __init__(self, notes: Iterable[str]) -> None:
        explained = (match for note in notes if (match := _NOTE.fullmatch(note)))
        self._notes = {match[1].lstrip("\\"): match[2] for match in explained}
        self._this_year = datetime.date.today().year
        self.flags = functools.cache(self._flags)
        self.split = functools.cache(self._split)

    def explains(self, mark: str) -> bool:
        return mark in self._notes

    def _flags(self, mark: str) -> frozenset[Flag]:
        """What a mark means by its note, or else by its words or its letters."""
        mark = mark.strip("\\()[] ")
        meaning = " ".join(self._notes.get(mark, mark).split()[:6])
        if named := frozenset(flag for flag in Flag if label_words().found(flag, meaning)):
            return named
        is_coded = len(mark) <= 3 and mark not in self._notes and (mark.islower() or len(mark) == 1)
        # Canada's F marks a figure too unreliable to publish.
        return frozenset(_LETTERS[one] for one in mark.lower() if one in _LETTERS) if is_coded else NO_FLAGS

    def _split(self, label: str) -> tuple[str, frozenset[Flag]]:
        """A label without its marks, and the flags of its values. A year yet to come is projected."""
        flags = NO_FLAGS.union(*map(self.flags, _BACKSLASHED.findall(label)))
        label = _BACKSLASHED.sub("", label).strip() or label
        year = YEARS.search(label)
        if (match := _TRAILING.fullmatch(label)) and not _DECADE.search(label):
            mark = next(filter(None, match.groups()[1:]))
            is_dated = year is not None and (
                match[3] or len(mark) == 1 or self.flags(mark) or mark == f"YR{year[0]}"
            )
            if is_dated or (self.explains(mark) and not match[4]):
                # A star stays, as the reader of the grid sees it in the file. Sentences leave it out.
                label, flags = (
                    match[1] + (match[3] or "").strip("~^+#"),
                    flags | (self.flags(mark) if year or match[3] else NO_FLAGS),
                )
        if (
            year
            and len(label.rstrip("*")) <= len(year[0]) + len(" September")
            and int(year[1]) > self._this_year
        ):
            flags |= {Flag.PROJECTED}
        words = (flag for flag in (Flag.PROJECTED, Flag.PROVISIONAL) if label_words().found(flag, label))
        return label, flags.union(words)
