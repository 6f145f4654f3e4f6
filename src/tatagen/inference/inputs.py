"""A table as a model's input tokens. `tatagen.tasks.preprocessors` does the same in TensorFlow."""

import collections
import dataclasses
import functools
import logging
from collections.abc import Collection, Iterable, Sequence
from typing import NamedTuple

from tatagen.model.vocabulary import Vocabulary
from tatagen.tables import Example
from tatagen.tables.input_forms import ModelInput, model_input
from tatagen.tables.observations import Position
from tatagen.tables.table import InputForm

_log = logging.getLogger(__name__)

DESCRIBE_TAG, SAY_NOTHING_TAG = "1", "0"
"""What ends an input when tables without references are tagged rather than skipped."""

_UNKNOWN_SHARE_LIMIT = 0.01


@dataclasses.dataclass(frozen=True, kw_only=True, slots=True)
class Tokenized:
    example: Example
    inputs: tuple[int, ...]
    targets: tuple[int, ...] = ()
    was_cut: bool = False


class PromptForm(NamedTuple):
    """The most tokens in an input that is not a table, and whether it ends with the tag."""

    length: int
    tagged: bool

    def tokens(self, prompt: str, vocabulary: Vocabulary) -> tuple[int, ...]:
        ending = _ending(vocabulary, self.tagged)
        return (*vocabulary.encode(prompt)[: self.length - len(ending)], *ending)


def _ending(vocabulary: Vocabulary, tagged: bool) -> tuple[int, ...]:
    return (*vocabulary.encode(DESCRIBE_TAG if tagged else ""), vocabulary.special.end)


def tokenize(
    example: Example,
    vocabulary: Vocabulary,
    length: int,
    *,
    between_cells: bool,
    tagged: bool,
    form: InputForm = "tata",
    planned: Collection[Position] = (),
) -> Tokenized:
    """The table in at most `length` tokens, which always include the tag and the end token.

    A cut `between_cells` keeps the highlighted cells, and those of the grid that are `planned`.
    """
    written = model_input(example, form, planned=planned)
    tokens: Sequence[int] = vocabulary.encode(written.text)
    ending = _ending(vocabulary, tagged)
    room = length - len(ending)
    if (was_cut := len(tokens) > room) and between_cells:
        tokens = _whole_parts(written, vocabulary, room) or tokens
    return Tokenized(example=example, inputs=(*tokens[:room], *ending), was_cut=was_cut)


def _whole_parts(written: ModelInput, vocabulary: Vocabulary, room: int) -> list[int]:
    """The tokens of the lowest ranks that fit, in their own order."""
    encode = functools.cache(vocabulary.encode)
    kept = written.within(room, lambda part: len(encode(part)))
    return [token for place in kept for token in encode(written.parts[place])]


def report_losses(label: str, rows: Iterable[Tokenized], vocabulary: Vocabulary) -> None:
    """Logs, for each language, what the model will not see: cut examples and unknown tokens."""
    by_language = collections.defaultdict(list)
    for row in rows:
        by_language[row.example.language].append(row)
    for language, group in sorted(by_language.items()):
        texts = [tokens for row in group for tokens in (row.inputs, row.targets)]
        unknown = sum(tokens.count(vocabulary.special.unknown) for tokens in texts) / sum(map(len, texts))
        cut = sum(row.was_cut for row in group)
        _log.info(
            "%s, %s: %d examples, %d cut to length, %.1f%% unknown tokens",
            *(label, language, len(group), cut, 100 * unknown),
        )
        if unknown > _UNKNOWN_SHARE_LIMIT:
            _log.warning(
                "The vocabulary of %s cannot write %.1f%% of the tokens in %s. Use mT5's, which can.",
                *(vocabulary.name, 100 * unknown, language),
            )
