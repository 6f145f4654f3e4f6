"""Signs that a text loops."""

from tatagen.metrics.words import words


def repetition(text: str) -> float:
    """The share of a text's three-word sequences that it has already used, from 0 to 1."""
    found = words(text)
    grams = list(zip(found, found[1:], found[2:], strict=False))
    return 1 - len(set(grams)) / len(grams) if grams else 0.0
