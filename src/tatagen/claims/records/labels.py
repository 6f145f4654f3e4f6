"""The labels of a reading's rows, as columns of their own."""

import itertools
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from tatagen.claims.records.pieces import RecordWords
from tatagen.language.units import Scale, Unit
from tatagen.tables.observations import Category, Datum, Heading, Headings, Kind, Measure, Observation
from tatagen.tables.reading import Reading

_TEXT = Measure("", Kind.TEXT, "", Scale(), Unit())
_UNNAMED, _SERIAL = "the label", "the row's number"


class LabelLevel(NamedTuple):
    """One level of the rows' labels. Where its header is lost, `guesses` has the words it may have had."""

    name: str
    cells: dict[int, Observation]
    guesses: str = ""


def label_levels(reading: Reading, headings: Headings, words: RecordWords) -> Iterator[LabelLevel]:
    """The labels of some rows in the order of the source, and then their sections and asides."""

    def level(name: str, labels: dict[int, Category], guesses: str = "", skipped: int = 0) -> LabelLevel:
        header = Heading.of([Category(name)])
        cells = {row: _observation(row, one, skipped, headings[row], header) for row, one in labels.items()}
        return LabelLevel(name, cells, guesses)

    given = {row: reading.layout.rows.get(row, heading) for row, heading in headings.items()}
    levels = _levels({row: heading.headers for row, heading in given.items()})
    stub = (reading.layout.stub or reading.corner).replace("_", " ").split()
    openings = [_shared_opening([label.text for label in one.values()], stub) for one in levels]
    names = _share_out(_phrases(stub, len(levels), words), openings)
    for labels, opening, (name, is_sure) in zip(levels, openings, names, strict=True):
        yield (
            level(name, labels, "", len(opening))
            if is_sure and name
            else level(_UNNAMED, labels, name or " ")
        )
    if sections := {row: heading.parent for row, heading in given.items() if heading.parent}:
        yield level(_UNNAMED, sections, " ")
    serial = " ".join(words.lexicon.language.records.get("serial", ()))
    for labels in _levels({row: heading.asides for row, heading in given.items()}):
        is_serial = all(label.text.isdecimal() for label in labels.values())
        yield level(_SERIAL, labels, serial) if is_serial else level(_UNNAMED, labels, " ")


def _levels(paths: dict[int, tuple[Category, ...]]) -> list[dict[int, Category]]:
    depths = range(max(map(len, paths.values()), default=0))
    return [{row: path[depth] for row, path in paths.items() if depth < len(path)} for depth in depths]


def _shared_opening(labels: Sequence[str], stub: Sequence[str]) -> str:
    """The header that the reader put before labels which are only numbers: "record" in "record 1-0"."""
    name = " ".join(itertools.takewhile(stub.__contains__, labels[0].split()[:-1]))
    return name if name and all(label.startswith(name + " ") for label in labels) else ""


def _phrases(stub: Sequence[str], count: int, words: RecordWords) -> list[str]:
    """The stub's words, joined where they must be of one header: by "of", by a mark, or by their capitals."""
    has_capitals = sum(word[0].isupper() for word in stub) >= count
    phrases: list[str] = []
    is_open = False
    for word in stub:
        is_link = word in words.lexicon.common or not any(map(str.isalnum, word))
        if phrases and (is_open or is_link or word[0] == "(" or (has_capitals and not word[0].isupper())):
            phrases[-1] += f" {word}"
        else:
            phrases.append(word)
        is_open = is_link or phrases[-1].count("(") > phrases[-1].count(")")
    return phrases if len(phrases) >= count else list(stub)


def _share_out(phrases: Sequence[str], openings: Sequence[str]) -> list[tuple[str, bool]]:
    """Each level's header and whether that is sure, from the one text in which a reading keeps them all."""
    for at, opening in enumerate(openings):
        spans = itertools.combinations(range(at, len(phrases) + 1), 2) if opening else ()
        if span := next(
            ((start, stop) for start, stop in spans if " ".join(phrases[start:stop]) == opening), None
        ):
            before = _share_out(phrases[: span[0]], openings[:at])
            return [*before, (opening, True), *_share_out(phrases[span[1] :], openings[at + 1 :])]
    spare = len(phrases) - len(openings)
    is_sure = not spare or len(openings) == 1
    return [
        (opening, True)
        if opening
        else (" ".join(phrases[max(at + min(spare, 0), 0) : at + max(spare, 0) + 1]), is_sure)
        for at, opening in enumerate(openings)
    ]


def _observation(row: int, label: Category, skipped: int, heading: Heading, header: Heading) -> Observation:
    text = label.text[skipped:].strip()
    amount = Decimal(text) if text.replace(".", "", 1).isdecimal() else None
    return Observation(
        row=row,
        column=label.cell[1] if label.cell else 0,
        cell=text,
        written=text,
        amount=amount,
        bound="",
        is_scaled=False,
        measure=_TEXT,
        row_heading=heading,
        column_heading=header,
        datum=Datum(text, amount),
    )
