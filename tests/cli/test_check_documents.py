import io
import json
import re
import subprocess
import sys

import docx
import openpyxl
import pytest

from support import ROOT

DRAFT, PREDICTIONS = ROOT / "examples" / "wells.md", ROOT / "examples" / "wells.jsonl"
TABLES = ("--tables", ROOT / "examples" / "wells.csv")
TRUE, FALSE = (f"In 2020, 41% of households in {name} had a well." for name in ("Kitomo", "Lumeza"))
UNKNOWN = "The loan came from Aldar."


def pipe(monkeypatch, data):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(data)))


def test_people_are_told_the_line_the_cell_and_the_right_value_of_each_fault(cli):
    status, out, _ = cli("check", DRAFT, *TABLES)
    lines = out.splitlines()
    assert (status, lines[0]) == (0, f"{DRAFT}:13: contradicted: {FALSE}")
    assert all(part in lines[1] for part in ("41", "49.6", "D4 in wells"))
    assert re.findall(r":(\d+): (\w+):", out) == [
        ("13", "contradicted"),
        ("14", "contradicted"),
        ("16", "unverified"),
    ]
    assert lines[-1] == "6 sentences: 2 contradicted, 1 unverified, 3 supported."


def test_a_document_is_one_json_line_with_spans_in_its_file(cli):
    line, source = json.loads(cli("check", DRAFT, *TABLES, "--format=jsonl")[1]), DRAFT.read_text("utf-8")
    assert (line["verdict"], line["score"] <= 0.5) == ("contradicted", True)
    assert [one["line"] for one in line["sentences"]] == [7, 7, 12, 13, 14, 16]
    for one in (*line["numbers"], *line["sentences"], *(c for s in line["sentences"] for c in s["claims"])):
        assert source[one["start"] : one["end"]].replace("*", "").replace("\n", " ") == one["text"]


def test_each_text_is_a_line(cli):
    out = cli("check", "--text", TRUE, "--text", FALSE, *TABLES, "--format=jsonl")[1]
    found = [(one["id"], one["verdict"]) for one in map(json.loads, out.splitlines())]
    assert found == [("text 1", "supported"), ("text 2", "contradicted")]


@pytest.mark.parametrize("kind", ["text", "document", "predictions"])
@pytest.mark.parametrize(("text", "statuses"), [(TRUE, [0, 0]), (UNKNOWN, [0, 1]), (FALSE, [1, 1])])
def test_fail_on_sets_the_status_after_printing(cli, tmp_path, kind, text, statuses):
    (tmp_path / "in.txt").write_text(
        json.dumps({"id": "wells", "text": text}) if kind == "predictions" else text
    )
    given = ("--text", text) if kind == "text" else (tmp_path / "in.txt",)
    runs = [cli("check", *given, *TABLES, "--fail-on", on) for on in ("contradicted", "unverified")]
    assert [status for status, _, _ in runs] == statuses
    assert {out for _, out, _ in runs} == {cli("check", *given, *TABLES)[1]}


def test_standard_input_may_be_a_document_or_predictions(cli, monkeypatch):
    word, document = io.BytesIO(), docx.Document()
    for text in (TRUE, FALSE):
        document.add_paragraph(text)
    document.save(word)
    for data, start in [
        (DRAFT.read_bytes(), "standard input:13: contradicted"),
        (word.getvalue(), "standard input, paragraph 2: contradicted"),
        (PREDICTIONS.read_bytes(), cli("check", PREDICTIONS, *TABLES)[1]),
    ]:
        pipe(monkeypatch, data)
        assert cli("check", "-", *TABLES)[1].startswith(start)


def test_predictions_can_be_printed_for_people(cli):
    assert cli("check", PREDICTIONS, *TABLES, "--format=text")[1].startswith(
        f"prediction 2: contradicted: {FALSE}"
    )


def test_every_sheet_and_every_summary_is_checked_and_named(cli, tmp_path):
    workbook = openpyxl.Workbook()
    workbook.remove(workbook.active)
    for name, value in (("Goats", 12), ("Radios", 30)):
        sheet = workbook.create_sheet(name)
        for row in (["Town", name], ["Kito", value], ["Lumo", 7]):
            sheet.append(row)
    workbook.save(tmp_path / "survey.xlsx")
    orders = [f"{1000 + n},2024-01-{n * n // 3 + 1:02},{('Harbour', 'Hill')[n % 2]},{n}" for n in range(1, 9)]
    (tmp_path / "orders.csv").write_text("\n".join(["order_id,date,shop,amount", *orders]))
    tables = ("--tables", tmp_path / "survey.xlsx", "--tables", tmp_path / "orders.csv")
    text = "Kito has 12 radios.\n\nThe amount of Harbour was 20."
    false, summed = json.loads(cli("check", "--text", text, *tables, "--format=jsonl")[1])["sentences"]
    assert (false["verdict"], false["table"], false["sheet"]) == ("contradicted", "survey#2", "Radios")
    assert (false["claims"][0]["at"], false["claims"][0]["expected"]) == (["B2"], 30)
    assert (summed["verdict"], summed["table"], summed["line"]) == ("supported", "orders", 3)
    assert 'B2 in survey#2 (sheet "Radios")' in cli("check", "--text", text, *tables)[1]


def test_two_files_of_one_name_are_both_checked(cli, tmp_path):
    (tmp_path / "wells.csv").write_text("Town,Goats\nKito,12\nLumo,7\n")
    out = cli("check", "--text", "Kito has 9 goats.", *TABLES, "--tables", tmp_path / "wells.csv")[1]
    assert f"B2 in {tmp_path / 'wells.csv'}" in out


def test_a_documents_text_does_not_control_the_terminal(cli):
    out = cli("check", "--text", "The loan \x1b[2Jcame from Aldar.", *TABLES)[1]
    assert "\x1b" not in out and "\\u001b[2J" in out


def test_the_page_has_the_document_in_order_and_only_the_tables_that_it_used(cli, tmp_path):
    (tmp_path / "crops.csv").write_text("Crop,Tonnes\nMaize,5\nRice,9\n")
    page = cli("check", DRAFT, "--tables", tmp_path / "crops.csv", *TABLES, "--format=html")[1]
    article = re.search("<article.*</article>", page, re.DOTALL)[0]
    assert (page.count("<table"), "Maize" in page) == (1, False)
    assert re.findall(r"<h\d|(?<=sentence is-)\w", article) == ["<h2", *"ss", "<h3", *"sccu"]
    assert "<table" not in cli("check", "--text", UNKNOWN, *TABLES, "--format=html")[1]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((), "Give one thing to check"),
        ((DRAFT, "--text", TRUE), "Give one thing to check"),
        (("absent.md",), "absent.md does not exist"),
        (("--text", " "), "text 1 has no sentences"),
        ((TABLES[1],), "A table goes after --tables"),
        ((DRAFT, "--explain", "--format=text"), "--explain adds to the JSON"),
    ],
)
def test_bad_input_has_status_2_even_with_fail_on(cli, arguments, message):
    status, out, err = cli("check", *arguments, *TABLES, "--fail-on=unverified")
    assert (status, out) == (2, "") and message in err


def test_a_markdown_document_loads_neither_an_array_library_nor_the_reader_of_word():
    arguments = list(map(str, ["check", DRAFT, *TABLES]))
    script = (
        f"import sys; from tatagen.cli.main import main; assert not main({arguments!r});"
        "assert not {'jax', 'numpy', 'docx', 'jinja2'} & set(sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
