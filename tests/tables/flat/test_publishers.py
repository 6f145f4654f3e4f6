"""Long files in the styles of statistical offices. The samples are model-written."""

import pytest

from table_support import described, listed, numbers, save

FILES = {
    "sdmx": """INDICATOR,REF_AREA,Reference area,SEX,TIME_PERIOD,OBS_VALUE,UNIT_MULT,DECIMALS,OBS_STATUS
UNEMP,ALD,Aldar,_T,2022,422,3,0,A
UNEMP,ALD,Aldar,_T,2023,361,3,0,P
UNEMP,BRN,Brenn,_T,2022,1.5,6,1,A
UNEMP,BRN,Brenn,_T,2023,1.25,6,2,E
""",
    "eurostat": """freq,unit,geo\\TIME_PERIOD\t2022 \t2023\x20
A,PC,DE\t3.2 b\t3.1 p
A,PC,EL\t12.5 d\t11.1 d
A,PC,MT\t: \t3.5 e
A,PC,EU27_2020\t6.2 \t6.1\x20
""",
    "world bank": """"Data Source","World Development Indicators",

"Last Updated Date","2024-06-28",

"Country Name","Country Code","Indicator Name","Indicator Code","2021","2022","2023",
"Kenya","KEN","Access to electricity (% of population)","EG.ELC.ACCS.ZS","76.5","76","",
"Chad","TCD","Access to electricity (% of population)","EG.ELC.ACCS.ZS","0.9","","1.2",
"Peru","PER","Access to electricity (% of population)","EG.ELC.ACCS.ZS","95.6","96.2","",
"World","WLD","Access to electricity (% of population)","EG.ELC.ACCS.ZS","91.3","91.4","",
""",
    "statcan": """REF_DATE,GEO,DGUID,Characteristics,UOM,UOM_ID,SCALAR_FACTOR,SCALAR_ID,VECTOR,VALUE
2021,Ontario,2016A000235,Employment,Persons,249,thousands,3,v2461120,7393.5
2021,Quebec,2016A000224,Employment,Persons,249,thousands,3,v2461121,4273.5
2021,Ontario,2016A000235,Unemployment rate,Percentage,242,units,0,v2461123,8.1
2021,Quebec,2016A000224,Unemployment rate,Percentage,242,units,0,v2461124,6.1
2022,Ontario,2016A000235,Employment,Persons,249,thousands,3,v2461120,7731.5
2022,Ontario,2016A000235,Unemployment rate,Percentage,242,units,0,v2461123,5.6
""",
    "imf": """Country\tSubject Descriptor\tUnits\tScale\t2022\t2023\tEstimates Start After
Kenya\tGross domestic product\tU.S. dollars\tBillions\t113.750\t108.500\t2023
Kenya\tInflation\tPercent change\t\t7.640\t7.675\t2023
Ghana\tGross domestic product\tU.S. dollars\tBillions\t72.250\t76.375\t2022
Ghana\tInflation\tPercent change\t\t31.891\t37.531\t2022

International Monetary Fund, World Economic Outlook Database, April 2024
""",
    "fao": """Area Code (M49),Area,Element Code,Element,Item,Year Code,Year,Unit,Value,Flag,Flag Description
404,Kenya,5510,Production,Maize,2020,2020,t,3789000,A,Official figure
404,Kenya,5510,Production,Maize,2021,2021,t,3303000,E,Estimated value
288,Ghana,5510,Production,Maize,2020,2020,t,3071000,A,Official figure
404,Kenya,5312,Area harvested,Maize,2020,2020,ha,2135741,A,Official figure
288,Ghana,5312,Area harvested,Maize,2020,2020,ha,1189000,A,Official figure
""",
    "owid": """Entity,Code,Year,Life expectancy (years)
Japan,JPN,1950,59.2
Japan,JPN,2021,84.8
Kenya,KEN,2021,61.4
Africa,,2021,61.7
World,OWID_WRL,2021,71.0
""",
    "census": """\
Label (Grouping),Alabama!!Estimate,Alabama!!Margin of Error,Alaska!!Estimate,Alaska!!Margin of Error
Total:,"5,074,296",*****,"733,583",*****
    Male:,"2,461,248","±6,178","385,667","±2,351"
    Female:,"2,613,048","±6,178","347,916","±2,351"
""",
}


