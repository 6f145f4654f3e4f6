"""Finds the weights that a name means, and writes them in another format."""

import dataclasses
import os
import typing
from pathlib import Path
from typing import Any, Literal

from tatagen.errors import InputError, require
from tatagen.experiment.config import Weights, load_experiment
from tatagen.experiment.gin_macros import format_macros
from tatagen.experiment.installation import library_versions
from tatagen.experiment.stata_folder import RELEASED_STATA, find_card
from tatagen.experiment.transformers_export import add_decoding_settings
from tatagen.files import PathLike, is_remote, local_path, new_folder
from tatagen.inputs_guard import spare_model
from tatagen.metrics.stata.card import CARD_FILE, Card
from tatagen.model.huggingface import export_model, import_model
from tatagen.model.network import random_params
from tatagen.model.pretrained import Model, check_fit
from tatagen.model.stored_vocabulary import VOCABULARY_FILES, vocabulary_in
from tatagen.model.t5x_checkpoints import export_t5x, import_t5x
from tatagen.model.t5x_folder import RECORD_FILE, Record, is_t5x_path, read_record
from tatagen.model.vocabulary import DEFAULT_VOCABULARY, Vocabulary, load_vocabulary
from tatagen.storage.bucket import files_in, place
from tatagen.storage.checksums import write_checksums
from tatagen.storage.folders import verified_folder
from tatagen.training.run_folder import RunFolder, RunRecord

# An export is often published or moved, and these name places on the machine that trained it.
_PLACES = {
    *("MODEL_DIR", "INFER_OUTPUT_DIR", "EVAL_OUTPUT_DIR", "INITIAL_CHECKPOINT_PATH", "CHECKPOINT_PATH"),
    *("TATAGEN_DATA", "TATAGEN_CACHE", "TATAGEN_VOCAB"),
}

Format = Literal["huggingface", "run", "t5x", "t5x-legacy"]


def convert(
    source: PathLike, destination: PathLike, to: Format = "huggingface", *, vocabulary: PathLike | None = None
) -> None:
    """Writes a model's weights and vocabulary in another format. No value changes, and T5X is not needed.

    A run's settings go with its weights, so that the export writes what the run writes.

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
    if to != "huggingface":
        model.vocabulary.require_t5_ids(f"The format {to}")
    if vocabulary and (named := load_vocabulary(vocabulary)) != model.vocabulary:
        raise InputError(
            f"The vocabulary {named} is named, but the weights come with {model.vocabulary}. "
            "Leave it out, to use theirs."
        )
    macros, card = stored_macros(source), find_card(source)
    portable = {name: value for name, value in macros.items() if name not in _PLACES}
    is_stata = bool(card) or source == RELEASED_STATA
    with new_folder(destination) as draft:
        if to == "huggingface":
            _export_huggingface(model, draft, portable, writes_text=not is_stata)
        elif to == "run":
            _export_run(model, draft, macros)
        else:
            export_t5x(model, draft, legacy=to == "t5x-legacy", macros=portable)
        if is_stata:
            (draft / CARD_FILE).write_bytes(card.read_bytes() if card else Card().to_text().encode())


def _export_huggingface(model: Model, folder: Path, macros: dict[str, Any], *, writes_text: bool) -> None:
    export_model(model, folder)
    # Settings are left out, since people edit them.
    write_checksums(
        folder, [name for name in files_in(folder) if ".safetensors" in name or name in VOCABULARY_FILES]
    )
    if macros:
        (folder / RECORD_FILE).write_text(Record(model.architecture, macros).to_json(), encoding="utf-8")
    if writes_text:
        add_decoding_settings(folder, model, load_experiment(stored=macros))


def _check_destination(destination: PathLike) -> None:
    """Before the source is read, which for a large model takes minutes."""
    folder = local_path(destination)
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
    run.begin(record, model.vocabulary, format_macros(macros), rows=None)
    run.checkpoints.save_weights(model.params)


def find_run(source: PathLike) -> RunFolder | None:
    """The run that this path is, or is a checkpoint of."""
    path = place(source)
    is_checkpoint = path.resolve().parent.name == "checkpoints" and path.is_dir()
    candidates = [path, path.resolve().parents[1]] if is_checkpoint else [path]
    return next((run for run in map(RunFolder, candidates) if run.exists()), None)


def load_model(source: PathLike, vocabulary: PathLike | None = None) -> Model:
    """`vocabulary`, or else `TATAGEN_VOCAB`, serves only a T5X checkpoint that has none beside it."""
    spare_model(source)
    path = place(source)
    if run := find_run(source):
        return run.model(None if run.path == path else path)
    if is_t5x_path(source):
        return import_t5x(source, vocabulary or os.environ.get("TATAGEN_VOCAB"))
    if not (path / "config.json").exists():
        _check_no_stray_run(source)
    if not is_remote(source):
        with verified_folder(path):
            return import_model(source)
    with verified_folder(path, lambda name: "/" not in name) as copy:
        return dataclasses.replace(import_model(copy), name=os.fspath(source), vocabulary=vocabulary_in(path))


def _check_no_stray_run(source: PathLike) -> None:
    path = place(source)
    RunFolder(path).check_not_orphaned()
    if (path / "params").is_dir():
        raise InputError(
            f"{source} is a checkpoint outside its run, so its architecture and vocabulary are unknown. "
            "Put it in the checkpoints/ of a folder that has its run.json and spiece.model."
        )
    if is_remote(source):
        raise InputError(f"{source} holds no run, T5X checkpoint or Hugging Face model. Check the path.")


def stored_macros(source: PathLike) -> dict[str, Any]:
    """The settings that a run of either engine, or its export, was trained with. Other models have none."""
    if run := find_run(source):
        return run.record().macros
    record = read_record(source) if place(source).is_dir() else None
    return dict(record.macros) if record else {}


def initial_model(weights: Weights, seed: int) -> Model:
    """The pretrained model, which must agree with any architecture and vocabulary named, or a random one."""
    if weights.initial_checkpoint_path:
        model = load_model(weights.initial_checkpoint_path, weights.tatagen_vocab)
        model.vocabulary.require_t5_ids("Training")
        check_vocabulary(weights, model.vocabulary)
        weights.check_architecture(model.architecture, model.name)
        return model

    architecture = weights.named_architecture()
    vocabulary = load_vocabulary(named_vocabulary(weights) or DEFAULT_VOCABULARY)
    vocabulary.require_t5_ids("Training")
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
