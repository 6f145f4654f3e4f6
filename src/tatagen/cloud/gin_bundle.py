"""Copies a job's gin files, with those that they include, into a folder for its workers."""

import dataclasses
import os
import re
from collections.abc import Sequence
from pathlib import Path

from tatagen.errors import InputError
from tatagen.experiment.gin_macros import config_root
from tatagen.files import PathLike, is_remote, local_path
from tatagen.tables import read_text

_INCLUDE = re.compile(r"""^include\s+['"](.+?)['"]""", re.MULTILINE)
_IMPORT = re.compile(r"^(?:import|from)\s+(\w+)", re.MULTILINE)


@dataclasses.dataclass
class GinBundle:
    folder: Path
    search_paths: Sequence[PathLike]
    imports: set[str] = dataclasses.field(default_factory=set)
    """The top-level packages that the files import."""
    absent: set[str] = dataclasses.field(default_factory=set)
    """The files that only the workers could have."""

    @property
    def has_t5x_files(self) -> bool:
        return bool(self.imports & {"t5x", "__main__"}) or any(map(_is_for_t5x, self.absent))

    def add(self, index: int, file: PathLike) -> str:
        """Adds the file that is given in this place, and returns the name by which the workers find it."""
        name, local = os.fspath(file), self._find_local(file)
        if local:
            name = name if _stays_inside(name) else f"{index}/{local.name}"
            self._copy(local, Path(name))
        elif (config_root() / name).is_file() or _is_for_t5x(name):
            self._note_packaged(name)
        else:
            raise InputError(f"There is no gin file {name}. Check the path, or --gin_search_paths.")
        return name

    def _copy(self, source: Path, name: Path) -> None:
        target = self.folder / name
        if target.exists():
            return
        text = read_text(source)
        target.parent.mkdir(parents=True, exist_ok=True)
        target.write_text(text, encoding="utf-8")
        self.imports.update(_IMPORT.findall(text))
        for included in _INCLUDE.findall(text):
            local, beside = self._find_local(included), source.parent / included
            if not local and ((config_root() / included).is_file() or not beside.is_file()):
                self._note_packaged(included)
            elif not _stays_inside(included):
                raise InputError(
                    f"{source} includes {included}, which the workers would not find. Name it by a path "
                    "inside the working folder or one of --gin_search_paths."
                )
            else:
                self._copy(local or beside, Path(included) if local else name.parent / included)

    def _note_packaged(self, name: str) -> None:
        """Notes a file that is not copied, since workers have their own packaged files and T5X's."""
        if (path := config_root() / name).is_file():
            self.imports.update(_IMPORT.findall(read_text(path)))
        else:
            self.absent.add(name)

    def _find_local(self, file: PathLike) -> Path | None:
        places = (Path(root, local_path(file)) for root in (".", *self.search_paths))
        return next((path for path in places if path.is_file()), None)


def _is_for_t5x(name: str) -> bool:
    """Whether a file is one of T5X's own, or in a bucket, where only T5X reads gin files."""
    return name.startswith("t5x/") or is_remote(name)


def _stays_inside(name: str) -> bool:
    return not name.startswith(("/", "~")) and ".." not in Path(name).parts
