"""The measure of each value: its name, kind, unit and scale."""

import decimal
import functools
import re
from collections.abc import Mapping

from tatagen.language.label_marks import is_a_sample
from tatagen.language.label_words import LabelWords
from tatagen.language.units import (
    Scale,
    Unit,
    is_currency,
    named_unit,
    says_percent,
    scale_of,
    split_unit,
    unit_of_sign,
)
from tatagen.language.words import words_of
from tatagen.tables.layout import Layout
from tatagen.tables.meaning.percentages import counts_among, percentages_by_sums
from tatagen.tables.meaning.populations import opens_with_among, opens_with_percent
from tatagen.tables.meaning.records import is_rank
from tatagen.tables.observations import (
    AXES,
    COLUMNS,
    MEASURE,
    ROWS,
    Heading,
    Headings,
    Kind,
    Measure,
    Observation,
    Position,
)

# A float's last digits are noise, which would make 0.1 + 0.2 higher than 0.3.
_FLOAT_DIGITS = decimal.Context(prec=15)
_THOUSAND = 1000
_CENTS = re.compile(r"(?<![\d,])\d{1,3}\.\d\d(?![\d%])")


class Measures:
    """Makes the observations of one table. A cell's sign outweighs its labels, and they the captions."""

    def __init__(self, layout: Layout, title: str, unit: str, words: LabelWords) -> None:
        # "Among women" and "(N=300)" say who was counted, and leave the title to say how.
        is_population = (opens_with_among(unit, words) or is_a_sample(unit)) and not says_percent(unit)
        self._layout, self._title, self._unit, self._words = (
            layout,
            title,
            "" if is_population else unit,
            words,
        )
        # As in "(in millions, except per share amounts)".
        self._has_exception = bool(
            words.found("exceptions", f"{title} {unit}") and words.found("per", f"{title} {unit}")
        )
        self.bases: tuple[set[int], set[int]] = (set(), set())
        self._measure = functools.cache(self._measure_of)
        self._told: dict[int, tuple[Heading, tuple[str, ...]]] = {}
        self._is_rank = functools.cache(functools.partial(is_rank, words=words))
        self._fractional = {
            cell[1]
            for cell, datum in layout.data.items()
            if datum.amount and datum.amount != int(datum.amount)
        }

    def quantities(self, rows: Headings, columns: Headings) -> dict[Position, Observation]:
        """The observations of the columns that hold quantities."""
        data = {cell: datum for cell, datum in self._layout.data.items() if cell[1] in columns}
        bare = {cell: datum.amount for cell, datum in data.items() if datum.amount and datum.sign != "%"}
        is_captioned = says_percent(self._unit) or says_percent(self._title)
        everywhere = says_percent(self._unit)
        if is_captioned and not self._unit:
            # "Population and percent urban" heads counts too.
            is_mixed = bare and any(datum.sign == "%" for datum in data.values())
            is_bracketed = self._title.endswith(")") and opens_with_percent(self._title.rpartition("(")[2])
            everywhere = (
                is_bracketed or all(abs(amount) <= 100 for amount in bare.values())
            ) and not is_mixed
        fractions = self._layout.fractions(bare, is_captioned=is_captioned)
        marked = [
            {
                line
                for line, one in axis.items()
                if any(
                    map(says_percent, (*one.path, *(aside.text for aside in one.asides if axis is columns)))
                )
            }
            for axis in (rows, columns)
        ]
        found = {
            (row, column): self._observation(
                (row, column),
                rows[row],
                columns[column],
                is_percent=everywhere or row in marked[0] or column in marked[1],
                is_fraction=(row, column) in fractions,
            )
            for row, column in data
        }
        self.bases = counts_among(list(found.values()), self._words)
        counts = {cell: 0 for cell in found if any(cell[axis] in self.bases[axis] for axis in AXES)}
        shown = counts | percentages_by_sums(
            [one for cell, one in found.items() if cell not in counts], self._title, self._unit, self._words
        )
        return found | {
            cell: self._observation(
                cell, rows[cell[0]], columns[cell[1]], is_percent=bool(whole), is_fraction=whole == 1
            )
            for cell, whole in shown.items()
        }

    def others(
        self, rows: Headings, columns: Headings, kinds: Mapping[int, Kind]
    ) -> dict[Position, Observation]:
        """The observations of the columns of identifiers, ranks and words."""
        return {
            (row, column): self._observation((row, column), rows[row], columns[column], kind=kinds[column])
            for row, column in (self._layout.data if columns else ())
            if column in columns
        }

    def _observation(
        self,
        cell: Position,
        row: Heading,
        column: Heading,
        *,
        is_percent: bool = False,
        is_fraction: bool = False,
        kind: Kind | None = None,
    ) -> Observation:
        datum, shown = self._layout.data[cell], self._layout.grid[cell[0]][cell[1]]
        if kind:
            measure = Measure(column.name, kind, "", Scale(), Unit())
        else:
            labels = self._telling(column, COLUMNS) + self._telling(row, ROWS)
            is_whole = cell[1] not in self._fractional or cell[0] in self.bases[0]
            measure = self._measure(labels, datum.sign, is_percent, is_whole, self._is_rank(column))
            if self._has_exception and _CENTS.search(datum.written):
                measure = measure._replace(kind=Kind.RATE, scale=Scale())
            if ":" in datum.written and datum.amount is not None:
                measure = measure._replace(kind=Kind.DURATION)
        amount, is_scaled = datum.amount, is_fraction and measure.notation.is_percent
        if amount and isinstance(shown, float) and datum.shown is None:
            amount = _FLOAT_DIGITS.plus(amount)
        return Observation(
            row=cell[0],
            column=cell[1],
            cell=shown,
            written=datum.written,
            amount=amount.scaleb(2) if amount and is_scaled else amount,
            bound=datum.bound,
            is_scaled=is_scaled,
            measure=measure,
            row_heading=row,
            column_heading=column,
            datum=datum,
            interval=datum.interval,
        )

    def _telling(self, heading: Heading, axis: int) -> tuple[str, ...]:
        """A heading's labels that bear on its measure, kept by its identity, which is quick to hash."""
        if id(heading) not in self._told:
            own, asides = self._telling_labels(heading.path), tuple(one.text for one in heading.asides)
            named = tuple(one.text for one in heading.headers if one.role == MEASURE)
            self._told[id(heading)] = (
                heading,
                named + own if axis == ROWS else own + self._telling_labels(asides),
            )
        return self._told[id(heading)][1]

    def _telling_labels(self, path: tuple[str, ...]) -> tuple[str, ...]:
        """The labels that say what is measured, or in what unit or scale."""
        return tuple(label for label in path if _is_telling(label, self._words))

    def _measure_of(
        self, labels: tuple[str, ...], sign: str, is_percent: bool, is_whole: bool, is_ranked: bool
    ) -> Measure:
        words, captions = self._words, (self._unit, self._title)
        given = next(filter(None, (split_unit(label, words)[1] for label in labels)), None)
        notation = (given or unit_of_sign(sign)) if sign in ("", "%") else unit_of_sign(sign)
        if notation == Unit():
            notation = Unit(is_percent=is_percent)
        name = split_unit(labels[0], words)[0] if labels else self._title
        if notation.is_percent:
            return Measure(name, Kind.PERCENTAGE, "%", Scale(), notation)
        # "Area (km²)" is not in the thousands that the title gives for people.
        sources = labels if given and given.words else (*labels, *captions)
        scale = next((found for text in sources if (found := scale_of(text, words)).text), Scale())
        unit = str(notation) or next(filter(None, (named_unit(text, words) for text in sources)), "")
        if labels and is_currency(unit) and not any(scale_of(text, words).text for text in labels):
            # Under "($ million)", employees are neither dollars nor millions, and a price is not millions.
            if _is_counted(name, words) and not (sign or any(named_unit(text, words) for text in labels)):
                scale, unit = Scale(), ""
            elif words.found("per", name) and scale.factor > _THOUSAND:
                scale = Scale()
        # Words about other rows say nothing of this one.
        said = f"{name if labels else ''} {unit}" if self._has_exception else f"{name} {unit} {self._unit}"
        kinds = {
            Kind.RANK: is_ranked,
            Kind.INDEX: words.found("indexes", said),
            Kind.RATE: words.found("per", said)
            or (words.found("rates", name) & words.of("ratios"))
            or sign == "‰",
            Kind.DURATION: words.is_only("durations", unit),
            Kind.COUNT: not unit and (scale.text or (is_whole and not words.found("averaged", name))),
        }
        return Measure(
            name, next((kind for kind, holds in kinds.items() if holds), Kind.AMOUNT), unit, scale, notation
        )


@functools.lru_cache(maxsize=4096)
def _is_telling(label: str, words: LabelWords) -> bool:
    return bool(
        words.found("measures", label)
        or _is_counted(label, words)
        or words.found("per", label)
        or split_unit(label, words)[1]
        or scale_of(label, words).text
        or named_unit(label, words)
    )


def _is_counted(label: str, words: LabelWords) -> bool:
    """Whether a label is only a word such as "Employees", or starts as "Number of stores" does."""
    return words.is_only("counted", label) or not words.of("counts").isdisjoint(words_of(label)[:1])
