"""A report's scores: the paper's Tables 2 to 4, the paired tests, and the sweep of Figure 4."""

import collections
import dataclasses
from collections.abc import Iterator, Mapping, Sequence

from tatagen.errors import InputError
from tatagen.metrics import Metric, Resampling
from tatagen.metrics.held_out import PUBLISHED_STATA_NOTE
from tatagen.metrics.measuring import Sample, measure_all, notes_on
from tatagen.metrics.seeds import Estimate, compare_seeds, estimate
from tatagen.metrics.significance import Difference
from tatagen.report import published
from tatagen.report.parts import ABSENT, Listing, Part, ReportCell
from tatagen.report.plots import Point, sweep_plot
from tatagen.report.published import Published
from tatagen.study.reports.sources import System, SystemGroup
from tatagen.tables import LANGUAGES

METRIC_TITLES = {
    **{"chrf": "chrF", "bleu": "BLEU", "parent": "PARENT", "stata": "StATA", "factkb": "FactKB"},
    **{"bertscore": "BERTScore", "stata_probability": "StATA probability"},
}
_SMALLEST_P = 0.001
_OF_PUBLISHED_STATA = f"† {PUBLISHED_STATA_NOTE}"


def metric_title(name: str) -> str:
    return METRIC_TITLES.get(name, name.replace("_", " ").capitalize())


def estimate_entry(found: Estimate) -> ReportCell:
    return ReportCell(
        f"{found.mean:.3f}", "{:.3f} to {:.3f}".format(*found.interval) if found.interval else ""
    )


def published_entries(row: Published, columns: Sequence[str]) -> list[ReportCell]:
    return [
        ReportCell(row.scores[name] + "†" * (name == "stata")) if name in row.scores else ABSENT
        for name in columns
    ]


