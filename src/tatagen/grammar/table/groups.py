"""Which rows, or which columns, stand side by side, judged by their headings alone."""

from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from tatagen.grammar.table.label_marks import is_serial
from tatagen.grammar.table.label_words import LabelWords
from tatagen.grammar.table.outline import path
from tatagen.grammar.table.periods import read_period, time_order
from tatagen.tables.headings import Heading


class Group(NamedTuple):
    """Lines that are peers, and the lines of their totals. The other fields are those of a `Series`."""

    level: int | None
    lines: Sequence[int]
    totals: Sequence[int]
    is_timed: bool
    is_whole: bool


def groups_of(headings: Mapping[int, Heading], words: LabelWords) -> Iterator[Group]:
    """The sets of lines whose paths differ at just one step."""
    paths = {line: path(heading) for line, heading in headings.items() if heading.labels}
    if len(headings) > 1 and not any(map(path, headings.values())):
        yield Group(None, list(headings), [], is_timed=False, is_whole=True)
    parts = {line: steps for line, steps in paths.items() if not headings[line].is_total}
    totals = {steps: line for line, steps in paths.items() if line not in parts}
    siblings: dict[tuple[int, tuple[str, ...]], list[int]] = {}
    sums: dict[tuple[int, tuple[str, ...]], list[int]] = {}
    for line, steps in paths.items():
        for level in range(len(steps)):
            key = (level, steps[:level] + steps[level + 1 :])
            (siblings if line in parts else sums).setdefault(key, []).append(line)
    for (level, shared), lines in siblings.items():
        if len(lines) < 2:
            continue
        labels = [paths[line][level] for line in lines]
        periods = {
            line: p for line, label in zip(lines, labels, strict=True) if (p := read_period(label, words))
        }
        own = sums.get((level, shared), [])
        order = time_order(list(periods.values())) if 2 * len(periods) > len(lines) else None
        if order:
            timed = list(periods)
            yield Group(level, [timed[index] for index in order], own, is_timed=True, is_whole=True)
        elif level == len(shared) or len(set(labels)) == len(labels):
            # No words would limit a ranking to the second dose of each vaccine.
            are_doses = level < len(shared) and is_serial(shared[-1])
            is_whole = (bool(shared) and not are_doses) or len(lines) == len(parts)
            yield Group(level, lines, own, is_timed=False, is_whole=is_whole)
    if _ranks_as_one(list(parts.values()), headings, words):
        grand = [line for steps, line in totals.items() if len(steps) == 1]
        yield Group(None, list(parts), grand, is_timed=False, is_whole=True)


def _ranks_as_one(
    paths: Sequence[tuple[str, ...]], headings: Mapping[int, Heading], words: LabelWords
) -> bool:
    """Shops in regions are also ranked together, but "Residence" and "Wealth" divide the same people."""
    if len({steps[:-1] for steps in paths}) < 2:
        return False
    has_sections = any(heading.section for heading in headings.values())
    are_unique = len({steps[-1] for steps in paths}) == len(paths)
    # A section's subtotal would seem to have been overlooked.
    has_subtotals = any(heading.is_total and heading.section for heading in headings.values())
    is_flat = (are_unique and not has_sections) or (len(set(map(len, paths))) > 1 and not has_subtotals)
    return is_flat and not any(words.found("dimensions", steps[0]) for steps in paths)


def by_population(group: Group, apart: Mapping[int, str]) -> Iterator[Group]:
    """Percentages of different wholes are not compared, and those that are left are not called highest."""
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
