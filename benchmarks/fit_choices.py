"""Fits the shipped choices of `describe` to what people chose to say of tables, and how they said it.

python benchmarks/fit_choices.py FOLDER

The folder has tata/ and hitab/. Only their training and development tables are read.
The weights of single facts are kept as they are, since stored models rank their plans by them.
"""

import argparse
import dataclasses
import logging
from pathlib import Path

from labelled_texts import example_of, rows_of

from tatagen.grammar.table import Choices, choices
from tatagen.grammar.table.training import TATA_CREDIT, train_choices, train_topics
from tatagen.tables import read_examples

CREDIT = (
    f"{TATA_CREDIT} The weights of topics were also fitted to the sentences of HiTab (Cheng et al., 2022, "
    "HiTab: A Hierarchical Table Dataset for Question Answering and Natural Language Generation; C-UDA 1.0)."
)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("folder", type=Path)
    folder = parser.parse_args().folder
    logging.disable(logging.WARNING)
    examples = [row for name in ("train", "dev") for row in read_examples(folder / "tata" / f"{name}.json")]
    treebanks = train_choices(examples, CREDIT)[0].treebanks
    for row in rows_of(folder / "hitab" / "dev.jsonl"):
        if example := example_of(row):
            examples.append(dataclasses.replace(example, id=row["id"], references=tuple(row["references"])))
    topics = train_topics(examples)
    dataclasses.replace(Choices.load(), topics=topics, treebanks=treebanks, credit=CREDIT).save(
        Path(choices.__file__).with_suffix(".json")
    )
    print(*(f"{weight:7.3f} {name}" for name, weight in sorted(topics.items())), sep="\n")


if __name__ == "__main__":
    main()
