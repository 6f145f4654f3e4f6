"""A SeqIO vocabulary whose file is chosen when it is used."""

import functools
from typing import Any

import seqio

from tatagen.errors import InputError
from tatagen.files import is_remote
from tatagen.model.vocabulary import load_vocabulary
from tatagen.tasks import stock_t5x
from tatagen.tasks.settings import Settings


class LateVocabulary(seqio.SentencePieceVocabulary):
    """The vocabulary that the settings name. It equals any of SeqIO's that has the same pieces."""

    def __init__(self, settings: Settings) -> None:
        super().__init__("")
        self._settings = _VocabularySettings(settings.fixed)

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
        return self._settings.of_t5x_model or _load(self._settings.vocabulary)


class _VocabularySettings(Settings):
    @property
    def of_t5x_model(self) -> seqio.SentencePieceVocabulary | None:
        """The macro VOCABULARY of T5X's own model files, unless gin or the registration names another."""
        if not stock_t5x.is_in_use() or self._get("TATAGEN_VOCAB", None):
            return None
        found = self._get("VOCABULARY", None)
        if not isinstance(found, seqio.SentencePieceVocabulary | None):
            raise InputError(
                f"VOCABULARY is a {type(found).__name__}, and the `tata` tasks follow only SentencePiece's. "
                "Register tasks for it with `tatagen.tasks.register(prefix, vocabulary=...)`."
            )
        return found


@functools.cache
def _load(source: str) -> seqio.SentencePieceVocabulary:
    if is_remote(source):
        return seqio.SentencePieceVocabulary(source)
    vocabulary = load_vocabulary(source)
    vocabulary.require_t5_ids("Reading a SeqIO task")
    return seqio.SentencePieceVocabulary(str(vocabulary.path))
