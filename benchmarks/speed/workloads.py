"""The models and the TaTA rows that are timed, each made once in the benchmark's folder."""

import dataclasses
import inspect
import itertools
import json
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any

from huggingface_hub import hf_hub_download
from protocol import Job, Table
from sentencepiece import sentencepiece_model_pb2
from train_tatagen import UNTIMED_STEPS, schedule_for, tables_of

from tatagen.experiment.config import load_experiment
from tatagen.experiment.models import initial_model, load_model
from tatagen.inference.inputs import tokenize
from tatagen.model.huggingface import export_model
from tatagen.model.vocabulary import EOS_ID, Vocabulary
from tatagen.tables import Example, read_examples

FLAN = "google/flan-t5-small"


def flan_training(data: Path, folder: Path, steps: int) -> Path:
    examples = [row for row in read_examples(data / "train.json") if row.language == "en"]
    return _training_job(FLAN, examples, steps).save(folder / "train_flan.json")


def mt5_training(data: Path, folder: Path, steps: int) -> Path:
    examples = read_examples(mt5_data(data, folder) / "train.json")
    return _training_job(str(mt5_shape(folder)), examples, steps).save(folder / "train_mt5.json")


def decoding(tables: Path, folder: Path, source: Path) -> Path:
    model = load_model(source)
    return Job(
        model=str(source),
        architecture=dataclasses.asdict(model.architecture),
        tables=_tokenized(read_examples(tables), model.vocabulary),
        banned=model.vocabulary.banned_ids(model.architecture.vocab_size),
    ).save(folder / "decode.json")


def mt5_shape(folder: Path) -> Path:
    """Random weights of mT5-Small's shape. XLM-R's 250,000 pieces stand in for its vocabulary."""
    if not (destination := folder / "mt5_shape").exists():
        original = Path(hf_hub_download("FacebookAI/xlm-roberta-base", "sentencepiece.bpe.model"))
        pieces = sentencepiece_model_pb2.ModelProto.FromString(original.read_bytes())
        for piece, name in zip(pieces.pieces, ("<pad>", "</s>", "<unk>"), strict=False):
            piece.piece, piece.type = name, piece.UNKNOWN if name == "<unk>" else piece.CONTROL
        spec = pieces.trainer_spec
        spec.pad_id, spec.eos_id, spec.unk_id, spec.bos_id = 0, 1, 2, -1
        (vocabulary := folder / "spiece.model").write_bytes(pieces.SerializeToString())
        macros = {"INITIAL_CHECKPOINT_PATH": None, "TATAGEN_VOCAB": vocabulary}
        model = initial_model(load_experiment(["gin/models/mt5_small.gin"], macros).weights, seed=0)
        export_model(model, draft := folder / "mt5_shape.partial")
        draft.rename(destination)
    return destination


def mt5_data(data: Path, folder: Path) -> Path:
    """The dev rows of eight languages as a training set, with one or two references each as that has."""
    rows = [row for row in _rows(data / "dev.json") if row["table_text"]]
    cut = [{**row, "table_text": row["table_text"][: 1 + number % 2]} for number, row in enumerate(rows)]
    return _write(folder / "mt5_data", train=cut, dev=cut[::47], test=cut[::47])


def repeated_data(data: Path, folder: Path, times: int) -> Path:
    """Copies of the English training tables. Their titles differ, or the copies would share an encoding."""
    rows = [row for row in _rows(data / "train.json") if "-en-" in row["example_id"]]
    copies = [
        {**row, "example_id": f"C{copy}.{row['example_id']}", "title": f"{copy} {row['title']}"}
        for copy in range(times)
        for row in rows
    ]
    return _write(folder / f"data_{times}", train=copies, dev=rows[:8])


def _training_job(source: str, examples: Iterable[Example], steps: int) -> Job:
    model = load_model(source)
    job = Job(
        model=source,
        architecture=dataclasses.asdict(model.architecture),
        recipe=dataclasses.asdict(load_experiment().recipe),
        tables=[table for table in _tokenized(examples, model.vocabulary) if table[1]],
        steps=steps,
    )
    batches = itertools.islice(schedule_for(job)[1].batches(), UNTIMED_STEPS, None)
    return dataclasses.replace(job, timed=[table for batch in batches for table in tables_of(batch)])


def _tokenized(examples: Iterable[Example], vocabulary: Vocabulary) -> list[Table]:
    return [
        (
            tokenize(row, vocabulary, 512, between_cells=True, tagged=False).inputs,
            [(*vocabulary.encode(text)[:511], EOS_ID) for text in row.references],
        )
        for row in examples
    ]


def _rows(path: Path) -> list[dict[str, Any]]:
    return json.loads(path.read_bytes())


def _write(folder: Path, **splits: Sequence[dict[str, Any]]) -> Path:
    folder.mkdir(exist_ok=True)
    for name, rows in splits.items():
        (folder / f"{name}.json").write_text(json.dumps(rows))
    return folder


if __name__ == "__main__":
    makers = (flan_training, mt5_training, decoding, mt5_shape, mt5_data, repeated_data)
    maker = {function.__name__: function for function in makers}[sys.argv[1]]
    kinds = [parameter.annotation for parameter in inspect.signature(maker).parameters.values()]
    print(maker(*(kind(value) for kind, value in zip(kinds, sys.argv[2:], strict=True))))
