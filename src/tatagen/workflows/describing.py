"""Describes a user's own tables, with the table grammar, a fine-tuned model or a large one."""

import dataclasses
import logging
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from tatagen.errors import InputError, require
from tatagen.facts.stories.focus import Focus, focus_on, names_like
from tatagen.files import PathLike
from tatagen.grammar.table import Choices, Describer, Sentence, load_wording
from tatagen.grammar.table.glossary import Glossary, load_glossary
from tatagen.grammar.table.wording import Wording
from tatagen.language.label_words import label_words
from tatagen.language.languages import file_language, require_file
from tatagen.llm.large_model import LargeModel
from tatagen.report.description_page import description_section
from tatagen.report.page import render_page
from tatagen.tables import MAX_TABLE_CELLS, UNKNOWN_LANGUAGE, Example, Prediction
from tatagen.tables.reading import Reading, address_of, reading_of
from tatagen.tables.table import summaries_of
from tatagen.tables.user_tables import TableSource, read_tables

if TYPE_CHECKING:
    from tatagen.grammar.table.plans import Plan, Planner

_log = logging.getLogger(__name__)


class _Asked(NamedTuple):
    blueprint: str | None
    cells: Sequence[Sequence[int] | str] | None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Description:
    """What was said about one table.

    Attributes:
        example: The table, as it was read. Cells are counted in its grid.
        language: The code of the language that was asked for.
        sentences: Each with its numbers traced. A model's text counts as one unless it was judged in parts.
        generator: `model` if a model wrote every sentence, and otherwise `grammar`. Each has its own, too.
        reason: Why there is no sentence, if there is none, and what to do about it.
        blueprint: The plan that was given or that a model wrote, if any. Several have a line each.
        stop: Why a model stopped writing.
        model_was_asked: Whether any sentence by the grammar stands in for a model's.
    """

    example: Example
    language: str
    sentences: tuple[Sentence, ...]
    generator: str
    reason: str = ""
    blueprint: str | None = None
    stop: str | None = None
    model_was_asked: bool = False

    @property
    def text(self) -> str:
        return " ".join(sentence.text for sentence in self.sentences)

    def to_prediction(self) -> Prediction:
        cells = tuple(dict.fromkeys(cell for sentence in self.sentences for cell in sentence.cells))
        writers = tuple(sentence.generator for sentence in self.sentences)
        return Prediction(
            id=self.example.id,
            text=self.text,
            blueprint=self.blueprint,
            cells=cells,
            at=tuple(address_of(self.example.table, cell) for cell in cells),
            stop=self.stop,
            generators=writers if len(set(writers)) > 1 else None,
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
    cells: Sequence[Sequence[int] | str] | None = None,
    blueprint: str | None = None,
    candidates: int | None = None,
    stata: PathLike | None = None,
    fallback: bool | None = None,
    about: str | None = None,
    glossary: PathLike | Mapping[str, str] | None = None,
    llm: LargeModel | None = None,
    **reading: Any,
) -> list[Description]:
    """A description of each table in a source, in order.

    Args:
        source: A path, `-` for standard input, a list of rows, a pandas DataFrame, or `Example`s.
        language: A language's tag, or the path of a file of wordings. By default a data set's row is
            described in its own language, and any other table in English.
        sentences: How many, if the table has so much to say. By default the grammar writes up to 3, and a
            model what `infer` gives.
        model: A run folder, to write with in place of the grammar. No contradicted sentence is kept.
        choices: A file that `train_describe` wrote, in place of the choices that ship with tatagen.
        title: The table's title, in place of any that the source has.
        unit: What its values measure, such as `Percent` or `kg`.
        cells: The values to state, each as its address or as [row, column] in the table's grid, from 0.
        blueprint: The plan to follow: of cells, or of questions and answers for a model that writes those.
        candidates: How many texts a model draws, to choose among. By default it draws one,
            and another only for a sentence that fails.
        stata: A StATA model to choose with, in place of `check`.
        fallback: Whether the grammar writes a sentence of which no draw passes, as it does by default.
        about: The row, column or section to speak of, by its label or by words of that.
        glossary: The user's own words for labels, titles and units: a mapping, or a file of two columns.
        llm: A large model, to word the grammar's facts. The grammar keeps each sentence that it fails.
        **reading: `sheet`, `decimal` and the other options of `read_tables`.

    Raises:
        InputError: The source or a setting cannot be used, or the grammar has no file for a row's language.
    """
    is_count = sentences is None or (isinstance(sentences, int) and 1 <= sentences <= MAX_TABLE_CELLS)
    require(is_count, "sentences", sentences, f"a whole number from 1 to {MAX_TABLE_CELLS}")
    asked = _Asked(blueprint, cells)
    if sum([blueprint is not None, cells is not None, (sentences or 1) > 1]) > 1:
        raise InputError("Each of --blueprint, --cells and --sentences chooses what is said. Give only one.")
    selection = _selection(candidates, stata, fallback)
    if llm and (model is not None or selection):
        raise InputError("--llm has its own selection. Leave out --model and its options, or --llm.")
    if model is None and selection:
        raise InputError("--candidates, --stata and --no-fallback choose among a model's texts. Add --model.")
    if model is not None and choices is not None:
        raise InputError("A model makes its own choices. Leave out --choices, or --model.")
    if about is not None and (model is not None or asked != (None, None)):
        raise InputError(
            "--about chooses the grammar's topic. With --model, --cells or --blueprint, leave it out."
        )
    if model is not None and glossary is not None:
        raise InputError("A model writes in its own words. Leave out --glossary, or --model.")
    terms = load_glossary(glossary)
    wording = None if language is None else load_wording(language)
    learnt = Choices.load(choices)
    if isinstance(source, Sequence) and source and all(isinstance(row, Example) for row in source):
        examples = [_captioned(example, title, unit) for example in source if isinstance(example, Example)]
    else:
        examples = read_tables(source, title=title, unit=unit, **reading)
    for example in examples if model is None and wording is None else ():
        remedy = "Or choose one of those, or a file of wordings, with --lang; or write with --model."
        require_file(example.language, example.id, "the grammar", remedy)
    if asked == (None, None) and about is None:  # A list of events is described by its sums.
        examples = [summaries_of(example)[0] for example in examples]
    if asked != (None, None) and len(examples) > 1:
        raise InputError(f"A plan is for one table, and there are {len(examples)}. Give one table.")
    if model is not None:
        code = wording.language if wording else None
        return _by_model(examples, model, code, selection, sentences, asked)
    topics = [_Topic(example, wording or load_wording(_language_of(example))) for example in examples]
    grammar = _Grammar(learnt, terms, sentences, asked)
    if about is not None:
        topics = _about(topics, about, terms)
    return _by_llm(topics, grammar, llm) if llm else list(map(grammar.describe, topics))


