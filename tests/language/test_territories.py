import pytest

from tatagen.language.label_words import label_words
from tatagen.language.territories import aggregates_among, country_name, country_of_code


@pytest.mark.parametrize(
    ("code", "country"),
    [
        ("KEN", "KE"),
        ("DE", "DE"),
        ("NA", "NA"),
        ("EL", "GR"),
        ("UK", "GB"),
        ("XKX", "XK"),
        *((code, None) for code in ("WLD", "HIC", "EU", "EA", "EU27_2020", "ken", "002")),
    ],
)
def test_a_code_stands_for_a_country_or_for_none(code, country):
    assert country_of_code(code) == country


@pytest.mark.parametrize(
    ("code", "locale", "name"),
    [("DEU", "fr", "Allemagne"), ("KE", "ru", "Кения"), ("EL", "en", "Greece"), ("FX", "en", None)],
)
def test_a_country_is_named_in_a_language(code, locale, name):
    assert country_name(code, locale) == name


@pytest.mark.parametrize(
    ("others", "groups"),
    [
        ("Kenya|Peru|South Africa|Central African Republic", "World|Africa|High income|Euro area|OECD"),
        (
            "Chad|Peru|Japan|United States of America|American Samoa",
            "Latin America & Caribbean|European Union",
        ),
        ("Chad|Peru|Japan|Micronesia, Fed. Sts.|Korea, Rep.", "East Asia & Pacific"),
        ("Кения|Перу|Япония", "Африка|Европа"),
        ("Africa|Asia|Europe", ""),
        ("Jordan|Georgia|Tom|Ann|Sue|Asia", ""),
    ],
)
def test_groups_are_aggregates_only_among_countries(others, groups):
    expected = set(filter(None, groups.split("|")))
    assert aggregates_among([*others.split("|"), *sorted(expected)], label_words()) == expected
