import collections

import pytest

from tatagen.errors import InputError
from tatagen.tables.datasets.annotations import ANNOTATIONS_FILE, read_annotations

from support import table_row, write_data


@pytest.fixture
def annotations(tmp_path):
    """Writes rows beside a data file in which A-sw-1 names two tables."""
    write_data(tmp_path, dev=[table_row("A-en-1"), table_row("A-sw-1"), table_row("A-sw-1", ["Nyingine."])])

    def write(*rows):
        path = tmp_path / "judged.csv"
        path.write_text("\n".join(["id;interpretable;attributable;output;model;set", *rows]))
        return path

    return write


@pytest.mark.parametrize(
    ("judgements", "understandable", "label"),
    [
        ("1.0;1.0", True, True),
        ("1;0", True, False),
        ("0;", False, False),
        ("0;1", False, False),
        ("TRUE;1,00", True, True),
        ("1.0E+00;false", True, False),
    ],
)
def test_the_label_is_understandable_and_attributable(annotations, judgements, understandable, label):
    (row,) = read_annotations(annotations(f"A-en-1;{judgements}; Kito has 12. ;mine;Dev"))
    assert (row.understandable, row.label) == (understandable, label)
    assert (row.example.table.title, row.text, row.system, row.split) == (
        "Wells",
        "Kito has 12.",
        "mine",
        "dev",
    )


def test_rows_without_a_label_or_a_single_table_are_counted_and_left_out(annotations, caplog):
    unlabelled = [f"A-en-1;{judgements};x;;" for judgements in (";", "1;", "1;-1", "NA;1")]
    found = read_annotations(annotations(*unlabelled, "A-sw-1;1;1;x;;", "A-sw-1#2;1;1;x;;"))
    assert [row.example.references for row in found] == [("Nyingine.",)]
    assert "4 without a label, and 1 whose id names more than one table" in caplog.text


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("A-en-9;1;1;x;;", r"judged\.csv, row 2: id is A-en-9, which names no table"),
        ("A-en-1;1;0.5;x;;", "row 2: attributable is 0.5. It must be 1, 0, or blank"),
        ("A-en-1;maybe;1;x;;", "row 2: interpretable is 'maybe'"),
        ("A-en-1;;;x;;", "no usable row: it has 1 without a label"),
    ],
)
def test_unusable_rows_are_refused(annotations, row, message):
    with pytest.raises(InputError, match=message):
        read_annotations(annotations(row))


def test_tables_that_are_not_beside_the_file_must_be_named(annotations, tmp_path):
    path = annotations("A-en-1;1;1;x;;")
    moved = (tmp_path / "dev.json").rename(tmp_path / "elsewhere.txt")
    with pytest.raises(InputError, match="sought beside it"):
        read_annotations(path)
    assert [row.example.id for row in read_annotations(path, [moved])] == ["A-en-1"]


def test_the_real_annotations_have_their_published_shares(real_data):
    labels = collections.defaultdict(list)
    for row in read_annotations(real_data / "tata" / ANNOTATIONS_FILE):
        labels[row.system].append(row.label)
    shares = [sum(labels[name]) / len(labels[name]) for name in ("reference", "mt5_xxl", "mt5_small")]
    assert shares == pytest.approx([0.53, 0.44, 0.035], abs=0.02)
