"""Finds the weights that a name means: a run, one of its checkpoints, a model folder or a hub model."""

import os
from pathlib import Path

from tatagen.errors import InputError
from tatagen.files import PathLike, is_remote
from tatagen.model.architecture import Architecture
from tatagen.model.huggingface import export_model, import_model
from tatagen.model.network import random_params
from tatagen.model.pretrained import Model, check_fit
from tatagen.model.vocabulary import DEFAULT_VOCABULARY, Vocabulary, load_vocabulary
from tatagen.training.run_folder import RunFolder
from tatagen.workflows.experiment import Weights


def convert(source: PathLike, destination: PathLike) -> None:
    """Exports weights as a Hugging Face folder, which Transformers loads.

    Args:
        source: A run folder (its best checkpoint), one of its checkpoints, a model folder or a hub name.
        destination: A new or empty folder.
    """
    export_model(load_model(source), destination)


def find_run(source: PathLike) -> RunFolder | None:
    """The run that this path is, or is a checkpoint of."""
    if is_remote(source):
        return None
    path = Path(source).expanduser()
    is_checkpoint = path.is_dir() and path.resolve().parent.name == "checkpoints"
    candidates = [path, path.resolve().parents[1]] if is_checkpoint else [path]
    return next((run for run in map(RunFolder, candidates) if run.exists()), None)


def load_model(source: PathLike) -> Model:
    run, path = find_run(source), Path(source).expanduser()
    return import_model(source) if run is None else run.model(None if run.path == path else path)


def initial_model(weights: Weights, seed: int) -> Model:
    """The pretrained model, which must agree with any architecture and vocabulary named, or a random one."""
    try:
        architecture = Architecture(**weights.architecture) if weights.architecture is not None else None
    except (TypeError, ValueError) as error:
        raise InputError(f"ARCHITECTURE is not valid: {error}. gin/models/ has examples.") from error
    if weights.initial_checkpoint_path:
        model = load_model(weights.initial_checkpoint_path)
        check_vocabulary(weights, model.vocabulary)
        if architecture and architecture != model.architecture:
            ours, theirs = vars(architecture), vars(model.architecture)
            differing = (
                f"{key} is {theirs[key]}, not {ours[key]}" for key in ours if ours[key] != theirs[key]
            )
            raise InputError(
                f"{model.name} does not have the ARCHITECTURE that is set: its {'; '.join(differing)}. "
                "Use the model's own file in gin/models/, or none."
            )
        return model

    if architecture is None:
        raise InputError(
            "Neither INITIAL_CHECKPOINT_PATH nor ARCHITECTURE is set. Use a file in gin/models/."
        )
    vocabulary = load_vocabulary(_named_vocabulary(weights) or DEFAULT_VOCABULARY)
    check_fit(vocabulary, architecture, "the ARCHITECTURE")
    params = random_params(architecture, seed)
    return Model(name="random weights", architecture=architecture, vocabulary=vocabulary, params=params)


def check_vocabulary(weights: Weights, own: Vocabulary) -> None:
    """Refuses a TATAGEN_VOCAB that is not the one that came with the weights."""
    name = _named_vocabulary(weights)
    if name and (named := load_vocabulary(name)) != own:
        raise InputError(
            f"TATAGEN_VOCAB names the vocabulary {named}, but the weights come with {own}. "
            "Unset TATAGEN_VOCAB, in gin and in the environment, to use theirs."
        )


def _named_vocabulary(weights: Weights) -> str | None:
    return weights.tatagen_vocab or os.environ.get("TATAGEN_VOCAB")
