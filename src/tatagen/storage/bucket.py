"""Paths in a Cloud Storage bucket, which are read and written with gcsfs."""

import base64
import errno
import fnmatch
import io
import os
from collections.abc import Iterator
from pathlib import Path
from typing import IO, Any

from etils.epath import gpath, stat_utils

from tatagen.errors import InputError
from tatagen.files import PathLike, is_remote, local_path, write_atomically


class BucketPath(gpath.PosixGPath):
    """A `gs://` path. An object appears whole or not at all, and a folder is only a prefix of names.

    epath's own would import TensorFlow, and raise its errors. These raise `OSError`, and a request that
    fails is never taken for a missing file.
    """

    def resolve(self, strict: bool = False) -> "BucketPath":
        return self

    def stat(self) -> stat_utils.StatResult:
        found = self._call("info", str(self))
        time = int(found["mtime"].timestamp()) if "mtime" in found else 0
        return stat_utils.StatResult(found["type"] == "directory", found["size"], time)

    def exists(self) -> bool:
        return self._is_folder() is not None

    def is_dir(self) -> bool:
        return self._is_folder() is True

    def is_file(self) -> bool:
        return self._is_folder() is False

    def iterdir(self) -> Iterator["BucketPath"]:
        names = (name.removeprefix(self._key).strip("/") for name in self._call("ls", str(self)))
        return (self / name for name in names if name)

    def glob(self, pattern: str) -> Iterator["BucketPath"]:
        """Matches the names in this folder, and none below it."""
        entries = self.iterdir() if self.is_dir() else ()
        return (path for path in entries if fnmatch.fnmatchcase(path.name, pattern))

    def objects(self) -> dict[str, tuple[int, str]]:
        """The size and CRC-32C of every file below, by relative name. The bucket keeps both."""
        prefix = f"{self._key}/"
        return {
            name.removeprefix(prefix): (found["size"], base64.b64decode(found["crc32c"]).hex())
            for name, found in self._call("find", str(self), detail=True).items()
            # TensorFlow and the console mark a folder with an empty object.
            if name.startswith(prefix) and not name.endswith("/")
        }

    def read_bytes(self) -> bytes:
        return bytes(self._call("cat_file", str(self)))

    def write_bytes(self, data: bytes) -> int:
        self._call("pipe_file", str(self), data)
        return len(data)

    def open(self, mode: str = "r", **_: Any) -> IO[Any]:
        if mode in ("r", "rb"):
            content = io.BytesIO(self.read_bytes())
            return content if mode == "rb" else io.TextIOWrapper(content, encoding="utf-8")
        file: IO[Any] = self._call("open", str(self), mode, **({} if "b" in mode else {"encoding": "utf-8"}))
        return file

    def upload(self, file: Path) -> None:
        self._call("put_file", str(file), str(self))

    def download(self, file: Path) -> None:
        file.parent.mkdir(parents=True, exist_ok=True)
        self._call("get_file", str(self), str(file))

    def mkdir(self, *_: Any, **__: Any) -> None:
        """Does nothing, since a folder exists once a file is in it."""

    def unlink(self, missing_ok: bool = False) -> None:
        try:
            self._call("rm_file", str(self))
        except FileNotFoundError:
            if not missing_ok:
                raise

    def rmtree(self, missing_ok: bool = False) -> None:
        """Removes every object below, one at a time, those that only mark a folder included."""
        for name in self._call("find", str(self)):
            self._call("rm_file", name)

    def _is_folder(self) -> bool | None:
        """Whether this is a folder, or None if there is nothing here."""
        try:
            return bool(self.stat().is_directory)
        except FileNotFoundError:
            return None

    @property
    def _key(self) -> str:
        return str(self).removeprefix("gs://")

    def _call(self, method: str, *arguments: Any, **options: Any) -> Any:
        from gcsfs.core import GCSFileSystem

        try:
            # Other machines write here too, so a listing must not be remembered.
            return getattr(GCSFileSystem(use_listings_cache=False), method)(*arguments, **options)
        except FileNotFoundError as error:
            raise FileNotFoundError(errno.ENOENT, "No such bucket or file", str(self)) from error
        except MemoryError:
            raise
        except Exception as error:  # gcsfs raises those of its transport and of Google's credentials too.
            cause = " ".join(str(error).split())[:300] or type(error).__name__
            raise OSError(
                f"{self}: the request to Cloud Storage failed ({cause}). Check the network, and that this "
                "machine's service account, or `gcloud auth application-default login`, gives access"
            ) from error


Place = Path | BucketPath


def place(name: PathLike) -> Place:
    """A local path with its `~` expanded, or a path in a bucket."""
    if not is_remote(name):
        return local_path(name)
    scheme, _, rest = os.fspath(name).partition("://")
    if scheme != "gs" or not rest.strip("/"):
        raise InputError(f"{name} is not a supported place. Give a local folder, or gs://BUCKET/FOLDER.")
    return BucketPath(name)


def write_anywhere(path: Place, content: bytes) -> None:
    """Writes a whole file or nothing. In a bucket, an object appears only when it is whole."""
    if is_remote(path):
        path.write_bytes(content)
    else:
        write_atomically(path, content)


def size_and_time(path: Place) -> tuple[int, int]:
    """A file's size in bytes, and a number that grows each time the file is written."""
    if isinstance(path, BucketPath):
        return (stat := path.stat()).length, stat.mtime
    return path.stat().st_size, path.stat().st_mtime_ns


def files_in(folder: PathLike) -> set[str]:
    """The relative name of every file below a folder. A missing folder has none."""
    path = place(folder)
    if isinstance(path, BucketPath):
        return set(path.objects())
    return {
        (Path(parent) / name).relative_to(path).as_posix()
        for parent, _, names in os.walk(path, followlinks=True)
        for name in names
    }
