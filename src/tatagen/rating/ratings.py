"""Ratings with their systems' names, and the file that holds them. It extends TaTA's file of annotations."""

import csv
import dataclasses
import io
from collections.abc import Mapping, Sequence

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.language.tags import canonical_tag
from tatagen.rating.questions import USUAL_QUESTIONS
from tatagen.storage.delimited import parse_delimited
from tatagen.storage.records import Record
from tatagen.storage.text_files import read_text, source_name
from tatagen.tables.datasets.judgements import (
    DESCRIPTIVE_COLUMNS,
    PREFERENCE,
    answer_in,
    answers_in,
    as_text_cell,
    labeller_in,
    rater_in,
    text_in,
)
from tatagen.tables.ids import language_of

_REMEDY = "Give the folder that `tatagen ratings pages` wrote, or a file like its ratings.csv."
_FIELDS = {
    **{"id": "id", "language": "language", "model": "system", "generator": "generator", "output": "text"},
    **{"other_model": "other_system", "other_output": "other_text", "rater": "rater"},
    **{"labelled_by": "labelled_by", "note": "note"},
}


@dataclasses.dataclass(frozen=True, kw_only=True)
class Rating:
    """One rater's answers about one system's text, or about a pair.

    Attributes:
        answers: By question. A `preference` is 1 for `system`, 0 for `other_system`, and 0.5 for neither.
        labelled_by: `people` or `model`.
        control: The label that the text already had, if it was shown to test the rater.
    """

    id: str
    language: str
    system: str
    generator: str = ""
    text: str
    other_system: str = ""
    other_text: str = ""
    rater: str
    labelled_by: str
    answers: Mapping[str, float]
    control: bool | None = None
    note: str = ""


def format_ratings(ratings: Sequence[Rating], questions: Sequence[str]) -> str:
    """CSV, with the mark that tells a spreadsheet its encoding."""
    names = [name for name in _FIELDS if name != "note"]
    writer = csv.DictWriter(
        text := io.StringIO(), [*names, "control", *questions, "note"], lineterminator="\n"
    )
    writer.writeheader()
    for one in ratings:
        numbers = {**one.answers, **({} if one.control is None else {"control": one.control})}
        texts = {column: as_text_cell(getattr(one, field)) for column, field in _FIELDS.items()}
        writer.writerow(texts | {name: f"{value:g}" for name, value in numbers.items()})
    return f"\ufeff{text.getvalue()}"


def read_ratings(path: PathLike) -> list[Rating]:
    """The ratings in a file. Each column of numbers, beside those that describe a row, is a question."""
    records = parse_delimited(read_text(path), source_name(path), ("model", "id"), remedy=_REMEDY)
    columns = (name for name in records[0].fields if name and name not in DESCRIPTIVE_COLUMNS)
    questions = [name for name in columns if _is_of_numbers(records, name)]
    if not questions:
        raise InputError(f"{source_name(path)} has no column of answers. {_REMEDY}")
    ratings: dict[object, Rating] = {}
    for number, record in enumerate(records):
        one = _rating(record, questions)
        key = (
            (one.rater, one.id, one.system, one.text, one.other_system, one.control) if one.rater else number
        )
        if ratings.setdefault(key, one).answers != one.answers:
            raise InputError(
                f"{record.place}: {one.rater} has rated this text otherwise above. Remove one row."
            )
    return list(ratings.values())


def _is_of_numbers(records: Sequence[Record], column: str) -> bool:
    """Whether most of its cells that are filled hold an answer. Any other is then a slip, and is refused."""
    balance = 0
    for record in records:
        try:
            balance += answer_in(record, column) is not None
        except InputError:
            balance -= 1
    is_the_raters = all(rater_in(record) == text_in(record, column) for record in records)
    return balance > 0 and not is_the_raters


def _rating(record: Record, questions: list[str]) -> Rating:
    texts = {field: text_in(record, column) for column, field in _FIELDS.items()}
    texts |= {"rater": rater_in(record), "labelled_by": labeller_in(record)}
    texts["language"] = canonical_tag(texts["language"]) or language_of(texts["id"])
    answers, control = answers_in(record, questions), answer_in(record, "control")
    for name in (name for name in USUAL_QUESTIONS if answers.get(name, 0) not in (0, 1)):
        raise record.error(name, "must be 1 or 0. Give the column of a scale another name.")
    if PREFERENCE in answers and not (texts["other_system"] and 0 <= answers[PREFERENCE] <= 1):
        raise record.error(
            PREFERENCE, "must be 1 for model, 0 for other_model or 0.5, and name both systems."
        )
    return Rating(**texts, answers=answers, control=None if control is None else bool(control))
