"""A cell or a sentence as the words, numbers, scores and dates by which the two are matched."""

import dataclasses
import functools
import re
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from tatagen.language.lexicon import lexicon_of
from tatagen.language.locales import locale_of
from tatagen.language.numbers import FIRST_YEAR, LAST_YEAR, Number
from tatagen.language.words import WORD, fold, words_of

_PIECE = re.compile(
    rf"(?P<compound>\d+(?:\.\d+)?(?: ?[-–—/:] ?\d+(?:\.\d+)?)+|\d\d?\.\d\d?\.\d{{4}})"
    rf"|(?P<grouped>\d{{1,3}}(?:,\d{{3}})+(?!\d)(?:\.\d+)?)|(?P<plain>\d+(?:[.,]\d+)?|(?<!\w)\.\d+)|{WORD.pattern}"
)
_NOT_CUES = {"synonyms", "ordinals", "ordinal_endings", "adjectival_endings", "codes", "kinds"}
_PART = re.compile(r"\d+(?:\.\d+)?")
_SHORTEST_MONTH, _LAST_SHORT_YEAR, _MOST_DIGITS = 3, 49, 24


class CalendarDay(NamedTuple):
    """A date, with 0 for each part that is not given."""

    year: int
    month: int
    day: int


@dataclasses.dataclass(slots=True)
class Piece:
    """A word, a number, or a compound of numbers such as the score 3-1.

    Attributes:
        start: Where it starts in its text.
        end: Where it ends.
        key: What it is matched by.
        word: The folded word, if it is one.
        value: The number that it is. A time such as 1:56 is in its last unit.
        parts: A compound's numbers.
        cues: The lists of words that it is in.
        number: The number with its hedge and scale, in a sentence.
    """

    start: int
    end: int
    key: str
    word: str = ""
    value: Decimal | None = None
    parts: tuple[Decimal, ...] = ()
    cues: frozenset[str] = frozenset()
    number: Number | None = None


