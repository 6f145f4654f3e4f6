"""Which rows and columns are totals: by their names, by where they stand, or by their sums."""

import dataclasses
import functools
import itertools
from collections.abc import Collection, Mapping, Sequence

from tatagen.language.label_words import LabelWords, label_lexicon, label_words
from tatagen.language.languages import Language
from tatagen.language.territories import aggregates_among, countries_among, mentions_a_country
from tatagen.language.times import YEARS, years_in
from tatagen.language.words import has_digit, words_of
from tatagen.tables.linearization import JOINT
from tatagen.tables.meaning.subtotals import find_subtotals
from tatagen.tables.observations import (
    MEASURE,
    TOTAL,
    Heading,
    Headings,
    Kind,
    Observation,
    Position,
    amount_of,
)

# How many times its largest region a country is, at the least.
_DWARFS = 3
_FEWEST_PLACES = 4


def with_crossed_totals(rows: Headings, words: LabelWords) -> Headings:
    """The rows of a long table, with each label marked that is the total of its own level."""
    depth = max((len(row.headers) for row in rows.values()), default=0)
    levels = ([row.headers[at] for row in rows.values() if at < len(row.headers)] for at in range(depth))
    totals = [
        total_labels(list(dict.fromkeys(one.text for one in level if one.role != MEASURE)), words)
        for level in levels
    ]
    marked = {line: _with_roles(row, totals) for line, row in rows.items()}
    return _as_totals(
        marked, [line for line, row in marked.items() if any(one.role == TOTAL for one in row.headers)]
    )


def _with_roles(heading: Heading, totals: Sequence[Collection[str]]) -> Heading:
    """A heading with each label marked that is among the totals of its level, or of the last level given."""
    levels = itertools.chain(totals, itertools.repeat(totals[-1]))
    steps = tuple(
        one._replace(role=TOTAL) if one.text in own else one
        for one, own in zip(heading.headers, levels, strict=False)
    )
    return heading if steps == heading.headers else dataclasses.replace(heading, headers=steps)


def is_a_group(heading: Heading) -> bool:
    """Whether a row is a group of countries, such as "Europe", and not the whole "World"."""
    return any(one.role == TOTAL and not _is_only_a_total(one.text) for one in heading.headers)


def total_labels(labels: Collection[str], words: LabelWords) -> set[str]:
    """The labels that sum their peers up, as "Both sexes" and, among countries, "Europe" do."""
    found = {label for label in labels if names_a_total(label) or _is_all_of_a_kind(label, words)}
    found |= aggregates_among(labels, words)
    found |= _joint_labels(labels, words)
    return found if len(found) < len(labels) else set()


def _joint_labels(labels: Collection[str], words: LabelWords) -> set[str]:
    """The labels such as "ENGLAND AND WALES" that stand beside the two that they join.

    Only official names, in capitals, count: "Male and female" may be a third kind of farm.
    """
    names = {tuple(label.split()): label for label in labels}
    joint = (name for name in names if len(name) == 3 and words.is_only("and", name[1]))
    return {names[name] for name in joint if name[:1] in names and name[2:] in names and name[0].isupper()}


def with_named_totals(headings: Headings, words: LabelWords, parents: Mapping[int, int]) -> Headings:
    """The headings, with those marked that their labels or their places show to be totals."""
    totals = {line for line, heading in headings.items() if any(map(names_a_total, heading.labels))}
    for level in {0, -1} if any(len(one.labels) > 1 for one in headings.values()) else {0}:
        named = {line: one.labels[level] for line, one in headings.items() if one.labels}
        groups = aggregates_among(set(named.values()), words) | _joint_labels(named.values(), words)
        totals |= {line for line, label in named.items() if label in groups}
        headings = headings | {
            line: _with_roles(headings[line], [groups]) for line, label in named.items() if label in groups
        }
    headings, lines = dict(headings), list(headings)
    if len(lines) > 1 and any(heading.parent for heading in headings.values()):
        # A country's row often stands alone above the sections that divide it.
        are_others = any(not headings[line].parent for line in lines[1:] if line not in totals)
        if not headings[lines[0]].parent and headings[lines[1]].parent and not (parents and are_others):
            totals.add(lines[0])
        # A last total is the whole table's, unless other sections have their own.
        last = headings[lines[-1]]
        if len(last.name.split()) <= 2 and {line for line in totals if headings[line].parent} == {lines[-1]}:
            headings[lines[-1]] = dataclasses.replace(last, parent=None)
    if len(totals) == len(lines):  # A total needs parts.
        totals = set()
    parts = {line: heading for line, heading in headings.items() if line not in totals}
    summaries = _summaries(parts, words)
    return _as_totals(headings, totals | summaries if len(parts) - len(summaries) > 1 else totals)


