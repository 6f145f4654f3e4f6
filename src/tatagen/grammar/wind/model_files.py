"""A trained wind generator as one JSON file."""

import dataclasses
import json
from typing import Annotated, Any

import msgspec

from tatagen.files import PathLike, write_atomically
from tatagen.grammar.ngram_model import NGramModel
from tatagen.grammar.treebank import Treebank
from tatagen.grammar.wind.base_generator import WindGrammar
from tatagen.grammar.wind.generator import CORRECTABLE, WindGenerator
from tatagen.grammar.wind.phrases import MINIMUM, is_phrase
from tatagen.storage.text_files import read_text, source_name
from tatagen.storage.versions import StoredFormat

# Counts are kept by the names of rules and by contexts, so a change to either needs a new version.
_FORMAT = StoredFormat(
    name="tatagen wind generator",
    key="version",
    version=1,
    remedy="Name a file that `tatagen wind train` wrote.",
)


@dataclasses.dataclass
class _StoredGenerator:
    phrases: dict[str, list[str]]
    word_bonuses: dict[str, Annotated[float, msgspec.Meta(ge=0, lt=1e15)]]
    treebank: Any
    ngrams: Any

    def __post_init__(self) -> None:
        for kind in MINIMUM:
            # A phrase under the wrong kind, such as `backing` under `veer`, would make statements false.
            if wrong := [text for text in self.phrases[kind] if not is_phrase(kind, text)]:
                raise ValueError(f"phrases: {kind} cannot hold {wrong[0]!r}")
        self.word_bonuses = {selector.search: self.word_bonuses[selector.search] for selector in CORRECTABLE}


def save_generator(generator: WindGenerator, path: PathLike) -> None:
    content = _FORMAT.stamp(
        phrases=generator.grammar.phrases,
        word_bonuses=generator.word_bonuses,
        treebank=generator.treebank.to_json(),
        ngrams=generator.ngrams.to_json(),
    )
    write_atomically(path, json.dumps(content) + "\n")


def load_generator(path: PathLike) -> WindGenerator:
    source = source_name(path)
    stored = _FORMAT.load(read_text(path), source, _StoredGenerator)
    phrases = {kind: tuple(dict.fromkeys([*basic, *stored.phrases[kind]])) for kind, basic in MINIMUM.items()}
    return WindGenerator(
        grammar=WindGrammar(phrases),
        treebank=Treebank.from_json(stored.treebank, f"{source}, treebank"),
        ngrams=NGramModel.from_json(stored.ngrams, f"{source}, ngrams"),
        word_bonuses=stored.word_bonuses,
    )
