"""A shuffled read of several systems' outputs, among outputs that TaTA's human raters labelled.

    python benchmarks/blind_read.py sheet data/tata read/ cells=cells.jsonl vanilla=vanilla.jsonl
    python benchmarks/blind_read.py join read/ > labels.tsv
    python benchmarks/blind_read.py count labels.tsv

`sheet` writes sheet.jsonl for the reader, and key.json, which the reader must not see. The reader writes
verdicts.tsv beside them, a line for each item: its number, a verdict and a reason, with tabs between.
A text that several systems share is read once.
"""

import argparse
import collections
import csv
import json
import random
import sys
from pathlib import Path
from typing import Any

from scipy.stats import binomtest
from sklearn.metrics import cohen_kappa_score

from tatagen.cli.columns import format_columns
from tatagen.tables import Example, read_examples, read_predictions
from tatagen.tables.datasets.annotations import ANNOTATIONS_FILE, REFERENCE_SYSTEM, read_annotations
from tatagen.tables.ids import language_of

Item = tuple[Example, str, dict[str, str]]
VERDICTS = ("attributable", "not attributable", "not understandable")
COLUMNS = ("systems", "id", "generator", "human_label", "model_labelled_verdict", "reason", "text")
RATED_SYSTEMS = ("mt5_xxl", REFERENCE_SYSTEM)


def write_sheet(args: argparse.Namespace) -> None:
    rng = random.Random(args.seed)
    tables = {row.id: row for row in read_examples(args.data / "test.json") if row.language in args.languages}
    chosen = set(rng.sample(sorted(tables), min(args.tables, len(tables))))
    writers = collections.defaultdict(list)
    for name, _, path in (system.partition("=") for system in args.systems):
        for output in read_predictions(path):
            if output.id in chosen:
                writers[output.id, output.generator or "model", output.text].append(name)
    items: list[Item] = [
        (tables[table], text, {"systems": " ".join(names), "generator": generator, "text": text})
        for (table, generator, text), names in writers.items()
    ]
    annotations = read_annotations(args.data / ANNOTATIONS_FILE)
    for name in RATED_SYSTEMS:
        rated = [one for one in annotations if one.system == name and one.example.language in args.languages]
        for one in rng.sample(rated, args.rated // len(RATED_SYSTEMS)):
            # Their text is TaTA's, and is not copied into the labels.
            items.append((one.example, one.text, {"systems": name, "human_label": str(int(one.label))}))
    rng.shuffle(items)

    args.folder.mkdir(parents=True)
    (args.folder / "key.json").write_text(json.dumps([{"id": row.id, **key} for row, _, key in items]))
    with (args.folder / "sheet.jsonl").open("w", encoding="utf-8") as sheet:
        for number, (row, text, _) in enumerate(items):
            shown = {"item": number, "title": row.table.title, "unit": row.table.unit, "grid": row.table.grid}
            print(json.dumps({**shown, "text": text}, ensure_ascii=False), file=sheet)


def join(args: argparse.Namespace) -> None:
    keys = json.loads((args.folder / "key.json").read_bytes())
    lines = (args.folder / "verdicts.tsv").read_text(encoding="utf-8").splitlines()
    verdicts = {int(number): rest for number, *rest in (line.split("\t") for line in lines)}
    if unread := [number for number in range(len(keys)) if verdicts.get(number, [""])[0] not in VERDICTS]:
        sys.exit(f"Items {unread} lack a verdict, which is one of: {', '.join(VERDICTS)}.")
    writer = csv.DictWriter(sys.stdout, COLUMNS, restval="-", delimiter="\t", lineterminator="\n")
    writer.writeheader()
    for number, key in enumerate(keys):
        writer.writerow(key | dict(zip(("model_labelled_verdict", "reason"), verdicts[number], strict=False)))


def count(args: argparse.Namespace) -> None:
    groups = collections.defaultdict(list)
    with args.labels.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            language = language_of(row["id"])
            for system in row["systems"].split():
                groups[language, system, row["generator"]].append(row)
            if row["human_label"] != "-":
                groups["all", "rated by people", "-"].append(row)
    header = ("language", "system", "generator", "read", "passed", "95% interval", "people", "agree", "kappa")
    print(format_columns([header, *((*group, *_figures(rows)) for group, rows in sorted(groups.items()))]))


def _figures(rows: list[dict[str, str]]) -> tuple[Any, ...]:
    ours = [row["model_labelled_verdict"] == VERDICTS[0] for row in rows]
    low, high = binomtest(sum(ours), len(ours)).proportion_ci(method="wilson")
    found = (len(ours), sum(ours), f"{low:.0%} to {high:.0%}")
    if rows[0]["human_label"] == "-":
        return (*found, "", "", "")
    theirs = [row["human_label"] == "1" for row in rows]
    agreed = sum(a == b for a, b in zip(ours, theirs, strict=True))
    return (*found, sum(theirs), agreed, f"{cohen_kappa_score(ours, theirs):.2f}")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    steps = parser.add_subparsers(required=True)
    sheet, joined, counted = (steps.add_parser(name) for name in ("sheet", "join", "count"))
    sheet.add_argument("data", type=Path)
    sheet.add_argument("folder", type=Path)
    sheet.add_argument("systems", nargs="+", metavar="NAME=PREDICTIONS")
    sheet.add_argument("--languages", nargs="+", default=["en"])
    sheet.add_argument("--tables", type=int, default=100, help="test tables, the same for every system")
    sheet.add_argument("--rated", type=int, default=100, help="half by mT5-XXL, and half references")
    sheet.add_argument("--seed", type=int, default=0)
    joined.add_argument("folder", type=Path)
    counted.add_argument("labels", type=Path)
    for step, run in ((sheet, write_sheet), (joined, join), (counted, count)):
        step.set_defaults(run=run)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
