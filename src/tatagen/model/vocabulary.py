"""SentencePiece vocabularies and their special tokens. Importing this needs neither JAX nor TensorFlow."""

import functools
import hashlib
import itertools
import json
import os
import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from tatagen.errors import InputError
from tatagen.files import PathLike, write_atomically
from tatagen.model.hub import ModelFiles
from tatagen.model.special_ids import T5_IDS, special_ids

if TYPE_CHECKING:
    import sentencepiece

EOS_ID, UNKNOWN_ID = T5_IDS.end, T5_IDS.unknown
"""Only for code behind `Vocabulary.require_t5_ids`. Other code reads `Vocabulary.special`."""
DEFAULT_VOCABULARY = "google/mt5-small"
MODEL_FILE = "spiece.model"

ADDED_TOKENS_FILE = "added_tokens.json"
_SENTINEL = re.compile(r"▁?<extra_id_\d+>")
NUM_SENTINELS = 100
Tokens = tuple[int, ...]


class Vocabulary:
    """A SentencePiece model, and any tokens that a fine-tuned model added after it, such as `<sep>`.

    `config` is the model's Hugging Face configuration, which may name special ids that the pieces do not.
    """

    def __init__(
        self,
        path: Path,
        name: str,
        added_tokens: Mapping[str, int] | None = None,
        config: Mapping[str, Any] | None = None,
    ) -> None:
        import sentencepiece  # Here, because the engine runs without it: see `tatagen doctor --run`.

        self.path, self.name, self.proto = path.absolute(), name, path.read_bytes()
        self.pieces = sentencepiece.SentencePieceProcessor()
        try:
            self.pieces.LoadFromSerializedProto(self.proto)
        except RuntimeError as error:
            raise InputError(f"{name} is not a SentencePiece model. Give a {MODEL_FILE} file.") from error
        self.special = special_ids(self.pieces, config or {}, name)
        self.num_pieces: int = self.pieces.vocab_size()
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
        names = (f"{start}<extra_id_{n}>" for n in range(NUM_SENTINELS) for start in ("", "▁"))
        return tuple(index for index in map(self.pieces.piece_to_id, names) if index != self.special.unknown)

    def sentinel(self, number: int) -> int:
        """The id of `<extra_id_N>`: a piece in mT5, and counted down from after the pieces in T5."""
        pieces = (self.pieces.piece_to_id(f"{start}<extra_id_{number}>") for start in ("▁", ""))
        after_pieces = self.num_pieces + NUM_SENTINELS - 1 - number
        return next((index for index in pieces if index != self.special.unknown), after_pieces)

    def banned_ids(self, rows: int) -> list[int]:
        """What a model with this many rows must not write: padding, sentinels, and rows with no token."""
        spare = set(range(self.num_pieces, rows)) - set(self.added_tokens.values())
        return sorted({self.special.pad, *self.sentinel_pieces, *spare})

    def banned_mask(self, rows: int) -> np.ndarray:
        return np.isin(np.arange(rows), self.banned_ids(rows))

    def begins(self, other: "sentencepiece.SentencePieceProcessor") -> bool:
        """Whether another model has these pieces at these ids, whatever it has after them."""
        ids = list(range(self.num_pieces))
        return other.vocab_size() >= len(ids) and other.id_to_piece(ids) == self.pieces.id_to_piece(ids)

    def encode(self, text: str) -> list[int]:
        """The text's ids, without an end token."""
        return list(self.pieces.encode(text))

    def decode(self, ids: Iterable[int]) -> str:
        """The text up to the end token. Unknown tokens are left out, as Transformers leaves them."""
        added = {index: token for token, index in self.added_tokens.items()}
        written = itertools.takewhile(lambda index: index != self.special.end, map(int, ids))
        known = (index for index in written if 0 <= index < self.num_pieces or index in added)
        kept = (index for index in known if index not in (self.special.pad, self.special.unknown))
        parts: list[str] = []
        for is_added, run in itertools.groupby(kept, key=added.__contains__):
            members = list(run)
            parts += [added[index] for index in members] if is_added else [self.pieces.decode(members)]
        return " ".join(word for part in parts for word in part.split(" ") if word)

    def require_t5_ids(self, work: str) -> None:
        """Refuses work that is written for T5's special ids, as SeqIO's and T5X's padding with 0 is."""
        if self.special != T5_IDS:
            raise InputError(
                f"{work} needs T5's special ids ({T5_IDS}), and {self.name} has others ({self.special}). "
                "Use a T5 or mT5 model. This one can translate, build blueprints and decode given tables."
            )

    def files(self) -> dict[str, bytes]:
        """What a run's folder or T5X's must hold, by name. Neither has a place for other special ids."""
        self.require_t5_ids("A run folder or a T5X checkpoint")
        return self.piece_files()

    def piece_files(self) -> dict[str, bytes]:
        """The pieces and the added tokens, by the name of their file."""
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
    return Vocabulary(path, name, _added_tokens(path.parent), _config(path.parent))


def _config(folder: Path) -> dict[str, Any]:
    """A model's configuration, in which the generation settings win, as they do under Transformers."""
    config: dict[str, Any] = {}
    for name in ("config.json", "generation_config.json"):
        config |= _read(folder / name, lambda found: {k: v for k, v in found.items() if v is not None})
    return config


def _added_tokens(folder: Path) -> dict[str, int]:
    """The tokens that a model added, from both of the files in which Transformers has kept them."""

    def of_config(config: Any) -> dict[str, int]:
        return {one["content"]: int(index) for index, one in config.get("added_tokens_decoder", {}).items()}

    added = _read(folder / ADDED_TOKENS_FILE, lambda found: {k: int(v) for k, v in found.items()})
    return added | _read(folder / "tokenizer_config.json", of_config)


def _read(path: Path, take: Callable[[Any], dict[str, Any]]) -> dict[str, Any]:
    """Part of a JSON file, or nothing if there is no such file."""
    try:
        return take(json.loads(path.read_bytes())) if path.is_file() else {}
    except (ValueError, AttributeError, KeyError, TypeError) as error:
        raise InputError(f"{path} is damaged ({error}). Download or export the model again.") from error