class GroupScores:
    """The scores of one group's systems, with each text measured once."""

    def __init__(self, group: SystemGroup, metrics: Mapping[str, Metric], resampling: Resampling) -> None:
        self._group, self._resampling = group, resampling
        self._metrics = {name: one for name, one in metrics.items() if any(map(one.covers, group.examples))}
        self._notes = notes_on(metrics, group.examples)
        owners = [system.name for system in group.systems for _ in system.seeds]
        texts = [[one.text for one in seed.predictions] for system in group.systems for seed in system.seeds]
        self._samples: dict[tuple[str, str | None, str], list[Sample]] = collections.defaultdict(list)
        for language, measured in measure_all(self._metrics, group.examples, texts).items():
            for name, samples in measured.items():
                for owner, sample in zip(owners, samples, strict=True):
                    self._samples[owner, language, name].append(sample)

    def parts(self, baseline: str | None) -> Iterator[Part]:
        """The tables and plots of scores. Each has the learned metrics' notes, as it may be printed alone."""
        notes = [f"* {metric_title(name)}: {note}" for name, note in self._notes.items()]
        for part in self._parts(baseline):
            yield dataclasses.replace(part, note=" ".join(filter(None, [part.note, *notes])))

    def _title(self, name: str) -> str:
        return metric_title(name) + "*" * (name in self._notes)

    def _parts(self, baseline: str | None) -> Iterator[Part]:
        group, systems = self._group, self._group.main_systems
        yield self._overall()
        if any(len(system.seeds) > 1 for system in systems):
            yield self._seeds()
        if pairs := [
            (base, one) for one in systems if (base := _baseline(systems, one, baseline)) is not one
        ]:
            yield self._tests(pairs)
        if len(group.languages) > 1:
            yield self._by_language()
        yield from self._sweeps()

    def _overall(self) -> Listing:
        group, is_english = self._group, self._group.languages == ["en"]
        theirs = (
            [] if group.published_split != "test" else published.TABLE_2 if is_english else published.TABLE_3
        )
        names = self._columns(theirs)
        rows = [
            [ReportCell(x.name), ReportCell(str(len(x.seeds))), *self._entries(x, None, names)]
            for x in group.main_systems
        ]
        rows += [[ReportCell(row.system), ABSENT, *published_entries(row, names)] for row in theirs]
        note = f"{len(group.examples)} tables. Each score is the mean of the seeds, with its 95% interval."
        for name, metric in self._metrics.items():
            if metric.language and len(group.languages) > 1:
                note += f" {metric_title(name)} is of the {LANGUAGES[metric.language]} tables only."
        if theirs:
            note += (
                f" The published rows are Haussmann's Table {2 if is_english else 3}, from TaTA's test "
                f"tables, with the settings of --paper. {_OF_PUBLISHED_STATA}"
            )
        header = ["System", "Seeds", *map(self._title, names)]
        return Listing(title=f"{group.title}: scores", header=header, rows=rows, note=note)

    def _seeds(self) -> Listing:
        def each(system: System, name: str) -> ReportCell:
            samples, metric = self._samples[system.name, None, name], self._metrics[name]
            return ReportCell(", ".join(f"{metric.score(sample.counts):.3f}" for sample in samples))

        systems = (system for system in self._group.main_systems if len(system.seeds) > 1)
        return Listing(
            title=f"{self._group.title}: each seed",
            header=["System", *map(self._title, self._metrics)],
            rows=[[ReportCell(one.name), *(each(one, name) for name in self._metrics)] for one in systems],
        )

    def _tests(self, pairs: Sequence[tuple[System, System]]) -> Listing:
        def test(a: System, b: System, name: str) -> ReportCell:
            first, second = (self._samples[system.name, None, name] for system in (a, b))
            return _difference_entry(compare_seeds(self._metrics[name], first, second, self._resampling))

        return Listing(
            title=f"{self._group.title}: paired tests",
            header=["System", "Against", *map(self._title, self._metrics)],
            rows=[
                [ReportCell(b.name), ReportCell(a.name), *(test(a, b, name) for name in self._metrics)]
                for a, b in pairs
            ],
            labels=2,
            note="The difference, its 95% interval and its two-sided p, not corrected for the number of "
            "tests. A model with one seed is taken to have no noise between seeds.",
        )

    def _by_language(self) -> Listing:
        group = self._group
        theirs = published.TABLE_4 if group.published_split == "test" else {}
        names, rows = self._columns(theirs.get("en", [])), []
        for code in group.languages:
            language = ReportCell(LANGUAGES.get(code, "Other"))
            rows += [
                [language, ReportCell(one.name), *self._entries(one, code, names)]
                for one in group.main_systems
            ]
            rows += [
                [language, ReportCell(row.system), *published_entries(row, names)]
                for row in theirs.get(code, [])
            ]
        return Listing(
            title=f"{group.title}: by language",
            header=["Language", "System", *map(self._title, names)],
            rows=rows,
            labels=2,
            note=f"The published rows are Haussmann's Table 4. {_OF_PUBLISHED_STATA}" if theirs else "",
        )

    def _sweeps(self) -> Iterator[Part]:
        systems, names = self._group.systems, list(self._metrics)
        for base in (system for system in systems if not system.variant):
            own = [one for one in systems if one.variant and one.name.startswith(f"{base.name}, ")]
            for macro in dict.fromkeys(macro for one in own for macro in one.variant):
                values = [
                    (one.cell.macros[macro], one)
                    for one in (base, *own)
                    if one.cell and (one is base or macro in one.variant)
                ]
                if all(isinstance(value, int | float) for value, _ in values):
                    values.sort(key=lambda pair: pair[0])
                found = {
                    str(value): [self._estimate(system, None, name) for name in names]
                    for value, system in values
                }
                title = f"{self._group.title}: {base.name}, by {macro}"
                rows = [[ReportCell(value), *map(estimate_entry, row)] for value, row in found.items()]
                yield Listing(title=title, header=[macro, *map(self._title, names)], rows=rows)
                points = {
                    self._title(name): [Point(x, row[n].mean, row[n].interval) for x, row in found.items()]
                    for n, name in enumerate(names)
                }
                note = "In Haussmann's Figure 4 every metric rises up to 1.4, and then falls."
                yield sweep_plot(f"{title}, plotted", macro, points, note * (macro == "REPETITION_PENALTY"))

    def _columns(self, theirs: Sequence[Published]) -> list[str]:
        return list(dict.fromkeys([*self._metrics, *(name for row in theirs for name in row.scores)]))

    def _entries(self, system: System, language: str | None, names: Sequence[str]) -> list[ReportCell]:
        return [
            estimate_entry(self._estimate(system, language, name))
            if (system.name, language, name) in self._samples
            else ABSENT
            for name in names
        ]

    def _estimate(self, system: System, language: str | None, name: str) -> Estimate:
        return estimate(self._metrics[name], self._samples[system.name, language, name], self._resampling)


def check_baseline(groups: Sequence[SystemGroup], name: str | None) -> None:
    """Refuses a baseline that is not the name of any system or set-up."""
    systems = [system for group in groups for system in group.main_systems]
    if name is not None and not any(_is_called(system, name) for system in systems):
        names = "; ".join(dict.fromkeys(system.name for system in systems))
        raise InputError(f"No system is called {name!r}. Choose from: {names}.")


def _is_called(system: System, name: str) -> bool:
    return name in (system.name, system.cell and system.cell.setup)


def _baseline(systems: Sequence[System], system: System, name: str | None) -> System:
    """The system of this name, or else vanilla, or else the first; of `system`'s size if possible."""

    def rank(one: System) -> tuple[bool, ...]:
        is_vanilla = (one.cell.kind if one.cell else one.name) == "vanilla"
        size = system.cell and system.cell.size
        return (
            name is not None and _is_called(one, name),
            is_vanilla,
            bool(one.cell and size and one.cell.size == size),
        )

    return max(systems, key=rank)


def _difference_entry(found: Difference) -> ReportCell:
    def signed(value: float) -> str:
        return f"{value:+z.3f}".replace("-", "−")

    interval = "{} to {}; ".format(*map(signed, found.interval)) if found.interval else ""
    p = f"p < {_SMALLEST_P}" if found.p_value < _SMALLEST_P else f"p = {found.p_value:.3f}"
    return ReportCell(signed(found.difference), interval + p)
