"""The scorers that were trained on human judgements, `check` and StATA, as corpus metrics."""

import functools
from collections.abc import Sequence
from typing import Protocol, runtime_checkable

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.metrics.base import MeanMetric
from tatagen.metrics.held_out import Exposure
from tatagen.metrics.verdict_shares import SharedChecker
from tatagen.tables import Example


class Check(MeanMetric):
    """The mean probability that `tatagen check` gives, with the shipped weights or those in a file."""

    needs_language_file = True

    def __init__(self, model: PathLike | SharedChecker | None = None) -> None:
        self._shared = model if isinstance(model, SharedChecker) else SharedChecker(model)
        self.exposure = self._shared.checker.exposure

    @property
    def signature(self) -> str:
        return self._shared.checker.signature

    def text_scores(self, texts: Sequence[str], examples: Sequence[Example]) -> list[float]:
        return [result.score for result in self._shared.results(texts, examples)]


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


def exposure_of(scorer: StataScorer) -> Exposure:
    """What a scorer has seen. One of a user's own need only have `seen_tables`."""
    return getattr(scorer, "exposure", Exposure(scorer.seen_tables))


class SharedStata:
    """Keeps a scorer's latest results, so that its two metrics run the model once between them."""

    def __init__(self, scorer: StataScorer) -> None:
        self.scorer, self._score = scorer, functools.lru_cache(maxsize=1)(scorer.score)

    def results(self, texts: Sequence[str], examples: Sequence[Example]) -> Sequence[StataResult]:
        return self._score(tuple(texts), tuple(examples))


class StataMean(MeanMetric):
    """The mean of the paper's score, which lies between about 0.50 and 0.73."""

    def __init__(self, stata: SharedStata) -> None:
        self._stata = stata
        self.needs_references, self.exposure = stata.scorer.needs_references, exposure_of(stata.scorer)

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
                "stata_probability. Ask for stata, or give a run of `tatagen train-stata` as --stata-model."
            )
        super().__init__(stata)

    @property
    def signature(self) -> str:
        return f"stata_probability|{super().signature.removeprefix('stata|')}"

    def text_scores(self, texts: Sequence[str], examples: Sequence[Example]) -> list[float]:
        return [result.probability or 0.0 for result in self._stata.results(texts, examples)]
