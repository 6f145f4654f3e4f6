"""The training loop: update, watch the loss, measure the dev loss, save."""

import collections
import contextlib
import dataclasses
import logging
import math
import signal
import threading
import time
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from typing import NoReturn

from tatagen.errors import StoppedError, TatagenError
from tatagen.progress import progress as show_progress
from tatagen.training.checkpoints import Checkpoints, Progress
from tatagen.training.packing import Batch
from tatagen.training.trainer import Trainer, TrainState

_log = logging.getLogger(__name__)
_STEPS_AVERAGED = 10


@dataclasses.dataclass(frozen=True, kw_only=True)
class Milestones:
    """The last step measures and saves, whether or not it is listed."""

    last: int
    evaluate: Collection[int] = ()
    save: Collection[int] = ()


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
) -> Progress:
    """Trains on from `progress.step`. SIGTERM or Ctrl-C saves, then raises `StoppedError`."""
    recent: collections.deque[tuple[float, int, float]] = collections.deque(maxlen=_STEPS_AVERAGED)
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

            recent.append((scalars["train/loss"], references, time.monotonic() - started))
            losses, counts, seconds = map(sum, zip(*recent, strict=True))
            log_scalars(step, {**scalars, "train/references_per_second": references / recent[-1][2]})
            advance(1, f"loss {losses / len(recent):.3f}, {counts / seconds:.1f} references/s")

            evaluating = step in milestones.evaluate or batch is None
            if evaluating and dev_batches:
                loss = trainer.mean_loss(state.params, dev_batches)
                if not math.isfinite(loss):
                    _diverged("dev loss", step, checkpoints)
                progress = dataclasses.replace(progress, dev_losses=(*progress.dev_losses, (step, loss)))
                log_scalars(step, {"validation/loss": loss})
                _log.info("Dev loss %.4f at step %d%s", loss, step, " (best)" * (progress.best[0] == step))
            stopping = bool(received) and batch is not None
            if evaluating or stopping or step in milestones.save:
                checkpoints.save(state, progress)
            if stopping:
                raise StoppedError(
                    f"Stopped and saved at step {step}. The same command resumes.", received[0]
                )
    return progress


def _diverged(what: str, step: int, checkpoints: Checkpoints) -> NoReturn:
    saved = checkpoints.latest()
    kept = f"The checkpoint of step {saved.step} is kept" if saved else "No checkpoint had been saved"
    raise TatagenError(
        f"The {what} is not finite at step {step}, so the run has stopped. {kept}. "
        "Try a lower LEARNING_RATE, or GRADIENT_CLIP."
    )


@contextlib.contextmanager
def _signals() -> Iterator[list[int]]:
    """Notes a request to stop, so that the step can finish. A second Ctrl-C stops at once."""
    received: list[int] = []

    def note(number: int, frame: object) -> None:
        if number == signal.SIGINT and received:
            raise KeyboardInterrupt
        received.append(number)

    numbers = (signal.SIGTERM, signal.SIGINT) if threading.current_thread() is threading.main_thread() else ()
    previous = {number: signal.signal(number, note) for number in numbers}
    try:
        yield received
    finally:
        for number, handler in previous.items():
            signal.signal(number, handler)