def descriptions_page(descriptions: Sequence[Description]) -> str:
    """One self-contained HTML page, on which each number points at its cell and at its mark in a chart."""
    return render_page([description_section(found) for found in descriptions])


def _selection(candidates: int | None, stata: PathLike | None, fallback: bool | None) -> dict[str, Any]:
    """The macros that these arguments set."""
    macros = {
        "NUM_CANDIDATES": candidates,
        "SELECTOR": stata and "stata",
        "SELECTOR_PATH": stata,
        "GRAMMAR_FALLBACK": fallback,
    }
    return {name: value for name, value in macros.items() if value is not None}


def _captioned(example: Example, title: str | None, unit: str | None) -> Example:
    given = {name: text for name, text in (("title", title), ("unit", unit)) if text is not None}
    if not given:
        return example
    return dataclasses.replace(example, table=dataclasses.replace(example.table, **given))  # type: ignore[arg-type]


def _language_of(example: Example) -> str:
    own = example.language
    return "en" if own == UNKNOWN_LANGUAGE else file_language(own) or own


def _why_silent(reading: Reading) -> str:
    if any(value.amount is not None for value in reading.at.values()):
        return (
            "its numbers have no labels that tell them apart. Give each row and column a header of its own."
        )
    return "it has no numbers beside its headers, years and identifiers. Add a column of numbers."


class _Topic(NamedTuple):
    """A table, its language, and any part of it to speak of. A `reason` says why nothing can be said."""

    example: Example
    wording: Wording
    focus: Focus | None = None
    reason: str = ""

    @property
    def blank(self) -> Description:
        language = self.wording.language
        return Description(
            example=self.example, language=language, sentences=(), generator="grammar", reason=self.reason
        )


