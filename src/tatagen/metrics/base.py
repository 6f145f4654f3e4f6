"""What every metric offers."""

import abc
from collections.abc import Sequence

from tatagen.language.languages import lacks_file
from tatagen.language.tags import base_language
from tatagen.metrics.held_out import Exposure
from tatagen.tables import Example

# One text's counts. Any selection of them gives a corpus score, so a bootstrap need not read the texts again.
Statistics = Sequence[float]


class Metric(abc.ABC):
    """Turns each text into counts, and the sum of any texts' counts into a score.

    Attributes:
        needs_references: Whether a text is compared with its table's references.
        needs_table: Whether it is compared with the table itself.
        needs_language_file: Whether it reads a text with the words of its language's file.
        language: The only language that the metric reads, in any region, if there is just one.
        lower_is_better: Whether the score measures a fault.
        depends_on_corpus: Whether a text's counts change with the texts that are measured beside it.
        exposure: The tables that it was trained on, which it does not cover unless that is asked for.
    """

    needs_references = False
    needs_table = True
    needs_language_file = False
    language: str | None = None
    lower_is_better = False
    depends_on_corpus = False
    exposure = Exposure()

    @property
    @abc.abstractmethod
    def signature(self) -> str:
        """The settings and versions that two scores must share to be comparable."""

    def signature_for(self, examples: Sequence[Example]) -> str:
        """The signature of a score of these tables, which shows any setting that follows from them."""
        return self.signature

    @abc.abstractmethod
    def measure(self, texts: Sequence[str], examples: Sequence[Example]) -> list[Statistics]:
        """The counts for each text. `texts[i]` describes `examples[i]`, which the metric must cover."""

    @abc.abstractmethod
    def score(self, statistics: Sequence[Statistics]) -> float:
        """The corpus score, from 0 to 1, of the texts that these counts came from."""

    def reads(self, language: str) -> bool:
        """Whether it can score texts with this language tag."""
        is_wordless = self.needs_language_file and lacks_file(language)
        return self.language in (None, base_language(language)) and not is_wordless

    def covers(self, example: Example) -> bool:
        """Whether a description of this table can be scored."""
        return (
            self.reads(example.language)
            and bool(example.references or not self.needs_references)
            and (example.has_table or not self.needs_table)
            and not self.exposure.withholds(example)
        )


class MeanScorer:
    """Scores the counts (value, 1) by the mean of their values."""

    def score(self, statistics: Sequence[Statistics]) -> float:
        total, count = map(sum, zip(*statistics, strict=True))
        return total / count


class MeanMetric(MeanScorer, Metric):
    """A metric whose corpus score is the mean of its texts' scores."""

    @abc.abstractmethod
    def text_scores(self, texts: Sequence[str], examples: Sequence[Example]) -> list[float]:
        """Each text's score, from 0 to 1."""

    def measure(self, texts: Sequence[str], examples: Sequence[Example]) -> list[Statistics]:
        return [(float(value), 1) for value in self.text_scores(texts, examples)]
