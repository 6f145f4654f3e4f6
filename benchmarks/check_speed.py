"""Times `tatagen check` on the references of a file of tables, in one process.

python benchmarks/check_speed.py data/tata/dev.json
"""

import argparse
import logging
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tatagen.tables import Example, Prediction, format_predictions, read_examples
from tatagen.workflows.checking import check


def measure(label: str, predictions: list[Prediction], examples: list[Example]) -> None:
    """One run, so that the first measurement includes loading the word lists and filling every cache."""
    wall, cpu = time.perf_counter(), time.process_time()
    check(predictions, examples)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    count = len(predictions)
    print(f"{label}: {count} texts, {count / wall:.0f} a second ({count / cpu:.0f} a CPU second)", flush=True)


def measure_command(prediction: Prediction, tables: Path) -> None:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "predictions.jsonl"
        path.write_text(format_predictions([prediction]), encoding="utf-8")
        started = time.perf_counter()
        command = [sys.executable, "-m", "tatagen", "check", str(path), "--tables", str(tables)]
        subprocess.run(command, check=True, capture_output=True)
    print(f"The command, on one text: {time.perf_counter() - started:.2f} s")


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("tables", type=Path, help="a file of tables with references, such as TaTA's dev.json")
    path = parser.parse_args().tables
    logging.disable(logging.WARNING)  # That the weights have seen these tables does not change the time.
    examples = [row for row in read_examples(path) if row.references]
    if not examples:
        sys.exit(f"{path} has no references to check.")
    firsts = [Prediction(id=row.id, text=row.references[0]) for row in examples]
    measure("One text a table", firsts, examples)
    everything = [Prediction(id=row.id, text=text) for row in examples for text in row.references]
    measure("Every reference", everything, examples)
    measure_command(firsts[0], path)


if __name__ == "__main__":
    main()
