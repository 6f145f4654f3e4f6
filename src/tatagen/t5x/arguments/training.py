"""The arguments of `t5x.train`, for t5x_configs/finetune.gin. Both engines train on the same batches."""

import dataclasses
import functools
import json
import logging
from collections.abc import Callable
from typing import Any

import gin
import jax

from tatagen.errors import InputError, require
from tatagen.experiment.config import Experiment
from tatagen.experiment.diagnosis import library_versions
from tatagen.experiment.engines import note_for_t5x_training, t5x_period
from tatagen.experiment.resumption import check_same_data, check_same_settings
from tatagen.experiment.stata import inherit_tables
from tatagen.experiment.training_data import Examples, make_schedule, read_training_examples
from tatagen.files import parse_versioned
from tatagen.metrics.stata.card import CARD_FILE
from tatagen.model.regression_token import regression_token
from tatagen.model.t5x.folder import RECORD_FILE, ModelRecord, read_record
from tatagen.storage.bucket import Place, place, write_anywhere
from tatagen.storage.checksums import write_checksums
from tatagen.t5x.arguments import job as t5x_job
from tatagen.t5x.arguments.start import Start, find_start, t5x_start
from tatagen.t5x.batches import DevBatches, TrainingBatches, empty_part, host_part
from tatagen.t5x.checkpoints import latest_step, remove_unfinished
from tatagen.t5x.model import T5XModel
from tatagen.t5x.optimizer import Optimizer
from tatagen.t5x.partitioner import Partitioner
from tatagen.t5x.training import Initializer
from tatagen.training.loss import CrossEntropy, Objective, Regression
from tatagen.training.optimizers import learning_rates, make_optimizer
from tatagen.training.schedule import Schedule, evaluation_batches
from tatagen.training.streaming import StreamedSchedule

_log = logging.getLogger(__name__)
_ORIGIN_FILE, _ORIGIN_VERSION = "tatagen_origin.json", 1


@dataclasses.dataclass(frozen=True, kw_only=True)
class _Run:
    experiment: Experiment
    folder: Place
    start: Start
    first_step: int
    steps_done: int
    examples: Examples
    schedule: Schedule | StreamedSchedule

    @property
    def objective(self) -> Objective:
        start = self.start
        is_stata = self.examples.card is not None
        return (
            Regression(regression_token(start.vocabulary, start.architecture)) if is_stata else CrossEntropy()
        )


def model_dir() -> str:
    """Orbax needs it to be absolute."""
    return str(
        place(t5x_job.required(t5x_job.experiment().folders.model_dir, "MODEL_DIR", "runs/first")).resolve()
    )


def model() -> T5XModel:
    run = _run()
    recipe = run.experiment.recipe
    return T5XModel(
        recipe.network(run.start.architecture),
        run.start.vocabulary,
        objective=run.objective,
        decoding=run.experiment.decoding,
        dropout_rate=recipe.dropout_rate,
        optimizer_def=Optimizer(make_optimizer(recipe, run.schedule.steps)),
    )


def total_steps() -> int:
    """T5X counts the steps of pre-training too."""
    return _run().first_step + _run().schedule.steps


def period() -> int:
    return t5x_period(_run().experiment, _run().schedule.epoch_ends)


def partitioner() -> Partitioner:
    return t5x_job.partitioner(_run().start.architecture, _run().experiment.recipe, trains=True)


def rows() -> int:
    return t5x_job.experiment().recipe.rows_for(partitioner().data_mesh_size)


def dev_metric() -> str:
    return f"training_eval/{t5x_job.experiment().data.mixture_or_task_name}/loss"


def learning_rate() -> Callable[[Any], Any]:
    """For T5X's logs. The optimiser follows the same schedule by its own count."""
    run = _run()
    schedule = learning_rates(run.experiment.recipe, run.schedule.steps)
    return lambda step: schedule(step - run.first_step)


