"""Tiny models and data that tests make for themselves."""

import dataclasses
import io
import json
import shutil
import subprocess
import sys
from pathlib import Path

import numpy as np
import sentencepiece

import tatagen
from tatagen.model.architecture import Architecture
from tatagen.tables import linearize, read_folder

ROOT = Path(__file__).parents[1]
SAMPLE = Path(tatagen.__file__).with_name("sample")
PIECES = 400
TINY = Architecture(
    vocab_size=PIECES + 16,
    emb_dim=16,
    num_heads=2,
    head_dim=12,
    num_encoder_layers=2,
    num_decoder_layers=2,
    mlp_dim=24,
)
ONE_LAYER = dataclasses.replace(TINY, num_encoder_layers=1, num_decoder_layers=1)


def write_vocabulary(path, pieces=PIECES, **options):
    """Trains a SentencePiece model on the bundled sample, with T5's special ids."""
    rows = read_folder(SAMPLE)["train"]
    texts = [text for row in rows for text in (linearize(row.table), *row.references)]
    model = io.BytesIO()
    settings = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1, "character_coverage": 1.0, **options}
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(texts), model_writer=model, vocab_size=pieces, minloglevel=2, **settings
    )
    path.write_bytes(model.getvalue())
    return path


def install_wheel(folder):
    """Builds the package from a copy of the checkout, and returns the folder that it is installed in."""
    source, site = folder / "source", folder / "site"
    source.mkdir()
    for name in (
        "src",
        "tasks",
        "preprocess",
        "gin",
        "t5x_configs",
        "examples",
        "setup.py",
        "pyproject.toml",
        "README.md",
        "LICENSE",
    ):
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    options = ["--quiet", "--no-deps", "--no-index", "--no-build-isolation", "--target", site]
    subprocess.run([sys.executable, "-m", "pip", "install", *options, source], check=True)
    return site


def noisy_params(architecture, seed=0):
    """Random values for every parameter. Norms that were all ones would hide a swap of two of them."""
    from flax import traverse_util

    random = np.random.default_rng(seed)
    flat = {}
    for path, shape in architecture.parameter_shapes().items():
        spread = shape[0] ** -0.5 if path.endswith("kernel") else 0.3 if path.endswith("scale") else 1.0
        flat[path] = random.normal(path.endswith("scale"), spread, shape).astype(np.float32)
    return traverse_util.unflatten_dict(flat, sep="/")


def random_tokens(random, length):
    return (*random.integers(3, PIECES, length - 1).tolist(), 1)


def padded(rows):
    return np.array([[*row, *[0] * (max(map(len, rows)) - len(row))] for row in rows])


def generate(model, inputs, decoding, **options):
    """Each input's outputs, in the inputs' order."""
    from tatagen.inference.generate import generate_as_finished

    return [outputs for _, outputs in sorted(generate_as_finished(model, inputs, decoding, **options))]


def largest_difference(first, second):
    import jax

    return max(
        jax.tree.leaves(jax.tree.map(lambda a, b: float(np.abs(np.subtract(a, b)).max()), first, second))
    )


def table_row(name, references=("Kito has 12.",), grid=(("Town", "Wells"), ("Kito", 12), ("Lumo", 7))):
    return {
        "example_id": name,
        "title": "Wells",
        "unit_of_measure": "",
        "table_data": json.dumps(grid),
        "table_text": list(references),
    }


def write_data(folder, **files):
    folder.mkdir(exist_ok=True)
    for name, rows in files.items():
        (folder / f"{name}.json").write_text(json.dumps(rows), encoding="utf-8")
    return folder


def transformers_model(source):
    import transformers

    return transformers.AutoModelForSeq2SeqLM.from_pretrained(source).eval()


def transformers_logits(peer, inputs, decoder_inputs):
    import torch

    ids = torch.tensor(inputs)
    with torch.no_grad():
        return peer(
            ids, attention_mask=ids > 0, decoder_input_ids=torch.tensor(decoder_inputs)
        ).logits.numpy()


def transformers_outputs(peer, model, inputs, **options):
    """What Transformers generates under the same ban, without start tokens and padding."""
    import torch

    ids = torch.tensor(padded(inputs))
    banned = model.vocabulary.banned_ids(model.architecture.vocab_size)
    rows = peer.generate(ids, attention_mask=ids > 0, do_sample=False, suppress_tokens=banned, **options)
    return [tuple(row[1 : row.index(1) + 1] if 1 in row else row[1:]) for row in rows.tolist()]
