"""What each token is to a reader of numbers. Tokens that read alike form a class, so there are few to try."""

import functools
import re
import unicodedata
from collections.abc import Collection
from typing import NamedTuple

import numpy as np
from etils import epy

from tatagen.inference.percent_words import PercentWords
from tatagen.language.numerals import SCALES, number_words, percent_phrases, points_phrases, scale_words
from tatagen.language.words import WORD
from tatagen.model.vocabulary import EOS_ID, UNKNOWN_ID, Vocabulary

# As in `numerals`: decoding with no constraint must not need Babel or msgspec.
with epy.lazy_imports():
    from tatagen.language import languages

SYMBOLS = '0123456789.,%- ():"$/awKMBTLk#'
"""Besides the digits, their marks, the percent sign, a dash and a space:

    ( )      an opening and a closing bracket
    :        a mark that a minus sign may follow, such as `=`
    "        a quotation mark, which may open or close
    $        a currency's sign
    /        any other mark
    a        any letter
    w        the end of a number word
    K M B T  a word for each of the `SCALES`, with the space before it
    L        a word for another scale, such as "lakh"
    k        a scale word with no space before it
    #        a figure that cannot be read, such as ½
"""
SCALE_SYMBOLS = dict(zip(SCALES, "KMBT", strict=True))
NO_SYMBOL = len(SYMBOLS)
END_CLASS = 0

_SAME_AS = {"\u066b": ".", "\u060c": ",", "\u066c": ",", "\u066a": "%", "\u2212": "-", "▁": " "}
_SAME_AS |= (
    dict.fromkeys("[{«", "(") | dict.fromkeys("]}»", ")") | dict.fromkeys("=<>≤≥~;!?\u061b\u061f", ":")
)
_SAME_AS |= dict.fromkeys("'‘’“”„", '"') | dict.fromkeys("\u2010\u2011\u2012\u2013", "-") | {"\uff05": "%"}
# A second letter changes nothing, and nor does a third mark.
_REPEATS = re.compile(r"(a)a+|((\D)\3)\3+")
_BYTE = re.compile(r"<0x([0-9A-F]{2})>")
# Every class is read for as long as the longest, so the rare token that holds a whole date is barred.
_LONGEST = 10


class _Symbols(dict[int, str]):
    def __missing__(self, code: int) -> str:
        letter = _SAME_AS.get(chr(code), chr(code))
        if letter.isdecimal():
            letter = str(unicodedata.decimal(letter))
        elif letter.isspace():
            letter = " "
        elif unicodedata.category(letter) == "No":
            letter = "#"
        elif letter not in '.,%-():"':
            kind = unicodedata.category(letter)
            letter = "$" if kind == "Sc" else "/" if kind[0] in "PS" else "a"
        return self.setdefault(code, letter)


_SYMBOL_OF = _Symbols()


def spell(text: str) -> str:
    """A text in `SYMBOLS`. The digits of every script are alike."""
    return _REPEATS.sub(r"\1\2", text.translate(_SYMBOL_OF))


class _Kind(NamedTuple):
    """What the tokens of a class share. `word` is one that some language reads as a number or a scale."""

    spelt: str
    moves: tuple[int, ...]
    word: str = ""


