"""Made-up annotations of the bundled sample, and a tiny network with room for StATA's token."""

import csv
import dataclasses
import shutil

from tatagen.tables import read_folder

from support import ONE_LAYER, PIECES, SAMPLE

WITH_SENTINELS = dataclasses.replace(ONE_LAYER, vocab_size=PIECES + 100)
TOKEN = PIECES + 98
RUBBISH = "and and and and and and"


def write_annotated_sample(folder):
    """Each table has its first reference labelled 1, and a loop labelled 0."""
    shutil.copytree(SAMPLE, folder)
    with (folder / "all_human_annotations.csv").open("w", encoding="utf-8", newline="") as file:
        rows = csv.writer(file)
        rows.writerow(["model", "output", "interpretable", "attributable", "id", "set"])
        for split, examples in read_folder(SAMPLE).items():
            for example in examples[:40]:
                part = "test" if split == "test" else "dev"
                rows.writerow(["reference", example.references[0], 1, 1, example.id, part])
                rows.writerow(["looper", RUBBISH, 0, "", example.id, part])
    return folder
