"""The arguments of `t5x.train`, for t5x_configs/finetune.gin. Both engines train on the same batches."""

import dataclasses
import functools
import json
import logging
from collections.abc import Callable, Mapping
from typing import Any

import gin
import jax

from tatagen.errors import InputError, require
from tatagen.experiment.config import Experiment
from tatagen.experiment.dev_texts import DevTexts
from tatagen.experiment.diagnosis import library_versions
from tatagen.experiment.engines import note_for_t5x_training, t5x_period
from tatagen.experiment.resumption import check_same_data, check_same_settings
from tatagen.experiment.splits import with_input_form
from tatagen.experiment.stata import inherit_tables
from tatagen.experiment.training_data import Examples, make_schedule, read_training_examples
from tatagen.metrics.stata.card import CARD_FILE
from tatagen.model.t5x.folder import MERIT_TAG, RECORD_FILE, ModelRecord, read_record
from tatagen.storage.bucket import Place, place, write_anywhere
from tatagen.storage.checksums import write_checksums
from tatagen.storage.versions import StoredFormat
from tatagen.t5x.arguments import job
from tatagen.t5x.arguments.start import Start, find_start, t5x_start
from tatagen.t5x.batches import DevBatches, TrainingBatches, empty_part, host_part
from tatagen.t5x.checkpoints import latest_step, remove_unfinished
from tatagen.t5x.dev_decoding import DevDecoder
from tatagen.t5x.model import T5XModel
from tatagen.t5x.optimizer import Optimizer
from tatagen.t5x.partitioner import Partitioner
from tatagen.t5x.training import Initializer
from tatagen.tasks.settings import gin_value
from tatagen.training.loss import Objective, Regression, objective_of
from tatagen.training.optimizers import learning_rates, make_optimizer
from tatagen.training.recipe import LOSS
from tatagen.training.schedule import Schedule, evaluation_batches
from tatagen.training.streaming import StreamedSchedule
from tatagen.writing.constraints import Guidance

_log = logging.getLogger(__name__)
_ORIGIN_FILE = "tatagen_origin.json"
_ORIGIN_FORMAT = StoredFormat(version=1, remedy="Copy the folder again, whole.")


@dataclasses.dataclass(frozen=True)
class _Origin:
    first_step: int
    examples_sha256: str
    data_files_sha256: dict[str, str]


@dataclasses.dataclass(frozen=True, kw_only=True)
class _Run:
    experiment: Experiment
    folder: Place
    start: Start
    first_step: int
    steps_done: int
    examples: Examples
    schedule: Schedule | StreamedSchedule
    objective: Objective
    dev_decoder: DevDecoder | None


def model_dir() -> str:
    """`MODEL_DIR` as an absolute path, which Orbax needs."""
    return str(place(job.required("MODEL_DIR", "runs/first")).resolve())


def model() -> T5XModel:
    run = _run()
    recipe = run.experiment.recipe
    return T5XModel(
        recipe.network(run.start.architecture, partitioner().mesh),
        run.start.vocabulary,
        objective=run.objective,
        decoding=run.experiment.decoding,
        dropout_rate=recipe.dropout_rate,
        optimizer_def=Optimizer(make_optimizer(recipe, run.schedule.steps)),
    )


def total_steps() -> int:
    """The step at which to stop, with the steps of pre-training, which T5X counts too."""
    return _run().first_step + _run().schedule.steps


def period() -> int:
    return t5x_period(_run().experiment, _run().schedule.epoch_ends)


def partitioner() -> Partitioner:
    return job.partitioner(_run().start.architecture, _run().experiment.recipe, trains=True)


def rows() -> int:
    return job.experiment().recipe.rows_for(partitioner().data_mesh_size)


def dev_metric() -> str:
    """The logged figure by which T5X keeps a checkpoint."""
    experiment = job.experiment()
    tag = LOSS if experiment.recipe.best_metric == LOSS else MERIT_TAG
    return f"training_eval/{experiment.data.mixture_or_task_name}/{tag}"


def dev_metric_mode() -> str:
    return "min" if job.experiment().recipe.best_metric == LOSS else "max"


def dev_decoder() -> DevDecoder | None:
    return _run().dev_decoder


def learning_rate() -> Callable[[Any], Any]:
    """The rate at each step, for T5X's logs. The optimiser follows the same schedule by its own count."""
    run = _run()
    schedule = learning_rates(run.experiment.recipe, run.schedule.steps)
    return lambda step: schedule(step - run.first_step)


def initializer(**options: Any) -> Initializer:
    run = _run()
    resets, objective = run.experiment.recipe.reset_logit, run.objective
    token = objective.token if resets and isinstance(objective, Regression) else None
    return Initializer(checkpoint=run.start.checkpoint, reset_token=token, **options)


