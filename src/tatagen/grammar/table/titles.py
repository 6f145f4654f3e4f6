"""A title without what would mislead: an end that was cut off, or years that the labels contradict."""

import itertools
import re
from collections.abc import Collection

from tatagen.grammar.table.damage import is_damaged
from tatagen.grammar.table.label_words import LabelWords, words_of
from tatagen.grammar.table.wording import Wording

# In letters. The patterns backtrack, and no real title is longer.
LONGEST_REWRITTEN = 500
_YEARS = re.compile(r"(?<![\d.])((?:19|20)\d\d)(?: ?[-/\u2010-\u2014] ?(\d{4}|\d\d))?(?!\d)")
_CUT = re.compile(r"(?:(?<= )\S*(?:\.\.\.|…)|[,;/&\u060c\u2013\u2014(-])$")
_PUNCTUATION = " ,:;\u060c\u2013\u2014-"
# In words: a unit so long says what was measured, and not only among whom.
_FULL_UNIT = 8
_STEM = 4


def mended(title: str, unit: str, wording: Wording, words: LabelWords) -> str:
    """The title up to where it breaks off. Nothing, if it is broken and the unit can stand in for it."""
    if len(title) > LONGEST_REWRITTEN:
        return title
    whole = _CUT.sub("", title).rstrip()
    if whole.count("(") == whole.count(")") + 1 and ")" not in whole[whole.rindex("(") :]:
        whole = f"{whole})"
    whole = finished(whole, wording)
    if wording.matches("untitled", whole):
        return ""
    is_headless = whole[:1].islower() and whole.partition(" ")[0] in wording.words.get("prepositions", ())
    is_garbled = is_headless or is_damaged(whole, words) or _joins_two_words(whole, unit)
    is_garbled = is_garbled or _ends_within_a_word(whole, unit, words)
    if not is_garbled and whole == title:
        return whole
    return "" if _stands_in(unit, whole, words, is_garbled=is_garbled) else whole


def finished(text: str, wording: Wording) -> str:
    """Without a last "by" or "according to", which nothing follows."""
    parts = text.split(" ")
    while count := next((n for n in (3, 2, 1) if _dangles(parts, n, wording)), 0):
        del parts[-count:]
    rest = " ".join(parts)
    return text if rest == text else rest.rstrip(_PUNCTUATION)


def _dangles(parts: list[str], count: int, wording: Wording) -> bool:
    last = " ".join(parts[-count:])
    # "Vitamin A" and "Portland, OR" are whole, as "Jobs applied for" is.
    if len(parts) <= count or last.isupper() or wording.matches("phrasal", " ".join(parts[-2:])):
        return False
    return wording.matches("dangling", last)


def _ends_within_a_word(title: str, unit: str, words: LabelWords) -> bool:
    """As "Use of contracep" does, over a unit that has "contraception"."""
    last, others = "".join(words_of(title)[-1:]), words_of(unit)
    is_start = any(word.startswith(last) and len(word) > len(last) + 3 for word in others)
    is_known = any(last in words.of(name) for name in ("dimensions", "modifiers", "nouns", "indicators"))
    return len(last) > 2 and last not in others and is_start and not is_known


def _joins_two_words(title: str, unit: str) -> bool:
    """As "Use amongmarried women" does, over a unit that has them apart."""
    others = words_of(unit)
    joined = {one + two for one, two in itertools.pairwise(others) if min(len(one), len(two)) > 2}
    return not joined.difference(others).isdisjoint(words_of(title))


def _stands_in(unit: str, title: str, words: LabelWords, *, is_garbled: bool) -> bool:
    """Whether a unit has most of a title's words. For a garbled title, a long unit need only have one."""
    if is_damaged(unit, words) or len(unit.split()) < 3:
        return False
    own, others = ({word[:_STEM] for word in words_of(text) if len(word) > 2} for text in (title, unit))
    shared = len(own & others)
    return 2 * shared > len(own) or (is_garbled and shared > 0 and len(unit.split()) >= _FULL_UNIT)


def years_in(text: str) -> list[tuple[int, int]]:
    """The first and last year of each year or span, such as 2008-09."""
    return [
        (int(start), max(int(start), int(start[: 4 - len(end)] + end))) for start, end in _YEARS.findall(text)
    ]


def without_other_years(text: str, labelled: Collection[tuple[int, int]], words: LabelWords) -> str:
    """Without a period, such as ", 2003-2008", that is not the one which the table's labels cover."""
    found = list(_YEARS.finditer(text)) if len(labelled) > 1 and len(text) <= LONGEST_REWRITTEN else []
    if not found or _agree(years := years_in(text), labelled):
        return text
    before, after = text[: found[0].start()].split(), text[found[-1].end() :]
    between = _YEARS.sub(" ", text[found[0].start() : found[-1].end()]).split()
    if not all(_belongs_to_a_period(part, words) for part in (*between, *after.split()[:1])):
        return text  # "2010 prices"
    lead = []
    while before and _belongs_to_a_period(before[-1], words):
        lead.append(before.pop())
    # "Born in 1990" and "compared with 2010" are not the table's period.
    is_one_year = len(years) == 1 and years[0][0] == years[0][1]
    last = "".join(before[-1:])
    is_governed = is_one_year and (any(map(str.islower, lead)) or words.is_only("prepositions", last))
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
    """As "from", "and", a mark, and the initials of a survey do."""
    names = words_of(part)
    if not names:
        return not any(map(str.isdecimal, part))
    is_survey = part.isupper() and names[0].endswith(("dhs", "mis", "spa", "mics"))
    return is_survey or words.is_only("spans", part) or words.is_only("during", part)