@pytest.mark.parametrize(
    ("style", "expected"),
    [
        ("sdmx", {"F2": 422_000, "F3": 361_000, "F4": 1_500_000, "F5": 1_250_000}),
        ("eurostat", {"B2": 3.2, "C2": 3.1, "B3": 12.5, "C3": 11.1, "C4": 3.5, "B5": 6.2, "C5": 6.1}),
        (
            "world bank",
            {"E6": 76.5, "F6": 76, "E7": 0.9, "G7": 1.2, "E8": 95.6, "F8": 96.2, "E9": 91.3, "F9": 91.4},
        ),
        ("statcan", {"J2": 7_393_500, "J3": 4_273_500, "J4": 8.1, "J5": 6.1, "J6": 7_731_500, "J7": 5.6}),
        (
            "imf",
            {
                "E2": 113.75e9,
                "F2": 108.5e9,
                "E3": 7.64,
                "F3": 7.675,
                "E4": 72.25e9,
                "F4": 76.375e9,
                "E5": 31.891,
                "F5": 37.531,
            },
        ),
        ("fao", {"I2": 3789000, "I3": 3303000, "I4": 3071000, "I5": 2135741, "I6": 1189000}),
        ("owid", {"D2": 59.2, "D3": 84.8, "D4": 61.4, "D5": 61.7, "D6": 71}),
    ],
)
def test_only_the_observations_are_quantities_each_with_its_multiplier(tmp_path, style, expected):
    assert numbers(save(tmp_path, FILES[style])) == expected


@pytest.mark.parametrize(
    ("style", "at", "labels", "expected"),
    [
        ("sdmx", "F2", "Aldar|2022", {"flags": None}),
        ("sdmx", "F3", "Aldar|2023", {"flags": ["provisional"]}),
        ("eurostat", "C2", "Germany|2023", {"unit": "%", "flags": ["provisional"], "total": False}),
        ("eurostat", "C4", "Malta|2023", {"flags": ["estimated"]}),
        ("eurostat", "B5", "2022", {"total": True}),
        ("world bank", "E7", "Chad|2021", {"unit": "%", "total": False}),
        ("world bank", "F9", "World|2022", {"total": True}),
        ("statcan", "J3", "Quebec|Employment|2021", {"unit": "persons", "scale": 1000}),
        ("statcan", "J7", "Ontario|Unemployment rate|2022", {"unit": "%", "kind": "percentage"}),
        ("imf", "F3", "Kenya|Inflation|2023", {"unit": "%", "flags": None}),
        ("imf", "F5", "Ghana|Inflation|2023", {"flags": ["projected"]}),
        ("fao", "I3", "Kenya|Production|2021", {"unit": "t", "flags": ["estimated"]}),
        ("fao", "I6", "Ghana|Area harvested|2020", {"unit": "ha", "flags": None}),
        ("owid", "D5", "Africa|2021", {"unit": "years", "total": True}),
        ("census", "B3", "Male|Alabama", {"value": 2461248, "interval": [2455070, 2467426]}),
        ("census", "E4", "Female|Alaska", {"value": 2351, "kind": "margin"}),
    ],
)
def test_an_observation_has_the_labels_unit_and_flags_of_its_row(tmp_path, style, at, labels, expected):
    value = listed(save(tmp_path, FILES[style]))[at]
    assert set(labels.split("|")) <= set(value["labels"])
    assert {name: value.get(name) for name in expected} == expected


@pytest.mark.parametrize(
    ("style", "said", "unsaid"),
    [
        ("sdmx", ["Aldar", "422,000", "361,000", "provisional"], ["ALD", "_T", "UNIT_MULT"]),
        ("eurostat", ["Greece", "11.1%"], ["A,PC", "EL"]),
        ("world bank", ["91.4%"], ["KEN", "EG.ELC", "Updated"]),
        ("statcan", ["Ontario"], ["v246", "2016A", "249"]),
        ("fao", ["Kenya"], ["404", "5510", "5,510"]),
        ("census", ["2.61 million"], ["6,178", "2,351", "!!"]),
    ],
)
def test_a_description_has_labels_and_no_codes_or_margins(tmp_path, style, said, unsaid):
    text = described(save(tmp_path, FILES[style]))
    assert [one for one in (*said, *unsaid) if one in text] == said, text
