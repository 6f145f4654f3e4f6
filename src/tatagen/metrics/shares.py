"""Plain counts of what texts do: invent a number, state a value, repeat themselves.

They are read together. Saying nothing invents nothing and repeats nothing, but states no value either.
`tatagen.metrics.attribution` is imported on use, so that chrF and BLEU do not wait for it.
"""

from collections.abc import Sequence

import tatagen
from tatagen.metrics.base import MeanMetric
from tatagen.tables import Example, Fit, link_numbers, unsupported_numbers


class UnsupportedNumber(MeanMetric):
    """The share of texts with a number that their table does not support."""

    lower_is_better = True

    @property
    def signature(self) -> str:
        return f"unsupported_number|version:{tatagen.__version__}"

    def text_scores(self, texts: Sequence[str], examples: Sequence[Example]) -> list[float]:
        pairs = zip(texts, examples, strict=True)
        return [bool(unsupported_numbers(text, row.table, row.language)) for text, row in pairs]


class StatesValue(MeanMetric):
    """The share of texts that state the value of at least one cell."""

    @property
    def signature(self) -> str:
        return f"states_value|version:{tatagen.__version__}"

    def text_scores(self, texts: Sequence[str], examples: Sequence[Example]) -> list[float]:
        from tatagen.metrics.attribution import states_value

        pairs = zip(texts, examples, strict=True)
        return [states_value(text, row.table, row.language) for text, row in pairs]


class LabelledValue(MeanMetric):
    """The share of texts that state a cell's value with its own labels, and no unsupported number."""

    @property
    def signature(self) -> str:
        return f"labelled_value|version:{tatagen.__version__}"

    def text_scores(self, texts: Sequence[str], examples: Sequence[Example]) -> list[float]:
        def passes(text: str, row: Example) -> bool:
            links = link_numbers(text, row.table, row.language)
            is_labelled = any(link.fit is Fit.RIGHT and not link.is_approximate for link in links)
            return is_labelled and not unsupported_numbers(text, row.table, row.language)

        return list(map(passes, texts, examples))


class Repetition(MeanMetric):
    """The mean share of a text that repeats what it has already said."""

    needs_table, lower_is_better = False, True

    @property
    def signature(self) -> str:
        return f"repetition|version:{tatagen.__version__}"

    def text_scores(self, texts: Sequence[str], examples: Sequence[Example]) -> list[float]:
        from tatagen.metrics.attribution import repetition

        return [repetition(text) for text in texts]
