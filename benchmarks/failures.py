"""How often each rule of `tatagen.metrics.failures` fires on real text.

    python benchmarks/failures.py data/tata --split test
    python benchmarks/failures.py data/tata --split dev --show unfinished

The texts are a split's references, and the models' outputs on it in all_human_annotations.csv. The last two
rows are made from the references: each filed under another language's table, and each cut off halfway.
"""

import argparse
import collections
import random
from pathlib import Path

from tatagen.cli.columns import format_columns
from tatagen.metrics.failures import FAILURES, find_failures
from tatagen.tables import Example, Prediction, read_folder, twin_id
from tatagen.tables.datasets.annotations import ANNOTATIONS_FILE, REFERENCE_SYSTEM, read_annotations


def texts_by_source(folder: Path, split: str) -> dict[str, list[tuple[str, Example]]]:
    examples = read_folder(folder)["validation" if split == "dev" else split]
    found = collections.defaultdict(list)
    for example in sorted(examples, key=lambda example: example.language):
        found[f"references, {example.language}"] += [(text, example) for text in example.references]
    for row in read_annotations(folder / ANNOTATIONS_FILE):
        if row.split == split and row.system != REFERENCE_SYSTEM:
            found[row.system].append((row.text, row.example))
            found[f"outputs {'' if row.understandable else 'not '}understood"].append((row.text, row.example))
    by_id, draw = {example.id: example for example in examples}, random.Random(0)
    languages = sorted({example.language for example in examples})
    for example in examples:
        other = draw.choice([language for language in languages if language != example.language])
        if twin := by_id.get(twin_id(example.id, other)):
            found["in another language"].append((example.references[0], twin))
        words = example.references[0].split()
        found["cut off"].append((" ".join(words[: len(words) // 2]), example))
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("data", type=Path)
    parser.add_argument("--split", choices=["dev", "test"], default="dev")
    parser.add_argument("--show", choices=list(FAILURES), help="print the texts on which this rule fires")
    args = parser.parse_args()
    rows = [("texts", "count", *FAILURES)]
    for source, texts in texts_by_source(args.data, args.split).items():
        counts = collections.Counter()
        for text, example in texts:
            failures = find_failures(Prediction(id=example.id, text=text), example)
            counts.update(failures)
            if args.show in failures:
                print(source, example.id, " ".join(text.split()), sep="\t")
        rows.append((source, len(texts), *(counts[name] for name in FAILURES)))
    print(format_columns(rows))


if __name__ == "__main__":
    main()
