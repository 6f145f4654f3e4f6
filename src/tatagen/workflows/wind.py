"""Converts a corpus of wind statements, and trains, runs and evaluates a generator on it."""

import dataclasses
import logging
import os
import random
from collections.abc import Sequence
from typing import TYPE_CHECKING

from tatagen.errors import require_seed
from tatagen.files import PathLike, write_atomically
from tatagen.grammar import labelled_brackets, wind
from tatagen.grammar.viterbi import K_BEST
from tatagen.grammar.wind.conversion import convert_statements
from tatagen.grammar.wind.corpus import or_sample
from tatagen.inputs_guard import sparing_inputs
from tatagen.storage.text_files import source_name

if TYPE_CHECKING:
    from tatagen.study.wind_selectors import WindEvaluation

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, kw_only=True)
class WindTraining:
    """A trained generator, the statements that it learnt from, and how many it can derive in full."""

    generator: wind.WindGenerator
    statements: int
    complete: int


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
        examples = convert_statements(or_sample(statements, "statements"), tab)
    if out:
        write_atomically(out, wind.format_corpus(examples))
    return examples


def evaluate_wind(corpus: PathLike, *, runs: int = 5, order: int = 2, seed: int = 0) -> "WindEvaluation":
    """Trains on nine tenths of a corpus, scores every method on those and on the other tenth, and repeats.

    Args:
        corpus: A file of vectors and statements, or `sample`.
        runs: How many of the ten tenths take a turn as the test set.
        order: The n-gram model's order.
        seed: For the split, and for the methods that draw at random.
    """
    from tatagen.study.wind_selectors import cross_validate  # sacreBLEU is slow to import.

    examples = wind.read_corpus(or_sample(corpus, "corpus"))
    return cross_validate(examples, source_name(corpus), runs=runs, order=order, seed=seed)
