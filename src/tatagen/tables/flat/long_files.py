"""A file too long to read cell by cell.

Polars selects, sums and lists its rows, and the table is an excerpt.
"""

import dataclasses
import functools
import string
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Any

import polars as pl

from tatagen.language.label_words import label_words
from tatagen.language.languages import Language
from tatagen.language.units import scale_of
from tatagen.tables.flat.casting import find_roles
from tatagen.tables.flat.codes import multiplier, sign_and_scale
from tatagen.tables.flat.events import is_a_footer
from tatagen.tables.flat.excerpts import choose_rows
from tatagen.tables.flat.frames import FrameCensus, is_a_total, numbers_in, texts_in
from tatagen.tables.flat.selection import select
from tatagen.tables.flat.stubs import Stub
from tatagen.tables.flat.summaries import Summariser
from tatagen.tables.flat.tallies import MIXED, Group, Tally
from tatagen.tables.layout import Excerpt
from tatagen.tables.listing import entry_of
from tatagen.tables.reading import address_of, reading_of
from tatagen.tables.sheets.cell_words import settle_columns
from tatagen.tables.sheets.formats.columnar import NUMBER, ColumnStore
from tatagen.tables.sheets.frame import Frame
from tatagen.tables.sheets.options import Options
from tatagen.tables.sheets.parts import TableParts
from tatagen.tables.sheets.rows import is_mostly_numbers
from tatagen.tables.sheets.sheet import Sheet, is_long
from tatagen.tables.table import Table

_MOST_GROUPS, _MOST_MEASURES, _ROWS_BESIDE_SPECIMENS = 300_000, 20_000, 200


def read_long(sheet: Sheet, store: ColumnStore, frame: Frame, language: Language, options: Options) -> Table:
    """The table of a long file, whose `sheet` and `frame` are those of a sample of it."""
    is_in_body = pl.col(NUMBER).is_between(frame.body[0].number, frame.body[-1].number)
    rows = store.frame.filter(is_in_body, pl.sum_horizontal(pl.exclude(NUMBER).is_not_null()) > 1)
    census = FrameCensus(rows)
    roles = find_roles(sheet, frame, language, options.label_columns, census)
    chosen = select(sheet, roles, census, options)
    for condition in chosen.conditions:
        rows = rows.filter(pl.any_horizontal(census.is_among(*pair) for pair in condition.items()))
    if rows.is_empty():
        raise sheet.error("no row meets every --where. Leave one out.")
    file = LongFile(TableParts(sheet, frame, roles, options), store, rows, chosen.values)
    table = file.excerpt() if is_long(rows.height, rows.height * rows.width) else file.table_of(rows)
    return (
        Summariser(file.parts, table, language, file.groups).applied()
        if options.groups or roles.groups
        else table
    )


