"""Gaps, the top few, seasons, exceptions and shares of a change. Tables and sentences are model-written."""

import pytest
from story_support import EXPORTS, LITERACY, PORTS, SUMMERS, WELLS, example_of

from tatagen.metrics.attribution import Checker

S, C = "supported", "contradicted"
VERDICTS = {
    LITERACY: {
        "The gap between men and women narrowed between 2000 and 2020.": S,
        "The gap between men and women widened between 2000 and 2020.": C,
        "The gap between men and women narrowed from 20 percentage points in 2000 to 5 points in 2020.": S,
        "The gap between men and women narrowed from 20 percentage points in 2000 to 10 points in 2020.": C,
    },
    PORTS: {
        "The top three together account for 80% of the total.": S,
        "The top three together account for 90% of the total.": C,
        "The top two ports together account for 65% of exports.": S,
        "The top two ports together account for 80% of exports.": C,
    },
    SUMMERS: {
        "In all three full years, the number of visitors was highest in Q3.": S,
        "In all three full years, the number of visitors was highest in Q2.": C,
        "In two of three years, the number of visitors was highest in Q3.": C,
    },
    WELLS: {
        "The share rose in three of four districts between 2010 and 2020.": S,
        "The share rose in all four districts between 2010 and 2020.": C,
        "Pana was the exception, falling 13 points to 31%.": S,
        "Pana was the exception, falling 8 points to 31%.": C,
        "Kito was the exception, rising 13 points to 41%.": C,
        "Lumo was the exception, rising from 57% in 2010 to 62% in 2020.": C,
    },
    EXPORTS: {
        "Kito accounted for 80% of the rise, going from 100 in 2010 to 260 in 2020.": S,
        "Kito accounted for 60% of the rise, going from 100 in 2010 to 260 in 2020.": C,
        "Lumo accounted for 15% of the rise in exports between 2010 and 2020.": S,
        "Lumo accounted for 80% of the rise in exports between 2010 and 2020.": C,
    },
    "Town,Smokers (%) / Kito,33 [28-39] / Lumo,21.4 [18.0-25.1] / Pana,9 [7-12]": {
        "The share was highest in Kito (33%, interval 28 to 39).": S,
        "In Lumo, the share is 21.4% (confidence interval 18 to 25.1).": S,
        "In Lumo, the share is 21.4% (confidence interval 18 to 29.1).": C,
    },
    "Sales / Age,2010,2020 / 15-24,9,7 / 25-49,8,5 / 50-64,6,2 / Total,23,14": {
        "Total sales fell from 23 in 2010 to 14 in 2020. They fell in all three age groups.": S,
        "Total sales fell from 23 in 2010 to 14 in 2020. They rose in all three age groups.": C,
        "Total sales fell from 23 in 2010 to 14 in 2020. They fell in all four age groups.": "unverified",
    },
    "Crime,Youth,Adult,Total / Theft,40,80,120 / Drugs,5,10,15 / Traffic,2,30,32": {
        "Overall, theft was highest (120), followed by traffic (32). It was lowest for drugs (15).": S,
    },
    "Amount,Seizures / Under 1g,900 / 1g to 500g,600 / 500g to 1kg,49 / 1kg to 10kg,140 / 10kg to 100kg,14": {
        "Seizures were highest for Under 1g (900), followed by 1g to 500g (600) and 1kg to 10kg (140).": S,
    },
}
CASES = [(text, lines, verdict) for lines, texts in VERDICTS.items() for text, verdict in texts.items()]


@pytest.mark.parametrize(("text", "lines", "verdict"), CASES, ids=[text for text, *_ in CASES])
def test_a_claim_of_a_story_is_judged_by_its_table(text, lines, verdict):
    assert Checker.load().check(text, example_of(lines)).verdict == verdict
