"""Corrects the preference of Viterbi and n-gram selection for short texts."""

from collections.abc import Callable, Sequence

from tatagen.grammar.derivation import Derivation
from tatagen.grammar.forest import Forest
from tatagen.grammar.tokens import split_words


def fit_word_bonus(
    select: Callable[[Forest, float], Derivation],
    examples: Sequence[tuple[Forest, str]],
    *,
    limit: float = 4.0,
    steps: int = 6,
) -> float:
    """The bonus for each word that brings the outputs' total length closest to the references'.

    Every word or decision multiplies a probability by less than 1, so the likeliest text is a short one.
    An exact search never gives a shorter text for a larger bonus, so bisection finds the right one.

    Args:
        select: Takes a forest and a bonus.
        examples: Training inputs, each with its reference.
        limit: The largest bonus considered.
        steps: How many times the interval is halved. Each costs a pass over the examples.
    """
    wanted = sum(len(split_words(text)) for _, text in examples)
    low, high = 0.0, limit
    misses = {}
    for step in range(steps + 1):
        bonus = (low + high) / 2 if step else 0.0
        excess = sum(len(split_words(select(forest, bonus).text)) for forest, _ in examples) - wanted
        misses[bonus] = abs(excess)
        low, high = (bonus, high) if excess < 0 else (low, bonus)
        if excess == 0 or high == 0:
            break
    return min(misses, key=misses.__getitem__)
