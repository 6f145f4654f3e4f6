"""A report's scores: the paper's Tables 2 to 4, the paired tests, and the cross-lingual matrices."""

import collections
import dataclasses
import statistics
from collections.abc import Iterator, Mapping, Sequence

from tatagen.errors import InputError
from tatagen.language.tags import language_name
from tatagen.metrics import Metric, Resampling
from tatagen.metrics.held_out import PUBLISHED_STATA_NOTE
from tatagen.metrics.measuring import Sample, measure_all, notes_on
from tatagen.metrics.seeds import Estimate, compare_seeds, estimate
from tatagen.metrics.significance import Difference
from tatagen.report import published
from tatagen.report.parts import ABSENT, Listing, Part, ReportCell
from tatagen.report.published import Published
from tatagen.study.reports.entries import estimate_entry, metric_title, published_entries
from tatagen.study.reports.sources import System, SystemGroup, languages_title
from tatagen.study.reports.sweeps import sweep_parts

_SMALLEST_P = 0.001
_OF_PUBLISHED_STATA = f"† {PUBLISHED_STATA_NOTE}"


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
        if any(system.cell and system.cell.test_languages for system in systems):
            yield from self._matrices()
        if len(group.languages) > 1:
            yield self._by_language()
        yield from sweep_parts(group, self._estimates)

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
                note += f" {metric_title(name)} is of the {language_name(metric.language)} tables only."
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
            "tests. A model with one seed is taken to have no noise between seeds. "
            "With few tables an interval is too narrow, so trust p where the two disagree.",
        )

    def _by_language(self) -> Listing:
        group = self._group
        theirs = published.TABLE_4 if group.published_split == "test" else {}
        names, rows = self._columns(theirs.get("en", [])), []
        for code in group.languages:
            language = ReportCell(languages_title([code]))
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

    def _matrices(self) -> Iterator[Listing]:
        """For each metric, the languages that were trained on against those that were tested on."""
        group = self._group
        for name, metric in self._metrics.items():
            rows = [
                [
                    ReportCell(one.model),
                    ReportCell(languages_title(one.cell.languages)) if one.cell.run else ABSENT,
                    *(self._mean(one, tag, name) for tag in group.languages),
                ]
                for one in group.main_systems
                if one.cell
            ]
            yield Listing(
                title=f"{group.title}: {metric_title(name)}, by training and test language",
                header=["System", "Trained on", *(languages_title([tag]) for tag in group.languages)],
                rows=rows,
                labels=2,
                note=f"Each column is a test language, and {'lower' if metric.lower_is_better else 'higher'} "
                "is better. Scores are comparable down a column, and not across languages.",
            )

    def _mean(self, system: System, language: str, name: str) -> ReportCell:
        if not (samples := self._samples.get((system.name, language, name))):
            return ABSENT
        return ReportCell(f"{statistics.fmean(self._metrics[name].score(x.counts) for x in samples):.3f}")

    def _estimates(self, system: System) -> dict[str, Estimate]:
        return {self._title(name): self._estimate(system, None, name) for name in self._metrics}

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
