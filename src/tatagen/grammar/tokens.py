"""How terminals join into a text, and how a text splits into the words that are matched and counted."""

import functools
import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import TypeAlias

Tokeniser: TypeAlias = Callable[[str], Sequence[str]]

_CLOSING = ",.;:!?\u060c\u061b\u061f"
_ATTACHED = re.compile(rf"[{_CLOSING}]+(?:\s|$)")


@functools.lru_cache(maxsize=4096)
def split_words(text: str) -> tuple[str, ...]:
    """Splits at spaces, and detaches the punctuation that ends a word. `3.5` stays whole."""
    return tuple(word for part in text.split() for word in _split_part(part))


def _split_part(part: str) -> Iterator[str]:
    word = part.rstrip(_CLOSING)
    if word:
        yield word
    yield from part[len(word) :]


def with_gaps(terminals: Iterable[str]) -> Iterator[tuple[str, str]]:
    """Each terminal after the space that precedes it, which the first and closing punctuation lack."""
    for index, terminal in enumerate(terminals):
        yield "" if index == 0 or _ATTACHED.match(terminal) else " ", terminal
