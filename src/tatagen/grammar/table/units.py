"""Finds the unit of a value in its cell, its labels or the table's unit."""

import functools
import re
from typing import NamedTuple

from tatagen.grammar.table.label_words import LabelWords, words_of
from tatagen.tables.values import Value, says_percent

CURRENCY_SIGN = re.compile("(?:US|R)?[$€£¥₦₹₽₵]")
_BRACKETED = re.compile(r"(.*\S)\s*[(\[]([^()\[\]]+)[)\]]\W*|(.*(?:[^\s\d]|\d{4}))\s+(%)", re.DOTALL)


class Unit(NamedTuple):
    """What is written with a number: a percent sign, a currency sign, or words such as `kg`."""

    is_percent: bool = False
    sign: str = ""
    words: str = ""


@functools.lru_cache(maxsize=4096)
def split_unit(label: str, words: LabelWords) -> tuple[str, Unit | None]:
    """`Revenue ($)` is `Revenue`, in dollars. Brackets that hold anything but a known unit stay."""
    if match := _BRACKETED.fullmatch(label):
        name, inside = match[1] or match[3], (match[2] or match[4]).strip()
        if inside == "%" or (says_percent(inside) and len(words_of(inside)) == 1 and inside.isalpha()):
            return name, Unit(is_percent=True)
        if CURRENCY_SIGN.fullmatch(inside):
            return name, Unit(sign=inside)
        if (
            words.is_only("units", inside)
            and inside[0] not in "0123456789<>"
            and not CURRENCY_SIGN.search(inside)
        ):
            return name, Unit(words=inside)
    return label, None


def own_unit(value: Value, words: LabelWords) -> Unit:
    """The unit that a value's cell or labels give it. It is empty if they give none."""
    if isinstance(value.cell, str) and (sign := CURRENCY_SIGN.search(value.cell)):
        return Unit(sign=sign[0])
    for label in (*value.column_heading.labels, *value.row_heading.labels):
        if unit := split_unit(label, words)[1]:
            # A label's "($)" outweighs a title's "percent".
            return unit
    return Unit(is_percent=value.is_percent)
