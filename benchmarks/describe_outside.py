"""Measures the descriptions of other publishers' tables: what `check` makes of them, and how they are worded.

python benchmarks/describe_outside.py FOLDER [--dev]

The folder has statista/ and hitab/.
"""

import argparse
import collections
import logging
import re
import time
from pathlib import Path

from labelled_texts import example_of, rows_of

from tatagen.cli.columns import format_columns
from tatagen.metrics.attribution import Checker
from tatagen.workflows.describing import describe

# "The figure", quotation marks, or a scale that is not on its number.
UNFINISHED = re.compile(
    r"the figure|[“”\"]|\b(?:thousands|millions|billions)\b|(?<!\d )\b[mb]illion\b", re.IGNORECASE
)
# The subject where a table names none, which is no better than "the figure".
GENERIC = re.compile(r"\bthe value\b(?! of| added)", re.IGNORECASE)


def figures(path: Path) -> list[object]:
    rows, checker = rows_of(path), Checker.load()
    examples = list(filter(None, map(example_of, rows)))
    start = time.perf_counter()
    written = [one for one in describe(examples) if one.text]
    speed = len(examples) / (time.perf_counter() - start)
    counts = collections.Counter(checker.check(one.text, one.example).verdict for one in written)
    free = [one.text for one in written if not UNFINISHED.search(one.text)]
    shares = (
        counts["supported"],
        counts["contradicted"],
        len(free),
        sum(not GENERIC.search(one) for one in free),
    )
    return [
        len(rows),
        len(written),
        *(f"{count / len(written):.1%} ({count})" for count in shares),
        f"{speed:.0f}",
    ]


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    parser.add_argument("--dev", action="store_true", help="measure the development tables instead")
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    file = "dev.jsonl" if args.dev else "test.jsonl"
    header = (
        "",
        "tables",
        "described",
        "supported",
        "contradicted",
        "free",
        'and of "the value"',
        "a second",
    )
    rows = [(name, *figures(args.folder / name.lower() / file)) for name in ("Statista", "HiTab")]
    print(format_columns([header, *rows], labels=1))


if __name__ == "__main__":
    main()
