"""What a title, a unit or a label says of its values: that they are percentages, money, or in millions."""

import functools
import re
import unicodedata
from typing import NamedTuple

from tatagen.language.label_words import LabelWords, cell_lexicon, label_lexicon
from tatagen.language.number_words import read_tokens
from tatagen.language.numbers import CURRENCY, SUFFIXES
from tatagen.language.words import fold, has_digit, words_of

CURRENCY_SIGN = re.compile("(?:US|R)?[$€£¥₦₹₽₵]")
PER_MANY = re.compile(r"(?<![\d.,=])(?<!= )10{0,2}[,. ]?000\b|[‰°$€£]")
"""The "1,000" of a rate, or the sign of a unit that is not a percentage."""
_BRACKETED = re.compile(r"(.*\S)\s*[(\[]([^()\[\]]+)[)\]]\W*|(.*(?:[^\s\d]|\d{4}))\s+(%)", re.DOTALL)
_OPTIONAL_PLURAL = re.compile(r"[a-z]\(s\)\W*$")
_PERCENT_SIGN = re.compile("[%\u066a]")
_A_PERCENTAGE = re.compile(r"(?<!\d)\d{1,3}\s?(?:[%\u066a]|(?:per|pour|por)\s?cento?\b)", re.IGNORECASE)
_POINTS = re.compile(r"(?:percent(?:age)?|%)[ -]?points?\b|\bpoints? de pourcentage", re.IGNORECASE)
_MONEY = re.compile(rf"(?:(?<![^\W\d])|(?<=[MT])(?=EUR|USD|CHF))(?:{CURRENCY})(?![^\W\d]{{3}}|\s?[1-9])")
# With its full stop, "mil." is not the Spanish for a thousand.
_CLIPPED_SCALE = re.compile(r"(?:^|(?<=[(\[$ ]))([mMbB])il\.(?=[)\]]| dol)")
_THOUSANDS_OF = re.compile(r"(?:^|\( ?|\b[iI]n )(1[, ]?000) ([^\W\d]+)")
_SHORT_SCALE = re.compile(
    rf"(?:{CURRENCY})\s?(?P<suffix>(?i:{'|'.join(SUFFIXES)}))\b"
    rf"|(?:(?<![^\s(_])|^)(?P<prefix>(?i:{'|'.join(SUFFIXES)})) ?(?:EUR|USD|CHF|GBP)\b|\(k\)"
    r"|[×x] ?10(?P<power>[³⁶⁹])|^1[, ]?000(?= [^\W\d]{1,8}$)"
    r"|(?:['’($£€]|\bin )(?:1[, ]?)?000(?:['’]?[sS])?(?= ?\)|$| t\b| ton| (?!\d)[^()]{1,12}\))"
)
_LONGEST_CAPTION = 500


class Unit(NamedTuple):
    """What is written with a number: a percent sign, a currency sign, or words such as `kg`."""

    is_percent: bool = False
    sign: str = ""
    words: str = ""

    def __str__(self) -> str:
        return "%" if self.is_percent else self.sign or self.words


class Scale(NamedTuple):
    """What a table's numbers are to be multiplied by, and the word or sign that says so."""

    factor: int = 1
    text: str = ""


@functools.lru_cache(maxsize=4096)
def says_percent(text: str) -> bool:
    """Whether a title, unit or label has a percent sign, or a word for one in any of the languages.

    "Top 10%" and "with 95% confidence intervals" say nothing of the values, and percentage points are not
    percentages.
    """
    text = _POINTS.sub(" ", _A_PERCENTAGE.sub(" ", text))
    return bool(_PERCENT_SIGN.search(text)) or label_lexicon().has_cue(text, "percentage")


def _is_initials(text: str) -> bool:
    """Whether a whole label is a letter or two capitals, as Minnesota's MN is."""
    return len(text) < 2 or (len(text) == 2 and text.isupper())


def is_currency(text: str) -> bool:
    return re.fullmatch(CURRENCY, text) is not None


def unit_of_sign(sign: str) -> Unit:
    """The unit of a cell that has this sign or word beside its number."""
    if sign == "%":
        return Unit(is_percent=True)
    return Unit(sign=sign) if CURRENCY_SIGN.fullmatch(sign) else Unit(words=sign)


