"""Weights together with the architecture and vocabulary that they belong to."""

import dataclasses
import functools
import hashlib
import operator

import numpy as np

from tatagen.errors import InputError
from tatagen.model.architecture import Architecture, Params
from tatagen.model.vocabulary import Vocabulary

# Sentinels and padding to a round number explain a few hundred rows that have no piece, and no more.
_MOST_SPARE_ROWS = 1024


@dataclasses.dataclass(frozen=True, kw_only=True, eq=False)
class Model:
    name: str
    architecture: Architecture
    vocabulary: Vocabulary
    params: Params = dataclasses.field(repr=False)
    trained_rows: np.ndarray | None = dataclasses.field(default=None, repr=False)
    """The tokens of its training examples, for a trimmed output layer."""

    def __post_init__(self) -> None:
        check_fit(self.vocabulary, self.architecture, self.name)

    def checksum(self) -> str:
        """The SHA-256 of the weights, which is the same in every format that they are stored in."""
        digest = hashlib.sha256()
        for path in sorted(self.architecture.parameter_shapes()):
            tensor = functools.reduce(operator.getitem, path.split("/"), self.params)
            digest.update(np.ascontiguousarray(tensor, "<f4").data)
        return digest.hexdigest()


def check_fit(vocabulary: Vocabulary, architecture: Architecture, name: str) -> None:
    """Refuses a vocabulary that has tokens for which the model has no row."""
    if vocabulary.rows_needed > architecture.vocab_size:
        raise InputError(
            f"The vocabulary {vocabulary} does not fit {name}, which has {architecture.vocab_size:,} "
            "embedding rows. Use the vocabulary that the model was trained with."
        )


def check_not_too_small(vocabulary: Vocabulary, architecture: Architecture, name: str) -> None:
    """Refuses a vocabulary, named apart from its weights, that would leave many of their rows unused."""
    if architecture.vocab_size - vocabulary.rows_needed > _MOST_SPARE_ROWS:
        raise InputError(
            f"The vocabulary {vocabulary} is too small to be that of {name}, which has "
            f"{architecture.vocab_size:,} embedding rows. Name the one that the model was trained with."
        )
