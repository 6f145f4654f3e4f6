import doctest
import json
import subprocess
import sys
from pathlib import Path

import pytest

from tatagen.errors import InputError
from tatagen.grammar.table import Choices, load_wording
from tatagen.grammar.table.training import unattested_phrases
from tatagen.inference.decoding import Output
from tatagen.tables import Fit, Prediction, link_numbers, read_examples, unsupported_numbers
from tatagen.tables.ids import TRAINING_LANGUAGES
from tatagen.workflows import infer, train_describe
from tatagen.workflows.describing import describe
from tatagen.writing.drafts import Composition

SALES = "Month,Sales\nJanuary,1200\nFebruary,900\nMarch,2100\nApril,1500\n"


@pytest.fixture
def sales(tmp_path):
    path = tmp_path / "sales.csv"
    path.write_text(SALES)
    return path


def row(name, grid, references=()):
    return {
        "example_id": name,
        "title": "",
        "unit_of_measure": "",
        "table_data": grid,
        "table_text": references,
    }


def write_rows(path, rows):
    path.write_text(json.dumps(rows))
    return path


def test_a_csv_file_gets_a_sentence_a_line(cli, sales):
    status, out, err = cli("describe", sales, "--unit", "$", "--sentences", 2)
    assert (status, err) == (0, "")
    assert out.splitlines()[0] == (
        "Sales rose from $1,200 in January to a peak of $2,100 in March, then fell to $1,500 in April."
    )
    assert len(out.splitlines()) == 2


def test_asking_for_more_than_there_is_to_say_is_noted(cli, sales):
    status, out, err = cli("describe", sales, "--sentences", 9)
    assert status == 0 and "fewer than 9" in err
    assert [out.count(number) for number in ("1,200", "900", "2,100", "1,500")] == [1, 1, 1, 1]


def test_jsonl_has_a_prediction_for_every_table_in_its_own_language(cli, tmp_path):
    years = [[2010, 4], [2020, 9]]
    rows = [row("T-sw-1", years), row("T-en-2", [["Kito", ""]]), row("plain", years)]
    status, out, err = cli("describe", write_rows(tmp_path / "t.json", rows), "--format", "jsonl")
    swahili, empty, english = map(json.loads, out.splitlines())
    assert status == 0 and "nothing to say about T-en-2" in err
    assert "kutoka 4" in swahili["text"] and swahili["cells"] == [[0, 1], [1, 1]]
    assert empty == {"id": "T-en-2", "text": "", "cells": [], "at": [], "generator": "grammar"}
    assert "from 4 in 2010" in english["text"]


def test_the_page_is_written_to_a_file_with_markup_as_text(cli, sales, tmp_path):
    out = tmp_path / "page.html"
    assert cli("describe", sales, "--title", "<b>Shop</b>", "--format", "html", "--out", out) == (0, "", "")
    page = out.read_text()
    assert "1,500" in page and "&lt;b&gt;Shop" in page and "<b>Shop" not in page


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (["--lang", "tlh"], "Choose one of ar, de, en"),
        (["--sentences", "0"], "sentences is 0"),
        (["--model", "run", "--sentences", "2"], "Leave out --sentences"),
        (["--choices", __file__], "is not JSON"),
    ],
)
def test_a_bad_setting_is_refused(cli, sales, flags, message):
    status, out, err = cli("describe", sales, *flags)
    assert (status, out) == (2, "") and message in err


def test_a_table_with_nothing_to_say_gets_a_message(cli, tmp_path):
    status, out, err = cli(
        "describe", write_rows(tmp_path / "t.json", [row("t", [["Ann", "Lagos"], ["Bo", "Accra"]])])
    )
    assert (status, out) == (2, "") and "nothing to say" in err and "Add a column of numbers" in err


def test_a_model_is_given_the_table_and_its_numbers_are_traced(cli, sales, monkeypatch):
    text = "Sales were 900 in February, 77 in May and 1200 in April."

    def write_about(examples, model, selection, **asked):
        assert model == "runs/first" and examples[0].table.grid[1] == ("January", 1200)
        return [[Composition.whole(Prediction(id=examples[0].id, text=text, stop="eos", generator="model"))]]

    monkeypatch.setattr("tatagen.experiment.descriptions.write_about", write_about)
    status, out, err = cli("describe", sales, "--model", "runs/first", "--format", "jsonl")
    assert status == 0 and json.loads(out)["generator"] == "model" and json.loads(out)["cells"][0] == [2, 1]
    assert "does not support 77." in err and "label to 1200." in err


@pytest.mark.parametrize("kept", ["Sales were 900 in February.", "Sales are paid for by donors in Belmora."])
def test_describe_drops_a_contradicted_sentence_that_infer_gives(sales, tiny_folder, monkeypatch, kept):
    false = "Sales were 900 in January."

    def generate(model, inputs, decoding, prefixes, **_):
        yield (
            0,
            [Output(text=f"{model.vocabulary.decode(prefixes[0]) or kept} {false}", tokens=(), stop="eos")],
        )

    monkeypatch.setattr("tatagen.writing.rounds.generate_as_finished", generate)
    assert infer(overrides={"CHECKPOINT_PATH": tiny_folder}, tables=[sales])[0].text == f"{kept} {false}"
    (found,) = describe(sales, model=tiny_folder)
    assert found.text.startswith(kept) and false not in found.text
    assert (found.generator, found.to_prediction().generators) == ("grammar", ("model", "grammar"))


