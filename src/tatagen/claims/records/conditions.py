"""The conditions on rows that a sentence's names, numbers and dates may stand for."""

import collections
import itertools
from collections.abc import Iterable, Iterator, Sequence
from decimal import Decimal
from typing import NamedTuple

from tatagen.claims.records.columns import STEM, RecordColumn, Rows
from tatagen.claims.records.pieces import CalendarDay, Piece
from tatagen.claims.records.scanning import STRONG, WEAK, Naming, ScannedSentence
from tatagen.facts.kinds.record_rows import BOUNDS
from tatagen.facts.rounding import agrees
from tatagen.language.numbers import Number

_RELATING = STRONG | WEAK | {"percent_after"}
_MOST_OPTIONS, _BEAM, _MOST_EXTRA_COST = 4, 8, 4
# How far a number is from the header of its column, and how unlikely that makes the pair.
_DISTANCES = {"after": 0, "before": 0, "near": 1, "far": 2, "unnamed": 2, "taken": 3}


class RowCondition(NamedTuple):
    """The rows whose cell in a column is as the words at a place say."""

    column: RecordColumn
    rows: Rows
    at: int
    words: str
    bound: str = "="


class Construal(NamedTuple):
    """One way to take a sentence's namings, or one of them.

    Attributes:
        cost: How unlikely it is, by which only a few are kept.
        features: What the weights are told of it.
        conditions: Those that select rows.
        stated: The numbers that are the result of a count or a sum.
        spare: The numbers that must be accounted for otherwise, as the 8 of "two of the 8 games" is.
        is_negated: Whether one of its conditions stands for the sentence's "not".
    """

    cost: float = 0
    features: tuple[str, ...] = ()
    conditions: tuple[RowCondition, ...] = ()
    stated: tuple[Naming, ...] = ()
    spare: tuple[Naming, ...] = ()
    is_negated: bool = False


def construals(scan: ScannedSentence) -> list[Construal]:
    """The likeliest ways to take all of a sentence's namings together."""
    beam = [Construal()]
    for naming in scan.namings:
        options = sorted(_options(scan, naming), key=lambda one: one.cost)[:_MOST_OPTIONS]
        joined = (
            Construal(*(mine + its for mine, its in zip(one, option, strict=True)))  # type: ignore[operator]
            for one in beam
            for option in options
            if not (one.stated and option.stated)
        )
        beam = sorted(joined, key=lambda one: one.cost)[:_BEAM]
    return [
        one for one in beam if one.cost <= beam[0].cost + _MOST_EXTRA_COST and not _splits_a_name(scan, one)
    ]


def _splits_a_name(scan: ScannedSentence, construal: Construal) -> bool:
    """Whether it takes a name that the table lacks, such as "North Hill", for two that it has."""

    def is_name(one: RowCondition) -> bool:
        return scan.own[scan.pieces[one.at].start].isupper()

    def is_part(one: RowCondition) -> bool:
        cell = one.column.cells.get(min(one.rows, default=-1))
        return bool(cell and not one.words.endswith(cell.written))

    return any(
        (one.column is other.column or (is_name(one) and is_name(other) and (is_part(one) or is_part(other))))
        and one.rows.isdisjoint(other.rows)
        and scan.own[scan.pieces[other.at - 1].end : scan.pieces[other.at].start] == " "
        and any(naming.places == range(one.at, other.at) for naming in scan.namings)
        for one, other in itertools.pairwise(construal.conditions)
    )


def alternatives(conditions: Iterable[RowCondition]) -> list[list[RowCondition]]:
    """The conditions, with those together that name different values of one column."""
    found: list[list[RowCondition]] = []
    for one in conditions:
        rivals = (
            group
            for group in found
            if group[0].column is one.column
            and group[0].rows.isdisjoint(one.rows)
            and one.bound == group[0].bound
        )
        if group := next(rivals, None):
            group.append(one)
        else:
            found.append([one])
    return found


