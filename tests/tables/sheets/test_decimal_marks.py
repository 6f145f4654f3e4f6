"""What 1,234 and 0.7 mean is decided by the file's own evidence, or is refused."""

import pytest

from tatagen.errors import InputError

from table_support import numbers, save


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("Station;Diesel price\nKito;1,699 €\nLumo;1,829 €", [1.699, 1.829]),
        ("Town;Area\nKito;1.234\nLumo;1.234.567", [1234, 1234567]),
        ("Town;Area\nKito;1,234\nLumo;0,567", [1.234, 0.567]),
        ("Town;Area\nKito;1,234\nLumo;2,345.5", [1234, 2345.5]),
        ("Town;Area;Depth\nKito;1.234;2,5\nLumo;2.345;3,5", [1234, 2.5, 2345, 3.5]),
        ("Town\tCost\nKito\t$1,234\nLumo\t$2,345", [1234, 2345]),
        ("Town;Area\nKito;1\u202f234,5\nLumo;12\xa0000", [1234.5, 12000]),
        ("Star,Mass\nA,1e100\nB,2.5E-3", [10**100, 0.0025]),
    ],
)
def test_evidence_in_the_file_settles_a_number(tmp_path, content, expected):
    assert list(numbers(save(tmp_path, content)).values()) == expected


@pytest.mark.parametrize(
    ("content", "by_point", "by_comma"),
    [
        ("Town,Population\nKito,3.456\nOrva,14.500", [3.456, 14.5], [3456, 14500]),
        ("Town;Area\nKito;3.456\nOrva;14.501", [3.456, 14.501], [3456, 14501]),
        ("Town;Population\nKito;3,456\nOrva;14,501", [3456, 14501], [3.456, 14.501]),
    ],
)
def test_without_evidence_the_user_must_say(tmp_path, content, by_point, by_comma):
    path = save(tmp_path, content)
    with pytest.raises(InputError, match=r"row 2, column B: .*--decimal point or --decimal comma"):
        numbers(path)
    assert [list(numbers(path, decimal=mark).values()) for mark in ("point", "comma")] == [by_point, by_comma]


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (
            "Prevalence, percent of adults\nRegion,Prevalence\nNorth,0.3\nSouth,0.7\nEast,0.2",
            {},
            [0.3, 0.7, 0.2],
        ),
        ("Region,Share of homes (%)\nNorth,0.55\nSouth,0.25\nEast,0.2", {}, [55, 25, 20]),
        ("Region,Share of homes\nNorth,0.5%\nSouth,0.3%\nEast,0.2%", {}, [0.5, 0.3, 0.2]),
        ("Region,Prevalence\nNorth,0.3\nSouth,0.7\nEast,0.2", {"unit": "Percent"}, [30, 70, 20]),
    ],
)
def test_a_small_percentage_is_a_fraction_only_on_evidence_or_request(tmp_path, content, options, expected):
    assert list(numbers(save(tmp_path, content), **options).values()) == expected