@functools.lru_cache(maxsize=4096)
def split_unit(label: str, words: LabelWords) -> tuple[str, Unit | None]:
    """A label's name and unit: `Revenue ($)` is `Revenue`, in dollars. Other brackets stay in the name."""
    if (match := _BRACKETED.fullmatch(label)) and not _OPTIONAL_PLURAL.search(label):
        name, inside = match[1] or match[3], (match[2] or match[4]).strip()
        if inside == "%" or (says_percent(inside) and len(words_of(inside)) == 1 and inside.isalpha()):
            return name, Unit(is_percent=True)
        if CURRENCY_SIGN.fullmatch(inside):
            return name, Unit(sign=inside)
        is_plain = inside[:1] not in "0123456789<>" and not CURRENCY_SIGN.search(inside)
        if is_plain and words.is_only("units", inside) and not scale_of(label, words).text:
            return name, Unit(words=inside)
    return label, None


@functools.lru_cache(maxsize=4096)
def named_unit(text: str, words: LabelWords) -> str:
    """The currency that a caption or label has, or the unit that it gives in brackets or after a scale."""
    if money := _MONEY.search(text):
        return money[0]
    tail = text.rpartition("(")[2].rstrip(") ") if text.endswith(")") else text
    if (scale := scale_of(text, words)).text and scale.text in tail:
        tail = tail.partition(scale.text)[2].lstrip(". ")
    elif tail is text and (_is_initials(text) or has_digit(text)):  # "F" and "T1" are labels.
        return ""
    parts = [part for part in tail.split() if not words.is_only("links", part)]
    # "U.S. dollars" and "metric tons"
    if (
        len(parts) > 1
        and words.is_only("unit_modifiers", " ".join(parts[:-1]))
        and words.is_only("units", parts[-1])
    ):
        return parts[-1] if words.is_only("currencies", parts[-1]) else " ".join(parts)
    return " ".join(parts) if words.is_only("units", " ".join(parts)) and not tail[:1].isdecimal() else ""


@functools.lru_cache(maxsize=4096)
def scale_of(text: str, words: LabelWords) -> Scale:
    """The scale that a caption or label sets, as "($ millions)" does and "per thousand" does not."""
    if len(text) > _LONGEST_CAPTION or _is_initials(text):
        return Scale()
    if short := _SHORT_SCALE.search(text):
        # Before a currency, T is the German "Tausend".
        letter = (short["suffix"] or (short["prefix"] or "k").replace("T", "k")).lower()
        factor = 10 ** unicodedata.digit(short["power"]) if short["power"] else SUFFIXES[letter]
        return Scale(factor, short[0].removeprefix("in ").lstrip("("))
    if text.endswith("(m)") and (words.found("inhabitants", text) or words.found("counted", text)):
        return Scale(SUFFIXES["m"], "m")
    counted = _THOUSANDS_OF.search(text)
    if counted and _opens_a_unit(fold(counted[2]), words):
        return Scale(1000, counted[1])
    if clipped := _CLIPPED_SCALE.search(text):
        return Scale(10**6 if clipped[1] in "mM" else 10**9, clipped[0])
    lexicon = cell_lexicon(words.language_of(text)) if words.found("scales", text) else None
    for token in read_tokens(text, lexicon) if lexicon else ():
        if token.sense.scale == 1:
            continue
        before, after = text[: token.start].rstrip(), words_of(text[token.end :])
        last = "".join(words_of(before)[-1:]) if before[-1:].isalpha() else ""
        # "Thousand Oaks", "over a million" and "per thousand" are no scales.
        is_set_off = last in words.of("in") or before.endswith(("(", "[", ",")) or _MONEY.search(before[-4:])
        heads_a_unit = not last and (
            not after or _opens_a_unit(after[0], words) or text[token.start].islower()
        )
        ends_a_name = not after and (last in words.of("measures") or before[-3:].isupper())
        if is_set_off or heads_a_unit or ends_a_name:
            return Scale(token.sense.scale, text[token.start : token.end])
    return Scale()


def _opens_a_unit(word: str, words: LabelWords) -> bool:
    return any(word in words.of(name) for name in ("units", "unit_nouns", "unit_modifiers", "links"))
