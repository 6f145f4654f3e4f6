"""What users stored with earlier releases still opens, and means the same."""

import shutil
from pathlib import Path

import pytest

from tatagen import workflows
from tatagen.blueprints import read_cell_blueprints
from tatagen.metrics.stata.card import parse_card
from tatagen.model.t5x.history import read_history
from tatagen.preprocess.released import read_any_blueprints
from tatagen.report.folder import write_report
from tatagen.tables import Prediction, read_predictions

HERE = Path(__file__).parent
TABLES = HERE / "data" / "test.json"


@pytest.mark.parametrize("folder", ["run", "t5x_run"])
def test_weights_write_what_they_wrote(folder):
    written = workflows.infer(overrides={"MODEL_DIR": HERE / folder}, tables=[TABLES])
    assert written == read_predictions(HERE / "predictions.jsonl")
    assert written[0].text == "Kito has 12 wells, and Lumo has 7."


def test_a_run_resumes(tmp_path, caplog):
    run = shutil.copytree(HERE / "run", tmp_path / "run")
    places = {"MODEL_DIR": run, "TATAGEN_DATA": HERE / "data", "TATAGEN_VOCAB": run / "spiece.model"}
    trained = workflows.train([run / "config.gin"], {**places, "FINETUNE_STEPS": 151})
    assert "Resuming after step 150." in caplog.text and trained.best_dev_loss < 0.1


def test_blueprints():
    entry = read_any_blueprints(HERE / "blueprints.jsonl").entries[1]
    assert (entry.id, entry.blueprint.render()) == ("A1-en-1", "7. How many wells has Lumo? |")
    cells = read_cell_blueprints(HERE / "cell_blueprints.jsonl")[1]
    assert cells.blueprint.render() == "higher Wells: Kito = 13; than Lumo = 7"
    assert cells.step_cells == (((1, 1), (2, 1)),)


def test_a_blueprint_of_several_sentences():
    (entry,) = read_cell_blueprints(HERE / "cell_blueprints_3.jsonl")
    assert entry.blueprint.render() == "about: || value: Kito, Wells = over 10"
    assert entry.step_cells == ((), ((1, 1),))


def test_grammar_models():
    vector = "[[1,_E,31,35,-,-,0600],[2,-,42,48,-,-,-1]]"
    assert workflows.generate_wind(HERE / "wind.json", [vector]) == ["e'ly 31-35 strengthening 42-48"]
    rows = [["Year", "Value"], [2000, 50], [2010, 70], [2020, 20]]
    (found,) = workflows.describe(rows, choices=HERE / "choices.json", sentences=1)
    assert "dropped from 50 in 2000 to 20 in 2020" in found.text


def test_a_wording_file_of_version_1():
    (found,) = workflows.describe(
        [["Shekara", "Rijiyoyi"], [2000, 50], [2020, 20]], language=HERE / "wording.json"
    )
    assert found.text == "Adadin ga Rijiyoyi ya ragu daga 50 a 2000 zuwa 20 a 2020."


def test_scorers():
    texts = [Prediction(id="C0-en-1", text=text) for text in ("Kito has 12 wells.", "and " * 5 + "and")]
    found = workflows.check(texts, TABLES, model=HERE / "check.json")
    assert [one.verdict.score for one in found] == pytest.approx([0.9083, 0.0128], abs=1e-4)
    card = parse_card((HERE / "stata.json").read_bytes(), "stata.json")
    assert (card.variant, card.max_inputs) == ("qe_ref", 256)


def test_a_reports_record_lets_the_next_replace_its_file(tmp_path):
    folder = shutil.copytree(HERE / "report", tmp_path / "report")
    write_report(folder, {"report.md": "New."})
    assert (folder / "report.md").read_text() == "New."


def test_a_study(tmp_path):
    assert "| grammar | 1 | " in " ".join(workflows.report([HERE / "study"], out=tmp_path).split())


@pytest.mark.parametrize("folder", ["run_2", "export"])
def test_weights_with_checksums_write_what_they_wrote(folder):
    written = workflows.infer(overrides={"MODEL_DIR": HERE / folder}, tables=[TABLES])
    assert written == read_predictions(HERE / "predictions.jsonl")


def test_a_run_of_format_2_resumes(tmp_path, caplog):
    run = shutil.copytree(HERE / "run_2", tmp_path / "run")
    workflows.train(
        [run / "config.gin"], {"MODEL_DIR": run, "TATAGEN_DATA": HERE / "data", "FINETUNE_STEPS": 3}
    )
    assert "Resuming after step 2." in caplog.text


def test_the_history_of_a_t5x_checkpoint():
    history = read_history(HERE)
    assert (history.earlier, list(history.dev_losses)) == ((0, 4), [0, 4])


def test_a_folder_of_ratings_and_its_file(tmp_path):
    stored = HERE / "ratings"
    scores = workflows.score_ratings(shutil.copytree(stored, tmp_path / "ratings"))
    assert {name: one.mean for name, one in scores.overall["attributable"].items()} == {
        "lying": 0,
        "truthful": 1,
    }
    assert scores.differences["preference"][0].wins == (0, 0, 2)
    assert workflows.score_ratings(stored / "ratings.csv") == scores
