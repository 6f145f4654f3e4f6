"""From a data folder to blueprint files, tasks and predictions. The model has random weights."""

import json
from pathlib import Path

import pytest
import seqio

import tatagen.tasks  # noqa: F401
from tatagen import workflows
from tatagen.blueprints import Blueprint, BlueprintFile, Entry, Pair, read_blueprints
from tatagen.errors import InputError
from tatagen.inference.decoding import Output
from tatagen.metrics import corpus_scores
from tatagen.tables import read_examples

from support import table_row, write_data

ROWS = [
    table_row("A-en-1", ["Kito has 12.", "Lumo has 7."]),
    {**table_row("A-fr-1", ["Kito en a 12.", "Lumo en a 7."]), "was_translated": "True"},
]


@pytest.fixture(autouse=True)
def data(tmp_path, monkeypatch, vocabulary_file):
    folder = write_data(tmp_path / "my data", train=ROWS, dev=ROWS, test=ROWS)
    monkeypatch.setenv("TATAGEN_DATA", str(folder))
    monkeypatch.setenv("TATAGEN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TATAGEN_VOCAB", str(vocabulary_file))
    return folder


@pytest.fixture
def models(tiny_folder):
    flags = [f"--gin.{name}_MODEL={tiny_folder}" for name in ("PROPOSITION", "QUESTION", "TRANSLATION")]
    flags += [f"--gin.{name}_MAX_TOKENS=8" for name in ("PROPOSITION", "QUESTION", "TRANSLATION")]
    return [*flags, "--gin.PROPOSITION_FORMAT=sentences", "--gin.TRANSLATOR=local"]


@pytest.fixture
def gold(data, tmp_path):
    """A blueprint for the second English reference alone."""
    blueprint = Blueprint((Pair(answer="7", question="How many has Lumo?"),))
    table = read_examples(data / "train.json")[0].table
    entry = Entry(id="A-en-1", table=table, reference="Lumo has 7.", blueprint=blueprint)
    (tmp_path / "gold.jsonl").write_text(BlueprintFile(kind="english", entries=(entry,)).to_text())
    return tmp_path / "gold.jsonl"


def targets(name, split):
    dataset = seqio.get_mixture_or_task(name).get_dataset(None, split, shuffle=False)
    return [row["targets_pretokenized"].decode() for row in dataset.as_numpy_iterator()]


def test_stages_run_alone_give_one_runs_result_and_a_rerun_needs_no_model(cli, models, tmp_path, monkeypatch):
    assert cli("blueprints", "build", *models, "--out", tmp_path / "whole")[0] == 0
    whole = read_blueprints(tmp_path / "whole")
    assert {len(fact.candidates) for entry in whole.entries[:2] for fact in entry.propositions} == {5}

    monkeypatch.setenv("TATAGEN_CACHE", str(tmp_path / "another cache"))
    previous = []
    for stage in ("propositions", "questions", "select"):
        assert (
            cli("blueprints", "build", *models, "--stages", stage, *previous, "--out", tmp_path / stage)[0]
            == 0
        )
        previous = ["--from", tmp_path / stage]
    assert read_blueprints(tmp_path / "select").entries == whole.entries[:2]

    monkeypatch.setattr("tatagen.experiment.models.load_model", lambda name: pytest.fail("loaded a model"))
    status, _, errors = cli("blueprints", "build", *models)
    assert (status, "Every blueprint for the train split is empty" in errors) == (2, True)
    assert not (tmp_path / "another cache" / "blueprints").exists()


def test_a_build_reaches_the_tasks_in_every_parallel_language(monkeypatch, caplog):
    def scripted(prompts, label, **options):
        replies = {"Propositions": ["[]"], "Questions": ["How many? <sep> 12", "And? <sep> 99"]}
        return {prompt: ["?"] if "Lumo" in prompt else replies[label] for prompt in prompts}

    monkeypatch.setattr("tatagen.workflows.blueprints.Prompter", lambda load, cache: scripted)
    workflows.build_blueprints(split="train")
    assert targets("tata_english_blueprint_fr", "train") == [
        "Blueprint: 12. How many? | Verbalisation (French): Kito en a 12.",
        "Blueprint: Verbalisation (French): Lumo en a 7.",
    ]
    assert "2 of the 4 references in the train split now have pairs" in caplog.text
    assert "1 French references are trained with an empty blueprint" in caplog.text


def test_a_missing_file_gives_the_command_that_makes_it_but_the_test_split_needs_none(data):
    with pytest.raises(InputError, match=f"`tatagen blueprints build --data '{data}'`"):
        targets("tata_english_blueprint_en", "train")
    with pytest.raises(InputError, match="`tatagen blueprints translate --data"):
        targets("tata_translated_blueprint_fr", "validation")
    assert targets("tata_translated_blueprint_fr", "test") == ["Kito en a 12."]


