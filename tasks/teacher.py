"""The table grammar's plans and sentences as a SeqIO data source, and the rate at which they are mixed in."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import seqio
import tensorflow as tf

from tatagen.blueprints import format_target
from tatagen.errors import InputError
from tatagen.grammar.table.plans import teach
from tatagen.tables import LANGUAGES, Example
from tatagen.tasks.preparation import examples_in
from tatagen.tasks.records import table_fields
from tatagen.tasks.settings import Settings
from tatagen.tasks.source import TataSource

_TEXTS = ("id", "language", "title", "unit_of_measure", "table_data", "targets")
_SIGNATURE = {
    **dict.fromkeys(_TEXTS, tf.TensorSpec((), tf.string)),
    **dict.fromkeys(("input_parts", "references"), tf.TensorSpec((None,), tf.string)),
    "shares_value": tf.TensorSpec((None,), tf.bool),
    "say_nothing": tf.TensorSpec((), tf.bool),
}


class TeacherSource(TataSource):
    """The grammar's examples in one language. Its only split is written from the training tables."""

    def __init__(self, language: str, settings: Settings) -> None:
        super().__init__(language, None, settings)

    def num_input_examples(self, split: str) -> int:
        size = self._settings.teacher_examples if split == "train" and self._settings.teacher_rate else 0
        return size if size and _can_teach(self._tables()) else 0

    def examples(self, split: str) -> tf.data.Dataset:
        if not (size := self.num_input_examples(split)):
            raise InputError(
                f"The {LANGUAGES[self.language]} teacher has no examples in the split {split!r}. It has only "
                "'train', and needs TEACHER_EXAMPLES and TEACHER_RATE above 0 and a training table with "
                f"values in {self._settings.data_folder}."
            )
        records = _records(self._tables(), size, self._settings.teacher_seed, self._settings.plan_steps)
        return tf.data.Dataset.from_generator(lambda: iter(records), output_signature=_SIGNATURE)

    def _tables(self) -> tuple[Example, ...]:
        examples = examples_in(self._settings.data_folder).get("train", ())
        return tuple(example for example in examples if example.language == self.language)


def mixing_rate(
    task: seqio.Task, *, references: Sequence[str], teachers: Sequence[str], settings: Settings
) -> float:
    """A teacher's rate. References keep that of their number, and all the teachers get TEACHER_RATE."""

    def size(names: Sequence[str]) -> int:
        return sum(seqio.TaskRegistry.get(name).num_input_examples("train") for name in names)

    if not (own := task.num_input_examples("train")):
        return 0.0
    odds = settings.teacher_rate / (1 - settings.teacher_rate)
    return float(odds * max(size(references), 1) * own / size(teachers))


@functools.lru_cache(maxsize=len(LANGUAGES))
def _can_teach(tables: tuple[Example, ...]) -> bool:
    return next(teach(tables), None) is not None


@functools.lru_cache(maxsize=len(LANGUAGES))
def _records(
    tables: tuple[Example, ...], size: int, seed: int, steps: tuple[str, ...]
) -> list[dict[str, Any]]:
    return list(itertools.islice(_each_record(tables, seed, steps), size))


def _each_record(tables: tuple[Example, ...], seed: int, steps: tuple[str, ...]) -> Iterator[dict[str, Any]]:
    lessons = teach(tables, seed, steps)
    for (name, table), group in itertools.groupby(lessons, key=lambda lesson: (lesson.id, lesson.table)):
        shared = {
            **table_fields(name, tables[0].language, table),
            "shares_value": [True],
            "say_nothing": False,
        }
        for lesson in group:
            target = format_target(lesson.plan.blueprint, lesson.text)
            yield {**shared, "references": [lesson.text], "targets": target}
