"""Where each window of a streamed run begins, so that resuming need not read the corpus from its start."""

import dataclasses
import json
import re
from typing import NamedTuple

import jax
from etils import epath

from tatagen.storage.bucket import write_anywhere
from tatagen.storage.versions import StoredFormat

FOLDER_NAME = "data_positions"
_FORMAT = StoredFormat(version=1, remedy="Delete it.")
_NAME = re.compile(r"(\d+)\.json")


class Cursor(NamedTuple):
    """How many parts of a corpus have been finished, over all laps, and how many examples of the next."""

    part: int = 0
    offset: int = 0


@dataclasses.dataclass(frozen=True, kw_only=True)
class Bookmark:
    """The start of a window: the steps before it, each task's cursor, and the checksum of its examples."""

    step: int
    window: int
    cursors: tuple[Cursor, ...]
    sha256: str = ""


class Bookmarks:
    """A run's stored bookmarks. Without them it resumes just as exactly, but more slowly."""

    def __init__(self, model_dir: epath.Path) -> None:
        self.model_dir, self._folder = model_dir, model_dir / FOLDER_NAME

    def rewind(self, steps_done: int) -> Bookmark | None:
        """The last bookmark that these steps passed. Later ones may be of an unsaved start, so they go."""
        paths = self._folder.iterdir() if self._folder.exists() else ()
        steps = {int(match[1]): path for path in paths if (match := _NAME.fullmatch(path.name))}
        if jax.process_index() == 0:
            for path in (path for step, path in steps.items() if step >= steps_done):
                path.unlink()
        if (last := max((step for step in steps if step < steps_done), default=None)) is None:
            return None
        return _FORMAT.load(steps[last].read_bytes(), steps[last], Bookmark)

    def add(self, bookmark: Bookmark) -> None:
        if jax.process_index() == 0:
            content = json.dumps(_FORMAT.stamp(**dataclasses.asdict(bookmark)))
            write_anywhere(self._folder / f"{bookmark.step}.json", content.encode())