class Spelling:
    """A vocabulary's classes. A word that is one token, such as `▁twelve`, reads as what it means.

    Attributes:
        classes: The class of each of a model's rows.
        symbols: The symbols of each class, as places in `SYMBOLS`, padded with `NO_SYMBOL`.
        percent_moves: Where each class leads from each state of `PercentWords`.
        writable: The symbols that some token writes alone, and the scale words that are one token.
            A number made of these can always be finished.
    """

    def __init__(self, vocabulary: Vocabulary, rows: int) -> None:
        codes, split = languages.languages(), functools.partial(vocabulary.pieces.encode, out_type=str)
        points = [phrase for code in codes for phrase in points_phrases(code)]
        percent = PercentWords(
            [phrase for code in codes for phrase in percent_phrases(code)],
            # A word that the vocabulary cannot spell could not be finished.
            [split(one) for one in points if UNKNOWN_ID not in vocabulary.encode(one)],
        )
        other = percent.moves("?")
        pieces = vocabulary.pieces.id_to_piece(list(range(vocabulary.num_pieces)))
        kinds = [_Kind(spell(text), percent.moves(text)) for text in map(_text_of, pieces)]
        kinds += [_Kind("#", other)] * (rows - len(kinds))
        for token, index in vocabulary.added_tokens.items():
            kinds[index] = _Kind(spell(f" {token} "), other)
        for index in vocabulary.banned_ids(rows):
            kinds[index] = _Kind("#", other)
        # The unknown token is left out of the text, so what is on either side of it joins.
        kinds[UNKNOWN_ID], kinds[EOS_ID] = _Kind("", percent.moves("")), _Kind("end", other)

        ids = {piece: index for index, piece in enumerate(pieces)}
        scales = {word for code in codes for word in scale_words(code)}
        whole = {word for word in scales if split(word) == [f"▁{word}"] and f"▁{word}" in ids}
        readings = {code: _readings(code, whole) for code in codes}
        for word in {word for own in readings.values() for word in own}:
            for index in (ids[form] for form in _forms(word) if form in ids):
                kinds[index] = kinds[index]._replace(word=word)

        known = {_Kind("end", other): END_CLASS}
        self.classes = np.array(
            [
                known.setdefault(one if len(one.spelt) <= _LONGEST else _Kind("#", other), len(known))
                for one in kinds
            ],
            np.int32,
        )
        self.writable = frozenset(whole | {one.spelt for one in known if len(one.spelt) == 1})
        # What a word reads as is a class too, which has no token of its own.
        self._readings = {
            code: {
                index: (kind.word, known.setdefault(_Kind(own[kind.word], other), len(known)))
                for kind, index in list(known.items())
                if kind.word in own
            }
            for code, own in readings.items()
        }
        spellings = ["", *(one.spelt for one in list(known)[1:])]
        self.symbols = np.full((len(spellings), max(map(len, spellings))), NO_SYMBOL, np.int32)
        for row, one in zip(self.symbols, spellings, strict=True):
            row[: len(one)] = [SYMBOLS.index(symbol) for symbol in one]
        self.percent_moves = np.array([one.moves for one in known], np.int16).T

    def aliases(self, language: str, source: str) -> np.ndarray:
        """What each class reads as in a language. A number word that is in a label is a mere word."""
        words = {f"▁{word}" for word in WORD.findall(source.casefold())}
        aliases = np.arange(len(self.symbols), dtype=np.int32)
        scales = {word.lower() for word in scale_words(language)} if language in self._readings else set()
        for index, (word, reading) in self._readings.get(language, {}).items():
            if word.lstrip("▁") in scales or not any(other.startswith(word) for other in words):
                aliases[index] = reading
        return aliases


@functools.lru_cache(maxsize=2)
def spelling_of(vocabulary: Vocabulary, rows: int) -> Spelling:
    return Spelling(vocabulary, rows)


def _readings(language: str, whole: Collection[str]) -> dict[str, str]:
    """The symbols of a language's words for numbers and scales, by their pieces in lower case."""
    # The bracket keeps "2 fifty" from reading as the start of "2 500".
    readings = {f"▁{word.lower()}": f" ({number}w" for word, number in number_words(language).items()}
    for word, scale in scale_words(language).items():
        readings[f"▁{word.lower()}"] = SCALE_SYMBOLS.get(scale, "L")
        if word in whole:
            readings[word.lower()] = "k"
    return readings


def _forms(piece: str) -> tuple[str, str]:
    word = piece.lstrip("▁")
    return piece, piece.removesuffix(word) + word.capitalize()


def _text_of(piece: str) -> str:
    if not (byte := _BYTE.fullmatch(piece)):
        return piece
    return chr(code) if (code := int(byte[1], 16)) < 0x80 else "a"
