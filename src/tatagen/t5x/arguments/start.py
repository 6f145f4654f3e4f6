"""The checkpoint, architecture and vocabulary that a model's name means under T5X."""

import dataclasses
import functools
import logging
import os
import re
from collections.abc import Callable

import filelock

from tatagen.errors import InputError, require
from tatagen.experiment.config import Weights, load_experiment
from tatagen.experiment.gin_macros import config_root
from tatagen.experiment.models import check_vocabulary, initial_model, named_vocabulary
from tatagen.files import is_remote, local_cache_folder
from tatagen.model.architecture import Architecture
from tatagen.model.hub import ModelFiles
from tatagen.model.pretrained import Model, check_fit, check_not_too_small
from tatagen.model.stored_vocabulary import load_anywhere
from tatagen.model.t5x.checkpoints import checkpoint_vocabulary, export_t5x
from tatagen.model.t5x.folder import best_checkpoint, find_beside, is_t5x_path, read_record
from tatagen.model.vocabulary import DEFAULT_VOCABULARY, MODEL_FILE, Vocabulary

_log = logging.getLogger(__name__)
_MT5 = re.compile(r"google/mt5-(small|base|large|xl|xxl)")
PUBLISHED = "gs://t5-data"


@dataclasses.dataclass(frozen=True, kw_only=True)
class Start:
    """The weights that T5X starts from. `checkpoint` is None for random ones."""

    checkpoint: str | None
    architecture: Architecture
    vocabulary: Vocabulary

    def __post_init__(self) -> None:
        self.vocabulary.require_t5_ids("T5X")
        check_fit(self.vocabulary, self.architecture, self.checkpoint or "the ARCHITECTURE")

    @property
    def step(self) -> int:
        """How many steps the weights have behind them: a million, for mT5."""
        if self.checkpoint is None:
            return 0
        if match := re.search(r"checkpoint_(\d+)/?$", self.checkpoint):
            return int(match[1])
        raise InputError(f"T5X reads a step from the name of {self.checkpoint}. Rename it checkpoint_<step>.")


def find_start(source: str | None, weights: Weights) -> Start:
    """The start that a name means. Weights in any format but T5X's are converted once, into the cache."""
    named = named_vocabulary(weights)
    if source is None:
        architecture = weights.named_architecture()
        return Start(
            checkpoint=None, architecture=architecture, vocabulary=load_anywhere(named or DEFAULT_VOCABULARY)
        )
    load = functools.partial(
        initial_model, dataclasses.replace(weights, initial_checkpoint_path=source), seed=0
    )
    if match := _MT5.fullmatch(source):
        origin = os.environ.get("TATAGEN_MT5_FROM") or "bucket"
        require(origin in ("bucket", "hub"), "TATAGEN_MT5_FROM", origin, "bucket or hub")
        if origin == "hub":
            # Named after the hub's commit, so that only the process that converts it loads the weights.
            commit = ModelFiles(source).first_of(["config.json"]).parent.name
            return t5x_start(_converted(f"mt5-{match[1]}-{commit}", load), weights)
        architecture = published_architecture(source)
        weights.check_architecture(architecture, source)
        vocabulary = load_anywhere(named or f"{PUBLISHED}/vocabs/mc4.250000.100extra/sentencepiece.model")
        if named:
            check_not_too_small(vocabulary, architecture, source)
        return Start(
            checkpoint=f"{PUBLISHED}/pretrained_models/t5x/mt5_{match[1]}/checkpoint_1000000",
            architecture=architecture,
            vocabulary=vocabulary,
        )
    if is_t5x_path(source):
        return t5x_start(best_checkpoint(source), weights)
    model = load()
    checkpoint = _converted(f"{model.checksum()[:24]}-{model.vocabulary.checksum[:8]}", lambda: model)
    return Start(checkpoint=checkpoint, architecture=model.architecture, vocabulary=model.vocabulary)


def t5x_start(checkpoint: str, weights: Weights) -> Start:
    record, beside = read_record(checkpoint), find_beside(checkpoint, MODEL_FILE)
    named = named_vocabulary(weights)
    if not (record or weights.architecture) or not (beside or named):
        raise InputError(
            f"{checkpoint} was not made by tatagen, so it names neither its architecture nor its vocabulary. "
            "Give its file in gin/models/, or ARCHITECTURE, and TATAGEN_VOCAB (for mT5, google/mt5-small)."
        )
    architecture = record.architecture if record else weights.named_architecture()
    weights.check_architecture(architecture, checkpoint)
    vocabulary = checkpoint_vocabulary(checkpoint, named, architecture)
    if beside and not (named and is_remote(named)):
        check_vocabulary(weights, vocabulary)
    return Start(checkpoint=checkpoint, architecture=architecture, vocabulary=vocabulary)


def _converted(name: str, load: Callable[[], Model]) -> str:
    """The path of a model's checkpoint in the cache. Every host makes its own copy, under the same name."""
    folder = local_cache_folder() / "t5x" / name
    folder.parent.mkdir(parents=True, exist_ok=True)
    with filelock.FileLock(folder.with_suffix(".lock")):
        if not folder.exists():
            model = load()
            _log.info("Converting %s for T5X, into %s.", model.name, folder)
            export_t5x(model, folder, legacy=True)
    return best_checkpoint(folder)


def published_architecture(name: str) -> Architecture:
    """The architecture of one of mT5's sizes, from its gin file."""
    return load_experiment(
        [config_root() / f"gin/models/mt5_{name.rpartition('-')[2]}.gin"]
    ).weights.named_architecture()
