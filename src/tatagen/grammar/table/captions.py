"""A table's title and unit, made fit to stand in a sentence."""

import re
from typing import NamedTuple

from tatagen.grammar.table.glossary import Glossary
from tatagen.grammar.table.nouns import Nouns
from tatagen.grammar.table.titles import finished, mended, without_other_years, without_period
from tatagen.language.label_marks import SAMPLE_SIZE, tidy
from tatagen.language.label_words import LabelWords
from tatagen.language.languages import LONGEST_REWRITTEN, Language, rewritten
from tatagen.language.territories import territory_name, with_capitals
from tatagen.language.times import YEARS, years_in
from tatagen.language.unit_phrases import split_measured
from tatagen.language.units import says_percent
from tatagen.language.words import WORD, fold
from tatagen.tables.meaning.populations import opens_with_percent, split_population
from tatagen.tables.reading import Reading

# Not the full stops of "U.S. Steel" and "St. Lucia".
_LINE_END = re.compile(r"(?:(?<=[^\W\d]{4})|(?<=[\d)]))\. (?=[^a-z])")
# Not one within brackets, nor that of "May 31, 2020".
_COMMA = re.compile(r"(?<!\s\d)(?<!\s\d\d), (?![^()]*\))|, (?!\d{4}|[^()]*\))")
_MOST_LISTED, _LONGEST_PLACE = 4, 5


class Captions(NamedTuple):
    """What the title and the unit say.

    Attributes:
        title: The whole title, without its unit or any period that the labels give.
        measure: That without its `division`.
        division: How the table is divided: "by education".
        title_unit: The words of a unit that the title gave.
        unit: The unit.
        population: Whom the unit says were counted, as "among women who gave birth" does.
        is_foreign: Whether the table is plainly in another language than the sentences.
        is_forecast: Whether the title called it a forecast, which its verbs then say instead.
        small: The words that the captions and headers have without a capital, where others have one.
    """

    title: str
    measure: str
    division: str
    title_unit: str
    unit: str
    population: str
    is_foreign: bool
    is_forecast: bool
    small: frozenset[str]

    @property
    def is_question(self) -> bool:
        return any(mark in self.title for mark in "?\u061f")

    @property
    def is_dated(self) -> bool:
        return YEARS.search(self.title) is not None


def read_captions(reading: Reading, language: Language, glossary: Glossary) -> Captions:
    """A reading's captions without marks, stock openings, cut ends, or years that its labels contradict."""
    words, title, unit = reading.words, tidy(reading.title), tidy(reading.unit)
    dated = (heading for axis in reading.headings for heading in axis.values() if heading.year)
    years = {
        span for heading in dated for span in years_in(" ".join(heading.path)) or [(heading.year or 0,) * 2]
    }
    population = ""
    if SAMPLE_SIZE.fullmatch(unit):
        unit = ""
    if unit == title and not opens_with_percent(unit) and not words.is_only("units", unit):
        unit = "%" * says_percent(reading.unit)
    else:
        population, unit = split_population(unit, words)
    # The full stops of an ellipsis show where a title was cut.
    ending = "..." * title.endswith("...")
    title, title_unit = split_measured(rewritten(title, language.title_rewrites), words)
    title, nouns = _chief_line(glossary(title), language), Nouns(language)
    if language.labels_stand_bare and nouns.is_a_heading(title):
        title = with_capitals(nouns.quietly(title))
    title = (
        without_period(title, years, language) if any(one.is_timed for one in reading.dimensions) else title
    )
    if reading.outlook.is_forecast and (opening := language.patterns.get("forecast")):
        title = re.sub(opening, "", title, count=1, flags=re.IGNORECASE) or title
    title, unit = (without_other_years(text, years, words) for text in (title, unit))
    unit = finished(rewritten(glossary(unit), language.unit_rewrites), language)
    title = (
        "" if language.matches("period", title) and years else mended(title + ending, unit, language, words)
    )
    headers = [" ".join(one.labels) for one in list(reading.headings[1].values())[:2]]
    cased = " ".join(text for text in (title, *headers) if not text.islower())
    small = frozenset(fold(word) for word in WORD.findall(cased) if word.islower())
    own = words.language_of(" ".join([title, unit, *map(glossary, headers)]))
    is_foreign = own is not None and own.language != language.language
    measure, division, place = _parts(
        with_capitals(title) if title.islower() and not is_foreign else title, language, words
    )
    is_as_written = not place and title.startswith(measure)
    whole = title if is_as_written else ", ".join(filter(None, (measure + place, division)))
    return Captions(
        whole,
        measure + place,
        division,
        title_unit,
        unit,
        glossary(population),
        is_foreign,
        reading.outlook.is_forecast,
        small,
    )


