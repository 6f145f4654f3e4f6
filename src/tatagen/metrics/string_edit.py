"""String-edit distance over words, as Belz (2005) scores generated forecasts. Lower is better."""

from collections.abc import Sequence

from rapidfuzz.distance import Indel


def string_edit_distance(words: Sequence[str], reference: Sequence[str]) -> int:
    """The least cost of editing one list into the other: 1 to insert or delete, and 2 to substitute."""
    return Indel.distance(words, reference)
