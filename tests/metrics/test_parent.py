import unicodedata

import pytest

from tatagen.metrics.parent import Parent, parent
from tatagen.tables import Example, Table

RECORDS = [tuple(value.split()) for value in ("ada okafor", "12 may 1970", "marine biologist", "lagos")]
REFERENCES = [
    "ada okafor born 12 may 1970 is a nigerian marine biologist",
    "ada okafor is a biologist from lagos",
]


def score(text, reference, grid, title=""):
    example = Example(id="A-en-1", table=Table(title=title, grid=grid), references=(reference,))
    return Parent().text_scores([text], [example])[0]


# From github.com/KaijuML/parent, a port of the authors' script, with lambda 0.5.
@pytest.mark.parametrize(
    ("text", "with_first_reference", "with_both"),
    [
        ("ada okafor born 12 may 1970 is a marine biologist", 0.858852, 0.858852),
        ("ada okafor is a marine biologist from lagos", 0.074694, 0.754994),
        ("okafor ada 1970 may 12", 0.011604, 0.011604),
        ("ada ada ada ada ada okafor is a famous chess player", 0.037279, 0.43803),
        ("lagos", 0.00032, 0.000345),
        ("the weather was fine", 0, 0),
        ("", 0, 0),
    ],
)
def test_scores_are_those_of_an_independent_implementation(text, with_first_reference, with_both):
    entailed = {token for record in RECORDS for token in record}
    references = [tuple(reference.split()) for reference in REFERENCES]
    found = [parent(tuple(text.split()), references[:count], RECORDS, entailed) for count in (1, 2)]
    assert found == pytest.approx([with_first_reference, with_both], abs=1e-6)


@pytest.mark.parametrize(
    ("label", "sentence"),
    [
        ("المدن", "ارتفعت النسبة في {} إلى {} هذا العام"),
        ("towns", "The share in {} rose to {} this year"),
        ("écoles", "La part des {} s'élève à {} cette année"),
        ("ɗalibai", "Ƙididdigar {} ta ƙaru zuwa kashi {}"),
        ("ụmụaka", "Ọnụọgụ {} rịrị elu ruo {}"),
        ("famílias", "A proporção de {} subiu para {}"),
        ("семей", "Доля {} выросла до {} в этом году"),
        ("kaya", "Asilimia ya {} iliongezeka hadi {}"),
        ("ọmọdé", "Ìdá àwọn {} pọ̀ sí {} ní ọdún yìí"),
    ],
)
def test_in_every_language_a_decomposed_copy_is_perfect_and_a_wrong_value_is_not(label, sentence):
    grid, reference = (("", "2020"), (label, 41)), sentence.format(label, 41)
    assert score(unicodedata.normalize("NFD", reference), reference, grid) == pytest.approx(1)
    assert score(sentence.format(label, 14), reference, grid) < 0.01


@pytest.mark.parametrize(
    ("cell", "written"),
    [(13.2, "13,2"), ("13,2 %", "13.20"), (0.57, "57%"), (57.0, "٥٧"), (1234, "1,234"), (-4, "4")],
)
def test_a_number_matches_its_cell_however_it_is_written(cell, written):
    grid = (("", "Wells"), ("Kito", cell))
    assert score(f"Kito has {written} wells now", f"Kito has {cell} wells now", grid) == pytest.approx(1)


def test_headers_are_entailed_but_only_values_are_to_be_recalled():
    grid = (("", "Wells"), ("Kito", 12), ("Lumo", 7))
    # Precision and the reference's recall are 1, and one value of two gives a recall of the root of a half.
    recall = 0.5**0.5
    assert score("Kito 12 wells water survey", "Kito 12", grid, "Water survey") == pytest.approx(
        2 * recall / (1 + recall)
    )


def test_a_table_without_values_is_scored_on_its_references():
    assert score("No data were given", "No data were given", ()) == pytest.approx(1)
