import json
import subprocess
import sys

import pytest

SENTENCE = "Most homes have a well."


@pytest.fixture
def arguments(tmp_path):
    """Predictions that copy the English reference and share nothing with the Swahili one."""
    command = ["score", tmp_path / "p.jsonl"]
    for name in ("A-en-1", "A-sw-1"):
        row = {
            "example_id": name,
            "title": "",
            "unit_of_measure": "",
            "table_data": [],
            "table_text": [SENTENCE],
        }
        (tmp_path / name).write_text(json.dumps(row))
        command += ["--tables", tmp_path / name]
    command[1].write_text(f'{{"id": "A-sw-1", "text": ""}}\n{{"id": "A-en-1", "text": "{SENTENCE}"}}\n')
    return command


def test_scores_print_as_a_table_and_a_signature(cli, arguments):
    status, out, _ = cli(*arguments, "--metrics", "BLEU")
    *table, signature = out.splitlines()
    assert status == 0
    # Overall, every n-gram matches and half of the words are missing, so BLEU is exp(1 - 2).
    assert table == [
        "language  tables    bleu",
        "en             1  1.0000",
        "sw             1  0.0000",
        "overall        2  0.3679",
        "",
    ]
    assert signature.startswith("bleu|") and "norm:nfc" in signature


def test_json_is_all_of_standard_output_and_notices_go_to_standard_error(cli, arguments):
    arguments[1].write_text(json.dumps({"id": "A-en-1", "text": SENTENCE}))
    _, out, err = cli(*arguments, "--json", "--paper")
    result = json.loads(out)
    assert result["overall"] == {"chrf": 1, "bleu": 1}
    assert result["by_language"] == {"en": {"chrf": 1, "bleu": 1}}
    assert "norm:none" in result["signature"]
    assert "no predictions: sw" in err


def test_an_unknown_id_ends_with_status_2_and_names_the_file(cli, arguments):
    status, out, err = cli(*arguments[:-2])
    assert (status, out) == (2, "")
    assert "p.jsonl has ids that name no table: A-sw-1" in err


def test_commands_that_need_no_model_import_no_array_library(arguments):
    tables = str(arguments[-1])
    commands = [list(map(str, arguments)), ["linearize", tables], ["data", "inspect", tables]]
    script = (
        "import sys; from tatagen.cli.main import main;"
        f"assert not any(map(main, {commands!r}));"
        "assert not {'jax', 'numpy', 'tensorflow', 'torch'} & set(sys.modules)"
    )
    result = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
