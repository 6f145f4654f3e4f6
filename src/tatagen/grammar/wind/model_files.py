"""A trained wind generator as one JSON file."""

import functools
import json

from tatagen.errors import InputError
from tatagen.files import PathLike, write_atomically
from tatagen.grammar import stored
from tatagen.grammar.ngram_model import NGramModel
from tatagen.grammar.treebank import Treebank
from tatagen.grammar.wind.base_generator import WindGrammar
from tatagen.grammar.wind.generator import CORRECTABLE, WindGenerator
from tatagen.grammar.wind.phrases import MINIMUM, is_phrase
from tatagen.storage.text_files import read_text, source_name

# Counts are kept by the names of rules and by contexts, so a change to either needs a new version.
_FORMAT, _VERSION = "tatagen wind generator", 1


def save_generator(generator: WindGenerator, path: PathLike) -> None:
    content = {
        "format": _FORMAT,
        "version": _VERSION,
        "phrases": generator.grammar.phrases,
        "word_bonuses": generator.word_bonuses,
        "treebank": generator.treebank.to_json(),
        "ngrams": generator.ngrams.to_json(),
    }
    write_atomically(path, json.dumps(content) + "\n")


def load_generator(path: PathLike) -> WindGenerator:
    source, text = source_name(path), read_text(path)
    try:
        data = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise InputError(
            f"{source} is not a wind model, or is damaged: its JSON cannot be read ({error}). "
            "Name a file that `tatagen wind train` wrote."
        ) from None
    fields = stored.check_version(data, _FORMAT, _VERSION, source)
    listed, bonuses = (
        stored.field(fields, name, lambda value: isinstance(value, dict), "an object", source)
        for name in ("phrases", "word_bonuses")
    )
    phrases = {}
    for kind, basic in MINIMUM.items():
        # A phrase under the wrong kind, such as `backing` under `veer`, would make statements false.
        valid = functools.partial(stored.is_list_of, valid=functools.partial(is_phrase, kind))
        found = stored.field(listed, kind, valid, "a list of such phrases", f"{source}, phrases")
        phrases[kind] = tuple(dict.fromkeys([*basic, *found]))
    return WindGenerator(
        grammar=WindGrammar(phrases),
        treebank=Treebank.from_json(fields.get("treebank"), f"{source}, treebank"),
        ngrams=NGramModel.from_json(fields.get("ngrams"), f"{source}, ngrams"),
        word_bonuses={
            name: stored.field(bonuses, name, stored.is_number, "0 or more", f"{source}, word_bonuses")
            for name in (selector.search for selector in CORRECTABLE)
        },
    )
