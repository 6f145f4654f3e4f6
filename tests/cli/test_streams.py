"""Full disks, closed streams, escapes and Ctrl-C, in a process of the program's own."""

import json
import subprocess
import sys

import pytest

from support import ROOT, SAMPLE, table_row

PROGRAM = [sys.executable, "-m", "tatagen"]
WELLS = ROOT / "examples" / "wells.csv"


def in_shell(script, *arguments):
    """Runs the program as the script's "$@"."""
    return subprocess.run(["sh", "-c", script, "sh", *PROGRAM, *arguments], capture_output=True, text=True)


@pytest.mark.parametrize("unbuffered", ["1", ""])
def test_output_that_is_cut_short_fails(tmp_path, unbuffered):
    script = f'ulimit -f 1; PYTHONDONTWRITEBYTECODE=1 PYTHONUNBUFFERED={unbuffered} "$@" > {tmp_path / "out"}'
    ended = in_shell(script, "describe", SAMPLE / "test.json")
    assert (ended.returncode, ended.stderr) == (
        1,
        "tatagen: Standard output was cut short: File too large.\n",
    )


def closed(stream, *arguments):
    return in_shell(f'"$@" {stream}>&-', *arguments)


@pytest.mark.parametrize(("stream", "file", "name"), [(0, "-", "input"), (1, WELLS, "output")])
def test_a_closed_stream_is_named(stream, file, name):
    ended = closed(stream, "describe", file)
    assert ended.returncode == 2 and ended.stderr.splitlines()[-1].startswith(f"tatagen: Standard {name}")


def test_a_closed_stream_that_is_not_needed_does_no_harm(cli, tmp_path):
    expected = cli("describe", WELLS)[1]
    assert closed(1, "describe", WELLS, "--out", tmp_path / "out").returncode == 0
    assert (tmp_path / "out").read_text() == closed(2, "describe", WELLS).stdout == expected


def test_no_escape_in_a_file_reaches_the_terminal(cli, tmp_path):
    def outputs(colour, retitle):
        grid = [["Town", "Wells"], [f"{colour}Kito", 12], ["Lumo", 7]]
        rows = [table_row(f"A\x1b[2J\x9b-en-{n}", grid=grid) | {"title": f"Wells{retitle}"} for n in (1, 2)]
        (file := tmp_path / "t.json").write_text(json.dumps(rows))
        (texts := tmp_path / "p.jsonl").write_text(json.dumps({"id": "\x1b[2J\x08", "text": ""}))
        return [
            *(cli("describe", file, "--format", form) for form in ("text", "jsonl", "html")),
            *(cli("linearize", file), cli("check", texts, "--tables", file)),
        ]

    found = outputs("\x1b[31m", "\x1b]0;owned\x07")
    assert found == outputs("", "")
    assert set("\x1b\x9b\x07\x08").isdisjoint("".join(out + err for _, out, err in found))
    assert json.loads(found[1][1].splitlines()[0])["id"] == "A\x1b[2J\x9b-en-1"


def test_tatas_tables_print_as_they_are(cli, real_data):
    rows = json.loads((real_data / "tata" / "test.json").read_text(encoding="utf-8"))
    assert cli("linearize", real_data / "tata" / "test.json")[1].split("\n")[:-1] == [
        row["linearized_input"] for row in rows
    ]


SWALLOWING = """
import gc, signal, sys, time
from tatagen.cli import describe, main

def press(*_):
    gc.callbacks.clear()
    signal.raise_signal(signal.SIGINT)

def slowly(*arguments, quickly=describe.describe, **options):
    try:
        if sys.argv[1] == "collector":
            gc.callbacks.append(press)
            gc.collect()
        elif sys.argv[1] == "import":
            import slow_library
        else:
            try:
                press()
            except BaseException:
                pass
        time.sleep(5)
        return quickly(*arguments, **options)
    finally:
        time.sleep(0.1)
        print("Tidied up.")

describe.describe = slowly
signal.signal(signal.SIGINT, signal.default_int_handler)
sys.exit(main.main(sys.argv[2:]))
"""


@pytest.mark.parametrize("swallower", ["collector", "library", "import"])
def test_a_ctrl_c_that_is_swallowed_still_ends_the_command_and_lets_it_tidy_up(tmp_path, swallower):
    (out := tmp_path / "out").write_text("Kept.")
    (tmp_path / "slow_library.py").write_text("import __main__; __main__.press(); print('Loaded.')")
    ended = subprocess.run(
        [sys.executable, "-c", SWALLOWING, swallower, "describe", WELLS, "--out", out],
        capture_output=True,
        text=True,
        cwd=tmp_path,
    )
    assert (ended.returncode, ended.stdout, ended.stderr, out.read_text()) == (
        130,
        "Loaded.\n" * (swallower == "import") + "Tidied up.\n",
        "",
        "Kept.",
    )


def test_a_command_without_a_model_is_not_told_to_change_one(cli, monkeypatch):
    def exhausted(*_, **__):
        raise MemoryError

    monkeypatch.setattr("tatagen.cli.describe.describe", exhausted)
    status, _, err = cli("describe", WELLS)
    assert (status, "Out of memory" in err, "REMAT" in err) == (1, True, False)
