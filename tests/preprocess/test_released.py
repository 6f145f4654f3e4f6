import csv
import io

import pytest

from tatagen import workflows
from tatagen.blueprints import format_target
from tatagen.errors import InputError
from tatagen.preprocess.released import parse_released, read_any_blueprints

HEADER = ["example_id", "title", "unit_of_measure", "table_data", "target", "blueprint", "blueprint_target"]


def released(*rows, delimiter="\t"):
    text = io.StringIO()
    lines = [[name, "Wells", "", '[["Kito", 12]]', *rest] for name, *rest in rows]
    csv.writer(text, delimiter=delimiter, lineterminator="\n").writerows([HEADER, *lines])
    return text.getvalue()


FAULTY = [
    ("A-en-1", "Stale.", "12. How? |", "Blueprint: 12. How? | Verbalisation: Fresh (12)"),
    ("A-en-2", "None.", "", "Blueprint: nan Verbalisation: None."),
    ("A-ig-1", "Ee (12)", "12% Ole? |", "Blueprint: 12% Ole? | Verbalisation (Igbo): Ee (12))"),
]


@pytest.mark.parametrize("delimiter", "\t,;")
def test_the_known_faults_are_repaired_and_counted(delimiter):
    file = parse_released(released(*FAULTY, delimiter=delimiter), "folder/a.csv")
    assert [(entry.blueprint.render(), entry.reference) for entry in file.entries] == [
        ("12. How? |", "Fresh (12)"),
        ("", "None."),
        ("12%. Ole? |", "Ee (12)"),
    ]
    counts = {
        "references": 3,
        "nan_blueprints": 1,
        "stray_brackets": 1,
        "stale_targets": 1,
        "lost_full_stops": 1,
    }
    assert (file.kind, file.history) == ("english", ({"step": "import", "file": "a.csv", "counts": counts},))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no example_id column"),
        (released(), "no rows"),
        (released(*FAULTY)[:-65], "row 4"),
        (released(*FAULTY).replace("\tblueprint\t", "\tplan\t"), "row 2: blueprint is missing"),
        (released(("A-en-1", "", "", "Blueprint: loop")), "row 2: blueprint_target has no text"),
    ],
)
def test_a_bad_file_is_refused_with_its_row(text, message):
    with pytest.raises(InputError, match=message):
        parse_released(text, "a.csv")


@pytest.mark.parametrize(
    ("name", "kind", "repairs", "table_6"),
    [
        (
            "eng_blueprints_train",
            "english",
            {"nan_blueprints": 3, "stale_targets": 291},
            (0.2817, 0.0232, 0.6056, 0.2377),
        ),
        (
            "dev_translated_blueprints_final",
            "translated",
            {"stray_brackets": 0},
            (0.2382, 0.0122, 0.4399, 0.1275),
        ),
        ("dev_eng_blueprints_final", "english", {"stray_brackets": 746}, (0.1281, 0.0032, 0.2055, 0.0489)),
    ],
)
def test_the_released_files_give_the_papers_table_6(real_data, name, kind, repairs, table_6):
    path = real_data / "blueprints" / f"{name}.csv"
    file, analysis = read_any_blueprints(path), workflows.analyse_blueprints(path)
    assert file.kind == kind
    assert repairs.items() <= file.history[0]["counts"].items()
    found = (*analysis.input_to_blueprint.values(), *analysis.blueprint_to_text.values())
    assert found == pytest.approx(table_6, abs=0.001)


def test_our_targets_are_the_released_ones_byte_for_byte(real_data):
    path = real_data / "blueprints" / "dev_eng_blueprints_final.csv"
    entries = read_any_blueprints(path).entries
    with path.open(encoding="utf-8", newline="") as file:
        theirs = [row["blueprint_target"][:-1].strip() for row in csv.DictReader(file, delimiter="\t")]
    assert [format_target(entry.blueprint, entry.reference, entry.language) for entry in entries] == theirs
