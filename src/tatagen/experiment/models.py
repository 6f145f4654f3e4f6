"""Finds the weights that a name means: a run, a T5X checkpoint, a model folder or a hub model."""

import dataclasses
import os
from collections.abc import Iterable
from typing import Any

from tatagen.errors import InputError
from tatagen.experiment.caches import compilations
from tatagen.experiment.config import Weights
from tatagen.files import PathLike, is_remote
from tatagen.inputs_guard import spare_model
from tatagen.model.huggingface import check_importable, import_model
from tatagen.model.network import random_params
from tatagen.model.pretrained import Model, check_fit
from tatagen.model.stored_vocabulary import vocabulary_in
from tatagen.model.t5x.checkpoints import import_t5x
from tatagen.model.t5x.folder import is_t5x_path, read_record
from tatagen.model.vocabulary import DEFAULT_VOCABULARY, Vocabulary, load_vocabulary
from tatagen.storage.bucket import place
from tatagen.storage.folders import verified_folder
from tatagen.training.run_folder import RunFolder


def find_run(source: PathLike) -> RunFolder | None:
    """The run that this path is, or is a checkpoint of."""
    path = place(source)
    is_checkpoint = path.resolve().parent.name == "checkpoints" and path.is_dir()
    candidates = [path, path.resolve().parents[1]] if is_checkpoint else [path]
    return next((run for run in map(RunFolder, candidates) if run.exists()), None)


def load_model(source: PathLike, vocabulary: PathLike | None = None) -> Model:
    """The model that a name means. `vocabulary`, or else `TATAGEN_VOCAB`, serves a bare T5X checkpoint."""
    spare_model(source)
    compilations.start_if_wanted()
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


def check_models(sources: Iterable[PathLike | None]) -> None:
    """Refuses a model that is missing, or needs PyTorch where there is none. No weights are fetched.

    A source of None is not needed. Runs and T5X's checkpoints need nothing that may be missing.
    """
    for source in dict.fromkeys(filter(None, sources)):
        if not (is_remote(source) or find_run(source) or is_t5x_path(source)):
            check_importable(source)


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
