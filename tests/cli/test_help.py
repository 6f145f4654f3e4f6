"""Every command is listed, has an example that parses, and completes in a shell."""

import os
import shlex
import subprocess
import sys

import pytest

from tatagen.cli.catalogue import COMMANDS, EXAMPLES, GROUPS
from tatagen.cli.parser import build_parser


def help_of(capsys, *words):
    with pytest.raises(SystemExit, match="0"):
        build_parser(words[0] if words else None).parse_args([*words, "--help"])
    return capsys.readouterr().out


def test_the_commands_are_listed_once_under_their_groups(capsys):
    lines = help_of(capsys).splitlines()
    for title, group in GROUPS.items():
        start = lines.index(f"{title}:") + 1
        assert [line.split()[0] for line in lines[start : start + len(group)]] == list(group)
    assert sum(line.split()[:1] == ["wind"] for line in lines) == 1


@pytest.mark.parametrize("command", COMMANDS)
def test_each_help_ends_with_examples_that_parse(command, capsys):
    parser = build_parser(command)
    actions = [
        line.split()[0]
        for line in help_of(capsys, command).partition("  ACTION\n")[2].split("\n\n")[0].splitlines()
        if line[4] != " "
    ]
    for words in [[command, action] for action in actions] or [[command]]:
        examples = [line for line in help_of(capsys, *words).splitlines() if line.startswith("  tatagen ")]
        assert len(examples) == len(EXAMPLES[" ".join(words)]) > 0
        for example in examples:
            assert parser.parse_args(shlex.split(example)[1:]).run


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("tatagen train-", ["train-check", "train-stata", "train-describe"]),
        ("tatagen ratings p", ["pages"]),
        ("tatagen describe --form", ["--format"]),
        ("tatagen describe --format h", ["html"]),
        ("tatagen describe we", ["wells.csv"]),
    ],
)
def test_bash_completes_commands_flags_and_files(line, expected, tmp_path):
    (tmp_path / "wells.csv").touch()
    script = """
        tatagen() { "$PYTHON" -m tatagen "$@"; }
        eval "$(tatagen --completion bash)"
        COMP_POINT=${#COMP_LINE} COMP_TYPE=9
        $(complete -p tatagen | sed 's/.*-F \\([^ ]*\\).*/\\1/') tatagen
        echo "${COMPREPLY[@]}"
    """
    environment = {**os.environ, "PYTHON": sys.executable, "COMP_LINE": line}
    done = subprocess.run(
        ["bash", "-c", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert done.stdout.split() == expected, done.stderr
