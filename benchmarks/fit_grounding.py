"""Fits the weights by which `check` tells which cell a number's labels name, and whether it is sure of that.

python benchmarks/fit_grounding.py FOLDER   # with hitab/dev.jsonl and tata/train.json

Every sentence is true, so the cells that have a number are taken to be those that it could mean. Sentences
are HiTab's, TaTA's English training references, and the grammar's own about the same tables.
"""

import argparse
import json
import logging
import random
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from labelled_texts import example_of, reports, rows_of
from scipy import optimize
from sklearn.linear_model import LogisticRegression

from tatagen.claims.linking import read_sentences
from tatagen.claims.parsing.grounding import WEIGHTS_FILE, Grounding, Weights
from tatagen.claims.parsing.leftovers import doubt
from tatagen.claims.parsing.parser import parse
from tatagen.claims.parsing.quantities import level, scored_cells, unit_features
from tatagen.claims.parsing.refutation import may_be_true, refutation_features
from tatagen.claims.parsing.remainder import Remainder
from tatagen.claims.parsing.usage import Use, figures_of
from tatagen.claims.parsing.zones import Clauses
from tatagen.claims.table_index import index_of
from tatagen.facts.fact import evaluate
from tatagen.facts.kinds import PLAIN_RELATIONS
from tatagen.grammar.table import Choices, Describer, load_wording
from tatagen.grammar.table.sentences import sentence_of
from tatagen.tables import Table, read_examples
from tatagen.tables.observations import AXES

CREDIT = "Fitted to HiTab (Cheng et al., 2022; C-UDA 1.0) and TaTA (Gehrmann et al., 2022; CC BY 4.0)."
# Where each weight starts, and what it is drawn towards.
PRIOR = {
    **{"null": 0, "latest": 1.5, "whole": 0.5, "first": 0, "aside": -3, "overlooked": -1.5},
    **{"unnamed": -2, "unnamed_outer": -1, "unnamed_time": -1.5, "unnamed_total": 0, "unnamed_plain": -0.3},
    **{"named": -1.5, "coverage": 3, "mass": 1.5, "exact": 1},
    **{
        "overlooked_among": -1,
        "outquoted": -2,
        "shadowed": -3,
        "outdone": -3,
        "echo": -1,
        "other_axis": -1,
        "polarity": -1.5,
    },
    **{"attached": 3, "paired": 3, "mispaired": -3, "paired_said": 4, "mispaired_said": -4},
    **{"own_before": 1.5, "own_after": 1.5, "crossed": -1.5, "carried": 1.5},
    **{"near_before": 0.5, "near_after": 0, "far_before": 0, "far_after": -0.5},
    **{"other_before": -1, "other_after": -1.5, "shared_before": 0.5, "shared_after": -0.5},
    **{"percent_agrees": 1, "percent_differs": -3, "bare_percent": -2},
    **{"currency_differs": -1, "magnitude": -1},
}
PENALTY, FACTS_A_TABLE, GRAMMAR_WEIGHT = 5.0, 3, 0.5
# The share of HiTab's true sentences that may be refuted, and the weights of false twins made from HiTab's
# sentences and from the grammar's.
MOST_MISREAD, INVENTED_WEIGHT, PLAIN_WEIGHT = 0.04, 0.35, 0.02
_PAIRS = (
    "more less, higher lower, highest lowest, most least, largest smallest, increased decreased, rose fell"
)
OPPOSITES = {
    one: other for pair in _PAIRS.split(", ") for one, other in (pair.split(), pair.split()[::-1])
} | {"declined": "rose"}


class Sample(NamedTuple):
    """One number: the features of each reading, the first of which is none, and which readings hold."""

    features: np.ndarray
    holds: np.ndarray
    weight: float


def texts(folder: Path) -> Iterator[tuple[Table, str, float]]:
    rows, rng = rows_of(folder / "hitab" / "dev.jsonl"), random.Random(0)
    tables = [(example.table, row["references"]) for row in rows if (example := example_of(row))]
    tables += [(one.table, one.references) for one in read_examples(folder / "tata" / "train.json")]
    wording, choices = load_wording("en"), Choices.load()
    for table, references in tables:
        yield from ((table, text, 1.0) for text in references)
        describer = Describer(table, wording, choices, relations=PLAIN_RELATIONS)
        paired = [fact for fact in describer.facts if fact.series]
        for fact in rng.sample(paired, min(len(paired), FACTS_A_TABLE)):
            derived = describer.forest(fact, is_opening=False).derive(lambda _: 0)
            yield table, sentence_of(derived, fact, table).text, GRAMMAR_WEIGHT


def samples(table: Table, text: str, weight: float, weights: Weights) -> Iterator[Sample]:
    index, names = index_of(table, "en"), {name: at for at, name in enumerate(PRIOR)}
    for sentence in read_sentences(text, index):
        grounding = Grounding(index, sentence, weights)
        numbers = {at: one.number for at, one in figures_of(index, sentence).items() if one.use is Use.LEVEL}
        clauses = Clauses(grounding, list(numbers))
        for place, number in numbers.items():
            zones = clauses.zones(place)
            cells = [value for _, value in scored_cells(grounding, number, zones)]
            features = np.zeros((len(cells) + 1, len(names)))
            features[0, names["null"]] = 1
            for row, value in enumerate(cells, 1):
                lines = (
                    pair for axis in AXES for pair in grounding.line_features(axis, value.line(axis), zones)
                )
                for name, amount in (*lines, *unit_features(index, number, value)):
                    features[row, names[name]] += amount
            # A number that suits no cell is as likely as any to be false.
            units = [names[name] for name in ("percent_differs", "magnitude")]
            features[0, units] = features[1:2, units].sum(axis=0)
            holds = [bool(evaluate(level(grounding, place, number, value)).holds) for value in cells]
            # A number that no cell has may be a sum, which says nothing against the labels.
            if any(holds) or weight == 1:
                yield Sample(
                    features, np.array([not any(holds), *holds]), weight * (1 if any(holds) else 0.5)
                )


