"""A user's own words for a table's labels, title and units."""

import os
import re
from collections.abc import Mapping

import msgspec

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.language.label_marks import on_one_line
from tatagen.storage.limits import MAX_TABLE_FILE_BYTES
from tatagen.storage.text_files import read_bytes, source_name
from tatagen.tables.sheets.formats.detection import open_file


class Glossary:
    """Replaces whole words and phrases, without regard to case. Of two that overlap, the longer counts."""

    def __init__(self, entries: Mapping[str, str] | None = None) -> None:
        self._entries = {
            on_one_line(old).casefold(): on_one_line(new) for old, new in (entries or {}).items()
        }
        terms = sorted(map(on_one_line, entries or {}), key=len, reverse=True)
        self._pattern = re.compile(rf"(?<!\w)(?:{'|'.join(map(re.escape, terms))})(?!\w)", re.IGNORECASE)

    def beside(self, defaults: Mapping[str, str]) -> "Glossary":
        """With further entries, for the terms that it lacks."""
        return Glossary({term.casefold(): text for term, text in defaults.items()} | self._entries)

    def __contains__(self, text: str) -> bool:
        return text.casefold() in self._entries

    def __call__(self, text: str) -> str:
        if not self._entries:
            return text
        return self._pattern.sub(lambda match: self._entries.get(match[0].casefold(), match[0]), text)


NO_GLOSSARY = Glossary()
_REMEDY = "Give a table of two columns, the table's word and yours, or a JSON object of such pairs."


def load_glossary(source: PathLike | Mapping[str, str] | None) -> Glossary:
    """A mapping, or a file that holds one.

    Raises:
        InputError: It is not pairs of texts, or has two translations of one term.
    """
    if source is None:
        return NO_GLOSSARY
    is_a_file = isinstance(source, str | os.PathLike)
    name = source_name(source) if isinstance(source, str | os.PathLike) else "The glossary"
    try:
        pairs = _pairs(source, name) if is_a_file else _entries(msgspec.convert(source, dict[str, str]), name)  # type: ignore[arg-type]
    except msgspec.DecodeError as error:
        raise InputError(f"{name} cannot be used ({error}). {_REMEDY}") from None
    found: dict[str, tuple[str, str]] = {}
    for place, texts in pairs:
        if len(texts) != 2 or not all(map(str.strip, texts)):
            raise InputError(f"{place} does not have a term and its translation. {_REMEDY}")
        term, own = map(on_one_line, texts)
        if (earlier := found.setdefault(term.casefold(), (term, own))[1]) != own:
            raise InputError(f"{place}: {term!r} is both {earlier!r} and {own!r}. Keep one.")
    if not found:
        raise InputError(f"{name} is empty. {_REMEDY}")
    return Glossary(dict(found.values()))


def _pairs(path: PathLike, name: str) -> list[tuple[str, list[str]]]:
    """Each entry's place and its texts."""
    data, is_json = read_bytes(path, MAX_TABLE_FILE_BYTES), os.fspath(path).lower().endswith(".json")
    contents = open_file(data, name, encoding=None, with_hidden=False, is_json=is_json)
    if contents.json:
        return _entries(msgspec.json.decode(contents.json, type=dict[str, str]), name)
    rows = (row for page in contents.pages[:1] for row in page.load().rows)
    return [(f"{name}, row {row.number}", [row.cells[at].text for at in row.filled]) for row in rows]


def _entries(entries: Mapping[str, str], name: str) -> list[tuple[str, list[str]]]:
    return [(f"{name}, the entry {term!r},", [term, own]) for term, own in entries.items()]
