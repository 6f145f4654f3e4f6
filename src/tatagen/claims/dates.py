"""The rows and columns that a date in a sentence names, however each of them is written."""

import collections
import re
from collections.abc import Iterator, Sequence

from tatagen.language.label_words import LabelWords
from tatagen.language.times import DAYS, Period
from tatagen.language.tokens import Token
from tatagen.language.words import words_of
from tatagen.tables.observations import Headings

_Key = tuple[int | str | None, ...]
_QUARTER = re.compile(r"(?<![^\W\d])[QT]$")
_LINK = re.compile(r"[\s,.-]*(?:(?:st|nd|rd|th|er|of|de|del)\b[\s,.]*)*")
_LAST_DAY = 31
# Shorter names, such as "Mar" and "May", are months only beside a number, after "in" or with a capital.
_PLAIN_NAME = 5


class Calendar:
    """One table's times: each year, each part of a year, and each day, with and without its year."""

    def __init__(self, headings: Sequence[Headings], words: LabelWords) -> None:
        self._words = words
        self._lines: dict[_Key, tuple[set[int], set[int]]] = collections.defaultdict(lambda: (set(), set()))
        self._texts: dict[_Key, set[str]] = collections.defaultdict(set)
        for axis, lines in enumerate(headings):
            steps = [
                (line, step.text, step.period)
                for line, heading in lines.items()
                for step in heading.steps
                if step.period and (step.period.cycle or not step.period.is_annual)
            ]
            # One date such as 04/25/2016 shows that all of them have the month first.
            orders = [at for at in (0, 1) if all(period.keys[at] for *_, period in steps)] or [0, 1]
            for line, text, period in steps:
                for key in _keys(period, orders):
                    self._lines[key][axis].add(line)
                    self._texts[key].add(text)
        self._forms = set(map(_form, self._lines))

    def dates(
        self, text: str, tokens: Sequence[Token]
    ) -> Iterator[tuple[range, tuple[set[int], set[int]], set[str]]]:
        """The tokens of each date, with its lines and their labels. One that the table lacks has none."""
        at = 0
        while at < len(tokens) and self._lines:
            parts, stop = self._parts(text, tokens, at)
            key = (parts.get("year"), parts.get("part"), parts.get("day"))
            if stop > at and key in self._lines:
                yield range(at, stop), self._lines[key], self._texts[key]
            elif (
                len(parts) > 1 and (None, *key[1:]) in self._lines and (key[0], None, None) not in self._lines
            ):
                # The years are on the other axis.
                places = [place for place in range(at, stop) if not _is_a_year(tokens[place])]
                yield (
                    range(places[0], places[-1] + 1),
                    self._lines[None, *key[1:]],
                    self._texts[None, *key[1:]],
                )
            elif (len(parts) > 1 and _form(key) in self._forms) or isinstance(key[1], str):
                yield range(at, stop), (set(), set()), set()
            at = max(stop, at + 1)

    def _parts(self, text: str, tokens: Sequence[Token], start: int) -> tuple[dict[str, int | str], int]:
        """The year, part of a year and day that follow each other from a token, and the place after them."""
        parts: dict[str, int | str] = {}
        stop = start
        for at in range(start, min(start + 6, len(tokens))):
            token, word = tokens[at], text[tokens[at].start : tokens[at].end]
            if parts and not _LINK.fullmatch(
                text, tokens[stop - 1].end, token.start - (word.isdecimal() and text[token.start - 1] in "QT")
            ):
                break
            name, value = self._part(text, tokens, at)
            if name in parts or not (name or parts):
                break
            if name:
                parts[name], stop = (
                    value,
                    at + 1 + (token.sense.ordinal is not None and token.sense.length == 1),
                )
        return ({}, start) if "day" in parts and not isinstance(parts.get("part"), int) else (parts, stop)

    def _part(self, text: str, tokens: Sequence[Token], at: int) -> tuple[str, int | str]:
        token, word = tokens[at], text[tokens[at].start : tokens[at].end]
        if token.number and word.isdecimal() and not token.number.is_percent:
            if _QUARTER.search(text, max(token.start - 2, 0), token.start):
                return "part", f"Q{word}"
            return "year" if _is_a_year(token) else "day" if int(word) <= _LAST_DAY else "", int(word)
        # "Third quarter" may be one token, so as not to be a share.
        nouns = word.split()[1:] or [text[one.start : one.end] for one in tokens[at + 1 : at + 2]]
        if token.sense.ordinal and self._words.heads("quarter", "".join(nouns)):
            return "part", f"Q{token.sense.ordinal}"
        cycle, number = self._words.calendar.get(words_of(word), (0, 0))
        is_plain = (
            len(word) >= _PLAIN_NAME
            or word[0].isupper()
            or (at > 0 and "place" in tokens[at - 1].cues)
            or any(one.number for one in tokens[max(at - 1, 0) : at + 2])
        )
        return "part" if cycle == 12 and is_plain else "", number


def _form(key: _Key) -> tuple[type, ...]:
    """Which parts a date has, and whether its part of the year is a month or a quarter."""
    return tuple(map(type, key))


def _is_a_year(token: Token) -> bool:
    return bool(token.number and token.number.is_year and len(token.number.text) == 4)


def _keys(period: Period, orders: Sequence[int]) -> set[_Key]:
    """The dates that name a time or hold it: its year, its month or quarter, and its day."""
    found: set[_Key] = set()
    for key in filter(None, (period.keys[at] for at in orders)):
        if period.cycle == DAYS:
            months, days = divmod(key[0] - 1, 31)
            found |= {(None, months + 1, None), (None, months + 1, days + 1)}
        elif period.cycle:
            found |= (
                {(None, f"Q{key[0]}" if period.cycle == 4 else key[0], None)} if period.cycle != 7 else set()
            )
        elif len(key) > 1:
            part = (
                f"Q{key[1]}" if period.part == "quarter" else key[1] if period.part in ("month", "") else None
            )
            day = key[2] if period.is_day and len(key) > 2 else None
            found |= {
                (key[0], None, None),
                *((year, part, one) for year in (key[0], None) for one in (None, day)),
            }
    return found - {(None, None, None)}