def fitted(found: list[Sample]) -> dict[str, float]:
    prior = np.array(list(PRIOR.values()), dtype=float)
    features, holds = (
        np.concatenate([one.features for one in found]),
        np.concatenate([one.holds for one in found]),
    )
    sizes, weights = np.array([len(one.holds) for one in found]), np.array([one.weight for one in found])
    starts = np.cumsum(sizes) - sizes

    def loss(theta: np.ndarray) -> tuple[float, np.ndarray]:
        scores = features @ theta
        odds = np.exp(scores - np.repeat(np.maximum.reduceat(scores, starts), sizes)) + 1e-12
        whole, true = np.add.reduceat(odds, starts), np.add.reduceat(odds * holds, starts)
        shift = odds * (np.repeat(weights / whole, sizes) - holds * np.repeat(weights / true, sizes))
        total = weights @ np.log(whole / true) + PENALTY * np.sum((theta - prior) ** 2) / 2
        return total, features.T @ shift + PENALTY * (theta - prior)

    theta = optimize.minimize(loss, prior, jac=True, method="L-BFGS-B").x
    return {name: round(float(weight), 2) for name, weight in zip(PRIOR, theta, strict=True)}


def twins(text: str, rng: random.Random) -> Iterator[str]:
    """A sentence with one number changed, and with one word turned into its opposite."""
    if numbers := [
        one
        for one in re.finditer(r"(?<![\d.,/-])\d+(?:\.\d)?(?= ?%|\)| (?:in|for|percent\w*|times) )", text)
        if len(one[0]) != 4 or "." in one[0]
    ]:
        one = rng.choice(numbers)
        factor = rng.choice([rng.uniform(0.3, 0.8), rng.uniform(1.25, 2)])
        wrong = f"{float(one[0]) * factor + rng.choice([2, 3]):.{int('.' in one[0])}f}"
        yield text[: one.start()] + wrong + text[one.end() :]
    if words := [one for one in re.finditer(r"\w+", text) if one[0] in OPPOSITES]:
        yield text[: words[0].start()] + OPPOSITES[words[0][0]] + text[words[0].end() :]


def failures(table: Table, text: str, weights: Weights) -> Iterator[dict[str, float]]:
    """The features of each sentence's surest claim that fails."""
    index = index_of(table, "en")
    for sentence in read_sentences(text, index):
        parser = parse(Grounding(index, sentence, weights))
        rest = Remainder(parser)
        failed = [
            one
            for at, one in parser.claims.items()
            if one.holds is False and one.fact and not doubt(rest, at) and not may_be_true(rest, one)
        ]
        if failed:
            found = [refutation_features(rest, one) for one in failed]
            yield max(found, key=lambda one: (one["sure_plain"], one["sure_false"]))


def refutation_weights(
    folder: Path, found: list[tuple[Table, str, float]], weights: Weights
) -> dict[str, float]:
    """Tells false sentences from misread true ones. Its bias lets a set share of HiTab's be refuted."""
    rng, hitab = random.Random(0), list(reports(rows_of(folder / "hitab" / "dev.jsonl")))
    true = [(one.example.table, one.text) for one in hitab if one.example and one.is_true]
    swapped = [(one.example.table, one.text) for one in hitab if one.example and not one.is_true]
    invented = [(table, twin) for table, text in true for twin in twins(text, rng)]
    plain = [(table, twin) for table, text, weight in found if weight < 1 for twin in twins(text, rng)]
    misread = [dict(features) for table, text in true for features in failures(table, text, weights)]
    rows = [(one, False, 1.0) for one in misread]
    for group, weight in ((swapped, 1.0), (invented, INVENTED_WEIGHT), (plain, PLAIN_WEIGHT)):
        rows += [(dict(one), True, weight) for table, text in group for one in failures(table, text, weights)]
    measured, labels, sizes = zip(*rows, strict=True)
    names = list(measured[0])
    features = np.array([[one[name] for name in names[1:]] for one in measured], dtype=float)
    model = LogisticRegression(max_iter=1000).fit(features, labels, sample_weight=sizes)
    # A plain sentence is refuted whatever its score.
    scores = np.sort(
        [
            np.inf if one["sure_plain"] else row @ model.coef_[0]
            for one, row in zip(misread, features, strict=False)
        ]
    )
    bias = -scores[-round(MOST_MISREAD * len(true))]
    return {
        name: round(float(weight), 2) for name, weight in zip(names, (bias, *model.coef_[0]), strict=True)
    }


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    logging.disable(logging.WARNING)
    folder = parser.parse_args().folder
    found = list(texts(folder))
    weights = fitted([sample for one in found for sample in samples(*one, PRIOR)])
    weights |= refutation_weights(folder, found, weights)
    WEIGHTS_FILE.write_text(
        json.dumps({"credit": CREDIT, "weights": weights}, indent=2) + "\n", encoding="utf-8"
    )


if __name__ == "__main__":
    main()
