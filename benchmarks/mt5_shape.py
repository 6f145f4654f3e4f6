"""Trains, saves, resumes and decodes a model of mT5-Small's shape in TaTA's eight training languages.

The weights are random, and XLM-R's vocabulary of 250,000 pieces stands in for mT5's. So this shows that the
true shape runs, and in what time and memory. Its loss and text mean nothing.

    python benchmarks/mt5_shape.py data/tata
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from huggingface_hub import hf_hub_download
from sentencepiece import sentencepiece_model_pb2

from tatagen.tables import language_of, read_predictions


def write_stand_in_vocabulary(path: Path) -> None:
    """XLM-R's pieces, with the first three replaced by T5's special tokens."""
    original = Path(hf_hub_download("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model"))
    model = sentencepiece_model_pb2.ModelProto.FromString(original.read_bytes())
    for piece, name in zip(model.pieces, ("<pad>", "</s>", "<unk>"), strict=False):
        piece.piece, piece.type = name, piece.UNKNOWN if name == "<unk>" else piece.CONTROL
    spec = model.trainer_spec
    spec.pad_id, spec.eos_id, spec.unk_id, spec.bos_id = 0, 1, 2, -1
    path.write_bytes(model.SerializeToString())


def write_small_folder(source: Path, folder: Path) -> None:
    """Of each language's dev tables, the first is for training and the second for dev and test."""
    rows: dict[str, list[object]] = {}
    for row in json.loads((source / "dev.json").read_bytes()):
        rows.setdefault(language_of(row["example_id"]), []).append(
            {**row, "table_text": row["table_text"][:2]}
        )
    for name, index in (("train", 0), ("dev", 1), ("test", 1)):
        (folder / f"{name}.json").write_text(json.dumps([tables[index] for tables in rows.values()]))


def measure(label: str, *arguments: str) -> None:
    started = time.monotonic()
    process = subprocess.Popen([sys.executable, "-m", "tatagen", *arguments])
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label} failed.")
    print(f"{label}: {time.monotonic() - started:.0f} s, {usage.ru_maxrss * 1024 / 1e9:.1f} GB", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("data", type=Path, help="a folder with TaTA's dev.json")
    source = parser.parse_args().data
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        write_stand_in_vocabulary(folder / "spiece.model")
        write_small_folder(source, folder)
        train = ["train", "--gin_file=gin/models/mt5_small.gin", "--gin.INITIAL_CHECKPOINT_PATH=None"]
        train += [
            f"--gin.TATAGEN_VOCAB={folder}/spiece.model",
            f"--gin.MODEL_DIR={folder}/run",
            f"--data={folder}",
        ]
        measure("Half an epoch", *train, "--gin.EPOCHS=0.5")
        measure("Resumed to one epoch", *train, "--gin.EPOCHS=1")
        measure("Decoding", "infer", f"{folder}/run", "--gin.MAX_NEW_TOKENS=16", f"--out={folder}/out.jsonl")
        for prediction in read_predictions(folder / "out.jsonl"):
            print(prediction.id, prediction.stop, repr(prediction.text))


if __name__ == "__main__":
    main()
