"""Stored cell blueprints follow the rules of alignment, and a user's edits outlast them."""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

from tatagen import workflows
from tatagen.blueprints import read_cell_blueprints
from tatagen.blueprints.store import BlueprintStore
from tatagen.errors import InputError
from tatagen.grammar.table.plans import corpus
from tatagen.tables import read_folder
from tatagen.tables.datasets.folder import open_data_set
from tatagen.tasks import preparation
from tatagen.tasks.builder import ExampleRules

from support import ROOT, SAMPLE

DATA, RELEASED = ROOT / "tests/stored/data", ROOT / "tests/stored/cell_blueprints.jsonl"
# For each version of the rules, a digest of what they make of the sample.
ALIGNMENTS = {1: "4bd93ecd4e1d", 2: "fa3d0e5bb532", 3: "145519e42242"}


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.setenv("TATAGEN_CACHE", str(tmp_path))
    (path := Path(BlueprintStore(DATA).path("train", "cells"))).parent.mkdir(parents=True)
    return path


def prepared(stored):
    """The entries that a task reads."""
    preparation.prepare(
        open_data_set(DATA), str(stored.parents[2]), "cells", ExampleRules("tata", False, False)
    )
    return read_cell_blueprints(stored)


def align_under_other_rules(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setattr("tatagen.workflows.blueprints.RULES_VERSION", 0)
        patch.setattr(
            "tatagen.workflows.blueprints.align_examples", lambda rows: corpus.align_examples(rows[:1] * 2)
        )
        workflows.align_blueprints(data=DATA, split="train")


def test_rules_that_align_differently_have_another_version():
    entries = corpus.align_examples(row for rows in read_folder(SAMPLE).values() for row in rows)
    found = [(one.blueprint and one.blueprint.render(), one.text, one.step_cells) for one in entries]
    assert sum(plan is not None for plan, *_ in found) > 20
    digest = hashlib.sha256(json.dumps(found).encode()).hexdigest()[:12]
    remedy = f"Raise RULES_VERSION in {corpus.__name__}, and add it to ALIGNMENTS with {digest!r}."
    assert ALIGNMENTS.get(corpus.RULES_VERSION) == digest, remedy


def test_an_unedited_file_of_other_rules_is_made_again(stored, monkeypatch):
    align_under_other_rules(monkeypatch)
    stored.write_bytes(stored.read_bytes().replace(b"\n", b"\r\n"))
    assert [entry.id for entry in read_cell_blueprints(stored)] == ["A0-en-1", "A0-en-1"]
    assert [entry.id for entry in prepared(stored)] == ["A0-en-1", "A1-en-1"]


@pytest.mark.parametrize(
    "edit",
    [lambda lines: [lines[0], lines[2]], lambda lines: [x.replace("wells, and", "and") for x in lines]],
)
def test_an_edited_file_outlasts_its_rules(stored, monkeypatch, caplog, edit):
    align_under_other_rules(monkeypatch)
    stored.write_text(edited := "".join(edit(stored.read_text().splitlines(keepends=True))))
    prepared(stored)
    assert stored.read_text() == edited and "other rules aligned it" in caplog.text


def test_a_released_file_that_may_hold_edits_is_refused_until_it_is_renamed(stored):
    earlier = stored.with_name("cells-3c91ac69b998.jsonl")
    earlier.write_text(RELEASED.read_text().replace('"text": "Kito', '"text": "Edited: Kito'))
    with pytest.raises(InputError, match=r"cells-3c91ac69b998.*rename it to cells\.jsonl"):
        prepared(stored)
    earlier.rename(stored)
    assert prepared(stored)[0].text.startswith("Edited")


def test_aligning_again_settles_a_released_file_and_keeps_it(stored, caplog):
    earlier = stored.with_name("cells-3c91ac69b998.jsonl")
    earlier.write_text(edited := RELEASED.read_text().replace('"text": "Kito', '"text": "Edited: Kito'))
    workflows.align_blueprints(data=DATA)
    assert prepared(stored)[0].text.startswith("Kito")
    assert earlier.read_text() == edited and "no longer read" in caplog.text


def test_a_released_file_with_todays_alignment_needs_no_decision(stored):
    workflows.align_blueprints(data=DATA, split="train")
    header, lines = RELEASED.read_text().splitlines(True)[0], stored.read_text().splitlines(True)[1:]
    stored.write_text("".join([header, *lines]))
    earlier = shutil.move(stored, stored.with_name("cells-3c91ac69b998.jsonl"))
    assert prepared(stored) == read_cell_blueprints(earlier)
