"""Describes a user's own tables, with the table grammar or with a fine-tuned model."""

import dataclasses
import logging
from collections.abc import Sequence
from typing import Any

from tatagen.errors import InputError, require
from tatagen.files import PathLike
from tatagen.grammar.table import Choices, Describer, Sentence, Trace, load_wording
from tatagen.grammar.table.series import Reading
from tatagen.report.page import Section, Span, Text, render_page
from tatagen.tables import LANGUAGES, MAX_TABLE_CELLS, Example, Fit, Link, Prediction, Table, link_numbers
from tatagen.tables.user_tables import TableSource, read_tables

_log = logging.getLogger(__name__)
_MOST_WARNINGS = 10


@dataclasses.dataclass(frozen=True, kw_only=True)
class Description:
    """What was said about one table.

    Attributes:
        example: The table, as it was read. Cells are counted in its grid.
        language: The code of the language that was asked for.
        sentences: Each with its numbers traced. A model's whole text counts as one.
        generator: `grammar` or `model`.
        reason: Why there is no sentence, if there is none, and what to do about it.
        blueprint: The plan that a model wrote, if any.
        stop: Why a model stopped writing.
    """

    example: Example
    language: str
    sentences: tuple[Sentence, ...]
    generator: str
    reason: str = ""
    blueprint: str | None = None
    stop: str | None = None

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    def to_prediction(self) -> Prediction:
        return Prediction(
            id=self.example.id,
            text=self.text,
            blueprint=self.blueprint,
            cells=tuple(dict.fromkeys(cell for sentence in self.sentences for cell in sentence.cells)),
            stop=self.stop,
            generator=self.generator,
        )


def describe(
    source: TableSource,
    *,
    language: PathLike | None = None,
    sentences: int | None = None,
    model: PathLike | None = None,
    choices: PathLike | None = None,
    title: str | None = None,
    unit: str | None = None,
    **reading: Any,
) -> list[Description]:
    """A description of each table in a source, in order.

    Args:
        source: A path, `-` for standard input, a list of rows, a pandas DataFrame, or `Example`s.
        language: A language's code, or the path of a file of wordings. By default a row of TaTA is described
            in the language of its id, and any other table in English.
        sentences: How many the grammar writes, if the table has so much to say. By default, up to 3.
        model: A run folder, to write with in place of the grammar. Its text may be untrue.
        choices: A file that `train_describe` wrote, in place of the choices that ship with tatagen.
        title: The table's title, in place of any that the source has.
        unit: What its values measure, such as `Percent` or `kg`.
        **reading: `sheet`, `decimal` and the other options of `read_tables`.

    Raises:
        InputError: The source or a setting cannot be used.
    """
    is_count = sentences is None or (isinstance(sentences, int) and 1 <= sentences <= MAX_TABLE_CELLS)
    require(is_count, "sentences", sentences, f"a whole number from 1 to {MAX_TABLE_CELLS}")
    if model is not None and (sentences not in (None, 1) or choices is not None):
        raise InputError(
            "A model writes one text in its own way. Leave out --sentences and --choices, or --model."
        )
    wording = None if language is None else load_wording(language)
    learnt = Choices.load(choices)
    if isinstance(source, Sequence) and source and all(isinstance(row, Example) for row in source):
        examples = [_captioned(example, title, unit) for example in source if isinstance(example, Example)]
    else:
        examples = read_tables(source, title=title, unit=unit, **reading)
    if model is not None:
        return _by_model(examples, model, wording.language if wording else None)
    descriptions = []
    for example in examples:
        own = wording or load_wording(_language_of(example))
        describer = Describer(example.table, own, learnt)
        said = tuple(describer.describe(sentences))
        reason = "" if said else _why_silent(describer.reading)
        descriptions.append(
            Description(
                example=example, language=own.language, sentences=said, generator="grammar", reason=reason
            )
        )
    return descriptions


def descriptions_page(descriptions: Sequence[Description]) -> str:
    """One self-contained HTML page, on which each number points at its cell."""
    return render_page([Section(found.example, _texts(found)) for found in descriptions])


def _texts(description: Description) -> list[Text]:
    if not description.sentences:
        return [Text("", description.language, note=f"Nothing to say: {description.reason}")]
    note = "Written by a model. Check it against the table." if description.generator == "model" else ""
    return [
        Text(sentence.text, description.language, [_span(number) for number in sentence.numbers], note)
        for sentence in description.sentences
    ]


def _span(number: Trace) -> Span:
    doubt = "stands with another row's or column's label" if number.has_wrong_label else ""
    return Span(number.start, number.end, number.cells, in_title=number.source == "title", doubt=doubt)


def _captioned(example: Example, title: str | None, unit: str | None) -> Example:
    table = example.table
    table = Table(
        title=table.title if title is None else title,
        unit=table.unit if unit is None else unit,
        grid=table.grid,
    )
    return dataclasses.replace(example, table=table)


def _language_of(example: Example) -> str:
    return example.language if example.language in LANGUAGES else "en"


def _why_silent(reading: Reading) -> str:
    if any(value.amount is not None for value in reading.at.values()):
        return (
            "its numbers have no labels that tell them apart. Give each row and column a header of its own."
        )
    return "it has no numbers beside its headers, years and identifiers. Add a column of numbers."


def _by_model(examples: Sequence[Example], model: PathLike, language: str | None) -> list[Description]:
    # Imported here, so that the grammar does not wait for JAX.
    from tatagen.workflows.prediction import infer

    if language and any(example.language != language for example in examples):
        _log.warning(
            "A model writes in the language of its table, so --lang only says how to read its numbers."
        )
    predictions = infer(overrides={"CHECKPOINT_PATH": str(model)}, tables=examples) if examples else []
    descriptions, warnings = [], []
    for example, prediction in zip(examples, predictions, strict=True):
        text = prediction.text
        links = link_numbers(text, example.table, language or example.language)
        warnings += _doubts(example.id, links)
        descriptions.append(
            Description(
                example=example,
                language=language or _language_of(example),
                sentences=(Sentence(text=text, numbers=tuple(map(_trace, links))),) if text.strip() else (),
                generator="model",
                reason=""
                if text.strip()
                else "the model wrote no text. Leave out --model to use the grammar.",
                blueprint=prediction.blueprint,
                stop=prediction.stop,
            )
        )
    for warning in warnings[:_MOST_WARNINGS]:
        _log.warning("%s", warning)
    if len(warnings) > _MOST_WARNINGS:
        _log.warning(
            "There are %d more such warnings. --format html marks them all.", len(warnings) - _MOST_WARNINGS
        )
    return descriptions


def _trace(link: Link) -> Trace:
    return Trace(
        start=link.number.start,
        end=link.number.end,
        source=link.source,
        cells=(link.cell,) if link.cell else link.operands,
        has_wrong_label=link.fit is Fit.WRONG,
    )


def _doubts(name: str, links: Sequence[Link]) -> list[str]:
    faults = {
        "the table does not support": [link for link in links if link.source is None],
        "the model gave another row's or column's label to": [
            link for link in links if link.fit is Fit.WRONG
        ],
    }
    return [
        f"{name}: {fault} {', '.join(dict.fromkeys(link.number.text for link in found))}."
        for fault, found in faults.items()
        if found
    ]