def test_imported_and_translated_blueprints_reach_the_tasks(cli, gold, models):
    assert cli("blueprints", "import", gold)[0] == 0
    expected = ["Blueprint: 7. How many has Lumo? | Verbalisation (French): Lumo en a 7."]
    assert (
        targets("tata_english_blueprint_fr", "train")
        == targets("tata_english_blueprint_fr", "validation")
        == expected
    )
    assert seqio.get_mixture_or_task("tata_english_blueprint").num_input_examples("train") == 2

    translated = read_blueprints(cli("blueprints", "translate", *models)[1].splitlines()[0])
    (pair,) = translated.entries[1].blueprint.pairs
    assert pair.question != "How many has Lumo?"
    assert targets("tata_translated_blueprint_fr", "train")[0].endswith(" | Verbalisation: Lumo en a 7.")
    assert targets("tata_translated_blueprint_en", "train") == [
        "Blueprint: 7. How many has Lumo? | Verbalisation: Lumo has 7."
    ]


def test_replacing_stored_blueprints_keeps_the_old_ones_and_reaches_the_tasks(gold):
    stored = Path(workflows.import_blueprints(gold)[0])
    old, before = stored.read_bytes(), targets("tata_english_blueprint_en", "train")
    gold.write_text(gold.read_text().replace("How many", "What number"))
    workflows.import_blueprints(gold)
    assert targets("tata_english_blueprint_en", "train") == [before[0].replace("How many", "What number")]
    assert old in [path.read_bytes() for path in stored.parent.iterdir()]


def test_metrics_see_only_the_text_and_predictions_keep_the_blueprint(
    cli, gold, data, tiny_folder, tmp_path, monkeypatch
):
    texts = ["Blueprint: 7. How many has Lumo? | Verbalisation (English): Lumo has 7.", "Blueprint: 9. Loop"]
    task = seqio.get_mixture_or_task("tata_english_blueprint_en")
    assert task.postprocess_fn(texts[0], example={}, is_target=False) == "Lumo has 7."

    outputs = [[Output(text=text, tokens=(), stop="eos")] for text in texts]
    monkeypatch.setattr("tatagen.writing.rounds.generate_as_finished", lambda *_, **__: enumerate(outputs))
    flags = ["--gin_file=gin/mixtures/english_blueprint.gin", f"--gin.EVAL_OUTPUT_DIR={tmp_path}", "--json"]
    _, output, errors = cli("eval", tiny_folder, *flags)
    assert json.loads(output)["by_language"]["en"]["chrf"] == 1
    assert "1 of 2 blueprints never reached their text" in errors

    flags = ["--tables", data / "test.json", "--gold", gold, "--json"]
    analysis = json.loads(cli("blueprints", "analyse", tmp_path / "predictions.jsonl", *flags)[1])
    assert analysis["blueprint_to_gold"] == pytest.approx({"chrf": 1, "bleu": 1})
    assert (analysis["pairs_per_blueprint"], analysis["supported_answers"]) == (1, 0.5)
    alone = corpus_scores(["7. How many has Lumo? |"], [["Lumo has 7."]], paper=True)
    assert (analysis["blueprint_to_text"], analysis["without_text"]) == (alone, 1)
    assert "add --tables" in cli("blueprints", "analyse", tmp_path / "predictions.jsonl")[2]


def test_a_translator_is_scored_against_the_human_translations(cli, monkeypatch):
    def perfect(texts, code):
        return {text: text.replace("has", "en a") for text in texts}

    monkeypatch.setattr("tatagen.workflows.blueprints.google_translator", lambda *arguments: perfect)
    scores = json.loads(cli("blueprints", "score-translator", "--split", "train", "--json")[1])
    assert scores == {"fr": pytest.approx({"references": 2, "chrf": 1, "bleu": 1})}


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["build", "--limit", "3"], "Name a file for it with --out"),
        (["build", "--stages", "answers"], "It must be from propositions,questions,select"),
        (["build", "--gin.QUESTION_PROMPT=Ask."], "text with {proposition}"),
        (["build", "--gin.BATCH_SIZE=2"], "gin/blueprints/paper.gin lists them all"),
        (["build", "--gin.QUESTION_MAX_TOKENS=0"], "QUESTION_MAX_TOKENS is 0"),
        (["translate"], "tatagen blueprints build --data"),
        (["translate", "--gin.TRANSLATION_LANGUAGES=['German']"], "TRANSLATION_LANGUAGES"),
    ],
)
def test_bad_input_ends_with_status_2_and_a_message(cli, arguments, message):
    status, _, errors = cli("blueprints", *arguments, "--gin.PROPOSITION_MODEL=/no/such/model")
    assert (status, message in errors) == (2, True), errors
