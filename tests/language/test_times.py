import pytest

from tatagen.language.label_words import label_words
from tatagen.language.times import read_period, read_periods, time_order, years_in


def in_order(labels, header=""):
    """The labels from the earliest, or None unless they are times whose order is plain."""
    found = read_periods(labels, header, label_words())
    periods = [found.get(label) or read_period(label, label_words()) for label in labels]
    order = all(periods) and time_order(periods)
    return [labels[at] for at in order] if order else None


@pytest.mark.parametrize(
    ("header", "times"),
    [
        ("Year", "1492|1648|1789"),
        ("", "1750|1800|1850"),
        ("", "98/99|99/00|00/01"),
        ("Season", "15-16|16-17|17-18"),
        ("", "FY98|FY99|FY00"),
        ("", "2010-11|2011-12|2012-13"),
        ("", "2023-11|2023-12|2024-01"),
        ("", "2023M9|2023M10|2024M1"),
        ("", "2023-W09|2023-W52|2024-W01"),
        ("", "3Q23|4Q23|1Q24"),
        ("", "2022T4|2023T1|2023T2"),
        ("", "H2 2022|H1 2023|H2 2023"),
        ("", "Nov-99|Dec-99|Jan-00"),
        ("", "décembre 2022|février 2023|avril 2023"),
        ("", "30/01/2024|02/02/2024|01/03/2024"),
        ("", "01/30/2024|02/02/2024|03/01/2024"),
        ("", "Week 2|Week 9|Week 10"),
    ],
)
def test_times_are_put_in_order(header, times):
    first, second, third = times.split("|")
    assert in_order([second, third, first], header) == [first, second, third]


@pytest.mark.parametrize(
    "labels",
    [
        "15-16|17-18|19-20",
        "1200|1450|1600",
        "3 weeks|5 weeks",
        "01/02/2024|02/01/2024",
        "2023|Q1 2024",
        "Kenya 2014|Ghana 2008",
        "April|February|March",
    ],
)
def test_labels_that_are_no_series_have_no_order(labels):
    assert in_order(labels.split("|")) is None


@pytest.mark.parametrize(
    ("text", "spans"),
    [
        ("2008-09 and 1851", [(2008, 2009), (1851, 1851)]),
        ("1999/2000", [(1999, 2000)]),
        ("12019 or 0.2019", []),
    ],
)
def test_years_are_found_with_the_ends_of_their_spans(text, spans):
    assert years_in(text) == spans
