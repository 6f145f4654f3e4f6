"""Shows how a user's tables were understood."""

import dataclasses
from typing import Any

from tatagen.tables.listing import listed_texts, listed_values
from tatagen.tables.reading import Reading, reading_of
from tatagen.tables.sheets.catalogue import ALL
from tatagen.tables.user_tables import TableSource, read_tables


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReadTable:
    """A table's id, and what it was taken to mean."""

    id: str
    reading: Reading

    def about(self) -> dict[str, Any]:
        """A line of `tatagen read --json`, but for its `values`, which may be millions."""
        reading = self.reading
        about = {
            "id": self.id,
            "sheet": reading.layout.sheet,
            "title": reading.table.title,
            "unit": reading.table.unit,
        }
        optional = {
            "texts": [] if reading.layout.excerpt else list(listed_texts(reading)),
            "summaries": [
                {"by": one.layout and one.layout.stub, "values": list(listed_values(reading_of(one)))}
                for one in reading.layout.summaries
            ],
        }
        return about | {name: given for name, given in optional.items() if given}

    def to_json(self) -> dict[str, Any]:
        """A line of `tatagen read --json`. Its values are the numbers that are not labels."""
        return {**self.about(), "values": list(listed_values(self.reading))}


def read(source: TableSource, **options: Any) -> list[ReadTable]:
    """The reading of each table in a source, on every sheet. The options are those of `read_tables`."""
    tables = read_tables(source, **{"table": ALL, **options})
    return [ReadTable(id=one.id, reading=reading_of(one.table)) for one in tables]
