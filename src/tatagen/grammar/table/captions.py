"""A table's title and unit, made fit to stand in a sentence."""

import re
from typing import NamedTuple

from tatagen.grammar.table.titles import finished, mended, without_other_years
from tatagen.language.label_marks import SAMPLE_SIZE, tidy
from tatagen.language.label_words import LabelWords
from tatagen.language.languages import LONGEST_REWRITTEN, Language, rewritten
from tatagen.language.times import years_in
from tatagen.language.units import says_percent
from tatagen.tables.meaning.populations import opens_with_percent, split_population
from tatagen.tables.reading import Reading


class Captions(NamedTuple):
    """A title, a unit, and whom the unit says were counted, as "among women who gave birth" does."""

    title: str
    unit: str
    population: str


def read_captions(reading: Reading, language: Language) -> Captions:
    """A reading's captions without marks, stock openings, cut ends, or years that its labels contradict."""
    words, title, unit = reading.words, tidy(reading.title), tidy(reading.unit)
    dated = (heading for axis in reading.headings for heading in axis.values() if heading.year)
    years = {span for heading in dated for span in years_in(" ".join(heading.path))}
    population = ""
    if SAMPLE_SIZE.fullmatch(unit):
        unit = ""
    if unit == title and not opens_with_percent(unit) and not words.is_only("units", unit):
        unit = "%" * says_percent(reading.unit)
    else:
        population, unit = split_population(unit, words)
    title, unit = (without_other_years(text, years, words) for text in (title, unit))
    unit = finished(rewritten(unit, language.unit_rewrites), language)
    # The full stops of an ellipsis show where a title was cut.
    ending = "..." * title.endswith("...")
    title = mended(rewritten(title, language.title_rewrites) + ending, unit, language, words)
    return Captions(title, unit, population)


def split_division(title: str, language: Language, words: LabelWords) -> tuple[str, str]:
    """What is measured and how it is divided: "Fertility" and "by education". Not "Use" and "by children"."""
    pattern = language.patterns.get("division")
    match = re.search(pattern, title, re.IGNORECASE) if pattern and len(title) <= LONGEST_REWRITTEN else None
    division = title[match.start() :].lstrip(", ") if match else ""
    if not match or not words.found("dimensions", division) or re.search(r"[\d,(:]", division):
        return title, ""
    return title[: match.start()], division
