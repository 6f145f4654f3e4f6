"""Scores texts with the learned metric StATA, and compares it with the human labels."""

import dataclasses
import logging
import math
import statistics
from collections.abc import Sequence

from tatagen.errors import require
from tatagen.experiment.stata import annotations_of, load_stata, read_card, score_annotations
from tatagen.files import PathLike
from tatagen.metrics.correlation import Correlation, correlate
from tatagen.metrics.held_out import check_held_out
from tatagen.metrics.scored_tables import Tables, join_to_tables
from tatagen.metrics.significance import Resampling
from tatagen.metrics.stata.card import Card
from tatagen.metrics.stata.scorer import StataScore
from tatagen.metrics.stata.splits import SPLITS
from tatagen.tables import Prediction
from tatagen.tables.datasets.annotations import Annotation, one_for_each_text

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, kw_only=True)
class StataEvaluation:
    """A scorer against the human labels of one split.

    Attributes:
        correlation: Of the paper's score with the label.
        by_language: The same for each language.
        rmse: Of the logit, which is what training lowers.
        brier: The mean squared error of the probability, if the scorer is calibrated.
        brier_of_base_rate: That of always giving this split's share of positive labels.
        on_seen_tables: How many of the texts describe a table that the scorer was trained or chosen on.
        signature: Names the weights.
    """

    correlation: Correlation
    by_language: dict[str, Correlation]
    rmse: float
    brier: float | None
    brier_of_base_rate: float
    on_seen_tables: int
    signature: str


def score_with_stata(
    predictions: PathLike | Sequence[Prediction],
    tables: Tables,
    *,
    model: PathLike | None = None,
    allow_seen: bool = False,
) -> list[tuple[str, StataScore]]:
    """Each prediction's id and result, in order. Ids may repeat. The options are as for `load_stata`."""
    texts, examples = join_to_tables(predictions, tables)
    scorer = load_stata(model, allow_seen=allow_seen)
    _log.info("%s", scorer.signature)
    check_held_out("StATA", scorer.exposure, examples)
    return list(zip((example.id for example in examples), scorer.score(texts, examples), strict=True))


def evaluate_stata(model: PathLike, *, data: PathLike | None = None, split: str = "test") -> StataEvaluation:
    """Compares a scorer with the labels in one split, as the annotations were divided when it was trained."""
    require(split in SPLITS, "--split", split, f"one of {SPLITS}")
    rows = one_for_each_text(annotations_of(read_card(model) or Card(), split, data))
    scorer = load_stata(model)
    judged = list(zip(rows, score_annotations(scorer, rows), strict=True))

    def correlation(pairs: Sequence[tuple[Annotation, StataScore]]) -> Correlation:
        scores, labels, ids = zip(
            *((result.score, row.value, row.example.id) for row, result in pairs), strict=True
        )
        return correlate(scores, labels, ids, Resampling())

    def squared_error(values: Sequence[float]) -> float:
        return statistics.fmean((value - row.value) ** 2 for value, row in zip(values, rows, strict=True))

    languages = sorted({row.example.language for row in rows})
    probabilities = [result.probability for _, result in judged if result.probability is not None]
    return StataEvaluation(
        correlation=correlation(judged),
        by_language={
            code: correlation([pair for pair in judged if pair[0].example.language == code])
            for code in languages
        },
        rmse=math.sqrt(squared_error([result.logit for _, result in judged])),
        brier=squared_error(probabilities) if probabilities else None,
        brier_of_base_rate=statistics.pvariance([row.value for row in rows]),
        on_seen_tables=sum(scorer.exposure.has_seen(row.example) for row in rows),
        signature=scorer.signature,
    )
