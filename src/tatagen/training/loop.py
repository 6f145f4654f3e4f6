"""The training loop: update, watch the loss, measure the dev loss, save."""

import collections
import contextlib
import dataclasses
import logging
import math
import signal
import statistics
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NamedTuple, NoReturn

from tatagen.errors import StoppedError, TatagenError
from tatagen.model.architecture import Params
from tatagen.progress import progress as show_progress
from tatagen.training.checkpoints import Checkpoints
from tatagen.training.packing import Batch
from tatagen.training.progress_file import Progress
from tatagen.training.trainer import Trainer, TrainState

_log = logging.getLogger(__name__)
_STEPS_AVERAGED = 10
_SECONDS_BETWEEN_SAVES = 600


@dataclasses.dataclass(frozen=True, kw_only=True)
class Milestones:
    """The steps at which a run measures and saves. The last does both, whether or not it is listed."""

    last: int
    evaluate: Collection[int] = ()
    save: Collection[int] = ()


class DevReport(NamedTuple):
    """A model's texts about dev tables: their scores, a few of them, and their `Progress.merits`, if any."""

    scores: Mapping[str, float]
    samples: str
    merit: float | None


def run_steps(
    trainer: Trainer,
    state: TrainState,
    progress: Progress,
    *,
    batches: Iterator[Batch],
    dev_batches: Sequence[Batch],
    milestones: Milestones,
    checkpoints: Checkpoints,
    log_scalars: Callable[[int, Mapping[str, float]], None],
    flush_log: Callable[[], None] = lambda: None,
    log_text: Callable[[int, str, str], None] = lambda step, name, text: None,
    dev_report: Callable[[Params], DevReport] | None = None,
) -> Progress:
    """Trains on from `progress.step`. A signal to stop saves the run, then raises `StoppedError`."""
    resumed_at = progress.step

    def is_due(step: int) -> bool:
        return step in milestones.evaluate or step >= milestones.last

    def measured(state: TrainState, progress: Progress) -> Progress:
        """The progress with the dev loss of a step that is already saved, so that no fault here loses it."""
        if not dev_batches or progress.is_measured:
            return progress
        step, params = progress.step, trainer.stored(state).params
        loss = trainer.mean_loss(params, dev_batches)
        if not math.isfinite(loss):
            if step != resumed_at:  # That one may be all that the run has.
                checkpoints.discard(step)
            _diverged("dev loss", step, checkpoints)
        progress = dataclasses.replace(progress, dev_losses=(*progress.dev_losses, (step, loss)))
        report = dev_report(params) if dev_report else DevReport({}, "", None)
        if report.merit is not None:
            progress = dataclasses.replace(progress, merits=(*progress.merits, (step, report.merit)))
        log_scalars(step, {f"validation/{name}": x for name, x in {"loss": loss, **report.scores}.items()})
        if report.samples:
            log_text(step, "validation/samples", report.samples)
        flush_log()
        checkpoints.settle(progress)
        scores = "".join(f", {name} {value:.3f}" for name, value in report.scores.items())
        _log.info(
            "Dev loss %.4f at step %d%s%s",
            loss,
            step,
            scores,
            " (best checkpoint)" * (progress.best[0] == step),
        )
        return progress

    if progress.step and is_due(progress.step):
        progress = measured(state, progress)
    pace, last_save = _Pace(), time.monotonic()
    with _signals() as received, show_progress("Step", milestones.last, done=progress.step) as advance:
        batch = next(batches, None)
        while batch is not None:
            started, references = time.monotonic(), batch.num_references
            state, metrics = trainer.update(state, batch, progress.step)
            batch = next(batches, None)  # Made while the devices work.
            step = progress.step + 1
            progress = dataclasses.replace(progress, step=step)
            scalars = {f"train/{name}": float(value) for name, value in metrics._asdict().items()}
            if not all(map(math.isfinite, scalars.values())):
                _diverged("loss or its gradient", step, checkpoints)
            seconds = time.monotonic() - started
            log_scalars(step, {**scalars, "train/references_per_second": references / seconds})

            stopping, overdue = bool(received), time.monotonic() - last_save > _SECONDS_BETWEEN_SAVES
            if stopping or overdue or is_due(step) or step in milestones.save:
                flush_log()
                checkpoints.save(trainer.stored(state), progress)
                last_save = time.monotonic()
                if not (is_due(step) and dev_batches):
                    checkpoints.settle(progress)
            if stopping:
                raise StoppedError(
                    f"Stopped and saved at step {step}. The same command resumes.", received[0]
                )
            advance(1, pace.note(scalars["train/loss"], references, seconds))
            if is_due(step):
                progress = measured(state, progress)
    return progress


class _Pace:
    """The mean loss and speed of the last few steps."""

    def __init__(self) -> None:
        self._losses: collections.deque[float] = collections.deque(maxlen=_STEPS_AVERAGED)
        self._work: collections.deque[tuple[int, float]] = collections.deque(maxlen=_STEPS_AVERAGED)

    def note(self, loss: float, references: int, seconds: float) -> str:
        if self._losses:  # The first step's time is mostly compilation.
            self._work.append((references, seconds))
        self._losses.append(loss)
        note = f"loss {statistics.fmean(self._losses):.3f}"
        if not self._work:
            return note
        done, taken = map(sum, zip(*self._work, strict=True))
        return f"{note}, {done / taken:.1f} references/s"


def _diverged(what: str, step: int, checkpoints: Checkpoints) -> NoReturn:
    saved = checkpoints.latest()
    kept = f"The checkpoint of step {saved.step} is kept" if saved else "No checkpoint had been saved"
    raise TatagenError(
        f"The {what} is not finite at step {step}, so the run has stopped. {kept}. "
        "Try a lower LEARNING_RATE in a new MODEL_DIR; INITIAL_CHECKPOINT_PATH may name this run."
    )


@contextlib.contextmanager
def _signals() -> Iterator[list[int]]:
    """Notes a request to stop, so that the step can finish. A second Ctrl-C stops at once."""
    received: list[int] = []

    def note(number: int, frame: object) -> None:
        if number == signal.SIGINT and received:
            raise KeyboardInterrupt
        received.append(number)

    numbers = [signal.SIGTERM, signal.SIGINT, signal.SIGHUP]
    # Only the main thread may handle signals, and one that is ignored (under nohup, say) must stay so.
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [number for number in numbers if is_main and signal.getsignal(number) != signal.SIG_IGN]
    previous = {number: signal.signal(number, note) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
