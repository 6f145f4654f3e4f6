import json
import shutil
import sys

import jax
import numpy as np
import pytest
import safetensors.numpy
import torch
import transformers
from flax import serialization, traverse_util

from tatagen.errors import InputError
from tatagen.model.huggingface import export_model, import_model
from tatagen.model.network import T5

from support import (
    PIECES,
    largest_difference,
    padded,
    random_tokens,
    transformers_logits,
    transformers_model,
    write_vocabulary,
)

SIZES = {"vocab_size": PIECES + 16, "d_model": 16, "d_kv": 12, "d_ff": 24, "num_heads": 2, "num_layers": 2}
RANDOM = np.random.default_rng(0)
INPUTS = padded([random_tokens(RANDOM, length) for length in (150, 9)])
DECODER_INPUTS = padded([(0, *random_tokens(RANDOM, 140)) for _ in INPUTS])


def make_peer(kind):
    torch.manual_seed(0)
    if kind == "mt5":
        peer = transformers.MT5ForConditionalGeneration(transformers.MT5Config(**SIZES, num_decoder_layers=1))
    else:
        options = (
            {"feed_forward_proj": "gated-gelu", "tie_word_embeddings": False} if kind == "t5.1.1" else {}
        )
        peer = transformers.T5ForConditionalGeneration(transformers.T5Config(**SIZES, **options))
    if kind != "t5.1.0":
        peer.lm_head.weight = torch.nn.Parameter(torch.randn_like(peer.lm_head.weight) / 4)
    for name, value in peer.named_parameters():
        if "norm" in name:
            value.data.uniform_(0.5, 1.5)
    return peer.eval()


def saved(peer, folder, vocabulary_file, **options):
    peer.save_pretrained(folder, **options)
    shutil.copy(vocabulary_file, folder)
    return folder


def logits(model):
    return jax.jit(T5(model.architecture).apply)({"params": model.params}, INPUTS, DECODER_INPUTS)


@pytest.mark.parametrize("kind", ["t5.1.0", "t5.1.0 with its own output layer", "t5.1.1", "mt5"])
def test_logits_match_transformers_after_import_and_after_export(kind, tmp_path, vocabulary_file):
    peer = make_peer(kind)
    expected = transformers_logits(peer, INPUTS, DECODER_INPUTS)
    model = import_model(saved(peer, tmp_path / "in", vocabulary_file))
    np.testing.assert_allclose(logits(model), expected, atol=1e-4)

    export_model(model, tmp_path / "out")
    reloaded = transformers_model(tmp_path / "out")
    np.testing.assert_array_equal(transformers_logits(reloaded, INPUTS, DECODER_INPUTS), expected)
    again = import_model(tmp_path / "out")
    assert again.architecture == model.architecture
    assert largest_difference(again.params, model.params) == 0


def test_transformers_tokenises_an_export_as_we_do(tiny_model, tiny_folder):
    text = "Wells by town | (Kito, 12.5)"
    tokenizer = transformers.AutoTokenizer.from_pretrained(tiny_folder)
    assert tokenizer(text).input_ids == [*tiny_model.vocabulary.encode(text), 1]


def test_sharded_files_are_read_and_written(tiny_model, tiny_folder, tmp_path, vocabulary_file):
    export_model(tiny_model, tmp_path / "ours", shard_bytes=20_000)
    saved(transformers_model(tmp_path / "ours"), tmp_path / "theirs", vocabulary_file, max_shard_size="20KB")
    for folder in (tmp_path / "ours", tmp_path / "theirs"):
        assert len(list(folder.glob("*.safetensors"))) > 2
        assert largest_difference(import_model(folder).params, tiny_model.params) == 0


@pytest.fixture
def copy(tiny_folder, tmp_path):
    return shutil.copytree(tiny_folder, tmp_path / "copy")


def take_tensors(folder):
    tensors = safetensors.numpy.load_file(folder / "model.safetensors")
    (folder / "model.safetensors").unlink()
    return tensors


def test_pytorch_files_are_read(tiny_model, tiny_folder, copy, monkeypatch):
    take_tensors(copy)
    torch.save(transformers_model(tiny_folder).state_dict(), copy / "pytorch_model.bin")
    assert largest_difference(import_model(copy).params, tiny_model.params) == 0
    monkeypatch.setitem(sys.modules, "torch", None)
    with pytest.raises(InputError, match="`torch` extra"):
        import_model(copy)


def test_flax_files_are_read(tiny_model, copy):
    flat = {}
    for name, value in take_tensors(copy).items():
        module = tuple(name.split(".")[:-1])
        if module[-1] in ("shared", "relative_attention_bias"):
            flat[*module, "embedding"] = value
        else:
            flat[*module, "kernel" if value.ndim == 2 else "weight"] = value.T
    (copy / "flax_model.msgpack").write_bytes(serialization.to_bytes(traverse_util.unflatten_dict(flat)))
    assert largest_difference(import_model(copy).params, tiny_model.params) == 0


def test_bfloat16_files_are_widened(tiny_model, tiny_folder, tmp_path, vocabulary_file):
    folder = saved(transformers_model(tiny_folder).bfloat16(), tmp_path, vocabulary_file)
    rounded = jax.tree.map(lambda value: value.astype("bfloat16").astype("float32"), tiny_model.params)
    assert largest_difference(import_model(folder).params, rounded) == 0


def test_the_tensors_win_over_a_config_that_says_tied(tiny_model, copy):
    config = json.loads((copy / "config.json").read_text())
    del config["scale_decoder_outputs"]
    (copy / "config.json").write_text(json.dumps({**config, "tie_word_embeddings": True}))
    assert import_model(copy).architecture == tiny_model.architecture


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda tensors: tensors.pop("lm_head.weight"), "lacks the tensor lm_head.weight"),
        (lambda tensors: tensors.update(adapter=np.ones(2)), "no place for, such as adapter"),
        (lambda tensors: tensors.update({"lm_head.weight": np.ones((3, 16))}), "shape of lm_head.weight"),
        (lambda tensors: tensors.update({"decoder.embed_tokens.weight": np.ones(2)}), "differs from shared"),
    ],
)
def test_every_tensor_is_accounted_for(copy, change, message):
    tensors = take_tensors(copy)
    change(tensors)
    safetensors.numpy.save_file(tensors, copy / "model.safetensors")
    with pytest.raises(InputError, match=message):
        import_model(copy)


@pytest.mark.parametrize(
    "name", ["model.safetensors", "config.json", "spiece.model", "tokenizer_config.json"]
)
@pytest.mark.parametrize("length", [0, 100])
def test_a_truncated_file_is_named(copy, name, length):
    (copy / name).write_bytes((copy / name).read_bytes()[:length])
    with pytest.raises(InputError, match=name):
        import_model(copy)


def test_a_vocabulary_that_outgrows_the_weights_is_refused_naming_both(copy):
    write_vocabulary(copy / "spiece.model", pieces=PIECES + 50)
    with pytest.raises(InputError, match=r"450 pieces.*416 embedding rows"):
        import_model(copy)


def test_an_export_never_replaces_a_folder(tiny_model, copy):
    with pytest.raises(InputError, match="already exists"):
        export_model(tiny_model, copy)
