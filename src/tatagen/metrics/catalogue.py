"""The metrics by name, and the models that some of them run."""

import dataclasses
from collections.abc import Sequence
from typing import Any

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.metrics.base import Metric
from tatagen.metrics.bertscore import BertScore
from tatagen.metrics.bleu import Bleu
from tatagen.metrics.chrf import Chrf
from tatagen.metrics.factkb import FactKb
from tatagen.metrics.learned import Check, SharedStata, StataMean, StataProbability, StataScorer
from tatagen.metrics.parent import Parent
from tatagen.metrics.shares import LabelledValue, Repetition, StatesValue, UnsupportedNumber
from tatagen.metrics.verdict_shares import Contradicted, SharedChecker, Supported

METRICS: dict[str, type[Metric]] = {
    "chrf": Chrf,
    "bleu": Bleu,
    "parent": Parent,
    "unsupported_number": UnsupportedNumber,
    "states_value": StatesValue,
    "repetition": Repetition,
    "check": Check,
    "labelled_value": LabelledValue,
    "supported": Supported,
    "contradicted": Contradicted,
    "stata": StataMean,
    "stata_probability": StataProbability,
    "bertscore": BertScore,
    "factkb": FactKb,
}
DEFAULT_METRICS = ("chrf", "bleu")
# The name `fast` stands for these, which need no download.
FAST_METRICS = (*DEFAULT_METRICS, "parent", "unsupported_number", "states_value", "repetition", "check")
_CHECKED = ("check", "supported", "contradicted")


@dataclasses.dataclass(frozen=True, kw_only=True)
class MetricModels:
    """The models behind the metrics that have one. None is the metric's default.

    Attributes:
        check: A file written by `tatagen train-check`.
        stata: A loaded scorer. The workflows also take a run folder or a hub name, and load it.
        stata_allow_seen: Whether a StATA model that is named may score the tables that it was trained on.
        bertscore: A Transformers encoder, as a folder or a hub name.
        bertscore_layer: The layer whose output is compared, from 1.
        factkb: A Transformers classifier, as a folder or a hub name.
    """

    check: PathLike | None = None
    stata: StataScorer | PathLike | None = None
    stata_allow_seen: bool | None = None
    bertscore: PathLike | None = None
    bertscore_layer: int | None = None
    factkb: PathLike | None = None


def metric_names(names: Sequence[str]) -> list[str]:
    """Keys of `METRICS`, from names in any letter case. A string is a comma-separated list of them."""
    listed = names.split(",") if isinstance(names, str) else names
    written = [name.strip().lower().replace("-", "_") for name in listed if name.strip()]
    wanted = [name for entry in written for name in (FAST_METRICS if entry == "fast" else [entry])]
    unknown = [name for name in wanted if name not in METRICS]
    if unknown or not wanted:
        problem = f"There is no metric called {unknown[0]!r}" if unknown else "No metric was named"
        raise InputError(
            f"{problem}. Choose from {', '.join(METRICS)}, or fast for seven that need no download."
        )
    return list(dict.fromkeys(wanted))


def load_metrics(
    names: Sequence[str], *, paper: bool = False, models: MetricModels | None = None
) -> dict[str, Metric]:
    """The metrics with these names, ready to measure. `paper` affects only chrF and BLEU."""
    wanted, models = metric_names(names), models or MetricModels()
    stata = None
    if any(name.startswith("stata") for name in wanted):
        if not isinstance(models.stata, StataScorer):
            raise InputError(
                "StATA needs a loaded model here. Pass what `tatagen.workflows.load_stata` returns as "
                "`MetricModels.stata` or, for a SeqIO task, as the gin macro STATA_SCORER."
            )
        stata = SharedStata(models.stata)
    checker = SharedChecker(models.check) if any(name in _CHECKED for name in wanted) else None
    arguments: dict[str, dict[str, Any]] = {
        "chrf": {"paper": paper},
        "bleu": {"paper": paper},
        **{name: {"model": checker} for name in _CHECKED},
        "stata": {"stata": stata},
        "stata_probability": {"stata": stata},
        "bertscore": {"model": models.bertscore, "layer": models.bertscore_layer},
        "factkb": {"model": models.factkb},
    }
    return {name: METRICS[name](**arguments.get(name, {})) for name in wanted}
