"""What a report says of the outputs themselves: their failures, who wrote them, and some side by side."""

import collections
import statistics
from collections.abc import Iterator, Sequence

from tatagen.blueprints import is_cell_blueprint
from tatagen.errors import InputError
from tatagen.grammar.table.plans.planner import planner_for
from tatagen.llm.replies import NO_TEXT
from tatagen.metrics.failures import FAILURES, find_failures
from tatagen.report.page import Section, Text, spans_of
from tatagen.report.parts import Listing, ReportCell
from tatagen.study.reports.sources import Seed, System, SystemGroup
from tatagen.tables import Example, Prediction, link_numbers


def output_parts(group: SystemGroup) -> Iterator[Listing]:
    def counts(seed: Seed) -> collections.Counter[str]:
        pairs = zip(seed.predictions, group.examples, strict=True)
        return collections.Counter(name for pair in pairs for name in find_failures(*pair))

    note = f"Of {len(group.examples)} outputs, as the mean of the seeds."
    yield Listing(
        title=f"{group.title}: failures",
        header=["System", *FAILURES.values()],
        rows=[
            _row(system, list(map(counts, system.seeds)), list(FAILURES))
            for system in group.systems
            if system.variant or system in group.main_systems
        ],
        note=f"{note} They are found by rule, and an output may show several.",
    )
    if silent := [one for one in group.main_systems if any(map(_stops, one.seeds))]:
        yield Listing(
            title=f"{group.title}: replies with no text",
            header=["System", *(words.capitalize() for words in NO_TEXT.values())],
            rows=[_row(one, list(map(_stops, one.seeds)), list(NO_TEXT)) for one in silent],
            note=f"{note} Each is scored as an empty text.",
        )
    if systems := list(filter(_has_the_grammars_help, group.main_systems)):
        writers = {"model": "The model's own words", "copy": "The grammar's words", "grammar": "The fallback"}
        yield Listing(
            title=f"{group.title}: who wrote",
            header=["System", *writers.values()],
            rows=[_row(one, [_writers(group, seed) for seed in one.seeds], list(writers)) for one in systems],
            note=f"{note} In the middle column the model wrote, word for word, a text that the grammar has "
            "for that plan.",
        )


def side_by_side(group: SystemGroup, count: int, *, is_alone: bool) -> list[Section]:
    """Tables evenly spread through the group, each with its first reference and each system's first seed."""
    total = len(group.examples)
    sections = []
    for index in sorted({step * total // min(count, total) for step in range(min(count, total))}):
        example = group.examples[index]
        texts = [_text(example, text, "Reference") for text in example.references[:1]]
        for system in group.main_systems:
            prediction = system.seeds[0].predictions[index]
            remark = _remark(system, prediction, example)
            texts.append(_text(example, prediction.text, remark if is_alone else f"{group.title}: {remark}"))
        sections.append(Section(example, texts))
    return sections


def _row(system: System, seeds: Sequence[collections.Counter[str]], keys: Sequence[str]) -> list[ReportCell]:
    means = (statistics.fmean(seed[key] for seed in seeds) for key in keys)
    return [ReportCell(system.name), *(ReportCell(f"{mean:.{len(seeds) > 1:d}f}") for mean in means)]


def _stops(seed: Seed) -> collections.Counter[str]:
    return collections.Counter(one.stop for one in seed.predictions if one.stop in NO_TEXT and not one.text)


def _has_the_grammars_help(system: System) -> bool:
    return any(one.blueprint and is_cell_blueprint(one.blueprint) for one in system.seeds[0].predictions)


def _writers(group: SystemGroup, seed: Seed) -> collections.Counter[str]:
    return collections.Counter(map(_writer, seed.predictions, group.examples))


def _writer(prediction: Prediction, example: Example) -> str:
    if prediction.generator == "grammar":
        return "grammar"
    planner = planner_for(example)
    try:
        plan = planner.from_text(prediction.blueprint or "")
    except InputError:
        return "model"
    return "copy" if planner.is_grammar_text(plan, prediction.text) else "model"


def _text(example: Example, text: str, note: str) -> Text:
    links = link_numbers(text, example.table, example.language) if example.has_table else []
    return Text(text, example.language, spans_of(links), note)


def _remark(system: System, prediction: Prediction, example: Example) -> str:
    failures = [FAILURES[name] for name in find_failures(prediction, example)]
    stood_in = ["The grammar stood in"] * bool(prediction.generator == "grammar" and prediction.blueprint)
    plan = [f"Plan: {prediction.blueprint}"] * bool(prediction.blueprint)
    return " · ".join([system.name, *stood_in, *failures, *plan])
