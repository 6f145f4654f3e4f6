"""A shuffled read of several systems' outputs, among outputs that TaTA's human raters labelled.

    python benchmarks/blind_read.py sheet data/tata read/ cells=cells.jsonl vanilla=vanilla.jsonl
    python benchmarks/blind_read.py join read/ > labels.tsv
    python benchmarks/blind_read.py count labels.tsv

`sheet` writes sheet.jsonl for the reader, and key.json, which the reader must not see. The reader writes
verdicts.tsv beside them, a line for each item: its number, a verdict and a reason, with tabs between.
A text that several systems share is read once. Each --versus makes a numbered folder, whose pairs.jsonl has
two systems' texts side by side. Its reader writes preferences.tsv likewise, with `first`, `second` or `tie`.
A data set other than TaTA has no rated texts, and none of its texts is copied into the labels.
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
from tatagen.tables import Example, read_folder, read_predictions
from tatagen.tables.datasets.annotations import ANNOTATIONS_FILE, REFERENCE_SYSTEM, read_annotations
from tatagen.tables.ids import language_of
from tatagen.tables.input_forms import as_written

Item = tuple[Example, str, dict[str, str]]
VERDICTS = ("attributable", "not attributable", "not understandable")
COLUMNS = ("systems", "id", "generator", "human_label", "model_labelled_verdict", "reason", "text")
PREFERS = "prefers"
RATED_SYSTEMS = ("mt5_xxl", REFERENCE_SYSTEM)


def write_sheet(args: argparse.Namespace) -> None:
    rng = random.Random(args.seed)
    tables = {row.id: row for row in read_folder(args.data)["test"] if row.language in args.languages}
    systems = {name: read_predictions(path) for name, _, path in (one.partition("=") for one in args.systems)}
    tables = {
        name: tables[name]
        for name in set(tables).intersection(*({one.id for one in each} for each in systems.values()))
    }
    is_tata = (args.data / ANNOTATIONS_FILE).exists()
    chosen = set(rng.sample(sorted(tables), min(args.tables, len(tables))))
    writers = collections.defaultdict(list)
    for name, outputs in systems.items():
        for output in outputs:
            if output.id in chosen:
                writers[output.id, output.generator or "model", output.text].append(name)
    items: list[Item] = [
        (
            tables[table],
            text,
            {"systems": " ".join(names), "generator": generator, "text": text if is_tata else "-"},
        )
        for (table, generator, text), names in writers.items()
    ]
    annotations = read_annotations(args.data / ANNOTATIONS_FILE) if is_tata else []
    for name in RATED_SYSTEMS if is_tata else ():
        rated = [one for one in annotations if one.system == name and one.example.language in args.languages]
        for one in rng.sample(rated, args.rated // len(RATED_SYSTEMS)):
            # Their text is TaTA's, and is not copied into the labels.
            items.append((one.example, one.text, {"systems": name, "human_label": str(int(one.label))}))
    rng.shuffle(items)

    args.folder.mkdir(parents=True)
    (args.folder / "key.json").write_text(json.dumps([{"id": row.id, **key} for row, _, key in items]))
    _write(args.folder / "sheet.jsonl", [(row, {"text": text}) for row, text, _ in items])
    for number, rivals in enumerate(args.versus):
        texts = {name: {one.id: one.text for one in systems[name]} for name in rivals}
        orders = {table: rng.sample(rivals, 2) for table in sorted(chosen)}
        (folder := args.folder / str(number)).mkdir()
        (folder / "orders.json").write_text(json.dumps(orders))
        pairs = [
            (tables[one], {"first": texts[a][one], "second": texts[b][one]}) for one, (a, b) in orders.items()
        ]
        _write(folder / "pairs.jsonl", pairs)


def _write(path: Path, items: list[tuple[Example, dict[str, str]]]) -> None:
    with path.open("w", encoding="utf-8") as sheet:
        for number, (row, texts) in enumerate(items):
            written = as_written(row)
            shown = {"item": number, "title": written.title, "unit": written.unit, "grid": row.table.grid}
            print(json.dumps(shown | texts, ensure_ascii=False), file=sheet)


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
    for path in sorted(args.folder.glob("*/orders.json")):
        lines = path.with_name("preferences.tsv").read_text(encoding="utf-8").splitlines()
        for (table, order), line in zip(json.loads(path.read_bytes()).items(), lines, strict=True):
            _, choice, reason = line.split("\t")
            winner = {"first": order[0], "second": order[1], "tie": "neither"}[choice]
            own = {"model_labelled_verdict": f"{PREFERS} {winner}", "reason": reason}
            writer.writerow({"systems": " ".join(sorted(order)), "id": table, **own})


def count(args: argparse.Namespace) -> None:
    groups, preferences = collections.defaultdict(list), collections.Counter[tuple[str, str]]()
    with args.labels.open(encoding="utf-8", newline="") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            if row["model_labelled_verdict"].startswith(PREFERS):
                preferences[row["systems"], row["model_labelled_verdict"]] += 1
                continue
            language = language_of(row["id"])
            for system in row["systems"].split():
                groups[language, system, row["generator"]].append(row)
            if row["human_label"] != "-":
                groups["all", "rated by people", "-"].append(row)
    header = ("language", "system", "generator", "read", "passed", "95% interval", "people", "agree", "kappa")
    print(format_columns([header, *((*group, *_figures(rows)) for group, rows in sorted(groups.items()))]))
    for (rivals, verdict), times in sorted(preferences.items()):
        print(f"Between {rivals.replace(' ', ' and ')}, the reader {verdict} on {times}.")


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
    sheet.add_argument(
        "--versus", nargs=2, action="append", default=[], metavar="NAME", help="two to compare side by side"
    )
    sheet.add_argument("--seed", type=int, default=0)
    joined.add_argument("folder", type=Path)
    counted.add_argument("labels", type=Path)
    for step, run in ((sheet, write_sheet), (joined, join), (counted, count)):
        step.set_defaults(run=run)
    args = parser.parse_args()
    args.run(args)


if __name__ == "__main__":
    main()
