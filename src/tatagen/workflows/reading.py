"""Shows how a user's tables were understood."""

import dataclasses
from typing import Any

from tatagen.tables.observations import AXES, Observation, as_json_number
from tatagen.tables.reading import Reading, address_of, reading_of
from tatagen.tables.user_tables import TableSource, read_tables


@dataclasses.dataclass(frozen=True, kw_only=True)
class ReadTable:
    """A table's id, and what it was taken to mean."""

    id: str
    reading: Reading

    def to_json(self) -> dict[str, Any]:
        """A line of `tatagen read --json`. Its values are the numbers that are not labels."""
        reading = self.reading
        numbers = (value for value in reading.observations if value.amount is not None)
        about = {"id": self.id, "sheet": reading.layout.sheet, "title": reading.table.title}
        return {**about, "unit": reading.table.unit, "values": list(map(self._entry, numbers))}

    def _entry(self, value: Observation) -> dict[str, Any]:
        entry = {
            "at": address_of(self.reading.table, value.position),
            "value": as_json_number(value.amount),
            "unit": value.measure.unit or None,
            "scale": value.measure.scale.factor,
            "labels": [one.text for axis in AXES for one in value.heading(axis).categories],
            "total": value.is_total or value.row_heading.is_subtotal,
            "kind": str(value.measure.kind),
            "measure": value.measure.name,
            "cell": list(value.position),
        }
        return entry | {"bound": value.bound} if value.bound else entry


def read(source: TableSource, **options: Any) -> list[ReadTable]:
    """The reading of each table in a source. The source and the options are those of `read_tables`."""
    return [ReadTable(id=one.id, reading=reading_of(one.table)) for one in read_tables(source, **options)]
