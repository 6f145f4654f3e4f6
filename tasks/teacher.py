"""The table grammar's plans and sentences as a SeqIO data source."""

import functools
import itertools
import random
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import tensorflow as tf

from tatagen.blueprints import format_target
from tatagen.errors import InputError
from tatagen.grammar.table.plans import Lesson, teach
from tatagen.grammar.table.plans.prompts import sentence_prompts
from tatagen.language.tags import language_name
from tatagen.tables import LANGUAGES, Example
from tatagen.tables.input_forms import ModelInput, model_input
from tatagen.tables.table import InputForm
from tatagen.tasks.records import TEXT_FIELDS, record_of
from tatagen.tasks.settings import Settings
from tatagen.tasks.source import TataSource

_SIGNATURE = {
    **dict.fromkeys(TEXT_FIELDS, tf.TensorSpec((), tf.string)),
    "references": tf.TensorSpec((None,), tf.string),
    "input_ranks": tf.TensorSpec((None,), tf.int32),
    "say_nothing": tf.TensorSpec((), tf.bool),
}


class TeacherSource(TataSource):
    """The grammar's examples in one language. Its only split is written from the training tables."""

    def __init__(self, language: str, mixed_in: str | None, *, settings: Settings) -> None:
        super().__init__(language, mixed_in, kind=None, settings=settings)

    def num_input_examples(self, split: str) -> int:
        self.require_language_file()
        size = self._settings.teacher_examples if split == "train" and self._settings.teacher_rate else 0
        return size if size and _can_teach(self._tables()) else 0

    def examples(self, split: str) -> tf.data.Dataset:
        if not (size := self.num_input_examples(split)):
            raise InputError(
                f"The {language_name(self.language)} teacher has no examples in the split {split!r}. "
                "It has only 'train', and needs TEACHER_EXAMPLES and TEACHER_RATE above 0 and a training "
                f"table with values in {self.data.folder}."
            )
        settings = self._settings
        records = _records(
            self._tables(),
            size,
            settings.teacher_seed,
            settings.plan_steps,
            settings.input_form,
            settings.sentence_share,
        )
        return tf.data.Dataset.from_generator(lambda: iter(records), output_signature=_SIGNATURE)

    @property
    def checksums(self) -> dict[str, str]:
        return self.data.checksums

    def _tables(self) -> tuple[Example, ...]:
        return tuple(row for row in self.data.splits.get("train", ()) if row.language == self.language)


@functools.lru_cache(maxsize=2 * len(LANGUAGES))
def _can_teach(tables: tuple[Example, ...]) -> bool:
    return next(teach(tables), None) is not None


@functools.lru_cache(maxsize=2 * len(LANGUAGES))
def _records(
    tables: tuple[Example, ...],
    size: int,
    seed: int,
    steps: tuple[str, ...],
    form: InputForm,
    sentence_share: float,
) -> list[dict[str, Any]]:
    return list(
        itertools.islice(
            _each(teach(tables, seed, steps), tables, form, sentence_share, random.Random(seed)), size
        )
    )


def _each(
    lessons: Iterable[Lesson],
    tables: Sequence[Example],
    form: InputForm,
    sentence_share: float,
    rng: random.Random,
) -> Iterator[dict[str, Any]]:
    """Each lesson as one example, with its blueprint before its text, or as one for each of its sentences."""
    language, last = tables[0].language, set[str]()
    for name, table, plan, text, sentences, planner in lessons:
        example = Example(id=name, language=language, table=table, references=(text,))
        if rng.random() >= sentence_share:
            inputs = model_input(example, form, planned=plan.cells)
            yield record_of(example, inputs, format_target(plan.blueprint, text))
            continue
        prompts = sentence_prompts(example, plan, sentences, planner)
        # A table's lessons come together, and share their opening and often their ending.
        for prompt, sentence in zip(prompts, sentences, strict=True):
            if prompt not in last:
                yield record_of(example, ModelInput([prompt], [0]), sentence)
        last = {*prompts, *last} if last.intersection(prompts) else set(prompts)
