"""String-edit distance over words, as Belz (2005) scores generated forecasts. Lower is better."""

from collections.abc import Sequence


def string_edit_distance(words: Sequence[str], reference: Sequence[str]) -> int:
    """The cheapest way from one to the other. An insertion or deletion costs 1, and a substitution 2."""
    row = list(range(len(reference) + 1))
    for done, word in enumerate(words, 1):
        above, row = row, [done]
        for place, wanted in enumerate(reference):
            row.append(min(above[place] + 2 * (word != wanted), above[place + 1] + 1, row[place] + 1))
    return row[-1]
