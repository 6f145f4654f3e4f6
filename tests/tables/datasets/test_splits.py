import collections
import json

import pytest

from tatagen.errors import InputError
from tatagen.tables import read_folder, read_splits


def rows(*ids, title=""):
    fields = {"title": title, "unit_of_measure": "", "table_data": []}
    return "\n".join(json.dumps({"example_id": name, **fields}) for name in ids).encode()


def test_the_splits_are_those_present_and_the_russian_file_gives_only_russian():
    files = {"train.jsonl": rows("A-en-1"), "test.json": rows("B-en-1"), "ru.json": rows("C-en-1", "C-ru-1")}
    ids = {split: [row.id for row in examples] for split, examples in read_splits(files, "data").items()}
    assert ids == {"train": ["A-en-1"], "test": ["B-en-1", "C-ru-1"]}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"dev.json": rows("a"), "dev.jsonl": rows("a")}, "both dev.json and dev.jsonl"),
        ({"test.json": rows("C-ru-1"), "ru.json": rows("C-ru-1", title="other")}, "C-ru-1 to different rows"),
        ({"dev.json": b"{}"}, "data/dev.json, line 1"),
    ],
)
def test_files_that_conflict_or_are_malformed_are_named(files, message):
    with pytest.raises(InputError, match=message):
        read_splits(files, "data/")


@pytest.mark.parametrize("name", ["", "absent"])
def test_a_folder_without_data_names_the_download_command(tmp_path, name):
    with pytest.raises(InputError, match="tatagen data download"):
        read_folder(tmp_path / name)


def test_a_folder_above_the_data_points_at_it(tmp_path):
    (tmp_path / "tata").mkdir()
    (tmp_path / "tata" / "dev.json").write_bytes(rows("a"))
    with pytest.raises(InputError) as refusal:
        read_folder(tmp_path)
    assert f"{tmp_path / 'tata'} does" in str(refusal.value)
    assert list(read_folder(tmp_path / "tata")) == ["validation"]


def test_the_real_splits_have_their_published_sizes(real_data):
    splits = read_folder(real_data / "tata")
    languages = collections.Counter(row.language for row in splits["test"])
    assert len({row.id for row in splits["validation"]}) == 754
    assert (languages.total() - languages["ru"], languages["en"], len(languages)) == (763, 100, 9)
