"""Where tatagen keeps files, and how it writes them without ever leaving half of one."""

import contextlib
import os
import secrets
import shutil
from collections.abc import Iterator
from pathlib import Path

from tatagen.errors import InputError, TatagenError

PathLike = str | os.PathLike[str]
WEIGHT_FILES = ("*.safetensors", "*.bin", "*.msgpack", "checkpoint*/**/*", "params/**/*", "state/**/*")
"""Glob patterns for the files that hold weights in a model's folder, in any of the formats."""


def is_remote(path: PathLike) -> bool:
    """Whether a path is a URL such as `gs://bucket/folder`."""
    return "://" in os.fspath(path)


def required_data_folder(data: PathLike | None) -> str:
    """The folder given, or else `TATAGEN_DATA`."""
    if folder := data or os.environ.get("TATAGEN_DATA"):
        return os.fspath(folder)
    raise InputError("No data folder is set. Give --data, or set TATAGEN_DATA.")


def local_path(path: PathLike) -> Path:
    """A path with any known user's leading `~` expanded, which a shell does not do after `=`."""
    try:
        return Path(path).expanduser()
    except RuntimeError:
        return Path(path)


def cache_folder() -> str:
    """`TATAGEN_CACHE`, or else the user's cache folder. A string, since it may be remote."""
    return os.environ.get("TATAGEN_CACHE") or _user_cache()


def local_cache_folder() -> Path:
    """The cache folder, unless it is remote: for files that are appended to."""
    folder = cache_folder()
    return Path(_user_cache() if is_remote(folder) else folder).expanduser()


def check_writable(path: PathLike) -> None:
    """Refuses an output file that cannot be written, so that long work does not end in that error."""
    if not os.fspath(path):
        raise InputError("An output path is empty. Give the name of a file to write.")
    try:
        target = Path(path).expanduser()
    except RuntimeError:
        raise InputError(f"{path} begins with the home of no known user. Give another path.") from None
    if is_remote(path):
        raise InputError(f"{path}: this output must be a local path. Write it locally, then copy it.")
    if target.is_dir():
        raise InputError(f"{path} is a folder. Give the name of a file to write.")
    if _is_stream(target):
        return
    parent = next(folder for folder in target.absolute().parents if folder.exists())
    if not parent.is_dir() or not os.access(parent, os.W_OK):
        raise InputError(f"{path} cannot be written: {parent} is not a writable folder. Choose another path.")


def write_atomically(path: PathLike, content: str | bytes) -> None:
    """Writes a whole file (text as UTF-8), or leaves what was there untouched."""
    check_writable(path)
    data = content.encode() if isinstance(content, str) else content
    if _is_stream(Path(path)):
        with Path(path).open("ab") as stream:
            stream.write(data)
        return
    target = Path(path).expanduser().resolve()
    with _staged(target) as draft, draft.open("wb") as file:
        file.write(data)
        if target.exists():
            shutil.copymode(target, draft)


@contextlib.contextmanager
def new_folder(path: PathLike) -> Iterator[Path]:
    """Yields a draft folder that takes the name `path` only once the block has succeeded."""
    target = Path(path).expanduser().resolve()
    if is_remote(path):
        raise InputError(f"{path}: this output must be a local path. Write it locally, then copy it.")
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise InputError(f"{path} already exists. Name a new or empty folder.")
    with _staged(target) as draft:
        draft.mkdir()
        yield draft


@contextlib.contextmanager
def _staged(target: Path) -> Iterator[Path]:
    draft = target.with_name(f".{target.name}.{secrets.token_hex(4)}.partial")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        yield draft
        for written in (draft, *draft.rglob("*")):
            _sync(written)
        draft.replace(target)
        _sync(target.parent)
    except OSError as error:
        raise TatagenError(
            f"Could not write {target}: {error.strerror or error}. Nothing that existed was changed."
        ) from error
    finally:
        _remove(draft)


def _user_cache() -> str:
    import platformdirs  # `doctor --run` needs no cache, and may run where this is not installed.

    return platformdirs.user_cache_dir("tatagen")


def _is_stream(path: Path) -> bool:
    """Whether a path is a pipe or a device such as /dev/stdout, which is written to and never replaced."""
    # Such a name leads to a plain file where the shell has redirected the stream.
    is_descriptor = str(path).startswith(("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/self/fd/"))
    return is_descriptor or path.is_char_device() or path.is_fifo()


def _sync(path: Path) -> None:
    # Without this, a power cut just after the rename can leave an empty file under the final name.
    # Not every file system can sync a folder, which is no reason to fail.
    with contextlib.suppress(OSError) if path.is_dir() else contextlib.nullcontext():
        descriptor = os.open(path, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def _remove(path: Path) -> None:
    if path.is_dir():
        shutil.rmtree(path, ignore_errors=True)
    else:
        with contextlib.suppress(OSError):
            path.unlink()
