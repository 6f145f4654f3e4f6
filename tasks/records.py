"""Turns a table into the fields of a SeqIO example, and an example of any task back into a table."""

import json
from collections.abc import Mapping
from typing import Any

import numpy as np

from tatagen.tables import LANGUAGES, Example, Record, Table, linearize_parts
from tatagen.tables.datasets.tata.rows import table_of

_TABLE_FIELDS = ("title", "unit_of_measure", "table_data")


def table_fields(name: str, language: str, table: Table) -> dict[str, Any]:
    """The fields that an example of tatagen's tasks takes from its table."""
    texts = dict(zip(_TABLE_FIELDS, (table.title, table.unit, json.dumps(table.grid)), strict=True))
    return {"id": name, "language": language, **texts, "input_parts": linearize_parts(table)}


def example_of(record: Mapping[str, Any], fallback_id: str = "") -> Example:
    """The row that a task's example came from. Its fields are NumPy's, so its text is bytes.

    Another project's task may lack any field. Without `references`, its target is its one reference.
    """
    name, language = _text(record.get("id", "")) or fallback_id, _text(record.get("language", ""))
    references = map(_text, np.ravel(record.get("references", record.get("targets_pretokenized", ()))))
    fields = {field: _text(record[field]) for field in _TABLE_FIELDS if field in record}
    has_table = "table_data" in fields
    return Example(
        id=name,
        language=language if language in LANGUAGES else "",
        table=table_of(Record(fields=fields, place=f"The example {name}")) if has_table else Table(grid=()),
        has_table=has_table,
        references=tuple(text for text in references if text.strip()),
    )


def _text(value: Any) -> str:
    return value.decode() if isinstance(value, bytes) else str(value)
