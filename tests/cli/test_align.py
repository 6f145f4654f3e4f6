import json
from pathlib import Path

import pytest

from support import table_row, write_data

HIGHER = "Kito has more wells (12) than Lumo (7)."


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.setenv("TATAGEN_CACHE", str(tmp_path / "cache"))
    return write_data(
        tmp_path / "data",
        train=[table_row("A-en-1", [HIGHER, "Kito has 40 wells."]), table_row("A-en-2", [])],
        dev=[table_row("B-fr-1", ["Rien."])],
        test=[table_row("C-en-1", [HIGHER])],
    )


def test_it_writes_highlighted_cells_and_prints_coverage(cli, folder, tmp_path):
    status, out, _ = cli("blueprints", "align", "--data", folder, "--out", tmp_path / "cells.jsonl")
    assert status == 0
    assert [line.split() for line in out.splitlines()[1:3]] == [
        ["train", "en", "2", "1", "0.500"],
        ["validation", "fr", "1", "0", "0.000"],
    ]
    header, aligned, *others = map(json.loads, (tmp_path / "cells.jsonl").read_bytes().splitlines())
    assert (header["version"], header["kind"]) == (3, "cells")
    assert aligned["highlighted_cells"] == [[1, 1], [2, 1]]
    assert aligned["steps"] == [{"relation": "comparison", "cells": [[1, 1], [2, 1]]}]
    assert [line["left_out"] for line in others] == ["contradicted", "unverified"]


def test_an_edited_file_is_kept_beside_the_new_one(cli, folder):
    arguments = ("blueprints", "align", "--data", folder, "--split", "train", "--json")
    (coverage,) = json.loads(cli(*arguments)[1])["coverage"]
    assert coverage["left_out"] == {"contradicted": 1}
    (path := Path(coverage["file"])).write_text("mine")
    cli(*arguments)
    assert [other.read_text() for other in path.parent.iterdir() if other != path] == ["mine"]


def test_the_test_split_is_aligned_only_into_a_named_file(cli, folder, tmp_path):
    arguments = ("blueprints", "align", "--data", folder, "--split", "test")
    status, _, error = cli(*arguments)
    assert (status, "--out" in error) == (2, True)
    assert cli(*arguments, "--out", tmp_path / "test.jsonl")[1].splitlines()[1].split()[:2] == ["test", "en"]


def test_a_folder_without_references_is_refused(cli, tmp_path):
    data = write_data(tmp_path / "data", train=[table_row("A-en-1", [])])
    status, _, error = cli("blueprints", "align", "--data", data)
    assert (status, "no references to align" in error) == (2, True)
