"""A table's title and unit, made fit to stand in a sentence."""

import re
from typing import NamedTuple

from tatagen.grammar.table.label_marks import tidy
from tatagen.grammar.table.label_words import LabelWords, words_of
from tatagen.grammar.table.percentages import opens_with_percent
from tatagen.grammar.table.wording import Rewrites, Wording
from tatagen.tables.table import Table
from tatagen.tables.values import says_percent

# In letters. The patterns of rewrites backtrack, and no real title is longer.
_LONGEST_REWRITTEN = 500
_STRAY_SIGN = re.compile(r"(?<=[^\W\d]) %(?=,? \d{4}$)")


class Captions(NamedTuple):
    """A title, a unit, and whom the unit says were counted, as "among women who gave birth" does."""

    title: str
    unit: str
    population: str


def read_captions(table: Table, wording: Wording, words: LabelWords) -> Captions:
    title, unit = (_STRAY_SIGN.sub("", tidy(text)) for text in (table.title, table.unit))
    population = ""
    if unit == title and not opens_with_percent(unit) and not words.is_only("units", unit):
        unit = "%" * says_percent(table.unit)
    else:
        population, unit = split_population(unit, words)
    if opens_with_percent(title) and _is_another_measure(unit, words):
        # The unit is nearer to the numbers, so "Percentage of fertility" over births per woman is a slip.
        _, *rest = title.split()
        rest = rest[1:] if rest and words.is_only("links", rest[0]) else rest
        title = " ".join(rest)
    return Captions(
        rewritten(title, wording.title_rewrites), rewritten(unit, wording.unit_rewrites), population
    )


def rewritten(text: str, rewrites: Rewrites) -> str:
    text = text.rstrip(".:")
    for pattern, replacement in rewrites if len(text) <= _LONGEST_REWRITTEN else ():
        text = pattern.sub(replacement, text).strip() or text
    return text


def split_division(title: str, wording: Wording, words: LabelWords) -> tuple[str, str]:
    """What is measured and how it is divided: "Fertility" and "by education". Not "Use" and "by children"."""
    pattern = wording.patterns.get("division")
    match = pattern.search(title) if pattern and len(title) <= _LONGEST_REWRITTEN else None
    division = title[match.start() :].lstrip(", ") if match else ""
    if not match or not words.found("dimensions", division) or re.search(r"[\d,(:]", division):
        return title, ""
    return title[: match.start()], division


def split_population(unit: str, words: LabelWords) -> tuple[str, str]:
    """Who was counted and what: "Among mothers" and "percentage who smoke". Either may be missing."""
    if words.of("among").isdisjoint(words_of(unit)[:1]):
        return "", unit
    clauses = unit.split(", ")
    for index, clause in enumerate(clauses[1:], 1):
        opening = clause.split()[:2]
        if starts := [at for at, word in enumerate(opening) if says_percent(word)]:
            rest = " ".join(", ".join(clauses[index:]).split()[starts[0] :])
            return ", ".join(clauses[:index]), rest
    return ("", unit) if says_percent(unit) or len(clauses) > 1 else (unit.rstrip("."), "")


def _is_another_measure(unit: str, words: LabelWords) -> bool:
    start = " ".join(words_of(unit)[:3])
    return not says_percent(unit) and bool(words.found("nouns", start) or words.found("per", start))
