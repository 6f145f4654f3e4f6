"""`--where`, `--measure`, `--by` and `--aggregate` work alike in every command that reads a table."""

import json

import pytest

from table_support import ORDERS, save

TOWNS = (
    "Land,Town,Wells,Pumps\nNorth,Kito,112,431\nNorth,Lumo,157,468\nSouth,Pana,223,519\nSouth,Sefa,291,575\n"
)
COMMANDS = ["read", "describe", "linearize", "check"]


@pytest.fixture
def run(cli, tmp_path):
    def run(command, content, flags, text="There are wells."):
        texts = save(tmp_path, json.dumps({"id": "table", "text": text}), "texts.jsonl")
        before = [texts, "--tables"] if command == "check" else []
        return cli(command, *before, save(tmp_path, content), *flags.split())

    return run


@pytest.mark.parametrize("command", COMMANDS[:3])
@pytest.mark.parametrize(
    ("flags", "kept", "dropped"),
    [
        ("--where land=south --measure Wells", ["223", "291"], ["112", "Kito", "519"]),
        ("--where Town=Kito --where Town=Sefa --measure pumps", ["431", "575"], ["Lumo", "112"]),
        ("--by Land --measure Wells --aggregate sum", ["514"], ["Kito", "112", "899"]),
        ("--by Land --measure Pumps --aggregate mean", ["449.5", "547"], ["Kito", "134.5"]),
    ],
)
def test_only_what_was_chosen_is_shown(run, command, flags, kept, dropped):
    status, output, _ = run(command, TOWNS, flags)
    assert status == 0 and [one for one in (*kept, *dropped) if one in output] == kept


@pytest.mark.parametrize(
    ("flags", "text"),
    [
        ("--where Land=North --measure Wells", "Lumo has the most wells."),
        ("--by Land --aggregate sum", "North has 899 pumps."),
    ],
)
def test_a_text_is_checked_against_what_was_chosen(run, flags, text):
    verdicts = [
        json.loads(run("check", TOWNS, one, text)[1])["verdict"] for one in (flags, "--where Land=South")
    ]
    assert verdicts[0] == "supported" != verdicts[1]


@pytest.mark.parametrize("command", COMMANDS)
@pytest.mark.parametrize(
    ("flags", "words"),
    [
        ("--where shop", ["--where", "a column and a value"]),
        ("--where till=3", ['no column with "till"', '"shop"']),
        ("--where shop=Quai", ['no row with "Quai"', '"Quay"']),
        ("--measure weight", ["--measure", '"weight"', '"amount"']),
        ("--by till", ["--by", '"till"', '"product"']),
        ("--by shop --measure discount --aggregate sum", ["cannot be summed", "--aggregate mean"]),
        ("--where shop=Hill --where product=Tea", ["no row"]),
    ],
)
def test_a_wrong_choice_is_refused_with_what_would_do(run, command, flags, words):
    status, output, messages = run(command, ORDERS, flags)
    assert status and not output and all(word in messages for word in words), messages
