"""Every reading of a sentence that leaves out nothing that matters, with its truth and its features."""

from collections.abc import Iterator
from typing import NamedTuple

from tatagen.claims.records.conditions import Construal, RowCondition, construals
from tatagen.claims.records.orderings import aggregates, comparisons, superlatives
from tatagen.claims.records.readings import RecordReading, counts, lookups, quantifiers
from tatagen.claims.records.scanning import STRONG, WEAK, ScannedSentence
from tatagen.facts.fact import evaluate
from tatagen.facts.kinds.record_amounts import RecordAggregate
from tatagen.facts.kinds.record_rows import RecordFact

_DENIABLE = ("every", "sole", "majority", "highest", "lowest", "earliest", "latest", "same")
_MOST_NAMINGS, _MOST_DIGITS, _LEAST_TELLING = 12, 24, 10


class RecordCandidate(NamedTuple):
    """A reading, the way that it takes the sentence's namings, whether it is true, and its features."""

    reading: RecordReading
    construal: Construal
    holds: bool
    features: list[str]


def candidates(scan: ScannedSentence) -> list[RecordCandidate]:
    """A sentence's readings. A sum that comes out exactly is no accident, and leaves no others."""
    sizes = (piece.number.readings[0].adjusted() for piece in scan.pieces if piece.number)
    if len(scan.namings) > _MOST_NAMINGS or max(sizes, default=0) > _MOST_DIGITS:
        return []
    found = [one for one in _all_candidates(scan) if "unused:quantity" not in one.features]
    if exact := [one for one in found if one.holds and any(map(_is_exact_sum, one.reading.facts))]:
        return [one._replace(features=[*one.features, "exact sum"]) for one in exact]
    if len({one.holds for one in found}) == 1 and not scan.unknown:
        return [one._replace(features=[*one.features, "unanimous"]) for one in found]
    return found


def _is_exact_sum(fact: RecordFact) -> bool:
    is_pooled = isinstance(fact, RecordAggregate) and fact.pooling in ("sum", "mean")
    return (
        is_pooled
        and fact.bound == "="
        and bool(fact.stated and abs(fact.stated.readings[0]) >= _LEAST_TELLING)
    )


def _all_candidates(scan: ScannedSentence) -> Iterator[RecordCandidate]:
    cues = {cue for cue, places in scan.cues.items() if not scan.idle.issuperset(places)}
    general = [f"unknown:{'verb' if scan.is_verb(one) else 'word'}" for one in scan.unknown]
    general += [
        f"has:{cue}" for cue in cues & {"joiner", "than", "fraction", "between", "outcome", "over", "under"}
    ]
    found, is_denied = construals(scan), _is_denied(scan)
    readers = (*(() if is_denied else (lookups, counts, aggregates)), quantifiers, superlatives, comparisons)
    for construal in found if is_denied else (one for plain in found for one in _with_negations(scan, plain)):
        needed = (cues & STRONG) - ({"negation", "except"} if construal.is_negated else set())
        spare = _spare_numbers(scan, construal)
        needed |= {one for one in spare if not one.startswith("spare:")}
        own = [*general, *construal.features, *(one for one in spare if one not in needed)]
        own.append(f"extra cost:{min(int(construal.cost - found[0].cost + 0.5), 3)}")
        for reader in readers:
            for reading in reader(scan, construal) if "number" not in needed else ():
                if is_denied and not reading.is_negated and len(reading.facts) == 1 and not construal.stated:
                    features = [*reading.features, "denied"]
                    reading = reading._replace(
                        cues=(*reading.cues, "negation"), features=features, is_negated=True
                    )
                if not needed.issubset(reading.cues):
                    continue
                results = {evaluate(fact).holds for fact in reading.facts}
                if None not in results:
                    features = [*own, *_features(scan, construal, reading, cues)]
                    yield RecordCandidate(reading, construal, results == {not reading.is_negated}, features)


def _is_denied(scan: ScannedSentence) -> bool:
    """Whether a "not" bears on the cue that follows it, as in "not all" and "did not have the most"."""
    places = [at for cue in _DENIABLE for at in scan.cues.get(cue, ()) if at not in scan.idle]
    return any(
        0 < at - one < 4 and scan.gap(one, at) < 2 for one in scan.cues.get("negation", ()) for at in places
    )


def _features(
    scan: ScannedSentence, construal: Construal, reading: RecordReading, cues: set[str]
) -> list[str]:
    kind = reading.kind
    used = {*reading.columns, *(one.column for one in construal.conditions)}
    covered = {at for column in used for at in scan.headers.get(column, ())}
    unused = {
        places[0]: "light"
        if all(scan.is_ordinary(scan.pieces[at]) for at in places)
        else "quantity"
        if column.is_quantity
        else column.form
        for column, places in scan.headers.items()
        if covered.isdisjoint(places)
    }
    features = [f"kind:{kind}", *reading.features, *(f"{kind}/{one}" for one in reading.features)]
    features += [f"unused:{form}" for form in unused.values()]
    features += [f"{kind}/unused"] * bool(unused) + [f"{kind}/unknown"] * bool(scan.unknown)
    return features + [f"{kind}/cue:{cue}" for cue in cues & (WEAK | {"sole", "every"})]


def _spare_numbers(scan: ScannedSentence, construal: Construal) -> list[str]:
    """For each spare number, a feature that excuses it, or the cue that it needs."""
    index, found = scan.index, []
    for naming in construal.spare:
        piece = scan.pieces[naming.places.start]
        value = piece.number.readings[0] if piece.number else None
        sizes = {len(index.rows), *(len(one.rows) for one in construal.conditions)}
        sizes |= {len(one.texts) for one in scan.headers}
        opener = scan.pieces[max(naming.places.start - 2, 0) : naming.places.start]
        if "ordinal" in piece.cues:
            found.append("ordinal")
        elif value == 1 and piece.word:
            found.append("spare:one")
        else:
            is_whole = value in sizes and any(one.cues & {"linking", "every"} for one in opener)
            found.append("spare:whole" if is_whole else "number")
    return found


def _with_negations(scan: ScannedSentence, construal: Construal) -> Iterator[Construal]:
    """A construal, and then with its "not" on the next condition, or the next column: "no medals"."""
    yield construal
    places = scan.cues.get("negation") or scan.cues.get("except")
    if not places or len({at - order for order, at in enumerate(places)}) > 1:
        return
    at, conditions = places[-1], construal.conditions
    following = next((one for one in conditions if one.at > at), None)
    used = {one.column for one in conditions}
    for column, own in scan.headers.items():
        if column.is_quantity and column not in used and any(0 < one - at <= 5 for one in own):
            rows = frozenset(row for row, size in column.sizes.items() if not size)
            zero = RowCondition(column, rows, at, f"{column.name} is 0")
            features = (*construal.features, "negation:zero")
            yield construal._replace(conditions=(*conditions, zero), features=features, is_negated=True)
    if following:
        turned = following._replace(
            rows=scan.index.rows - following.rows, words=f"not ({following.words})", bound="≠"
        )
        conditions = tuple(turned if one is following else one for one in conditions)
        features = (*construal.features, f"negation:{min(scan.gap(at, following.at), 3)}")
        yield construal._replace(conditions=conditions, features=features, is_negated=True)
