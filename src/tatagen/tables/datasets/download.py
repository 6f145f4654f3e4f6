"""Fetches TaTA at a pinned commit, and checks each file against its git blob id."""

import contextlib
import functools
import hashlib
import http.client
import logging
import os
import re
import urllib.request
from pathlib import Path

import tatagen
from tatagen.errors import InputError, TatagenError
from tatagen.files import PathLike, check_writable, is_remote, local_path, write_atomically
from tatagen.progress import progress
from tatagen.retries import RequestError, as_request_error, with_retries
from tatagen.storage.limits import MAX_FILE_BYTES

_log = logging.getLogger(__name__)

COMMIT = "452a21ad3dae5668c06ceeac21ff073e1e40f9be"
BASE_URL = f"https://raw.githubusercontent.com/google-research/url-nlp/{COMMIT}/tata"
BLOB_IDS = {
    "train.json": "4a4e936de0ccba971253056bc383569fd0eb942c",
    "dev.json": "2bc15ac4cdd4ba3d46d820267a934857a39cfb62",
    "test.json": "5d7f1668f9a3c2949e87688e05ce5eda086713d7",
    "ru.json": "fea86b62f5952c1d80fb0d1c102ba83f7f91d8f6",
    "all_human_annotations.csv": "9e507a1cf5351763bd0723a97dd7a80117b3427e",
}
DEFAULT_FOLDER = "data/tata"

_ATTEMPTS = 4
_TIMEOUT_SECONDS = 30
_CHUNK_BYTES = 1 << 16


def download_data(
    folder: PathLike | None = None, *, base_url: str | None = None, force: bool = False
) -> Path:
    """Downloads TaTA's tables and human annotations, and returns their folder.

    Files that already match are skipped, so the same call finishes an interrupted download.

    Args:
        folder: A local folder; by default `TATAGEN_DATA`, or else `data/tata`.
        base_url: A mirror of TaTA's folder. Its files must be identical to the pinned ones.
        force: Replace files that differ from TaTA's, instead of refusing.

    Raises:
        InputError: The folder cannot be written, or holds a different file under one of TaTA's names.
        TatagenError: A file could not be fetched.
    """
    folder = folder or os.environ.get("TATAGEN_DATA") or DEFAULT_FOLDER
    base_url = (base_url or BASE_URL).rstrip("/")
    if is_remote(folder):
        raise InputError(f"{folder}: downloads go to a local folder. Name one, then copy it there.")
    if not re.fullmatch(r"https?://[!-~]+", base_url):
        raise InputError(f"{base_url} is not a web address. Give one that starts with https:// or http://.")

    target = local_path(folder)
    needed = [name for name, blob_id in BLOB_IDS.items() if not _matches(target / name, blob_id)]
    for name in needed:
        check_writable(target / name)
    different = [name for name in needed if (target / name).exists()]
    if different and not force:
        raise InputError(
            f"{target} already holds files that differ from TaTA's: {', '.join(different)}. "
            "Name another folder, or pass --force to replace them."
        )
    for name in needed:
        url = f"{base_url}/{name}"
        try:
            write_atomically(
                target / name, with_retries(functools.partial(_fetch, url, name), name, _ATTEMPTS)
            )
        except RequestError as error:
            raise TatagenError(
                f"Could not download {url}: {error}. Run the command again to carry on from this file, "
                "or name a mirror with --base-url."
            ) from error
    _log.info(
        "TaTA (Gehrmann et al., 2022; CC BY 4.0): %d files fetched, %d already there.",
        *(len(needed), len(BLOB_IDS) - len(needed)),
    )
    return target


def _blob_id(data: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(data) + data, usedforsecurity=False).hexdigest()


def _matches(path: Path, blob_id: str) -> bool:
    return path.is_file() and path.stat().st_size <= MAX_FILE_BYTES and _blob_id(path.read_bytes()) == blob_id


def _fetch(url: str, name: str) -> bytes:
    try:
        request = urllib.request.Request(url, headers={"User-Agent": f"tatagen/{tatagen.__version__}"})
        with urllib.request.urlopen(request, timeout=_TIMEOUT_SECONDS) as response:
            data = _read(response, name)
    except (OSError, http.client.HTTPException, ValueError) as error:
        raise as_request_error(error) from error
    # Worth another try, because a response with no stated length can be cut short unnoticed.
    if (found := _blob_id(data)) != BLOB_IDS[name]:
        raise RequestError(f"its checksum (git blob id) is {found}, and TaTA's is {BLOB_IDS[name]}")
    return data


def _read(response: http.client.HTTPResponse, name: str) -> bytes:
    expected = response.length or 0
    data = bytearray()
    with progress(f"{name}, bytes", expected) if expected else contextlib.nullcontext() as advance:
        while chunk := response.read(_CHUNK_BYTES):
            data += chunk
            if max(len(data), expected) > MAX_FILE_BYTES:
                raise RequestError("it is far larger than TaTA's file", may_pass=False)
            if advance:
                advance(len(chunk))
    if len(data) < expected:
        raise RequestError(f"the connection closed after {len(data):,} of {expected:,} bytes")
    return bytes(data)