def training_batches(config: Any, shard: int, shards: int, feature_converter: Any) -> TrainingBatches:
    run = _run()
    _write_records(run)
    if config.batch_size != (wanted := run.experiment.recipe.batch_size):
        _log.warning("A BATCH_SIZE of %d leaves some devices idle. Set it to %d.", wanted, config.batch_size)
    batches = run.schedule.batches(run.steps_done, one_shape=True)
    parts = (host_part(batch, config.batch_size, shard, shards) for batch in batches)
    return TrainingBatches(parts, empty_part(run.schedule.largest_shape, config.batch_size // shards))


def dev_batches(
    config: Any, shard: int, shards: int, steps: int, feature_converter: Any
) -> dict[str, DevBatches]:
    run = _run()
    size = config.batch_size // run.experiment.recipe.num_microbatches
    batches = evaluation_batches(run.examples.dev, run.experiment.data.row_room["inputs"], size)
    parts = [host_part(batch, size, shard, shards) for batch in batches]
    return {run.experiment.data.mixture_or_task_name: DevBatches(parts)} if parts else {}


def _run() -> _Run:
    return _prepare(gin.config_str())


@functools.lru_cache(maxsize=1)
def _prepare(config: str) -> _Run:
    """Checks and reads all that a configuration's run needs, once, though gin asks for each argument."""
    experiment, folder = job.experiment(), place(model_dir())
    recipe, weights = experiment.recipe, experiment.weights
    if any((folder / name).exists() for name in ("run.json", "checkpoints", "config.json")):
        raise InputError(
            f"MODEL_DIR {folder} holds a run of the built-in engine, or a model. Name a new one."
        )
    if (folder / _ORIGIN_FILE).exists():
        remove_unfinished(folder)
    saved = latest_step(folder)
    stored = None if saved is None else _stored_macros(folder)
    experiment, origin = with_input_form(experiment, stored), None
    if stored is not None:
        check_same_settings(folder, stored, experiment.macros)
        origin = _ORIGIN_FORMAT.load((folder / _ORIGIN_FILE).read_bytes(), folder / _ORIGIN_FILE, _Origin)
    start = (
        t5x_start(str(folder / f"checkpoint_{saved}"), weights)
        if origin
        else find_start(weights.initial_checkpoint_path, weights)
    )
    job.partitioner(start.architecture, recipe, trains=True)  # Its refusals come before the slow reading.
    examples = read_training_examples(
        experiment, start.vocabulary, origin.examples_sha256 if origin else None
    )
    if examples.card:
        one = recipe.num_microbatches == 1
        require(
            one, "NUM_MICROBATCHES", recipe.num_microbatches, "1 for StATA under T5X, whose RMSE is no sum"
        )
    if origin:
        check_same_data(folder, origin.examples_sha256, origin.data_files_sha256, examples)

    schedule = make_schedule(experiment, examples)
    first_step = origin.first_step if origin else start.step
    _log.info("%s, which T5X counts from %d.", schedule.summary, first_step)
    note_for_t5x_training(experiment, schedule.epoch_ends)
    return _Run(
        experiment=experiment,
        folder=folder,
        start=start,
        first_step=first_step,
        steps_done=start.step - first_step,
        examples=examples,
        schedule=schedule,
        objective=objective_of(start.vocabulary, start.architecture, is_stata=bool(examples.card)),
        dev_decoder=_dev_decoder(experiment, start, examples, first_step),
    )


def _dev_decoder(
    experiment: Experiment, start: Start, examples: Examples, first_step: int
) -> DevDecoder | None:
    recipe, architecture, metrics = experiment.recipe, start.architecture, experiment.metrics
    if metrics.stata_scorer and "stata" in f"{metrics.eval_metrics} {recipe.best_metric}":
        # It may be a call in gin, which the experiment holds only as text.
        metrics = dataclasses.replace(metrics, stata_scorer=gin_value("%STATA_SCORER"))
    texts = DevTexts(dataclasses.replace(experiment, metrics=metrics), examples.dev_rows)
    if not texts.rows:
        return None
    kind, steps = experiment.blueprint_kind, experiment.data.plan_steps
    guidance = Guidance(start.vocabulary, architecture.vocab_size, texts.decoding, kind, steps)
    mesh = job.partitioner(architecture, recipe, trains=True)
    return DevDecoder(texts, recipe.network(architecture), guidance, mesh, first_step)


def _stored_macros(folder: Place) -> Mapping[str, Any]:
    """The settings of the run whose checkpoints are in the folder."""
    record = read_record(folder)
    if record is None or not (folder / _ORIGIN_FILE).exists():
        raise InputError(
            f"MODEL_DIR {folder} has checkpoints that these gin files did not train. "
            "Name a new folder, and give that one as INITIAL_CHECKPOINT_PATH."
        )
    return record.macros


def _write_records(run: _Run) -> None:
    """Writes the files that let tatagen's own commands open the folder without T5X."""
    if jax.process_index() != 0:
        return
    origin = _Origin(run.first_step, run.examples.sha256, run.examples.files_sha256)
    stored = _ORIGIN_FORMAT.stamp(**dataclasses.asdict(origin), library_versions=library_versions())
    write_anywhere(run.folder / _ORIGIN_FILE, json.dumps(stored, indent=2).encode())
    record = ModelRecord(run.start.architecture, run.experiment.portable_macros)
    write_anywhere(run.folder / RECORD_FILE, record.to_json().encode())
    for name, content in run.start.vocabulary.files().items():
        write_anywhere(run.folder / name, content)
    write_checksums(run.folder, run.start.vocabulary.files())
    # A run that goes on keeps its card, and with it any calibration.
    if run.examples.card and not run.steps_done:
        card = inherit_tables(run.examples.card, run.experiment.weights.initial_checkpoint_path)
        write_anywhere(run.folder / CARD_FILE, card.to_text().encode())
