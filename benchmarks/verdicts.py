"""Measures the verdicts of `check` on texts that are known to be true or false.

python benchmarks/verdicts.py FOLDER [--cases FOLDER] [--stata MODEL] [--dev]

The folder has hitab/, claims/ and downloads/. A set with no test file holds out every third table.
A text whose table is refused counts as unverified.
"""

import argparse
import collections
import logging
import statistics
from collections.abc import Iterator, Sequence
from pathlib import Path

from labelled_texts import Labelled, marked, reports, rows_of
from sklearn.metrics import roc_auc_score

from tatagen.cli.columns import format_columns
from tatagen.metrics.attribution import Checker, Verdict
from tatagen.metrics.learned import StataScorer
from tatagen.tables import Prediction
from tatagen.workflows import check, check_texts, load_stata

CHECKER = Checker.load()


def sets(folder: Path, is_held_out: bool) -> Iterator[tuple[str, list[Labelled]]]:
    split = "test.jsonl" if is_held_out else "dev.jsonl"
    yield "HiTab, and swapped values", list(reports(rows_of(folder / "hitab" / split)))
    for name in ("CHOCOLATE", "TabFact", "QuinTD"):
        yield name, list(marked(rows_of(folder / "claims" / f"{name.lower()}.jsonl", is_held_out)))


def verdict_on(one: Labelled) -> Verdict:
    return CHECKER.check(one.text, one.example) if one.example else Verdict(score=0, numbers=())


def share(part: int, whole: int) -> str:
    return f"{part / whole:.1%}" if whole else "-"


def figures(texts: Sequence[Labelled], stata: StataScorer | None) -> list[object]:
    """How true texts and false ones are judged, how often each verdict is right, and the scores' AUC."""
    verdicts, truths = list(map(verdict_on, texts)), [one.is_true for one in texts]
    counts = collections.Counter(zip(truths, (one.verdict for one in verdicts), strict=True))
    true, false = ([counts[truth, one] for one in ("supported", "contradicted")] for truth in (True, False))
    scores = [[one.score for one in verdicts], *([stata_scores(texts, stata)] if stata else [])]
    return [
        *(truths.count(True), *(share(count, truths.count(True)) for count in true)),
        *(truths.count(False), *(share(count, truths.count(False)) for count in false)),
        share(true[0], true[0] + false[0]),
        share(false[1], true[1] + false[1]),
        share(sum(true + false), len(texts)),
        *(f"{roc_auc_score(truths, one):.3f}" if False in truths else "-" for one in scores),
    ]


def stata_scores(texts: Sequence[Labelled], stata: StataScorer) -> list[float]:
    read = [(one.text, one.example) for one in texts if one.example]
    scores = (one.score for one in stata.score(*zip(*read, strict=True)))
    return [next(scores) if one.example else 0.0 for one in texts]


def twins(folder: Path, is_held_out: bool | None) -> Iterator[tuple[str, str]]:
    """The verdicts on each fact about a publisher's file and on its false twin."""
    for entry in rows_of(folder / "manifest.jsonl", is_held_out):
        texts = [fact[side] for fact in entry["facts"] for side in ("true", "false")]
        verdicts = [one.verdict for one in check_texts(texts, folder / entry["name"], model=CHECKER)]
        yield from zip(verdicts[::2], verdicts[1::2], strict=True)


def cases(folder: Path) -> list[bool]:
    """Whether each line of claims.jsonl gets the verdict that it expects."""
    rows = rows_of(folder / "claims.jsonl")
    predictions = [Prediction(id=row["id"], text=row["text"]) for row in rows]
    found = check(predictions, sorted({folder / f"{row['id']}.csv" for row in rows}), model=CHECKER)
    return [one.verdict.verdict == row["expected"] for one, row in zip(found, rows, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument(
        "--cases", type=Path, help="a folder with claims.jsonl and the CSV files that it names"
    )
    parser.add_argument("--stata", metavar="MODEL", help="also give the AUC of this StATA model")
    parser.add_argument("--dev", action="store_true", help="measure the tables that were tuned on instead")
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    stata = load_stata(args.stata) if args.stata else None
    header = (
        *("texts", "true", "supported", "contradicted", "false", "supported", "contradicted"),
        *("right if supported", "if contradicted", "decided", "AUC", *["StATA's"] * bool(stata)),
    )
    rows = [(name, *figures(texts, stata)) for name, texts in sets(args.folder, not args.dev)]
    print(format_columns([header, *rows], labels=1))
    pairs = list(twins(args.folder / "downloads", not args.dev))
    apart = statistics.mean(pair == ("supported", "contradicted") for pair in pairs)
    wrong = statistics.mean(true == "contradicted" or false == "supported" for true, false in pairs)
    print(
        f"\nDownloads: of {len(pairs)} facts with their twins, {apart:.1%} told apart, {wrong:.1%} misjudged."
    )
    if args.cases:
        right = cases(args.cases)
        print(f"Cases: {sum(right)} of {len(right)} right.")


if __name__ == "__main__":
    main()
