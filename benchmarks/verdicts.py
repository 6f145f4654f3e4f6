"""Counts the verdicts of `check`: on `describe`'s own texts, and on texts that people marked true or false.

python benchmarks/verdicts.py statista/test.jsonl hitab/test.jsonl claims/chocolate.jsonl

A file is JSON Lines. Each line has a `table` of rows and a `title`, and may have `texts`, each with its
`text` and whether it is `true`. The verdict on a line's `references` is counted as well.
"""

import argparse
import collections
import json
import logging
from collections.abc import Iterator
from pathlib import Path

from tatagen.cli.columns import format_columns
from tatagen.errors import InputError
from tatagen.metrics.attribution import Checker
from tatagen.tables import Example
from tatagen.tables.user_tables import read_tables
from tatagen.workflows.describing import describe

VERDICTS = ("supported", "contradicted", "unverified")


def texts_of(path: Path, most: int | None) -> Iterator[tuple[str, str, Example | None]]:
    """Each text with what it is and its table. A table that is refused gives one entry, with no table."""
    for line in path.read_text(encoding="utf-8").splitlines()[:most]:
        row = json.loads(line)
        try:
            (example,) = read_tables(
                row["table"], title=row.get("title"), unit=row.get("unit"), language="en"
            )
        except InputError:
            yield "refused tables", "", None
            continue
        yield from (("describe", one.text, example) for one in describe([example]) if one.text)
        yield from (("references", text, example) for text in row.get("references", ()))
        yield from ((str(one["true"]).lower(), one["text"], example) for one in row.get("texts", ()))


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("files", nargs="+", type=Path)
    parser.add_argument("--tables", type=int, help="read only so many tables of each file")
    args = parser.parse_args()
    logging.disable(logging.WARNING)
    checker, rows = Checker.load(), []
    for path in args.files:
        counts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
        for kind, text, example in texts_of(path, args.tables):
            counts[kind][checker.check(text, example).verdict if example else ""] += 1
        for kind, count in sorted(counts.items()):
            shares = (f"{count[verdict] / count.total():.1%}" for verdict in VERDICTS)
            rows.append((f"{path.parent.name}/{path.stem}", kind, count.total(), *shares))
    print(format_columns([("file", "texts", "count", *VERDICTS), *rows], labels=2))


if __name__ == "__main__":
    main()
