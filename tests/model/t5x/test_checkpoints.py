"""T5X's checkpoints without T5X. tests/t5x/test_checkpoints.py compares with T5X itself."""

import dataclasses
import json
import shutil

import numpy as np
import pytest
import tensorstore
from flax import serialization, traverse_util

from tatagen.errors import InputError
from tatagen.model import orbax_trees
from tatagen.model.flax_files import read_flax_file
from tatagen.model.t5x import legacy as t5x_legacy
from tatagen.model.t5x.checkpoints import export_t5x, import_t5x

from support import ONE_LAYER, PIECES, largest_difference, noisy_params, write_vocabulary

FORMATS = pytest.mark.parametrize("legacy", [False, True], ids=["orbax", "legacy"])
T5_1_0 = dataclasses.replace(
    ONE_LAYER, mlp_activation="relu", logits_via_embedding=True, scale_decoder_output=True
)


@pytest.fixture(scope="module")
def shaped(tiny_model):
    return lambda shape: dataclasses.replace(tiny_model, architecture=shape, params=noisy_params(shape))


@pytest.fixture(scope="module")
def exports(shaped, tmp_path_factory):
    folders = {legacy: tmp_path_factory.mktemp("t5x") for legacy in (False, True)}
    for legacy, folder in folders.items():
        export_t5x(shaped(ONE_LAYER), folder, legacy=legacy)
    return folders


@pytest.fixture
def copy(exports, legacy, tmp_path):
    return shutil.copytree(exports[legacy], tmp_path / "copy")


def write_inline(folder, flat):
    """A checkpoint whose msgpack file holds whatever is given."""
    (folder / "checkpoint_7").mkdir()
    optimizer = {"target": traverse_util.unflatten_dict(flat, sep="/"), "state": {"step": np.int32(7)}}
    content = serialization.msgpack_serialize({"version": 3, "optimizer": optimizer})
    (folder / "checkpoint_7" / "checkpoint").write_bytes(content)
    return folder / "checkpoint_7"


def flat_params(architecture=ONE_LAYER):
    return traverse_util.flatten_dict(noisy_params(architecture), sep="/")


@pytest.mark.parametrize(
    "shape", [T5_1_0, dataclasses.replace(ONE_LAYER, num_encoder_layers=11, position_buckets=8)]
)
def test_the_architecture_follows_from_the_shapes(shape, tmp_path, vocabulary_file):
    model = import_t5x(write_inline(tmp_path, flat_params(shape)), vocabulary_file)
    assert model.architecture == shape
    assert largest_difference(model.params, noisy_params(shape)) == 0


def test_the_record_keeps_what_shapes_cannot_tell(shaped, tmp_path):
    shape = dataclasses.replace(
        ONE_LAYER, logits_via_embedding=True, position_max_distance=64, norm_epsilon=1e-5
    )
    export_t5x(shaped(shape), tmp_path, legacy=True)
    assert import_t5x(tmp_path / "checkpoint_0").architecture == shape
    assert set(json.loads((tmp_path / "tatagen.json").read_text())) == {"format_version", "architecture"}


@FORMATS
def test_arrays_of_many_chunks_and_of_zeros_survive(shaped, tmp_path, monkeypatch, legacy):
    for module in (orbax_trees, t5x_legacy):
        monkeypatch.setattr(module, "CHUNK_BYTES", 5000)
    model = shaped(dataclasses.replace(ONE_LAYER, vocab_size=PIECES + 1))
    model.params["token_embedder"]["embedding"][100:] = 0
    export_t5x(model, tmp_path, legacy=legacy)
    assert largest_difference(import_t5x(tmp_path).params, model.params) == 0


@pytest.mark.parametrize(
    "place",
    [
        lambda name: {"kvstore": {"driver": "gfile", "path": name}},
        lambda name: {"kvstore": {"driver": "gcs", "bucket": "t5x-dummy-bucket"}, "path": name},
        lambda name: {"kvstore": {"driver": "file", "path": f"/where/it/was/saved/{name}/"}},
    ],
)
def test_zarr_folders_are_read_from_the_checkpoint_wherever_it_was_saved(place, tmp_path, vocabulary_file):
    flat, name = flat_params(), "target.token_embedder.embedding"
    embedding = flat["token_embedder/embedding"]
    metadata = {"shape": list(embedding.shape), "chunks": [104, 16], "compressor": {"id": "gzip", "level": 1}}
    spec = {"driver": "zarr", "dtype": "float32", "metadata": metadata}
    checkpoint = write_inline(tmp_path, {**flat, "token_embedder/embedding": {**spec, **place(name)}})
    store = tensorstore.open({**spec, "kvstore": (checkpoint / name).as_uri()}, create=True).result()
    store.write(embedding).result()
    assert largest_difference(import_t5x(checkpoint, vocabulary_file).params, noisy_params(ONE_LAYER)) == 0


