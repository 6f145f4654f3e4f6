"""A title without what would mislead: an end that was cut off, or years that the labels contradict."""

import re
from collections.abc import Collection

from tatagen.language.faulty_text import is_damaged, stands_in
from tatagen.language.label_words import LabelWords
from tatagen.language.languages import LONGEST_REWRITTEN, Language
from tatagen.language.times import YEARS, years_in
from tatagen.language.words import words_of

_CUT = re.compile(r"(?:(?<= )\S*(?:\.\.\.|…)|[,;/&\u060c\u2013\u2014(-])$")
_PUNCTUATION = " ,:;\u060c\u2013\u2014-"


def mended(title: str, unit: str, language: Language, words: LabelWords) -> str:
    """The title up to where it breaks off. Nothing, if it is broken and the unit can stand in for it."""
    if len(title) > LONGEST_REWRITTEN:
        return title
    whole = _CUT.sub("", title).rstrip()
    if whole.count("(") == whole.count(")") + 1 and ")" not in whole[whole.rindex("(") :]:
        whole = f"{whole})"
    whole = finished(whole, language)
    if language.matches("untitled", whole):
        return ""
    is_headless = whole[:1].islower() and whole.partition(" ")[0] in language.of("prepositions")
    is_garbled = is_headless or is_damaged(whole, words)
    if not is_garbled and whole == title:
        return whole
    return "" if stands_in(unit, whole, words, is_garbled=is_garbled) else whole


def finished(text: str, language: Language) -> str:
    """Without a last "by" or "according to", which nothing follows."""
    parts = text.split(" ")
    while count := next((n for n in (3, 2, 1) if _dangles(parts, n, language)), 0):
        del parts[-count:]
    rest = " ".join(parts)
    return text if rest == text else rest.rstrip(_PUNCTUATION)


def _dangles(parts: list[str], count: int, language: Language) -> bool:
    last = " ".join(parts[-count:])
    # "Vitamin A" and "Portland, OR" are whole, as "Jobs applied for" is.
    if len(parts) <= count or last.isupper() or language.matches("phrasal", " ".join(parts[-2:])):
        return False
    return language.matches("dangling", last)


def without_other_years(text: str, labelled: Collection[tuple[int, int]], words: LabelWords) -> str:
    """Without a period, such as ", 2003-2008", that is not the one which the table's labels cover."""
    found = list(YEARS.finditer(text)) if len(labelled) > 1 and len(text) <= LONGEST_REWRITTEN else []
    if not found or _agree(years := years_in(text), labelled):
        return text
    before, after = text[: found[0].start()].split(), text[found[-1].end() :]
    between = YEARS.sub(" ", text[found[0].start() : found[-1].end()]).split()
    if not all(_belongs_to_a_period(part, words) for part in (*between, *after.split()[:1])):
        return text  # "2010 prices"
    lead = []
    while before and _belongs_to_a_period(before[-1], words):
        lead.append(before.pop())
    # "Born in 1990" and "compared with 2010" are not the table's period.
    is_one_year = len(years) == 1 and years[0][0] == years[0][1]
    last = "".join(before[-1:])
    is_governed = is_one_year and (any(map(str.islower, lead)) or words.is_only("prepositions", last))
    is_governed |= words_of(last) in words.calendar  # "As of September 2020"
    if not before or is_governed or words.found("dates", last) - words.of("periods"):
        return text
    rest = after.split()
    while rest and _belongs_to_a_period(rest[0], words) and not rest[0].islower():
        del rest[0]
    kept = " ".join([" ".join(before).rstrip(_PUNCTUATION), *rest])
    return kept + ")" * (kept.count("(") > kept.count(")"))


def _agree(years: Collection[tuple[int, int]], labelled: Collection[tuple[int, int]]) -> bool:
    """Whether the first and the last year fall within the first and the last label."""
    start, end = min(years)[0], max(end for _, end in years)
    first, last = min(labelled), max(labelled, key=lambda span: span[1])
    return first[0] <= start <= first[1] and last[0] <= end <= last[1]


def _belongs_to_a_period(part: str, words: LabelWords) -> bool:
    """Whether a word may stand beside years as part of their period: "from", a mark, a survey's initials."""
    names = words_of(part)
    if not names:
        return not any(map(str.isdecimal, part))
    is_survey = part.isupper() and words.survey is not None and words.survey.search(part) is not None
    return is_survey or words.is_only("spans", part) or words.is_only("during", part)


def without_period(title: str, labelled: Collection[tuple[int, int]], language: Language) -> str:
    """Without the span of time that closes a title or one of its clauses, which the labels give anyway."""
    if not labelled or "period" not in language.patterns or len(title) > LONGEST_REWRITTEN:
        return title
    period = rf"(?:[,:] (?:{language.patterns['period']})| (?=[^\W\d])(?:{language.patterns['period']}))"
    closing = language.patterns.get("after_period", "$")
    found = re.finditer(rf"{period}(?={closing})", title, re.IGNORECASE)
    spans = [
        one
        for one in found
        if (language.matches("span", one[0]) or one[0][0] in ",:" or set(years_in(one[0])) < set(labelled))
        # The second of two spans cannot go alone.
        and language.of("and").isdisjoint(words_of(title[: one.start()])[-1:])
    ]
    return title[: spans[0].start()] + title[spans[0].end() :] if spans else title
