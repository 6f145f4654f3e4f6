"""Import from and export to the layout of Hugging Face's T5 and mT5 models."""

import dataclasses
import json
import re
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy
from flax import traverse_util

from tatagen.errors import InputError
from tatagen.files import PathLike, new_folder
from tatagen.model.architecture import Architecture
from tatagen.model.hub import ModelFiles
from tatagen.model.pretrained import Model, check_fit
from tatagen.model.special_ids import SpecialIds
from tatagen.model.tensor_files import choose_weights, read_tensors
from tatagen.model.tokenizer_files import tokenizer_files
from tatagen.model.vocabulary import load_vocabulary

_CONFIG_NAMES = {
    "vocab_size": "vocab_size",
    "emb_dim": "d_model",
    "num_heads": "num_heads",
    "head_dim": "d_kv",
    "mlp_dim": "d_ff",
    "num_encoder_layers": "num_layers",
    "num_decoder_layers": "num_decoder_layers",
    "mlp_activation": "feed_forward_proj",
    "position_buckets": "relative_attention_num_buckets",
    "position_max_distance": "relative_attention_max_distance",
    "norm_epsilon": "layer_norm_epsilon",
}
_RENAMES = (
    (r"token_embedder/embedding", "shared"),
    (r"decoder/logits_dense/kernel", "lm_head"),
    (r"relpos_bias/rel_embedding", "block.0.layer.0.SelfAttention.relative_attention_bias"),
    (r"(en|de)coder_norm", "final_layer_norm"),
    (r"^(encoder/layers_\d+)/(pre_mlp|mlp)", r"\1/layer.1/\2"),
    (r"^(decoder/layers_\d+)/(pre_mlp|mlp)", r"\1/layer.2/\2"),
    (r"pre_mlp_layer_norm", "layer_norm"),
    (r"/mlp/", "/DenseReluDense/"),
    (r"pre_(self_)?attention_layer_norm", "layer.0.layer_norm"),
    (r"pre_cross_attention_layer_norm", "layer.1.layer_norm"),
    (r"/(self_)?attention/(\w)\w+", r"/layer.0.SelfAttention.\2"),
    (r"/encoder_decoder_attention/(\w)\w+", r"/layer.1.EncDecAttention.\1"),
    (r"layers_", "block."),
    (r"/(kernel|scale)$", ""),
    (r"/", "."),
)
_EMBEDDING, _OUTPUT_LAYER = "shared.weight", "lm_head.weight"
_EMBEDDING_COPIES = ("encoder.embed_tokens.weight", "decoder.embed_tokens.weight")
# Early conversions of T5 1.0 hold this tensor, which no implementation reads.
_NEVER_READ = "decoder.block.0.layer.1.EncDecAttention.relative_attention_bias.weight"
_SHARD_BYTES = 2**29


def check_importable(source: PathLike) -> None:
    """Refuses what `import_model` would, as far as that can be told without fetching or loading weights."""
    files = ModelFiles(source)
    check_fit(load_vocabulary(source), _read_config(files.first_of(["config.json"])), files.name)
    choose_weights(files)


def import_model(source: PathLike) -> Model:
    """Loads a T5 1.0, T5 1.1 or mT5 model by hub name or from a folder. Every tensor is accounted for."""
    files = ModelFiles(source)
    declared = _read_config(files.first_of(["config.json"]))
    vocabulary = load_vocabulary(source)
    tensors = dict(read_tensors(files))
    tensors.pop(_NEVER_READ, None)
    for copy in (name for name in _EMBEDDING_COPIES if name in tensors):
        value = tensors.pop(copy)
        if not np.array_equal(tensors.setdefault(_EMBEDDING, value), value):
            raise InputError(f"{files.name}: {copy} differs from {_EMBEDDING}. T5 has one embedding table.")

    architecture = _settle_tying(declared, tensors)
    params = {}
    for path, shape in architecture.parameter_shapes().items():
        name = _their_name(path)
        if name not in tensors:
            raise InputError(f"{files.name} lacks the tensor {name}. Give a whole encoder-decoder model.")
        params[path] = _swap_layout(path, tensors.pop(name))
        if params[path].shape != shape:
            raise InputError(
                f"{files.name}: the shape of {name} does not agree with config.json. "
                "Use the config.json that was saved with these weights."
            )
    if tensors:
        raise InputError(
            f"{files.name} has {len(tensors)} tensors that its config.json has no place for, such as "
            f"{next(iter(tensors))}. Give a T5 or mT5 model with its own config.json."
        )
    tree = traverse_util.unflatten_dict(params, sep="/")
    return Model(name=files.name, architecture=architecture, vocabulary=vocabulary, params=tree)