def with_summed_totals(
    rows: Headings, columns: Headings, at: Mapping[Position, Observation], parents: Mapping[int, int]
) -> tuple[Headings, bool]:
    """The rows, with those marked that are sums of others, and whether such sums are surely no chance."""
    rows = _as_totals(rows, _unnamed_total(rows, columns, at))
    rows = _as_totals(rows, [*_closing_totals(rows, columns, at), *_whole_country(rows, columns, at)])
    rows = _as_totals(rows, _overall_rate(rows, columns, at))
    parts = [
        line
        for line, row in rows.items()
        if not row.is_total and (line not in parents or rows[parents[line]].is_total)
    ]
    if not all(rows[line].labels for line in parts) or any(rows[line].period for line in parts[:1]):
        return rows, True
    found = find_subtotals(at, parts, [line for line, one in columns.items() if not one.is_total])
    # Where all the rows add up to the total, none is counted twice.
    total = at.get((max(rows), min(columns))) if found.tiers and rows[max(rows)].is_total else None
    if total and total.amount == sum(
        amount_of(value) for row in parts if (value := at.get((row, total.column)))
    ):
        return rows, True
    rows = rows | {
        line: dataclasses.replace(rows[line], is_subtotal=True, tier=tier)
        for line, tier in found.tiers.items()
    }
    top = max(found.tiers, key=found.tiers.__getitem__, default=0)
    if found.is_tree and not any(row.is_total for row in rows.values()):
        rows[top] = dataclasses.replace(rows[top], is_subtotal=False, is_total=True, tier=0)
    return rows, found.are_sure


def is_grand_total(heading: Heading) -> bool:
    """Whether a total is that of all the rest, as "World" is among its regions."""
    return any(one.role == TOTAL for one in heading.headers) and not is_a_group(heading)


def _is_only_a_total(label: str) -> bool:
    """True of "World", "Both sexes" and "All countries", and not of "IDA total"."""
    words = words_of(label)
    return (len(words) == 1 and names_a_total(label)) or (len(words) == 2 and starts_as_a_total(label))


def total_phrase(label: str, language: Language) -> str | None:
    """A language's own phrase, such as "overall", for a label that says only "Total" in any language."""
    words = words_of(label)
    sense = label_lexicon().sense_at(words, 0) if words else None
    is_only = sense and "total" in sense.cues and sense.length == len(words)
    is_plain = (is_only or _is_all_of_a_kind(label, label_words())) and not has_digit(label)
    return language.phrase_for.get(words_of(language.generic.get("total", "Total"))) if is_plain else None


def is_plain_total(heading: Heading) -> bool:
    """Whether a reader expects a total to be left out of a ranking, as "Total" is but "Any method" is not."""
    return not label_lexicon().has_cue(heading.name, "any")


def _as_totals(headings: Headings, lines: Collection[int]) -> Headings:
    return headings | {line: dataclasses.replace(headings[line], is_total=True) for line in lines}


@functools.lru_cache(maxsize=4096)
def names_a_total(label: str) -> bool:
    """True of "Mainland total", "Any method" and "Average", not "Total fertility rate" or "Not at all"."""
    if JOINT in label and names_a_total(label.rpartition(JOINT)[2]):
        return True  # "Travel - Subtotal"
    words = words_of(label)
    for index in range(len(words) if len(words) <= 4 else 0):
        if sense := label_lexicon().sense_at(words, index):
            is_last = index + sense.length == len(words) and index <= 1
            if "summary" in sense.cues and sense.length == len(words):
                return True
            if "total" in sense.cues and len(words) == 2 and names_a_total(words[1 - index]):
                return True  # "National average"
            # "Took any drug" is one answer among others, but Swahili's "Njia yoyote ya kisasa" is a total.
            others = len(words) - sense.length
            is_any = "any" in sense.cues and (index in (0, others) if others <= 2 else index == 1)
            if is_any or ("total" in sense.cues and is_last and len(words) <= 3):
                return True
    return False


def _is_all_of_a_kind(label: str, words: LabelWords) -> bool:
    """Whether a label is such as "All regions", "All ages" or "Total, all industries"."""
    pair, kinds = words_of(label), words.of("places") | words.of("dimensions") | words.of("stubs")
    is_kind = (
        len(pair) == 2
        and pair[1].endswith("s")
        and not kinds.isdisjoint((pair[1], pair[1][:-1], pair[1][:-3] + "y"))
    )
    return (is_kind or (len(pair) > 2 and names_a_total(label.partition(",")[0]))) and starts_as_a_total(
        label
    )


