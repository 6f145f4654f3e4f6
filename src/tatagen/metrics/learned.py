"""The scorers that were trained on human judgements, `check` and StATA, as corpus metrics."""

import logging
from collections.abc import Collection, Sequence
from typing import Protocol, runtime_checkable

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.metrics.base import MeanMetric
from tatagen.tables import Example
from tatagen.tables.ids import table_key

_log = logging.getLogger(__name__)


class Check(MeanMetric):
    """The mean probability that `tatagen check` gives, with the shipped weights or those in a file."""

    def __init__(self, model: PathLike | None = None) -> None:
        from tatagen.metrics.attribution import Checker

        self._checker = Checker.load(model)
        self.seen_tables = self._checker.seen_tables

    @property
    def signature(self) -> str:
        return self._checker.signature

    def text_scores(self, texts: Sequence[str], examples: Sequence[Example]) -> list[float]:
        return [self._checker.check(text, row).score for text, row in zip(texts, examples, strict=True)]


class StataResult(Protocol):
    @property
    def score(self) -> float: ...
    @property
    def probability(self) -> float | None: ...


@runtime_checkable
class StataScorer(Protocol):
    """What `tatagen.workflows.load_stata` returns. It needs JAX, so it is loaded above this package."""

    @property
    def signature(self) -> str: ...
    @property
    def seen_tables(self) -> frozenset[str] | None: ...
    @property
    def calibrated(self) -> bool: ...
    @property
    def needs_references(self) -> bool: ...
    def score(self, texts: Sequence[str], examples: Sequence[Example]) -> Sequence[StataResult]: ...


class SharedStata:
    """Keeps a scorer's latest results, so that its two metrics run the model once between them."""

    def __init__(self, scorer: StataScorer) -> None:
        self.scorer = scorer
        self._asked: list[tuple[str, Example]] = []
        self._results: Sequence[StataResult] = ()

    def results(self, texts: Sequence[str], examples: Sequence[Example]) -> Sequence[StataResult]:
        asked = list(zip(texts, examples, strict=True))
        if asked != self._asked:
            self._results, self._asked = self.scorer.score(texts, examples), asked
        return self._results


class StataMean(MeanMetric):
    """The mean of the paper's score, which lies between about 0.50 and 0.73."""

    def __init__(self, stata: SharedStata) -> None:
        self._stata = stata
        self.needs_references, self.seen_tables = stata.scorer.needs_references, stata.scorer.seen_tables

    @property
    def signature(self) -> str:
        return self._stata.scorer.signature

    def text_scores(self, texts: Sequence[str], examples: Sequence[Example]) -> list[float]:
        return [result.score for result in self._stata.results(texts, examples)]


class StataProbability(StataMean):
    """The mean calibrated probability, which estimates the share of texts that a person would accept."""

    def __init__(self, stata: SharedStata) -> None:
        if not stata.scorer.calibrated:
            raise InputError(
                f"The StATA model {stata.scorer.signature} is not calibrated, so it has no "
                "stata_probability. Ask for stata, or give a run of `tatagen stata train` as --stata-model."
            )
        super().__init__(stata)

    @property
    def signature(self) -> str:
        return f"stata_probability|{super().signature.removeprefix('stata|')}"

    def text_scores(self, texts: Sequence[str], examples: Sequence[Example]) -> list[float]:
        return [result.probability or 0.0 for result in self._stata.results(texts, examples)]


class Trained(Protocol):
    @property
    def seen_tables(self) -> Collection[str] | None: ...


def warn_of_seen_tables(name: str, metric: Trained, examples: Sequence[Example]) -> None:
    """Says so if a metric is about to score tables that it was, or may have been, trained on."""
    if metric.seen_tables is None:
        _log.warning(
            "The model behind %s does not record the tables that it was trained on. "
            "The released one saw TaTA's dev and test tables, so its scores there are not held out.",
            name,
        )
    elif seen := sum(table_key(example.id) in metric.seen_tables for example in examples):
        _log.warning(
            "%s was trained on judgements of %d of these %d tables or their translations, "
            "so its scores there are not held out.",
            *(name, seen, len(examples)),
        )