class LongFile:
    """The chosen `rows` of a long file, and its chosen `columns` of values."""

    def __init__(
        self, parts: TableParts, store: ColumnStore, rows: pl.DataFrame, columns: Sequence[int]
    ) -> None:
        self.parts, self._store, self._columns, self._roles = parts, store, columns, parts.roles
        # The sample settles how numbers are written, for every row.
        self._amounts = parts.amounts(parts.frame.body, columns)
        self._numeric = [
            at for at in columns if is_mostly_numbers([row.cells[at] for row in parts.frame.body])
        ]
        self._rows = rows.with_columns(
            numbers_in(rows[str(at)], self._amounts, at).alias(f"n{at}") for at in self._numeric
        )
        self._census = FrameCensus(rows)

    def table_of(self, some: pl.DataFrame) -> Table:
        """The table of a few of its rows."""
        sheet = self._store.sheet_of(some.unique(NUMBER).sort(NUMBER))
        settle_columns(sheet)
        body = sheet.rows[bool(self._store.header) :]
        return self.parts.table(self.parts.lines(body, self._columns, self._amounts), self._columns)

    def excerpt(self) -> Table:
        """The table of the rows that stand for all."""
        measured = [f"n{at}" for at in self._numeric if at not in self._roles.kinds]
        kept, peers = choose_rows(self._rows, self._roles, measured, len(self._columns))
        table, numbers = self.table_of(kept), set(map(str, peers[NUMBER]))
        assert table.layout
        ranked = {
            cell[0]
            for cell in table.layout.data
            if address_of(table, cell).lstrip(string.ascii_uppercase) in numbers
        }
        if not (self.parts.options.groups or self._roles.groups):
            self.parts.sheet.warn(
                f"it has {self._rows.height:,} rows, so sentences are about {len(table.layout.rows):,}: "
                "the highest and "
                "lowest of the latest time, and the history of a few. --where and --measure choose others, "
                "and --by sums them."
            )
        layout = dataclasses.replace(table.layout, excerpt=Excerpt(self._rows.height, ranked, self._listing))
        return dataclasses.replace(table, layout=layout)

    def groups(self, stubs: Sequence[Stub], columns: Sequence[int]) -> Iterator[Group]:
        """Its rows by the texts of some stubs' columns, for a `Summariser`.

        An event's day stands for its time.
        """
        roles = self._roles
        qualifiers = [at for at in (roles.unit, roles.multiplier) if at is not None and columns]
        keys = {str(at): texts_in(at) for at in (*(at for stub in stubs for at in stub.columns), *qualifiers)}
        for at in (stub.columns[0] for stub in stubs if stub.role == "time" and roles.groups):
            keys[str(at)] = texts_in(at).str.replace(r"[ T]\d\d?:\d\d.*", "")
        numbers = {at: pl.col(f"n{at}") for at in columns}
        tallies = {
            f"t{at}": pl.struct(a=one.count(), b=one.sum(), c=one.min(), d=one.max())
            for at, one in numbers.items()
        }
        found = self._once.group_by(**keys or {"all": pl.lit(0)}, maintain_order=True).agg(
            pl.len(), **tallies
        )
        if found.height > _MOST_GROUPS:
            raise self.parts.sheet.error(
                f"there are {found.height:,} groups, which is too many. Group by another column."
            )
        signs = {at: self._sign(at) for at in columns}
        for row in found.iter_rows(named=True):
            sign, factor = self._sign_and_factor(
                row.get(str(roles.unit), ""), row.get(str(roles.multiplier), "")
            )
            own = {}
            for at in columns:
                size, *ends = row[f"t{at}"].values()
                if size:
                    total, low, high = (Decimal(repr(one)) * factor for one in ends)
                    own[at] = Tally(size, total, low, high, sign or signs[at])
            yield Group(
                tuple(stub.label([row[str(at)] for at in stub.columns]) for stub in stubs), row["len"], own
            )

    @functools.cached_property
    def _once(self) -> pl.DataFrame:
        """Its rows without those that repeat another, or that sum events up. Two events may be alike."""
        cells = self._store.frame.columns[1:]
        if self._roles.is_long:
            return self._rows.filter(pl.struct(cells).is_first_distinct())
        texts = map(texts_in, self.parts.frame.columns)
        gapped = self._rows.select(NUMBER, *texts).filter(pl.any_horizontal(pl.exclude(NUMBER) == ""))
        footers = [number for number, *row in gapped.iter_rows() if is_a_footer(row)]
        return self._rows.filter(~pl.col(NUMBER).is_in(footers))

    def _sign(self, column: int) -> str:
        signs = {row.cells[column].sign for row in self.parts.frame.body if row.cells[column].point}
        return min(signs, default="") if len(signs) < 2 else MIXED

    def _sign_and_factor(self, unit: str, power: str) -> tuple[str, int]:
        sign, scale = sign_and_scale(unit)
        is_stated = scale_of(f"{self.parts.title} {self.parts.unit}".strip(), label_words()).text
        return sign, 1 if is_stated else max(scale, multiplier(power))

    def _listing(self) -> Iterator[dict[str, Any]]:
        """An entry for each number of the file. Its measure and flags are those of a row like it."""
        roles, stubs = self._roles, [*self._roles.stubs, *self._roles.asides]
        telling = [at for stub in roles.stubs if stub.is_measure for at in stub.columns]
        telling += [at for at in (roles.unit, roles.multiplier, *roles.flags.values()) if at is not None]
        is_total = is_a_total(
            self._rows, [one for one in roles.stubs if one.role != "time" and roles.is_long]
        )
        rows = self._rows.with_columns(
            kind=self._census.joined(telling) if telling else pl.lit(""), total=is_total
        )
        models = self._models(rows)
        labels = (self._census.labels(stub).alias(f"l{at}") for at, stub in enumerate(stubs))
        for number, kind, total, *rest in rows.select(
            NUMBER, "kind", "total", *labels, *(f"n{at}" for at in self._numeric)
        ).iter_rows():
            names = dict.fromkeys(filter(None, rest[: len(stubs)]))
            for at, amount in zip(self._numeric, rest[len(stubs) :], strict=True):
                if amount is not None and (model := models.get((at, kind))):
                    entry, letter, heads, factor = model
                    value = int(amount * factor) if (amount * factor).is_integer() else amount * factor
                    yield entry | {
                        "at": f"{letter}{number}",
                        "value": value,
                        "labels": [*names, *heads],
                        "total": total,
                    }

    def _models(
        self, rows: pl.DataFrame
    ) -> dict[tuple[int, str], tuple[dict[str, Any], str, tuple[str, ...], int]]:
        """By column and kind of row: a full entry, the column's letter and headers, and a factor."""
        firsts = {
            at: rows.drop_nulls(f"n{at}").unique("kind", keep="first", maintain_order=True)
            for at in self._numeric
        }
        if max((one.height for one in firsts.values()), default=0) > _MOST_MEASURES:
            raise self.parts.sheet.error(
                f"it has over {_MOST_MEASURES:,} measures. Choose some with --measure."
            )
        # The other rows show what is a count, an identifier or an interval.
        table = self.table_of(
            pl.concat([*firsts.values(), rows.gather_every(max(rows.height // _ROWS_BESIDE_SPECIMENS, 1))])
        )
        reading = reading_of(table)
        known = {
            address_of(table, one.position): one for one in reading.observations if one.amount is not None
        }
        found = {}
        for at, specimens in firsts.items():
            letter = self.parts.sheet.letter(at)
            for number, kind in specimens.select(NUMBER, "kind").iter_rows():
                if one := known.get(f"{letter}{number}"):
                    own = ("cell", "interval", *["flags"] * (at not in self._roles.flags))
                    entry = {name: given for name, given in entry_of(reading, one).items() if name not in own}
                    found[at, kind] = entry, letter, one.column_heading.path, 100 if one.is_scaled else 1
        return found
