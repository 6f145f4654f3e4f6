"""A large model as a baseline: it is shown each table, and what it writes is kept as it is."""

from collections.abc import Sequence
from typing import Any

from tatagen.errors import InputError
from tatagen.experiment.measuring import prepare_metrics
from tatagen.files import PathLike, required_data_folder
from tatagen.llm.baseline import prompt_baseline
from tatagen.llm.large_model import LargeModel
from tatagen.llm.shots import Shots
from tatagen.metrics import DEFAULT_METRICS, MetricModels, Resampling
from tatagen.metrics.measuring import check_needs
from tatagen.metrics.scores import Scores, score_with
from tatagen.tables import Example, Prediction
from tatagen.tables.datasets.folder import open_data_set
from tatagen.tables.datasets.sampling import rows_in
from tatagen.tables.gathering import tables_to_describe


def infer_with_llm(
    llm: LargeModel,
    *,
    data: PathLike | None = None,
    split: str = "test",
    tables: Sequence[PathLike | Example] = (),
    shots: int = 0,
    languages: Sequence[str] | str = (),
    **table_options: Any,
) -> list[Prediction]:
    """A large model's prediction for each table, in order. Nothing checks it: `describe` does that.

    A reply that was refused, empty, cut or rejected has an empty `text`, and its `stop` says which.

    Args:
        llm: The model and its service.
        data: The data set that has the split and the shots. By default, `TATAGEN_DATA`.
        split: `train`, `validation` or `test`.
        tables: Files that `read_tables` reads, or examples, in place of the split.
        shots: How many examples of the training split the model is shown.
        languages: Only the tables in these.
        **table_options: How to read those files, as for `read_tables`.
    """
    rows = tables_to_describe(tables, table_options) if tables else _split(data, split)
    if not (chosen := rows_in(rows, languages)):
        raise InputError("There is no table to describe. Check --split, --languages and the data.")
    return prompt_baseline(llm, chosen, Shots(_split(data, "train") if shots > 0 else (), shots))


def evaluate_llm(
    llm: LargeModel,
    *,
    data: PathLike | None = None,
    split: str = "test",
    shots: int = 0,
    languages: Sequence[str] | str = (),
    metrics: Sequence[str] = DEFAULT_METRICS,
    paper: bool = False,
    models: MetricModels | None = None,
    intervals: Resampling | None = None,
) -> Scores:
    """Describes a split as `infer_with_llm` does, and scores it as `score` does."""
    loaded, rows = prepare_metrics(metrics, paper=paper, models=models), _split(data, split)
    check_needs(loaded, chosen := rows_in(rows, languages))
    predictions = infer_with_llm(llm, data=data, split=split, shots=shots, languages=languages)
    return score_with(loaded, predictions, chosen, intervals)


def _split(data: PathLike | None, name: str) -> list[Example]:
    return open_data_set(required_data_folder(data)).splits.get(name, [])
