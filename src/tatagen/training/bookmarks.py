"""Where each window of a streamed run begins, so that resuming need not read the corpus from its start."""

import dataclasses
import json
import re
from typing import Any, NamedTuple

import jax
from etils import epath

from tatagen.files import parse_versioned
from tatagen.storage.bucket import write_anywhere

FOLDER_NAME = "data_positions"
_FORMAT_VERSION = 1
_NAME = re.compile(r"(\d+)\.json")


class Cursor(NamedTuple):
    """How many parts of a corpus have been finished, over all laps, and how many examples of the next."""

    part: int = 0
    offset: int = 0


@dataclasses.dataclass(frozen=True, kw_only=True)
class Bookmark:
    """`step` is the number of steps before the window, and `sha256` is of the window's examples."""

    step: int
    window: int
    cursors: tuple[Cursor, ...]
    sha256: str = ""


class Bookmarks:
    """They follow from the data and the settings. Without them a run resumes as exactly, but more slowly."""

    def __init__(self, model_dir: epath.Path) -> None:
        self.model_dir, self._folder = model_dir, model_dir / FOLDER_NAME

    def rewind(self, steps_done: int) -> Bookmark | None:
        """The last one that these steps passed. Later ones may be of a start that never saved, so they go."""
        paths = self._folder.iterdir() if self._folder.exists() else ()
        steps = {int(match[1]): path for path in paths if (match := _NAME.fullmatch(path.name))}
        if jax.process_index() == 0:
            for path in (path for step, path in steps.items() if step >= steps_done):
                path.unlink()
        if (last := max((step for step in steps if step < steps_done), default=None)) is None:
            return None
        return parse_versioned(steps[last].read_bytes(), steps[last], _FORMAT_VERSION, _parse, "Delete it.")

    def add(self, bookmark: Bookmark) -> None:
        if jax.process_index() == 0:
            content = json.dumps({"format_version": _FORMAT_VERSION, **dataclasses.asdict(bookmark)})
            write_anywhere(self._folder / f"{bookmark.step}.json", content.encode())


def _parse(*, step: int, window: int, cursors: list[list[int]], sha256: str, **_: Any) -> Bookmark:
    return Bookmark(step=step, window=window, cursors=tuple(Cursor(*one) for one in cursors), sha256=sha256)
