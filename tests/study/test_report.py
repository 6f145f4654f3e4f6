"""Reports on files of predictions. Those on studies and runs are in test_study.py."""

import dataclasses
import random
import shutil
import subprocess

import pytest
from study.study_support import section

from tatagen import workflows
from tatagen.errors import InputError
from tatagen.grammar.table.plans import Planner
from tatagen.metrics import Resampling
from tatagen.metrics.blueprint_analysis import planned_outputs
from tatagen.report.folder import write_report
from tatagen.tables import Prediction, format_predictions, read_examples
from tatagen.tables.datasets.annotations import read_annotations

from support import SAMPLE, table_row, write_data

TABLES = SAMPLE / "test.json"
ROWS = read_examples(TABLES)
FEW = Resampling(resamples=100)


@pytest.fixture
def write(tmp_path):
    def written(name, text, rows=ROWS, **fields):
        predictions = [Prediction(id=row.id, text=text(row), **fields) for row in rows]
        (tmp_path / f"{name}.jsonl").write_text(format_predictions(predictions), encoding="utf-8")
        return tmp_path / f"{name}.jsonl"

    return written


def test_one_seed_has_the_figures_of_score_and_compare(write, tmp_path):
    a, b = write("a", lambda row: row.table.title), write("b", lambda row: row.references[0][:40])
    text = workflows.report([a, b], tables=[TABLES], out=tmp_path, metrics=["chrf"], resampling=FEW)
    scores = workflows.score(a, TABLES, intervals=FEW)
    expected = "{:.3f} ({:.3f} to {:.3f})".format(scores.overall["chrf"], *scores.intervals.overall["chrf"])
    assert section(text, "scores")["a"] == ["1", expected]
    difference = workflows.compare(a, b, TABLES, resampling=FEW).overall["chrf"]
    assert section(text, "paired tests")["b"][1].endswith(f"p = {difference.p_value:.3f})")
    assert section(text, "by language").keys() == {"English", "French", "Swahili"}


def test_files_of_one_name_are_seeds(write, tmp_path):
    english = [row for row in ROWS if row.language == "en"]
    right, wrong = write("a", lambda row: row.references[0], english), write("b", lambda row: "", english)
    text = workflows.report([f"x={right}", f"x={wrong}"], tables=TABLES, out=tmp_path, metrics=["chrf"])
    scores = section(text, "scores")
    assert scores["x"][:2] == ["2", "0.500 (0.000 to 1.000)"]
    assert "Haussmann" not in text  # Though its ids have -en-.


def test_only_tatas_own_test_tables_have_the_published_rows(real_data, write, tmp_path):
    def published(file, rows):
        outputs = write("a", lambda row: "Wells.", rows)
        text = workflows.report(
            [outputs], tables=[file], out=tmp_path, metrics=["chrf"], resampling=FEW, examples=0
        )
        assert "## Agreement of the metrics with raters" in text
        return section(text, "scores").get("Published: mT5-Small")

    test, dev = (real_data / "tata" / f"{split}.json" for split in ("test", "dev"))
    english = {file: [row for row in read_examples(file) if row.language == "en"] for file in (test, dev)}
    assert published(test, english[test]) == ["–", "0.33", "0.15", "0.24", "0.513†"]
    assert published(test, read_examples(test)) == ["–", "0.32", "0.16", "0.552†"]
    assert published(dev, english[dev]) is None


@pytest.mark.parametrize("name", ["report.tex", "report.md", "report.html"])
def test_a_file_that_no_report_wrote_is_never_replaced(cli, write, tmp_path, name):
    command = ["report", write("a", lambda row: "One."), "--tables", TABLES, "--out", tmp_path / "paper"]
    command += ["--metrics=chrf", "--resamples=100"]
    (tmp_path / "paper").mkdir()
    (mine := tmp_path / "paper" / name).write_text("My own.")
    status, _, err = cli(*command)
    assert (status, name in err, list(mine.parent.iterdir()), mine.read_text()) == (
        2,
        True,
        [mine],
        "My own.",
    )
    if name == "report.tex":
        mine.unlink()
        assert (cli(*command)[0], cli(*command, "--seed=1")[0]) == (0, 0)
        mine.write_text(edited := mine.read_text() + "% My edit.")
        assert (cli(*command)[0], mine.read_text()) == (2, edited)


