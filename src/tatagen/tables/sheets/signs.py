"""Moves what percent and currency signs say out of the values: into the unit, the headers or the labels."""

import dataclasses
from collections.abc import Iterable, Sequence

from tatagen.language.languages import languages, load_language
from tatagen.language.lexicon import known_language
from tatagen.language.units import says_percent
from tatagen.tables.observations import Cell
from tatagen.tables.sheets.entries import PERCENT, with_sign


@dataclasses.dataclass(frozen=True, kw_only=True)
class Signed:
    """Values, and the sign that the whole table, each column or each row has. Most of these are empty."""

    values: list[list[Cell]]
    table: str
    columns: list[str]
    rows: list[str]


def lift_signs(values: list[list[Cell]], signs: list[list[str]]) -> Signed:
    """Lifts signs as far as they are shared. Where they follow neither rows nor columns, cells keep them."""
    # None stands where a cell has no say: it is not a number, or is a bare 0.
    said = [
        [
            None if isinstance(value, str) or not (value or sign) else sign
            for value, sign in zip(*pair, strict=True)
        ]
        for pair in zip(values, signs, strict=True)
    ]
    table, columns, rows = "", [""] * len(values[0]), [""] * len(values)
    is_mixed = False
    if shared := _shared([[sign for row in said for sign in row]]):
        (table,) = shared
    elif shared := _shared(zip(*said, strict=True)):
        columns = shared
    elif shared := _shared(said):
        rows = shared
    else:
        is_mixed = True
    cells = [list(zip(*pair, strict=True)) for pair in zip(values, said, strict=True)]
    percentages = [float(value) for row in cells for value, sign in row if sign == PERCENT]
    # Under a percent unit, 0.4 is read as 40% if the other numbers are fractions too, or are whole.
    pass_for_fractions = any(0 < abs(value) < 1 for value in percentages) and all(
        abs(value) < 1 or value.is_integer() for value in percentages
    )

    def shown(value: Cell, sign: str | None) -> Cell:
        if isinstance(value, str) or not sign:
            return value
        is_needed = is_mixed or (pass_for_fractions and sign == PERCENT and abs(value) <= 1)
        return with_sign(value, sign) if is_needed else value

    kept = [[shown(*cell) for cell in row] for row in cells]
    return Signed(values=kept, table=table, columns=columns, rows=rows)


def signed_unit(unit: str, sign: str, language: str | None, title: str) -> str:
    """A table's unit, once all its values are known to have this sign."""
    if sign == PERCENT and not unit:
        # A few words are too few to tell a language by.
        code = known_language(language, title) if len(title.split()) > 3 else language
        return load_language(code if code in languages() else "en").percent_unit
    return signed_label(unit, sign)


def signed_label(label: str, sign: str) -> str:
    """A label that says what the sign said: "Urban (%)"."""
    is_said = (
        says_percent(label) if sign == PERCENT else sign in label.replace("(", " ").replace(")", " ").split()
    )
    if not sign or is_said:
        return label
    return f"{label} ({sign})" if label else sign


def _shared(lines: Iterable[Sequence[str | None]]) -> list[str] | None:
    """The one sign of each line, unless some line has two."""
    found = [{sign for sign in line if sign is not None} for line in lines]
    return None if any(len(signs) > 1 for signs in found) else [min(signs, default="") for signs in found]
