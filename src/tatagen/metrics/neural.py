"""Loads a Transformers encoder for FactKB or BERTScore. Only these need PyTorch, from the `neural` extra."""

import contextlib
import dataclasses
import hashlib
import importlib
import logging
import os
import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.model.hub import ModelFiles

_log = logging.getLogger(__name__)
_TOKENS_PER_BATCH = 2048
_MAX_TOKENS = 512


@dataclasses.dataclass(frozen=True, kw_only=True)
class TransformersModel:
    """A network in float32 and its tokeniser. `fingerprint` names the model and a digest of its weights."""

    network: Any
    tokenizer: Any
    fingerprint: str

    def tokenize(self, metric: str, *columns: Sequence[str]) -> list[dict[str, list[int]]]:
        """One input for each text, or for each pair if there are two columns. Warns if any is cut."""
        # RoBERTa spends two of its positions on padding.
        reserved = 2 if "roberta" in self.network.config.model_type else 0
        positions = getattr(self.network.config, "max_position_embeddings", _MAX_TOKENS) - reserved
        limit = min(self.tokenizer.model_max_length, positions)
        texts = ([unicodedata.normalize("NFC", text).strip() for text in column] for column in columns)
        encoded = self.tokenizer(*texts, truncation=True, max_length=limit)
        inputs = [dict(zip(encoded, row, strict=True)) for row in zip(*encoded.values(), strict=True)]
        if cut := sum(len(row["input_ids"]) == limit for row in inputs):
            _log.warning("%s read only the first %d tokens of %d inputs.", metric, limit, cut)
        return inputs

    def run(self, inputs: Sequence[dict[str, list[int]]], output: str) -> list[Any]:
        """Each input's row of the named output, as a NumPy array. Inputs of like length share a batch."""
        torch = importlib.import_module("torch")
        waiting = sorted(range(len(inputs)), key=lambda index: -len(inputs[index]["input_ids"]))
        rows: dict[int, Any] = {}
        while waiting:
            size = max(1, _TOKENS_PER_BATCH // len(inputs[waiting[0]]["input_ids"]))
            chosen, waiting = waiting[:size], waiting[size:]
            batch = self.tokenizer.pad([inputs[i] for i in chosen], padding_side="right", return_tensors="pt")
            with torch.inference_mode():
                found = self.network(**batch.to(self.network.device))[output]
            rows.update(zip(chosen, found.cpu().numpy(), strict=True))
        return [rows[index] for index in range(len(inputs))]


def load_encoder(
    metric: str,
    source: PathLike,
    auto_class: str,
    configure: Callable[[Any], None],
    *,
    tokenizer: PathLike | None = None,
) -> TransformersModel:
    """Loads a folder or a hub model. What is already downloaded is used without asking the network.

    Args:
        metric: The metric that asks, for messages.
        source: The model.
        auto_class: The name of the Transformers class that loads it.
        configure: Checks or changes the model's configuration before its weights are read.
        tokenizer: Where its tokeniser is, if not with the model.
    """
    remedy = f"Give --{metric}-model a Transformers model folder, or a hub name of the form owner/model."
    try:
        ModelFiles(source)
    except InputError:
        raise InputError(f"{source} is not a folder. {remedy}") from None
    try:
        torch, transformers = map(importlib.import_module, ("torch", "transformers"))
    except ImportError as error:
        raise InputError(
            f"{metric} needs {error.name}, which is not installed. Run `pip install 'tatagen[neural]'`."
        ) from None
    name = os.fspath(Path(source).expanduser())

    def load(*, offline: bool) -> TransformersModel:
        options = {"local_files_only": offline, "trust_remote_code": False}
        config = transformers.AutoConfig.from_pretrained(name, **options)
        configure(config)
        # Byte-level vocabularies spell a word differently at the start of a text, which BERTScore undoes.
        spacing = (
            {"add_prefix_space": True} if (metric, config.model_type) == ("bertscore", "roberta") else {}
        )
        words = transformers.AutoTokenizer.from_pretrained(tokenizer or name, **options, **spacing)
        # Without its files, Transformers makes a tokeniser that knows only the special tokens.
        if len(words) <= len(words.all_special_tokens):
            raise InputError(f"{source} has no tokeniser. Save the model's tokeniser in the same folder.")
        network, report = getattr(transformers, auto_class).from_pretrained(
            name, config=config, dtype=torch.float32, output_loading_info=True, **options
        )
        # Transformers fills what is missing with random numbers. Neither metric reads a bare model's pooler.
        if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
            raise InputError(f"{source} has no weights for {missing[0]}, which {metric} needs. {remedy}")
        fingerprint = _fingerprint(name, network)
        network.to("cuda" if torch.cuda.is_available() else "cpu").eval()
        return TransformersModel(network=network, tokenizer=words, fingerprint=fingerprint)

    try:
        with _quietly(transformers):
            if Path(name).is_dir():
                return load(offline=True)
            with contextlib.suppress(Exception):
                return load(offline=True)
            _log.info("Fetching %s from the Hugging Face Hub.", name)
            return load(offline=False)
    except InputError:
        raise
    except Exception as error:  # The hub's client, the tokeniser and the weight readers each have their own.
        cause = next(iter(str(error).strip().splitlines()), type(error).__name__)
        raise InputError(f"{source} could not be loaded for {metric} ({cause}). {remedy}") from error


@contextlib.contextmanager
def _quietly(transformers: Any) -> Iterator[None]:
    """Transformers would list the layers that are left out on purpose, and draw a bar for the others."""
    logs = transformers.logging
    verbosity, had_bars = logs.get_verbosity(), logs.is_progress_bar_enabled()
    logs.set_verbosity_error()
    logs.disable_progress_bar()
    try:
        yield
    finally:
        logs.set_verbosity(verbosity)
        if had_bars:
            logs.enable_progress_bar()


def _fingerprint(name: str, network: Any) -> str:
    digest = hashlib.sha256()
    for key, tensor in sorted(network.named_parameters()):
        if not key.startswith("pooler."):
            digest.update(tensor.detach().contiguous().numpy())
    short_name = re.sub(r"[\s|]", "_", Path(name).resolve().name)
    return f"model:{short_name}|weights:{digest.hexdigest()[:12]}"
