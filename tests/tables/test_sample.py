from pathlib import Path

import pytest

import tatagen
from tatagen.claims.support import value_cells
from tatagen.tables import read_folder, shares_value, twin_id, unsupported_numbers

SPLITS = read_folder(Path(tatagen.__file__).parent / "sample")
EXAMPLES = {example.id: example for split in SPLITS.values() for example in split}


@pytest.mark.parametrize(("split", "tables"), [("train", 36), ("validation", 4), ("test", 6)])
def test_the_sample_has_the_sizes_that_its_readme_gives(split, tables):
    languages = sorted(example.language for example in SPLITS[split])
    assert languages == ["en"] * tables + ["fr"] * tables + ["sw"] * tables
    assert {len(example.references) for example in SPLITS[split]} == ({2, 3} if split == "train" else {3})


def test_every_reference_states_a_value_and_no_unsupported_number():
    for example in EXAMPLES.values():
        for reference in example.references:
            assert shares_value(reference, example.table), reference
            assert unsupported_numbers(reference, example.table) == [], reference


def test_the_languages_are_parallel():
    for example in EXAMPLES.values():
        english = EXAMPLES[twin_id(example.id, "en")]
        assert value_cells(example.table) == value_cells(english.table)
        assert len(example.references) == len(english.references)


def test_no_table_appears_twice():
    assert len({example.table for example in EXAMPLES.values()}) == sum(map(len, SPLITS.values()))
