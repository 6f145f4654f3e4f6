import multiprocessing.pool
import os
import resource
import time

import pytest

from tatagen.experiment.caches.store import CacheStore, store_folder

DAY = 24 * 3600


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "store"


def aged(path, seconds):
    os.utime(path, (time.time() - seconds,) * 2)


def put(folder, key, value, *, limit=10_000, age=0):
    """As a new process would. Returns the entry's file."""
    before = set(folder.glob("*"))
    CacheStore(folder, limit).put(key, value)
    (path,) = set(folder.glob("*")) - before
    aged(path, age)
    return path


def kept(folder, keys):
    return "".join(key for key in keys if CacheStore(folder, 10_000).get(key) is not None)


@pytest.mark.parametrize(
    "damage",
    [
        lambda content: b"",
        lambda content: content[:-1],
        lambda content: content + b"\0",
        lambda content: content[:-1] + b"?",
        lambda content: content.replace(b"entry 1", b"entry 2"),
    ],
)
def test_a_damaged_entry_is_a_miss_until_it_is_written_again(folder, damage):
    path, store = put(folder, "a", b"value"), CacheStore(folder, 1000)
    path.write_bytes(damage(path.read_bytes()))
    assert store.get("a") is None
    store.put("a", b"value")
    assert store.get("a") == b"value"


def test_an_entry_under_another_keys_name_is_a_miss(folder):
    put(folder, "a", b"first").replace(put(folder, "b", b"second"))
    assert kept(folder, "ab") == ""


def test_the_least_recently_used_go_when_the_folder_is_full(folder):
    for key, age in zip("abc", (300, 200, 100), strict=True):
        put(folder, key, bytes(3000), age=age)
    assert kept(folder, "a") == "a"
    put(folder, "d", bytes(3000))
    CacheStore(folder, 10_000).put("e", bytes(10_001))
    assert kept(folder, "abcde") == "acd"


def test_one_process_keeps_to_the_limit(folder):
    store = CacheStore(folder, 2000)
    for number in range(10):
        store.put(str(number), bytes(500))
        assert sum(path.stat().st_size for path in folder.iterdir()) <= 2000
    assert store.get("9") == bytes(500)


def test_old_entries_and_a_killed_writers_draft_go_but_a_live_writers_stays(folder):
    put(folder, "a", b"", age=29 * DAY)
    put(folder, "b", b"", age=31 * DAY)
    for name, age in ((".killed.partial", DAY), (".live.partial", 1), ("notes.txt", 99 * DAY)):
        (folder / name).touch()
        aged(folder / name, age)
    put(folder, "c", b"")
    assert kept(folder, "abc") == "ac"
    assert {path.name for path in folder.iterdir() if path.suffix != ".entry"} == {
        ".live.partial",
        "notes.txt",
    }


def test_a_full_disk_loses_nothing_and_leaves_nothing(folder, caplog):
    path, store = put(folder, "a", b"old"), CacheStore(folder, 10**6)
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        store.put("a", bytes(5000))
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert (store.get("a"), list(folder.iterdir()), caplog.text) == (b"old", [path], "")


def test_a_read_only_folder_is_still_read(folder, monkeypatch):
    """Permissions would not stop root."""

    def refuse(*arguments, **options):
        raise OSError(30, "Read-only file system")

    put(folder, "a", b"old")
    for name in ("utime", "mkdir", "replace", "unlink"):
        monkeypatch.setattr(os, name, refuse)
    CacheStore(folder, 1000).put("b", b"new")
    assert kept(folder, "ab") == "a"


def test_a_place_that_is_no_folder_is_only_a_miss(folder):
    folder.touch()
    CacheStore(folder / "inside", 1000).put("a", b"")
    assert kept(folder / "inside", "a") == ""


def test_a_folder_that_others_can_write_in_is_not_trusted(folder, monkeypatch):
    put(folder, "a", b"code")
    folder.chmod(0o770)
    assert kept(folder, "a") == ""
    folder.chmod(0o755)
    assert kept(folder, "a") == "a"
    monkeypatch.setattr(os, "getuid", lambda: folder.stat().st_uid + 1)
    assert kept(folder, "a") == ""


def test_writers_and_readers_at_once_see_whole_values(folder):
    def work(number):
        store = CacheStore(folder, 250_000)
        store.put(str(number % 3), bytes([number]) * 100_000)
        return store.get(str(number % 3))

    with multiprocessing.pool.ThreadPool(4) as pool:
        values = [value for value in pool.map(work, range(60)) if value]
    assert values
    assert all(value == value[:1] * 100_000 for value in values)


def test_a_remote_cache_folder_gives_way_to_the_users_own(monkeypatch, tmp_path):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.delenv("XDG_CACHE_HOME", raising=False)
    monkeypatch.setenv("TATAGEN_CACHE", "gs://bucket/cache")
    assert store_folder("splits").is_relative_to(tmp_path)
