"""Which rows belong under which, where the labels show it and the layout does not."""

import collections
import dataclasses
import itertools
from collections.abc import Iterator, Mapping, Sequence

from tatagen.grammar.table.label_marks import on_one_line, tidy
from tatagen.grammar.table.label_words import LabelWords, words_of
from tatagen.grammar.table.periods import read_period
from tatagen.tables.headings import Heading, names_a_total
from tatagen.tables.layout import JOINT

QUINTILES = 5
_Rows = dict[int, Heading]


def path(heading: Heading) -> tuple[str, ...]:
    """A heading's section, if it has one, and then its labels."""
    return (heading.section, *heading.labels) if heading.section else heading.labels


def tidied(headings: Mapping[int, Heading]) -> _Rows:
    """Headings without footnote marks, but for marks that tell two apart, as with the grades A and A*."""
    texts = {text for heading in headings.values() for text in (heading.section, *heading.labels)}
    shown = {text: tidy(text) for text in texts}
    if all(text == short for text, short in shown.items()):
        return dict(headings)
    counts = collections.Counter(map(tidy, set(map(on_one_line, texts))))
    shown = {text: short if counts[short] == 1 else on_one_line(text) for text, short in shown.items()}
    return {
        line: dataclasses.replace(
            heading,
            labels=tuple(shown[label] for label in heading.labels),
            section=shown[heading.section],
            is_total=heading.is_total
            or any(shown[label] != label and names_a_total(shown[label]) for label in heading.labels),
        )
        for line, heading in headings.items()
    }


def outlined(rows: _Rows, words: LabelWords) -> tuple[_Rows, set[int]]:
    """The rows under their true headings, and those of any section whose end is a guess."""
    rows = _under_parents(_without_glosses(_unjoined(rows, words), words))
    sections = [
        list(lines) for section, lines in itertools.groupby(rows, lambda line: rows[line].section) if section
    ]
    strays, guessed = set(_beyond_the_pattern(rows, sections, words)), set()
    for lines in sections:
        if words.found("dimensions", rows[lines[0]].section) and (end := _end_of_kind(rows, lines, words)):
            strays.update(lines[end:])
            guessed.update(lines)
    freed = {line: dataclasses.replace(rows[line], section="") for line in strays}
    return rows | freed, guessed


def _unjoined(rows: _Rows, words: LabelWords) -> _Rows:
    """A long-format export's "Kenya - 2010" is a place and a time."""
    if not all(len(row.labels) == 2 and JOINT in row.labels[0] for row in rows.values()):
        return rows
    steps = {line: (*row.labels[0].split(JOINT), row.labels[1]) for line, row in rows.items()}
    if len(set(map(len, steps.values()))) != 1:
        return rows
    levels = list(zip(*steps.values(), strict=True))
    # "2010 - 2014" is one time.
    if sum(all(read_period(label, words) for label in set(level)) for level in levels) != 1:
        return rows
    return {line: dataclasses.replace(row, labels=steps[line]) for line, row in rows.items()}


def _without_glosses(rows: _Rows, words: LabelWords) -> _Rows:
    """Beside five quintiles, "Poorest" and "Richest" mark the ends, and do not head the rows between."""
    are_quintiles = len(rows) == QUINTILES and all(
        len(row.labels) == 2 and words_of(row.labels[1]) in words.quintiles for row in rows.values()
    )
    if not are_quintiles or len({row.labels[0] for row in rows.values()}) != 2:
        return rows
    return {line: dataclasses.replace(row, labels=row.labels[1:]) for line, row in rows.items()}


def _under_parents(rows: _Rows) -> _Rows:
    """In "North, Urban, Rural, South, Urban, Rural", the labels that recur divide the row before them."""
    if any(row.section or len(row.labels) != 1 for row in rows.values()):
        return rows
    counts = collections.Counter(row.labels for row in rows.values())
    parents: dict[int, list[int]] = {}
    for line, row in rows.items():
        if counts[row.labels] == 1:
            parents[line] = []
        elif parents:
            parents[next(reversed(parents))].append(line)
        else:
            return rows
    patterns = {tuple(rows[line].labels for line in lines) for lines in parents.values() if lines}
    if len(patterns) != 1 or not 2 <= len(pattern := patterns.pop()) == len(set(pattern)):
        return rows
    return rows | {
        line: dataclasses.replace(rows[line], section=rows[parent].labels[0])
        for parent, lines in parents.items()
        for line in lines
    }


def _beyond_the_pattern(rows: _Rows, sections: Sequence[list[int]], words: LabelWords) -> Iterator[int]:
    """Where each region has "Total, Urban, Rural", a further row is another region."""
    if len(sections) < 2 or any(rows[lines[0]].year for lines in sections):
        return
    shortest = min(sections, key=len)
    pattern = [rows[line].labels for line in shortest]
    is_closed = all(rows[line].is_total or _kind(rows[line], words) == "group" for line in shortest)
    starts = ([rows[line].labels for line in lines[: len(pattern)]] for lines in sections)
    if is_closed and len(pattern) > 1 and all(start == pattern for start in starts):
        for lines in sections:
            yield from (line for line in lines[len(pattern) :] if _kind(rows[line], words) == "name")


def _end_of_kind(rows: _Rows, lines: Sequence[int], words: LabelWords) -> int | None:
    """Where "Age: 15-19, 20-24" runs on into "North, South", whose own heading is missing."""
    kinds = [_kind(rows[line], words) for line in lines]
    places = [index for index, kind in enumerate(kinds) if kind]
    for count, (start, following) in enumerate(itertools.pairwise(places)):
        first = kinds[places[0]]
        # Sexes and places of residence come in pairs.
        is_next_pair = first == kinds[start] == "group" and count == 2
        if count >= 2 and (is_next_pair or first not in (kinds[start], kinds[following])):
            # "Central 1" and "Central 2" may stand among other regions.
            is_mixed = not is_next_pair and any(kinds[place] == first for place in places[count:])
            return None if is_mixed else start
    return None


def _kind(row: Heading, words: LabelWords) -> str:
    """What sort of thing a row is. Nothing for "Total" or "Don't know", which any section may have."""
    label = " ".join(row.labels)
    names = words_of(label)
    if row.is_total or words.is_only("remainders", label):
        return ""
    if names in words.groups:
        return "group"
    if words.found("schooling", label):
        return "schooling"
    if names in words.quintiles:
        return "quintile"
    return "band" if any(map(str.isdecimal, label.lstrip("<>≤≥ ")[:1])) else "name"
