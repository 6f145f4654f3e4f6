import os
import resource
import shutil
import signal
import subprocess
import sys

import numpy as np
import pytest

from tatagen.errors import InputError, StoppedError, TatagenError
from tatagen.model.t5x.event_files import logged_scalars
from tatagen.training import loop
from tatagen.training.checkpoints import Checkpoints
from tatagen.training.loop import Milestones, run_steps
from tatagen.training.packing import InputGroup, RowShape, make_batch
from tatagen.training.progress_file import Progress
from tatagen.training.recipe import Recipe
from tatagen.training.tensorboard_log import scalar_log
from tatagen.training.trainer import Trainer

from support import ONE_LAYER, largest_difference, noisy_params

BATCH = make_batch([[InputGroup((5, 6, 1), ((7, 8, 1),))]], RowShape(8, 8), num_rows=1)
POISONED = BATCH._replace(encoder_input_tokens=np.full((1, 8), 9, np.int32))


@pytest.fixture(scope="module")
def trainer():
    return Trainer(ONE_LAYER, Recipe(), steps=4)


@pytest.fixture
def state(trainer):
    params = noisy_params(ONE_LAYER)
    params["token_embedder"]["embedding"][9] = np.inf
    return trainer.initial_state(params)


@pytest.fixture
def checkpoints(tmp_path):
    return Checkpoints(tmp_path)


def run(trainer, state, checkpoints, batches, log_scalars=lambda step, values: None):
    milestones = Milestones(last=len(batches), evaluate=[2])
    options = {"milestones": milestones, "checkpoints": checkpoints, "log_scalars": log_scalars}
    return run_steps(trainer, state, Progress(), batches=iter(batches), dev_batches=[BATCH], **options)


def test_a_loss_that_is_not_finite_names_its_step_and_keeps_the_last_good_checkpoint(
    trainer, state, checkpoints
):
    with pytest.raises(TatagenError, match=r"not finite at step 3.*checkpoint of step 2 is kept"):
        run(trainer, state, checkpoints, [BATCH, BATCH, POISONED, BATCH])
    kept = checkpoints.restore(checkpoints.latest().step, trainer.abstract_state)
    assert np.isfinite(trainer.mean_loss(kept.params, [BATCH]))


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGINT, signal.SIGHUP])
def test_a_signal_saves_the_step_in_hand(trainer, state, checkpoints, number):
    before = signal.getsignal(number)
    if before == signal.SIG_IGN:
        pytest.skip("this process was started with the signal ignored")
    with pytest.raises(StoppedError, match="saved at step 1") as stopped:
        run(trainer, state, checkpoints, [BATCH] * 4, lambda step, values: os.kill(os.getpid(), number))
    assert stopped.value.exit_status == 128 + number
    assert checkpoints.latest() == Progress(step=1)
    assert signal.getsignal(number) == before


def test_a_failure_while_measuring_loses_no_step_and_the_measure_is_made_on_resuming(
    trainer, state, checkpoints, monkeypatch
):
    with monkeypatch.context() as patch, pytest.raises(ZeroDivisionError):
        patch.setattr(trainer, "mean_loss", lambda params, batches: 1 / 0)
        run(trainer, state, checkpoints, [BATCH] * 3)
    assert checkpoints.latest() == Progress(step=2)
    options = {
        "milestones": Milestones(last=3, evaluate=[2]),
        "checkpoints": checkpoints,
        "log_scalars": print,
    }
    restored = checkpoints.restore(2, trainer.abstract_state)
    done = run_steps(
        trainer, restored, Progress(step=2), batches=iter([BATCH]), dev_batches=[BATCH], **options
    )
    assert [step for step, _ in done.dev_losses] == [2, 3]


def test_a_dev_loss_that_is_not_finite_spares_the_checkpoint_that_was_resumed(trainer, state, checkpoints):
    checkpoints.save(state, Progress(step=2))
    options = {"milestones": Milestones(last=2), "checkpoints": checkpoints, "log_scalars": print}
    with pytest.raises(TatagenError, match="checkpoint of step 2 is kept"):
        run_steps(trainer, state, Progress(step=2), batches=iter([]), dev_batches=[POISONED], **options)


