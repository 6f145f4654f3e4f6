"""The vocabulary that is kept beside weights, on a disk or in a bucket."""

import os

from tatagen.errors import InputError
from tatagen.files import PathLike, is_remote
from tatagen.model.vocabulary import ADDED_TOKENS_FILE, MODEL_FILE, Vocabulary, load_vocabulary
from tatagen.storage.bucket import BucketPath, place
from tatagen.storage.folders import local_copies

VOCABULARY_FILES = (MODEL_FILE, ADDED_TOKENS_FILE)
_SETTINGS_FILES = ("config.json", "generation_config.json", "tokenizer_config.json")


def load_anywhere(source: PathLike) -> Vocabulary:
    """The vocabulary that `load_vocabulary` gives for this name, or that of a remote SentencePiece file."""
    return load_vocabulary(local_copies([path := place(source)]) / path.name if is_remote(source) else source)


def vocabulary_in(folder: PathLike) -> Vocabulary:
    """A folder's vocabulary. A bucket's files are copied into the cache, since SeqIO needs a local path."""
    path = place(folder)
    if not isinstance(path, BucketPath):
        return load_vocabulary(path)
    if not (path / MODEL_FILE).exists():
        raise InputError(f"{path} has no {MODEL_FILE}. Give a whole T5 or mT5 model.")
    files = [path / name for name in (*VOCABULARY_FILES, *_SETTINGS_FILES)]
    vocabulary = load_vocabulary(local_copies([file for file in files if file.exists()]))
    vocabulary.name = os.fspath(path)
    return vocabulary
