"""Converts a corpus of wind statements, trains a generator on it, and generates with that."""

import dataclasses
import functools
import logging
import os
import random
from collections.abc import Sequence
from pathlib import Path

from tatagen.errors import InputError, require_seed
from tatagen.files import PathLike, write_atomically
from tatagen.grammar import labelled_brackets, wind
from tatagen.grammar.viterbi import K_BEST
from tatagen.grammar.wind.conversion import unknown_words
from tatagen.grammar.wind.corpus import check_statement, read_rows
from tatagen.inputs_guard import sparing_inputs

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, kw_only=True)
class WindTraining:
    """A trained generator, the statements that it learnt from, and how many it can derive in full."""

    generator: wind.WindGenerator
    statements: int
    complete: int


def or_sample(path: PathLike, kind: str) -> PathLike:
    """The bundled sample of this kind for the name `sample`, unless a file has that name."""
    if os.fspath(path) != "sample" or Path(path).is_file():
        return path
    _log.info("Reading the sample's %s: model-written, and not real forecasts.", kind)
    return wind.SAMPLE / f"{kind}.tsv"


def train_wind(
    corpus: PathLike, out: PathLike | None = None, *, order: int = 2, treebank: PathLike | None = None
) -> WindTraining:
    """Builds a wind generator from a corpus, and trains its decisions and its n-gram model.

    Args:
        corpus: A file of vectors and statements, or `sample`.
        out: Where to write the model, if anywhere.
        order: The n-gram model's order.
        treebank: Where to write every derivation of every statement, as labelled brackets.
    """
    corpus = or_sample(corpus, "corpus")
    with sparing_inputs(out, treebank):
        examples = wind.read_corpus(corpus)
    generator, analyses = wind.train_generator(examples, order=order)
    complete = sum(analysis.complete for analysis in analyses)
    if complete < len(examples) / 2:
        _log.warning(
            "Only %d of %d statements have a complete derivation. Check that each is beside its vector.",
            complete,
            len(examples),
        )
    if out:
        wind.save_generator(generator, out)
    if treebank:
        write_atomically(treebank, "".join(f"{line}\n" for line in labelled_brackets(analyses)))
    return WindTraining(generator=generator, statements=len(examples), complete=complete)


def generate_wind(
    model: PathLike | wind.WindGenerator,
    vectors: PathLike | Sequence[wind.Vector | str],
    *,
    method: str = "greedy",
    plain: bool = False,
    correct_length: bool = False,
    k: int = K_BEST,
    seed: int = 0,
) -> list[str]:
    """One statement for each vector, in order.

    Args:
        model: A generator, or the file that `train_wind` wrote.
        vectors: A file of vectors, a corpus, `sample`, or a list of vectors, written or parsed.
        method: `greedy`, `viterbi`, `string`, `ngram`, `roulette` or `random`.
        plain: Ignore the contexts of decisions, as the paper's model does.
        correct_length: Offset the preference of `viterbi` and `ngram` for short statements.
        k: How many derivations `string` sums over.
        seed: For `roulette` and `random`.
    """
    require_seed("seed", seed)
    selector = wind.Selector(method, plain=plain, correct_length=correct_length, k=k)
    generator = model if isinstance(model, wind.WindGenerator) else wind.load_generator(model)
    if isinstance(vectors, str | os.PathLike):
        vectors = wind.read_vectors(or_sample(vectors, "vectors"))
    parsed = [
        wind.parse_vector(vector, f"vector {number}") if isinstance(vector, str) else vector
        for number, vector in enumerate(vectors, 1)
    ]
    rng = random.Random(seed)
    return [generator.select(generator.grammar.forest(vector), selector, rng).text for vector in parsed]


def convert_wind(
    statements: PathLike, out: PathLike | None = None, *, tab: PathLike | None = None
) -> list[wind.WindExample]:
    """Makes a corpus from bare statements, by reverse-engineering each one's vector.

    Args:
        statements: A file with a statement on each line, or `sample`. A second column, `tab`, may name each
            statement's data file, relative to this one.
        out: Where to write the corpus, if anywhere.
        tab: The data file for statements that name none. Without one, their times are undefined.
    """
    with sparing_inputs(out):
        examples = _converted(or_sample(statements, "statements"), tab)
    if out:
        write_atomically(out, wind.format_corpus(examples))
    return examples


def _converted(statements: PathLike, tab: PathLike | None) -> list[wind.WindExample]:
    rows = read_rows(statements, ("text",), ("tab",))
    tabs = {
        row["tab"]: Path(statements).parent / row["tab"] for _, row in rows if row["tab"] not in ("", "-")
    }
    read_tab = functools.cache(wind.read_tab)
    default = wind.read_tab(tab) if tab else []
    examples = []
    for place, row in rows:
        text = check_statement(row["text"], place)
        try:
            readings = read_tab(tabs[row["tab"]]) if row["tab"] in tabs else default
        except InputError as error:
            raise InputError(f"{place}, tab: {error}") from None
        examples.append(wind.WindExample(wind.reverse_engineer(text, readings, place), text))
        if unknown := unknown_words(text):
            _log.warning("%s: no rule knows %s, so check its vector.", place, ", ".join(map(repr, unknown)))
    return examples
