"""SentencePiece vocabularies with T5's special tokens. Importing this needs neither JAX nor TensorFlow."""

import functools
import hashlib
import itertools
import json
import os
import re
from collections.abc import Iterable, Mapping
from pathlib import Path

import numpy as np
import sentencepiece

from tatagen.errors import InputError
from tatagen.files import PathLike, write_atomically
from tatagen.model.hub import ModelFiles

PAD_ID, EOS_ID, UNKNOWN_ID = 0, 1, 2
DEFAULT_VOCABULARY = "google/mt5-small"
MODEL_FILE = "spiece.model"

ADDED_TOKENS_FILE = "added_tokens.json"
_SENTINEL = re.compile(r"▁?<extra_id_\d+>")
_NUM_SENTINELS = 100


class Vocabulary:
    """A SentencePiece model, and any tokens that a fine-tuned model added after it, such as `<sep>`."""

    def __init__(self, path: Path, name: str, added_tokens: Mapping[str, int] | None = None) -> None:
        self.path, self.name, self.proto = path.absolute(), name, path.read_bytes()
        self._pieces = sentencepiece.SentencePieceProcessor()
        try:
            self._pieces.LoadFromSerializedProto(self.proto)
        except RuntimeError as error:
            raise InputError(f"{name} is not a SentencePiece model. Give a {MODEL_FILE} file.") from error
        special = (self._pieces.pad_id(), self._pieces.eos_id(), self._pieces.unk_id())
        if special != (PAD_ID, EOS_ID, UNKNOWN_ID):
            raise InputError(
                f"{name} has its padding, end and unknown tokens at ids {special}, and T5 needs (0, 1, 2). "
                "Use a T5 or mT5 vocabulary."
            )
        self.num_pieces: int = self._pieces.vocab_size()
        self.added_tokens = {
            token: index
            for token, index in (added_tokens or {}).items()
            if index >= self.num_pieces and not _SENTINEL.fullmatch(token)
        }
        # Transformers gives `<extra_id_1>` a new row when it is added to mT5, whose own piece has a `▁`.
        self.added_sentinels = {
            token: index
            for token, index in (added_tokens or {}).items()
            if index >= self.num_pieces and self.sentinel_pieces and _SENTINEL.fullmatch(token)
        }

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Vocabulary) and self.checksum == other.checksum

    def __hash__(self) -> int:
        return hash(self.checksum)

    def __str__(self) -> str:
        return f"{self.name} ({self.num_pieces:,} pieces, sha256 {self.checksum[:8]})"

    @functools.cached_property
    def checksum(self) -> str:
        return hashlib.sha256(self.proto).hexdigest()

    @property
    def rows_needed(self) -> int:
        """The least number of embedding rows that a model must have to use this vocabulary."""
        return max((index + 1 for index in self.added_tokens.values()), default=self.num_pieces)

    @functools.cached_property
    def sentinel_pieces(self) -> tuple[int, ...]:
        """The sentinels that are pieces of the model, as mT5's are. T5's follow its last piece."""
        names = (f"{start}<extra_id_{n}>" for n in range(_NUM_SENTINELS) for start in ("", "▁"))
        return tuple(index for index in map(self._pieces.piece_to_id, names) if index != UNKNOWN_ID)

    def sentinel(self, number: int) -> int:
        """The id of `<extra_id_N>`: a piece in mT5, and counted down from after the pieces in T5."""
        pieces = (self._pieces.piece_to_id(f"{start}<extra_id_{number}>") for start in ("▁", ""))
        after_pieces = self.num_pieces + _NUM_SENTINELS - 1 - number
        return next((index for index in pieces if index != UNKNOWN_ID), after_pieces)

    def banned_ids(self, rows: int) -> list[int]:
        """What a model with this many rows must not write: padding, sentinels, and rows with no token."""
        spare = set(range(self.num_pieces, rows)) - set(self.added_tokens.values())
        return sorted({PAD_ID, *self.sentinel_pieces, *spare})

    def banned_mask(self, rows: int) -> np.ndarray:
        return np.isin(np.arange(rows), self.banned_ids(rows))

    def begins(self, other: sentencepiece.SentencePieceProcessor) -> bool:
        """Whether another model has these pieces at these ids, whatever it has after them."""
        ids = list(range(self.num_pieces))
        return other.vocab_size() >= len(ids) and other.id_to_piece(ids) == self._pieces.id_to_piece(ids)

    def encode(self, text: str) -> list[int]:
        """The text's ids, without an end token."""
        return list(self._pieces.encode(text))

    def decode(self, ids: Iterable[int]) -> str:
        """The text up to the end token. Unknown tokens are left out, as Transformers leaves them."""
        added = {index: token for token, index in self.added_tokens.items()}
        written = itertools.takewhile(lambda index: index != EOS_ID, map(int, ids))
        kept = (index for index in written if UNKNOWN_ID < index < self.num_pieces or index in added)
        parts: list[str] = []
        for is_added, run in itertools.groupby(kept, key=added.__contains__):
            members = list(run)
            parts += [added[index] for index in members] if is_added else [self._pieces.decode(members)]
        return " ".join(word for part in parts for word in part.split(" ") if word)

    def files(self) -> dict[str, bytes]:
        """What a model's folder must hold, by name."""
        added = self.added_tokens | self.added_sentinels
        return {MODEL_FILE: self.proto} | ({ADDED_TOKENS_FILE: json.dumps(added).encode()} if added else {})

    def save(self, folder: Path) -> None:
        for name, content in self.files().items():
            write_atomically(folder / name, content)


def load_vocabulary(source: PathLike) -> Vocabulary:
    """Loads a SentencePiece file, or the vocabulary of a model folder, run folder or hub model."""
    name, path = os.fspath(source), Path(source).expanduser()
    if path.is_file():
        return Vocabulary(path, name)
    if name.endswith(".model"):
        raise InputError(f"{name}: no such file. Give a local SentencePiece model, a folder or a hub name.")
    path = ModelFiles(source).first_of([MODEL_FILE])
    return Vocabulary(path, name, _added_tokens(path.parent))


def _added_tokens(folder: Path) -> dict[str, int]:
    """Transformers has kept these in two places over the years."""
    added: dict[str, int] = {}
    for path in (folder / ADDED_TOKENS_FILE, folder / "tokenizer_config.json"):
        if not path.is_file():
            continue
        try:
            content = json.loads(path.read_bytes())
            if path.name == ADDED_TOKENS_FILE:
                added |= {token: int(index) for token, index in content.items()}
            else:
                entries = content.get("added_tokens_decoder", {})
                added |= {entry["content"]: int(index) for index, entry in entries.items()}
        except (ValueError, AttributeError, KeyError, TypeError) as error:
            raise InputError(f"{path} is damaged ({error}). Download or export the model again.") from error
    return added
