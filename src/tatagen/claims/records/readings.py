"""The facts that a sentence may state of which records there are: lookups, counts and quantifiers."""

import dataclasses
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

from tatagen.claims.records.columns import STEM, RecordColumn, Rows
from tatagen.claims.records.conditions import Construal, RowCondition, alternatives, in_words, selected
from tatagen.claims.records.scanning import Naming, ScannedSentence
from tatagen.facts.kinds.record_rows import RecordCount, RecordFact, RecordLookup, RecordQuantifier
from tatagen.language.numbers import Number
from tatagen.tables.observations import Observation

Conditions = Sequence[RowCondition]


class RecordReading(NamedTuple):
    """Something that a sentence may mean.

    Attributes:
        kind: Its sort, by which its features are named.
        facts: What must all hold.
        cues: The cues that it accounts for.
        columns: The columns that it uses, beside those of its conditions.
        features: What else the weights are told of it.
        is_negated: Whether the sentence denies each fact.
    """

    kind: str
    facts: Sequence[RecordFact]
    cues: Collection[str] = ()
    columns: Collection[RecordColumn] = ()
    features: Sequence[str] = ()
    is_negated: bool = False


def cells_of(column: RecordColumn, rows: Iterable[int]) -> tuple[Observation, ...]:
    return tuple(column.cells[row] for row in sorted(rows) if row in column.cells)


def stated_number(scan: ScannedSentence, naming: Naming) -> Number:
    """A naming's number, without a hedge that its bound stands for."""
    number = scan.pieces[naming.places.start].number
    assert number
    return number if naming.bound == "=" else dataclasses.replace(number, hedge=None)


def subjects(conditions: Conditions) -> Iterator[tuple[str, list[list[RowCondition]]]]:
    """The ways to share conditions out among the records that a sentence lists, as in "A and B scored 3"."""
    groups = alternatives(conditions)
    longest = max(groups, key=len, default=[])
    if len(longest) < 2:
        yield "one", [list(conditions)]
        return
    own = [list(row) for row in zip(*(one for one in groups if len(one) == len(longest)), strict=True)]
    rest = [one for group in groups if len(group) < len(longest) for one in group]
    if all(len(group) in (1, len(longest)) for group in groups):
        yield "shared", [[*one, *rest] for one in own]
    for condition in rest:
        min(own, key=lambda one: min(abs(condition.at - other.at) for other in one)).append(condition)
    if rest:
        yield "nearest", own


def lookup(scan: ScannedSentence, conditions: Conditions) -> RecordLookup:
    """That a record meets all the conditions. It asserts the one that the others test most narrowly."""

    def scope(said: RowCondition) -> Rows:
        return frozenset(said.column.cells).intersection(*(one.rows for one in conditions if one is not said))

    said = min(
        reversed(conditions), key=lambda one: len(scope(one)) or len(scan.index.rows) + len(one.rows) + 1
    )
    rows, others = scope(said), [one for one in conditions if one is not said]
    # With two conditions wrong, no record is left to be put right.
    met, words = (said.rows, said.words) if rows else (frozenset(), in_words(conditions))
    first = cells_of(said.column, rows or said.column.cells)
    return RecordLookup(
        first, name=said.column.name, scope=in_words(others if rows else ()), said=words, met=met
    )


def lookups(scan: ScannedSentence, construal: Construal) -> Iterator[RecordReading]:
    conditions = construal.conditions
    if construal.stated or not conditions:
        return
    for way, groups in subjects(conditions):
        if way != "one" and min(map(len, groups)) < 2:
            continue
        facts = [lookup(scan, group) for group in groups]
        size = min(map(len, groups))
        features = [f"subjects:{way}", f"size:{min(size, 4)}"]
        features += ["pinned"] * all(len(fact.first) == 1 for fact in facts)
        features += ["two wrong"] * any(size > 1 and not fact.scope for fact in facts)
        if not construal.is_negated and not (way != "one" and "or" in scan.cues):
            yield RecordReading("lookup", facts, ("both", *["every"] * (way != "one")), (), features)
        if "negation" in scan.cues and not construal.is_negated:
            yield RecordReading("none", facts, ("negation", "both", "every"), (), features, is_negated=True)
        elif construal.is_negated and size > 1 and "except" not in scan.cues:
            kind = "unlike" if any(one.bound == "≠" for one in conditions) else "lookup"
            yield RecordReading(kind, facts, ("both",), (), features)


