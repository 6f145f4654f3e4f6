"""Which columns it takes to tell a table's rows apart, and which only say more about them."""

import dataclasses
from collections.abc import Sequence

from tatagen.tables.flat.census import Census
from tatagen.tables.flat.codes import is_code
from tatagen.tables.flat.roles import Roles
from tatagen.tables.flat.stubs import Stub, combinations
from tatagen.tables.meaning.totals import names_a_total

# A file may repeat a few rows by mistake.
_NEARLY_ALL = 0.95


def settle_key(
    roles: Roles, spare: Sequence[Stub], census: Census, *, is_flat: bool, is_packed: bool
) -> None:
    """Adds to the stubs any that are `spare` and needed, and sets aside those that another settles.

    A name settles its code. In a long table a country also settles its region, which would hide its peers.
    """
    for stub in spare:
        count = combinations(census, *roles.stubs)
        if count < _NEARLY_ALL * census.size and count < combinations(
            census, *roles.stubs, stub
        ) > combinations(census, stub):
            roles.stubs.append(stub)
            (roles.values if stub.columns[0] in roles.values else roles.notes).remove(stub.columns[0])
    _settle_unit(roles, census)
    is_named = any(one.role != "time" and combinations(census, one) == census.size for one in roles.stubs)
    roles.is_long = roles.is_coded or (
        is_flat and not is_named and any(one.role == "time" for one in roles.stubs)
    )
    # Outside a database's export, "A" and "B" are names.
    coded = {
        stub
        for stub in roles.stubs
        if stub.is_coded(census) and (roles.is_coded or max(map(len, stub.labels(census)), default=0) > 1)
    }
    for stub in sorted(
        roles.stubs, key=lambda one: (one not in coded, combinations(census, one), -one.columns[0])
    ):
        if (
            roles.is_coded
            and len(roles.stubs) > 1
            and combinations(census, stub) == 1
            and _drop_constant(roles, stub, census, stub in coded, is_packed)
        ):
            continue
        if settling := [
            one
            for one in roles.stubs
            if one is not stub and _settles(one, stub, census, stub in coded, roles.is_long)
        ]:
            roles.stubs.remove(stub)
            roles.asides.append(stub)
            if stub.role == "measure" and not settling[0].role:  # The names beside an indicator's codes.
                roles.stubs[roles.stubs.index(settling[0])] = dataclasses.replace(settling[0], role="measure")
    roles.stubs.sort(key=lambda stub: stub.role != "measure")
    roles.asides.sort(key=lambda stub: stub in coded)


def _settle_unit(roles: Roles, census: Census) -> None:
    """Makes a unit that every row has the table's, and one that tells rows apart a label as well."""
    if roles.unit is None:
        return
    unit = Stub((roles.unit,), roles.names[roles.unit], "unit")
    if combinations(census, unit) == 1:
        roles.shared_unit, roles.unit = "".join(unit.labels(census)), None
    elif roles.is_coded and combinations(census, *roles.stubs) < combinations(census, *roles.stubs, unit):
        roles.stubs.insert(0, unit)
    elif roles.is_coded and not any(one.is_measure for one in roles.stubs):
        # Labels that each have a unit of their own name what is measured.
        named = (one for one in roles.stubs if combinations(census, one, unit) == combinations(census, one))
        if stub := min(
            (one for one in named if not one.role), key=lambda one: combinations(census, one), default=None
        ):
            roles.stubs[roles.stubs.index(stub)] = dataclasses.replace(stub, role="measure")


def _drop_constant(roles: Roles, stub: Stub, census: Census, is_coded: bool, is_packed: bool) -> bool:
    """Drops a column of one text if that is the measure, a total or a bare code.

    "Kenya" and "2012" must be said.
    """
    label = "".join(stub.labels(census))
    if stub.role == "measure":
        has_name = any(one.role == "measure" and one is not stub for one in roles.stubs)
        roles.title = roles.title if is_coded and (is_packed or has_name) else label
    elif stub.role == "time" or not (not label or names_a_total(label) or (is_coded and is_code(label))):
        return False
    roles.stubs.remove(stub)
    return True


def _settles(one: Stub, other: Stub, census: Census, is_coded: bool, is_long: bool) -> bool:
    """Whether a row's label in one stub leaves no need for its label in another."""
    count, own = combinations(census, one), combinations(census, other)
    if not (is_coded or is_long) or combinations(census, one, other) != count:
        return False
    if other.role == "time":
        return one.role == "time" and (own > 1 or count == 1)
    if own == 1:
        return is_coded and count == 1
    return other.role != "measure" or one.role == "measure" or count == own
