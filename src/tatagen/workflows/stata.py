"""Loads, calibrates, applies and evaluates the learned metric StATA."""

import dataclasses
import logging
import math
import statistics
from collections.abc import Sequence

from tatagen.errors import InputError, require
from tatagen.experiment.models import load_model
from tatagen.experiment.stata_folder import RELEASED_STATA, find_card, read_card
from tatagen.files import PathLike, required_data_folder
from tatagen.metrics.correlation import Correlation, correlate
from tatagen.metrics.held_out import check_held_out
from tatagen.metrics.lookup import Tables, join_to_tables
from tatagen.metrics.significance import Resampling
from tatagen.metrics.stata.calibration import fit_calibration
from tatagen.metrics.stata.card import CARD_FILE, Card
from tatagen.metrics.stata.scorer import Stata, StataScore
from tatagen.metrics.stata.splits import SPLITS, annotations_checksum, divide
from tatagen.storage.bucket import Place, write_anywhere
from tatagen.tables import Prediction
from tatagen.tables.datasets.annotated_folder import read_annotated_folder
from tatagen.tables.datasets.annotations import Annotation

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


def load_stata(name: PathLike | None = None, *, allow_seen: bool = False) -> Stata:
    """A scorer from a run, one of its checkpoints, a model folder or a hub name: by default, the paper's.

    With `allow_seen`, commands and metrics let it score the tables that it was trained on, and mark them.
    """
    source = name or RELEASED_STATA
    card = read_card(source)
    if card is None and source != RELEASED_STATA:
        _log.warning("%s has no %s, so it is taken for a StATA model like the paper's.", source, CARD_FILE)
    return Stata(load_model(source), card or Card(), allow_seen=allow_seen)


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


def calibrate_stata(model: PathLike, *, data: PathLike | None = None) -> Place:
    """Fits a scorer's probability on its validation rows, and returns the file that now holds it.

    `train` ends with this. A model trained under T5X needs it once. `data` is `TATAGEN_DATA` by default.
    """
    path, card = find_card(model), read_card(model)
    if path is None or card is None:
        raise InputError(
            f"{model} has no {CARD_FILE}. Give the folder of a StATA model that tatagen trained."
        )
    rows = _rows(card, "validation", data)
    scorer = Stata(load_model(model), dataclasses.replace(card, calibration=None))
    logits = [result.logit for result in _judge(scorer, rows)]
    calibration = fit_calibration(logits, [row.label for row in rows], scorer.weights_sha256)
    write_anywhere(path, dataclasses.replace(card, calibration=calibration).to_text().encode())
    _log.info("Calibrated on %d validation rows.", len(rows))
    return path


def evaluate_stata(model: PathLike, *, data: PathLike | None = None, split: str = "test") -> StataEvaluation:
    """Compares a scorer with the labels in one split, as the annotations were divided when it was trained."""
    require(split in SPLITS, "--split", split, f"one of {SPLITS}")
    rows = _rows(read_card(model) or Card(), split, data)
    scorer = load_stata(model)
    judged = list(zip(rows, _judge(scorer, rows), strict=True))

    def correlation(pairs: Sequence[tuple[Annotation, StataScore]]) -> Correlation:
        scores, labels, ids = zip(
            *((result.score, row.label, row.example.id) for row, result in pairs), strict=True
        )
        return correlate(scores, labels, ids, Resampling())

    def squared_error(values: Sequence[float]) -> float:
        return statistics.fmean((value - row.label) ** 2 for value, row in zip(values, rows, strict=True))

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
        brier_of_base_rate=statistics.pvariance([float(row.label) for row in rows]),
        on_seen_tables=sum(scorer.exposure.has_seen(row.example) for row in rows),
        signature=scorer.signature,
    )


def _rows(card: Card, split: str, data: PathLike | None) -> list[Annotation]:
    if card.selection is None:
        raise InputError(
            "This model does not record how its annotations were divided. Use `tatagen meta-eval`."
        )
    folder = required_data_folder(data)
    annotations = read_annotated_folder(folder).annotations
    if card.annotations_sha256 not in (None, annotations_checksum(annotations)):
        raise InputError(
            f"{folder} does not hold the annotations that this model was trained on, so its splits differ. "
            "Give that folder, or use `tatagen meta-eval`, which leaves out the tables that it has seen."
        )
    rows = divide(annotations, card.selection, card.variant)[split]
    if not rows:
        raise InputError(f"{folder} has no annotations for this model's {split} split. Check the folder.")
    return rows


def _judge(scorer: Stata, rows: Sequence[Annotation]) -> list[StataScore]:
    return scorer.score([row.text for row in rows], [row.example for row in rows])
