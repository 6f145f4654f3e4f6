"""Measures how much of publishers' files `tatagen read` finds, and how fast a long file is described.

python benchmarks/reading.py downloads FOLDER   # files, and a manifest.jsonl with facts and their cells
python benchmarks/reading.py sheets FILE        # JSON Lines with each sheet's `table` and its cells' `roles`
python benchmarks/reading.py long               # generated files of 100,000 and 1,000,000 rows
"""

import argparse
import csv
import datetime
import itertools
import json
import logging
import math
import os
import random
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tatagen.cli.columns import format_columns
from tatagen.errors import InputError
from tatagen.tables.layout import column_letter
from tatagen.workflows.reading import read

# What counts as a numeric cell is decided here, and not by the reader that is measured.
NUMERIC = re.compile(r"\s*[-+\u2212]?[$£€]?\s?(?:\d[\d,\s]*(?:\.\d+)?|\.\d+)(?:[eE][-+]?\d+)?\s?%?\s*")
RECALL, PRECISION = 0.95, 0.98


def downloads(folder: Path) -> None:
    rows = []
    for entry in map(json.loads, (folder / "manifest.jsonl").read_text(encoding="utf-8").splitlines()):
        tables = [one.to_json() for one in read(folder / entry["name"])]
        found = {(one["sheet"], value["at"]): value["value"] for one in tables for value in one["values"]}
        facts = entry["facts"]
        wanted = [
            ((one["sheet"], at), n) for one in facts for at, n in zip(one["at"], one["values"], strict=True)
        ]
        right = sum(math.isclose(found.get(cell, math.nan), number, rel_tol=1e-9) for cell, number in wanted)
        rows.append((entry["name"], len(tables), len(found), len(wanted), right))
    total = ("all", *(sum(column) for column in list(zip(*rows, strict=True))[1:]))
    print(format_columns([("file", "tables", "values", "wanted", "found"), *rows, total], labels=1))


def sheet_scores(sheet: dict[str, Any], folder: Path) -> tuple[float, float, str]:
    """A sheet's recall and precision once it is saved as CSV, and the message if it is refused."""
    path = folder / "sheet.csv"
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows(sheet["table"])
    try:
        found = {value["at"] for one in read(path) for value in one.to_json()["values"]}
    except InputError as error:
        return 0.0, 0.0, str(error).removeprefix(str(path))
    labelled = {
        f"{column_letter(column)}{row}": column > 0 and NUMERIC.fullmatch(text) is not None
        for row, (texts, roles) in enumerate(zip(sheet["table"], sheet["roles"], strict=True), 1)
        for column, (text, role) in enumerate(zip(texts, roles, strict=False))
        if role in ("data", "derived")
    }
    wanted = {at for at, is_wanted in labelled.items() if is_wanted}
    return (
        len(found & wanted) / len(wanted) if wanted else 1.0,
        len(found & labelled.keys()) / max(len(found), 1),
        "",
    )


def sheets(path: Path) -> None:
    """Every third sheet was kept out of sight while the rules were written."""
    results: dict[str, list[bool]] = {"development": [], "held out": []}
    with tempfile.TemporaryDirectory() as folder:
        for number, line in enumerate(path.read_text(encoding="utf-8").splitlines()):
            recall, precision, _ = sheet_scores(json.loads(line), Path(folder))
            results["held out" if number % 3 == 2 else "development"].append(
                recall >= RECALL and precision >= PRECISION
            )
    results["all"] = [*results["development"], *results["held out"]]
    rows = [
        (name, len(found), sum(found), f"{sum(found) / len(found):.1%}") for name, found in results.items()
    ]
    print(format_columns([("sheets", "count", "read", "share"), *rows], labels=1))


def observations(count: int, rng: random.Random) -> Iterator[str]:
    yield "Indicator,Town,Year,Value"
    keys = itertools.product(range(count // 50_000), range(1000), range(1974, 2024))
    yield from (f"Output of crop {a},Town {b:04}x,{year},{rng.uniform(1, 9000):.2f}" for a, b, year in keys)


def events(count: int, rng: random.Random) -> Iterator[str]:
    yield "order_id,date,shop,product,amount"
    for number in range(count):
        day = datetime.date(2020, 1, 1) + datetime.timedelta(rng.randrange(1400))
        shop, product = rng.choice(["Hill", "Harbour", "Market"]), rng.choice(["Tea", "Coffee", "Cocoa"])
        yield f"{number + 1000},{day},{shop},{product},{rng.uniform(1, 90):.2f}"


def long() -> None:
    rows = []
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "long.csv"
        for make, count in itertools.product((observations, events), (100_000, 1_000_000)):
            with path.open("w", encoding="utf-8") as file:
                file.writelines(f"{line}\n" for line in make(count, random.Random(0)))
            for command in (["describe"], ["read", "--json"]):
                started = time.perf_counter()
                process = subprocess.Popen(
                    [sys.executable, "-m", "tatagen", *command, path],
                    stdout=subprocess.DEVNULL,
                    stderr=subprocess.DEVNULL,
                )
                _, status, usage = os.wait4(process.pid, 0)
                if status:
                    sys.exit(f"tatagen {command[0]} failed on {count:,} {make.__name__}.")
                seconds = time.perf_counter() - started
                rows.append(
                    (make.__name__, " ".join(command), count, f"{seconds:.1f}", usage.ru_maxrss // 1024)
                )
    print(format_columns([("rows are", "command", "rows", "seconds", "peak MB"), *rows], labels=2))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("measurement", choices=("downloads", "sheets", "long"))
    parser.add_argument("path", nargs="?", type=Path)
    args = parser.parse_args()
    if (args.path is None) != (args.measurement == "long"):
        parser.error("downloads takes a folder, sheets a file, and long nothing")
    logging.disable(logging.WARNING)
    if args.path is None:
        long()
    else:
        {"downloads": downloads, "sheets": sheets}[args.measurement](args.path)


if __name__ == "__main__":
    main()
