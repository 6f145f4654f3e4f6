"""Which rows, or which columns, stand side by side, judged by their headings alone."""

import itertools
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from tatagen.language.label_marks import is_serial
from tatagen.language.label_words import LabelWords
from tatagen.language.times import Period, time_order
from tatagen.tables.observations import MEASURE, TOTAL, Heading, Headings


class Dimension(NamedTuple):
    """Rows or columns that are peers, and the lines of their totals. Times are in order, from the earliest.

    The other fields are those of a `Series`.
    """

    axis: int
    level: int | None
    lines: Sequence[int]
    totals: Sequence[int]
    is_timed: bool
    is_whole: bool


def dimensions_of(
    axis: int,
    headings: Headings,
    apart: Mapping[int, str],
    unranked: Collection[int],
    words: LabelWords,
    parents: Mapping[int, int],
) -> Iterator[Dimension]:
    """The dimensions of one axis. Subtotals are peers only of each other.

    Args:
        axis: `ROWS` or `COLUMNS`.
        headings: Its headings.
        apart: The population of each line that has its own.
        unranked: The lines whose peers are in doubt.
        words: The words by which labels are understood.
        parents: The line that each line is indented under.
    """
    found = list(
        _peers(axis, {line: one for line, one in headings.items() if not one.is_subtotal}, words, parents)
    )
    totals = [line for line, heading in headings.items() if heading.is_total]
    for tier in sorted({heading.tier for heading in headings.values()} - {0}):
        if len(subtotals := [line for line, heading in headings.items() if heading.tier == tier]) > 1:
            found.append(Dimension(axis, None, subtotals, totals, is_timed=False, is_whole=False))
    for one in found:
        is_whole = one.is_whole and not any(line in unranked for line in one.lines)
        yield from _by_population(one._replace(is_whole=is_whole), apart)


def _peers(
    axis: int, headings: Headings, words: LabelWords, parents: Mapping[int, int]
) -> Iterator[Dimension]:
    """The sets of lines whose paths differ at just one step."""
    paths = {line: heading.path for line, heading in headings.items() if heading.labels}
    if len(headings) > 1 and not any(heading.path for heading in headings.values()):
        yield Dimension(axis, None, list(headings), [], is_timed=False, is_whole=True)
    parts = {line: steps for line, steps in paths.items() if not headings[line].is_total}
    totals = {steps: line for line, steps in paths.items() if line not in parts}
    siblings: dict[tuple[int, tuple[str, ...]], list[int]] = {}
    sums: dict[tuple[int, tuple[str, ...]], list[int]] = {}
    for line, steps in paths.items():
        roles = [one.role for one in headings[line].steps]
        for level in (level for level, role in enumerate(roles) if role != MEASURE):
            # "World, 2020" is a total among countries, and a part among years.
            is_part = line in parts or (TOTAL in roles and roles[level] != TOTAL)
            (siblings if is_part else sums).setdefault(
                (level, steps[:level] + steps[level + 1 :]), []
            ).append(line)
    for (level, shared), lines in siblings.items():
        if len(lines) < 2:
            continue
        labels = [paths[line][level] for line in lines]
        periods = {line: period for line in lines if (period := _time_at(headings[line], level, words))}
        own = sums.get((level, shared), [])
        if len(above := {parents.get(line) for line in lines}) == 1 and not own:
            own = [line for line in above if line in headings and line is not None]
        if runs := list(_in_order(periods)) if 2 * len(periods) > len(lines) else []:
            yield from (
                Dimension(axis, level, run, own * (len(runs) == 1), is_timed=True, is_whole=True)
                for run in runs
            )
        elif level == len(shared) or len(set(labels)) == len(labels):
            # No words would limit a ranking to the second dose of each vaccine.
            are_doses = level < len(shared) and is_serial(shared[-1])
            is_whole = (bool(shared) and not are_doses) or len(lines) == len(parts) or bool(parents)
            yield Dimension(axis, level, lines, own, is_timed=False, is_whole=is_whole)
    is_crossed = any(one.role for line in itertools.islice(parts, 1) for one in headings[line].steps)
    if not parents and not is_crossed and _ranks_as_one(list(parts.values()), headings, words):
        grand = [line for steps, line in totals.items() if len(steps) == 1]
        yield Dimension(axis, None, list(parts), grand, is_timed=False, is_whole=True)


def _time_at(heading: Heading, level: int, words: LabelWords) -> Period | None:
    """A step's period, unless it only has a year in its name, as "2016 dollars" has."""
    period = heading.steps[level].period
    if not (period and period.rest):
        return period
    is_dated = any(one.period and one.period.year and not one.period.rest for one in heading.steps)
    return None if is_dated or words.matches("dollars", " ".join(period.rest)) else period


def _in_order(periods: Mapping[int, Period]) -> Iterator[list[int]]:
    """The lines of some times, from the earliest. A long run of years and one of their quarters are two."""
    runs: dict[tuple[str, int], list[int]] = {}
    for line, period in periods.items():
        runs.setdefault((period.part, period.cycle), []).append(line)
    for lines in runs.values() if max(map(len, runs.values())) > 2 else [list(periods)]:
        if len(lines) > 1 and (order := time_order([periods[line] for line in lines])):
            yield [lines[index] for index in order]


def _ranks_as_one(paths: Sequence[tuple[str, ...]], headings: Headings, words: LabelWords) -> bool:
    """Whether the lines under different parents are peers too, as shops in several regions are.

    "Residence" and "Wealth" divide the same people, so their lines are not.
    """
    if len({steps[:-1] for steps in paths}) < 2:
        return False
    has_sections = any(heading.section for heading in headings.values())
    are_unique = len({steps[-1] for steps in paths}) == len(paths)
    # A section's subtotal would seem to have been overlooked.
    has_subtotals = any(heading.is_total and heading.section for heading in headings.values())
    is_flat = (are_unique and not has_sections) or (len(set(map(len, paths))) > 1 and not has_subtotals)
    return is_flat and not any(words.found("dimensions", steps[0]) for steps in paths)


def _by_population(group: Dimension, apart: Mapping[int, str]) -> Iterator[Dimension]:
    """A dimension's parts that are percentages of the same whole. If there are several, none is ranked."""
    if not apart:
        yield group
        return
    parts: dict[str, list[int]] = {}
    for line in group.lines:
        parts.setdefault(apart.get(line, ""), []).append(line)
    totals: dict[str, list[int]] = {}
    for line in group.totals:
        totals.setdefault(apart.get(line, ""), []).append(line)
    for label, lines in parts.items():
        if len(lines) > 1:
            is_whole = group.is_whole and len(parts) == 1
            yield group._replace(lines=lines, totals=totals.get(label, []), is_whole=is_whole)
