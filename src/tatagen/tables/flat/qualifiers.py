"""The columns that are neither labels nor values: flags, units, multipliers and notes."""

from collections.abc import Collection, Sequence

from tatagen.language.label_words import label_words
from tatagen.language.units import named_unit, says_percent, scale_of
from tatagen.tables.flat.census import Census
from tatagen.tables.flat.codes import is_code, unit_words
from tatagen.tables.flat.roles import Roles
from tatagen.tables.sheets.frame import Frame

_LONGEST_MARK = 3


def without_qualifiers(
    frame: Frame, roles: Roles, numeric: Collection[int], valued: Sequence[int], census: Census
) -> list[int]:
    """The other columns. Gives these their roles. `valued` are the columns named as a long file's value."""
    words, kept = label_words(), list[int]()
    for at in frame.columns:
        name, is_numeric = roles.names[at], at in numeric
        texts = [] if is_numeric else [text for (text,) in census.distinct(at) if text]
        are_marks = not is_numeric and all(len(text) <= _LONGEST_MARK or text[0] == "\\" for text in texts)
        is_unheaded = bool(frame.header) and not any(row.cells[at] for row in frame.header)
        if roles.is_coded and not (is_numeric or texts or name[:4].isdecimal()):
            continue
        if words.heads("horizon", name):
            roles.horizon = at
        if roles.is_coded and at not in valued and words.heads("note", name):
            roles.notes.append(at)
        elif valued and not is_numeric and words.heads("flag", name):
            roles.flags.setdefault(valued[-1], at)
        elif kept and kept[-1] in numeric and are_marks and (is_unheaded or words.heads("flag", name)):
            roles.flags[kept[-1]] = at
        elif roles.is_coded and words.heads("multiplier", name):
            roles.multiplier = at if roles.multiplier is None or is_numeric else roles.multiplier
        elif words.heads("unit", name) and roles.is_coded and (texts or words.found("codes", name)):
            # Of a unit's code and its name, the name says more.
            roles.unit = at if texts and (roles.unit is None or not all(map(is_code, texts))) else roles.unit
        elif words.heads("unit", name) and kept and 2 * sum(map(_is_a_unit, texts)) >= len(texts) > 0:
            roles.unit = at
        else:
            kept.append(at)
    return kept if len(kept) > 1 else list(frame.columns)


def _is_a_unit(text: str) -> bool:
    """Whether a cell under "Unit" is one of measurement, and not a ward or a regiment."""
    words = label_words()
    is_named = (
        says_percent(text)
        or named_unit(text, words)
        or words.found("units", text)
        or scale_of(text, words).text
    )
    return bool(is_named) or not unit_words(text) or text.startswith(("1,000", "1000"))
