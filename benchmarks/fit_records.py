"""Fits the weights that rank the readings of sentences about records, and measures their verdicts.

python benchmarks/fit_records.py claims/tabfact.jsonl [--measure held-out]

The weights are fitted to two thirds of TabFact's tables. Nobody marked which reading a text has, so they
maximise the likelihood of its truth, summed over its readings. The other third is held out.
"""

import argparse
import collections
import json
import logging
import time
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import scipy.optimize
import scipy.sparse
from labelled_texts import Labelled, marked, rows_of

from tatagen.claims.linking import read_sentences
from tatagen.claims.links import LinkedSentence
from tatagen.claims.records import parse_records, scan_sentence
from tatagen.claims.records.candidates import RecordCandidate, candidates
from tatagen.claims.table_index import TableIndex, index_of

Weights = dict[str, list[float]]
CREDIT = "Fitted to the statements that TabFact's annotators wrote (Chen et al., 2020; MIT)."
WEIGHTS = Path(__file__).parent.parent / "src/tatagen/claims/records/weights.json"
FEWEST_TEXTS = 4
# A feature's weight has a part for any reading, and one that is added if it is true and taken off if false.
SHARED_PENALTY, SIGNED_PENALTY = 0.5, 2.0


def fit(texts: Sequence[tuple[Sequence[RecordCandidate], bool]]) -> Weights:
    """Each feature's weight in a false reading and in a true one, from texts' candidates and their truth."""
    texts = [one for one in texts if one[0]]
    counts = collections.Counter(
        name for found, _ in texts for name in {n for one in found for n in one.features}
    )
    names = {name: at for at, name in enumerate(sorted(n for n in counts if counts[n] >= FEWEST_TEXTS))}
    flat = [(at, one, is_true) for at, (found, is_true) in enumerate(texts) for one in found]
    cells = [(row, names[n]) for row, (_, one, _) in enumerate(flat) for n in one.features if n in names]
    features = scipy.sparse.csr_matrix((np.ones(len(cells)), np.transpose(cells)), (len(flat), len(names)))
    owners = np.array([at for at, _, _ in flat])
    signs = np.array([2.0 * one.holds - 1 for _, one, _ in flat])
    are_right = np.array([one.holds == is_true for _, one, is_true in flat])
    design = scipy.sparse.hstack([features, scipy.sparse.diags(signs) @ features]).tocsr()
    penalties = np.repeat([SHARED_PENALTY, SIGNED_PENALTY], len(names))

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = np.exp(np.minimum(design @ weights, 50))
        right, every = 1 + np.bincount(owners, odds * are_right), 2 + np.bincount(owners, odds)
        slopes = odds / every[owners] - odds * are_right / right[owners]
        value = np.log(every / right).sum() + penalties @ weights**2 / 2
        return value, design.T @ slopes + penalties * weights

    result = scipy.optimize.minimize(loss, np.zeros(design.shape[1]), jac=True, method="L-BFGS-B")
    shared, signed = result.x.reshape(2, -1)
    return {n: [round(shared[at] + sign * signed[at], 2) for sign in (-1, 1)] for n, at in names.items()}


def measure(texts: Sequence[Labelled]) -> str:
    """How often each verdict is right, how many texts are decided, and how long that takes."""
    counts, seconds = collections.Counter[tuple[str, bool]](), 0.0
    for text in texts:
        index, sentences = _read(text)
        start = time.process_time()
        parses = [parse_records(index, sentence) for sentence in sentences] if index else []
        seconds += time.process_time() - start
        verdicts = {parse.verdict if parse else "unverified" for parse in parses}
        verdict = "contradicted" if "contradicted" in verdicts else max(verdicts, default="unverified")
        counts[verdict, text.is_true] += 1
    lines = []
    for verdict, is_true in (("supported", True), ("contradicted", False)):
        size = counts[verdict, True] + counts[verdict, False]
        lines.append(f"{verdict}: {size} texts, {counts[verdict, is_true] / (size or 1):.1%} right")
    decided = 1 - (counts["unverified", True] + counts["unverified", False]) / len(texts)
    lines.append(
        f"decided: {decided:.1%} of {len(texts)} texts, in {1000 * seconds / len(texts):.2f} ms each"
    )
    return "\n".join(lines)


def _read(text: Labelled) -> tuple[TableIndex | None, list[LinkedSentence]]:
    index = index_of(text.example.table, "en") if text.example else None
    return index, read_sentences(text.text, index) if index else []


def _candidates(text: Labelled) -> list[RecordCandidate]:
    index, sentences = _read(text)
    scan = scan_sentence(index, sentences[0]) if index and len(sentences) == 1 else None
    return candidates(scan) if scan else []


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("file", type=Path)
    parser.add_argument("--measure", choices=("development", "held-out"), help="fit nothing")
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    texts = marked(rows_of(args.file, held_out=args.measure == "held-out"))
    if args.measure:
        print(measure(list(texts)))
        return
    weights = fit([(_candidates(text), text.is_true) for text in texts])
    lines = (
        f"{json.dumps(name)}: {json.dumps(pair)}" for name, pair in {"credit": CREDIT, **weights}.items()
    )
    WEIGHTS.write_text("{\n" + ",\n".join(lines) + "\n}\n", encoding="utf-8")
    print(f"Wrote {len(weights)} features to {WEIGHTS}")


if __name__ == "__main__":
    main()