def test_arrays_that_flax_split_are_joined_in_order(tmp_path, monkeypatch):
    monkeypatch.setattr(serialization, "MAX_CHUNK_SIZE", 16)
    value = np.arange(60, dtype=np.float32).reshape(3, 20)
    (tmp_path / "file").write_bytes(serialization.to_bytes({"kernel": value}))
    np.testing.assert_array_equal(read_flax_file(tmp_path / "file")["kernel"], value)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda flat: flat.pop("decoder/logits_dense/kernel"), "lacks the tensor decoder/logits_dense"),
        (lambda flat: flat.pop("encoder/relpos_bias/rel_embedding"), "lacks the tensor encoder/relpos_bias"),
        (lambda flat: flat.update({"encoder/prompt": np.ones(2)}), "no place for, such as encoder/prompt"),
        (lambda flat: flat.update({"decoder/decoder_norm/scale": np.ones(3)}), r"shape \(3,\), not \(16,\)"),
        (lambda flat: flat.update({"token_embedder/embedding": np.ones(3)}), "does not have T5's shapes"),
        (lambda flat: flat.update({"decoder/decoder_norm/scale": np.ones(16, "u2")}), "holds uint16 values"),
    ],
)
def test_every_tensor_is_accounted_for(change, message, tmp_path, vocabulary_file):
    flat = flat_params()
    change(flat)
    with pytest.raises(InputError, match=message):
        import_t5x(write_inline(tmp_path, flat), vocabulary_file)


@FORMATS
@pytest.mark.parametrize("damage", ["lost data", "cut data", "cut index"])
def test_a_partial_copy_is_refused_and_never_read_as_zeros(copy, legacy, damage):
    (copy / "checkpoint_0" / "tatagen_checksums.json").unlink()  # As others' checkpoints have none.
    files = [path for path in (copy / "checkpoint_0").rglob("*") if path.is_file()]
    index = copy / "checkpoint_0" / ("checkpoint" if legacy else "state/_METADATA")
    path = index if damage == "cut index" else max(files, key=lambda path: path.stat().st_size)
    if damage == "lost data":
        path.unlink()
    else:
        path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match=r"checkpoint_0 cannot be read .* Copy it again"):
        import_t5x(copy)


@pytest.mark.parametrize(
    "content", [b"", b'model_checkpoint_path: "model.ckpt-1"', serialization.to_bytes({"params": np.ones(2)})]
)
def test_another_librarys_checkpoint_is_refused(content, tmp_path):
    (tmp_path / "checkpoint").write_bytes(content)
    with pytest.raises(InputError, match="cannot be read as a T5X checkpoint"):
        import_t5x(tmp_path)


@pytest.mark.parametrize("legacy", [True])
@pytest.mark.parametrize(
    ("record", "message"),
    [
        ("{", "tatagen.json is damaged"),
        ('{"format_version": 2}', "format version 2"),
        (
            json.dumps({"format_version": 1, "architecture": vars(T5_1_0)}),
            "tatagen.json beside it is another",
        ),
    ],
)
def test_a_record_that_does_not_serve_is_named(copy, record, message):
    (copy / "tatagen.json").write_text(record)
    with pytest.raises(InputError, match=message):
        import_t5x(copy)


@pytest.mark.parametrize("legacy", [True])
def test_the_vocabulary_beside_a_checkpoint_wins_over_a_named_one(copy, tiny_model, tmp_path):
    other, checkpoint = write_vocabulary(tmp_path / "other.model", pieces=PIECES + 1), copy / "checkpoint_0"
    assert import_t5x(checkpoint, other).vocabulary == tiny_model.vocabulary
    shutil.move(copy / "spiece.model", checkpoint)
    assert import_t5x(copy, other).vocabulary == tiny_model.vocabulary
    (checkpoint / "spiece.model").unlink()
    assert import_t5x(copy, other).vocabulary.num_pieces == PIECES + 1
    with pytest.raises(InputError, match=r"no spiece\.model beside it.*TATAGEN_VOCAB"):
        import_t5x(copy)


@pytest.mark.parametrize(("rows", "message"), [(100, "does not fit"), (5000, "too small")])
def test_a_vocabulary_of_another_size_is_refused(rows, message, tmp_path, vocabulary_file):
    checkpoint = write_inline(tmp_path, flat_params(dataclasses.replace(ONE_LAYER, vocab_size=rows)))
    with pytest.raises(InputError, match=message):
        import_t5x(checkpoint, vocabulary_file)
