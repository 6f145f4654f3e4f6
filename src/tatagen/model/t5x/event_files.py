"""Reads the scalars that either engine logged for TensorBoard, without TensorFlow."""

import struct
from collections.abc import Iterator

from tatagen.files import PathLike
from tatagen.storage.bucket import Place, place

# An event file is a series of records: a length and its checksum, the event, and the event's checksum.
_RECORD_HEAD, _RECORD_TAIL_BYTES = struct.Struct("<Q4x"), 4


def logged_scalars(folder: PathLike, tag: str) -> dict[int, float]:
    """A tag's value by step, in order. What a killed run logged after its last checkpoint is left out."""
    path = place(folder)
    files = [file for file in path.iterdir() if "tfevents" in file.name] if path.is_dir() else []
    latest: dict[int, float] = {}
    for _, step, value in sorted(
        (one for file in files for one in _entries(file, tag)), key=lambda one: one[0]
    ):
        if value is None:
            latest = {earlier: kept for earlier, kept in latest.items() if earlier < step}
        else:
            latest[step] = value
    return dict(sorted(latest.items()))


def _entries(file: Place, tag: str) -> Iterator[tuple[float, int, float | None]]:
    """Yields each event's time, step and value, up to the record that a killed run left unfinished.

    A value of None marks the step at which a run started, or started again.
    """
    from google.protobuf.message import DecodeError  # type: ignore[import-untyped]
    from tensorboard.compat.proto.event_pb2 import Event, SessionLog
    from tensorboard.util.tensor_util import make_ndarray

    content, start = file.read_bytes(), 0
    while (body := start + _RECORD_HEAD.size) <= len(content):
        end = body + _RECORD_HEAD.unpack_from(content, start)[0]
        if end > len(content):
            return
        try:
            event = Event.FromString(content[body:end])
        except DecodeError:
            return
        if event.session_log.status == SessionLog.START:
            yield event.wall_time, event.step, None
        for one in event.summary.value:
            if one.tag == tag:
                value = make_ndarray(one.tensor).item() if one.HasField("tensor") else one.simple_value
                yield event.wall_time, event.step, value
        start = end + _RECORD_TAIL_BYTES