def counts(scan: ScannedSentence, construal: Construal) -> Iterator[RecordReading]:
    if not construal.stated:
        return
    naming, conditions, index = construal.stated[0], construal.conditions, scan.index
    number, at = stated_number(scan, naming), naming.places.start
    value = number.readings[0]
    if value != int(value) or not 0 <= value <= 2 * len(index.rows) + 5 or number.is_percent or number.unit:
        return
    following = [n for n in range(at + 1, min(at + 7, len(scan.pieces))) if scan.pieces[n].key]
    following = [n for n in following if not scan.pieces[n].number and "distinct" not in scan.pieces[n].cues][
        :2
    ]
    counted = [one for one, places in scan.headers.items() if not set(following).isdisjoint(places)]
    nouns = [scan.pieces[n] for n in (at, *following)]
    is_titled = any(one.key[:STEM] in index.title for one in nouns[1:])
    is_generic = any(
        one.cues & {"things", "once", "twice", "thrice"} or index.lists(one.key) for one in nouns
    )
    is_named = any(one.at in following for one in conditions)
    noun = "generic" if is_generic else "title" if is_titled else "cell" if is_named else "other"
    if counted and following[0] in scan.headers[counted[0]]:
        noun = "quantity" if counted[0].is_quantity else "header"
    if noun in ("other", "quantity") and not is_generic and following[:1] == [at + 1]:
        return  # Twelve members, or twelve gold medals, are not twelve rows.
    features = [f"noun:{noun}", f"size:{min(len(conditions), 3)}", f"bound:{naming.bound != '='}"]
    features.append(f"value:{min(int(value), 3)}")
    # "Only" is spent on a number that it stands beside, and not in "only Hill sold all three".
    near = [
        cue
        for cue in ("sole", "every")
        if any(scan.gap(one, at) < 3 and (one < at or cue == "every") for one in scan.cues.get(cue, ()))
    ]
    is_parted = any(scan.cues["sole"][0] < one.at < at for one in conditions) if "sole" in near else False
    cues = ("sum", "both", "distinct", *(() if is_parted and value > 1 else near))

    def count(own: Conditions, column: RecordColumn | None = None) -> RecordCount:
        rows, shown = selected(own, index.rows), column or (own[-1].column if own else index.columns[0])
        first = cells_of(shown, rows) or cells_of(shown, shown.cells)
        scope, is_distinct = in_words(own), column is not None
        return RecordCount(
            first,
            stated=number,
            name=shown.name,
            scope=scope,
            met=rows,
            bound=naming.bound,
            is_distinct=is_distinct,
        )

    plain = count(conditions)
    gap = abs(len(plain.met) - value)
    extra = ["empty"] * (not plain.met) + [
        f"gap:{'near' if gap <= max(2, len(plain.met) / 3) else 'far'}"
    ] * (gap > 0)
    groups = alternatives(conditions)
    listing = max(groups, key=len, default=[])
    yield RecordReading("count", [plain], cues, counted, [*features, *extra, *["union"] * (len(listing) > 1)])
    for column in counted[:2]:
        if (distinct := count(conditions, column)).derive() != len(plain.met):
            asked = f"asked:{'distinct' in scan.cues}"
            yield RecordReading("distinct", [distinct], cues, [column], [*features, asked])
    if len(listing) > 1:
        own = next(subjects(conditions))[1]
        yield RecordReading("each count", [count(one) for one in own], cues, counted, features)
        if len(listing) == value:  # "Two nations, A and B, won gold."
            rest = [one for one in conditions if one not in listing]
            facts = [count(rest), *(lookup(scan, one) for one in own)]
            yield RecordReading("listed count", facts[not rest :], cues, counted, features)
    used = {one.column for one in conditions}
    for column in [one for one in scan.headers if one.is_quantity and one not in {*used, *counted}][:1]:
        rows = frozenset(row for row, size in column.sizes.items() if size)  # "Three nations won gold."
        some = RowCondition(column, rows, at, f"{column.name} > 0", ">")
        yield RecordReading("count some", [count([*conditions, some])], cues, [column, *counted], features)


def quantifiers(scan: ScannedSentence, construal: Construal) -> Iterator[RecordReading]:
    conditions, rows = construal.conditions, scan.index.rows
    for cue in ("every", "majority", "sole"):
        if construal.stated or cue not in scan.cues or not conditions:
            continue
        at, groups = scan.cues[cue][0], alternatives(conditions)
        after = [one for one in conditions if one.at > at]
        before = [one for one in conditions if one.at < at]
        splits = {
            "whole": list(conditions),
            "last": groups[-1],
            "first": groups[0],
            "before": before,
            "after": after,
        }
        if "the_only" in scan.pieces[at].cues:  # "A is the only B", or "the only B is A"
            ways = ["before", "first"] if before else ["last", "whole"]
        elif before:
            ways = list(splits)
        else:  # "Only A is B", but "every B is A"
            ways = ["first"] if cue == "sole" else ["whole", "last"]
        seen: list[Conditions] = []
        for way in ways:
            said = splits[way]
            scope = [one for one in conditions if one not in said]
            first = cells_of(said[0].column, selected(scope, rows)) if said else ()
            if not first or said in seen:
                continue
            seen.append(said)
            fact = RecordQuantifier(
                first,
                scope=in_words(scope),
                said=in_words(said),
                met=selected(said, rows),
                is_majority=cue == "majority",
            )
            place = f"{way}:{bool(before)}:{bool(after)}:{bool(scope)}"
            features = [place, *["single"] * (len(first) == 1), *["never"] * (not fact.derive())]
            yield RecordReading(cue, [fact], (cue, "both"), (), features)
