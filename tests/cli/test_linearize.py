import json
import os
import subprocess
import sys

ROW = {"example_id": "A-yo-1", "title": "Ìdá\n", "unit_of_measure": "", "table_data": [["Àríwá", 41]]}


def test_each_table_from_standard_input_is_one_line_of_utf_8_in_any_locale():
    result = subprocess.run(
        [sys.executable, "-m", "tatagen", "linearize", "-"],
        input=json.dumps([ROW, ROW]).encode(),
        capture_output=True,
        env=os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"},
    )
    assert result.stdout.decode() == "Ìdá | (Àríwá, 41)\n" * 2


def test_a_bad_row_prints_nothing_and_ends_with_status_2(cli, tmp_path):
    (tmp_path / "t.json").write_text(json.dumps([ROW, ROW | {"table_data": 5}]))
    status, out, err = cli("linearize", tmp_path / "t.json")
    assert (status, out) == (2, "")
    assert "t.json, row 2 (A-yo-1): table_data" in err
