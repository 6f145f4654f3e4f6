"""Adds, reads and removes whole folders, so that a kill at any moment leaves none that passes for whole.

On a disk a folder is renamed. A bucket cannot do that in one step, so there a folder holds the file
`UNFINISHED` from before its first file arrives until after its last, and again while it is being removed.
Libraries that read and write weights are given a local copy.
"""

import contextlib
import hashlib
import re
import secrets
import shutil
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from tatagen.errors import TatagenError
from tatagen.files import PathLike, local_cache_folder, new_folder, write_atomically
from tatagen.storage.bucket import BucketPath, Place, files_in, place
from tatagen.storage.checksums import CHECKSUMS_FILE, verify

UNFINISHED = "UNFINISHED"
_NOTICE = b"tatagen was writing or removing this folder. It is not whole, and the run will clear it.\n"
_TRANSFERS_AT_ONCE = 8


@contextlib.contextmanager
def adding_folder(path: Place, may_write: Callable[[], None] = lambda: None) -> Iterator[Path]:
    """Yields a local draft, which becomes `path` once the block has succeeded.

    `may_write` is called before an upload and before it is marked whole, and raises to stop it.
    """
    if not isinstance(path, BucketPath):
        with new_folder(path) as draft:
            yield draft
        return
    try:
        with scratch_folder() as draft:
            yield draft
            may_write()
            _upload(draft, path, may_write)
    except OSError as error:
        raise TatagenError(f"Could not write {path}: {error}. Nothing that existed was changed.") from error


def _upload(draft: Path, path: BucketPath, may_write: Callable[[], None]) -> None:
    if path.objects():
        raise FileExistsError("it already exists")
    (path / UNFINISHED).write_bytes(_NOTICE)
    _for_each(lambda name: (path / name).upload(draft / name), files_in(draft))
    for checksums in draft.rglob(CHECKSUMS_FILE):
        verify(path / checksums.parent.relative_to(draft).as_posix())
    may_write()
    (path / UNFINISHED).unlink()


def remove_folder(path: Place, drafts: Place) -> None:
    """Removes a folder. On a disk, a kill leaves what remains as a draft in the folder `drafts`."""
    if not isinstance(path, BucketPath):
        shutil.rmtree(path.rename(drafts / f".{secrets.token_hex(4)}.partial"))
        return
    (path / UNFINISHED).write_bytes(_NOTICE)
    _for_each(lambda name: (path / name).unlink(missing_ok=True), files_in(path) - {UNFINISHED})
    (path / UNFINISHED).unlink(missing_ok=True)


def remove_tree(path: Place) -> None:
    """Removes a folder that nothing will read, such as a draft. A kill may leave part of it."""
    path.rmtree() if isinstance(path, BucketPath) else shutil.rmtree(path)


def clear_drafts(folder: Place, names: str = ".*") -> None:
    """Clears what killed removals left on a disk, and killed writers of the names that this pattern matches.

    The caller must be the only writer of those names. Any other draft may be another command's.
    """
    for path in () if isinstance(folder, BucketPath) else folder.glob(".*.partial"):
        if re.fullmatch(rf"\.(({names})\.)?[0-9a-f]{{8}}\.partial", path.name):
            remove_tree(path) if path.is_dir() else path.unlink()


@contextlib.contextmanager
def verified_folder(folder: PathLike, wanted: Callable[[str], bool] = lambda name: True) -> Iterator[Path]:
    """Yields a local folder whose wanted files agree with their checksums: itself, or a passing copy."""
    path = place(folder)
    if not isinstance(path, BucketPath):
        verify(path, wanted)
        yield path
        return
    with scratch_folder() as copy:
        names = (name for name in files_in(path) if name == CHECKSUMS_FILE or wanted(name))
        # An object's name is any text, and must not lead out of the copy.
        inside = [name for name in names if (copy / name).resolve().is_relative_to(copy)]
        _for_each(lambda name: (path / name).download(copy / name), inside)
        verify(path, wanted, copy=copy)
        yield copy


def local_copies(files: Sequence[Place]) -> Path:
    """A folder in the cache that holds these small files."""
    contents = {file.name: file.read_bytes() for file in files}
    folder = local_cache_folder() / "copies" / hashlib.sha256(b"".join(contents.values())).hexdigest()[:24]
    for name, content in contents.items():
        write_atomically(folder / name, content)
    return folder


@contextlib.contextmanager
def scratch_folder() -> Iterator[Path]:
    """Yields an empty folder that is removed after the block. Those of killed processes are cleared first."""
    # In the cache, since /tmp is often held in memory.
    home = (local_cache_folder() / "scratch").resolve()
    home.mkdir(parents=True, exist_ok=True)
    for left in (path for path in home.iterdir() if path.is_dir()):
        with contextlib.suppress(OSError), _holding(left):  # The lock's Timeout is an OSError.
            pass
    with _holding(folder := home / secrets.token_hex(8)):
        folder.mkdir()
        yield folder


@contextlib.contextmanager
def _holding(folder: Path) -> Iterator[None]:
    import filelock  # Here, because the engine runs without it: see `tatagen doctor --run`.

    lock = folder.with_suffix(".lock")
    with filelock.FileLock(lock, blocking=False):
        try:
            yield
        finally:
            shutil.rmtree(folder, ignore_errors=True)
            lock.unlink(missing_ok=True)


def _for_each(action: Callable[[str], None], names: Iterable[str]) -> None:
    with ThreadPoolExecutor(_TRANSFERS_AT_ONCE) as pool:
        list(pool.map(action, sorted(names)))
