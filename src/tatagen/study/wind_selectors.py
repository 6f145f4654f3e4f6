"""The cross-validated comparison of selectors on wind statements (Belz, 2005, section 4.3)."""

import collections
import dataclasses
import random
import statistics
import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

import sacrebleu

from tatagen.errors import InputError, require, require_seed
from tatagen.grammar import analyse, wind
from tatagen.grammar.wind import Selector, WindExample, WindGenerator
from tatagen.metrics.string_edit import string_edit_distance
from tatagen.metrics.word_bleu import ORDERS, bleu_by_order
from tatagen.progress import Advance, progress

_PARTS = 10
_SETS = ("train", "test")
# Each run's figure, by method and measure. The method is None for the forecasters' own statements.
_Key = tuple[str | None, str]
_Figures = dict[_Key, list[float]]


@dataclasses.dataclass(frozen=True, kw_only=True)
class RunFigures:
    """A figure from each run, their mean, and their mean absolute deviation from it."""

    mean: float
    deviation: float
    runs: tuple[float, ...]


@dataclasses.dataclass(frozen=True, kw_only=True)
class SetResults:
    """The results on the training sets or on the test sets.

    Attributes:
        coverage: The share of the forecasters' statements that have a complete derivation.
        gold_length: Their mean length in words.
        methods: For each method, `edit_distance`, `bleu1` to `bleu4`, `length` and `seconds`. The last is
            the processor time for a run's inputs, the expansion of their forests included.
    """

    coverage: RunFigures
    gold_length: RunFigures
    methods: dict[str, dict[str, RunFigures]]


@dataclasses.dataclass(frozen=True, kw_only=True)
class WindEvaluation:
    """The results of a comparison. `signature` holds the settings that two must share to be comparable."""

    statements: int
    train: SetResults
    test: SetResults
    signature: str

    def to_json(self) -> dict[str, Any]:
        """The object that `tatagen wind evaluate --json` prints."""
        return {"version": 1, **dataclasses.asdict(self)}


def cross_validate(
    examples: Sequence[WindExample], source: str, *, runs: int, order: int, seed: int
) -> WindEvaluation:
    """Every method's scores in each of `runs` splits of a corpus. `source` names it in messages."""
    require(1 <= runs <= _PARTS, "runs", runs, f"from 1 to {_PARTS}")
    require_seed("seed", seed)
    if len(examples) < _PARTS:
        raise InputError(f"{source} has {len(examples)} rows, too few to split 9:1. Give {_PARTS} or more.")
    selectors = _selectors(order)
    figures: dict[str, _Figures] = {name: collections.defaultdict(list) for name in _SETS}
    with progress("Generating", runs * len(examples)) as advance:
        for run, split in enumerate(splits(examples, seed)[:runs]):
            generator, _ = wind.train_generator(split[0], order=order)
            for name, part in zip(_SETS, split, strict=True):
                for key, figure in _run(generator, part, selectors, f"{seed} {name} {run}", advance):
                    figures[name][key].append(figure)
    return WindEvaluation(
        statements=len(examples),
        train=_summary(figures["train"]),
        test=_summary(figures["test"]),
        signature=f"runs:{runs}|seed:{seed}|order:{order}|tok:none|smooth:none|sacrebleu:{sacrebleu.__version__}",
    )


def splits(examples: Sequence[WindExample], seed: int) -> list[tuple[list[WindExample], list[WindExample]]]:
    """Ten pairs of a training set and a test set. Each example is in one test set."""
    # Python keeps `random()` the same from version to version, which it does not promise of `shuffle`.
    rng = random.Random(seed)
    shuffled = sorted(examples, key=lambda _: rng.random())
    return [
        (
            [example for place, example in enumerate(shuffled) if place % _PARTS != part],
            shuffled[part::_PARTS],
        )
        for part in range(_PARTS)
    ]


def score_statements(texts: Sequence[str], references: Sequence[str]) -> dict[str, float]:
    """The paper's measures: mean string-edit distance, BLEU-1 to BLEU-4, and mean length."""
    pairs = zip(texts, references, strict=True)
    return {
        "edit_distance": statistics.fmean(string_edit_distance(a.split(), b.split()) for a, b in pairs),
        **{f"bleu{n}": score for n, score in zip(ORDERS, bleu_by_order(texts, references), strict=True)},
        "length": _mean_length(texts),
    }


def _selectors(order: int) -> dict[str, Selector]:
    """The paper's methods and their variants, then those whose decisions have contexts."""
    treebank_methods = ("greedy", "viterbi", "string", "roulette")
    return {
        "random": Selector("random"),
        **{f"plain {method}": Selector(method, plain=True) for method in treebank_methods},
        f"{order}-gram": Selector("ngram"),
        f"{order}-gram, length corrected": Selector("ngram", correct_length=True),
        **{method: Selector(method) for method in treebank_methods},
        "viterbi, length corrected": Selector("viterbi", correct_length=True),
    }


def _run(
    generator: WindGenerator,
    examples: Sequence[WindExample],
    selectors: Mapping[str, Selector],
    seed: str,
    advance: Advance,
) -> Iterator[tuple[_Key, float]]:
    rng = random.Random(seed)
    texts: dict[str, list[str]] = collections.defaultdict(list)
    seconds: dict[str, float] = collections.defaultdict(float)
    complete = 0
    for vector, reference in examples:
        started = time.process_time()
        forest = generator.grammar.forest(vector)
        expansion = time.process_time() - started
        for name, selector in selectors.items():
            started = time.process_time()
            texts[name].append(generator.select(forest, selector, rng).text)
            seconds[name] += expansion + time.process_time() - started
        complete += analyse(forest, reference).complete
        advance()
    references = [example.text for example in examples]
    yield (None, "coverage"), complete / len(examples)
    yield (None, "gold_length"), _mean_length(references)
    for name, written in texts.items():
        figures = score_statements(written, references) | {"seconds": seconds[name]}
        yield from (((name, measure), figure) for measure, figure in figures.items())


def _mean_length(texts: Sequence[str]) -> float:
    return statistics.fmean(len(text.split()) for text in texts)


def _summary(figures: _Figures) -> SetResults:
    methods: dict[Any, dict[str, RunFigures]] = {}
    for (method, measure), runs in figures.items():
        mean = statistics.fmean(runs)
        deviation = statistics.fmean(abs(figure - mean) for figure in runs)
        methods.setdefault(method, {})[measure] = RunFigures(mean=mean, deviation=deviation, runs=tuple(runs))
    return SetResults(**methods.pop(None), methods=methods)
