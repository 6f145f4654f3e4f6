"""Whether a text is one that some forests write, one after another."""

import functools
import unicodedata
from collections.abc import Sequence

from tatagen.grammar.forest import Forest


def is_realisation(text: str, steps: Sequence[Sequence[Forest]]) -> bool:
    """Each step may take any of its forests. Case and spaces do not count, since a tokeniser changes both."""
    letters, starts = _letters(text), {0}
    for forests in steps:
        starts = {end for forest in forests for end in _ends(forest, letters, starts)}
    return len(letters) in starts


def _ends(forest: Forest, letters: str, starts: set[int]) -> set[int]:
    @functools.cache
    def ends(item: str | int, start: int) -> set[int]:
        if isinstance(item, str):
            return {start + len(part)} if letters.startswith(part := _letters(item), start) else set()
        found = set()
        for body in forest.nodes[item].bodies:
            reached = {start}
            for child in body:
                reached = {end for position in reached for end in ends(child, position)}
            found |= reached
        return found

    return {end for start in starts for end in ends(forest.root, start)}


def _letters(text: str) -> str:
    return "".join(unicodedata.normalize("NFKD", text).casefold().split())
