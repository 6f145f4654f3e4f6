"""The facts that a sentence may state of the records' amounts: sums, superlatives and comparisons."""

import collections
from collections.abc import Iterator, Sequence
from typing import Any

from tatagen.claims.records.columns import RecordColumn
from tatagen.claims.records.conditions import Construal, alternatives, in_words, selected, sole_measure
from tatagen.claims.records.readings import (
    Conditions,
    RecordReading,
    cells_of,
    lookup,
    stated_number,
    subjects,
)
from tatagen.claims.records.scanning import ScannedSentence
from tatagen.facts.kinds.record_amounts import (
    Pooling,
    RecordAggregate,
    RecordComparison,
    RecordRank,
    RecordSameness,
)
from tatagen.facts.kinds.record_rows import RecordFact

_SUPERLATIVES = {"highest": 1, "lowest": -1, "latest": 1, "earliest": -1}
_COMPARATIVES = {"more": 1, "less": -1, "later": 1, "earlier": -1, "same": 0, "difference": 1}
_TIMED = ("latest", "earliest", "later", "earlier")
_MOST_MEASURES = 3


def aggregates(scan: ScannedSentence, construal: Construal) -> Iterator[RecordReading]:
    if not construal.stated:
        return
    pooling: Pooling = "mean" if "mean" in scan.cues else "sum"
    naming, is_asked = construal.stated[0], pooling in scan.cues
    number, rows = stated_number(scan, naming), selected(construal.conditions, scan.index.rows)
    for column, fit in _measures(scan, naming.places.start, pooling):
        first = cells_of(column, rows & column.sizes.keys())
        if len(first) < 2 or column.has_months or (column.is_label and pooling == "sum"):
            continue
        scope = in_words(construal.conditions)
        fact = RecordAggregate(
            first,
            stated=number,
            bound=naming.bound,
            name=column.name,
            scope=scope,
            pooling=pooling,
            order=column.sizes,
        )
        is_near = naming.bound == "=" and 0.6 < (fact.derive() or 0) / (number.readings[0] or 1) < 1.6
        if is_asked or is_near:
            cues = ("mean", "sum", "both", "sole", *["every"] * is_asked)
            features = [*fit, f"asked:{is_asked}", f"near:{is_near}", f"close:{is_near}:{is_asked}"]
            yield RecordReading("pooled", [fact], cues, [column], features)


def superlatives(scan: ScannedSentence, construal: Construal) -> Iterator[RecordReading]:
    conditions, cues = construal.conditions, dict(scan.cues)
    place, spent = 1, ["every", "sum", "both"]
    if "any_other" in cues:  # "More than any other"
        cues |= {end: cues[cue] for cue, end in (("more", "highest"), ("less", "lowest")) if cue in cues}
        spent += ["more", "less"]
    for naming in construal.spare:
        piece, following = scan.pieces[naming.places.start], scan.pieces[naming.places.stop :]
        if (
            "ordinal" in piece.cues
            and piece.number
            and following
            and following[0].cues & _SUPERLATIVES.keys()
        ):
            place, spent = int(piece.number.readings[0]), [*spent, "ordinal"]
        elif "earliest" in piece.cues:
            cues["earliest"], spent = [naming.places.start], [*spent, "ordinal"]
    for cue, direction in _SUPERLATIVES.items():
        if cue not in cues or not conditions or place < 1:
            continue
        at, used = cues[cue][-1], (cue, *spent)
        measures = list(_measures(scan, at, cue))
        for column, fit in () if construal.stated else measures:
            for way, said, scope in _splits(conditions, column, at):
                peers = tuple((one,) for one in cells_of(column, selected(scope, frozenset(column.sizes))))
                for sign, turned in _directions(scan, column, direction, at) if peers else ():
                    facts = [
                        _rank(scan, column, own, scope, peers, direction=sign, place=place)
                        for own in next(subjects(said))[1]
                    ]
                    features = [*fit, way, turned, *["single"] * (len(peers) == 1)]
                    features += ["tied"] * (len(facts[0].holders()) > len(facts))
                    features += ["unmet"] * (not selected(conditions, scan.index.rows))
                    yield RecordReading("timed" if cue in _TIMED else "rank", facts, used, [column], features)
        if cue not in _TIMED and "particular" not in scan.pieces[at].cues:
            quantities = [one for one, _ in measures if one.is_quantity]
            for reading in _group_ranks(scan, construal, quantities[:1], direction, place, at):
                yield reading._replace(cues=(*used, *reading.cues))


