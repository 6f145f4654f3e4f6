"""Measures the table grammar: what it states about a file of tables, how fast, and how it scales.

python benchmarks/describe.py data/tata/test.json data/tata/ru.json
"""

import argparse
import collections
import dataclasses
import random
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path

from tatagen.cli.columns import format_columns
from tatagen.language.units import says_percent
from tatagen.metrics.attribution import Checker
from tatagen.tables import (
    MAX_TABLE_CELLS,
    Example,
    Table,
    link_numbers,
    read_examples,
    read_values,
)
from tatagen.tables.reading import reading_of
from tatagen.workflows.describing import describe


def timed(work: Callable[[], object]) -> tuple[float, float]:
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    return time.perf_counter() - wall, time.process_time() - cpu


def measure_speed(examples: Sequence[Example]) -> None:
    """One run, which includes loading the wordings and filling every cache."""
    wall, cpu = timed(lambda: describe(examples))
    count = len(examples)
    print(f"{count} tables: {count / wall:.0f} a second ({count / cpu:.0f} a CPU second)\n", flush=True)


def measure_command() -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "sales.csv"
        path.write_text("Month,Sales\nJanuary,1200\nFebruary,900\nMarch,2100\n", encoding="utf-8")
        command = [sys.executable, "-m", "tatagen", "describe", str(path), "--lang", "sw"]
        walls = [timed(lambda: subprocess.run(command, check=True, capture_output=True))[0] for _ in range(3)]
    print(f"The whole command, on a small CSV file: {sorted(walls)[1]:.2f} s\n", flush=True)


def has_values(example: Example) -> bool:
    """Whether any cell beside the headers holds a digit."""
    return any(any(map(str.isdecimal, str(value.cell))) for value in read_values(example.table))


def measure_coverage(examples: Sequence[Example], sentences: int | None) -> None:
    """Judged by `check`'s reading of the text, which does not see the cells that the grammar meant."""
    checker = Checker.load()
    counts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    for description in describe([row for row in examples if has_values(row)], sentences=sentences):
        verdict = checker.check(description.text, description.example).verdict
        for name in (description.example.language, "all"):
            counts[name].update(["tables", verdict])
    names = ("tables", "supported", "contradicted")
    rows = [
        (language, *(count[name] for name in names))
        for language, count in sorted(counts.items(), key=lambda pair: (pair[0] == "all", pair[0]))
    ]
    print(f"The verdicts of check, with --sentences {sentences or 'unset'}:")
    print(format_columns([("language", *names), *rows]), end="\n\n", flush=True)


def measure_guesses(examples: Sequence[Example]) -> None:
    """How often "probably percentages" is right: by the references, and by a unit that is hidden."""
    stated: collections.Counter[str] = collections.Counter()
    hidden: collections.Counter[str] = collections.Counter()
    doubted: dict[str, list[str]] = {"Stated bare": [], "Guessed under another unit": []}
    for example in examples:
        table = example.table
        if guesses := reading_of(table).likely_shares:
            links = [
                link for text in example.references for link in link_numbers(text, table, example.language)
            ]
            numbers = [link.number for link in links if link.cell in guesses and link.value]
            is_percent = any(number.is_percent for number in numbers)
            stated["as a percentage" if is_percent else "bare" if numbers else "not at all"] += 1
            doubted["Stated bare"] += [example.id] * (bool(numbers) and not is_percent)
        if table.unit and table.unit != table.title and not says_percent(table.title):
            bare = reading_of(dataclasses.replace(table, unit=""))
            if bare.at and not any(value.is_percent for value in bare.at.values()):
                kind = "percent" if says_percent(reading_of(table).unit) else "other"
                hidden[f"{kind} unit, {'guessed' if bare.likely_shares else 'not guessed'}"] += 1
                doubted["Guessed under another unit"] += [example.id] * (
                    kind == "other" and bool(bare.likely_shares)
                )
    print("Tables whose numbers are called probably percentages, by how their references state a value:")
    print(format_columns([("stated", "tables"), *sorted(stated.items())]))
    print("Tables with a unit, when it is hidden:")
    print(format_columns([("case", "tables"), *sorted(hidden.items())]))
    print("".join(f"{name}: {', '.join(ids) or 'none'}\n" for name, ids in doubted.items()), flush=True)


def grids(cells: int) -> Iterator[tuple[str, Table]]:
    rng = random.Random(0)
    for shape, width in (("tall", 4), ("square", int(cells**0.5)), ("wide", cells // 4)):
        rows = [
            (f"Store {row}", *(rng.randrange(10**6) for _ in range(1, width)))
            for row in range(1, cells // width)
        ]
        header = ("", *(f"Week {column}" for column in range(1, width)))
        yield shape, Table(title="Sales", grid=(header, *rows))


def measure_scaling() -> None:
    rows = []
    for cells in (MAX_TABLE_CELLS // 100, MAX_TABLE_CELLS // 10, MAX_TABLE_CELLS):
        for shape, table in grids(cells):
            examples = [Example(id=shape, table=table)]
            wall, cpu = timed(lambda examples=examples: describe(examples))
            tracemalloc.start()
            describe(examples)
            peak = tracemalloc.get_traced_memory()[1]
            tracemalloc.stop()
            rows.append(
                (shape, cells, f"{wall:.2f}", f"{cpu:.2f}", f"{1e6 * cpu / cells:.0f}", peak // cells)
            )
    print(format_columns([("shape", "cells", "s", "CPU s", "CPU µs a cell", "bytes a cell"), *sorted(rows)]))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tables", nargs="+", type=Path, help="files in TaTA's format")
    parser.add_argument(
        "--only", choices=("speed", "coverage", "guesses", "scaling"), help="make one measurement"
    )
    args = parser.parse_args()
    # Half of ru.json is English twins, which are no part of the test set.
    examples = [
        row
        for path in args.tables
        for row in read_examples(path)
        if path.stem != "ru" or row.language == "ru"
    ]
    if args.only in (None, "speed"):
        measure_speed(examples)
        measure_command()
    if args.only in (None, "coverage"):
        measure_coverage(examples, 1)
        measure_coverage(examples, None)
    if args.only in (None, "guesses"):
        measure_guesses(examples)
    if args.only in (None, "scaling"):
        measure_scaling()


if __name__ == "__main__":
    main()
