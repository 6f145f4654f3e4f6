import pytest

from tatagen.tables import Table, read_values
from tatagen.tables.reading import reading_of


def described(grid):
    return [
        "/".join(filter(None, (v.row_heading.section, *v.row_heading.labels, *v.column_heading.labels)))
        + f"={v.cell}"
        for v in read_values(Table(grid=grid))
    ]


@pytest.mark.parametrize(
    ("grid", "values"),
    [
        ([["", "Men", "Women"], ["North", 1, 2]], "North/Men=1 North/Women=2"),
        ([["Area", 2010, 2014], ["North", 41, 52]], "North/2010=41 North/2014=52"),
        ([["Area", "Wells"], ["North", 7]], "North/Wells=7"),
        ([["North", 2014], ["South", 90]], "North=2014 South=90"),
        ([[1990.0, 16.8], [1997.0, 24.1]], "1990=16.8 1997=24.1"),
        ([["", "Men", ""], ["", 2010, 2014], ["North", 1, 2]], "North/Men/2010=1 North/Men/2014=2"),
        ([["Area", ""], ["Urban", 3], ["Age", ""], ["2021-02-03 00:00:00", 4]], "Area/Urban=3 Age/2-3=4"),
        ([["Polio", "", ""], ["", 1, 74], ["", 2, 67], ["BCG", "", 60]], "Polio/1=74 Polio/2=67 BCG=60"),
        ([["", "Kito", 47], ["Area", "", ""], ["", "Urban", 82]], "Kito=47 Area/Urban=82"),
        ([["Wells", "", ""], ["", "Old", "New"], ["North", 1, 2]], "North/Old=1 North/New=2"),
        ([["", "A", "B"], ["X", "-", "n/a"], ["Y", "<1", "N/A"]], "Y/A=<1"),
        ([["A", "B", "C"], [5, 9, 17]], "A=5 B=9 C=17"),
        ([["", "A", ""], ["X", 1, 2]], "X/A=1 X=2"),
        ([["BCG", "", 88], ["Polio", 1, 87], ["", 2, 74]], "BCG=88 Polio/1=87 Polio/2=74"),
        ([["Area", ""], ["A", 3], ["Age", ""], ["Old", 4], ["Total", 5]], "Area/A=3 Age/Old=4 Total=5"),
        ([], ""),
        ([[]], ""),
    ],
)
def test_each_value_has_its_own_headings(grid, values):
    assert described(grid) == values.split()


@pytest.mark.parametrize(
    ("unit", "cells", "amounts"),
    [
        ("Percent", [0.57, 1, "<1%"], [57, 100, 1]),
        ("Asilimia", [0.57, 0.2], [57, 20]),
        ("النسبة المئوية", [0.57, 0.2], [57, 20]),
        ("Percent", [0.5, 12], [0.5, 12]),
        ("Percent", [0.24, 0.34, 46], [24, 34, 46]),
        ("Percent", [0.25, 0.75, 5], [0.25, 0.75, 5]),
        ("Births, with 95% confidence intervals", [0.5, 0.25], [0.5, 0.25]),
        ("Seconds, by percentile", [0.5, 0.25], [0.5, 0.25]),
        ("Litres", [0.5, 0.25], [0.5, 0.25]),
        ("", ["13,5", "1,234", "3.125", "10%-19%"], [13.5, 1234, 3.125, None]),
    ],
)
def test_only_fractions_under_a_percent_unit_become_percentages(unit, cells, amounts):
    table = Table(unit=unit, grid=[["Row", cell] for cell in cells])
    assert [value.amount for value in read_values(table)] == amounts


def test_a_title_that_mentions_percentages_does_not_make_counts_into_them():
    table = Table(title="People and percent urban", grid=[["", "People", "Urban (%)"], ["Kito", 5400, 28]])
    assert [value.is_percent for value in read_values(table)] == [False, True]


def test_totals_are_known_by_their_labels():
    labels = ["Total", "Mainland total", "Jumla", "Any method", "Average"]
    labels += ["Total fertility rate", "Not at all", "North", "Took any drug", "Average age"]
    values = read_values(Table(grid=[[label, 1] for label in labels]))
    assert [label for label, value in zip(labels, values, strict=True) if value.is_total] == labels[:5]


def test_a_series_stays_within_its_section_and_leaves_out_the_total():
    grid = [["Kito", 50], ["Area", ""], ["A", 9], ["B", 9], ["C", 2], ["Age", ""], ["Old", 70], ["Young", 80]]
    series = reading_of(Table(grid=grid)).series
    assert [[value.amount for value in one.values] for one in series] == [[9, 9, 2], [70, 80]]


def test_a_row_in_capitals_leaves_a_section_that_is_headed_in_capitals():
    grid = [["NEED", ""], ["Met", 3], ["SHARE OF ALL DEMAND", 5]]
    assert [value.row_heading.section for value in read_values(Table(grid=grid))] == ["NEED", ""]
