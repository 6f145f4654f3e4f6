"""A chart's words: what its values and series are called, and how its numbers are written."""

from collections.abc import Collection, Iterable, Sequence
from decimal import Decimal

import babel.numbers

from tatagen.facts.figures import format_number, format_value, shown_amounts
from tatagen.report.charts.scales import interval_of
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import Flag, Observation
from tatagen.tables.reading import Reading

_LONGEST_NUMBER = 20
_MILLION, _BEYOND_TRILLIONS = 6, 15


def label_of(series: Series, value: Observation) -> str:
    """What tells a value from the others of its series."""
    path = value.heading(series.axis).path
    is_whole = series.level is None or value not in series.places
    return _joined(path if is_whole else path[series.level :][:1])


def shared_labels(series: Series) -> list[str]:
    """The labels that all the values of a series have."""
    first = series.values[0]
    path = first.heading(series.axis).path
    others = () if series.level is None else (*path[: series.level], *path[series.level + 1 :])
    return [*others, *first.heading(1 - series.axis).path]


def names_of(group: Sequence[Series]) -> list[str]:
    """What tells each series from the others."""
    common = _common_labels(group)
    return [_joined(one for one in shared_labels(series) if one not in common) for series in group]


def title_of(reading: Reading, group: Sequence[Series]) -> str:
    """The labels that some series share, or else the table's title, with any unit that it does not give."""
    measure = group[0].values[0].measure
    title = _joined(_common_labels(group))
    if not any(map(str.isalpha, title)):  # A year does not say what was measured.
        title = _joined([reading.title, title])
    unit = "" if measure.notation.is_percent or measure.notation.sign else measure.unit
    scale = "" if measure.scale.text in unit else measure.scale.text
    units = [one for one in (unit, scale) if one.casefold() not in title.casefold()]
    return f"{title} ({_joined(units)})" if title and units else title or _joined(units)


def figures_of(values: Sequence[Observation], locale: str) -> dict[Observation, str]:
    """Each value as a sentence would write it."""
    found = {}
    for value, amount in zip(values, shown_amounts(values), strict=True):
        text = format_value(value, amount, value.measure.notation.sign, locale)
        found[value] = (text if len(text) <= _LONGEST_NUMBER else f"{amount:.3e}") + "%" * value.is_percent
    return found


def tick_labels(ticks: Sequence[Decimal], sample: Observation, locale: str) -> list[str]:
    """The amounts along an axis, in millions and so on where that keeps them apart."""
    if ":" in sample.written:  # A duration's amount is not in the unit that it is written in.
        return [""] * len(ticks)
    texts = [format_number(tick.normalize() + 0, locale) for tick in ticks]
    power = max(map(abs, ticks)).adjusted()
    if power >= _BEYOND_TRILLIONS or max(map(len, texts)) > _LONGEST_NUMBER:
        texts = [f"{tick:.2e}" if tick else "0" for tick in ticks]
    elif power >= _MILLION:
        brief = [babel.numbers.format_compact_decimal(one, locale=locale, fraction_digits=3) for one in ticks]
        texts = brief if len(set(brief)) == len(brief) else texts
    return [text + "%" * sample.is_percent for text in texts]


def in_words(label: str, value: Observation, figure: str, locale: str) -> str:
    """A value for a chart's text alternative: "2035: 33 (projected)"."""
    remarks = ["projected"] * is_projected(value)
    if interval := interval_of(value):
        remarks.append(" to ".join(format_number(end, locale) for end in interval))
    return f"{label}: {figure} ({_joined(remarks)})" if remarks else f"{label}: {figure}"


def notes_on(values: Collection[Observation]) -> list[str]:
    """What the less usual marks among some values mean."""
    meanings = {
        "Dashed values are projected.": any(map(is_projected, values)),
        "Intervals are drawn around their values.": any(map(interval_of, values)),
        "A value that is only a bound is drawn at that bound.": any(value.bound for value in values),
    }
    return [meaning for meaning, applies in meanings.items() if applies]


def is_projected(value: Observation) -> bool:
    return Flag.PROJECTED in value.flags


def _common_labels(group: Sequence[Series]) -> list[str]:
    first, *others = map(shared_labels, group)
    return [label for label in first if all(label in own for own in others)]


def _joined(labels: Iterable[str]) -> str:
    return ", ".join(" ".join(label.split()) for label in labels if label)