def export_model(model: Model, folder: PathLike, *, shard_bytes: int = _SHARD_BYTES) -> None:
    """Writes a new folder that Transformers' `AutoModelForSeq2SeqLM` and `AutoTokenizer` load."""
    vocabulary, architecture = model.vocabulary, model.architecture
    described = tokenizer_files(vocabulary, architecture.vocab_size)
    with new_folder(folder) as draft:
        _write_json(draft / "config.json", _their_config(architecture, vocabulary.special))
        for name, content in described.items():
            _write_json(draft / name, content)
        for name, data in vocabulary.piece_files().items():
            (draft / name).write_bytes(data)
        _write_tensors(traverse_util.flatten_dict(model.params, sep="/"), draft, shard_bytes)


def _their_name(path: str) -> str:
    for pattern, replacement in _RENAMES:
        path = re.sub(pattern, replacement, path)
    return f"{path}.weight"


def _swap_layout(path: str, value: np.ndarray) -> np.ndarray:
    """A tensor in the other library's layout, in which kernels and the position bias are transposed."""
    return np.ascontiguousarray(value.T if path.endswith(("/kernel", "/rel_embedding")) else value)


def _read_config(path: Path) -> Architecture:
    try:
        config = json.loads(path.read_bytes())
        kind = config.get("model_type", "t5")
        if kind not in ("t5", "mt5"):
            raise ValueError(f"its model_type is {kind!r}")
        fields = {
            "mlp_activation": "relu" if kind == "t5" else "gated-gelu",
            "num_decoder_layers": config.get("num_layers"),
            **{ours: config[theirs] for ours, theirs in _CONFIG_NAMES.items() if config.get(theirs)},
        }
        tied = config.get("tie_word_embeddings", kind == "t5")
        # Transformers 5 writes `tie_word_embeddings: true` for every model. It records the scaling apart
        # for T5, and never scales for mT5.
        scaled = kind == "t5" and config.get("scale_decoder_outputs", tied)
        return Architecture(**fields, logits_via_embedding=tied, scale_decoder_output=scaled)
    except (ValueError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} does not describe a T5 or mT5 model: {error}. Give one that does."
        ) from error


def _settle_tying(declared: Architecture, tensors: dict[str, np.ndarray]) -> Architecture:
    """Trusts the tensors over the config: an output layer that differs from the embedding is not tied."""
    if _OUTPUT_LAYER not in tensors or not declared.logits_via_embedding:
        return declared
    if _EMBEDDING in tensors and np.array_equal(tensors[_OUTPUT_LAYER], tensors[_EMBEDDING]):
        del tensors[_OUTPUT_LAYER]
        return declared
    # T5 1.1 was never trained with T5 1.0's scaling, whatever a config's default implies.
    scaled = declared.scale_decoder_output and declared.mlp_activation == "relu"
    return dataclasses.replace(declared, logits_via_embedding=False, scale_decoder_output=scaled)


def _their_config(architecture: Architecture, special: SpecialIds) -> dict[str, Any]:
    return {
        "architectures": ["T5ForConditionalGeneration"],
        "model_type": "t5",
        "is_encoder_decoder": True,
        **{theirs: getattr(architecture, ours) for ours, theirs in _CONFIG_NAMES.items()},
        "tie_word_embeddings": architecture.logits_via_embedding,
        "scale_decoder_outputs": architecture.scale_decoder_output,
        "pad_token_id": special.pad,
        "eos_token_id": special.end,
        "decoder_start_token_id": special.start,
    }


def _write_tensors(params: dict[str, Any], folder: Path, shard_bytes: int) -> None:
    """Writes a shard at a time, so that only one shard is ever in memory twice."""
    from huggingface_hub import split_state_dict_into_shards_factory

    split = split_state_dict_into_shards_factory(
        params,
        get_storage_size=lambda value: value.nbytes,
        filename_pattern="model{suffix}.safetensors",
        max_shard_size=shard_bytes,
    )
    for name, paths in split.filename_to_tensors.items():
        tensors = {_their_name(path): _swap_layout(path, np.asarray(params[path])) for path in paths}
        try:
            safetensors.numpy.save_file(tensors, folder / name, metadata={"format": "pt"})
        except safetensors.SafetensorError as error:
            raise OSError(str(error)) from error
        del tensors
    if split.is_sharded:
        places = {_their_name(path): name for path, name in split.tensor_to_filename.items()}
        _write_json(
            folder / "model.safetensors.index.json", {"metadata": split.metadata, "weight_map": places}
        )


def _write_json(path: Path, content: dict[str, Any]) -> None:
    path.write_text(json.dumps(content, indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