class RecordWords:
    """One language's words, as sentences about records use them.

    Attributes:
        ordinals: The number of each ordinal word.
        codes: The name that each code, such as IL, stands for.
        hints: For a noun such as "game", the words of a header which show that the records are games.
        phrases: The cues of each phrase.
    """

    def __init__(self, language: str) -> None:
        self.lexicon = lexicon_of(language)
        lists = self.lexicon.language.records
        groups = [words_of(group) for group in lists.get("synonyms", ())]
        self._usual = {self._bare(word): self._bare(group[0]) for group in groups for word in group}
        self.ordinals = {
            word: at for at, one in enumerate(lists.get("ordinals", ()), 1) for word in words_of(one)
        }
        self.endings = frozenset(lists.get("ordinal_endings", ()))
        self.codes = self.lexicon.language.name_of_code
        self.has_capital_nouns = any(noun.istitle() for noun in lists.get("things", ()))
        self.adjectival = tuple(lists.get("adjectival_endings", ()))
        kinds = (map(words_of, one.split(":")) for one in lists.get("kinds", ()))
        self.hints = {self._key(noun): set(map(self._key, hints)) for nouns, hints in kinds for noun in nouns}
        self.phrases: dict[tuple[str, ...], frozenset[str]] = {}
        for cue in lists.keys() - _NOT_CUES:
            for words in map(words_of, lists[cue]):
                self.phrases[words] = self.phrases.get(words, frozenset()) | {cue}
        self.openers = {words[0] for words in self.phrases if len(words) > 1}
        self.light = frozenset(
            self._bare(one[0]) for one, cues in self.phrases.items() if cues & {"light", "things"}
        )
        self.light |= {
            self._bare(noun) for one in lists.get("kinds", ()) for noun in words_of(one.split(":")[0])
        }
        self.months = {
            name[:length]: number
            for locale in ("en", self.lexicon.language.locale)
            for number, month in locale_of(locale).months["format"]["wide"].items()
            for name in [fold(month)]
            for length in (_SHORTEST_MONTH, _SHORTEST_MONTH + (number == 9), len(name))
            if name[:length] not in self.lexicon.common
        }
        self.key = functools.lru_cache(50_000)(self._key)
        self.is_light = functools.lru_cache(50_000)(lambda word: self._bare(word) in self.light)
        self.of_cell = functools.lru_cache(4096)(self.split)

    def split(self, text: str) -> list[Piece]:
        """A text's pieces. The ending of "3rd" is part of its number."""
        pieces: list[Piece] = []
        for match in _PIECE.finditer(text):
            (start, end), kind, written = match.span(), match.lastgroup, match[0]
            if kind == "compound":
                dotted = written.count(".") == 2 and written.replace(".", "").isdecimal()
                parts = tuple(map(_decimal, written.split(".") if dotted else _PART.findall(written)))
                clock = functools.reduce(lambda a, b: a * 60 + b, parts) if ":" in written else None
                pieces.append(Piece(start, end, "-".join(map(number_key, parts)), value=clock, parts=parts))
            elif kind:
                value = _decimal(written.replace(",", "" if kind == "grouped" else "."))
                pieces.append(Piece(start, end, number_key(value), value=value))
            elif (word := fold(written)) in self.endings and pieces and pieces[-1].end == start:
                pieces[-1].end, pieces[-1].cues = end, frozenset({"ordinal"})
            else:
                pieces.append(Piece(start, end, self.key(word), word))
        return pieces

    def dates(self, text: str, pieces: Sequence[Piece]) -> Iterator[tuple[range, CalendarDay]]:
        """Each date or month, with its places. Digits alone have the day first if they can."""
        for at, piece in enumerate(pieces):
            if len(piece.parts) == 3:
                one, two, three = map(int, piece.parts)
                orders = ((one, two, three), (three, two, one), (three, one, two))
                found = (CalendarDay(*day) for day in orders if is_year(day[0]) and 0 < day[1] <= 12)
                if (day := next(found, None)) and 0 < day.day <= 31:
                    yield range(at, at + 1), day
            elif month := self.months.get(piece.word):
                yield self._around_month(text, pieces, at, month)

    def _around_month(
        self, text: str, pieces: Sequence[Piece], at: int, month: int
    ) -> tuple[range, CalendarDay]:
        def whole(place: int) -> int:
            one = pieces[place] if 0 <= place < len(pieces) else None
            return int(one.value) if one and one.value and one.key.isdecimal() and not one.word else 0

        def beside(place: int, step: int) -> int:
            is_linked = 0 <= place + step < len(pieces) and "linking" in self.phrases.get(
                (pieces[place + step].word,), ()
            )
            return place + step * (1 + is_linked)

        first, last, day, before = at, at, 0, beside(at, -1)
        is_short = 0 < whole(at - 1) <= 31 and text[pieces[at].end : pieces[at].end + 1] == "-"
        if is_short and at + 1 < len(pieces) and (short := whole(at + 1)) < 100:  # 17-Jan-25
            year = short + (2000 if short <= _LAST_SHORT_YEAR else 1900)
            return range(at - 1, at + 2), CalendarDay(year, month, whole(at - 1))
        if 0 < whole(at + 1) <= 31:
            last, day = at + 1, whole(at + 1)
        elif 0 < whole(before) <= 31:
            first, day = before, whole(before)
        if is_year(year := whole(beside(last, 1))):
            return range(first, beside(last, 1) + 1), CalendarDay(year, month, day)
        return range(first, last + 1), CalendarDay(0, month, day)

    def _key(self, word: str) -> str:
        if word in self.ordinals:
            return str(self.ordinals[word])
        bare = self._bare(word)
        return "" if word in self.lexicon.common else self._usual.get(bare, bare)

    def _bare(self, word: str) -> str:
        stems = (word.removesuffix(one) for one in self.lexicon.language.suffixes if word.endswith(one))
        return self._bare(bare) if (bare := next((stem for stem in stems if len(stem) >= 3), "")) else word


record_words = functools.cache(RecordWords)


def number_key(value: Decimal) -> str:
    """A number's size, however it was written: 24 for -24.0."""
    return f"{abs(value).normalize():f}"


def is_year(value: Decimal | int) -> bool:
    return FIRST_YEAR <= value <= LAST_YEAR and value == int(value)


def _decimal(digits: str) -> Decimal:
    return Decimal(digits[:_MOST_DIGITS])
