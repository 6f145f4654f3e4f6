"""Judgements of descriptions, TaTA's or a user's, joined to their tables."""

import collections
import dataclasses
import functools
import hashlib
import logging
import statistics
from collections.abc import Iterable, Sequence
from pathlib import Path

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.storage.bucket import Place, place, size_and_time
from tatagen.storage.delimited import parse_delimited
from tatagen.storage.limits import MAX_FILE_BYTES
from tatagen.storage.records import Record
from tatagen.storage.text_files import decode_text, read_text, source_name
from tatagen.tables.datasets.folder import DataSet, open_data_set, read_folder
from tatagen.tables.datasets.judgements import (
    ATTRIBUTABLE,
    INTERPRETABLE,
    UNREAD,
    answer_in,
    answers_in,
    labeller_in,
    rater_in,
    text_in,
)
from tatagen.tables.ids import base_id
from tatagen.tables.table import Example
from tatagen.tables.user_tables import read_examples

_log = logging.getLogger(__name__)

ANNOTATIONS_FILE, RATINGS_FILE = "all_human_annotations.csv", "ratings.csv"
REFERENCE_SYSTEM = "reference"
_REMEDY = (
    f"Give a file like TaTA's {ANNOTATIONS_FILE}, with the columns attributable, interpretable, id, output."
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Annotation:
    """One person's judgement of one text.

    Attributes:
        example: The table that the text describes.
        text: What was judged.
        system: What wrote it, such as `mt5_xxl` or `reference`.
        understandable: Whether the text could be understood.
        label: Whether it was both understandable and attributable to the table.
        split: The file's `set` column: `dev` or `test`, the part of TaTA that holds the table.
        score: The answer to another question than the label's, such as one on a scale, if that was asked for.
        labelled_by: `people` or `model`.
    """

    example: Example
    text: str
    system: str = ""
    understandable: bool
    label: bool
    split: str = ""
    score: float | None = None
    labelled_by: str = "people"

    @property
    def value(self) -> float:
        return float(self.label) if self.score is None else self.score


def one_for_each_text(annotations: Iterable[Annotation]) -> list[Annotation]:
    """Each system's text about a table once, with the mean of its raters as its `score`."""
    texts = collections.defaultdict(list)
    for one in annotations:
        texts[one.example.id, one.system, one.text].append(one)
    return [
        dataclasses.replace(own[0], score=statistics.fmean(x.value for x in own)) for own in texts.values()
    ]


@dataclasses.dataclass(frozen=True)
class AnnotatedFolder:
    """A data folder's annotations, and the checksum of each file that they were read from."""

    annotations: tuple[Annotation, ...]
    checksums: dict[str, str]


def annotations_in(folder: PathLike) -> Place:
    """A data folder's file of judgements: TaTA's if it has that, and otherwise its ratings."""
    tata = place(folder) / ANNOTATIONS_FILE
    return tata if tata.is_file() else place(folder) / RATINGS_FILE


def read_annotated_folder(folder: str) -> AnnotatedFolder:
    """The annotations in a data folder, which may be in a bucket. The same files are parsed only once."""
    data, path = open_data_set(folder), annotations_in(folder)
    if not path.is_file() or size_and_time(path)[0] > MAX_FILE_BYTES:
        raise InputError(
            f"{folder} has no {ANNOTATIONS_FILE} or {RATINGS_FILE} of at most {MAX_FILE_BYTES:,} bytes, "
            "and StATA learns from that file. `tatagen data download` fetches the first, and "
            "`tatagen ratings score` writes the second."
        )
    return _annotated(data, path.name, path.read_bytes())


@functools.lru_cache(maxsize=1)
def _annotated(data: DataSet, name: str, content: bytes) -> AnnotatedFolder:
    source = f"{data.folder.rstrip('/')}/{name}"
    examples = [example for split in data.splits.values() for example in split]
    annotations = parse_annotations(decode_text(content, source), source, examples)
    return AnnotatedFolder(tuple(annotations), data.checksums | {name: hashlib.sha256(content).hexdigest()})


def read_annotations(
    path: PathLike, tables: Sequence[PathLike] = (), question: str | None = None
) -> list[Annotation]:
    """The usable judgements in a file. Each table comes from `tables`, or else from beside those or it.

    With a `question`, each has that column's number as its `score`. Otherwise labels must be yes or no.
    """
    text, source = read_text(path), source_name(path)
    examples = [example for file in tables for example in read_examples(file)]
    given = {base_id(example.id) for example in examples}
    rows = _records(text, source, question)
    if not given or any(base_id(_id_of(row)) not in given for row in rows):
        for folder in dict.fromkeys(Path(file).parent for file in (path, *tables)):
            try:
                beside = [example for split in read_folder(folder).values() for example in split]
            except InputError as error:
                if not tables:
                    raise InputError(f"The tables for {source} were sought beside it, but {error}") from None
            else:
                examples += [example for example in beside if base_id(example.id) not in given]
                given = {base_id(example.id) for example in examples}
    return parse_annotations(text, source, examples, question)


def parse_annotations(
    text: str, source: str, examples: Iterable[Example], question: str | None = None
) -> list[Annotation]:
    """Leaves out, with a count, rows that have no label and rows whose id names several tables."""
    named: dict[str, set[Example]] = collections.defaultdict(set)
    for example in examples:
        named[base_id(example.id)].add(example)
        named[example.id].add(example)
    kept, unlabelled, ambiguous = [], 0, 0
    for record in _records(text, source, question):
        answers, name = _answers(record, question), _id_of(record)
        if name not in named:
            raise record.error("id", f"is {name}, which names no table. Give the file that holds that table.")
        # Our own files have the ids that tell repeated ones apart.
        tables = [one for one in named[name] if one.id == name or "labelled_by" not in record.fields]
        if (question or ATTRIBUTABLE) not in answers:
            unlabelled += 1
        elif len(tables) != 1:
            ambiguous += 1
        else:
            kept.append(
                Annotation(
                    example=tables[0],
                    text=text_in(record, "output"),
                    system=text_in(record, "model"),
                    understandable=bool(answers.get(INTERPRETABLE, 1)),
                    label=bool(answers.get(ATTRIBUTABLE)),
                    split=record.text("set").strip().lower(),
                    score=answers[question] if question else None,
                    labelled_by=labeller_in(record),
                )
            )
    left_out = f"{unlabelled} without a label, and {ambiguous} whose id names more than one table"
    if not kept:
        raise InputError(f"{source} has no usable row: it has {left_out}.")
    if unlabelled or ambiguous:
        _log.info("%s: using %d annotations. Left out %s.", source, len(kept), left_out)
    return kept


def _records(text: str, source: str, question: str | None) -> list[Record]:
    """The rows on which somebody judged one text. One that several systems wrote is kept for the first."""
    asked, kept = question or ATTRIBUTABLE, dict[object, Record]()
    remedy = f"{_REMEDY} meta-eval takes any other column of numbers as its --question."
    for number, record in enumerate(parse_delimited(text, source, (asked, "id", "output"), remedy=remedy)):
        rater = rater_in(record)
        if rater != UNREAD and not (text_in(record, "other_model") or text_in(record, "control")):
            kept.setdefault((_id_of(record), text_in(record, "output"), rater) if rater else number, record)
    return list(kept.values())


def _id_of(record: Record) -> str:
    return text_in(record, "id") if "labelled_by" in record.fields else record.identifier("id")


def _answers(record: Record, question: str | None) -> dict[str, float]:
    """A row's answers, of which TaTA's two are yes or no unless a `question` is named."""
    usual = [name for name in (INTERPRETABLE, ATTRIBUTABLE) if name in record.fields]
    for name in () if question else usual:
        if (value := answer_in(record, name)) not in (0, 1, None):
            raise record.error(
                name,
                f"is {value:g}. It must be 1, 0, or blank for no judgement. Only meta-eval takes a scale.",
            )
    answers = answers_in(record, [*usual, *filter(None, [question])])
    if INTERPRETABLE in usual and INTERPRETABLE not in answers and (question or ATTRIBUTABLE) == ATTRIBUTABLE:
        return {}
    return answers
