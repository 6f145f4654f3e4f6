"""How terminals join into a text, and how a text splits into the words that are matched and counted."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

Tokeniser: TypeAlias = Callable[[str], Sequence[str]]

_CLOSING = ",.;:!?\u060c\u061b\u061f"
# A space that does not break, as French puts before a colon, stands in for the usual one.
_ATTACHED = re.compile(rf"[{_CLOSING}]+(?:\s|$)|[)%]$|[\u00a0\u202f]")
# Nothing, a bracket, and words written as part of the next: Arabic's "and", and French's elided "than".
_OPENING = (None, "(", "\u0648", "qu'")


@functools.lru_cache(maxsize=4096)
def split_words(text: str) -> tuple[str, ...]:
    """Splits at spaces, and detaches brackets, `%` and closing punctuation. `3.5` stays whole."""
    return tuple(word for part in text.split() for word in _split_part(part))


def _split_part(part: str) -> Iterator[str]:
    rest = part.lstrip("(")
    yield from part[: len(part) - len(rest)]
    word = rest.rstrip(f"{_CLOSING})%")
    if word:
        yield word
    yield from rest[len(word) :]


def with_gaps(terminals: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each terminal after the space that precedes it, if it follows a word and is not closing punctuation."""
    previous = None
    for terminal in terminals:
        yield "" if previous in _OPENING or _ATTACHED.match(terminal) else " ", terminal
        previous = terminal
