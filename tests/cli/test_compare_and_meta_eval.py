import json
import subprocess
import sys

import pytest

from support import table_row, write_data

IDS = [f"A-en-{index}" for index in range(10)]


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Ten tables, a system that is always right, one that never is, and judgements of both."""
    monkeypatch.chdir(write_data(tmp_path, dev=[table_row(name, ["Lumo has 7 wells."]) for name in IDS]))
    texts = {"right": "Kito has 12 wells.", "wrong": "Kito has 99."}
    for system, text in texts.items():
        lines = (json.dumps({"id": name, "text": text}) for name in IDS)
        (tmp_path / system).write_text("\n".join(lines))
    rows = [f"{name},<b>|{s},{text},1,{int(s == 'right')}" for name in IDS for s, text in texts.items()]
    (tmp_path / "judged.csv").write_text("\n".join(["id,model,output,interpretable,attributable", *rows]))


pytestmark = pytest.mark.usefixtures("files")


def test_compare_names_the_better_system_whichever_way_a_metric_points(cli):
    command = ["compare", "wrong", "right", "--tables", "dev.json"]
    command += ["--metrics", "states_value,unsupported_number,repetition"]
    rows = [line.split() for line in cli(*command)[1].splitlines() if "overall" in line]
    assert [row[4] for row in rows] == ["+1.0000", "-1.0000", "+0.0000"]
    assert [row[9:] for row in rows] == [["B"], ["B"], []]
    found = json.loads(cli(*command, "--json", "--resamples", 5000)[1])["overall"]["states_value"]
    # Only swapping none of the ten tables, or all of them, leaves so large a difference.
    assert found.pop("p_value") == pytest.approx(2 / 2**10, abs=0.002)
    assert found == {"a": 0, "b": 1, "difference": 1, "interval": [1, 1]}


def test_score_gives_intervals_only_when_asked(cli):
    command = ["score", "right", "--tables", "dev.json", "--metrics", "states_value"]
    assert "intervals" not in json.loads(cli(*command, "--json")[1])
    assert json.loads(cli(*command, "--json", "--seed", 3)[1])["intervals"] == {
        "overall": {"states_value": [1, 1]},
        "by_language": {"en": {"states_value": [1, 1]}},
        "resampling": {"resamples": 1000, "seed": 3},
    }
    assert "overall       1.0000 to 1.0000" in cli(*command, "--intervals")[1]


def test_meta_eval_prints_text_json_or_markdown(cli):
    command = ["meta-eval", "judged.csv", "--metrics", "states_value", "--resamples", 100]
    row = cli(*command)[1].splitlines()[1]
    assert row.split() == ["states_value", "20", "10", "1.000", "1.000", "to", "1.000", "<0.001"]
    result = json.loads(cli(*command, "--json")[1])
    assert result["by_language"]["en"]["states_value"]["r"] == pytest.approx(1)
    assert result["by_system"]["<b>|right"]["states_value"]["r"] is None
    lines = [" ".join(line.split()) for line in cli(*command, "--markdown")[1].splitlines()]
    assert "| `states_value` | 1.00 (1.00 to 1.00) |" in lines
    assert r"| metric | \<b\>\|right | \<b\>\|wrong |" in lines


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("meta-eval judged.csv --languages yo", "'yo', which no annotation is in. Choose from en"),
        ("meta-eval judged.csv --metrics rouge", "no metric called 'rouge'"),
        ("meta-eval judged.csv --metrics stata", "the released one saw TaTA's annotated tables"),
        ("meta-eval right", "right has no attributable column"),
        ("compare right absent --tables dev.json", "absent does not exist"),
        ("compare right wrong --tables dev.json --resamples 0", "--resamples is 0"),
    ],
)
def test_bad_input_ends_with_status_2(cli, command, message):
    status, out, err = cli(*command.split())
    assert (status, out) == (2, "")
    assert message in err


def test_the_fast_metrics_import_no_framework():
    commands = ["compare right wrong --tables dev.json --metrics fast", "meta-eval judged.csv"]
    script = (
        "import sys; from tatagen.cli.main import main;"
        f"assert not any(main([*command.split(), '--resamples=100']) for command in {commands!r});"
        "assert not {'jax', 'tensorflow', 'torch', 'transformers'} & set(sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
