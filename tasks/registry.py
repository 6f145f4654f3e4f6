"""Registers the tasks and their mixtures."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Literal

import seqio
import tensorflow as tf

from tatagen.blueprints.files import Kind
from tatagen.files import PathLike
from tatagen.metrics import MetricModels
from tatagen.tables import LANGUAGES
from tatagen.tasks import metric_fns, preprocessors
from tatagen.tasks.settings import Settings
from tatagen.tasks.source import TataSource
from tatagen.tasks.stata import register_stata
from tatagen.tasks.vocabulary import LateVocabulary

_ZERO_SHOT_LANGUAGE = "ru"
_SET_UPS: dict[str, Kind | None] = {
    "vanilla": None,
    "english_blueprint": "english",
    "translated_blueprint": "translated",
}


class TataTask(seqio.Task):
    @property
    def splits(self) -> Sequence[str]:
        """Empty for a language that the folder lacks. SeqIO's own task would raise, and fail its mixture."""
        return tuple(self.source.splits)


def register(
    prefix: str,
    *,
    data_dir: PathLike | None = None,
    vocabulary: PathLike | seqio.Vocabulary | None = None,
    missing_references: Literal["skip", "tag"] | None = None,
    require_shared_value: bool | None = None,
    metrics: Sequence[str] | None = None,
    metric_models: MetricModels | None = None,
) -> None:
    """Registers `<prefix>_vanilla` and the blueprint mixtures, each with its tasks, `<mixture>_<language>`.

    StATA's tasks become `<prefix>_stata_qe` and the like.
    An argument left as None is looked up when the tasks are used, as it is for the `tata` prefix.

    Args:
        prefix: Takes the place of `tata` in every name.
        data_dir: A folder of TaTA's JSON files, local or remote.
        vocabulary: A hub name, a model folder, a SentencePiece file, or a SeqIO vocabulary.
        missing_references: Whether training skips tables without references, or tags them.
        require_shared_value: Whether training leaves out references that share no value with their table.
        metrics: What evaluation reports, by the names in `tatagen.metrics.METRICS`.
        metric_models: The models behind those metrics.
    """
    is_ready = isinstance(vocabulary, seqio.Vocabulary)
    settings = Settings(
        {
            "TATAGEN_DATA": data_dir,
            "TATAGEN_VOCAB": None if is_ready else vocabulary,
            "MISSING_REFERENCES": missing_references,
            "REQUIRE_SHARED_VALUE": require_shared_value,
        }
    )
    feature = seqio.Feature(vocabulary if is_ready else LateVocabulary(settings))
    scores = metric_fns.metric_fn(metrics, metric_models)
    for name, kind in _SET_UPS.items():
        _add_mixture(f"{prefix}_{name}", kind, feature, settings, scores)
    register_stata("stata" if prefix == "tata" else f"{prefix}_stata", feature, settings)


def _add_mixture(
    mixture: str, kind: Kind | None, feature: seqio.Feature, settings: Settings, scores: Callable[..., Any]
) -> None:
    for language in LANGUAGES:
        seqio.TaskRegistry.add(
            f"{mixture}_{language}",
            task_cls=TataTask,
            source=TataSource(language, kind, settings),
            output_features={"inputs": feature, "targets": feature},
            preprocessors=[functools.partial(preprocessors.tokenize_and_cut, settings=settings)],
            postprocess_fn=metric_fns.references_or_text,
            metric_fns=[scores],
        )
    seqio.MixtureRegistry.add(
        mixture,
        [f"{mixture}_{language}" for language in LANGUAGES if language != _ZERO_SHOT_LANGUAGE],
        default_rate=_training_examples,
        sample_fn=_sample_all,
    )


def _training_examples(task: seqio.Task) -> float:
    return float(task.num_input_examples("train"))


def _sample_all(
    datasets: Sequence[tf.data.Dataset], rates: Sequence[float], seed: int | None
) -> tf.data.Dataset:
    """Goes on until every task is used up. A language with no training rows keeps its dev and test rows."""
    weights = rates if all(rates) else None
    return tf.data.Dataset.sample_from_datasets(datasets, weights, seed, stop_on_empty_dataset=False)