def starts_as_a_total(label: str) -> bool:
    """Whether a label opens with a word for a total, as "All regions" and "Total fertility rate" do."""
    words = words_of(label)
    sense = label_lexicon().sense_at(words, 0) if words else None
    return sense is not None and "total" in sense.cues


def is_called_a_total(label: str) -> bool:
    """Whether a label opens or closes with a word for a total, as "Fossil fuels, total" does."""
    last = words_of(label)[-1:]
    return starts_as_a_total(label) or (bool(last) and last[0] in label_words().of("totals"))


def _summaries(parts: Headings, words: LabelWords) -> set[int]:
    """The lines such as "All regions", a closing "Mean" and "Max", and "2020-2022" beside its years."""
    closing = list(
        itertools.takewhile(lambda line: words.is_only("statistics", parts[line].name), reversed(parts))
    )
    # Alone, Max and Min may be people.
    is_person = len(closing) == 1 and words_of(parts[closing[0]].name) in (("max",), ("min",))
    found = set() if is_person else set(closing)
    years = {heading.year for heading in parts.values() if heading.name.isdecimal()}
    for line, heading in parts.items():
        span = heading.year and YEARS.fullmatch(heading.name)
        is_span = span and len(ends := set(years_in(heading.name)[0])) == 2 and ends <= years
        if is_span or _is_all_of_a_kind(heading.name, words):
            found.add(line)
    return found


def _closing_totals(rows: Headings, columns: Headings, at: Mapping[Position, Observation]) -> list[int]:
    """The rows such as "Total assets", whose amounts are no less than those of a row beside them."""
    lines = list(rows)
    opening = [
        index
        for index, line in enumerate(lines)
        if len(words_of(rows[line].name)) > 1
        and is_called_a_total("".join(rows[line].labels[-1:]))
        and not label_words().found("ratios", rows[line].name)
    ]

    def exceeds(line: int, other: int) -> bool:
        pairs = [
            (one, two)
            for column in columns
            if (one := at.get((line, column)))
            and (two := at.get((other, column)))
            and one.measure.kind in (Kind.COUNT, Kind.AMOUNT)
        ]
        return 2 * sum(abs(amount_of(one)) >= abs(amount_of(two)) for one, two in pairs) > len(pairs)

    found = [
        lines[at_]
        for at_ in opening
        if any(
            exceeds(lines[at_], other) for other in (*lines[max(at_ - 1, 0) : at_], *lines[at_ + 1 : at_ + 2])
        )
    ]
    return found if len(lines) - len(opening) > max(len(opening), 2) else []


def _whole_country(rows: Headings, columns: Headings, at: Mapping[Position, Observation]) -> list[int]:
    """The first or last row, if it alone names a country, and far exceeds the places beside it."""
    for row in (next(iter(rows)), next(reversed(rows))) if len(rows) > 3 else ():
        for value in filter(None, (at.get((row, column)) for column in columns)):
            if value.measure.kind not in (Kind.COUNT, Kind.AMOUNT) or not mentions_a_country(
                rows[row].name, label_words()
            ):
                continue
            others = [
                amount_of(one) for line in rows if line != row and (one := at.get((line, value.column)))
            ]
            if amount_of(value) > _DWARFS * max(others, default=0) > 0:
                return (
                    []
                    if countries_among([rows[line].name for line in rows if line != row], label_words())
                    else [row]
                )
    return []


def _overall_rate(rows: Headings, columns: Headings, at: Mapping[Position, Observation]) -> list[int]:
    """The first or last row, if it alone is called a total or names a country, and lies among the rest."""
    if len(rows) < _FEWEST_PLACES or any(row.is_total or row.year for row in rows.values()):
        return []
    names = {line: row.name for line, row in rows.items()}
    countries = countries_among(names.values(), label_words())
    for kind in (is_called_a_total, countries.__contains__):
        found = [line for line, name in names.items() if kind(name)]
        if (
            len(found) != 1
            or found[0] not in (min(rows), max(rows))
            or label_words().found("ratios", names[found[0]])
        ):
            continue
        own = [value for column in columns if (value := at.get((found[0], column)))]
        rates = [one for one in own if one.measure.kind in (Kind.PERCENTAGE, Kind.RATE)]
        others = (
            [amount_of(at[line, one.column]) for line in rows if line != one.row and (line, one.column) in at]
            for one in rates
        )
        if rates and all(
            rest and min(rest) < amount_of(one) < max(rest) for one, rest in zip(rates, others, strict=True)
        ):
            return found
    return []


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
        if (is_long or (sums and starts_as_a_total(rows[row].name))) and not rows[row].period:
            return [row]
    return []
