"""A label or title without what only makes sense on the page, such as the mark of a footnote."""

import functools
import re

# Each starts at a rare character and does not backtrack far, since a cell may be very long.
_REWRITES = tuple(
    (re.compile(pattern), replacement)
    for pattern, replacement in (
        # "Vitamin A* *children under 5" carries its own footnote.
        (r"\* \*([^*()]+)$", r" (\1)"),
        (r"(?<=[^\s*†‡])[*†‡]{1,3}(?=$|[ ,)])(?! \d)", ""),
        (r"(?<=\S) ?\[(?:\d\d?|[a-z]|note \d\d?)\]$", ""),
        (r"(?<=\S) ?\([nN] ?= ?\d[\d,. ]{0,12}\)", ""),
        (r"(?<=[A-Z]{3})\*(?= (?:19|20)\d\d)", ""),
        # After a short word or a length, it is a power: km², R², miles².
        (r"(?<=[^\W⁰¹²³⁴-⁹]{4})(?<!iles)(?<!tres)(?<!ters)(?<!feet)[⁰¹²³⁴-⁹]{1,2}$", ""),
        (r"(?<=[^\W\d])/ (?=\w)", "/"),
        (r"(?<=[^\d\s]),(?=(?:19|20)\d\d\b)", ", "),
        (r"(?<=\w) ?(?::|--)$", ""),
        (r"^([^()]*[^\W\d]) [1-9]\)$", r"\1"),
    )
)
# Such as "15-19", "<5" and "65+", which do not say of what.
BAND = re.compile(r"[<>≤≥] ?\d{1,3}|\d{1,3} ?(?:\+|[-–] ?\d{1,3}\+?)")
_MARKED = re.compile(r"[*†‡\[=⁰¹²³⁴-⁹/,:_)]|--")
SAMPLE_SIZE = re.compile(r"\(?\b[nN] ?= ?(\d{1,3}(?:[,. ]?\d{3}){0,3})\)?")
_CAMEL_CASE = re.compile(r"[A-Z]?[a-z]{3,}(?:[A-Z][a-z]+|ID)+")
_COLUMN_NAME = re.compile(r"[A-Za-z][a-z]*(?:_[a-z]+)+")


def on_one_line(text: str) -> str:
    return " ".join(text.split())


def spaced(name: str) -> str:
    """A name from a database as words: `OBS_VALUE` is "OBS VALUE", and `BusRides` "Bus rides"."""
    if _CAMEL_CASE.fullmatch(name):
        first, *rest = re.findall("[A-Z]+(?![a-z])|[A-Za-z][a-z]*", name)
        return " ".join([first, *(word if word.isupper() else word.lower() for word in rest)])
    return name.replace("_", " ")


def is_serial(text: str) -> bool:
    """Whether a label is only a small number, as the "3" under "Dose" is."""
    return text.isdecimal() and len(text) < 3


def without_stub(label: str, stub: str) -> str:
    """A number or band without the header that a reader put before it: "15-19", from "Age 15-19"."""
    rest = label.removeprefix(f"{stub} ") if stub else label
    return label if any(map(str.isalpha, rest)) else rest


def is_a_sample(text: str) -> bool:
    """Whether a unit such as "Facilities (N=300)" gives the number asked."""
    return SAMPLE_SIZE.search(text) is not None


def sample_size(text: str) -> int | None:
    """The number of people asked, such as the 1200 of "(N=1,200)"."""
    match = SAMPLE_SIZE.search(text)
    return int("".join(filter(str.isdecimal, match[1]))) if match else None


@functools.lru_cache(maxsize=4096)
def tidy(text: str) -> str:
    """On one line, without footnote marks or a sample size, and with `units_sold` as two words."""
    text = on_one_line(text)
    if not _MARKED.search(text):
        return text
    if _COLUMN_NAME.fullmatch(text):
        return text.replace("_", " ")
    for pattern, replacement in _REWRITES:
        text = pattern.sub(replacement, text)
    return text
