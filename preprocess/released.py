"""Reads the blueprint files released with the paper, and repairs their known faults."""

import collections
import re

from tatagen.blueprints import Blueprint, BlueprintFile, Entry, Pair, split_output
from tatagen.blueprints.files import from_records
from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.storage.delimited import parse_delimited
from tatagen.storage.records import parse_records
from tatagen.storage.text_files import read_text, source_name
from tatagen.tables import Record, language_of
from tatagen.tables.datasets.tata.rows import table_of

_COLUMNS = ("example_id", "title", "unit_of_measure", "table_data", "blueprint", "blueprint_target")
_REMEDY = "Give a blueprint file, or one of the paper's."
_NUMBER_THEN_QUESTION = re.compile(r"(\d[\d.,]*\s?%?)\s+(.+)", re.DOTALL)
# Not only on the first line, so that JSON after a comment gets an error about JSON.
_JSON = re.compile(r'\A\s*[{[]|^\{"', re.MULTILINE)
_REPAIRS = ("nan_blueprints", "stray_brackets", "stale_targets", "lost_full_stops")


def read_any_blueprints(path: PathLike) -> BlueprintFile:
    """Reads a released file, or one of our own."""
    text, source = read_text(path), source_name(path)
    if not _JSON.search(text):
        return parse_released(text, source)
    records = parse_records(text, source)
    if "text" in records[0].fields:
        raise InputError(
            f"{source} holds predictions, which have no tables. To analyse them, add --tables FILE."
        )
    return from_records(records)


def parse_released(text: str, source: str) -> BlueprintFile:
    """Reads one of the paper's files, as translated if its other languages' markers have no tag."""
    counts = collections.Counter(dict.fromkeys(_REPAIRS, 0))
    records = parse_delimited(text, source, _COLUMNS, remedy=_REMEDY)
    entries = [_entry(record, counts) for record in records]
    translated = any(
        language_of(record.text("example_id")) != "en"
        and " Verbalisation: " in record.text("blueprint_target")
        for record in records
    )
    empty = BlueprintFile(kind="translated" if translated else "english", entries=())
    name = re.split(r"[/\\]", source)[-1]
    return empty.after("import", entries, file=name, counts={"references": len(entries), **counts})


def _entry(record: Record, counts: collections.Counter[str]) -> Entry:
    """A row's entry, with its reference from `blueprint_target`, where every file holds it."""
    _, reference, reached = split_output(record.text("blueprint_target"))
    if not reached or not reference:
        raise record.error("blueprint_target", "has no text after `Verbalisation:`. Mend or remove the row.")
    target = record.text("target").strip()
    if reference == f"{target})":
        reference = target
        counts["stray_brackets"] += 1
    counts["stale_targets"] += bool(target) and target != reference
    counts["nan_blueprints"] += record.text("blueprint").strip() in ("", "nan")

    pairs = []
    for pair in Blueprint.parse(re.sub(r"^\s*nan\s*$", "", record.text("blueprint"))).pairs:
        # Translation into Igbo often lost the full stop after a number.
        if not pair.answer and (match := _NUMBER_THEN_QUESTION.fullmatch(pair.question)):
            counts["lost_full_stops"] += 1
            pair = Pair(answer=match[1], question=match[2])
        pairs.append(pair)
    name = record.identifier("example_id")
    return Entry(id=name, table=table_of(record), reference=reference, blueprint=Blueprint(tuple(pairs)))