def test_tatas_annotations_may_lie_apart_from_its_tables(real_data, tmp_path):
    moved = shutil.copyfile(real_data / "tata" / "all_human_annotations.csv", tmp_path / "labels.csv")
    assert len(read_annotations(moved, [real_data / "tata" / "test.json"])) == 4813


def test_annotations_describe_the_tables_that_are_given(cli, write, tmp_path):
    lines = [
        f"{row.id},{text},{label},{label}" for row in ROWS for text, label in (("a a a a a a", 0), ("Ok", 1))
    ]
    (labels := tmp_path / "labels.csv").write_text(
        "\n".join(["id,output,interpretable,attributable", *lines])
    )
    flags = ["--tables", TABLES, "--annotations", labels, "--metrics=repetition", "--resamples=100"]
    assert cli("report", write("a", lambda row: "One."), *flags, "--out", tmp_path / "report")[0] == 0
    assert "Measured here" in (tmp_path / "report" / "figure-1.svg").read_text()


def test_a_figure_that_no_report_drew_is_never_replaced(tmp_path):
    (tmp_path / "figure-1.pdf").write_text("My own.")
    with pytest.raises(InputError, match=r"figure-1\.pdf was not written by a report"):
        write_report(tmp_path, {"report.md": "", "figure-1.pdf": b""})
    assert [path.read_text() for path in tmp_path.iterdir()] == ["My own."]


def test_a_spreadsheet_may_be_the_tables(tmp_path):
    (table := tmp_path / "wells.csv").write_text("Town,Wells\nKito,12\nLumo,7\n")
    (texts := tmp_path / "a.jsonl").write_text('{"id": "wells", "text": "Kito has 99 wells."}\n')
    text = workflows.report([texts], tables=[table], out=tmp_path, metrics=["unsupported_number"])
    assert section(text, "scores")["a"] == ["1", "1.000"]


def test_files_that_only_share_a_stem_are_not_seeds(write, tmp_path):
    (tmp_path / "b").mkdir()
    sources = [
        write("out", lambda row: "One."),
        write("b/out", lambda row: "Two."),
        write("vanilla", lambda row: ""),
    ]
    text = workflows.report(sources, tables=TABLES, out=tmp_path, metrics=["chrf"], resampling=FEW)
    assert [row[0] for row in section(text, "paired tests").values()] == ["vanilla"] * 2


def test_failures_and_writers_are_counted(tmp_path):
    rows = [table_row(f"T{n}-en-1") for n in range(4)]
    tables = write_data(tmp_path / "data", test=rows) / "test.json"
    said = workflows.describe(read_examples(tables)[:1], cells=[[1, 1]])[0].to_prediction()
    texts = [said.text, said.text, "Kito has 12 wells.", "Wells rose from 12 to 12."]
    predictions = [
        dataclasses.replace(said, id=f"T{n}-en-1", text=text, generator="model" if n else "grammar")
        for n, text in enumerate(texts)
    ]
    (tmp_path / "x.jsonl").write_text(format_predictions(predictions))
    text = workflows.report([tmp_path / "x.jsonl"], tables=[tables], out=tmp_path, resampling=FEW)
    assert section(text, "failures")["x"] == ["0", "0", "0", "1", "0"]
    assert section(text, "who wrote")["x"] == ["2", "1", "1"]


