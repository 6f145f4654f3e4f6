"""Weighs a sentence's readings, and decides whether the best is sure enough for a verdict."""

import functools
import importlib.resources
import json
import math
from collections.abc import Mapping, Sequence

from tatagen.claims.records.candidates import RecordCandidate
from tatagen.claims.records.conditions import RowCondition, selected
from tatagen.claims.records.scanning import ScannedSentence
from tatagen.language.words import WORD

RecordWeights = Mapping[str, Sequence[float]]
"""Each feature's weight in a reading that is false, and in one that is true."""
LEAST_CONFIDENCE = 0.65


@functools.cache
def shipped_weights() -> RecordWeights:
    """The weights that `benchmarks/fit_records.py` made."""
    stored = importlib.resources.files(__package__).joinpath("weights.json").read_text(encoding="utf-8")
    return {name: pair for name, pair in json.loads(stored).items() if name != "credit"}


def best_of(found: Sequence[RecordCandidate], weights: RecordWeights) -> tuple[RecordCandidate, float]:
    """The likeliest reading with the likelier truth, and the probability of that truth.

    Beside the readings stands one of weight 2, "none of these", which is as often true as false.
    """
    odds = [
        math.exp(sum(weights[name][one.holds] for name in one.features if name in weights)) for one in found
    ]
    truth = (1 + sum(own for own, one in zip(odds, found, strict=True) if one.holds)) / (2 + sum(odds))
    _, best = max(zip(odds, found, strict=True), key=lambda pair: (pair[1].holds == (truth > 0.5), pair[0]))
    return best, truth if best.holds else 1 - truth


def rests_on_table(scan: ScannedSentence, best: RecordCandidate) -> bool:
    """Whether a sentence has no cause, name, time or attribute that the table lacks."""
    conditions, reading = best.construal.conditions, best.reading
    cues = {cue for cue, places in scan.cues.items() if not (scan.idle | scan.named).issuperset(places)}
    used = {*reading.columns, *(one.column for one in conditions)}
    if "cause" in cues or ("anaphor" in cues and WORD.search(scan.text, 0, scan.offset)):
        return False
    # One may win medals or points, but only a column of results shows who won or lost a game.
    if "outcome" in cues and (
        "defeat" in cues or not any(one.is_quantity or one.form == "rank" for one in used)
    ):
        return False
    # A list that ends in 2020 says nothing of 2021, unless that is given as the date of one of its records.
    is_pinned = reading.kind == "lookup" and all(len(fact.first) == 1 for fact in reading.facts)
    if not is_pinned and any(_is_out_of_range(scan, one) for one in conditions):
        return False
    if reading.kind == "lookup":
        # "The Sales staff are in Leeds" is not shown by some of them.
        rows = selected(conditions[:-1], scan.index.rows)
        if best.holds and "plural" in cues and len(reading.facts) == 1 and not rows <= conditions[-1].rows:
            return False
        return not scan.unknown and (
            len(conditions) > 1 or (conditions[0].column in scan.headers and conditions[0].bound == "=")
        )
    if reading.kind == "none" and len(conditions) < 2 and not (scan.headers or "things" in cues):
        return False
    # One verb may stand for what the records are, as "failed" does in "5 banks failed in 2023".
    return len(scan.unknown) < 2 and all(map(scan.is_verb, scan.unknown))


def _is_out_of_range(scan: ScannedSentence, condition: RowCondition) -> bool:
    if condition.rows or not condition.column.dates:
        return False
    naming = next((one for one in scan.namings if one.places.start == condition.at), None)
    year = naming.day.year if naming and naming.day else scan.pieces[condition.at].value or 0
    years = [day.year for day in condition.column.dates.values()]
    return not (year and min(years) <= year <= max(years))
