import json
import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tatagen.blueprints import (
    CellBlueprint,
    CellEntry,
    format_target,
    is_cell_blueprint,
    read_blueprints,
    read_cell_blueprints,
    split_output,
)
from tatagen.blueprints.cell_blueprint import Item, Step
from tatagen.blueprints.cell_files import format_cell_blueprints
from tatagen.errors import InputError
from tatagen.tables import Table

RISE = Step(
    relation="change",
    direction=1,
    context="Urban",
    first=(Item("2006", "29%"),),
    second=(Item("2018", "90%"),),
)
TIE = Step(relation="extremes", first=(Item("Kito", "9"), Item("Lumo", "9")), second=(Item("", "2"),))
PIECES = [
    "|",
    ":",
    ";",
    "=",
    "<",
    "{",
    "[",
    "]",
    "[bar]",
    "[V]",
    " ",
    "a",
    "and ",
    "Verbalisation",
    " (French)",
]
LABELS = st.lists(st.sampled_from(PIECES) | st.characters(max_codepoint=0x2FF), max_size=6).map(
    lambda parts: " ".join(unicodedata.normalize("NFKC", "".join(parts)).split())
)


def test_the_text_is_the_documented_one():
    text = "rose Urban: 2006 = 29%; to 2018 = 90% | highest: Kito = 9; and Lumo = 9; lowest 2"
    assert CellBlueprint((RISE, TIE)).render() == text
    assert CellBlueprint.parse(text).steps == (RISE, TIE)
    assert format_target(CellBlueprint((RISE, TIE)), "So.") == f"Blueprint: {text} Verbalisation: So."


@given(LABELS, LABELS, LABELS.filter(bool))
def test_any_label_survives_a_target_and_needs_no_sign_that_t5_lacks(context, label, value):
    blueprint = CellBlueprint((Step(relation="highest", context=context, first=(Item(label, value),) * 2),))
    written, text, _ = split_output(format_target(blueprint, "The text."))
    assert (CellBlueprint.parse(written), text) == (blueprint, "The text.")
    assert not set(written) & set("<{}~^\\`")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "does not open with one of rose, fell"),
        ("57%. How many have a well? |", "does not open with"),
        ("rose: 2006 = 29%", "comes '; to LABEL = VALUE'"),
        ("value: Kito = 1; than Lumo = 2", "comes nothing"),
        ("value: Kito =", "no value"),
    ],
)
def test_a_malformed_step_is_refused(text, message):
    with pytest.raises(InputError, match=message):
        CellBlueprint.parse(text)


def test_the_two_kinds_of_blueprint_are_told_apart():
    assert is_cell_blueprint(RISE.render())
    assert not is_cell_blueprint("highest. Where is it? | 5. What is the ratio of 1:2? |")


@pytest.fixture
def written(tmp_path):
    table = Table(grid=(("", "2006", "2018"), ("Urban", 29, 90)))
    cells = (((1, 1), (1, 2)),)
    entries = [
        CellEntry(
            id="a-en-1",
            table=table,
            reference="R",
            blueprint=CellBlueprint((RISE,)),
            text="T",
            step_cells=cells,
        ),
        CellEntry(id="a-en-1", table=table, reference="S", left_out="no value"),
    ]
    (path := tmp_path / "cells.jsonl").write_text(format_cell_blueprints(entries), encoding="utf-8")
    return path, entries


def test_a_file_gives_back_its_entries_and_is_not_taken_for_questions(written):
    path, entries = written
    assert read_cell_blueprints(path) == entries
    with pytest.raises(InputError, match="needs questions and answers"):
        read_blueprints(path)


@pytest.mark.parametrize(
    ("line", "change", "message"),
    [
        (0, {"version": 4}, "version 4, and this tatagen reads 3"),
        (0, {"version": 1, "kind": "english"}, "kind is 'english'"),
        (1, {"blueprint": "soared: 1"}, "line 2: blueprint cannot be read"),
        (1, {"text": None}, "line 2: text is empty"),
        (1, {"steps": []}, "line 2: steps must be a list"),
        (1, {"steps": [{"cells": [[9, 0]]}]}, "line 2: steps must each have cells"),
    ],
)
def test_a_damaged_or_newer_file_is_refused(written, line, change, message):
    path, _ = written
    lines = [json.loads(text) for text in path.read_text(encoding="utf-8").splitlines()]
    lines[line] |= change
    path.write_text("\n".join(map(json.dumps, lines)), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_cell_blueprints(path)
