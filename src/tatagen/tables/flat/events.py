"""Whether a table lists events, such as orders, so that it is better summed up than read row by row."""

import collections
import datetime
import itertools
import math
from collections.abc import Iterable, Sequence

from tatagen.language.label_marks import spaced
from tatagen.language.label_words import label_words
from tatagen.language.serials import counted_on
from tatagen.language.words import words_of
from tatagen.tables.flat.census import Census
from tatagen.tables.flat.roles import Roles
from tatagen.tables.flat.stubs import Stub, combinations, periods_of
from tatagen.tables.meaning.totals import names_a_total
from tatagen.tables.observations import Kind
from tatagen.tables.sheets.frame import Frame
from tatagen.tables.sheets.rows import is_mostly_numbers

_FEWEST_EVENTS, _MOST_GROUPS, _MOST_GROUPINGS = 5, 60, 3
# As shares of the rows: the most different texts that a kind has, and the fewest that a name has.
_RECURRING, _UNIQUE = 0.7, 0.9
# Of all the combinations of its labels, the least share that a table of statistics has.
_DENSE = 0.2


def as_events(frame: Frame, roles: Roles, texts: Sequence[Stub], census: Census) -> bool:
    """Whether the rows are events. If so, gives each its name or id alone, with the other labels as values.

    `texts` are the columns of words among the values.
    """
    stubs, size = [*roles.stubs, *texts], census.size
    counts = {stub: combinations(census, stub) for stub in stubs}
    times = [one for one in stubs if one.role == "time" and counts[one] > 1]
    kinds = [one for one in stubs if one.role != "time" and 1 < counts[one] <= _RECURRING * size]
    ids = [
        at for at, name in roles.names.items() if _names_an_id(name) and census.count(at) >= _UNIQUE * size
    ]
    names = [
        one
        for one in stubs
        if one.role != "time" and counts[one] >= _UNIQUE * size and one.columns[0] not in ids
    ]
    if (
        size < _FEWEST_EVENTS
        or not (kinds or times)
        or _is_a_report(frame, roles, census)
        or (_is_a_series(times, census) and not (ids and kinds))
    ):
        return False
    days = [one for one in times if _are_days(one, census)]
    own = [one for one in (*kinds, *times) if not _is_part_of_another(one, stubs, census)]
    is_sparse = size < _DENSE * math.prod(counts[one] for one in own)
    are_dated = bool(days) and (is_sparse or bool(names) or counts[days[0]] == size)
    are_numbered = bool(ids) and not names and (is_sparse or not times or bool(days))
    are_scattered = is_sparse and not names and len(own) > 2
    recur = combinations(census, *stubs) < _UNIQUE * size
    if not (recur or (kinds and (are_dated or are_numbered or are_scattered))):
        return False
    few = [one for one in kinds if counts[one] <= _MOST_GROUPS] or kinds[:1]
    roles.groups, roles.is_listed = [*few[:_MOST_GROUPINGS], *times[:1]], True
    _relabel(frame, roles, names[:1] or [Stub((at,), roles.names[at]) for at in ids[:1]] or roles.stubs)
    return True


def is_a_footer(texts: Iterable[str]) -> bool:
    """Whether a row among events only sums them up: it starts with a word for a total, and has a gap."""
    first, *rest = itertools.dropwhile(lambda text: not text, texts)
    return names_a_total(first) and "" in rest


def _relabel(frame: Frame, roles: Roles, stubs: list[Stub]) -> None:
    moved = [at for stub in roles.stubs if stub not in stubs for at in stub.columns]
    taken = {at for stub in stubs for at in stub.columns}
    roles.stubs, roles.values = stubs, [at for at in sorted({*roles.values, *moved}) if at not in taken]
    roles.kinds |= {
        at: Kind.IDENTIFIER for at in moved if is_mostly_numbers([row.cells[at] for row in frame.body])
    }


def _is_a_report(frame: Frame, roles: Roles, census: Census) -> bool:
    """Whether a table has totals, indents or doses 1, 2 and 3, as no list of events has."""
    has_totals = any(
        names_a_total(label)
        for stub in roles.stubs[:2]
        if not _names_an_id(stub.name)
        for label in stub.labels(census)
        if len(label.split()) < 3
    )
    firsts = [row.cells[row.filled[0]].text for row in frame.body]
    return (
        has_totals
        or counted_on(firsts) != firsts
        or any(row.cells[row.filled[0]].indent > 1 for row in frame.body)
    )


def _is_a_series(times: Sequence[Stub], census: Census) -> bool:
    """Whether each row has a time of its own, and those are not stray days."""
    unique = (one for one in times if combinations(census, one) >= _UNIQUE * census.size)
    return any(not _are_days(one, census) or _are_regular(one, census) for one in unique)


def _is_part_of_another(stub: Stub, stubs: Sequence[Stub], census: Census) -> bool:
    """Whether another kind settles this one, as a town does its region."""
    finer = (one for one in stubs if combinations(census, stub) < combinations(census, one) < census.size)
    return any(combinations(census, one, stub) == combinations(census, one) for one in finer)


def _names_an_id(name: str) -> bool:
    words = words_of(spaced(name))
    return 0 < len(words) <= 3 and words[-1] in label_words().of("identifiers")


def _are_days(stub: Stub, census: Census) -> bool:
    return any(
        period.is_day and period.year for period in periods_of(stub.labels(census), stub.name).values()
    )


def _are_regular(stub: Stub, census: Census) -> bool:
    """Whether most of a column's times follow the one before by the same step, such as an hour or a month."""
    periods = periods_of(stub.labels(census), stub.name).values()
    for keys in zip(*(period.keys for period in periods), strict=True):
        try:
            times = sorted(datetime.datetime(*key) for key in keys)
        except (TypeError, ValueError):  # The day and the month are the other way round.
            continue
        steps = (later - earlier for earlier, later in itertools.pairwise(times))
        # Months, quarters and years each differ by a few days.
        gaps = collections.Counter(round(step.days / 30.4) if step.days >= 28 else step for step in steps)
        if 3 * max(gaps.values(), default=0) >= 2 * gaps.total():
            return True
    return False
