"""The numerals that a text about a table may use: the reverse of what `support.py` accepts."""

import functools
from collections.abc import Iterator

from tatagen.claims.support import Evidence, evidence_of
from tatagen.claims.table_index import TableIndex, index_of
from tatagen.facts.fact import size_of
from tatagen.language.lexicon import known_language
from tatagen.language.numbers import Number
from tatagen.language.numerals import (
    Numeral,
    amount_numerals,
    begins_with_percent,
    exact_forms,
    rounded_forms,
    written_numeral,
)
from tatagen.tables.datasets.tata.cells import cell_values, label_text
from tatagen.tables.observations import Observation
from tatagen.tables.table import Table

# More than fit in a model's input.
_MOST_CELLS = 1024


def table_numerals(table: Table, language: str) -> set[Numeral]:
    """What a text may write of the title, the unit and the first cells. Values are in the table's scale."""
    language = known_language(language)
    index = index_of(table, language)
    values = (_of_value(value, index, language) for value in index.evidence.values[:_MOST_CELLS])
    return set(label_numerals(table, language)).union(*values)


def label_numerals(table: Table, language: str) -> frozenset[Numeral]:
    """The numbers of the title, the unit and the first labels, as they stand: "1 million", "10 percent"."""
    language = known_language(language)
    return _of_labels(evidence_of(table, language), language)


# Each of a table's plans asks for these.
@functools.lru_cache(maxsize=8)
def _of_labels(evidence: Evidence, language: str) -> frozenset[Numeral]:
    table, values = evidence.reading.table, {value.position for value in evidence.values}
    cells = ((cell, (row, column)) for row, line in enumerate(table.grid) for column, cell in enumerate(line))
    labels = dict.fromkeys(label_text(cell) for cell, position in cells if position not in values)
    texts = (table.title, table.unit, *list(labels)[:_MOST_CELLS])
    return frozenset(numeral for text in texts for numeral in _of_text(text, evidence, language))


def _of_text(text: str, evidence: Evidence, language: str) -> Iterator[Numeral]:
    numbers = [token.number for token in evidence.tokens_of_label(text) if token.number]
    for number in (form for one in numbers for form in (one, *one.parts)):
        if written := written_numeral(number):
            # A label may be in another language than the text, which still quotes it.
            is_percent = written.takes_percent or begins_with_percent(text[number.end :])
            yield written._replace(takes_percent=is_percent)
        # The largest reading is the 2009 of "2008-09" and the 1000 of "1,000". A year takes no separator.
        size = max(number.readings)
        forms = {f"{size:f}"} if number.is_year else exact_forms(size, language)
        yield from (Numeral(form, number.is_percent) for form in forms)


def _of_value(value: Observation, index: TableIndex, language: str) -> Iterator[Numeral]:
    size, evidence = size_of(value), index.evidence
    if size is None or value.datum.interval or ":" in value.written:
        # A band, an interval or a duration is quoted.
        for numeral in _of_text(value.written, evidence, language):
            yield numeral._replace(takes_percent=numeral.takes_percent or value.is_percent)
    if size is None:
        return
    # A table that gives no unit may still hold percentages or proportions.
    whole = index.implied_whole(value)
    is_in_points = whole and any(
        evidence.lexicon.has_cue(one, "points") for one in (*value.labels, index.reading.unit)
    )
    for amount in {size, abs(size)}:
        yield from amount_numerals(amount, value.is_percent or (whole == 100 and not is_in_points), language)
        # A spreadsheet may have stored 16.6 as 0.166.
        if whole == 1 or (
            abs(amount) < 1 and evidence.has_value(Number(text="", start=0, readings=(amount.scaleb(2),)))
        ):
            yield from amount_numerals(amount.scaleb(2), whole == 1, language)
    if value.is_scaled:
        # A percentage may be quoted as it is stored, but 0.57 is never "1".
        stored = (form for amount in cell_values(value.cell) for form in rounded_forms(amount, language))
        yield from (Numeral(form, False) for form in stored if not form.lstrip("-").isdecimal())
