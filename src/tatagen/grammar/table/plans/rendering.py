"""Writes facts as the steps of a plan, and lists the numbers that go with them."""

import functools
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from tatagen.blueprints.cell_blueprint import UNSTATED, CellBlueprint, Item, Step
from tatagen.facts.fact import MOST_TIES, Fact, Worked, size_of
from tatagen.facts.figures import format_value, shown_amounts
from tatagen.facts.kinds.coverage import Topic
from tatagen.facts.readable import format_rounded, rounded_values, rounded_worked
from tatagen.grammar.table.plans.plan import Figure, Plan, Statement
from tatagen.language.languages import Language
from tatagen.language.numbers import Number, find_numbers
from tatagen.language.time_names import time_name
from tatagen.language.times import Period
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import AXES, Observation
from tatagen.tables.reading import Reading, address_of

POINTS = "points"
"""What follows a difference of percentages, in every language."""


class _Written(NamedTuple):
    """A number as a step has it, with any hedge and sign, and the figures in that."""

    text: str
    figures: tuple[Figure, ...]


class PlanWriter:
    """Writes one table's facts as plans."""

    def __init__(self, reading: Reading, language: Language) -> None:
        self._reading, self._language = reading, language
        self._common: dict[Series, set[str]] = {}
        # The top-left cell may say what the rows are, as "Children under 5" does.
        self._captions = (reading.table.title, reading.table.unit, reading.corner)

    def plan(self, facts: Sequence[Fact | Statement]) -> Plan:
        """The plan of one sentence."""
        statements = [one if isinstance(one, Statement) else Statement(one) for one in facts]
        blueprint = CellBlueprint(tuple(map(self.step, statements)))
        numbers = [number for one in statements for number in self._numbers(one)]
        required = dict.fromkeys(figure for figure, is_required in numbers if is_required)
        named = [value for one in statements for value in self._named(one.fact)]
        steps_of = (step for value in named for axis in AXES for step in value.heading(axis).steps)
        labels = (text for one in steps_of for text in (one.text, *self._time_names(one.period)))
        names = (figure for text in dict.fromkeys([*labels, *self._captions]) for figure in _figures(text))
        allowed = dict.fromkeys([*(figure for figure, _ in numbers), *names])
        cells = tuple(
            dict.fromkeys(
                cell for one in statements if not isinstance(one.fact, Topic) for cell in one.fact.cells
            )
        )
        return Plan(
            text=blueprint.render(),
            cells=cells,
            at=tuple(address_of(self._reading.table, cell) for cell in cells),
            required=tuple(required),
            allowed=tuple(figure for figure in allowed if figure not in required),
            blueprint=blueprint,
            facts=tuple(one.fact for one in statements),
        )

    def step(self, statement: Statement) -> Step:
        fact = statement.fact
        if isinstance(fact, Topic):
            return Step(relation=fact.relation, first=())
        shared = self._shared(fact)
        # The grammar names no cell where too many tie.
        is_named = not fact.has_ties or all(len(side) <= MOST_TIES for side in fact.sides)
        written = self._values(statement)
        first, second, *_ = [
            tuple(
                Item(name_of(value, shared, is_own=True) if is_named else "", written[value].text)
                for value in (side if is_named else side[:1])
            )
            for side in fact.sides
        ] + [()]
        return Step(
            relation=str(fact.relation),
            first=first,
            second=second,
            direction=fact.direction,
            context=name_of(fact.first[0], shared, is_own=False),
            share=" / ".join(self._worked(statement, one).text for one in fact.worked),
        )

    def written(self, value: Observation) -> str:
        """A value with its scale word, and its percent or currency sign."""
        return self._exactly([value])[0].text

    def _named(self, fact: Fact) -> list[Observation]:
        """The values whose labels its text may have. What a table is about runs over its times."""
        if not isinstance(fact, Topic):
            return list(fact.values)
        timed = [series for series in self._reading.series[:1] if series.is_timed]
        return [series.values[end] for series in timed for end in (0, -1)]

    def _values(self, statement: Statement) -> dict[Observation, _Written]:
        fact = statement.fact
        exact = dict(zip(fact.distinct, self._exactly(fact.distinct), strict=True))
        found = {value: exact[side[0] if fact.has_ties else value] for side in fact.sides for value in side}
        for value, number in statement.values.items():
            found[value] = _Written(UNSTATED, ()) if number is None else _roughly(number, found[value])
        return found

    def _exactly(self, values: Sequence[Observation]) -> list[_Written]:
        """Some values, with enough digits to tell them apart."""
        found, language = [], self._language
        roundings = rounded_values(values, language, finely=True)
        for value, amount, rounded in zip(values, shown_amounts(values), roundings, strict=True):
            unit, size = value.measure.notation, size_of(value)
            if size is not None and (rounded.power or size != value.amount):
                text = value.bound + format_rounded(rounded, unit.sign, language)
                number = format_rounded(rounded, "", language)
            else:
                text = format_value(value, amount, unit.sign, language.locale)
                digits = [index for index, letter in enumerate(text) if letter.isdecimal()]
                number = "-" * ("-" in text) + text[digits[0] : digits[-1] + 1] if digits else ""
            text = f"{text}%" if unit.is_percent and "%" not in text else text
            # A band, such as "34% - 45%", has no size.
            found.append(
                _Written(text, _figures(text) if size is None else (Figure(number, size, "%" in text),))
            )
        return found

    def _worked(self, statement: Statement, worked: Worked) -> _Written:
        fact = statement.fact
        of_percentages = worked.kind == "difference" and fact.first[0].is_percent
        is_percent = worked.is_percent or (of_percentages and fact.keeps_unit)
        number = format_rounded(rounded_worked(worked, self._language), "", self._language)
        found = _Written(number + "%" * is_percent, (Figure(number, worked.amount, is_percent),))
        if statement.worked and worked == fact.worked[0]:
            found = _roughly(statement.worked, found)
        return found._replace(text=f"{found.text} {POINTS}") if of_percentages and not is_percent else found

    def _numbers(self, statement: Statement) -> Iterator[tuple[Figure, bool]]:
        """Each of a statement's numbers, and whether a text must give it."""
        fact = statement.fact
        if isinstance(fact, Topic):
            return
        written = self._values(statement)
        for value in fact.distinct:
            yield from ((figure, value in fact.spoken) for figure in written[value].figures)
            yield from ((figure, False) for figure in _figures(value.written) if value.datum.interval)
        for worked in fact.worked:
            yield from (
                (figure, worked.kind != "count") for figure in self._worked(statement, worked).figures
            )

    def _time_names(self, period: Period | None) -> list[str]:
        return [time_name(period, self._language.locale, order) for order in (0, 1)] if period else []

    def _shared(self, fact: Fact) -> set[str]:
        if (series := fact.series) is None:
            return set()
        for one in filter(None, (series, fact.across)):
            if one not in self._common:
                self._common[one] = set.intersection(*(set(value.labels) for value in one.values))
        values = fact.values
        shared = self._common[series].intersection(
            self._common[fact.across or series], *(value.labels for value in values)
        )
        # Where the row "Urban" meets the column "Urban", one of the two still names the cell.
        return shared - {label for v in values for label in shared if v.labels.count(label) > 1}


def name_of(value: Observation, shared: Collection[str] = (), *, is_own: bool = True) -> str:
    """A value's own labels, or those that are shared. A survey goes by its year, as it does in sentences."""
    steps = (*value.row_heading.steps, *value.column_heading.steps)
    return ", ".join(
        one.period.text if one.period else one.text for one in steps if (one.text in shared) != is_own
    )


def _roughly(number: Number, exact: _Written) -> _Written:
    """A hedged number or a share in words, in the place of the exact one."""
    figure = exact.figures[0]
    # "A deficit of about 2" stands for -2.
    said = f"-{number.text}" if figure.amount < 0 and number.text[0].isdecimal() else number.text
    text = f"{number.hedge or ''} {said}{'%' * (figure.is_percent and not number.share)}".lstrip()
    return _Written(text, (figure._replace(text=said),))


@functools.lru_cache(maxsize=4096)
def _figures(text: str) -> tuple[Figure, ...]:
    # The largest reading is the 2009 of "2008-09" and the 1000 of "1,000".
    numbers = (form for number in find_numbers(text) for form in (number, *number.parts))
    return tuple(Figure(number.text, max(number.readings), number.is_percent) for number in numbers)
