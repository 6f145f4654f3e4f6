"""A report's analysis of QA blueprints: the paper's Tables 5 and 6."""

from collections.abc import Iterator, Sequence

from tatagen.blueprints import is_cell_blueprint, read_blueprints
from tatagen.blueprints.files import KINDS
from tatagen.metrics import Resampling
from tatagen.metrics.bleu import Bleu
from tatagen.metrics.blueprint_analysis import (
    Planned,
    comparisons,
    planned_entries,
    planned_outputs,
    with_gold,
)
from tatagen.metrics.chrf import Chrf
from tatagen.metrics.measuring import Sample
from tatagen.metrics.seeds import estimate
from tatagen.report import published
from tatagen.report.parts import ABSENT, Listing, ReportCell
from tatagen.study.reports.entries import estimate_entry, published_entries
from tatagen.study.reports.sources import System, SystemGroup

_LINKS = {"input_to_blueprint": "Input → blueprint", "blueprint_to_text": "Blueprint → text"}
_SETTINGS = (
    "Of each two, the first is scored against the second, under the published settings of chrF and BLEU."
)


def blueprint_parts(groups: Sequence[SystemGroup], resampling: Resampling) -> Iterator[Listing]:
    against_gold, links, data, splits = [], [], {}, set()
    for group in groups:
        for system in filter(_plans_in_questions, group.main_systems):
            splits.add(group.published_split)
            name, cell = ReportCell(f"{group.title}: {system.name}"), system.cell
            seeds = [
                planned_outputs(zip(group.examples, one.predictions, strict=True)) for one in system.seeds
            ]
            links.append([name, *(entry for link in _LINKS for entry in _entries(seeds, link, resampling))])
            if cell and cell.training_blueprints:
                data[cell.training_blueprints, cell.languages] = (
                    f"Training data: {cell.kind}, {cell.languages_name}"
                )
            if cell and cell.gold_blueprints and cell.test_set == "validation":
                gold = read_blueprints(cell.gold_blueprints).entries
                seeds = [with_gold(items, gold) for items in seeds]
                against_gold.append([name, *_entries(seeds, "blueprint_to_gold", resampling)])
    if against_gold:
        theirs = (
            _published(published.TABLE_5, ["chrf", "bleu"]) if "validation" in splits and all(splits) else []
        )
        yield Listing(
            title="Predicted against gold blueprints",
            header=["System", "chrF", "BLEU"],
            rows=against_gold + theirs,
            note=_SETTINGS + " The published rows are Haussmann's Table 5, on TaTA." * bool(theirs),
        )
    for (path, languages), title in data.items():
        items = planned_entries(one for one in read_blueprints(path).entries if one.language in languages)
        links.append(
            [ReportCell(title), *(entry for link in _LINKS for entry in _entries([items], link, resampling))]
        )
    if links:
        columns = [f"{link}/{metric}" for link in _LINKS for metric in ("chrf", "bleu")]
        theirs = _published(published.TABLE_6, columns) if splits and all(splits) else []
        yield Listing(
            title="Inputs, blueprints and texts",
            header=[
                "Blueprints",
                *(f"{link}, {metric}" for link in _LINKS.values() for metric in ("chrF", "BLEU")),
            ],
            rows=links + theirs,
            note=_SETTINGS + " The published rows are Haussmann's Table 6, on TaTA." * bool(theirs),
        )


def _published(rows: Sequence[published.Published], columns: Sequence[str]) -> list[list[ReportCell]]:
    return [[ReportCell(row.system), *published_entries(row, columns)] for row in rows]


def _plans_in_questions(system: System) -> bool:
    if system.cell:
        return system.cell.kind in KINDS
    written = (one for one in system.seeds[0].predictions if one.generator != "grammar")
    plans = [one.blueprint for one in written if one.blueprint]
    return sum(map(is_cell_blueprint, plans)) < len(plans) / 2  # Some of a model's plans may be malformed.


def _entries(seeds: Sequence[Sequence[Planned]], link: str, resampling: Resampling) -> list[ReportCell]:
    """chrF and BLEU, over the seeds that wrote anything to compare."""
    compared = [found for items in seeds if (found := comparisons(items)[link])]
    entries = []
    for metric in (Chrf(paper=True), Bleu(paper=True)):
        columns = (list(zip(*found, strict=True)) for found in compared)
        samples = [Sample(ids, metric.statistics(texts, others)) for ids, texts, others in columns]
        entries.append(estimate_entry(estimate(metric, samples, resampling)) if samples else ABSENT)
    return entries