def selected(conditions: Iterable[RowCondition], rows: Rows) -> Rows:
    """The rows that meet all the conditions, or for alternatives, any."""
    for group in alternatives(conditions):
        rows = rows & (group[0].rows.union(*(one.rows for one in group[1:])) if group[1:] else group[0].rows)
    return rows


def in_words(conditions: Iterable[RowCondition]) -> str:
    return " and ".join(" or ".join(one.words for one in group) for group in alternatives(conditions))


def _options(scan: ScannedSentence, naming: Naming) -> Iterator[Construal]:
    pieces = [scan.pieces[at] for at in naming.places]
    if naming.bound == "=" and all(one.key[:STEM] in scan.index.title or not one.key for one in pieces):
        yield Construal(0.5, ("title:number" if pieces[0].number else "title:name",))
    if naming.day:
        for column in scan.index.columns:
            if column.has_months:
                where = _distance(scan, naming, column)
                rows = _dated_rows(scan, naming, column)
                features = ("date" if rows else "date:absent", f"date:{naming.bound != '='}")
                yield _option(scan, naming, column, rows, _DISTANCES[where] / 2 + (not rows), *features)
    elif naming.entries:
        yield from _text_options(scan, naming, naming.entries, pieces)
    elif number := pieces[0].number:
        yield from _number_options(scan, naming, pieces[0], number)
    else:
        yield from _score_options(scan, naming, pieces[0])


def _option(
    scan: ScannedSentence,
    naming: Naming,
    column: RecordColumn,
    rows: Iterable[int],
    cost: float,
    *features: str,
) -> Construal:
    written = scan.written(range(naming.places.start, (naming.upper or naming).places.stop))
    number = scan.pieces[naming.places.start].number
    written += "%" * bool(number and number.is_percent)
    link = "is" if naming.bound == "=" or naming.upper else naming.bound
    words = f"{column.name} {link} {written}".strip()
    return Construal(
        cost, features, (RowCondition(column, frozenset(rows), naming.places.start, words, naming.bound),)
    )


def _distance(scan: ScannedSentence, naming: Naming, column: RecordColumn) -> str:
    """How a naming stands to the nearest words for a column: a key of `_DISTANCES`."""
    if not (places := scan.headers.get(column)):
        return "unnamed"
    start, last = naming.places.start, (naming.upper or naming).places[-1]
    if last + 1 in places:
        return "after"

    def between(at: int) -> list[Piece]:
        inside = scan.pieces[at + 1 : start] if at < start else scan.pieces[last + 1 : at]
        return [one for one in inside if (one.key and not one.cues) or one.number or "joiner" in one.cues]

    gap = min(map(between, places), key=len)
    if any(one.number for one in gap):
        return "taken"
    return "before" if not gap and min(places) < start else "near" if len(gap) < 2 else "far"


def _text_options(
    scan: ScannedSentence, naming: Naming, entries: Iterable[int], pieces: Sequence[Piece]
) -> Iterator[Construal]:
    size = sum(bool(piece.key) for piece in pieces)
    found: dict[RecordColumn, tuple[set[int], set[int]]] = collections.defaultdict(lambda: (set(), set()))
    for at in sorted(entries):
        column, _, keys, rows = scan.index.entries[at]
        found[column][len(keys) > size].update(rows)
    if any(whole for whole, _ in found.values()):  # Georgia is a state before it is part of a bank's name.
        near = [one for one in found if _distance(scan, naming, one) == "before"]
        found = {one: rows for one, rows in found.items() if rows[0] or one in near or one.is_guessed}
    is_common = all(scan.is_ordinary(piece) for piece in pieces) and not scan.is_proper(naming.places.start)
    kind = "common" if is_common else "loose" if naming.is_loose else "word" if size == 1 else "words"
    for column, (whole, part) in found.items():
        where = _distance(scan, naming, column)
        cost = _DISTANCES[where] / 2 * (len(found) > 1) + (not whole)
        features = [
            f"text:{kind}:{'whole' if whole else 'part'}",
            *[f"text:choice:{where}"] * (len(found) > 1),
        ]
        yield _option(scan, naming, column, whole or part, cost, *features)
        if whole and part:
            yield _option(scan, naming, column, whole | part, cost + 0.5, *features, "text:widened")
    if len(found) > 1:
        rows = [row for whole, part in found.values() for row in whole | part]
        yield _option(scan, naming, next(iter(found)), rows, 0.9, "text:any column")
    if is_common and not any(piece.number or "outcome" in piece.cues for piece in pieces):
        yield Construal(1.5, ("text:dropped",))


