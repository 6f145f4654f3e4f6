"""The texts and numbers of a long file's columns, as Polars expressions."""

import dataclasses
import functools
from collections.abc import Collection, Mapping, Sequence

import polars as pl

from tatagen.language.label_words import label_words
from tatagen.tables.flat.stubs import Stub
from tatagen.tables.meaning.totals import total_labels
from tatagen.tables.sheets.amounts import Amounts
from tatagen.tables.sheets.cell_words import settle_columns
from tatagen.tables.sheets.decimal_marks import COMMA
from tatagen.tables.sheets.sheet import collect

_JOINT = "\x1f"
_MOST_DISTINCT, _MOST_CATEGORIES, _MOST_ODD_NUMBERS = 300_000, 100_000, 200_000
# A number with thousands marks, a currency, a percent sign or a flag, which Polars can read by itself.
_DRESSED = (
    r"^[$€£]?\s?(-?(?:\d+|\d{{1,3}}(?:[{thousands} ]\d{{3}})+)(?:[{decimal}]\d+)?)\s?(?:[%€]| [a-z]{{1,3}})?$"
)


def texts_in(column: int) -> pl.Expr:
    """A column as its cells would show it, with nothing for an empty one."""
    return pl.col(str(column)).cast(pl.String).str.strip_chars().fill_null("")


class FrameCensus:
    """The census of a frame's rows. It lists no more than the first 300,000 different texts."""

    def __init__(self, rows: pl.DataFrame) -> None:
        self._rows, self.size = rows, rows.height
        self._hashes = functools.cache(lambda column: rows.select(texts_in(column).hash()).to_series())
        self.count, self.distinct = functools.cache(self._count), functools.cache(self._distinct)

    def joined(self, columns: Sequence[int]) -> pl.Expr:
        return pl.concat_str(list(map(texts_in, columns)), separator=_JOINT)

    def is_among(self, columns: Sequence[int], allowed: Collection[tuple[str, ...]]) -> pl.Expr:
        return self.joined(columns).is_in(list(map(_JOINT.join, allowed))) if allowed else pl.lit(False)

    def mapped(
        self, columns: Sequence[int], values: Mapping[tuple[str, ...], object], kind: type[pl.DataType]
    ) -> pl.Expr:
        """Each row's value in a mapping from its texts, or null."""
        joined = {_JOINT.join(texts): value for texts, value in values.items()}
        return self.joined(columns).replace_strict(joined, default=None, return_dtype=kind)

    def labels(self, stub: Stub) -> pl.Expr:
        """Each row's label. Among very many, codes stay as they are."""
        if self.count(*stub.columns) > _MOST_DISTINCT:
            return self.joined(stub.columns).str.replace_all(_JOINT, "-")
        return self.mapped(
            stub.columns, {texts: stub.label(texts) for texts in self.distinct(*stub.columns)}, pl.String
        )

    def _count(self, *columns: int) -> int:
        return pl.DataFrame([self._hashes(at) for at in dict.fromkeys(columns)]).hash_rows().n_unique()

    def _distinct(self, *columns: int) -> list[tuple[str, ...]]:
        texts = self._rows.select(map(texts_in, columns)).unique(maintain_order=True)
        return texts.head(_MOST_DISTINCT).rows()


def is_a_total(rows: pl.DataFrame, stubs: Sequence[Stub]) -> pl.Expr:
    """Whether a row is a total along any of some stubs."""
    census, found = FrameCensus(rows), [pl.lit(False)]
    for stub in (stub for stub in stubs if census.count(*stub.columns) <= _MOST_CATEGORIES):
        labels = {texts: stub.label(texts) for texts in census.distinct(*stub.columns)}
        totals = {stub.whole, *total_labels(list(labels.values()), label_words())}
        found.append(
            census.is_among(stub.columns, {texts for texts, label in labels.items() if label in totals})
        )
    return pl.any_horizontal(found)


def numbers_in(cells: pl.Series, amounts: Amounts, column: int) -> pl.Series:
    """A column's numbers. Those in a form that Polars cannot read go through the parser of any other cell."""
    if cells.dtype.is_numeric():
        return cells.cast(pl.Float64).fill_nan(None)
    texts = cells.cast(pl.String).str.strip_chars()
    decimal, thousands = (",", ".") if amounts.decimals[column] == COMMA else (".", ",")
    plain = (
        texts.cast(pl.Float64, strict=False)
        if decimal == "."
        else texts.cast(pl.Int64, strict=False).cast(pl.Float64)
    )
    if plain.null_count() > texts.null_count():
        bare = texts.str.extract(_DRESSED.format(decimal=decimal, thousands=thousands)).str.replace_all(
            f"[{thousands} ]", ""
        )
        plain = plain.fill_null(bare.str.replace(",", ".").cast(pl.Float64, strict=False))
    odd = texts.filter(plain.is_null() & texts.str.contains(r"\d")).unique().to_list()
    if len(odd) > _MOST_ODD_NUMBERS:
        raise amounts.sheet.error(
            f"over {_MOST_ODD_NUMBERS:,} of its cells are not plain numbers. Write them as 1234.5.",
            column=column,
        )
    if odd:
        sheet = collect(
            amounts.sheet.source,
            ((at, ["x", *[""] * (column - 1), text][-column - 1 :]) for at, text in enumerate(odd)),
            range(column + 1),
        )
        settle_columns(sheet)
        rest = dataclasses.replace(
            amounts,
            rows=[row for row in sheet.rows if row.cells[column].is_number],
            names={column: ""},
            sample=amounts,
        )
        found = {
            odd[row.number]: float(one.amount)
            for row, (one,) in zip(rest.rows, rest.read(), strict=True)
            if one and one.amount is not None
        }
        plain = (
            plain.fill_null(texts.replace_strict(found, default=None, return_dtype=pl.Float64))
            if found
            else plain
        )
    return plain.fill_nan(None).replace([float("inf"), float("-inf")], None)
