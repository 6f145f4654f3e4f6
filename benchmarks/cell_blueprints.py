"""The figures of docs/cell_blueprints.md.

    python benchmarks/cell_blueprints.py DATA
    python benchmarks/cell_blueprints.py DATA --sheet sheet.jsonl

DATA holds `tata/` and `statista/`, of which only the train and dev files are read. With --sheet, it also
draws 100 aligned references for a reader, whose verdicts are kept in alignment_reads.tsv. An item is
`right` if its plan has the cells and relations that its text states, and the text adds nothing that the
table lacks. Otherwise it is `wrong`.
"""

import argparse
import collections
import csv
import json
import random
import time
from pathlib import Path
from typing import NamedTuple

from tatagen.cli.columns import format_columns
from tatagen.grammar.table.plans.aligning import Aligner, Alignment
from tatagen.tables import Example, read_examples

_READS = Path(__file__).with_name("alignment_reads.tsv")
_FILES = ("tata/train.json", "tata/dev.json", "statista/dev.jsonl")
# How many are read: of a file's English references, and of those in each other language.
_DRAWN = {("tata/train.json", True): 30, ("tata/dev.json", False): 5, ("statista/dev.jsonl", True): 35}


class Found(NamedTuple):
    example: Example
    reference: int
    alignment: Alignment


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path)
    parser.add_argument("--sheet", type=Path)
    parser.add_argument("--seed", type=int, default=0)
    args = parser.parse_args()
    groups: dict[tuple[str, str], list[Found]] = collections.defaultdict(list)
    start = time.process_time()
    for file in _FILES:
        for example in read_examples(args.data / file):
            aligner = Aligner(example.table, example.language)
            found = enumerate(map(aligner.align, example.references))
            groups[file, example.language] += [Found(example, *one) for one in found]
    seconds = time.process_time() - start

    rows = []
    for key, group in sorted(groups.items()):
        aligned = sum(one.alignment.plan is not None for one in group)
        rows.append((*key, len(group), aligned, f"{aligned / len(group):.1%}"))
    print(format_columns([("file", "language", "references", "aligned", "share"), *rows], labels=2))
    every = [one.alignment for group in groups.values() for one in group]
    print(dict(collections.Counter(str(one.left_out) for one in every if one.left_out).most_common()))
    print(f"Aligning took {1000 * seconds / len(every):.0f} ms a reference.")
    if args.sheet:
        _write_sheet(args.sheet, groups, random.Random(args.seed))
    else:
        _report_reads(groups)


def _write_sheet(path: Path, groups: dict[tuple[str, str], list[Found]], rng: random.Random) -> None:
    with path.open("w", encoding="utf-8") as sheet:
        for (file, language), group in sorted(groups.items()):
            aligned = [one for one in group if one.alignment.plan]
            for example, reference, found in rng.sample(aligned, _DRAWN.get((file, language == "en"), 0)):
                table = {"title": example.table.title, "unit": example.table.unit, "grid": example.table.grid}
                said = {"plan": found.plan.text, "cells": found.plan.cells, "text": found.text}
                line = {"file": file, "id": example.id, "reference": reference, **table, **said}
                print(json.dumps(line, ensure_ascii=False), file=sheet)


def _report_reads(groups: dict[tuple[str, str], list[Found]]) -> None:
    """The verdicts by file, and how many of the alignments still have the cells that were read."""
    plans = {
        (file, one.example.id, str(one.reference)): one.alignment.plan
        for (file, _), group in groups.items()
        for one in group
    }
    verdicts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    with _READS.open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            plan = plans.get((row["file"], row["id"], row["reference"]))
            is_unchanged = plan is not None and json.dumps(plan.cells) == row["cells"]
            verdicts[row["file"]].update({row["model_labelled_verdict"]: 1, "unchanged": is_unchanged})
    for name, count in verdicts.items():
        print(name, dict(count))


if __name__ == "__main__":
    main()