def test_a_real_model_describes_a_csv_file(sales, tiny_folder):
    (description,) = describe(sales, model=tiny_folder)
    assert description.generator == "model" and description.stop in ("eos", "length")
    assert description.to_prediction().id == "sales"


def test_the_grammar_loads_no_array_library(sales):
    code = (
        "import sys; from tatagen.cli.main import main; main(sys.argv[1:]);"
        "sys.exit(' '.join({'jax', 'numpy', 'scipy', 'tensorflow'} & sys.modules.keys()) or 0)"
    )
    done = subprocess.run([sys.executable, "-c", code, "describe", sales], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "") and "1,200" in done.stdout


@pytest.mark.parametrize(
    ("reference", "expected"),
    [
        (
            "It dropped from {first} in 2000 to {last} in 2020.",
            "The value dropped from 50 in 2000 to 20 in 2020, a fall of 60%.",
        ),
        ("It was highest in 2010 ({peak}).", "The value peaked at 70 in 2010."),
    ],
)
def test_training_learns_what_references_say_and_how(cli, tmp_path, reference, expected):
    def grid(first, peak, last):
        return [[2000, first], [2010, peak], [2020, last]]

    rows = [
        row(
            f"T-en-{n}",
            grid(40 + n, 60 + n, n + 1),
            [reference.format(first=40 + n, peak=60 + n, last=n + 1)],
        )
        for n in range(8)
    ]
    choices = tmp_path / "choices.json"
    status, out, _ = cli(
        "train-describe", write_rows(tmp_path / "t.json", rows), "--out", choices, "--credit", "Us"
    )
    assert status == 0 and out.splitlines()[1].split()[:3] == ["en", "8", "8"]
    assert Choices.load(choices).credit == "Us"
    unseen = write_rows(tmp_path / "new.json", [row("new", grid(50, 70, 20))])
    assert describe(unseen, choices=choices, sentences=1)[0].text == expected


def test_references_without_values_teach_nothing(tmp_path):
    tables = write_rows(tmp_path / "t.json", [row("T-en-1", [["Kito", 4], ["Lumo", 9]], ["Towns differ."])])
    with pytest.raises(InputError, match="nothing to learn"):
        train_describe(tables, tmp_path / "choices.json")
    assert not (tmp_path / "choices.json").exists()


def test_choices_of_another_version_are_refused(tmp_path):
    path = tmp_path / "choices.json"
    Choices.load().save(path)
    assert Choices.load(path).weights == Choices.load().weights
    path.write_text(path.read_text().replace('"version": 1', '"version": 2', 1))
    with pytest.raises(InputError, match="version 2"):
        Choices.load(path)


def test_the_shipped_choices_count_the_present_rules():
    choices = Choices.load()
    assert set(choices.treebanks) == set(TRAINING_LANGUAGES) and "TaTA" in choices.credit
    for language, treebank in choices.treebanks.items():
        rules = load_wording(language).rules
        assert all(name in [rule.name for rule in rules[symbol]] for symbol, _, name in treebank.counts)


def test_the_manual_runs_as_printed():
    page = Path(__file__).parents[2] / "docs" / "describe.md"
    failed, attempted = doctest.testfile(str(page), module_relative=False, encoding="utf-8")
    assert failed == 0 and attempted > 5


def test_the_references_attest_as_many_phrases_as_the_manual_says(real_data):
    rows = [row for name in ("train", "dev") for row in read_examples(real_data / "tata" / f"{name}.json")]
    manual = (Path(__file__).parents[2] / "docs" / "describe.md").read_text(encoding="utf-8")
    for language in set(TRAINING_LANGUAGES):
        references = [text for row in rows if row.language == language for text in row.references]
        wording = load_wording(language)
        count = len(list(wording.fixed_phrases()))
        assert f" {count - len(unattested_phrases(wording, references))} of {count} |" in manual, language


def test_nearly_every_dev_table_gets_a_labelled_value_and_no_unsupported_number(real_data):
    # Every third row, which runs through all eight languages.
    descriptions = describe(read_examples(real_data / "tata" / "dev.json")[::3])

    def is_supported(one):
        """A difference or a count is in no cell, so must be just what its sentence traces as worked out."""
        table, language = one.example.table, one.language
        return all(
            any(
                trace.source == "derived" and trace.start <= number.start < trace.end
                for trace in said.numbers
            )
            or (number.is_spelt and number.readings[0] in {worked.amount for worked in said.fact.worked})
            for said in one.sentences
            for number in unsupported_numbers(said.text, table, language)
        )

    passed = [
        any(link.fit is Fit.RIGHT for link in link_numbers(one.text, one.example.table, one.language))
        and is_supported(one)
        for one in descriptions
    ]
    assert len({one.language for one in descriptions}) == 8 and sum(passed) >= 0.98 * len(passed)
