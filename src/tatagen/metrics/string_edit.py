"""String-edit distance over words, as Belz (2005) scores generated forecasts. Lower is better."""

from collections.abc import Sequence

from rapidfuzz.distance import Indel


def string_edit_distance(words: Sequence[str], reference: Sequence[str]) -> int:
    """The cheapest way from one to the other. An insertion or deletion costs 1, and a substitution 2."""
    return Indel.distance(words, reference)
