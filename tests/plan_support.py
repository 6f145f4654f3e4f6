"""Small tables for the tests of plans."""

from tatagen.tables import Table

UNIT = "Percentage of households with a well"
TOWNS = Table(
    title="Wells by town",
    unit=UNIT,
    grid=(("Kito", 0.57), ("Lumo", 0.12), ("Mara", 0.33), ("Nuru", 0.415), ("Pana", 0.2)),
)
YEARS = Table(
    title="Trends in wells",
    unit=UNIT,
    grid=(("", "2006 DHS", "2012 DHS", "2018 DHS"), ("Urban", 29, 78, 64), ("Rural", 21, 35, 48)),
)
COUNTS = Table(
    title="Number of wells",
    grid=(
        ("", "Deep", "Shallow", "Total"),
        ("Kito", 30, 11, 41),
        ("Lumo", 50, 17, 67),
        ("Mara", 40, 52, 92),
        ("Total", 120, 80, 200),
    ),
)
AGES = Table(title="Wells", unit="Percent", grid=(("<2 years", 5), ("2021-02-03 00:00:00", 9), ("4+", 7)))
RANGE = "range: Lumo = 12%; to Kito = 57%"
RISE = "rose Urban: 2006 = 29%; to 2012 = 78%"
