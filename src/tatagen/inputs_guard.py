"""Keeps a command's outputs from replacing any file that it reads, whatever path or link names the file."""

import contextlib
import contextvars
import dataclasses
import functools
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tatagen.errors import InputError
from tatagen.files import WEIGHT_FILES, PathLike, check_writable, is_remote, local_path

# Weights are read outside Python, and a model needs some files that only other commands open.
_MODEL_FILES = (
    *WEIGHT_FILES,
    *("*.model", "*.index.json", "config.*", "*_config.json"),
    *("tokenizer.json", "special_tokens_map.json", "added_tokens.json"),
    *("run.json", "trained_rows.json", "stata.json", "tatagen*.json"),
    *("checkpoint", "optimizer/**/*", "logs/*"),
)


@dataclasses.dataclass
class _Guard:
    outputs: dict[Path, PathLike]
    """Each file that would be replaced, with the name that it was given by."""
    refusal: InputError | None = None


_guards: contextvars.ContextVar[tuple[_Guard, ...]] = contextvars.ContextVar("guards", default=())


@contextlib.contextmanager
def sparing_inputs(*outputs: PathLike | None) -> Iterator[None]:
    """Refuses outputs that cannot be written, and ends the block as soon as it reads one of them.

    An output of None is not asked for. Write the others after the block, or last in it.
    """
    named = [path for path in outputs if path is not None]
    for path in named:
        check_writable(path)
    # `Path.resolve` raises on a loop of links, which is for the writer to report.
    places = [os.path.realpath(local_path(path)) for path in named]
    for number, path in enumerate(named):
        if places[number] in places[:number]:
            raise InputError(f"{path} is named twice, and would be overwritten. Choose another output path.")
    guard = _Guard(
        {Path(place): path for place, path in zip(places, named, strict=True) if Path(place).is_file()}
    )
    if not guard.outputs:
        yield
        return
    _watch_opened_files()
    token = _guards.set((*_guards.get(), guard))
    try:
        yield
        # Python does not open a module's source where it has the bytecode.
        for module in list(sys.modules.values()) if any(x.suffix == ".py" for x in guard.outputs) else ():
            spare(getattr(module, "__dict__", {}).get("__file__") or "")
    finally:
        _guards.reset(token)
        if guard.refusal:  # The reader may have caught it, or put it in words of its own.
            raise guard.refusal from None


def spare(file: PathLike | int) -> None:
    """Counts a path or a descriptor as read, where Python's own `open` is not what reads it."""
    for guard in _guards.get():
        for output, name in guard.outputs.items():
            try:
                is_same = os.path.samestat(os.stat(file), output.stat())  # noqa: PTH116
            except (OSError, ValueError):
                continue
            if is_same:
                guard.refusal = InputError(
                    f"{name} is also an input, and would be overwritten. Choose another output path."
                )
                raise guard.refusal


def openings_of_outputs() -> dict[Path, bytes]:
    """The first line of each output that exists, for a caller that runs code whose inputs cannot be seen."""
    outputs, token = [path for guard in _guards.get() for path in guard.outputs], _guards.set(())
    try:
        with contextlib.ExitStack() as files:
            return {path: files.enter_context(path.open("rb")).readline() for path in outputs}
    finally:
        _guards.reset(token)


def spare_model(source: PathLike) -> None:
    """Counts the files that make up a local model as read: those of a checkpoint's run too."""
    if not _guards.get() or is_remote(source) or not (folder := local_path(source).resolve()).is_dir():
        return
    owners = folder.parents[:2] if folder.name.startswith("checkpoint_") else ()
    for home in (folder, *owners):
        for pattern in _MODEL_FILES:
            for path in home.glob(pattern):
                spare(path)


@functools.cache
def _watch_opened_files() -> None:
    """Adds an audit hook, which sees every reader, such as gin's includes and a user's module."""

    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        if event == "open" and arguments[2] & os.O_ACCMODE == os.O_RDONLY:
            spare(arguments[0])

    sys.addaudithook(watch)
