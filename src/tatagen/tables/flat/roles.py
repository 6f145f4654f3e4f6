"""The role of each column: a label, another name for one, a value, or what qualifies a value."""

import dataclasses
from collections.abc import Mapping

from tatagen.tables.flat.stubs import Stub
from tatagen.tables.observations import Kind


@dataclasses.dataclass(kw_only=True)
class Roles:
    """A table's columns by their parts.

    Attributes:
        names: The header of each.
        stubs: The labels of a row, outermost first.
        asides: Its other names, and what they settle, such as a country's code and its region.
        values: The columns of values.
        kinds: The kind of those that hold no quantities, where their place shows it.
        flags: For a column of values, the column of its flags.
        unit: The column that gives each row's unit.
        multiplier: The column that gives each row's scale.
        horizon: The column that gives each row's last year of actual data.
        title: What a column of one text says that all the values are of.
        shared_unit: The same, for their unit.
        notes: The columns that only describe the data, such as its source.
        groups: For a list of events, the columns by which it can be summed up.
        is_coded: Whether it is a database's export, whose columns have standard names and codes.
        is_listed: Whether no row is the sum of others unless it is called a total.
        is_long: Whether each row is one observation of a time, or of a measure.
    """

    names: Mapping[int, str]
    stubs: list[Stub] = dataclasses.field(default_factory=list)
    asides: list[Stub] = dataclasses.field(default_factory=list)
    values: list[int] = dataclasses.field(default_factory=list)
    kinds: dict[int, Kind] = dataclasses.field(default_factory=dict)
    flags: dict[int, int] = dataclasses.field(default_factory=dict)
    unit: int | None = None
    multiplier: int | None = None
    horizon: int | None = None
    title: str = ""
    shared_unit: str = ""
    notes: list[int] = dataclasses.field(default_factory=list)
    groups: list[Stub] = dataclasses.field(default_factory=list)
    is_coded: bool = False
    is_listed: bool = False
    is_long: bool = False
