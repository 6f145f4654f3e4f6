"""Which rows stand for a file that is too long to read cell by cell.

They are all the rows of the latest time, or the highest and lowest of those, and the whole history of a few.
So what is ranked among them is ranked over the whole file.
"""

import collections
from collections.abc import Sequence

import polars as pl

from tatagen.language.label_words import label_words
from tatagen.language.times import time_order
from tatagen.tables.flat.codes import multiplier
from tatagen.tables.flat.frames import FrameCensus, is_a_total, texts_in
from tatagen.tables.flat.roles import Roles
from tatagen.tables.flat.stubs import Stub, combinations, periods_of
from tatagen.tables.meaning.totals import total_labels
from tatagen.tables.sheets.formats.columnar import NUMBER

# In cells: what the ranking keeps, and what each history does.
_MOST_CELLS = 6000
# One more than the most ties that a sentence names, and one to come second.
_FEWEST_AT_AN_END = 6
_MOST_TIMES = 50_000
_ORDER = "order"


def choose_rows(
    rows: pl.DataFrame, roles: Roles, measured: Sequence[str], width: int
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows to keep, and those of them that may be ranked together.

    Args:
        rows: The file's rows.
        roles: The roles of its columns.
        measured: The names of the columns of `rows` that hold its quantities, as numbers.
        width: How many columns of values will be read.
    """
    census, most = FrameCensus(rows), _MOST_CELLS // max(width, 1)
    time = next((one for one in roles.stubs if one.role == "time" and not roles.groups), None)
    order = _order(time, census) if time else None
    # The stub with the most labels is ranked, and comes last.
    rest = [one for one in roles.stubs if one is not time or order is None]
    rest.sort(key=lambda one: (not one.is_measure, combinations(census, one)))
    if roles.multiplier is not None:
        factors = {texts: multiplier(texts[0]) for texts in census.distinct(roles.multiplier)}
        rows = rows.with_columns(pl.col(measured) * census.mapped([roles.multiplier], factors, pl.Float64))
    rows = rows.filter(pl.any_horizontal(pl.col(measured).is_not_null())) if measured else rows
    rows = rows.with_columns((pl.lit(0) if order is None else order).alias(_ORDER))
    peers = rows.filter(pl.col(_ORDER) == pl.col(_ORDER).max())
    for stub in rest[:-1] if roles.is_long else ():
        peers = _at_one_label(peers, stub) if peers.height > most else peers
    peers = _ends(peers, measured, most, rest[-1:])
    kept = [peers]
    for focus in _foci(peers, measured, rest[-1:]).iter_slices(1) if order is not None else ():
        keys = [str(at) for stub in rest for at in stub.columns]
        history = (rows.join(focus, on=keys, how="semi", nulls_equal=True) if keys else rows).sort(_ORDER)
        kept += [history.head(most // 4), history.tail(most // 4), _ends(history, measured, most // 2, ())]
    return pl.concat(kept), peers


def _order(time: Stub, census: FrameCensus) -> pl.Expr | None:
    """What to sort the rows by in time, if that can be told."""
    if combinations(census, time) > _MOST_TIMES:
        # So many times are time stamps, which sort as text if the year is first.
        is_sortable = len(time.columns) == 1 and all(label[:4].isdecimal() for label in time.labels(census))
        return texts_in(time.columns[0]) if is_sortable else None
    labels = {texts: time.label(texts) for texts in census.distinct(*time.columns)}
    periods = periods_of(list(labels.values()), time.name)
    # Of years among their quarters, the commoner kind counts.
    commonest = [part for part, _ in collections.Counter(one.part for one in periods.values()).most_common(1)]
    dated = [label for label, one in periods.items() if one.part in commonest]
    if not (order := time_order([periods[label] for label in dated])):
        return None
    places = {dated[index]: place for place, index in enumerate(order)}
    return census.mapped(
        time.columns, {texts: places.get(label) for texts, label in labels.items()}, pl.Int64
    )


def _at_one_label(rows: pl.DataFrame, stub: Stub) -> pl.DataFrame:
    """The rows with one label of a stub: its total, or else its first."""
    census = FrameCensus(rows)
    labels = {stub.label(texts): texts for texts in census.distinct(*stub.columns)}
    chosen = min(
        () if stub.is_measure else total_labels(list(labels), label_words()),
        key=len,
        default=next(iter(labels)),
    )
    return rows.filter(census.is_among(stub.columns, {labels[chosen]}))


def _ends(rows: pl.DataFrame, measured: Sequence[str], most: int, stubs: Sequence[Stub]) -> pl.DataFrame:
    """About `most` rows: the totals, and the highest and lowest of the rest in each column."""
    if rows.height <= most:
        return rows
    count = max(most // (2 * max(len(measured), 1)), _FEWEST_AT_AN_END)
    totals, parts = (rows.filter(way) for one in [is_a_total(rows, stubs)] for way in (one, ~one))
    ends = [
        parts.drop_nulls(name).top_k(count, by=name, reverse=way)
        for name in measured
        for way in (False, True)
    ]
    return pl.concat([totals.head(most), *(ends or [parts.head(most)])]).unique(NUMBER).sort(NUMBER)


def _foci(peers: pl.DataFrame, measured: Sequence[str], stubs: Sequence[Stub]) -> pl.DataFrame:
    """The few rows whose histories are kept: the largest total, and the highest and the lowest."""
    is_total, by = is_a_total(peers, stubs), measured[0] if measured else NUMBER
    parts = peers.filter(~is_total).drop_nulls(by)
    return pl.concat(
        [peers.filter(is_total).top_k(1, by=by), parts.top_k(1, by=by), parts.bottom_k(1, by=by)]
    ).unique(NUMBER)
