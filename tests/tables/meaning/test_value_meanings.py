"""Each value has its own kind, unit, scale, interval and flags."""

import pytest

from table_support import described, listed, save

FUELS = "Homes by fuel (percent)\nFuel,Urban,Rural\nGas,60.5,12.5\nWood,39.5,87.5\n%s,4783,8120"
SMOKERS = "Adults who smoke (%)\nCountry,2020\nAldar,21.4 [18.0-25.1]\n"
SMOKERS += "Brenn,9.8 [7.7-12.2]\nCorvia,33.5 [27.9-38.6]"
STUDY = "Variable,Odds ratio,95% CI,p-value,N\nSmoking,2.4,1.6-3.5,<0.001,412\nAsthma,1.7,1.1-2.6,0.02,388"
AGES = "Median age (years)\nYear,Median age\n2050*,37.5\n2020,28.4\n2005,24.9\n* Projection"
HENS = "Laying hens\nYear,Number in thousands\n2019,299656\n2018,294361\n2017,278787"
WAITS = "Town,Wait\nOrla,1 day\nBenu,5 days\nTessa,3 days"
PHONES = "Shop,Phone,Year opened,Staff\nKito,5550134,1987,12\nLumo,5550199,2004,30\nPana,5550107,1999,17"


@pytest.mark.parametrize(
    ("content", "at", "expected"),
    [
        (FUELS % "Number of homes", "B3", {"value": 60.5, "unit": "%", "kind": "percentage"}),
        (FUELS % "Number of homes", "B5", {"value": 4783, "unit": None}),
        (FUELS % "Households surveyed", "B5", {"value": 4783, "unit": None}),
        (SMOKERS, "B3", {"value": 21.4, "unit": "%", "interval": [18, 25.1]}),
        (STUDY, "B3", {"value": 1.7, "interval": [1.1, 2.6]}),
        (STUDY, "D2", {"value": 0.001, "bound": "<"}),
        (
            "Town,Rate,Lower bound,Upper bound\nOrla,5.5,4.1,6.9\nBenu,8.5,7.2,9.9",
            "B3",
            {"interval": [7.2, 9.9]},
        ),
        ("Town,Depth\nOrla,12.5 ± 1.5\nBenu,20.0 ± 2.0", "B2", {"value": 12.5, "interval": [11, 14]}),
        (AGES, "B3", {"value": 37.5, "unit": "years", "flags": ["projected"]}),
        (AGES, "B4", {"flags": None}),
        ("Year,Calves\n2021,40\n2022,44\n2023 (provisional),47", "B4", {"flags": ["provisional"]}),
        (HENS, "B3", {"value": 299656, "scale": 1000}),
        ("Year,Receipts (£ billion)\nFY2019-20,743\nFY2020-21,711", "B2", {"unit": "£", "scale": 10**9}),
        (WAITS, "B2", {"value": 1, "unit": "days", "kind": "duration"}),
        (PHONES, "B2", {"kind": "identifier"}),
    ],
)
def test_a_value_is_listed_with_its_meaning(tmp_path, content, at, expected):
    value = listed(save(tmp_path, content))[at]
    assert {name: value.get(name) for name in expected} == expected


@pytest.mark.parametrize(
    ("content", "said", "unsaid"),
    [
        (FUELS % "Households surveyed", ["60.5%"], ["4,783", "8,120"]),
        (SMOKERS, ["33.5%", "Corvia"], ["]%"]),
        (STUDY, ["2.4"], ["0.001", "0.02"]),
        (AGES, ["37.5 years", "project"], []),
        (WAITS, ["1 day", "5 days"], ["1 days"]),
        (PHONES, ["30"], ["555", "5,55", "1,987", "2,004", "1987", "2004"]),
        ("Star,Mass\nA,1e100\nB,4e100\nC,2e100", ["4e100"], ["E100"]),
    ],
)
def test_a_description_respects_it(tmp_path, content, said, unsaid):
    text = described(save(tmp_path, content))
    assert [one for one in (*said, *unsaid) if one in text] == said, text
