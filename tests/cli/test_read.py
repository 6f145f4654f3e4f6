import json

import openpyxl
import pytest

from tatagen.cli.main import main

WELLS = (
    'Households with a well\n\nNo,District,2010,2015\n1,"Kitomo\nEast",28%,35.5%\n\n'
    "2,Lumo,57%,\n3,Total,40%,44%\n\nSource: a survey\n"
)


@pytest.fixture
def run(tmp_path, capsys):
    def run(command, content, *flags):
        (path := tmp_path / "wells.csv").write_text(content, encoding="utf-8")
        assert main([*command, str(path), *flags]) == 0
        return capsys.readouterr().out

    return run


def values(output, *fields):
    return [tuple(value[field] for field in fields) for value in json.loads(output)["values"]]


def test_each_value_has_its_address_in_the_file(run):
    output = run(["read"], WELLS, "--json")
    assert (json.loads(output)["id"], json.loads(output)["title"]) == ("wells", "Households with a well")
    assert values(output, "at", "value", "unit", "labels", "total") == [
        ("C4", 28, "%", ["Kitomo East", "2010"], False),
        ("D4", 35.5, "%", ["Kitomo East", "2015"], False),
        ("C6", 57, "%", ["Lumo", "2010"], False),
        ("C7", 40, "%", ["Total", "2010"], True),
        ("D7", 44, "%", ["Total", "2015"], True),
    ]


def test_each_measure_has_its_kind_unit_and_scale(run):
    content = "Shop,Sales ($ million),Staff,Margin,Rank,Phone,Wait (minutes)\n"
    content += "Kito,2.5,12,8%,2,5550134,4\nLumo,4,30,11%,1,5550199,6\n"
    assert values(run(["read"], content, "--json"), "value", "kind", "unit", "scale")[:6] == [
        (2.5, "amount", "$", 10**6),
        (12, "count", None, 1),
        (8, "percentage", "%", 1),
        (2, "rank", None, 1),
        (5550134, "identifier", None, 1),
        (4, "duration", "minutes", 1),
    ]


def test_every_level_of_the_labels_is_kept(run):
    content = ",,,Staff,Staff\nLand,Town,Site,Women,Men\n"
    content += "A,Kito,Mill,1,2\nA,Kito,Dock,3,4\nA,Lumo,Mill,5,6\nB,Sela,Mill,7,8\n"
    assert values(run(["read"], content, "--json"), "at", "labels")[3] == (
        "E4",
        ["A", "Kito", "Dock", "Staff", "Men"],
    )


def test_one_row_of_values_keeps_its_addresses(run):
    assert values(run(["read"], "Kito,Lumo\n12,7\n", "--json"), "at", "value") == [("A2", 12), ("B2", 7)]


def test_a_workbook_names_its_sheet(tmp_path, capsys):
    book = openpyxl.Workbook()
    book.active.title = "Wells"
    for address, value in {
        "C5": "Town",
        "D5": "Wells",
        "C6": "Kito",
        "D6": 12,
        "C8": "Lumo",
        "D8": 7,
    }.items():
        book.active[address] = value
    book.save(tmp_path / "book.xlsx")
    assert main(["read", str(tmp_path / "book.xlsx"), "--json"]) == 0
    output = capsys.readouterr().out
    assert json.loads(output)["sheet"] == "Wells" and values(output, "at") == [("D6",), ("D8",)]


def test_people_are_shown_the_dimensions_and_the_values(run):
    lines = [" ".join(line.split()) for line in run(["read"], WELLS).splitlines()]
    assert "Rows 2 categories: Kitomo East, Lumo; total: Total" in lines
    assert "Columns 2 times, in order: 2010, 2015" in lines
    assert "C7 40 % percentage Total, 2010 (total)" in lines


def test_describe_and_check_give_the_same_addresses(run, tmp_path):
    prediction = run(["describe"], WELLS, "--cells", "C4 D4", "--format", "jsonl")
    assert json.loads(prediction)["at"] == ["C4", "D4"]
    (texts := tmp_path / "texts.jsonl").write_text(prediction, encoding="utf-8")
    checked = json.loads(run(["check", str(texts), "--tables"], WELLS))
    assert checked["verdict"] == "supported"
    assert [number["at"] for number in checked["numbers"]] == ["C4", "C3", "D4", "D3"]


def test_an_encoding_can_be_given(tmp_path, capsys):
    (path := tmp_path / "towns.csv").write_bytes("Miasto,Studnie\nŁódź,12\nPłock,7\n".encode("cp1250"))
    assert main(["read", str(path), "--json", "--encoding", "windows-1250"]) == 0
    assert values(capsys.readouterr().out, "labels")[0] == (["Łódź", "Studnie"],)
