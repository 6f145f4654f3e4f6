"""Which rows belong under which, where the labels show it and the layout does not."""

import collections
import dataclasses
import itertools
from collections.abc import Iterator, Sequence

from tatagen.language.label_marks import on_one_line, tidy
from tatagen.language.label_words import LabelWords
from tatagen.language.times import read_period, read_periods
from tatagen.language.words import has_digit, words_of
from tatagen.tables.observations import Category, Heading, Headings

QUINTILES = 5


def tidied(headings: Headings, words: LabelWords, header: str = "") -> Headings:
    """Headings with their times read, and without footnote marks unless those tell two labels apart."""
    texts = {text for heading in headings.values() for text in heading.path}
    counts = collections.Counter(map(tidy, set(map(on_one_line, texts))))
    shown = {text: tidy(text) if counts[tidy(text)] == 1 else on_one_line(text) for text in texts}
    periods = {text: read_period(short, words) for text, short in shown.items()}
    dated = read_periods([short for short in shown.values() if has_digit(short)], header, words)
    periods |= {text: dated[short] for text, short in shown.items() if short in dated}
    # Among "Ann" and "Bo", "May" is a person.
    if 2 * sum(any(map(periods.get, heading.path)) for heading in headings.values()) <= len(headings):
        periods = {text: period for text, period in periods.items() if period and not period.cycle}

    def read(step: Category) -> Category:
        return Category(shown[step.text], step.cell, periods.get(step.text), step.role)

    return {
        line: Heading.of(map(read, heading.headers), heading.parent and read(heading.parent), heading.asides)
        for line, heading in headings.items()
    }


def outlined(rows: Headings, words: LabelWords) -> tuple[Headings, set[int]]:
    """The rows under their true headings, and those of any section whose end is a guess."""
    rows = _under_parents(rows)
    sections = [
        list(lines) for section, lines in itertools.groupby(rows, lambda line: rows[line].section) if section
    ]
    strays, guessed = set(_beyond_the_pattern(rows, sections, words)), set()
    for lines in sections:
        if words.found("dimensions", rows[lines[0]].section) and (end := _end_of_kind(rows, lines, words)):
            strays.update(lines[end:])
            guessed.update(lines)
    freed = {line: dataclasses.replace(rows[line], parent=None) for line in strays}
    return rows | freed, guessed


def _under_parents(rows: Headings) -> Headings:
    """The rows with each label that recurs under the row before it, as in "North, Urban, South, Urban"."""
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
        line: dataclasses.replace(rows[line], parent=rows[parent].headers[0])
        for parent, lines in parents.items()
        for line in lines
    }


def _beyond_the_pattern(rows: Headings, sections: Sequence[list[int]], words: LabelWords) -> Iterator[int]:
    """The rows that follow a pattern which every section has, such as "Urban, Rural", so are outside it."""
    if len(sections) < 2 or any(rows[lines[0]].year for lines in sections):
        return
    shortest = min(sections, key=len)
    pattern = [rows[line].labels for line in shortest]
    is_closed = all(rows[line].is_total or _kind(rows[line], words) == "group" for line in shortest)
    starts = ([rows[line].labels for line in lines[: len(pattern)]] for lines in sections)
    if is_closed and len(pattern) > 1 and all(start == pattern for start in starts):
        for lines in sections:
            yield from (line for line in lines[len(pattern) :] if _kind(rows[line], words) == "name")


def _end_of_kind(rows: Headings, lines: Sequence[int], words: LabelWords) -> int | None:
    """The place where a section runs on into rows of another kind, as "Age" may into "North, South"."""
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
