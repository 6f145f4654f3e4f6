"""Which rows and columns are totals: by their names, by where they stand, or by their sums."""

import dataclasses
import functools
import itertools
from collections.abc import Collection, Mapping

from tatagen.language.label_words import LabelWords, label_lexicon
from tatagen.language.times import YEARS, years_in
from tatagen.language.words import words_of
from tatagen.tables.linearization import JOINT
from tatagen.tables.meaning.subtotals import find_subtotals
from tatagen.tables.observations import Heading, Headings, Observation, Position, amount_of


def with_named_totals(headings: Headings, words: LabelWords) -> Headings:
    """The headings, with those marked that their labels or their places show to be totals."""
    totals = {line for line, heading in headings.items() if any(map(_names_a_total, heading.labels))}
    headings, lines = dict(headings), list(headings)
    if len(lines) > 1 and any(heading.parent for heading in headings.values()):
        # A country's row often stands alone above the sections that divide it.
        if not headings[lines[0]].parent and headings[lines[1]].parent:
            totals.add(lines[0])
        # A last total is the whole table's, unless other sections have their own.
        last = headings[lines[-1]]
        if len(last.name.split()) <= 2 and {line for line in totals if headings[line].parent} == {lines[-1]}:
            headings[lines[-1]] = dataclasses.replace(last, parent=None)
    if len(totals) == len(lines):  # A total needs parts.
        totals = set()
    parts = {line: heading for line, heading in headings.items() if line not in totals}
    summaries = _summaries(parts, words)
    return _marked(headings, totals | summaries if len(parts) - len(summaries) > 1 else totals, "is_total")


def with_summed_totals(
    rows: Headings, columns: Headings, at: Mapping[Position, Observation]
) -> tuple[Headings, bool]:
    """The rows, with those marked that are sums of others, and whether such sums are surely no chance."""
    rows = _marked(rows, _unnamed_total(rows, columns, at), "is_total")
    parts = [line for line, row in rows.items() if not row.is_total]
    if not all(rows[line].labels for line in parts) or any(rows[line].period for line in parts[:1]):
        return rows, True
    found = find_subtotals(at, parts, [line for line, one in columns.items() if not one.is_total])
    # Where all the rows add up to the total, none is counted twice.
    total = at.get((max(rows), min(columns))) if found.rows and rows[max(rows)].is_total else None
    if total and total.amount == sum(
        amount_of(value) for row in parts if (value := at.get((row, total.column)))
    ):
        return rows, True
    return _marked(rows, found.rows, "is_subtotal"), found.are_sure


def is_plain_total(heading: Heading) -> bool:
    """Whether a reader expects a total to be left out of a ranking, as "Total" is but "Any method" is not."""
    return not label_lexicon().has_cue(heading.name, "any")


def _marked(headings: Headings, lines: Collection[int], mark: str) -> Headings:
    return headings | {line: dataclasses.replace(headings[line], **{mark: True}) for line in lines}  # type: ignore[arg-type]


@functools.lru_cache(maxsize=4096)
def _names_a_total(label: str) -> bool:
    """True of "Mainland total", "Any method" and "Average", not "Total fertility rate" or "Not at all"."""
    if JOINT in label and _names_a_total(label.rpartition(JOINT)[2]):
        return True  # "Travel - Subtotal"
    words = words_of(label)
    for index in range(len(words) if len(words) <= 4 else 0):
        if sense := label_lexicon().sense_at(words, index):
            is_last = index + sense.length == len(words) and index <= 1
            if "summary" in sense.cues and sense.length == len(words):
                return True
            if "total" in sense.cues and len(words) == 2 and _names_a_total(words[1 - index]):
                return True  # "National average"
            # "Took any drug" is one answer among others, but Swahili's "Njia yoyote ya kisasa" is a total.
            others = len(words) - sense.length
            is_any = "any" in sense.cues and (index in (0, others) if others <= 2 else index == 1)
            if is_any or ("total" in sense.cues and is_last and len(words) <= 3):
                return True
    return False


def _starts_as_a_total(heading: Heading) -> bool:
    """Whether a heading opens with a word for a total, as "All regions" and "Total fertility rate" do."""
    words = words_of(heading.name)
    sense = label_lexicon().sense_at(words, 0) if words else None
    return sense is not None and "total" in sense.cues


def _summaries(parts: Headings, words: LabelWords) -> set[int]:
    """The lines such as "All regions", a closing "Mean" and "Max", and "2020-2022" beside its years."""
    closing = list(
        itertools.takewhile(lambda line: words.is_only("statistics", parts[line].name), reversed(parts))
    )
    # Alone, Max and Min may be people.
    is_person = len(closing) == 1 and words_of(parts[closing[0]].name) in (("max",), ("min",))
    found = set() if is_person else set(closing)
    years = {heading.year for heading in parts.values() if heading.name.isdecimal()}
    kinds = words.of("places") | words.of("dimensions")
    for line, heading in parts.items():
        span, pair = heading.year and YEARS.fullmatch(heading.name), words_of(heading.name)
        is_span = span and len(ends := set(years_in(heading.name)[0])) == 2 and ends <= years
        is_kind = len(pair) == 2 and pair[1].endswith("s") and not kinds.isdisjoint((pair[1], pair[1][:-1]))
        if is_span or (is_kind and _starts_as_a_total(heading)):
            found.add(line)
    return found


def _unnamed_total(rows: Headings, columns: Headings, at: Mapping[Position, Observation]) -> list[int]:
    """The first or last row, such as a country's beside its regions, if it is the exact sum of the rest."""
    if len(rows) < 3 or any(row.is_total or row.year for row in rows.values()):
        return []
    for row in (next(reversed(rows)), next(iter(rows))):
        sums = [
            total.amount
            for column in columns
            if (total := at.get((row, column)))
            and total.amount
            and not total.is_percent
            and 2 * total.amount
            == sum(amount_of(value) for line in rows if (value := at.get((line, column))))
        ]
        # Small numbers add up by chance.
        is_long = len(rows) > 3 and sum(len(f"{abs(total):.0f}") for total in sums) >= 4
        if (is_long or (sums and _starts_as_a_total(rows[row]))) and not rows[row].period:
            return [row]
    return []
