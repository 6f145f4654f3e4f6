"""Checksums of a folder's files, kept in the folder. Weights in every format are checked with these.

They are CRC-32C, which is quicker than a disk, and which a bucket keeps for each of its objects, so that
nothing has to be downloaded to be checked. They find accidents, and are no proof against tampering.
"""

import dataclasses
import json
from collections.abc import Callable, Collection
from pathlib import Path

import google_crc32c

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.storage.bucket import BucketPath, Place, files_in, place, write_anywhere
from tatagen.storage.versions import StoredFormat

CHECKSUMS_FILE = "tatagen_checksums.json"
_FORMAT = StoredFormat(version=1, remedy="Put back a sound copy.")
_BLOCK_BYTES = 2**22
_Sums = dict[str, tuple[int, str]]


def write_checksums(folder: PathLike, names: Collection[str] | None = None) -> None:
    """Records the size and checksum of these files, or of all the folder's."""
    path = place(folder)
    sums = _measure(path, files_in(path) - {CHECKSUMS_FILE} if names is None else names)
    files = {name: {"bytes": size, "crc32c": crc} for name, (size, crc) in sorted(sums.items())}
    content = (json.dumps(_FORMAT.stamp(files=files), indent=1) + "\n").encode()
    write_anywhere(path / CHECKSUMS_FILE, content)


def has_checksums(folder: PathLike) -> bool:
    return bool((place(folder) / CHECKSUMS_FILE).exists())


def verify(
    folder: PathLike, wanted: Callable[[str], bool] = lambda name: True, *, copy: Path | None = None
) -> None:
    """Refuses a file that is missing or has changed. A folder without checksums passes.

    Args:
        folder: Where the files and their checksums are kept.
        wanted: Chooses, by relative name, the files that will be read.
        copy: A local copy of the folder, which is checked in its stead.
    """
    path = place(folder)
    if not has_checksums(copy or path):
        return
    remedy = (
        f"{_FORMAT.remedy} If you replaced or removed it on purpose, "
        f"delete {path / CHECKSUMS_FILE}, and the files are used as they are."
    )

    def parse(files: dict[str, dict]) -> _Sums:
        return {name: (file["bytes"], file["crc32c"]) for name, file in files.items() if wanted(name)}

    content = ((copy or path) / CHECKSUMS_FILE).read_bytes()
    expected = dataclasses.replace(_FORMAT, remedy=remedy).parse(content, path / CHECKSUMS_FILE, parse)
    found = _measure(copy or path, expected)
    for name, sums in expected.items():
        if name not in found:
            raise InputError(f"{path / name} is missing. {remedy}")
        if found[name] != sums:
            raise InputError(f"{path / name} is damaged: it differs from its checksum. {remedy}")


def _measure(folder: Place, names: Collection[str]) -> _Sums:
    """The size and checksum of each of these files that exists."""
    if isinstance(folder, BucketPath):
        return {name: sums for name, sums in folder.objects().items() if name in names}
    return {name: _of_file(folder / name) for name in names if (folder / name).is_file()}


def _of_file(path: Path) -> tuple[int, str]:
    size = crc = 0
    with path.open("rb") as file:
        while block := file.read(_BLOCK_BYTES):
            size, crc = size + len(block), google_crc32c.extend(crc, block)
    return size, f"{crc:08x}"
