"""Finds the rows and columns that `--where`, `--measure` and `--by` name."""

import dataclasses
import difflib
from collections.abc import Iterable, Mapping, Sequence

from tatagen.language.label_marks import spaced
from tatagen.language.label_words import label_words
from tatagen.language.times import YEARS
from tatagen.language.words import fold
from tatagen.tables.flat.census import Census
from tatagen.tables.flat.roles import Roles
from tatagen.tables.flat.stubs import Stub, periods_of
from tatagen.tables.sheets.options import Options
from tatagen.tables.sheets.sheet import Sheet, quoted

_MOST_LISTED = 12
Condition = dict[tuple[int, ...], set[tuple[str, ...]]]
"""The texts that some columns may have. A row meets it if it has one of them in any of those columns."""


@dataclasses.dataclass(frozen=True)
class Subset:
    """The conditions that a row must all meet, and the columns of values that are kept."""

    conditions: list[Condition]
    values: list[int]


def select(sheet: Sheet, roles: Roles, census: Census, options: Options) -> Subset:
    """What the options choose. A name that heads no column, as "Year" may not, chooses among the headers."""
    conditions, values = [], roles.values
    for name, wanted in options.where.items():
        stubs = stubs_named(name, roles)
        headed = [at for at in values if any(_is_in(one, roles.names[at]) for one in wanted)]
        if stubs and not (headed and all(stub.columns[0] in values for stub in stubs) and len(stubs) > 1):
            conditions.append(_condition(sheet, stubs, wanted, census, f"--where {name}"))
        elif headed:
            values = headed
        else:
            raise sheet.error(f"--where names no column with {quoted(name)}. {_columns(roles)}")
    measures = [stub for stub in (*roles.stubs, *roles.asides) if stub.is_measure]
    if options.measure:
        found = [_best(name, {at: roles.names[at] for at in values}) for name in options.measure]
        if all(found):
            values = [at for at in values if any(at in columns for columns in found)]
        elif not all(_is_in(name, roles.title) for name in options.measure):
            if not (stubs := measures or roles.stubs) or (
                not measures and len(values) > 1 and not _has(stubs, options.measure, census)
            ):
                raise sheet.error(
                    f"--measure names no column with {quoted(*options.measure)}. {_columns(roles, values)}"
                )
            conditions.append(_condition(sheet, stubs, options.measure, census, "--measure", in_part=True))
    return Subset(conditions, values)


def stubs_named(name: str, roles: Roles) -> list[Stub]:
    """The columns that a name means, those of labels first. "Country" is also "Country Code"."""
    stubs = [*roles.stubs, *roles.groups, *roles.asides]
    stubs += [
        Stub((at,), header)
        for at, header in roles.names.items()
        if not any(one.columns == (at,) for one in stubs)
    ]
    headers = dict(enumerate(stub.name for stub in stubs))
    found = [stubs[at] for at in _best(name, headers, keeps_longer=True)]
    roles_ = [role for role in ("time", "territory", "measure", "sex") if label_words().heads(role, name)]
    return found or [stub for stub in stubs if stub.role in roles_]


def grouping(sheet: Sheet, roles: Roles, names: Sequence[str]) -> list[tuple[Stub, str]]:
    """The stub that each name of `--by` means, and `year` or `month` where that is a part of its dates."""
    found = []
    for name in names:
        if not (stubs := stubs_named(name, roles)):
            raise sheet.error(f"--by names no column with {quoted(name)}. {_columns(roles)}")
        is_part = stubs[0].role == "time" and not _is_in(name, stubs[0].name)
        found.append(
            (
                stubs[0],
                next((one for one in ("year", "month") if is_part and label_words().heads(one, name)), ""),
            )
        )
    return found


def _has(stubs: Sequence[Stub], wanted: Sequence[str], census: Census) -> bool:
    return any(_is_in(one, label) for stub in stubs for label in stub.labels(census) for one in wanted)


def _condition(
    sheet: Sheet,
    stubs: Sequence[Stub],
    wanted: Sequence[str],
    census: Census,
    flag: str,
    *,
    in_part: bool = False,
) -> Condition:
    found: Condition = {stub.columns: set() for stub in stubs}
    labels = {(stub, texts): stub.label(texts) for stub in stubs for texts in census.distinct(*stub.columns)}
    for value in wanted:
        key = _key(value)
        chosen = [one for one, label in labels.items() if key in (_key(label), _key(one[1][0]))]
        if not chosen and in_part:
            chosen = [one for one, label in labels.items() if _is_in(value, label)]
        for stub in (stub for stub in stubs if stub.role == "time" and not chosen):
            periods = periods_of([label for (own, _), label in labels.items() if own is stub], stub.name)
            dated = {
                label
                for label, period in periods.items()
                if (YEARS.fullmatch(value) and str(period.year) == value) or label.startswith(f"{value}-")
            }
            chosen = [one for one, label in labels.items() if label in dated]
        if not chosen:
            known = list(dict.fromkeys(filter(None, labels.values())))
            near = difflib.get_close_matches(value, known[:5000]) or known
            raise sheet.error(f"{flag} matches no row with {quoted(value)}. There are {quoted(*near)}.")
        for stub, texts in chosen:
            found[stub.columns].add(texts)
    return found


def _best(name: str, headers: Mapping[int, str], *, keeps_longer: bool = False) -> list[int]:
    """The headers that are a name, or else those that hold its words."""
    exact = [at for at, header in headers.items() if _key(header) == _key(name)]
    longer = [at for at, header in headers.items() if _is_in(name, header) and at not in exact]
    return exact + [
        at for at in longer if not exact or (keeps_longer and label_words().found("codes", headers[at]))
    ]


def _key(text: str) -> tuple[str, ...]:
    """A text's words and numbers, without case, accents or brackets."""
    parts = (part.strip("()[],:;*") for part in fold(spaced(text.strip())).split())
    return tuple(part.removesuffix(".0") for part in parts if part)


def _is_in(name: str, text: str) -> bool:
    return bool(_key(name)) and set(_key(name)) <= set(_key(text))


def _columns(roles: Roles, among: Iterable[int] | None = None) -> str:
    names = [f'"{roles.names[at]}"' for at in (roles.names if among is None else among) if roles.names[at]]
    return f"The columns are {', '.join(names[:_MOST_LISTED])}{' and more' * (len(names) > _MOST_LISTED)}."
