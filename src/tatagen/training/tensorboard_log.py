"""Scalars for TensorBoard, written without TensorFlow."""

import contextlib
import os
import time
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path

from tensorboard.compat.proto import event_pb2, summary_pb2
from tensorboard.summary.writer.record_writer import RecordWriter


@contextlib.contextmanager
def scalar_log(folder: Path, first_step: int) -> Iterator[Callable[[int, Mapping[str, float]], None]]:
    """Yields a function that records a step's values, by name."""
    folder.mkdir(parents=True, exist_ok=True)
    with (folder / f"events.out.tfevents.{time.time():.6f}.{os.getpid()}").open("wb") as file:
        records = RecordWriter(file)

        def write(**fields: object) -> None:
            records.write(event_pb2.Event(wall_time=time.time(), **fields).SerializeToString())
            file.flush()

        def log(step: int, scalars: Mapping[str, float]) -> None:
            values = [summary_pb2.Summary.Value(tag=tag, simple_value=x) for tag, x in scalars.items()]
            write(step=step, summary=summary_pb2.Summary(value=values))

        write(file_version="brain.Event:2")
        # Tells TensorBoard to forget the steps that a killed run logged after its last checkpoint.
        write(step=first_step, session_log=event_pb2.SessionLog(status=event_pb2.SessionLog.START))
        yield log
