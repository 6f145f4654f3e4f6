import os
import time

import pytest

from tatagen.experiment.caches.folders import private_folder, prune

DAY = 24 * 3600


@pytest.fixture(autouse=True)
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("TATAGEN_CACHE", str(tmp_path / "cache"))
    return tmp_path / "cache"


def kept(folder, ages, max_bytes):
    """What is left of files of 100 bytes each."""
    for name, age in ages.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_bytes(bytes(100))
        os.utime(folder / name, (time.time() - age,) * 2)
    prune(folder, max_bytes)
    return [name for name in ages if (folder / name).exists()]


def test_the_oldest_go_when_the_folder_is_full(tmp_path):
    assert kept(tmp_path, {"a": 10, "inner/b": 40, "inner/c": 20, "d": 30}, 250) == ["a", "inner/c"]


def test_a_file_goes_after_thirty_days(tmp_path):
    assert kept(tmp_path, {"a": 29 * DAY, "b": 31 * DAY}, 1000) == ["a"]


def test_a_read_only_folder_is_left_as_it_is(tmp_path, monkeypatch):
    """Permissions would not stop root."""

    def refuse(*arguments, **options):
        raise OSError(30, "Read-only file system")

    monkeypatch.setattr(os, "unlink", refuse)
    assert kept(tmp_path, {"a": 31 * DAY}, 0) == ["a"]


def test_a_place_that_is_no_folder_holds_no_cache(cache):
    cache.touch()
    assert private_folder("splits") is None


def test_a_folder_that_others_can_write_in_is_not_trusted(cache, monkeypatch):
    folder = private_folder("splits")
    folder.chmod(0o770)
    assert private_folder("splits") is None
    folder.chmod(0o755)
    assert private_folder("splits") == folder
    monkeypatch.setattr(os, "getuid", lambda: folder.stat().st_uid + 1)
    assert private_folder("splits") is None


def test_a_remote_cache_folder_gives_way_to_the_users_own(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("TATAGEN_CACHE", "gs://bucket/cache")
    assert private_folder("splits").is_relative_to(tmp_path)
