"""Times of every kind are put in order, and make a change and not a range."""

import re

import pytest

from table_support import described, listed, save

IN_FULL = {"98/99": "1998/99", "00/01": "2000/01", "2023M11": "November 2023", "2024M01": "January 2024"}


@pytest.mark.parametrize(
    ("header", "times"),
    [
        ("Year", ["1801", "1851", "1901"]),
        ("Year", ["1650", "1700", "1750"]),
        ("Season", ["98/99", "99/00", "00/01"]),
        ("Fiscal year", ["FY2019-20", "FY2020-21", "FY2021-22"]),
        ("Quarter", ["Q3 2023", "Q4 2023", "Q1 2024"]),
        ("Month", ["2023M11", "2023M12", "2024M01"]),
    ],
)
def test_a_series_listed_newest_first_runs_from_its_earliest_time(tmp_path, header, times):
    rows = (f"{time},{calves}\n" for time, calves in zip(times[::-1], (334, 275, 163), strict=True))
    text = described(save(tmp_path, f"{header},Calves\n{''.join(rows)}"))
    first, last = (IN_FULL.get(time, time) for time in (times[0], times[-1]))
    assert re.search(f"(increased|rose|grew).* from 163 in {first} to 334 in {last}", text), text


def test_a_date_split_over_columns_is_one_label(tmp_path):
    path = save(tmp_path, "year,month,day,rides\n2023,12,30,410\n2023,12,31,680\n2024,1,1,720\n2024,1,2,905")
    assert {at: one["labels"][0] for at, one in listed(path).items()} == {
        "D2": "2023-12-30",
        "D3": "2023-12-31",
        "D4": "2024-01-01",
        "D5": "2024-01-02",
    }
    assert re.search("from 410 .* to 905", described(path))