def initializer(**options: Any) -> Initializer:
    run = _run()
    resets = run.experiment.recipe.reset_logit and run.examples.card
    token = regression_token(run.start.vocabulary, run.start.architecture) if resets else None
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
    batches = evaluation_batches(run.examples.dev, run.experiment.data.task_feature_lengths["inputs"], size)
    parts = [host_part(batch, size, shard, shards) for batch in batches]
    return {run.experiment.data.mixture_or_task_name: DevBatches(parts)} if parts else {}


def _run() -> _Run:
    return _prepare(gin.config_str())


@functools.lru_cache(maxsize=1)
def _prepare(config: str) -> _Run:
    """Gin calls for each argument in turn, and one configuration is prepared once."""
    experiment, folder = t5x_job.experiment(), place(model_dir()).resolve()
    recipe, weights = experiment.recipe, experiment.weights
    if any((folder / name).exists() for name in ("run.json", "checkpoints", "config.json")):
        raise InputError(
            f"MODEL_DIR {folder} holds a run of the built-in engine, or a model. Name a new one."
        )
    if (folder / _ORIGIN_FILE).exists():
        remove_unfinished(folder)
    saved = latest_step(folder)
    if saved is None:
        start = find_start(weights.initial_checkpoint_path, weights)
    else:
        origin = _read_origin(folder, experiment)
        start = t5x_start(str(folder / f"checkpoint_{saved}"), weights)
    t5x_job.partitioner(start.architecture, recipe, trains=True)  # Its refusals come before the slow reading.
    began_with = None if saved is None else origin["examples_sha256"]
    examples = read_training_examples(experiment, start.vocabulary, began_with)
    if examples.card:
        one = recipe.num_microbatches == 1
        require(
            one, "NUM_MICROBATCHES", recipe.num_microbatches, "1 for StATA under T5X, whose RMSE is no sum"
        )
    if saved is not None:
        check_same_data(folder, origin["examples_sha256"], origin["data_files_sha256"], examples)

    schedule = make_schedule(experiment, examples)
    first_step = start.step if saved is None else origin["first_step"]
    _log.info("%s, which T5X counts from %d.", schedule.summary, first_step)
    note_for_t5x_training(experiment, schedule.epoch_ends)
    return _Run(
        experiment=experiment,
        folder=folder,
        start=start,
        first_step=first_step,
        steps_done=0 if saved is None else saved - first_step,
        examples=examples,
        schedule=schedule,
    )


def _read_origin(folder: Place, experiment: Experiment) -> dict[str, Any]:
    path, record = folder / _ORIGIN_FILE, read_record(folder)
    if record is None or not path.exists():
        raise InputError(
            f"MODEL_DIR {folder} has checkpoints that these gin files did not train. "
            "Name a new folder, and give that one as INITIAL_CHECKPOINT_PATH."
        )
    check_same_settings(folder, record.macros, experiment.macros)

    def origin(**stored: Any) -> dict[str, Any]:
        return {name: stored[name] for name in ("first_step", "examples_sha256", "data_files_sha256")}

    return parse_versioned(path.read_bytes(), path, _ORIGIN_VERSION, origin, "Copy the folder again, whole.")


def _write_records(run: _Run) -> None:
    """With these beside its checkpoints, the folder is all that tatagen's own commands need."""
    if jax.process_index() != 0:
        return
    origin = {
        "format_version": _ORIGIN_VERSION,
        "first_step": run.first_step,
        "examples_sha256": run.examples.sha256,
        "data_files_sha256": run.examples.files_sha256,
        "library_versions": library_versions(),
    }
    macros = {name: value for name, value in run.experiment.macros.items() if name != "MODEL_DIR"}
    write_anywhere(run.folder / _ORIGIN_FILE, json.dumps(origin, indent=2).encode())
    write_anywhere(run.folder / RECORD_FILE, ModelRecord(run.start.architecture, macros).to_json().encode())
    for name, content in run.start.vocabulary.files().items():
        write_anywhere(run.folder / name, content)
    write_checksums(run.folder, run.start.vocabulary.files())
    # A run that goes on keeps its card, and with it any calibration.
    if run.examples.card and not run.steps_done:
        card = inherit_tables(run.examples.card, run.experiment.weights.initial_checkpoint_path)
        write_anywhere(run.folder / CARD_FILE, card.to_text().encode())
