"""A back-off n-gram model with Witten-Bell discounting."""

import collections
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Self, TypeAlias

from tatagen.errors import require
from tatagen.grammar import stored

_FORMAT, _VERSION = "tatagen n-grams", 1
MAX_ORDER = 6
_REMEMBERED = 200_000
# Both hold a space, so that no word can be taken for them.
START, END = "<start >", "<end >"

History: TypeAlias = tuple[str, ...]


class NGramModel:
    """The probability of a word, given up to `order - 1` words before it.

    A history that was followed by T different words in N uses passes T / (N + T) of its probability to the
    history one word shorter. Single words are smoothed by add-1, with one more type for any unknown word.
    """

    def __init__(self, counts: Mapping[tuple[str, ...], int], order: int) -> None:
        require(1 <= order <= MAX_ORDER, "order", order, f"from 1 to {MAX_ORDER}")
        self.order = order
        self._following: dict[History, dict[str, int]] = {(): {}}
        for gram, count in counts.items():
            self._following.setdefault(gram[:-1], {})[gram[-1]] = count
        self._totals = {history: sum(words.values()) for history, words in self._following.items()}
        self._advances: dict[tuple[History, tuple[str, ...]], tuple[History, float]] = {}
        self.start = self._shorten((START,))

    @classmethod
    def train(cls, sentences: Iterable[Sequence[str]], order: int = 2) -> Self:
        """Counts the n-grams of sentences that are already split into words."""
        counts: dict[tuple[str, ...], int] = collections.Counter()
        for sentence in sentences:
            require(not isinstance(sentence, str), "A sentence", sentence, "a list of words")
            words = (START, *sentence, END)
            for end in range(2, len(words) + 1):
                for start in range(max(end - order, 0), end):
                    counts[words[start:end]] += 1
        return cls(counts, order)

    def probability(self, word: str, history: Sequence[str] = ()) -> float:
        history = self._shorten(tuple(history))
        seen, total = self._following[history], self._totals[history]
        if not history:
            return (seen.get(word, 0) + 1) / (total + len(seen) + 1)
        return (seen.get(word, 0) + len(seen) * self.probability(word, history[1:])) / (total + len(seen))

    def advance(self, history: History, words: tuple[str, ...]) -> tuple[History, float]:
        """What the model must remember after these words, and their log probability."""
        if (known := self._advances.get((history, words))) is None:
            after, score = history, 0.0
            for word in words:
                score += math.log(self.probability(word, after))
                after = self._shorten((*after, word))
            if len(self._advances) >= _REMEMBERED:
                self._advances.clear()
            known = self._advances[history, words] = after, score
        return known

    def log_probability(self, sentence: Sequence[str]) -> float:
        """The natural logarithm of a sentence's probability, its end included."""
        return self.advance(self.start, (*sentence, END))[1]

    def _shorten(self, history: History) -> History:
        """Drops the words that can affect nothing, so that a search can merge more paths."""
        while history not in self._following:
            history = history[1:]
        return history

    def to_json(self) -> dict[str, Any]:
        rows = [
            [[*history, word], count]
            for history, words in self._following.items()
            for word, count in words.items()
        ]
        return {"format": _FORMAT, "version": _VERSION, "order": self.order, "counts": rows}

    @classmethod
    def from_json(cls, data: object, source: str = "n-gram model") -> Self:
        """The inverse of `to_json`. `source` names the file in messages."""
        fields = stored.check_version(data, _FORMAT, _VERSION, source)
        order = stored.field(
            fields,
            "order",
            lambda v: type(v) is int and 1 <= v <= MAX_ORDER,
            f"from 1 to {MAX_ORDER}",
            source,
        )

        def is_row(row: Any) -> bool:
            match row:
                case [words, count] if stored.is_list_of(words, stored.is_text):
                    return 1 <= len(words) <= order and stored.is_number(count, 1)
            return False

        expected = "a list of [words, count]"
        rows = stored.field(fields, "counts", lambda v: stored.is_list_of(v, is_row), expected, source)
        return cls({tuple(words): count for words, count in rows}, order)
