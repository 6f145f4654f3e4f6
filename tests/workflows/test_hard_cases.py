"""Model-written files that an earlier release described wrongly. tests/tables/ has how each is read."""

import pytest

from table_support import Tab, described, save, xlsx

CODES = "INDICATOR,REF_AREA,Reference area,SEX,TIME_PERIOD,OBS_VALUE,UNIT_MULT,DECIMALS,OBS_STATUS"
CASES = {
    "a count among percentages": (
        "Households by fuel (percent) / Fuel,Urban,Rural / Gas,61.5,12.0 / Charcoal,27.1,20.4 / "
        "Wood,11.4,67.6 / Households surveyed,5783,9120",
        ["Wood (67.6%)"],
        ["5,783", "9,120"],
    ),
    "small percentages": (
        "HIV prevalence, percent of adults / Region,Prevalence / North,0.4 / South,0.7 / East,0.2",
        ["the South (0.7%"],
        ["70%"],
    ),
    "shares of one": (
        "Region,Share of households (%) / North,0.45 / South,0.35 / East,0.2",
        ["the North (45%)"],
        ["0.45"],
    ),
    "a decimal comma": (
        "Station;Diesel price / Kito;1,799 € / Lumo;1,859 € / Orva;1,749 €",
        ["Kito (€1.799)"],
        ["1,799"],
    ),
    "a subtotal": (
        "Item,Share (%) / Apples,20 / Pears,25 / Fruit,45 / Leeks,30 / Beans,25",
        ["highest for Leeks (30%)"],
        ["Fruit"],
    ),
    "forecast years": (
        "Median age (years) / Year,Median age / 2050*,38.6 / 2035*,33.0 / 2020,28.4 / 2005,24.9 / "
        "* Projection",
        ["to 28.4 years in 2020", "projected to be 38.6 years in 2050"],
        ["to 38.6"],
    ),
    "indented rows": (
        "Spending (million euros) / Function,2023 / Health,500 /   Hospitals,310 /   Medicines,120 / "
        "Education,420 /   Primary,150 /   Secondary,170 / Defence,180",
        ["Health (€500 million), followed by Education (€420 million) and Defence (€180 million)"],
        [],
    ),
    "aggregates among countries": (
        "Country Name,Country Code,2022 / Kenya,KEN,113.4 / Ghana,GHA,72.8 / Peru,PER,242.6 / "
        "Sub-Saharan Africa,SSF,2047.3 / High income,HIC,61535.8 / World,WLD,100562.0",
        ["In 2022", "highest in Peru (242.6)"],
        ["High income", "PER"],
    ),
    "a scale in the header": (
        "Laying hens / Year,Number in thousands / 2019,399656 / 2018,394361 / 2017,378787",
        ["laying hens", "about 400 million in 2019"],
        ["thousands"],
    ),
    "seasons": (
        "Season,Revenue in million euros / 18/19,334 / 17/18,275 / 16/17,250 / 15/16,163",
        ["from €163 million in 2015/16 to €334 million in 2018/19, a rise of 105%"],
        [],
    ),
    "old years": (
        "Year,Population / 1801,12400 / 1851,30900 / 1881,27100 / 1901,44800",
        ["from 12,400 in 1801 to 44,800 in 1901, a rise of 261%"],
        [],
    ),
    "a date in parts": (
        "year,month,day,rides / 2023,1,1,410 / 2023,1,2,980 / 2023,2,1,1110 / 2023,2,3,1305",
        ["from 410 on January 1, 2023 to 1,305 on February 3, 2023"],
        ["month"],
    ),
    "codes": (
        f"{CODES} / UNEMP,ALD,Aldar,_T,2021,412,3,0,A / UNEMP,ALD,Aldar,_T,2023,351,3,0,P / "
        "UNEMP,BRN,Brenn,_T,2021,96,3,0,A / UNEMP,BRN,Brenn,_T,2023,131,3,0,P",
        ["Aldar", "from 412,000 in 2021 to 351,000 in 2023 (provisional)"],
        ["ALD", "_T", "UNIT_MULT"],
    ),
    "flags": (
        "freq,unit,geo\\TIME_PERIOD\t2021 \t2022 \t2023  / A,PC,DE\t3.7 \t3.2 b\t3.1 p / "
        "A,PC,ES\t14.9 d\t13.0 d\t12.2 d / A,PC,MT\t: \t3.5 \t3.5 e",
        ["12.2% in 2023", "Spain had the highest"],
        ["A,PC"],
    ),
    "intervals": (
        "Adults who smoke (%) / Country,2020 / Aldar,21.4 [18.0-25.1] / Brenn,9.8 [7.7-12.2] / "
        "Corvia,33.0 [27.9-38.6]",
        ["highest in Corvia", "21.4%, interval 18 to 25.1"],
        ["]%"],
    ),
    "one that fell": (
        "Households with a well (%) / District,2010,2020 / Kitomo,28,41 / Lumo,35,52 / Pana,44,31 / "
        "Sefa,19,33 / Tarn,50,66",
        ["rose in four of five districts", "Pana was the exception, falling 13 points"],
        [],
    ),
}


@pytest.mark.parametrize(("lines", "said", "unsaid"), CASES.values(), ids=CASES)
def test_a_file_is_described_rightly(tmp_path, lines, said, unsaid):
    text = described(save(tmp_path, lines.replace(" / ", "\n")))
    assert [one for one in (*said, *unsaid) if one in text] == said, text


def test_points_between_thousands_are_read_so_when_asked(tmp_path):
    path = save(tmp_path, "Town,Population\nKito,1.234\nLumo,2.987\nOrva,12.500")
    assert "Orva (12,500)" in described(path, decimal="comma")


@pytest.mark.parametrize(
    ("tab", "said"),
    [
        (
            Tab(
                [["Town", "Budget ($ millions)"], ["Orla", 900_000], ["Benu", 2_500_000]],
                formats={(1, 1): "0.0,,", (2, 1): "0.0,,"},
            ),
            "Benu ($2.5 million)",
        ),
        (
            Tab([["Town", "Price"], ["Orla", 40], ["Benu", None], ["Mirel", 10]], merges=[(1, 1, 2, 1)]),
            "in Orla and in Benu (40)",
        ),
        (
            Tab(
                [["Town", "Wells"], ["Orla", 12], ["Benu", 900], ["Tessa", 30], ["Mirel", 21], ["Total", 63]],
                hidden_rows=[2],
            ),
            "highest in Tessa (30)",
        ),
    ],
)
def test_a_workbook_is_described_as_it_is_shown(tmp_path, tab, said):
    assert said in described(save(tmp_path, xlsx(tab), "book.xlsx"))
