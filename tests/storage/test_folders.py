import json
import subprocess
import sys

import numpy as np
import pytest

from tatagen.errors import InputError, TatagenError
from tatagen.storage.bucket import files_in, place
from tatagen.storage.checksums import CHECKSUMS_FILE, verify, write_checksums
from tatagen.storage.folders import UNFINISHED, adding_folder, scratch_folder, verified_folder

from bucket_support import serve_bucket


@pytest.fixture
def bucket():
    with serve_bucket() as bucket:
        yield bucket


def test_checksums_are_crc32c_and_a_bucket_gives_them_without_a_download(bucket, tmp_path):
    (tmp_path / "digits").write_bytes(b"123456789")
    asked, folder = [], bucket.copy_in(tmp_path, "folder")
    bucket.watch = lambda method, name: asked.append(name)
    write_checksums(tmp_path)
    write_checksums(folder)
    verify(folder)
    # The check value that the algorithm is published with.
    expected = {"digits": {"bytes": 9, "crc32c": "e3069283"}}
    assert json.loads((tmp_path / CHECKSUMS_FILE).read_text())["files"] == expected
    assert json.loads(bucket.objects[f"folder/{CHECKSUMS_FILE}"])["files"] == expected
    assert "folder/digits" not in asked


@pytest.mark.parametrize(("content", "message"), [("{", "is damaged"), ('{"format_version": 2}', "Upgrade")])
def test_checksums_that_cannot_be_read_do_not_pass(tmp_path, content, message):
    (tmp_path / CHECKSUMS_FILE).write_text(content)
    with pytest.raises(InputError, match=message):
        verify(tmp_path)


def test_a_file_that_is_uploaded_in_parts_comes_back_whole(bucket):
    content, folder = np.random.default_rng(0).bytes(6 * 2**20), place("gs://bucket/a b#1/[folder]")
    with adding_folder(folder) as draft:
        (draft / "large").write_bytes(content)
        write_checksums(draft)
    with verified_folder(folder) as copy:
        assert (copy / "large").read_bytes() == content
    assert not copy.exists()


def test_an_upload_that_arrives_damaged_stays_unfinished(bucket):
    def corrupt(method, name):
        if "folder/weights" in bucket.objects:
            bucket.objects["folder/weights"] = b"other"

    bucket.watch = corrupt
    with (
        pytest.raises(InputError, match="weights is damaged"),
        adding_folder(place("gs://bucket/folder")) as draft,
    ):
        (draft / "weights").write_bytes(b"sound")
        write_checksums(draft)
    assert f"folder/{UNFINISHED}" in bucket.objects


def test_an_upload_that_the_bucket_refuses_is_reported_and_stays_unfinished(bucket):
    bucket.watch = lambda method, name: 403 if name == "folder/weights" else None
    folder = place("gs://bucket/folder")
    with (
        pytest.raises(TatagenError, match=f"Could not write {folder}.*Forbidden"),
        adding_folder(folder) as draft,
    ):
        (draft / "weights").write_bytes(b"sound")
    assert list(bucket.objects) == [f"folder/{UNFINISHED}"]


def test_a_folder_in_a_bucket_is_never_written_over(bucket):
    bucket.put("folder/weights", b"theirs")
    with (
        pytest.raises(TatagenError, match="already exists"),
        adding_folder(place("gs://bucket/folder")) as draft,
    ):
        (draft / "weights").write_bytes(b"ours")
    assert bucket.objects == {"folder/weights": b"theirs"}


def test_the_scratch_folder_of_a_killed_process_is_cleared_and_a_living_ones_is_not():
    program = (
        "import os; from tatagen.storage.folders import scratch_folder\nwith scratch_folder(): os._exit(0)"
    )
    with scratch_folder() as living:
        subprocess.run([sys.executable, "-c", program], check=True)
        assert len([path for path in living.parent.iterdir() if path.is_dir()]) == 2
        with scratch_folder() as new:
            assert {path for path in living.parent.iterdir() if path.is_dir()} == {living, new}


def test_the_empty_objects_that_tensorflow_marks_folders_with_are_no_files(bucket):
    for name in ("run/", "run/draft/", "run/draft/part/", "run/draft/part/0", "run/draft.kept/0"):
        bucket.put(name, b"")
    run = place("gs://bucket/run")
    assert [path.name for path in sorted(run.iterdir())] == ["draft", "draft.kept"]
    assert files_in(run / "draft") == {"part/0"}
    (run / "draft").rmtree()
    assert list(bucket.objects) == ["run/", "run/draft.kept/0"]
