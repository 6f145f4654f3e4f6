"""Import from and export to T5X's checkpoints, in both of its formats, without T5X."""

import contextlib
import logging
import os
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

import numpy as np
from flax import traverse_util

from tatagen.errors import InputError
from tatagen.files import PathLike, new_folder
from tatagen.model import orbax_trees
from tatagen.model.architecture import Architecture
from tatagen.model.pretrained import Model, check_fit, check_not_too_small
from tatagen.model.stored_vocabulary import VOCABULARY_FILES, load_anywhere, vocabulary_in
from tatagen.model.t5x import legacy as t5x_legacy
from tatagen.model.t5x.folder import (
    ORBAX_ITEM,
    RECORD_FILE,
    ModelRecord,
    best_checkpoint,
    find_beside,
    read_record,
)
from tatagen.model.vocabulary import MODEL_FILE, Vocabulary
from tatagen.storage.bucket import Place, place
from tatagen.storage.checksums import verify, write_checksums
from tatagen.storage.folders import verified_folder

_log = logging.getLogger(__name__)

_Shapes = Mapping[str, tuple[int, ...]]
_REMEDY = "Give a checkpoint of T5X's `t5` network, such as mT5's or T5 1.1's."


def import_t5x(source: PathLike, vocabulary: PathLike | None = None) -> Model:
    """Loads the weights of a checkpoint, or of the best one in a `MODEL_DIR`.

    Every tensor under `target` is accounted for. The optimiser's state is not read.

    Args:
        source: A `checkpoint_N` folder, or the folder that holds it.
        vocabulary: For a checkpoint that has no `spiece.model` beside it.
    """
    checkpoint, name = place(best_checkpoint(source)), os.fspath(source)
    _log.info("Using the weights in %s.", checkpoint)
    with verified_folder(checkpoint, t5x_legacy.is_read_with_weights) as local:
        is_orbax = (local / ORBAX_ITEM).is_dir()
        with _reading(checkpoint):
            stored = _describe_orbax(local) if is_orbax else t5x_legacy.open_arrays(local)
            shapes = {path: tuple(leaf.shape) for path, leaf in stored.items()}
        architecture = _architecture(checkpoint, shapes)
        own = checkpoint_vocabulary(checkpoint, vocabulary, architecture)

        with _reading(checkpoint):
            if is_orbax:
                stored = _read_orbax(local, shapes)
            # Each is dropped as it is widened, so that a bfloat16 model is not held beside its float32 copy.
            params = {path: _as_float32(path, stored.pop(path)) for path in architecture.parameter_shapes()}
    tree = traverse_util.unflatten_dict(params, sep="/")
    return Model(name=name, architecture=architecture, vocabulary=own, params=tree)


def export_t5x(
    model: Model, folder: PathLike, *, legacy: bool = False, macros: Mapping[str, Any] | None = None
) -> None:
    """Writes a new `MODEL_DIR` with the vocabulary and `checkpoint_0`, which has no optimiser state."""
    with new_folder(folder) as draft:
        checkpoint = draft / "checkpoint_0"
        if legacy:
            t5x_legacy.write_checkpoint(checkpoint, model.params)
        else:
            state = {"target": model.params, "state": {"step": np.zeros((), np.int32)}}
            orbax_trees.write_tree(checkpoint, state, ORBAX_ITEM)
        write_checksums(checkpoint)
        (draft / RECORD_FILE).write_text(
            ModelRecord(model.architecture, macros or {}).to_json(), encoding="utf-8"
        )
        model.vocabulary.save(draft)
        write_checksums(draft, VOCABULARY_FILES)


@contextlib.contextmanager
def _reading(checkpoint: Place) -> Iterator[None]:
    try:
        yield
    except MemoryError:
        raise
    except Exception as error:  # Orbax, TensorStore and msgpack each have errors of their own.
        first = error.__cause__ or error
        cause = re.split(r"\n| \[", str(first))[0][:300] or type(first).__name__
        raise InputError(
            f"{checkpoint} cannot be read as a T5X checkpoint "
            f"({f'it has no {cause}' if isinstance(first, KeyError) else cause}). "
            "Copy it again, whole, or name another."
        ) from error