@dataclasses.dataclass(frozen=True)
class _Grammar:
    choices: Choices
    glossary: Glossary
    count: int | None
    asked: _Asked

    def describe(self, topic: _Topic) -> Description:
        if topic.reason:
            return topic.blank
        if self.asked != (None, None):
            planner, (plan,) = self.plans(topic)
            return dataclasses.replace(topic.blank, sentences=(planner.say(plan),), blueprint=plan.text)
        describer = Describer(topic.example.table, topic.wording, self.choices, glossary=self.glossary)
        said = tuple(describer.describe(self.count, topic.focus))
        reason = "" if said else _why_silent(describer.reading)
        return dataclasses.replace(topic.blank, sentences=said, reason=reason)

    def plans(self, topic: _Topic) -> tuple["Planner", list["Plan"]]:
        """The plan that was asked for, or else one for each sentence."""
        # Imported here, so that a plain description does not wait for it.
        from tatagen.grammar.table.plans import Planner

        planner = Planner(topic.example.table, topic.wording, self.choices, glossary=self.glossary)
        if self.asked.blueprint is not None:
            return planner, [planner.from_text(self.asked.blueprint)]
        if self.asked.cells is not None:
            return planner, [planner.from_cells(self.asked.cells)]
        return planner, [] if topic.reason else planner.leading(self.count, topic.focus)


def _about(topics: Sequence[_Topic], name: str, glossary: Glossary) -> list[_Topic]:
    """Each table with the part that has a name. Of a list of events, the first summary that has it."""
    found, hints = [], list[str]()
    for example, wording, *_ in topics:
        for view in summaries_of(example):
            reading = reading_of(view.table, label_words(wording.file))
            if focus := focus_on(reading, name, wording.file.locale, glossary):
                found.append(_Topic(view, wording, focus))
                break
            hints += names_like(reading, name)
        else:
            found.append(_Topic(example, wording, reason=f"it has no label {name!r}."))
    if not any(one.focus for one in found):
        is_cut = any(one.example.table.layout and one.example.table.layout.excerpt for one in topics)
        remedy = "Only part of so long a file is read, so choose its rows with --where." if is_cut else ""
        labels = (
            f"Name one such as {' or '.join(map(repr, list(dict.fromkeys(hints))[:3]))}." if hints else ""
        )
        raise InputError(
            f"--about {name!r} names no row, column or section with values. {remedy or labels}".strip()
        )
    return found


def _by_llm(topics: Sequence[_Topic], grammar: _Grammar, llm: LargeModel) -> list[Description]:
    # Imported here, so that the grammar does not wait for the client.
    from tatagen.grammar.table.plans.plan import paragraph_of
    from tatagen.llm.service import Dialogue, converse
    from tatagen.llm.wording import Worded, report_wording, word_plan
    from tatagen.writing.tracing import traced

    def dialogue(topic: _Topic) -> Dialogue[tuple[Description, list[Worded]]]:
        planner, plans = grammar.plans(topic)
        if not plans:
            return grammar.describe(topic), []
        example, plan = topic.example.replace(language=topic.wording.language), paragraph_of(plans)
        worded = yield from word_plan(example, planner, plan)
        (sentences,) = traced([example], [[one.part for one in worded]])
        is_whole = all(one.generator == "model" for one in sentences)
        found = dataclasses.replace(topic.blank, blueprint=plan.text, model_was_asked=True)
        generator = "model" if is_whole else "grammar"
        return dataclasses.replace(found, sentences=tuple(sentences), generator=generator), worded

    results = converse(llm, map(dialogue, topics), len(topics), "Describing")
    report_wording(llm.name, [one for _, worded in results for one in worded])
    return [description for description, _ in results]


def _by_model(
    examples: Sequence[Example],
    model: PathLike,
    language: str | None,
    selection: Mapping[str, Any],
    count: int | None,
    asked: _Asked,
) -> list[Description]:
    # Imported here, so that the grammar does not wait for JAX.
    from tatagen.experiment.descriptions import write_about
    from tatagen.writing.tracing import traced

    if language and any(file_language(example.language) != language for example in examples):
        _log.warning(
            "A model writes in the language of its table, so --lang only says how to read and write numbers."
        )
    read = [example.replace(language=language or example.language) for example in examples]
    written = write_about(read, model, selection, count=count, **asked._asdict()) if examples else []
    found = [[one.prediction for one in texts] for texts in written]
    parts = [[part for one in texts for part in one.parts] for texts in written]
    return [
        Description(
            example=example,
            language=language or _language_of(example),
            sentences=tuple(sentences),
            generator="model" if all(one.generator == "model" for one in predictions) else "grammar",
            reason="" if sentences else "the model wrote no text. Leave out --model to use the grammar.",
            model_was_asked=True,
            blueprint=_joined([one.blueprint for one in predictions]),
            stop=max((one.stop for one in predictions if one.stop), key="length".__eq__, default=None),
        )
        for example, predictions, sentences in zip(examples, found, traced(read, parts), strict=True)
    ]


def _joined(blueprints: Sequence[str | None]) -> str | None:
    """One a line."""
    return None if blueprints[0] is None else "\n".join(filter(None, blueprints))
