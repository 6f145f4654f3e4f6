"""Joins the files that raters sent back to their batch's key."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from tatagen.errors import InputError
from tatagen.rating.batch import RETURNED_FOLDER, RatingBatch, RatingItem
from tatagen.rating.questions import FIRST, SECOND, TIE
from tatagen.rating.ratings import Rating
from tatagen.storage.delimited import parse_delimited
from tatagen.storage.records import Record
from tatagen.storage.text_files import read_text
from tatagen.tables import read_folder
from tatagen.tables.datasets.judgements import PREFERENCE, UNREAD, answer_in, answers_in, text_in

_log = logging.getLogger(__name__)
_REMEDY = "Keep only the files that the rating pages saved in that folder."


class _Answered(NamedTuple):
    answers: dict[str, float]
    note: str
    place: str


def returned_files(folder: Path) -> list[Path]:
    """Without hidden files, and those with which a spreadsheet locks another."""
    return sorted(path for path in (folder / RETURNED_FOLDER).glob("[!.~]*") if path.is_file())


def gather_returns(folder: Path, batch: RatingBatch) -> list[Rating]:
    """The ratings that have come back, with those that need no reading on the same tables."""
    answered = _answers(batch, returned_files(folder))
    if not answered:
        raise InputError(
            f"No answers have come back. Put the raters' CSV files in {folder / RETURNED_FOLDER}."
        )
    for rater, page in batch.pages.items():
        if (count := sum(name == rater for name, _ in answered)) < len(page):
            _log.warning("%s has answered %d of %d items.", rater, count, len(page))
    found = []
    for (rater, number), (answers, note, _) in sorted(answered.items()):
        showing = batch.pages[rater][number]
        if PREFERENCE in answers:
            first = float(not showing.is_swapped)
            answers = {PREFERENCE: {FIRST: first, SECOND: 1 - first, TIE: 0.5}[int(answers[PREFERENCE])]}
        found.append((batch.items[showing.item], rater, answers, note))
    # Each counts once the rest of its table has been read. Sooner, they would weigh too much.
    read = {batch.pages[rater][number].item for rater, number in answered}
    left = (one for at, one in enumerate(batch.items) if one.needs_reading and at not in read)
    unfinished = {(one.id, one.is_pair) for one in left if one.control is None}
    reached = {(item.id, item.is_pair) for item, *_ in found if item.control is None} - unfinished
    for item in (one for one in batch.items if not one.needs_reading):
        if not unfinished or (item.id, item.is_pair) in reached:
            found.append((item, UNREAD, _without_reading(batch, item), ""))
    languages = {row.id: row.language for rows in read_folder(folder).values() for row in rows}
    return [one for each in found for one in _ratings(batch, languages.get(each[0].id, ""), *each)]


def _answers(batch: RatingBatch, files: Sequence[Path]) -> dict[tuple[str, int], _Answered]:
    """By rater and place on the page. A rater may have saved several times, so long as the files agree."""
    found: dict[tuple[str, int], _Answered] = {}
    for path in files:
        for record in parse_delimited(read_text(path), str(path), batch.columns[:-1], remedy=_REMEDY):
            key = _place_of(record, batch)
            if not (answers := _checked(record, batch, batch.items[batch.pages[key[0]][key[1]].item])):
                continue
            before = found.get(key, _Answered({}, "", ""))
            if any(before.answers.get(name, value) != value for name, value in answers.items()):
                raise InputError(
                    f"{record.place} and {before.place} give different answers of {key[0]} to item "
                    f"{key[1] + 1}. Remove the older file."
                )
            found[key] = _Answered(
                before.answers | answers, text_in(record, "note") or before.note, record.place
            )
    return found


def _place_of(record: Record, batch: RatingBatch) -> tuple[str, int]:
    if text_in(record, "batch") != batch.code:
        raise record.error(
            "batch", f"is not {batch.code}, so the file is of other pages. Move it to their folder."
        )
    if (rater := text_in(record, "rater")) not in batch.pages:
        raise record.error("rater", f"is none of {', '.join(batch.pages)}. Put back the page's own name.")
    if (number := answer_in(record, "item") or 0) not in range(1, len(batch.pages[rater]) + 1):
        raise record.error("item", f"must be from 1 to {len(batch.pages[rater])}.")
    return rater, int(number) - 1


def _checked(record: Record, batch: RatingBatch, item: RatingItem) -> dict[str, float]:
    asked = {one.name: one for one in batch.questions_of(item)}
    answers = answers_in(record, [one.name for one in batch.questions])
    for name, value in answers.items():
        if name not in asked:
            raise record.error(name, "is not asked of this item. Leave it blank.")
        if value not in asked[name].answers:
            digits = ", ".join(map(str, sorted(asked[name].answers)))
            raise record.error(name, f"is {value:g}. It must be one of {digits}, or blank.")
    return answers


def _without_reading(batch: RatingBatch, item: RatingItem) -> dict[str, float]:
    if not item.is_pair:
        return {one.name: float(one.lowest) for one in batch.questions_of(item)}
    first, second = (bool(one.text) for one in item.texts)
    return {PREFERENCE: (1 + first - second) / 2}


def _ratings(
    batch: RatingBatch, language: str, item: RatingItem, rater: str, answers: dict[str, float], note: str
) -> Iterator[Rating]:
    own, *others = item.texts
    for system, generator in own.systems.items():
        yield Rating(
            id=item.id,
            language=language,
            system=system,
            generator=generator,
            text=own.text,
            other_system="".join(name for one in others for name in one.systems),
            other_text="".join(one.text for one in others),
            rater=rater,
            labelled_by=batch.labelled_by,
            answers=answers,
            control=item.control,
            note=note,
        )
