"""Sentences about a table of records: lookups, counts, quantifiers, superlatives, comparisons and sums."""

import functools
import re
from typing import Literal, NamedTuple

from tatagen.claims.links import LinkedSentence
from tatagen.claims.records.candidates import RecordCandidate, candidates
from tatagen.claims.records.columns import RecordIndex
from tatagen.claims.records.pieces import record_words
from tatagen.claims.records.ranking import LEAST_CONFIDENCE, best_of, rests_on_table, shipped_weights
from tatagen.claims.records.scanning import ScannedSentence
from tatagen.claims.table_index import TableIndex
from tatagen.facts.fact import Fact
from tatagen.tables.observations import COLUMNS, ROWS

_QUESTION = re.compile(r"[^\w.!]*[?\u061f](?![\"'”»])")
_COUNTING = ("count", "quantifier")


class RecordParse(NamedTuple):
    """What a sentence says of a table of records.

    Attributes:
        verdict: What the table shows it to be.
        confidence: The fitted probability that it is true if its claims hold, or false if they fail.
        claims: Each fact with its span in the text, and whether the sentence denies it. An unverified
            sentence has its likeliest reading here, which is not to be relied on.
        needs_records: Whether the reading rests on cells of text, conditions on numbers or counts of rows,
            and not only on labelled numbers.
    """

    verdict: Literal["supported", "contradicted", "unverified"]
    confidence: float
    claims: list[tuple[int, int, Fact, bool]]
    needs_records: bool


def parse_records(index: TableIndex, sentence: LinkedSentence) -> RecordParse | None:
    """A sentence's verdict, or None if the table is not of records or the sentence has no reading."""
    if not (scan := scan_sentence(index, sentence)) or not (found := candidates(scan)):
        return None
    best, confidence = best_of(found, shipped_weights())
    start, end = sentence.tokens[0].start, sentence.tokens[-1].end
    is_decided = confidence >= LEAST_CONFIDENCE and rests_on_table(scan, best)
    return RecordParse(
        "unverified" if not is_decided else "supported" if best.holds else "contradicted",
        confidence,
        [(start, end, fact, best.reading.is_negated) for fact in best.reading.facts],
        _needs_records(best),
    )


def scan_sentence(index: TableIndex, sentence: LinkedSentence) -> ScannedSentence | None:
    """What a sentence names, if its table is of records and it is not a question."""
    if not sentence.tokens or _QUESTION.match(sentence.text, sentence.tokens[-1].end):
        return None
    return ScannedSentence(records, sentence) if (records := _records_of(index)) else None


@functools.lru_cache(maxsize=8)
def _records_of(index: TableIndex) -> RecordIndex | None:
    """A table's records, unless it is only an excerpt, or a cross-tabulation with levels of headings."""
    reading, language = index.reading, index.evidence.lexicon.language.language
    if (
        reading.layout.excerpt
        or reading.parents
        or len(reading.headings[ROWS]) < 2
        or not index.evidence.lexicon.language.records
    ):
        return None
    is_nested = any(one.parent for one in reading.headings[ROWS].values())
    is_nested |= any(len(one.steps) > 1 for one in reading.headings[COLUMNS].values())
    if is_nested and 4 * sum(one.amount is None for one in reading.observations) < len(reading.observations):
        return None
    records = RecordIndex(reading, record_words(language))
    return records if records.columns else None


def _needs_records(best: RecordCandidate) -> bool:
    conditions, reading = best.construal.conditions, best.reading
    return (
        any(fact.relation in _COUNTING or getattr(fact, "pooling", "") == "count" for fact in reading.facts)
        or any(one.bound != "=" for one in conditions)
        or any(
            not (one.is_label or one.is_quantity)
            for one in (*(own.column for own in conditions), *reading.columns)
        )
        or any(len(one.rows) > 1 and one.column.is_label for one in conditions)
    )
