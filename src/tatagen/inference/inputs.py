"""A table as a model's input tokens. `tatagen.tasks.preprocessors` does the same in TensorFlow."""

import collections
import dataclasses
import itertools
import logging
from collections.abc import Iterable

from tatagen.model.vocabulary import Vocabulary
from tatagen.tables import Example, linearize_parts

_log = logging.getLogger(__name__)

DESCRIBE_TAG, SAY_NOTHING_TAG = "1", "0"
"""What ends an input when tables without references are tagged rather than skipped."""

_UNKNOWN_SHARE_LIMIT = 0.01


@dataclasses.dataclass(frozen=True, kw_only=True)
class Tokenized:
    example: Example
    inputs: tuple[int, ...]
    targets: tuple[int, ...] = ()
    was_cut: bool = False


def tokenize(
    example: Example, vocabulary: Vocabulary, length: int, *, between_cells: bool, tagged: bool
) -> Tokenized:
    """The table in at most `length` tokens, which always include the tag and the end token."""
    parts = linearize_parts(example.table)
    tokens = vocabulary.encode(" ".join(parts))
    ending = (*vocabulary.encode(DESCRIBE_TAG if tagged else ""), vocabulary.special.end)
    room = length - len(ending)
    if between_cells and len(tokens) > room:
        ends = itertools.accumulate(len(vocabulary.encode(part)) for part in parts)
        room = max(itertools.takewhile(room.__ge__, ends), default=0) or room
    return Tokenized(example=example, inputs=(*tokens[:room], *ending), was_cut=len(tokens) > room)


def report_losses(label: str, rows: Iterable[Tokenized], vocabulary: Vocabulary) -> None:
    """Logs, for each language, what the model will not see: cut examples and unknown tokens."""
    by_language = collections.defaultdict(list)
    for row in rows:
        by_language[row.example.language].append(row)
    for language, group in sorted(by_language.items()):
        tokens = [token for row in group for token in (*row.inputs, *row.targets)]
        unknown = tokens.count(vocabulary.special.unknown) / len(tokens)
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
