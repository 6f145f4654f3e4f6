import pytest

from tatagen.tables import Table, link_numbers, unsupported_numbers

TABLE = Table(title="Wells", grid=(("Town", "Wells"), ("Kito", 41), ("Lumo", 35)))


@pytest.mark.parametrize(
    "text",
    [
        "1. Kito has 41 wells.\n2. Lumo has 35.",
        "1. Kito has 41 wells. 2. Lumo has 35.",
        "Main points: 1) Kito has 41 wells; 2) Lumo has 35.",
        "Findings\n\n  (1) Kito has 41 wells\n  (2) Lumo has 35",
        "**1.** Kito has 41 wells.\n**2.** Lumo has 35.",
        "## 1. Towns\n1. Kito has 41 wells.\n2. Lumo has 35.\n## 2. End",
        "3. Kito has 41 wells.\n4. Lumo has 35.",
        "١. Kito has 41 wells.\n٢. Lumo has 35.",
        "1. Kito has 41 wells, and Lumo has 35.",
        "(1) Kito has 41 wells, and (2) Lumo has 35.",
        "[1] Kito has 41 wells. [2] Lumo has 35.",
        "1. Kito has 41 2. Lumo has 35",
        "1.Kito has 41 wells.\n2.Lumo has 35.",
    ],
)
def test_the_markers_of_a_list_are_no_numbers(text):
    assert unsupported_numbers(text, TABLE, "en") == []
    assert [link.number.text for link in link_numbers(text, TABLE, "en")] == ["41", "35"]


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Kito: 1. Lumo: 2. That is all.", ["1", "2"]),
        ("Kito has 1. Lumo has 2. That is all.", ["1", "2"]),
        ("Kito (1) and Lumo (2) have few.", ["1", "2"]),
        ("57. How many wells has Kito?", ["57"]),
        ("Kito's wells rose to\n45. Lumo's did not.", ["45"]),
        ("1. Kito has 41 wells.\n2. Lumo has 3. Pana has none.", ["3"]),
        ("1.5 wells stand in Kito.", ["1.5"]),
    ],
)
def test_a_value_before_a_full_stop_is_still_a_number(text, numbers):
    assert [number.text for number in unsupported_numbers(text, TABLE, "en")] == numbers
