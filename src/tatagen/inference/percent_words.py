"""An automaton over tokens that keeps "percent" and "pour cent" from following any but a percentage.

It follows letters and ignores spaces, so it does not matter how a vocabulary splits a phrase. It is the same
for every language and every input.
"""

from collections.abc import Sequence

IDLE = 0
BARRED = 1
AFTER_NUMBER = 2
AFTER_STOP = 3
"""After a number and a full stop, where a capital begins a new sentence."""
_FIRST_PREFIX = 4


class PercentWords:
    """The states are the beginnings of `phrases`, and then those in which a word must go on.

    Args:
        phrases: What stands for a percent sign.
        longer: The pieces of what may follow any number, though it begins as one of those: `▁Prozent|punkte`.
    """

    def __init__(self, phrases: Sequence[str], longer: Sequence[Sequence[str]]) -> None:
        self._phrases = set(map(_letters, phrases))
        self._sequels: dict[str, set[str]] = {}
        for pieces in longer:
            for index, piece in enumerate(pieces):
                if (begun := _letters("".join(pieces[:index]))) in self._phrases:
                    self._sequels.setdefault(begun, set()).add(piece)
        prefixes = {one[:end] for one in self._phrases for end in range(1, len(one))} - self._phrases
        self._states = {
            one: n for n, one in enumerate([*sorted(prefixes), *sorted(self._sequels)], _FIRST_PREFIX)
        }
        self._parts = {one[a:b] for one in self._phrases for b in range(len(one) + 1) for a in range(b + 1)}
        self._parts |= {_letters(piece) for pieces in self._sequels.values() for piece in pieces}
        self._other = self._moves("?")

    def moves(self, piece: str) -> tuple[int, ...]:
        """Where a piece leads from each state."""
        return self._moves(piece) if _letters(piece) in self._parts else self._other

    def _moves(self, piece: str) -> tuple[int, ...]:
        letters = _letters(piece)
        first = self._state_of(letters) if letters else AFTER_NUMBER
        after_stop = AFTER_STOP if not letters else IDLE if piece.lstrip("▁")[0].isupper() else first
        later = (
            (IDLE if piece in self._sequels[begun] else BARRED)
            if begun in self._sequels
            else self._state_of(begun + letters)
            for begun in self._states
        )
        return (IDLE, IDLE, first, after_stop, *later)

    def _state_of(self, letters: str) -> int:
        return self._states.get(letters, BARRED if letters in self._phrases else IDLE)


def _letters(text: str) -> str:
    letters = text.replace("▁", "").replace(" ", "").casefold()
    return letters.rstrip(".,;)") or letters
