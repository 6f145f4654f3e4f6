"""Finds the weights that a name means, and writes them in another format."""

import os
import shutil
import typing
from pathlib import Path
from typing import Any, Literal

from tatagen.errors import InputError, require
from tatagen.files import PathLike, is_remote, new_folder
from tatagen.metrics.stata.card import CARD_FILE, Card
from tatagen.model.huggingface import export_model, import_model
from tatagen.model.network import random_params
from tatagen.model.pretrained import Model, check_fit
from tatagen.model.t5x_checkpoints import export_t5x, import_t5x
from tatagen.model.t5x_folder import is_t5x_path, read_record
from tatagen.model.vocabulary import DEFAULT_VOCABULARY, Vocabulary, load_vocabulary
from tatagen.training.run_folder import RunFolder, RunRecord
from tatagen.workflows.experiment import Weights
from tatagen.workflows.gin_macros import format_macros
from tatagen.workflows.installation import library_versions
from tatagen.workflows.stata_folder import RELEASED_STATA, find_card

Format = Literal["huggingface", "run", "t5x", "t5x-legacy"]


def convert(
    source: PathLike, destination: PathLike, to: Format = "huggingface", *, vocabulary: PathLike | None = None
) -> None:
    """Writes a model's weights and vocabulary in another format. No value changes, and T5X is not needed.

    Args:
        source: A run folder or a T5X `MODEL_DIR` (its best checkpoint), a checkpoint of either,
            a Hugging Face folder or a hub name.
        destination: A new or empty folder.
        to: `t5x` is T5X's Orbax format, and `t5x-legacy` the one that mT5 is published in.
        vocabulary: For a T5X checkpoint that has none beside it. By default, `TATAGEN_VOCAB`.
    """
    formats = typing.get_args(Format)
    require(to in formats, "The format", to, f"one of {', '.join(formats)}")
    _check_destination(destination)
    model = load_model(source, vocabulary)
    if vocabulary and (named := load_vocabulary(vocabulary)) != model.vocabulary:
        raise InputError(
            f"The vocabulary {named} is named, but the weights come with {model.vocabulary}. "
            "Leave it out, to use theirs."
        )
    with new_folder(destination) as draft:
        if to == "huggingface":
            export_model(model, draft)
        elif to == "run":
            _export_run(model, draft, stored_macros(source))
        else:
            export_t5x(model, draft, legacy=to == "t5x-legacy")
        if card := find_card(source):
            shutil.copyfile(card, draft / CARD_FILE)
        elif source == RELEASED_STATA:
            (draft / CARD_FILE).write_text(Card().to_text())


def _check_destination(destination: PathLike) -> None:
    """Before the source is read, which for a large model takes minutes."""
    folder = Path(destination).expanduser()
    if is_remote(destination):
        raise InputError(f"{destination} is remote. Convert into a local folder, then copy that.")
    if folder.is_file() or any(folder.glob("*")):
        raise InputError(f"{destination} already exists. Name a new or empty folder.")


def _export_run(model: Model, folder: PathLike, macros: dict[str, Any]) -> None:
    macros = {name: value for name, value in macros.items() if name != "MODEL_DIR"}
    record = RunRecord(
        architecture=model.architecture,
        macros=macros,
        vocabulary_sha256=model.vocabulary.checksum,
        data_files_sha256={},
        examples_sha256="",
        library_versions=library_versions(),
    )
    run = RunFolder(folder)
    run.write(record, model.vocabulary, format_macros(macros))
    run.checkpoints.save_weights(model.params)


def find_run(source: PathLike) -> RunFolder | None:
    """The run that this path is, or is a checkpoint of."""
    if is_remote(source):
        return None
    path = Path(source).expanduser()
    is_checkpoint = path.is_dir() and path.resolve().parent.name == "checkpoints"
    candidates = [path, path.resolve().parents[1]] if is_checkpoint else [path]
    return next((run for run in map(RunFolder, candidates) if run.exists()), None)


def load_model(source: PathLike, vocabulary: PathLike | None = None) -> Model:
    """`vocabulary`, or else `TATAGEN_VOCAB`, serves only a T5X checkpoint that has none beside it."""
    if run := find_run(source):
        path = Path(source).expanduser()
        return run.model(None if run.path == path else path)
    if _is_local_t5x(source):
        return import_t5x(source, vocabulary or os.environ.get("TATAGEN_VOCAB"))
    return import_model(source)


def stored_macros(source: PathLike) -> dict[str, Any]:
    """The settings that a run of either engine was trained with. Other models have none."""
    if run := find_run(source):
        return run.record().macros
    record = read_record(source) if _is_local_t5x(source) else None
    return dict(record.macros) if record else {}


def _is_local_t5x(source: PathLike) -> bool:
    return not is_remote(source) and is_t5x_path(source)


def initial_model(weights: Weights, seed: int) -> Model:
    """The pretrained model, which must agree with any architecture and vocabulary named, or a random one."""
    if weights.initial_checkpoint_path:
        model = load_model(weights.initial_checkpoint_path, weights.tatagen_vocab)
        check_vocabulary(weights, model.vocabulary)
        weights.check_architecture(model.architecture, model.name)
        return model

    architecture = weights.named_architecture()
    vocabulary = load_vocabulary(named_vocabulary(weights) or DEFAULT_VOCABULARY)
    check_fit(vocabulary, architecture, "the ARCHITECTURE")
    params = random_params(architecture, seed)
    return Model(name="random weights", architecture=architecture, vocabulary=vocabulary, params=params)


def check_vocabulary(weights: Weights, own: Vocabulary) -> None:
    """Refuses a TATAGEN_VOCAB that is not the one that came with the weights."""
    name = named_vocabulary(weights)
    if name and (named := load_vocabulary(name)) != own:
        raise InputError(
            f"TATAGEN_VOCAB names the vocabulary {named}, but the weights come with {own}. "
            "Unset TATAGEN_VOCAB, in gin and in the environment, to use theirs."
        )


def named_vocabulary(weights: Weights) -> str | None:
    return weights.tatagen_vocab or os.environ.get("TATAGEN_VOCAB")
