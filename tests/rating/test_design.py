import collections
import itertools

import pytest
from rating.rating_support import TEXTS, write_pages

from tatagen.errors import InputError
from tatagen.rating.batch import read_batch


@pytest.mark.parametrize(
    ("raters", "overlap", "tables"), [(3, None, 6), (4, 2, 12), (5, 1, 11), (1, None, 7)]
)
def test_each_text_has_its_raters_and_each_rater_as_much_of_every_system(tmp_path, raters, overlap, tables):
    batch = write_pages(tmp_path, tables, raters=raters, overlap=overlap)
    reads = collections.Counter(one.item for page in batch.pages.values() for one in page)
    assert (len(reads), set(reads.values())) == (3 * tables, {overlap or raters})
    sizes = [len(page) // 3 for page in batch.pages.values()]
    assert max(sizes) - min(sizes) <= 1
    for page, size in zip(batch.pages.values(), sizes, strict=True):
        items = [batch.items[one.item] for one in page]
        for start in range(0, len(items), size):
            part = items[start : start + size]
            systems = collections.Counter(name for one in part for name in one.texts[0].systems)
            assert len({one.id for one in part}) == size
            assert max(systems.values()) - min(systems[name] for name in TEXTS) <= 1
    assert len({tuple(page) for page in batch.pages.values()}) == raters
    assert read_batch(tmp_path / "out") == batch


def test_each_system_comes_first_in_half_of_its_pairs(tmp_path):
    batch = write_pages(tmp_path, ask=["preference"], baseline="truthful")
    for page in batch.pages.values():
        orders = collections.Counter(tuple(text[:10] for text in batch.texts_of(one)) for one in page)
        assert list(orders.values()) == [3] * 4


@pytest.mark.parametrize("is_for_models", [False, True])
def test_a_page_names_no_system_table_or_reference(tmp_path, is_for_models):
    write_pages(tmp_path, ask=["attributable", "preference"], model_labelled=is_for_models)
    for page, secret in itertools.product(
        (tmp_path / "out" / "pages").iterdir(), [*TEXTS, "table-1", "There are"]
    ):
        assert "Kito has 121 wells." in page.read_text() and secret not in page.read_text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"raters": ["ana", "../ben"]}, "--raters"),
        ({"raters": ["ana", "Ana"]}, "--raters"),
        ({"overlap": 4}, "--overlap"),
        ({"raters": 9, "overlap": 1}, "nothing to rate"),
        ({"languages": "fr"}, "nothing to rate"),
        ({"ask": ["beauty"]}, "a scale of your own"),
        ({"ask": ["rater=Who?"]}, "a new name"),
        ({"ask": ["fluency:5-1"]}, "from low to high"),
        ({"systems": ["other"]}, "truthful; lying; vague"),
    ],
)
def test_a_bad_setting_leaves_no_folder(tmp_path, options, message):
    with pytest.raises(InputError, match=message):
        write_pages(tmp_path, **options)
    assert not (tmp_path / "out").exists()


def test_a_batch_is_never_replaced(tmp_path):
    first = write_pages(tmp_path)
    with pytest.raises(InputError, match="already exists"):
        write_pages(tmp_path, seed=1)
    assert read_batch(tmp_path / "out") == first
