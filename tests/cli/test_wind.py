import json
import subprocess
import sys

import pytest

from tatagen.errors import InputError
from tatagen.grammar.wind import METHODS, SAMPLE
from tatagen.workflows.wind import generate_wind, train_wind

VECTOR = "[[1,_SW,61,65,-,-,0600],[2,_W,71,75,90,-,1800]]"


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    path = tmp_path_factory.mktemp("wind") / "model.json"
    train_wind("sample", path)
    return path


@pytest.fixture
def corpus(tmp_path):
    """Twelve short rows of the sample."""
    lines = (SAMPLE / "corpus.tsv").read_text().splitlines()
    (tmp_path / "corpus.tsv").write_text("\n".join([line for line in lines if "[3," not in line][:13]))
    return tmp_path / "corpus.tsv"


def test_training_learns_the_corpus_wording_and_writes_its_treebank(cli, tmp_path):
    rows = [f"[[1,_N,{n},19,-,-,0600],[2,-,25,29,-,-,-1]]\tn'ly {n}-19 strengthening 25-29" for n in range(9)]
    (tmp_path / "c.tsv").write_text("\n".join([*rows, rows[0].replace("strengthening", "stregthening")]))
    model, trees = tmp_path / "m.json", tmp_path / "trees.txt"
    status, out, err = cli("wind", "train", tmp_path / "c.tsv", "--out", model, "--treebank", trees)
    assert (status, out, err) == (0, f"{model}\n", "9 of 10 statements have a complete derivation.\n")
    lines = trees.read_text().splitlines()
    assert lines[0].startswith("1\t1/1\t(statement:segments ") and "\t(PARTIAL " in lines[-1]

    (tmp_path / "v.txt").write_text("[[1,_E,31,35,-,-,0600],[2,-,42,48,-,-,-1]]")
    assert cli("wind", "generate", model, tmp_path / "v.txt")[1] == "e'ly 31-35 strengthening 42-48\n"


@pytest.mark.parametrize("method", METHODS)
def test_each_method_writes_one_statement_a_vector_and_repeats_itself(cli, model, method):
    status, out, _ = cli("wind", "generate", model, "sample", "--method", method)
    assert status == 0
    assert [line.split()[0].removesuffix("'ly") for line in out.splitlines()] == [
        "ssw",
        "n-ne",
        "variable",
        "wnw",
    ]
    assert cli("wind", "generate", model, "sample", "--method", method)[1] == out


def test_the_options_change_what_is_said(cli, model):
    def say(*options):
        return cli("wind", "generate", model, "sample", "--method", *options)[1].split()

    assert len(say("ngram", "--correct-length")) > len(say("ngram"))
    assert say("greedy", "--plain") != say("greedy")
    assert say("roulette", "--seed", 1) != say("roulette")


def test_a_malformed_vector_stops_everything_with_its_line_and_field(cli, model, tmp_path):
    (tmp_path / "v.txt").write_text(f"{VECTOR}\n{VECTOR.replace('90', 'high')}\n")
    status, out, err = cli("wind", "generate", model, tmp_path / "v.txt")
    assert (status, out) == (2, "")
    assert "v.txt, line 2, segment 2: gust min is 'high'. It must be whole knots" in err


def test_python_callers_can_give_vectors_as_text(model):
    assert generate_wind(model, [VECTOR])[0].startswith("sw 61-65 ")
    with pytest.raises(InputError, match="vector 2, segment 1: direction"):
        generate_wind(model, [VECTOR, VECTOR.replace("_SW", "_X")])


def test_bad_arguments_are_refused_and_lose_nothing(cli, model, corpus):
    before, loop = corpus.read_text(), corpus.with_name("loop")
    loop.symlink_to(loop)
    for arguments, message in [
        (("train", corpus, "--out", corpus), "would be overwritten"),
        (("train", corpus, "--out", ""), "output path is empty"),
        (("train", loop, "--out", model), "loop cannot be read"),
        (("train", corpus, "--out", model, "--order", 0), "order is 0"),
        (("generate", corpus, model), "corpus.tsv is damaged (it is not JSON"),
        (("generate", model, corpus, "--correct-length"), "for viterbi and ngram"),
        (("generate", model, corpus, "--k", 0), "k is 0"),
        (("evaluate", corpus, "--runs", 11), "runs is 11"),
    ]:
        status, _, err = cli("wind", *arguments)
        assert status == 2 and message in err
    assert corpus.read_text() == before


