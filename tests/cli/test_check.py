import json
import re
import subprocess
import sys

import pytest

from tatagen.errors import InputError
from tatagen.tables import Example, Prediction, Table, format_predictions
from tatagen.workflows.checking import check

from support import ROOT, table_row, write_data

TRUE, FALSE = "The town of Kito has 12 wells.", "The town of Kito has 7 wells and 99 pumps."


@pytest.fixture
def folder(tmp_path):
    """Four dev tables and two test tables, each with an accepted and a rejected text."""
    ids = {"dev": [f"D-en-{index}" for index in range(4)], "test": ["T-en-0", "T-en-1"]}
    write_data(tmp_path, **{split: [table_row(name, ()) for name in names] for split, names in ids.items()})
    lines = [
        f"s,{text},1,{int(text == TRUE)},{name},{split}"
        for split, names in ids.items()
        for name in names
        for text in (TRUE, FALSE)
    ]
    (tmp_path / "a.csv").write_text("\n".join(["model,output,interpretable,attributable,id,set", *lines]))
    return tmp_path


def command(folder, *texts):
    (folder / "p.jsonl").write_text(
        format_predictions(Prediction(id=name, text=text) for name, text in texts)
    )
    return ["check", folder / "p.jsonl", "--tables", folder / "dev.json", "--tables", folder / "test.json"]


def test_each_line_gets_a_line_in_order_even_where_ids_repeat(cli, folder):
    status, out, err = cli(*command(folder, ("T-en-1", FALSE), ("D-en-0", ""), ("T-en-1", TRUE)))
    false, empty, true = map(json.loads, out.splitlines())
    assert (status, err, list(true)) == (0, "", ["id", "verdict", "score", "numbers", "sentences"])
    assert (false["id"], empty["id"], empty["numbers"]) == ("T-en-1", "D-en-0", [])
    assert false["score"] < 0.5 < true["score"]
    assert false["numbers"] == [
        {
            "text": "7",
            "start": 21,
            "end": 22,
            "source": "value",
            "cell": [2, 1],
            "at": "B3",
            "labels": "wrong",
            "approximate": False,
        },
        {"text": "99", "start": 33, "end": 35, "source": None, "cell": None, "at": None},
    ]


def test_explain_adds_the_claims_and_reasons(cli, folder):
    line = json.loads(cli(*command(folder, ("D-en-0", "Lumo has the most wells.")), "--explain")[1])
    (claim,) = line["claims"]
    assert (
        claim.items()
        >= {"text": "the most", "start": 9, "end": 17, "kind": "extreme", "holds": False}.items()
    )
    assert line["reasons"]["false_claim"] < 0


def test_a_users_table_is_named_by_its_file_and_read_with_the_table_flags(cli, tmp_path):
    (tmp_path / "wells.csv").write_text("Town;Wells\nKito;1,200\nLumo;3,400\n")
    texts = tmp_path / "p.jsonl"
    texts.write_text(format_predictions([Prediction(id="wells", text="Lumo has 3400 wells.")]))
    arguments = ("check", texts, "--tables", tmp_path / "wells.csv")
    assert cli(*arguments)[0] == 2
    assert json.loads(cli(*arguments, "--decimal=point")[1])["numbers"][0]["cell"] == [2, 1]
    texts.write_text(format_predictions([Prediction(id="wells.csv", text="")]))
    assert "Use one of the tables' ids (wells)" in cli(*arguments, "--decimal=point")[2]


def test_the_page_shows_each_table_once_with_the_faults_in_its_texts(cli):
    examples = ROOT / "examples"
    status, page, _ = cli(
        "check", examples / "wells.jsonl", "--tables", examples / "wells.csv", "--format=html"
    )
    assert (status, page.count("<table"), page.count('class="text"')) == (0, 1, 3)
    assert re.findall(r'<(?:a|mark) class="(doubtful|unsupported|wrong)"[^>]*>([^<]+)', page) == [
        ("wrong", "41%"),
        ("wrong", "fell"),
        ("wrong", "38%"),
    ]
    assert "does not bear out “fell”" in page


@pytest.mark.parametrize(
    ("flags", "message"),
    [((), "named twice"), (("--explain", "--format=html"), "--explain adds to the JSON")],
)
def test_flags_that_cannot_work_together_are_refused(cli, flags, message):
    status, _, err = cli("check", "-", "--tables", "-", *flags)
    assert status == 2 and message in err


def test_an_unknown_id_is_refused_before_any_output(cli, folder):
    status, out, err = cli(*command(folder, ("D-en-0", TRUE), ("X-en-0", TRUE)))
    assert (status, out) == (2, "")
    assert "p.jsonl, prediction 2: id is X-en-0, which names no table" in err


def test_an_id_that_names_two_tables_is_refused_only_if_it_is_asked_about():
    tables = [Example(id=name, table=Table(grid=((cell,),))) for name, cell in (("A", 1), ("A", 2), ("B", 3))]
    assert check([Prediction(id="B", text="3")], tables)[0].verdict.numbers[0].cell == (0, 0)
    with pytest.raises(InputError, match="A already names a different table"):
        check([Prediction(id="A", text="1")], tables)
    with pytest.raises(InputError, match="over the limit"):
        check([Prediction(id="B", text="3" * 20_001)], tables)


def test_weights_from_one_split_can_score_its_tables_too(cli, folder):
    status, out, _ = cli(
        "train-check", folder / "a.csv", "--out", folder / "w.json", "--split=dev", "--folds=2"
    )
    assert status == 0
    assert ["held", "out", "all", "4", "1.000"] in [line.split() for line in out.splitlines()]
    stored = json.loads((folder / "w.json").read_text())
    assert (stored["tables"], stored["annotations"]) == (["D-0", "D-1", "D-2", "D-3"], 8)
    assert "TaTA" in stored["credit"]

    model = ("--model", folder / "w.json")
    _, own, err = cli(*command(folder, ("T-en-0", TRUE)), *model)
    assert err == "" and own != cli(*command(folder, ("T-en-0", TRUE)))[1]
    status, out, err = cli(*command(folder, ("T-en-0", TRUE), ("D-en-0", TRUE)), *model)
    assert (status, len(out.splitlines()), err) == (0, 2, "")


@pytest.mark.parametrize(
    ("flag", "message"),
    [
        ("--split=train", "Choose one that it has: dev, test"),
        ("--folds=1", "at least 2"),
        ("--folds=9", "there are 6"),
    ],
)
def test_a_bad_training_setting_leaves_the_old_weights(cli, folder, flag, message):
    (folder / "w.json").write_text("old")
    status, _, err = cli("train-check", folder / "a.csv", "--out", folder / "w.json", flag)
    assert (status, (folder / "w.json").read_text()) == (2, "old")
    assert message in err


def test_checking_imports_no_array_library(folder):
    arguments = list(map(str, command(folder, ("D-en-0", TRUE))))
    script = (
        f"import sys; from tatagen.cli.main import main; assert not main({arguments!r});"
        "assert not {'jax', 'numpy', 'scipy', 'tensorflow'} & set(sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
