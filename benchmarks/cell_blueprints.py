"""The figures of docs/cell_blueprints.md: `python benchmarks/cell_blueprints.py data/tata`.

It reads the train and dev files only, and downloads FLAN-T5's vocabulary.
"""

import argparse
import collections
import csv
import itertools
import json
import statistics
import time
from collections.abc import Iterable, Sequence
from pathlib import Path

from tatagen.blueprints import format_target
from tatagen.cli.columns import format_columns
from tatagen.grammar.table.plans import Alignment, Plan, Planner, teach
from tatagen.model.vocabulary import Vocabulary, load_vocabulary
from tatagen.tables import linearize, read_examples
from tatagen.tables.ids import language_of

_READS = Path(__file__).with_name("alignment_reads.tsv")
_LESSONS = 4800


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path)
    parser.add_argument("--vocabulary", default="google/flan-t5-small")
    args = parser.parse_args()
    splits = {
        "train": read_examples(args.data / "train.json"),
        "validation": read_examples(args.data / "dev.json"),
    }

    found: dict[tuple[str, str, int], Alignment] = {}
    counts: dict[tuple[str, str], collections.Counter[str]] = collections.defaultdict(collections.Counter)
    sizes, seconds = [], 0.0
    for split, examples in splits.items():
        for example in examples:
            start = time.process_time()
            planner = Planner(example.table, example.language)
            alignments = list(map(planner.align, example.references))
            seconds += time.process_time() - start
            is_needed = example.language == "en" or any(one.plan for one in alignments)
            plans = planner.plans() if is_needed else []
            sizes += [len(plans)] * (example.language == "en")
            for index, one in enumerate(alignments):
                found[split, example.id, index] = one
                counts[split, example.language].update(
                    references=1,
                    aligned=bool(one.plan),
                    offered=one.plan in plans,
                    in_64=one.plan in plans[:64],
                )
    counts["all", ""] = sum(counts.values(), collections.Counter())
    names = ("references", "aligned", "offered", "in_64")
    rows = [(*key, *(count[name] for name in names)) for key, count in counts.items()]
    print(format_columns([("split", "language", *names), *rows], labels=2))
    print(
        dict(collections.Counter(str(one.left_out) for one in found.values() if one.left_out).most_common())
    )
    print(
        f"Aligning took {seconds:.1f} s. An English table has a median of {statistics.median(sizes)} plans."
    )
    _report_reads(found)

    vocabulary = load_vocabulary(args.vocabulary)
    english = [example for example in splits["train"] if example.language == "en"]
    start = time.process_time()
    lessons = list(itertools.islice(teach(english), _LESSONS))
    tables = [table for table, _ in itertools.groupby(lesson.table for lesson in lessons)]
    inputs = statistics.mean(len(vocabulary.encode(linearize(table))) + 1 for table in tables)
    seconds = time.process_time() - start
    print(f"{_LESSONS} lessons took {seconds:.1f} s: {len(tables)} inputs of {inputs:.0f} tokens.")
    _report_tokens("teacher", [(lesson.plan, lesson.text) for lesson in lessons], vocabulary)
    aligned = (found["train", one.id, index] for one in english for index in range(len(one.references)))
    _report_tokens("references", [(one.plan, one.text) for one in aligned if one.plan], vocabulary)


def _report_reads(found: dict[tuple[str, str, int], Alignment]) -> None:
    """The verdicts by language, and how many of the alignments are still those that were read."""
    verdicts: dict[str, collections.Counter[str]] = collections.defaultdict(collections.Counter)
    with _READS.open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t"):
            plan = found.get((row["split"], row["id"], int(row["reference"])), Alignment()).plan
            now = plan and (" ".join(step.relation for step in plan.blueprint.steps), json.dumps(plan.cells))
            count = verdicts[language_of(row["id"])]
            count.update(
                {row["model_labelled_verdict"]: 1, "unchanged": now == (row["relations"], row["cells"])}
            )
    for language, count in verdicts.items():
        print(language, dict(count))


def _report_tokens(name: str, pairs: Sequence[tuple[Plan, str]], vocabulary: Vocabulary) -> None:
    def summary(texts: Iterable[str], end: int = 0) -> str:
        lengths = [len(vocabulary.encode(text)) + end for text in texts]
        return f"mean {statistics.mean(lengths):.0f}, longest {max(lengths)}"

    targets = summary((format_target(plan.blueprint, text) for plan, text in pairs), end=1)
    plans, texts = summary(plan.text for plan, _ in pairs), summary(text for _, text in pairs)
    print(f"Tokens of the {name}: plan {plans}; text {texts}; target {targets}.")


if __name__ == "__main__":
    main()
