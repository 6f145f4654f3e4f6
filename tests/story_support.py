"""Small model-written tables that each have a story, and short ways to hear it. Slashes part their lines."""

from tatagen import workflows
from tatagen.tables.user_tables import read_tables


def quarters(*visitors):
    rows = (f"Q{at % 4 + 1} {2020 + at // 4},{count}" for at, count in enumerate(visitors))
    return " / ".join(["Quarter,Visitors", *rows])


WELLS = "District,2010,2020 / Kito,28%,41% / Lumo,57%,62% / Pana,44%,31% / Sela,20%,26%"
EXPORTS = "Exports / Port,2010,2020 / Kito,100,260 / Lumo,200,230 / Pana,300,310 / Total,600,800"
PORTS = "Port,Exports / Kito,400 / Lumo,250 / Pana,150 / Sela,70 / Tavi,60 / Ondo,40 / Bako,30 / Total,1000"
LITERACY = "Literacy (%) / Sex,2000,2020 / Men,80,90 / Women,60,85"
READERS = "Literacy (%) / Town,Women,Men / Kito,61,72 / Lumo,55,70 / Pana,80,74 / Sela,40,58"
SHOPS = "Sales / Shop,2018,2019,2020,2021 / Kito,10,20,40,50 / Lumo,30,32,34,36"
RESORTS = "Town,Visitors / Kito,900 / Lumo,300 / Pana,250 / Sela,200"
CLIMB = "Year,Sales / 2016,100 / 2017,110 / 2018,190 / 2019,200 / 2020,215"
DIP = "Year,Sales / 2016,500 / 2017,300 / 2018,100 / 2019,250 / 2020,450"
SUMMERS = quarters(10, 20, 50, 15, 12, 22, 55, 16, 14, 25, 60, 18)

SHOWING = {
    **dict.fromkeys(("growth", "steady", "leap"), CLIMB),
    **dict.fromkeys(("leaders", "margin", "outlier"), RESORTS),
    **dict.fromkeys(("trend", "exception"), WELLS),
    **{"turn": DIP, "season": SUMMERS, "driver": EXPORTS, "concentration": PORTS},
    **{"gap": LITERACY, "dominance": READERS, "overtaking": SHOPS},
}
"""For each kind of fact beyond the plain eight, a table that has one."""


def example_of(lines):
    (example,) = read_tables([line.split(",") for line in lines.split(" / ")])
    return example


def grid_of(lines):
    return example_of(lines).table.grid


def told(lines, **options):
    """The paragraph about a table."""
    (found,) = workflows.describe([example_of(lines)], **options)
    return found.text