def comparisons(scan: ScannedSentence, construal: Construal) -> Iterator[RecordReading]:
    rows = scan.index.rows
    stated = stated_number(scan, construal.stated[0]) if construal.stated else None
    bound = construal.stated[0].bound if construal.stated else "="
    for cue, direction in _COMPARATIVES.items():
        if cue not in scan.cues or (cue == "difference" and not stated) or (cue == "same" and stated):
            continue
        at, used = scan.cues[cue][0], (cue, "both", "sum", "difference", *["every"] * (cue == "same"))
        kind = ("order" if cue in _TIMED else cue if cue == "same" else "compare") + " by" * bool(stated)
        measures = list(_measures(scan, at, cue))
        for way, one, two in _sides(scan, construal.conditions, at):
            left, right = selected(one, rows), selected(two, rows)
            if not (left and right):
                facts = [lookup(scan, side) for side in (one, two)]
                yield RecordReading("no side", facts, used, [one for one, _ in measures], [way])
                continue
            words: dict[str, Any] = {
                "scope": in_words(one),
                "other": in_words(two),
                "stated": stated,
                "bound": bound,
            }
            is_many = max(len(left), len(right)) > 1
            for column, fit in measures if left != right else ():
                known = column.cells if cue == "same" else column.sizes
                first, second = (cells_of(column, side & known.keys()) for side in (left, right))
                if not (first and second) or (stated and column.has_months):
                    continue
                features = [*fit, way, f"many:{is_many}"]
                if cue == "same":
                    scope, said = f"{words['scope']} and where {words['other']}", f"{column.name} is the same"
                    same = RecordSameness(first, second, name=column.name, scope=scope, said=said)
                    if not any(own.column is column and own not in two for own in one):
                        yield RecordReading(kind, [same], used, [column], features)
                    continue
                pooling: Pooling = "sum" if is_many and column.is_quantity and cue not in _TIMED else "value"
                if cue == "difference":
                    direction = 1 if column.sizes[first[0].row] > column.sizes[second[0].row] else -1
                for sign, turned in _directions(scan, column, direction, at):
                    fact = RecordComparison(
                        first,
                        second,
                        direction=sign,
                        name=column.name,
                        pooling=pooling,
                        order=column.sizes,
                        is_timed=column.form == "date",
                        **words,
                    )
                    yield RecordReading(kind, [fact], used, [column], [*features, turned])
            first, second = cells_of(one[0].column, left), cells_of(two[0].column, right)
            if is_many and first and second and cue not in _TIMED and _may_count(scan, at):
                fact = RecordComparison(first, second, direction=direction, pooling="count", **words)
                yield RecordReading("compare counts", [fact], used, (), [way])
        named = sorted((one for one in scan.headers if one.is_quantity), key=lambda one: scan.headers[one][0])
        if len(named) == 2 and cue not in _TIMED:  # "More gold than silver"
            own, scope = selected(construal.conditions, rows), in_words(construal.conditions)
            first, second = (tuple(v for v in cells_of(one, own) if v.amount is not None) for one in named)
            if first and second:
                other = f"the column is {named[1].name}"
                fact = RecordComparison(
                    first,
                    second,
                    None,
                    direction,
                    stated,
                    name=named[0].name,
                    scope=scope,
                    other=other,
                    pooling="sum",
                )
                yield RecordReading("compare columns", [fact], used, named, [f"many:{len(first) > 1}"])


def _may_count(scan: ScannedSentence, at: int) -> bool:
    """Whether the "more" or "most" at a place may be of records, and not of some amount in them."""
    measures = (one for one in scan.headers if one.form in ("number", "score") and not one.is_label)
    if "than" in scan.pieces[at].cues and sole_measure(scan):  # "Hill took more than Market"
        return False
    is_sizing = "sizing" in scan.pieces[at].cues and "tally" not in scan.cues
    return not (is_sizing or any(scan.gap(at, own) < 3 for one in measures for own in scan.headers[one]))


def _measures(scan: ScannedSentence, at: int, cue: str) -> Iterator[tuple[RecordColumn, list[str]]]:
    """The columns that the cue at a place may be about, each with the features of that choice."""

    def distance(column: RecordColumn) -> float:
        return min(scan.gap(at, one) + 0.5 * (one < at) for one in scan.headers[column])

    named = sorted(
        (one for one in scan.headers if (one.sizes and not one.is_identifier) or cue == "same"), key=distance
    )
    if cue != "same" and cue not in _TIMED and any(one.is_quantity for one in named):
        named = [one for one in named if not one.is_label or one.form != "number"]
    if is_particular := "particular" in scan.pieces[at].cues:  # "Tallest" is not said of a price.
        named = [one for one in named if distance(one) < 1 or one.dates]
    if cue in _TIMED:
        named = [one for one in named if one.form in ("date", "rank", "number")]
    for order, column in enumerate(named[:_MOST_MEASURES]):
        if not order or distance(named[0]) >= min(distance(column), 1):
            fit = [f"measure:{min(int(distance(column)), 3)}", f"order:{order}", f"form:{column.form}"]
            yield column, fit + ["guessed"] * column.is_guessed
    if cue in _TIMED:
        timed = [one for one in scan.index.columns if one.dates] or [
            one for one in scan.index.columns if one.form == "rank"
        ]
        yield from ((one, ["measure:time", f"form:{one.form}"]) for one in timed[:1] if one not in named)
    elif not (named or is_particular) and cue != "same" and (sole := sole_measure(scan)):
        yield sole, ["measure:sole"]


