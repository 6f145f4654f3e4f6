"""A SeqIO vocabulary whose file is chosen when it is used."""

import functools
from typing import Any

import seqio

from tatagen.files import is_remote
from tatagen.model.vocabulary import load_vocabulary
from tatagen.tasks.settings import Settings


class LateVocabulary(seqio.SentencePieceVocabulary):
    """Equal to any `seqio.SentencePieceVocabulary` with the same pieces, wherever its file lies."""

    def __init__(self, settings: Settings) -> None:
        super().__init__("")
        self._settings = settings

    def __eq__(self, other: object) -> bool:
        return isinstance(other, seqio.SentencePieceVocabulary) and self.sp_model == other.sp_model

    def __hash__(self) -> int:
        return hash(LateVocabulary)

    def load_model(self) -> None:
        self._chosen().load_model()

    @property
    def sentencepiece_model_file(self) -> str:
        return str(self._chosen().sentencepiece_model_file)

    @property
    def sp_model(self) -> bytes:
        return bytes(self._chosen().sp_model)

    @property
    def tokenizer(self) -> Any:
        return self._chosen().tokenizer

    def _chosen(self) -> seqio.SentencePieceVocabulary:
        return _load(self._settings.vocabulary)


@functools.cache
def _load(source: str) -> seqio.SentencePieceVocabulary:
    return seqio.SentencePieceVocabulary(source if is_remote(source) else str(load_vocabulary(source).path))
