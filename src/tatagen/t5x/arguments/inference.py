"""The arguments of `t5x.eval` and `t5x.infer`, for the gin files of those runs."""

import dataclasses
import functools
import json
import logging
from collections.abc import Mapping, Sequence
from typing import Any

import jax

from tatagen.errors import InputError
from tatagen.experiment.config import load_experiment
from tatagen.experiment.engines import note_for_t5x_decoding
from tatagen.experiment.gin_macros import import_module
from tatagen.experiment.models import stored_macros
from tatagen.experiment.stata import RELEASED_STATA, find_card
from tatagen.facts.kinds import PLAIN_RELATIONS
from tatagen.inference.decoding import UNSELECTED, Output
from tatagen.metrics.held_out import check_held_out
from tatagen.metrics.scored_tables import join_to_tables
from tatagen.metrics.stata.card import CARD_FILE, Card, parse_card
from tatagen.model.t5x.folder import find_beside, read_record
from tatagen.storage.bucket import place, write_anywhere
from tatagen.storage.versions import StoredFormat
from tatagen.t5x.arguments import job
from tatagen.t5x.arguments.start import Start, find_start
from tatagen.t5x.checkpoints import is_orbax, restore_config
from tatagen.t5x.model import T5XModel
from tatagen.t5x.outputs import write_chunk
from tatagen.t5x.partitioner import Partitioner
from tatagen.tables import Example, Prediction
from tatagen.tasks.reading import (
    check_mixing,
    examples_checksum,
    input_forms,
    is_stata_task,
    tasks_with_split,
)
from tatagen.tasks.stata import texts_task
from tatagen.training.loss import objective_of
from tatagen.writing.constraints import Brief, Guidance
from tatagen.writing.selection import CandidateSelector

_log = logging.getLogger(__name__)
_SETTINGS_FILE = "tatagen_settings.json"
_SETTINGS_FORMAT = StoredFormat(version=1, remedy="Name a new INFER_OUTPUT_DIR.")
_PARTS = ("data", "decoding", "stata")
# These act only on training, or through the examples, whose checksum is compared.
_IDLE_DATA = ("input_form", "row_lengths", "mixed_data", "mixing_temperature")
# What `predictions_task` found must stand beside its scores.
_not_held_out: list[str | None] = [None]


def checkpoint() -> str:
    """`CHECKPOINT_PATH`, or else the best checkpoint in `MODEL_DIR`."""
    return str(_weights()[0].checkpoint)


def restore() -> Any:
    return restore_config(checkpoint())


def use_orbax() -> bool:
    return is_orbax(checkpoint())


def model() -> T5XModel:
    (start, card), experiment = _weights(), job.experiment()
    if is_stata_task(experiment.data.mixture_or_task_name) != (card is not None):
        raise InputError(
            f"{start.checkpoint} {'is' if card else 'is not'} a StATA model, so it cannot do "
            f"{experiment.data.mixture_or_task_name}. Give the mixture that it was trained on."
        )
    if experiment.decoding.draws_again or experiment.selects_by_stata:
        raise InputError(
            "T5X writes one output for each input, and cannot choose among several. Unset NUM_CANDIDATES, "
            "NUM_ROUNDS and SELECTOR, or give MODEL_DIR to `tatagen infer`, which can."
        )
    guidance = _guidance()
    return T5XModel(
        experiment.recipe.network(start.architecture),
        start.vocabulary,
        objective=objective_of(start.vocabulary, start.architecture, is_stata=bool(card)),
        decoding=experiment.decoding,
        rules=guidance.rules,
        guide_of=functools.cache(lambda row: Brief(guidance, row).guide()) if guidance.has_guides else None,
    )


def partitioner() -> Partitioner:
    return job.partitioner(_weights()[0].architecture, job.experiment().recipe, trains=False)