def _score_options(scan: ScannedSentence, naming: Naming, piece: Piece) -> Iterator[Construal]:
    """A compound such as 3-1 is in some cells, or is missing from a column of them."""
    entries = scan.index.postings.get(piece.key, ())
    yield from _text_options(scan, naming, entries, [piece])
    holders = {scan.index.entries[at].column for at in entries}
    backwards = scan.index.postings.get("-".join(piece.key.split("-")[::-1]), ())
    if backwards and not entries:
        for one in _text_options(scan, naming, backwards, [piece]):
            yield one._replace(cost=one.cost + 1, features=("score:reversed",))
    for column in scan.index.columns:
        where = _distance(scan, naming, column)
        is_likely = not entries or where in ("before", "after")
        is_scored = column.form == "score" or (column.form == "mixed" and where != "unnamed")
        if is_likely and is_scored and column not in holders:
            yield _option(scan, naming, column, (), 1 + _DISTANCES[where] / 2, f"score:absent:{where}")


def _number_options(
    scan: ScannedSentence, naming: Naming, piece: Piece, number: Number
) -> Iterator[Construal]:
    index, at = scan.index, naming.places.start
    is_ordinal, is_exact = "ordinal" in piece.cues, naming.bound == "="
    is_tally = not piece.cues.isdisjoint(("once", "twice", "thrice"))
    kind = "year" if number.is_year else "ordinal" if is_ordinal else "spelt" if piece.word else "digits"
    inside: dict[RecordColumn, list[int]] = collections.defaultdict(list)
    for entry in index.postings.get(piece.key, ()) if is_exact and number.readings[0] >= 0 else ():
        inside[index.entries[entry].column] += index.entries[entry].rows
    places = {column: _distance(scan, naming, column) for column in index.columns}
    beside = [one for one, where in places.items() if where in ("after", "before") and one.sizes]
    beside = [one for one in beside if not one.is_identifier or (is_exact and number.text in one.texts)]
    is_claimed = any(not one.is_guessed and one.form in ("number", "rank") for one in beside)
    names_a_quantity = any(one.is_quantity for one in scan.headers)
    # In "for 3 years" the number has a noun of its own.
    has_noun = any(one.key and not one.cues & _RELATING for one in scan.pieces[at + 1 : at + 2])
    has_noun &= not any(one.places.start == at + 1 for one in scan.namings)
    implied = None if number.is_year or has_noun else sole_measure(scan)
    for column, where in () if is_tally else places.items():
        is_dated = number.is_year and bool(column.dates)
        if (is_claimed and where in ("unnamed", "taken") and not is_dated) or (
            number.is_percent and column.dates
        ):
            continue
        is_placing = is_ordinal and column.form == "rank"
        if where == "unnamed" and column.is_quantity and names_a_quantity and not is_ordinal:
            continue  # In "Norway won 7 gold and Canada 2", the 2 is not of bronze.
        if column.is_identifier and not is_exact and sole_measure(scan):
            continue
        if where == "unnamed" and not (is_dated or is_ordinal) and (kind == "spelt" or column.has_months):
            continue
        rows = _dated_rows(scan, naming, column) if is_dated else _sized_rows(scan, naming, column, number)
        rows = rows | set(inside.get(column, ()))
        is_measure = (
            bool(column.sizes)
            and not column.has_months
            and (not column.is_identifier or (where == "before" and number.text.isdecimal()))
        )
        is_named = where != "unnamed" or is_placing or column is implied
        if (
            (rows and is_exact)
            or (is_dated and any(day.year for day in column.dates.values()))
            or (is_measure and is_named)
        ):
            cost = _DISTANCES[where] / (2 if is_dated or is_placing else 1) + 1.2 * (not rows)
            cost += column.form in ("text", "score") or (column.has_months and not is_dated)
            state = "bound" if not is_exact else "found" if rows else "absent"
            features = (f"number:{state}:{where}", f"number:{state}:{column.form}", f"number:{kind}:{state}")
            yield _option(
                scan, naming, column, rows, cost, *features, *["number:guessed"] * column.is_guessed
            )
            if (
                column.form == "rank" and naming.bound in "<>" and not naming.upper
            ):  # "Ranked higher than 5th"
                turned = Naming(naming.places, bound="<>"[naming.bound == "<"])
                rows = _sized_rows(scan, turned, column, number)
                yield _option(scan, turned, column, rows, cost + 0.5, *features, "number:turned")
    if not (is_ordinal or naming.upper or piece.parts or (number.is_year and not beside)):
        yield Construal(
            1 + is_claimed - (kind == "spelt"), (f"stated:{kind}:{is_claimed}",), stated=(naming,)
        )
    if is_exact and not (number.is_year or is_tally):
        yield Construal(1.5, spare=(naming,))