def _chief_line(title: str, language: Language) -> str:
    """Of a title in several lines, the last that names a measure, or else the first, with its period."""
    nouns = Nouns(language)
    lines = [rewritten(line, language.title_rewrites) for line in _LINE_END.split(title)]
    if len(lines) == 1 or "within" not in language.generic:
        return title
    settings = [line for line in lines if language.matches("period", line)]
    rest = [
        line for line in lines if line not in settings and not language.matches("untitled", line)
    ] or lines
    named = [line for line in rest if nouns.flags(line) is not None and not nouns.is_joint(line)]
    return ", ".join([named[-1] if named else rest[0], *settings[:1]])


def _parts(title: str, language: Language, words: LabelWords) -> tuple[str, str, str]:
    """What is measured, how it is divided, and where, when and among whom, as it follows the measure."""
    if "within" not in language.generic or len(title) > LONGEST_REWRITTEN or "?" in title:
        return *split_division(title, language, words), ""
    # "Kenya: Births" is "Births in Kenya".
    where, colon, rest = title.partition(": ")
    if (
        colon
        and not language.matches("period", rest)
        and len(where.split()) <= _LONGEST_PLACE
        and _is_place(where, words)
    ):
        measure, division, place = _parts(rest, language, words)
        when = re.search(rf" (?:{language.patterns['period']})$", measure, re.IGNORECASE)
        cut = when.start() if when else len(measure)
        return f"{measure[:cut]} {_within(where, language)}{measure[cut:]}", division, place
    title = f"{where}, {rest}" if colon and language.matches("period", rest) else title
    matches = [
        one
        for one in re.finditer(language.patterns["division"], title, re.IGNORECASE)
        if title.count("(", 0, one.start()) == title.count(")", 0, one.start())
    ]
    match = next((one for one in matches if one[0][0] == ","), next(iter(matches), None))
    is_divided = match and (match[0][0] == "," or _names_a_division(title[match.end() :], language, words))
    parts = _COMMA.split(title[match.start() :].lstrip(", ") if match and is_divided else title)
    settings = [at for at, part in enumerate(parts) if at and _is_a_setting(part, language, words)]
    end = min([*settings, len(parts)])
    if match and is_divided:
        ands = [at for at, part in enumerate(parts[: min(end, _MOST_LISTED)]) if words.found("and", part)]
        end = ands[0] + 1 if ands else 1
        measure, division = title[: match.start()], ", ".join(parts[:end])
        # "By region in 2019"
        if when := re.search(rf" (?:{language.patterns['period']})$", division, re.IGNORECASE):
            division, parts = division[: when.start()], [*parts, when[0].strip()]
    else:
        measure, division = ", ".join(parts[:end]), ""
    measure, *whom = re.split(rf", (?={language.patterns['whom']})", measure, maxsplit=1, flags=re.IGNORECASE)
    others = whom + [part for part in parts[end:] if not _is_a_setting(part, language, words)]
    settings_said = [_within(part, language) for part in parts[end:] if part not in others]
    return (
        measure,
        division,
        "".join(f" {part}" for part in settings_said) + f" ({', '.join(others)})" * bool(others),
    )


def _names_a_division(text: str, language: Language, words: LabelWords) -> bool:
    """True of "education" after "by", and not of "children"."""
    first = _COMMA.split(text)[0]
    is_listed = words.found("dimensions", first) or words.found("divisions", first)
    is_a_kind = len(first.split()) <= 3 and first.islower() and not Nouns(language).is_plural(first)
    return bool(is_listed or is_a_kind) and not language.matches("determined", first)


def _is_a_setting(part: str, language: Language, words: LabelWords) -> bool:
    """Whether a part of a title between commas gives only a time or a place."""
    return language.matches("period", part) or _is_place(
        re.split(language.patterns["excluding"], part)[0], words
    )


def _is_place(text: str, words: LabelWords) -> bool:
    return territory_name(re.sub(r" \(.*\)", "", text), "en", words) is not None


def _within(part: str, language: Language) -> str:
    """A place or a time with its preposition."""
    if fold(part.partition(" ")[0]) in language.of("prepositions") | language.of("spans") | language.of(
        "openers"
    ):
        return part
    if language.matches("span", part):
        return language.generic["spanning"].replace("{}", part)
    place = part if YEARS.search(part) else rewritten(part, language.place_articles)
    return language.generic["within"].replace("{}", place)


def split_division(title: str, language: Language, words: LabelWords) -> tuple[str, str]:
    """What is measured and how it is divided: "Fertility" and "by education". Not "Use" and "by children"."""
    pattern = language.patterns.get("division")
    match = re.search(pattern, title, re.IGNORECASE) if pattern and len(title) <= LONGEST_REWRITTEN else None
    division = title[match.start() :].lstrip(", ") if match else ""
    if not match or not words.found("dimensions", division) or re.search(r"[\d,(:]", division):
        return title, ""
    return title[: match.start()], division
