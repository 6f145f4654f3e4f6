"""A back-off n-gram model with Witten-Bell discounting."""

import collections
import dataclasses
import math
from collections.abc import Iterable, Mapping, Sequence
from typing import Annotated, Any, Self, TypeAlias

import msgspec

from tatagen.errors import require
from tatagen.storage.versions import StoredFormat

_FORMAT = StoredFormat(name="tatagen n-grams", key="version", version=1, remedy="Train the model again.")
MAX_ORDER = 6
_REMEMBERED = 200_000
# Both hold a space, so that no word can be taken for them.
START, END = "<start >", "<end >"

History: TypeAlias = tuple[str, ...]


@dataclasses.dataclass
class _StoredNGrams:
    order: Annotated[int, msgspec.Meta(ge=1, le=MAX_ORDER)]
    counts: list[tuple[tuple[str, ...], Annotated[int, msgspec.Meta(ge=1, lt=10**15)]]]

    def __post_init__(self) -> None:
        if not all(1 <= len(words) <= self.order for words, _ in self.counts):
            raise ValueError(f"counts must be of 1 to {self.order} words")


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
        return _FORMAT.stamp(order=self.order, counts=rows)

    @classmethod
    def from_json(cls, data: object, source: str = "n-gram model") -> Self:
        """The inverse of `to_json`. `source` names the file in messages."""
        stored = _FORMAT.convert(data, source, _StoredNGrams)
        return cls(dict(stored.counts), stored.order)