def sole_measure(scan: ScannedSentence) -> RecordColumn | None:
    """The only column of quantities, which a sentence need not name."""
    found = [one for one in scan.index.columns if one.is_quantity]
    return found[0] if len(found) == 1 else None


def _sized_rows(scan: ScannedSentence, naming: Naming, column: RecordColumn, number: Number) -> set[int]:
    if column.has_months or not column.sizes:
        return set()
    measure = next(iter(column.cells.values())).measure
    if number.is_percent and column.is_plain and measure.unit and not measure.notation.is_percent:
        return set()
    factor = measure.scale.factor if number.scale > 1 else 1
    # A column with no scale of its own may be in millions all the same.
    is_unscaled = factor == 1 and max(column.sizes.values()) * 100 < number.readings[0]
    factor = number.scale if is_unscaled else factor
    sizes, value = column.sizes.items(), number.readings[0] / factor
    if naming.bound != "=":
        top = scan.pieces[naming.upper.places.start].number if naming.upper else None
        highest, holds = top.readings[0] / factor if top else Decimal("inf"), BOUNDS[naming.bound]
        return {row for row, size in sizes if holds(size, value) and size <= highest}
    if column.form == "score":
        return set()
    rows = {row for row, size in sizes if size == value}
    is_rounded = number.hedge or number.scale > 1 or number.is_percent or "." in number.text
    return rows or ({row for row, size in sizes if agrees(number, size * factor)} if is_rounded else rows)


def _dated_rows(scan: ScannedSentence, naming: Naming, column: RecordColumn) -> set[int]:
    def day_of(one: Naming) -> CalendarDay:
        return one.day or CalendarDay(int(scan.pieces[one.places.start].value or 0), 0, 0)

    def meeting(day: CalendarDay, bound: str) -> set[int]:
        if bound == "=":
            return {
                row
                for row, own in column.dates.items()
                if (own.year == day.year or not day.year or (day.month and not own.year))
                and day.month in (0, own.month)
                and day.day in (0, own.day)
            }
        if not column.has_months:
            return {row for row, own in column.dates.items() if BOUNDS[bound](own.year, day.year)}
        nearest = min(column.dates, key=lambda row: abs(column.dates[row].month - day.month))
        year = day.year if day.year and column.dates[nearest].year else int(column.sizes[nearest]) // 10_000
        step = 1 if day.day else 100 if day.month else 10_000
        limit = (year * 10_000 + day.month * 100 + day.day) // step
        return {row for row, size in column.sizes.items() if BOUNDS[bound](size // step, limit)}

    rows = meeting(day_of(naming), naming.bound)
    return rows & meeting(day_of(naming.upper), "≤") if naming.upper else rows