def test_blueprints_have_the_figures_of_their_analysis(write, tmp_path):
    path = write("qa", lambda row: row.references[0], blueprint="57%. How many homes have a well? |")
    text = workflows.report([path], tables=[TABLES], out=tmp_path, metrics=["chrf"], resampling=FEW)
    found = workflows.analyse_blueprints(path, tables=[TABLES])
    ours = next(iter(section(text, "Inputs, blueprints and texts").values()))
    expected = [*found.input_to_blueprint.values(), *found.blueprint_to_text.values()]
    assert [entry.split()[0] for entry in ours] == [f"{score:.3f}" for score in expected]


def test_a_name_stays_text_and_the_same_sources_give_the_same_bytes(cli, write, tmp_path):
    source = "<b>|\\input{x}$%=" + str(write("a", lambda row: "<script>x</script>"))
    for out in ("one", "two"):
        assert cli("report", source, "--tables", TABLES, "--out", tmp_path / out, "--resamples", 100)[0] == 0
    files = {path.name: path.read_bytes() for path in (tmp_path / "one").iterdir()}
    assert files == {path.name: path.read_bytes() for path in (tmp_path / "two").iterdir()}
    assert b"<b>" not in files["report.html"] and files["report.html"].count(b"<script>") == 1
    assert rb"\<b\>\|\\input{x}\$%" in files["report.md"]
    assert rb"\textbackslash{}input\{x\}\$\%" in files["report.tex"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["{file}"], "--tables"),
        (["{file}x", "--tables", TABLES], "does not exist"),
        (["{file}", "--tables", TABLES, "--baseline", "b"], "Choose from: a."),
        (["{file}", "--tables", TABLES, "--study", "b"], "no source is such a folder"),
        (["{file}", "--tables", SAMPLE / "dev.json"], "name no table"),
    ],
)
def test_bad_sources_are_refused_and_nothing_is_written(cli, write, tmp_path, arguments, message):
    path = write("a", lambda row: "Text.")
    status, _, err = cli(
        "report", *(str(one).format(file=path) for one in arguments), "--out", tmp_path / "r"
    )
    assert (status, message in err, (tmp_path / "r").exists()) == (2, True, False)


def test_the_grammars_plans_and_a_few_malformed_ones_are_not_qa_blueprints(tmp_path):
    plan = Planner(ROWS[0].table, ROWS[0].language).sample(1, random.Random(0))[0].blueprint.render()
    rows = [Prediction(id=row.id, text="One.", blueprint=plan) for row in ROWS]
    rows[0] = dataclasses.replace(rows[0], blueprint="highest high")
    (tmp_path / "cells.jsonl").write_text(format_predictions(rows), encoding="utf-8")
    text = workflows.report([tmp_path / "cells.jsonl"], tables=TABLES, out=tmp_path, metrics=["chrf"])
    assert "Inputs, blueprints and texts" not in text
    stood_in = dataclasses.replace(rows[1], generator="grammar")
    assert planned_outputs([(ROWS[1], stood_in)])[0].blueprint == ""


def test_a_home_folder_is_found_and_a_flag_keeps_its_hyphens_in_latex(write, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copy(TABLES, tmp_path / "tables.json")
    source = f"--mine={write('a', lambda row: 'One.')}"
    workflows.report([source], tables="~/tables.json", out=tmp_path, metrics=["chrf"], resampling=FEW)
    assert "-{}-mine" in (tmp_path / "report.tex").read_text()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not on the PATH")
def test_the_latex_compiles_whatever_a_system_is_called(write, tmp_path):
    sources = [f"{name}={write('a', lambda row: row.table.title)}" for name in ("[a]_50%", "*b & {c}#^~")]
    workflows.report(sources, tables=TABLES, out=tmp_path, metrics=["chrf"], resampling=FEW)
    preamble = r"\documentclass{article}\usepackage{adjustbox,booktabs,graphicx}"
    (tmp_path / "paper.tex").write_text(preamble + r"\begin{document}\input{report}\end{document}")
    subprocess.run(
        ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "paper"], cwd=tmp_path, check=True
    )
    assert (tmp_path / "paper.pdf").exists()
