"""Registers the tasks and their mixtures."""

import functools
from collections.abc import Callable, Sequence
from typing import Any, Literal

import seqio
import tensorflow as tf

from tatagen.blueprints.files import CELLS
from tatagen.files import PathLike
from tatagen.metrics import MetricModels
from tatagen.tables import LANGUAGES
from tatagen.tables.ids import TRAINING_LANGUAGES
from tatagen.tasks import metric_fns, preprocessors, stock_t5x
from tatagen.tasks.settings import Settings
from tatagen.tasks.source import TataSource
from tatagen.tasks.stata import register_stata
from tatagen.tasks.targets import TargetKind
from tatagen.tasks.teacher import TeacherSource, mixing_rate
from tatagen.tasks.vocabulary import LateVocabulary

_SET_UPS: dict[str, TargetKind | None] = {
    "vanilla": None,
    "english_blueprint": "english",
    "translated_blueprint": "translated",
    "cell_blueprint": CELLS,
}


class TataTask(seqio.Task):
    @property
    def splits(self) -> Sequence[str]:
        """This language's splits. With none, SeqIO's own task would raise and fail its mixture."""
        return tuple(self.source.splits)

    def get_dataset(self, *arguments: Any, **options: Any) -> tf.data.Dataset:
        stock_t5x.warn_of_unread_macros()
        return super().get_dataset(*arguments, **options)


class TataMixture(seqio.Mixture):
    def __init__(self, name: str, tasks: Sequence[Any], **_: Any) -> None:
        self._is_registered = False  # SeqIO lists the tasks as it registers them, when no file may be read.
        super().__init__(name, tasks, _training_examples, _sample_all)
        self._is_registered = True

    @property
    def tasks(self) -> list[seqio.Task]:
        """The tasks, less any without the split that `t5x.infer` is to decode, on which it would fail."""
        tasks, split = super().tasks, self._is_registered and stock_t5x.split_to_infer()
        return [task for task in tasks if split and split in task.splits] or tasks


def register(
    prefix: str,
    *,
    data_dir: PathLike | None = None,
    vocabulary: PathLike | seqio.Vocabulary | None = None,
    missing_references: Literal["skip", "tag"] | None = None,
    require_shared_value: bool | None = None,
    metrics: Sequence[str] | None = None,
    metric_models: MetricModels | None = None,
    teacher_examples: int | None = None,
    teacher_rate: float | None = None,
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
        teacher_examples: How many plans and sentences the grammar writes in each language.
        teacher_rate: Their share of the examples that `<prefix>_cell_taught` gives.
    """
    is_ready = isinstance(vocabulary, seqio.Vocabulary)
    settings = Settings(
        {
            "TATAGEN_DATA": data_dir,
            "TATAGEN_VOCAB": None if is_ready else vocabulary,
            "MISSING_REFERENCES": missing_references,
            "REQUIRE_SHARED_VALUE": require_shared_value,
            "TEACHER_EXAMPLES": teacher_examples,
            "TEACHER_RATE": teacher_rate,
        }
    )
    feature = seqio.Feature(vocabulary if is_ready else LateVocabulary(settings))
    scores = metric_fns.metric_fn(metrics, metric_models)
    tokenize = functools.partial(preprocessors.tokenize_and_cut, settings=settings)
    for name, kind in _SET_UPS.items():
        sources = [TataSource(language, kind, settings) for language in LANGUAGES]
        steps = (tokenize, preprocessors.leave_room_for_blueprints) if kind else (tokenize,)
        _add_mixture(f"{prefix}_{name}", sources, feature, steps, scores)
    teachers = [TeacherSource(language, settings) for language in TRAINING_LANGUAGES]
    _add_mixture(f"{prefix}_cell_teacher", teachers, feature, [tokenize], scores)
    _add_taught(prefix, "", TRAINING_LANGUAGES, settings)
    for language in TRAINING_LANGUAGES:
        _add_taught(prefix, f"_{language}", [language], settings)
    register_stata("stata" if prefix == "tata" else f"{prefix}_stata", feature, settings)


def _add_mixture(
    mixture: str,
    sources: Sequence[TataSource],
    feature: seqio.Feature,
    steps: Sequence[Callable[..., tf.data.Dataset]],
    scores: Callable[..., Any],
) -> None:
    for source in sources:
        seqio.TaskRegistry.add(
            f"{mixture}_{source.language}",
            task_cls=TataTask,
            source=source,
            output_features={"inputs": feature, "targets": feature},
            preprocessors=steps,
            postprocess_fn=metric_fns.references_or_text,
            metric_fns=[scores],
        )
    seqio.MixtureRegistry.add(
        mixture,
        [f"{mixture}_{language}" for language in TRAINING_LANGUAGES],
        mixture_cls=TataMixture,
    )


def _add_taught(prefix: str, suffix: str, languages: Sequence[str], settings: Settings) -> None:
    """Registers the mixture of these languages' aligned references and their teachers."""
    references = [f"{prefix}_cell_blueprint_{language}" for language in languages]
    teachers = [f"{prefix}_cell_teacher_{language}" for language in languages]
    rate = functools.partial(mixing_rate, references=references, teachers=teachers, settings=settings)
    seqio.MixtureRegistry.add(
        f"{prefix}_cell_taught{suffix}",
        [*references, *((name, rate) for name in teachers)],
        mixture_cls=TataMixture,
    )


def _training_examples(task: seqio.Task) -> float:
    return float(task.num_input_examples("train"))


def _sample_all(
    datasets: Sequence[tf.data.Dataset], rates: Sequence[float], seed: int | None
) -> tf.data.Dataset:
    """Samples until every task is used up. A language with no training rows keeps its dev and test rows."""
    weights = rates if all(rates) else None
    return tf.data.Dataset.sample_from_datasets(datasets, weights, seed, stop_on_empty_dataset=False)
