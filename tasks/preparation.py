"""Prepares a data folder for TFDS on first use, and again whenever its files change."""

import contextlib
import dataclasses
import functools
import hashlib
import io
import json
import logging
import os
from collections.abc import Iterator

import filelock
import tensorflow as tf
import tensorflow_datasets as tfds
from etils import epath

from tatagen.errors import InputError
from tatagen.files import is_remote
from tatagen.tables import DATA_FILE_NAMES, MAX_FILE_BYTES, UNKNOWN_LANGUAGE, read_folder
from tatagen.tasks.builder import TatagenTata

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True)
class PreparedData:
    builder: TatagenTata
    checksums: dict[str, str]
    """The SHA-256 of each file, by name."""


def prepare(folder: str, cache: str) -> PreparedData:
    """Either place may be remote. Nothing is written in the data folder."""
    root = _path(folder)
    found = [(name, (root / name).stat()) for name in DATA_FILE_NAMES if (root / name).exists()]
    if not found and not is_remote(folder):
        read_folder(root)  # Raises the error that says what is wrong with the folder.
    for name, stat in found:
        if stat.is_directory or stat.length > MAX_FILE_BYTES:
            raise InputError(f"{root / name} must be a file of at most {MAX_FILE_BYTES:,} bytes.")
    return _prepare(
        root, _path(cache), tuple((name, stat.length, _modified(root / name)) for name, stat in found)
    )


def _path(name: str) -> epath.Path:
    return epath.Path(name) if is_remote(name) else epath.Path(name).expanduser().resolve()


def _modified(path: epath.Path) -> int:
    # epath rounds a local time to the second, which would miss a quick edit.
    return int(path.stat().mtime) if is_remote(path) else os.stat(path).st_mtime_ns  # noqa: PTH116


@functools.lru_cache(maxsize=16)
def _prepare(root: epath.Path, cache: epath.Path, stamps: tuple[tuple[str, int, int], ...]) -> PreparedData:
    files = {name: (root / name).read_bytes() for name, *_ in stamps}
    checksums = {name: hashlib.sha256(content).hexdigest() for name, content in files.items()}
    home = cache / "tfds" / hashlib.sha256(json.dumps(checksums).encode()).hexdigest()[:24]
    make_builder = functools.partial(TatagenTata, files=files, folder=str(root), data_dir=home)
    with _without_tfds_warnings():
        builder = make_builder()
    if not builder.is_prepared():
        _log.info("Preparing %s in %s", root, home)
        try:
            home.mkdir(parents=True, exist_ok=True)
            with contextlib.nullcontext() if is_remote(home) else filelock.FileLock(home / ".lock"):
                _build(builder)
        except (OSError, tf.errors.OpError) as error:
            # A remote cache has no lock: the host that loses the race reads the other's work.
            if not make_builder().is_prepared():
                raise InputError(
                    f"Could not prepare the data in {home}: {error}. Set TATAGEN_CACHE to a writable folder."
                ) from error
        builder = make_builder()
    for name, counts in builder.info.metadata.items():
        if name.endswith(f"_{UNKNOWN_LANGUAGE}"):
            _log.warning(
                "%s: %d %s tables are in no task, because their ids name no language. "
                "Write ids as document-language-index, such as survey-en-1.",
                root,
                counts["tables"],
                name.partition("_")[0],
            )
    return PreparedData(builder, checksums)


@contextlib.contextmanager
def _without_tfds_warnings() -> Iterator[None]:
    """TFDS warns that a data set has no dataset_info.json, as none has before it is prepared."""

    def is_news(record: logging.LogRecord) -> bool:
        return "has no dataset_info.json" not in record.getMessage()

    logger = logging.getLogger("absl")
    logger.addFilter(is_news)
    try:
        yield
    finally:
        logger.removeFilter(is_news)


def _build(builder: TatagenTata) -> None:
    # TFDS reports on standard output, which is kept for results.
    with contextlib.redirect_stdout(io.StringIO()), contextlib.redirect_stderr(io.StringIO()):
        builder.download_and_prepare(download_config=tfds.download.DownloadConfig(try_download_gcs=False))