def test_steps_that_a_killed_run_logged_after_its_checkpoint_are_forgotten(tmp_path):
    for first, last in ((1, 5), (3, 3)):
        with scalar_log(tmp_path, first) as log:
            for step in range(first, last + 1):
                log(step, {"loss": first})
    assert logged_scalars(tmp_path, "loss") == {1: 1, 2: 1, 3: 3}


def test_a_long_stretch_without_a_milestone_is_saved_by_the_clock(trainer, state, checkpoints, monkeypatch):
    monkeypatch.setattr(loop, "_SECONDS_BETWEEN_SAVES", 0)
    with pytest.raises(TatagenError, match="checkpoint of step 1 is kept"):
        run(trainer, state, checkpoints, [BATCH, POISONED])


def test_only_the_best_and_the_latest_are_kept(state, checkpoints, tmp_path):
    history = ((1, 3.0), (2, 2.0), (3, 2.5), (4, 2.6))
    for step in range(1, 5):
        checkpoints.save(state, Progress(step=step, dev_losses=history[: step - 1]))
        checkpoints.settle(Progress(step=step, dev_losses=history[:step]))
    assert checkpoints.latest().best == (2, 2.0)
    assert {folder.name: sorted(os.listdir(folder)) for folder in tmp_path.iterdir()} == {
        "checkpoint_2": ["params", "progress.json"],
        "checkpoint_4": ["optimizer", "params", "progress.json"],
    }


def test_partial_folders_are_ignored_and_cleared(state, checkpoints, tmp_path):
    checkpoints.save(state, Progress(step=1))
    shutil.copytree(checkpoints.path(1), tmp_path / ".checkpoint_2.0a0a0a0a.partial")
    shutil.copytree(checkpoints.path(1) / "params", checkpoints.path(3) / "params")
    (checkpoints.path(3) / "UNFINISHED").touch()
    assert checkpoints.latest().step == 1
    checkpoints.save(state, Progress(step=3))
    assert sorted(os.listdir(tmp_path)) == ["checkpoint_1", "checkpoint_3"]


def test_a_save_that_runs_out_of_room_is_reported_and_loses_nothing(trainer, checkpoints, tmp_path):
    state = trainer.initial_state(noisy_params(ONE_LAYER))
    checkpoints.save(state, Progress(step=1))
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, limits[1]))
    try:
        with pytest.raises(TatagenError, match=r"Could not write .*checkpoint_2"):
            checkpoints.save(state, Progress(step=2))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert checkpoints.latest().step == 1
    assert largest_difference(checkpoints.restore(1, trainer.abstract_state), state) == 0


def test_a_full_disk_prints_no_traceback(tmp_path):
    program = """
import jax, pathlib, resource
from tatagen.errors import TatagenError
from tatagen.training.checkpoints import Checkpoints, Progress, TrainState
arrays = {str(number): jax.numpy.full((300, 300), number + 1.0) for number in range(8)}
resource.setrlimit(resource.RLIMIT_FSIZE, (30_000, 30_000))
try:
    Checkpoints(pathlib.Path()).save(TrainState(arrays, arrays), Progress(step=1))
except TatagenError as error:
    print(error)
"""
    done = subprocess.run([sys.executable, "-c", program], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.startswith("Could not write") and "Traceback" not in done.stderr, done.stderr


def test_a_damaged_checkpoint_without_checksums_is_named(trainer, state, checkpoints):
    checkpoints.save(state, Progress(step=1))
    largest = max((checkpoints.path(1) / "params").rglob("*"), key=lambda path: path.stat().st_size)
    largest.write_bytes(largest.read_bytes()[:100])
    (checkpoints.path(1) / "params" / "tatagen_checksums.json").unlink()
    with pytest.raises(InputError, match="checkpoint_1/params cannot be read"):
        checkpoints.restore(1, trainer.abstract_state)