def rows() -> int:
    shards = partitioner().data_mesh_size
    return -(-job.experiment().decoding.decode_batch_size // shards) * shards


def mode() -> str:
    return "score" if _weights()[1] else "predict"


def tasks() -> str:
    """The task or mixture to decode, less the languages that the data lacks, on which T5X would fail."""
    _check_rows()
    data = job.experiment().data
    return tasks_with_split(data.mixture_or_task_name, data.split)


def predictions_task(predictions: str, tables: str | Sequence[str]) -> str:
    """A predictions file as a task for StATA to score."""
    (start, card), length = _weights(), job.experiment().data.task_feature_lengths["inputs"]
    card = card or Card()
    texts, examples = join_to_tables(predictions, [tables] if isinstance(tables, str) else tables)
    _not_held_out[:] = [check_held_out("StATA", card.exposure, examples)]
    return texts_task(texts, examples, card.variant, start.vocabulary, min(length, card.max_inputs))


def _check_rows() -> None:
    """Refuses rows in another form than the model reads, or a scorer's training tables as its test rows."""
    (start, card), experiment = _weights(), job.experiment()
    name, trained = experiment.data.mixture_or_task_name, _trained_form(start)
    check_mixing(name, experiment.data.split, experiment.macros)
    if (others := input_forms(name, experiment.macros) - {trained}) and trained:
        raise InputError(
            f"{_source()} was trained with INPUT_FORM = {trained!r}, and {name} was registered with "
            f"input_form={others.pop()!r}. Register it without one."
        )
    if card is None:
        return
    if not experiment.data.mixture_or_task_name.endswith(f"stata_{card.variant}"):
        raise InputError(f"{checkpoint()} is a stata_{card.variant} model. Give that file in gin/mixtures/.")
    if card.selection and card.selection.stata_split != experiment.stata.stata_split:
        raise InputError(
            f"{checkpoint()} was trained with STATA_SPLIT = {card.selection.stata_split!r}. Set it so."
        )


def eval_tasks() -> str:
    _check_rows()
    return job.experiment().data.mixture_or_task_name


def eval_output_dir() -> str:
    return str(place(job.required("EVAL_OUTPUT_DIR", "out")).resolve())


def infer_output_dir(config: Any) -> str:
    """The output folder, unless other settings filled it. T5X would skip the tasks that it already has."""
    experiment, folder = job.experiment(), place(job.required("INFER_OUTPUT_DIR", "out")).resolve()
    settings: dict[str, Any] = {
        "checkpoint": checkpoint(),
        **{part: dataclasses.asdict(getattr(experiment, part)) for part in _PARTS},
        "examples": examples_checksum(config.mixture_or_task_name, config.split, config.task_feature_lengths),
    }
    settings["decoding"]["decode_batch_size"] = 1  # No output depends on it.
    path = folder / _SETTINGS_FILE
    if path.exists() and not _SETTINGS_FORMAT.parse(
        path.read_bytes(), path, functools.partial(_agrees, settings)
    ):
        raise InputError(
            f"{folder} holds the outputs of another checkpoint, other data or other settings. Name a new one."
        )
    if jax.process_index() == 0:
        write_anywhere(path, json.dumps(_SETTINGS_FORMAT.stamp(**settings), indent=2).encode())
    return str(folder)


def _agrees(settings: dict[str, Any], **stored: Any) -> bool:
    """Whether a folder's settings are these. One that is newer than the folder counts as its default."""
    defaults = load_experiment()
    stored |= {part: dataclasses.asdict(getattr(defaults, part)) | stored[part] for part in _PARTS}
    start, card = _weights()
    # A run's own steps are offered, whatever is set here.
    idle = (*_IDLE_DATA, *["plan_steps"] * bool(_macros(str(start.checkpoint), _source())))
    stored["data"] |= {name: settings["data"][name] for name in idle}
    stored["decoding"] |= {
        name.lower(): settings["decoding"][name.lower()]
        for name, off in UNSELECTED.items()
        if stored["decoding"][name.lower()] == off
    }
    if not card:
        stored["stata"] = settings["stata"]  # A model that writes text reads none of these.
    return stored == settings


def write(*arguments: Any) -> None:
    guidance = _guidance()
    decoding = guidance.decoding.for_kind(guidance.kind)
    selector = CandidateSelector(decoding) if decoding.grammar_fallback else None

    def predict(example: Example, output: Output) -> Prediction:
        brief = Brief(guidance, example)
        return (
            selector.settle(brief, output).prediction
            if selector and example.table.grid
            else brief.prediction(output)
        )

    write_chunk(
        *arguments,
        vocabulary=guidance.vocabulary,
        predict=predict,
        not_held_out=_not_held_out[0],
    )


def _guidance() -> Guidance:
    start, experiment = _weights()[0], job.experiment()
    rows, macros = start.architecture.vocab_size, _macros(str(start.checkpoint), _source())
    steps = macros.get("PLAN_STEPS", PLAIN_RELATIONS) if macros else experiment.data.plan_steps
    return Guidance(start.vocabulary, rows, experiment.decoding, experiment.blueprint_kind, steps)


def _source() -> str:
    return job.experiment().weights.checkpoint_path or job.required("MODEL_DIR", "runs/first")


@functools.lru_cache(maxsize=1)
def _macros(checkpoint: str, source: str) -> Mapping[str, Any]:
    """The settings that the weights were trained with, if any were stored."""
    record = read_record(checkpoint)
    # The copy that is converted for T5X has a record too, but none of its source's macros.
    return record.macros if record and record.macros else stored_macros(source)


def _trained_form(start: Start) -> str | None:
    """The `INPUT_FORM` that the weights read, if they are a run's. Runs stored none while there was one."""
    macros = _macros(str(start.checkpoint), _source())
    return macros.get("INPUT_FORM") or "tata" if macros else None


def _weights() -> tuple[Start, Card | None]:
    # Macros are bound below, which must not make the weights load again.
    found = _find(_source(), str(job.experiment().weights.architecture))
    job.set_macro("TATAGEN_VOCAB", str(found[0].vocabulary.path))
    if form := _trained_form(found[0]):
        job.set_macro("INPUT_FORM", form)
    return found


@functools.lru_cache(maxsize=1)
def _find(source: str, architecture: str) -> tuple[Start, Card | None]:
    experiment = job.experiment()
    if module := experiment.data.mixture_or_task_module:
        import_module(module, "MIXTURE_OR_TASK_MODULE")
    start = find_start(source, experiment.weights)
    _log.info("Using the weights in %s.", start.checkpoint)
    macros = _macros(str(start.checkpoint), source)
    note_for_t5x_decoding(experiment, macros)
    trained = macros.get("MISSING_REFERENCES")
    if trained not in (None, experiment.data.missing_references):
        raise InputError(f"{source} was trained with MISSING_REFERENCES = {trained!r}. Set that here too.")
    if (form := _trained_form(start)) and experiment.data.input_form not in (None, form):
        raise InputError(f"{source} was trained with INPUT_FORM = {form!r}, and reads no other. Unset it.")
    if path := find_beside(str(start.checkpoint), CARD_FILE) or find_card(source):
        return start, parse_card(path.read_bytes(), str(path))
    return start, Card() if source == RELEASED_STATA else None
