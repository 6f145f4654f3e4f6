"""Plain counts of what texts do: invent a number, state a value, repeat themselves.

They are read together. Saying nothing invents nothing and repeats nothing, but states no value either.
`tatagen.metrics.attribution` is imported on use, so that chrF and BLEU do not wait for it.
"""

from collections.abc import Sequence

import tatagen
from tatagen.metrics.base import MeanMetric
from tatagen.metrics.words import by_letter
from tatagen.tables import Example, Fit, link_numbers, unsupported_numbers


class _Share(MeanMetric):
    """A metric that rests on tatagen's own reading of a text, and so is signed with its version."""

    needs_language_file = True
    name: str

    @property
    def signature(self) -> str:
        return f"{self.name}|version:{tatagen.__version__}"


def _invents_a_number(text: str, row: Example) -> bool:
    """Whether a number is not the table's, and is not rightly worked out in a sentence that is supported."""
    if not (numbers := unsupported_numbers(text, row.table, row.language)):
        return False
    from tatagen.metrics.attribution.features import measure

    supported = [one for one in measure(text, row).sentences if one.verdict == "supported"]
    return not all(any(one.start <= number.start < one.end for one in supported) for number in numbers)


class UnsupportedNumber(_Share):
    """The share of texts with a number that their table does not support."""

    lower_is_better = True
    name = "unsupported_number"

    def text_scores(self, texts: Sequence[str], examples: Sequence[Example]) -> list[float]:
        return list(map(_invents_a_number, texts, examples))


class StatesValue(_Share):
    """The share of texts that state the value of at least one cell."""

    name = "states_value"

    def text_scores(self, texts: Sequence[str], examples: Sequence[Example]) -> list[float]:
        from tatagen.metrics.attribution import states_value

        pairs = zip(texts, examples, strict=True)
        return [states_value(text, row.table, row.language) for text, row in pairs]


class LabelledValue(_Share):
    """The share of texts that state a cell's value with its own labels, and no unsupported number."""

    name = "labelled_value"

    def text_scores(self, texts: Sequence[str], examples: Sequence[Example]) -> list[float]:
        def passes(text: str, row: Example) -> bool:
            links = link_numbers(text, row.table, row.language)
            is_labelled = any(link.fit is Fit.RIGHT and not link.is_approximate for link in links)
            return is_labelled and not _invents_a_number(text, row)

        return list(map(passes, texts, examples))


class Repetition(_Share):
    """The mean share of a text that repeats what it has already said."""

    needs_table, needs_language_file, lower_is_better = False, False, True
    name = "repetition"

    def signature_for(self, examples: Sequence[Example]) -> str:
        return self.signature + by_letter(examples)

    def text_scores(self, texts: Sequence[str], examples: Sequence[Example]) -> list[float]:
        from tatagen.metrics.attribution import repetition

        return [repetition(text, row.language) for text, row in zip(texts, examples, strict=True)]
