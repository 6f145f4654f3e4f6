"""A table's values as `tatagen read --json` lists them."""

from collections.abc import Iterator
from typing import Any

from tatagen.tables.observations import AXES, ROWS, Observation, as_json_number
from tatagen.tables.reading import Reading, address_of


def listed_values(reading: Reading) -> Iterator[dict[str, Any]]:
    """An entry for each number that is not a label.

    A long file's are all there, and not only its excerpt's.
    """
    if reading.layout.excerpt:
        return reading.layout.excerpt.listing()
    return (entry_of(reading, value) for value in reading.observations if value.amount is not None)


def listed_texts(reading: Reading) -> Iterator[dict[str, Any]]:
    """An entry for each value that is words."""
    for value in reading.observations:
        if value.amount is None and not value.datum.is_withheld:
            yield {
                "at": address_of(reading.table, value.position),
                "text": value.written,
                "labels": _labels(value),
            }


def entry_of(reading: Reading, value: Observation) -> dict[str, Any]:
    """One number: as its cell has it, before its scale."""
    factor = value.datum.multiplier
    entry = {
        "at": address_of(reading.table, value.position),
        "value": as_json_number(value.amount and value.amount / factor),
        "unit": value.measure.unit or None,
        "scale": value.measure.scale.factor * factor,
        "labels": _labels(value),
        "total": value.is_total or value.heading(ROWS).is_subtotal or value.row in reading.parents,
        "kind": str(value.measure.kind),
        "measure": value.measure.name,
        "cell": list(value.position),
    }
    interval = value.interval and [as_json_number(end / factor) for end in value.interval]
    optional = {"bound": value.bound, "flags": sorted(map(str, value.flags)), "interval": interval}
    return entry | {name: given for name, given in optional.items() if given}


def _labels(value: Observation) -> list[str]:
    return list(dict.fromkeys(one.text for axis in AXES for one in value.heading(axis).categories))
