"""Times `tatagen check` on the references of a file of tables, or on a long document and a large workbook.

python benchmarks/check_speed.py data/tata/dev.json
python benchmarks/check_speed.py --document
"""

import argparse
import itertools
import json
import logging
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import openpyxl

from tatagen.tables import Example, Prediction, format_predictions, read_examples
from tatagen.workflows.checking import check

WORDS, CELLS, YEARS = 10_000, 100_000, range(2002, 2021)
THINGS = ("well", "radio", "bicycle", "fridge", "latrine", "television", "boat", "plough", "stove", "garden")
OWNERS = ("households", "farmers", "teachers", "widows", "traders")
SYLLABLES = [consonant + vowel for consonant in "bdklmnrtvz" for vowel in "aeiou"]


def measure(label: str, predictions: list[Prediction], examples: list[Example]) -> None:
    """One run, so that the first measurement includes loading the word lists and filling every cache."""
    wall, cpu = time.perf_counter(), time.process_time()
    check(predictions, examples)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    count = len(predictions)
    print(f"{label}: {count} texts, {count / wall:.0f} a second ({count / cpu:.0f} a CPU second)", flush=True)


def measure_command(predictions: list[Prediction], tables: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "predictions.jsonl"
        path.write_text(format_predictions(predictions), encoding="utf-8")
        started = time.perf_counter()
        command = [sys.executable, "-m", "tatagen", "check", str(path), "--tables", str(tables)]
        subprocess.run(command, check=True, capture_output=True)
    seconds, count = time.perf_counter() - started, len(predictions)
    print(
        f"The whole command, on {count} of them: {seconds:.2f} s, {count / seconds:.0f} a second", flush=True
    )


def write_report(folder: Path, sheets: int) -> dict[str, bool]:
    """Writes a workbook and a document about it. Returns each sentence, and whether it is true.

    Every sheet has the same rows and columns, so that only a title tells one from another.
    """
    draw, workbook, tables = random.Random(0), openpyxl.Workbook(), []
    workbook.remove(workbook.worksheets[0])
    names = ["".join(parts).title() for parts in itertools.product(SYLLABLES, repeat=3)]
    districts = draw.sample(names, CELLS // sheets // (len(YEARS) + 1))
    for owner, thing in itertools.islice(itertools.product(OWNERS, THINGS), sheets):
        rows = {name: [draw.randrange(100, 900) / 10 for _ in YEARS] for name in districts}
        sheet = workbook.create_sheet(f"Table {len(tables) + 1}")
        for row in ([f"Percentage of {owner} with a {thing}"], ["District", *YEARS]):
            sheet.append(row)
        for name, values in rows.items():
            sheet.append([name, *values])
        tables.append((owner, thing, rows))
    workbook.save(folder / "tables.xlsx")
    blocks, truths = [], {}
    while sum(len(block.split()) for block in blocks) < WORDS:
        owner, thing, rows = draw.choice(tables)
        name, (first, last) = draw.choice(districts), sorted(draw.sample(range(len(YEARS)), 2))
        start, end, error = rows[name][first], rows[name][last], draw.choice((0, 0, 0, 7))
        top = max(districts, key=lambda one: rows[one][last])
        verb = "rose" if end > start else "fell"
        said = {
            f"In {YEARS[first]}, {start}% of {owner} in {name} had a {thing}.": True,
            f"In {YEARS[last]}, the share in {name} was {end + error:.1f}%.": not error,
            f"In {name} it {verb} from {start}% in {YEARS[first]} to {end}% in {YEARS[last]}.": end != start,
            f"{top} had the highest share in {YEARS[last]}.": True,
        }
        blocks += [f"## {owner.title()} with a {thing}", " ".join(said)]
        truths |= said
    (folder / "report.md").write_text("\n\n".join(blocks) + "\n", encoding="utf-8")
    return truths


def measure_document(sheets: int) -> None:
    with tempfile.TemporaryDirectory() as folder:
        truths = write_report(Path(folder), sheets)
        arguments = ["check", f"{folder}/report.md", "--tables", f"{folder}/tables.xlsx", "--format=jsonl"]
        started = time.perf_counter()
        done = subprocess.run([sys.executable, "-m", "tatagen", *arguments], check=True, capture_output=True)
        seconds = time.perf_counter() - started
    sentences = json.loads(done.stdout)["sentences"]
    decided = [one for one in sentences if one["verdict"] != "unverified"]
    wrong = sum(truths.get(one["text"]) != (one["verdict"] == "supported") for one in decided)
    print(
        f"{WORDS:,} words against {CELLS:,} cells on {sheets} sheet{'s' * (sheets > 1)}: {seconds:.1f} s. "
        f"Of {len(sentences)} sentences, {len(decided)} were decided, {wrong} wrongly.",
        flush=True,
    )


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    what = parser.add_mutually_exclusive_group(required=True)
    what.add_argument("tables", type=Path, nargs="?", help="tables with references, such as TaTA's dev.json")
    what.add_argument("--document", action="store_true", help="a generated document, on 1 sheet and on 50")
    if (path := parser.parse_args().tables) is None:
        for sheets in (1, 50):
            measure_document(sheets)
        return
    logging.disable(logging.WARNING)  # That the weights have seen these tables does not change the time.
    examples = [row for row in read_examples(path) if row.references]
    if not examples:
        sys.exit(f"{path} has no references to check.")
    firsts = [Prediction(id=row.id, text=row.references[0]) for row in examples]
    measure("One text a table", firsts, examples)
    everything = [Prediction(id=row.id, text=text) for row in examples for text in row.references]
    measure("Every reference", everything, examples)
    measure_command(firsts[:1], path)
    measure_command(everything, path)


if __name__ == "__main__":
    main()