def test_statements_and_data_files_become_a_corpus(cli, tmp_path):
    (tmp_path / "own.tab").write_text("01/09 SW 12 15 18\n")
    (tmp_path / "other.tab").write_text("01/15 SW 12 15 18\n")
    (tmp_path / "s.txt").write_text("SW 11-15, VERING W.\town.tab\nsw 10-14\n")
    status, out, err = cli("wind", "convert", tmp_path / "s.txt", "--tab", tmp_path / "other.tab")
    assert status == 0 and "line 1: no rule knows 'vering'" in err
    assert out.splitlines() == [
        "vector\ttext",
        "[[1,_SW,11,15,-,-,0900],[2,_W,-,-,-,-,-1]]\tsw 11-15 vering w",
        "[[1,_SW,10,14,-,-,1500]]\tsw 10-14",
    ]
    (tmp_path / "own.tab").unlink()
    assert "s.txt, line 1, tab: " in cli("wind", "convert", tmp_path / "s.txt")[2]


def test_a_data_file_that_a_statement_names_is_not_overwritten(cli, tmp_path):
    (tmp_path / "own.tab").write_text("01/09 SW 12\n")
    (tmp_path / "s.txt").write_text("sw 11-15\town.tab\n")
    status, _, err = cli("wind", "convert", tmp_path / "s.txt", "--out", tmp_path / "own.tab")
    assert status == 2 and "would be overwritten" in err
    assert (tmp_path / "own.tab").read_text() == "01/09 SW 12\n"


def test_a_dash_names_no_data_file(cli, tmp_path):
    (tmp_path / "s.txt").write_text("sw 11-15\t-\n")
    assert cli("wind", "convert", tmp_path / "s.txt")[1].endswith("[[1,_SW,11,15,-,-,-1]]\tsw 11-15\n")


def test_evaluation_reports_every_method_on_both_sets(cli, corpus):
    found = json.loads(cli("wind", "evaluate", corpus, "--runs", 2, "--order", 3, "--json")[1])
    for results in (found["train"], found["test"]):
        edits = {name: figures["edit_distance"] for name, figures in results["methods"].items()}
        assert {"plain greedy", "plain viterbi", "3-gram", "roulette", "string"} < set(edits)
        assert max(edits, key=lambda name: edits[name]["mean"]) == "random"
        first, second = edits["random"]["runs"]
        assert edits["random"]["mean"] == pytest.approx((first + second) / 2)
        assert edits["random"]["deviation"] == pytest.approx(abs(first - second) / 2)

    tables = cli("wind", "evaluate", corpus, "--runs", 1, "--order", 3)[1]
    shown = [line.split()[1] for line in tables.splitlines() if line.startswith("random")]
    assert shown == [
        f"{found[name]['methods']['random']['edit_distance']['runs'][0]:.2f}" for name in ("train", "test")
    ]


def test_a_test_set_teaches_the_generator_nothing(cli, tmp_path):
    # Each statement has a time phrase of its own, which only its own row could supply.
    rows = [f"[[1,_N,5,9,-,-,0600],[2,_E,-,-,-,-,{n}00]]\tn 5-9 veering e by {n}00" for n in range(10, 20)]
    (tmp_path / "c.tsv").write_text("\n".join(rows))
    found = json.loads(cli("wind", "evaluate", tmp_path / "c.tsv", "--runs", 1, "--json")[1])
    assert (found["train"]["coverage"]["mean"], found["test"]["coverage"]["mean"]) == (1, 0)


def test_generating_reads_standard_input_and_needs_no_array_library(model):
    script = (
        "import sys; from tatagen.cli.main import main; main(sys.argv[1:]); "
        "print(sorted({'jax', 'numpy', 'tensorflow'} & set(sys.modules)))"
    )
    command = [sys.executable, "-c", script, "wind", "generate", model, "-"]
    statement, imported = subprocess.run(
        command, input=VECTOR, capture_output=True, text=True
    ).stdout.splitlines()
    assert statement.startswith("sw 61-65 ") and imported == "[]"
