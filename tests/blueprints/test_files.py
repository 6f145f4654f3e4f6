import pytest

from tatagen.blueprints import Blueprint, BlueprintFile, Entry, Pair, Proposition, read_blueprints
from tatagen.errors import InputError
from tatagen.tables import Table

TABLE = Table(title="Wells", grid=(("Kito", 12), ("Lumo", 7.5)))
PAIR = Pair(answer="12", question="Mélòó\u2028ni?")
VERSION_1 = (
    '{"format": "tatagen-blueprints", "version": 1, "kind": "translated", '
    '"history": [{"step": "import"}]}\n'
    '{"example_id": "A-yo-1", "reference": "Text.", '
    '"pairs": [{"answer": "12", "question": "Mélòó\u2028ni?"}], '
    '"changed_numbers": [0], "title": "Wells", "unit_of_measure": "", '
    '"table_data": [["Kito", 12], ["Lumo", 7.5]]}\n'
)


def test_a_version_1_file_opens(tmp_path):
    (tmp_path / "b.jsonl").write_text(VERSION_1, encoding="utf-8")
    entry = Entry(
        id="A-yo-1", table=TABLE, reference="Text.", blueprint=Blueprint((PAIR,)), changed_numbers=(0,)
    )
    expected = BlueprintFile(kind="translated", entries=(entry,), history=({"step": "import"},))
    assert read_blueprints(tmp_path / "b.jsonl") == expected


def test_a_stage_that_has_not_run_differs_from_one_that_found_nothing(tmp_path):
    facts = (
        Proposition(text="a"),
        Proposition(text="b", candidates=()),
        Proposition(text="c", candidates=(PAIR,)),
    )
    states = [{}, {"propositions": ()}, {"propositions": facts}, {"blueprint": Blueprint()}]
    file = BlueprintFile(
        kind="english", entries=tuple(Entry(id="A-en-1", table=TABLE, reference="R", **s) for s in states)
    )
    (tmp_path / "b.jsonl").write_text(file.to_text(), encoding="utf-8")
    assert read_blueprints(tmp_path / "b.jsonl") == file


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"version": 1', '"version": 2', "Upgrade tatagen"),
        ("tatagen-blueprints", "other", "some other file"),
        ('"translated"', '"cells"', "kind is 'cells'"),
        ('"answer"', '"reply"', r"line 2, pairs\[0\]: answer is missing"),
        ('"pairs": [', '"pairs": ["text", ', "line 2: pairs"),
        ("[0]", "[1]", "changed_numbers"),
        ("7.5]]}", "7.", "line 2"),
    ],
)
def test_a_bad_file_is_refused_with_its_line_and_field(tmp_path, old, new, message):
    (tmp_path / "b.jsonl").write_text(VERSION_1.replace(old, new), encoding="utf-8")
    with pytest.raises(InputError, match=message):
        read_blueprints(tmp_path / "b.jsonl")