def _describe_orbax(checkpoint: Path) -> dict[str, Any]:
    return traverse_util.flatten_dict(orbax_trees.describe_tree(checkpoint / ORBAX_ITEM)["target"], sep="/")


def _read_orbax(checkpoint: Path, shapes: _Shapes) -> dict[str, Any]:
    like = {"target": traverse_util.unflatten_dict(dict.fromkeys(shapes, 0), sep="/")}
    return traverse_util.flatten_dict(orbax_trees.read_tree(checkpoint / ORBAX_ITEM, like)["target"], sep="/")


def _as_float32(path: str, stored: Any) -> np.ndarray:
    value = np.asarray(stored)
    if "float" not in value.dtype.name:
        raise ValueError(f"{path} holds {value.dtype.name} values")
    return value.astype(np.float32, copy=False)


def _architecture(checkpoint: Place, shapes: _Shapes) -> Architecture:
    record = read_record(checkpoint)
    try:
        architecture = record.architecture if record else _implied_by(shapes)
    except KeyError as error:
        raise InputError(f"{checkpoint} lacks the tensor {error.args[0]}. {_REMEDY}") from error
    except (ValueError, ZeroDivisionError) as error:
        raise InputError(f"{checkpoint} does not have T5's shapes ({error}). {_REMEDY}") from error

    remedy = (
        f"If the {RECORD_FILE} beside it is another model's, remove that. {_REMEDY}" if record else _REMEDY
    )
    expected = architecture.parameter_shapes()
    for path, shape in expected.items():
        if path not in shapes:
            raise InputError(f"{checkpoint} lacks the tensor {path}. {remedy}")
        if shapes[path] != shape:
            raise InputError(f"{checkpoint}: {path} has the shape {shapes[path]}, not {shape}. {remedy}")
    if spare := [path for path in shapes if path not in expected]:
        raise InputError(
            f"{checkpoint} has {len(spare)} tensors that the network has no place for, such as {spare[0]}. "
            + remedy
        )
    return architecture


def _implied_by(shapes: _Shapes) -> Architecture:
    """The architecture that these shapes imply. What they cannot tell is as in T5 and mT5."""

    def depth(stack: str) -> int:
        return len({path.split("/")[1] for path in shapes if path.startswith(f"{stack}/layers_")})

    rows, width = shapes["token_embedder/embedding"]
    heads, buckets = shapes["encoder/relpos_bias/rel_embedding"]
    _, joined = shapes["encoder/layers_0/attention/query/kernel"]
    mlp_dim, _ = shapes["encoder/layers_0/mlp/wo/kernel"]
    is_gated = "encoder/layers_0/mlp/wi/kernel" not in shapes
    # T5 1.1 never ties its output layer. A gated model without one has lost it, unless a record says so.
    is_tied = not is_gated and "decoder/logits_dense/kernel" not in shapes
    return Architecture(
        vocab_size=rows,
        emb_dim=width,
        num_heads=heads,
        head_dim=joined // heads,
        num_encoder_layers=depth("encoder"),
        num_decoder_layers=depth("decoder"),
        mlp_dim=mlp_dim,
        mlp_activation="gated-gelu" if is_gated else "relu",
        logits_via_embedding=is_tied,
        scale_decoder_output=is_tied,
        position_buckets=buckets,
    )


def checkpoint_vocabulary(
    checkpoint: PathLike, named: PathLike | None, architecture: Architecture
) -> Vocabulary:
    """The vocabulary beside a checkpoint, or else the one named, which must be of the right size."""
    if beside := find_beside(checkpoint, MODEL_FILE):
        verify(beside.parent, lambda name: name in VOCABULARY_FILES)
        vocabulary = vocabulary_in(beside.parent)
    elif named:
        check_not_too_small(vocabulary := load_anywhere(named), architecture, os.fspath(checkpoint))
    else:
        raise InputError(
            f"{checkpoint} has no {MODEL_FILE} beside it, and a T5X checkpoint holds no vocabulary. Put the "
            "model's there, or name it with TATAGEN_VOCAB or convert's --vocabulary (for mT5, "
            "google/mt5-small)."
        )
    check_fit(vocabulary, architecture, os.fspath(checkpoint))
    return vocabulary
