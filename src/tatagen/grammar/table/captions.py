"""A table's title and unit, made fit to stand in a sentence."""

import re
from collections.abc import Collection
from typing import NamedTuple

from tatagen.grammar.table.label_marks import SAMPLE_SIZE, tidy
from tatagen.grammar.table.label_words import LabelWords, words_of
from tatagen.grammar.table.populations import opens_with_percent, split_population
from tatagen.grammar.table.titles import LONGEST_REWRITTEN, finished, mended, without_other_years
from tatagen.grammar.table.wording import Rewrites, Wording
from tatagen.tables.table import Table
from tatagen.tables.values import says_percent

_STRAY_SIGN = re.compile(r"(?<=[^\W\d]) %(?=,? \d{4}$)")


class Captions(NamedTuple):
    """A title, a unit, and whom the unit says were counted, as "among women who gave birth" does."""

    title: str
    unit: str
    population: str


def read_captions(
    table: Table, wording: Wording, words: LabelWords, years: Collection[tuple[int, int]] = ()
) -> Captions:
    """`years` are the first and last of each label that has any."""
    title, unit = (_STRAY_SIGN.sub("", tidy(text)) for text in (table.title, table.unit))
    population = ""
    if SAMPLE_SIZE.fullmatch(unit):
        unit = ""
    if unit == title and not opens_with_percent(unit) and not words.is_only("units", unit):
        unit = "%" * says_percent(table.unit)
    else:
        population, unit = split_population(unit, words)
    if opens_with_percent(title) and _is_another_measure(unit, words):
        # The unit is nearer to the numbers, so "Percentage of fertility" over births per woman is a slip.
        _, *rest = title.split()
        rest = rest[1:] if rest and words.is_only("links", rest[0]) else rest
        title = " ".join(rest)
    title, unit = (without_other_years(text, years, words) for text in (title, unit))
    unit = finished(rewritten(unit, wording.unit_rewrites), wording)
    # The full stops of an ellipsis show where a title was cut.
    ending = "..." * title.endswith("...")
    title = mended(rewritten(title, wording.title_rewrites) + ending, unit, wording, words)
    return Captions(title, unit, population)


def rewritten(text: str, rewrites: Rewrites) -> str:
    text = text.rstrip(".:")
    for pattern, replacement in rewrites if len(text) <= LONGEST_REWRITTEN else ():
        text = pattern.sub(replacement, text).strip() or text
    return text


def split_division(title: str, wording: Wording, words: LabelWords) -> tuple[str, str]:
    """What is measured and how it is divided: "Fertility" and "by education". Not "Use" and "by children"."""
    pattern = wording.patterns.get("division")
    match = pattern.search(title) if pattern and len(title) <= LONGEST_REWRITTEN else None
    division = title[match.start() :].lstrip(", ") if match else ""
    if not match or not words.found("dimensions", division) or re.search(r"[\d,(:]", division):
        return title, ""
    return title[: match.start()], division


def _is_another_measure(unit: str, words: LabelWords) -> bool:
    start = " ".join(words_of(unit)[:3])
    return not says_percent(unit) and bool(words.found("nouns", start) or words.found("per", start))