def _directions(
    scan: ScannedSentence, column: RecordColumn, direction: int, at: int
) -> Iterator[tuple[int, str]]:
    """The ends of a column that a word may mean. The best rank, and the oldest date, are the lowest."""
    cues = scan.pieces[at].cues
    is_turned = column.form == "rank" and not cues.intersection(_TIMED)
    if "aged" in cues and column.dates:
        yield -direction, "sense:aged"
    elif is_turned and at - 1 in scan.headers.get(column, ()) and scan.is_verb(scan.pieces[at - 1]):
        yield -direction, "sense:plain"  # "Ranked higher"
    elif is_turned or "merit" in cues:
        yield from ((sign * direction, f"sense:{sign}:{column.form}:{'merit' in cues}") for sign in (1, -1))
    else:
        yield direction, "sense:plain"


def _splits(
    conditions: Conditions, column: RecordColumn, at: int
) -> Iterator[tuple[str, Conditions, Conditions]]:
    """The ways to part conditions into those said of the extreme record, and those that choose its peers."""
    if all(one.bound == "=" for one in conditions):
        yield f"split:whole:{min(len(conditions), 3)}", conditions, []
    own = [one for one in conditions if one.column is column and one.bound == "="]
    splits = {
        "value": own,
        "before": [one for one in conditions if one.at < at or one in own],
        "last": alternatives(conditions)[-1],
        "narrow": [one for one in conditions if len(one.rows) < 2 or one in own],
    }
    splits["exact"] = [one for one in conditions if one.bound == "="]
    seen = [[], list(conditions)]
    for way, said in splits.items():
        if said not in seen and all(one in said for one in own) and all(one.bound == "=" for one in said):
            seen.append(said)
            yield f"split:{way}", said, [one for one in conditions if one not in said]


def _rank(
    scan: ScannedSentence,
    column: RecordColumn,
    said: Conditions,
    scope: Conditions,
    peers: tuple,
    **more: object,
) -> RecordRank:
    met = selected([*said, *scope], scan.index.rows)
    first = cells_of(column, met & column.sizes.keys()) or peers[0]
    labels = next(
        (one.column for one in said if one.column is not column or "pooling" in more), scan.index.columns[0]
    ).cells
    words = {
        "name": column.name,
        "said": in_words(said),
        "scope": in_words(scope),
        "is_timed": column.form == "date" and "pooling" not in more,
    }
    return RecordRank(first, met=met, peers=peers, order=column.sizes, labels=labels, **words, **more)  # type: ignore[arg-type]


def _group_ranks(
    scan: ScannedSentence,
    construal: Construal,
    measures: Sequence[RecordColumn],
    direction: int,
    place: int,
    at: int,
) -> Iterator[RecordReading]:
    """That one value of a column has the most records, or the highest sum."""
    stated = stated_number(scan, construal.stated[0]) if construal.stated else None
    for said in construal.conditions:
        scope = [one for one in construal.conditions if one is not said]
        rows = selected(scope, scan.index.rows)
        is_one_text = len({one.written for one in cells_of(said.column, said.rows)}) == 1
        if not is_one_text or len(said.column.texts) == len(said.column.cells) or said.column in measures:
            continue
        for column in (*measures, said.column):
            pooling: Pooling = "count" if column is said.column else "mean" if "mean" in scan.cues else "sum"
            groups = collections.defaultdict(list)
            for cell in cells_of(column, rows if pooling == "count" else rows & column.sizes.keys()):
                if label := said.column.cells.get(cell.row):
                    groups[None if cell.row in said.rows else label.written].append(cell)
            if None in groups and 1 < len(groups) < len(rows):
                peers = tuple(map(tuple, groups.values()))
                more = {"direction": direction, "place": place, "pooling": pooling, "stated": stated}
                fact: RecordFact = _rank(scan, column, [said], scope, peers, **more)
                features = [f"named:{column in scan.headers}", f"size:{min(len(scope), 2)}"]
                is_countable = not stated or stated.readings[0] <= len(rows)
                if pooling != "count" or (is_countable and _may_count(scan, at)):
                    yield RecordReading("group", [fact], ["mean"] * (pooling == "mean"), [column], features)


def _sides(
    scan: ScannedSentence, conditions: Conditions, at: int
) -> Iterator[tuple[str, Conditions, Conditions]]:
    """The ways to part conditions into the two sides of a comparison."""
    seen = []
    for way, groups in subjects(conditions):
        if len(groups) == 2:
            seen.append([set(map(id, one)) for one in groups])
            yield f"sides:{way}", groups[0], groups[1]
    pivot = next((one for one in scan.cues.get("than", ()) if one >= at), at)
    one, two = [own for own in conditions if own.at < pivot], [own for own in conditions if own.at > pivot]
    if one and two and [set(map(id, one)), set(map(id, two))] not in seen:
        yield f"sides:pivot:{bool(seen)}", one, two
