"""What people type without markup: wrapped lines, headings, bullets and columns."""

import dataclasses
import functools
import re
from collections.abc import Iterator

from tatagen.documents.document import Passage, line_starts
from tatagen.language.label_words import label_words
from tatagen.language.words import fold
from tatagen.storage.limits import MAX_TEXT_CHARACTERS

UNMARKED_LEVEL = 7
"""The level of a heading that nothing marks as one: below all that are marked."""

_BULLET = re.compile(r"\A(?:[•◦▪▫‣●○■□·➢►✓]\s*|\[[ xX]\]\s+|\(?(?:[a-z]|[ivx]{2,4})\)\s+)")
# A wrapped line may also start with these, so they count only where a sentence could start.
_DOUBTFUL_BULLET = re.compile(r"\A(?:[-–—*]|\(?\d\d?[.)]|[a-z]\.)\s+")
_SECTION_NUMBER = re.compile(r"\A(?:\d\d?(?:\.\d\d?)*[.)]?|[IVX]+\.)\s+(?=[^\W\d_])")
# Addresses, the marks of footnotes and citations, characters that take no room, and a terminal's colours.
_ASIDES = re.compile(
    r" ?\(https?://[^\s)]++\)| ?\bhttps?://\S*[^\s.,;:!?)]| ?\[\d{1,3}(?:[,–-] ?\d{1,3})*+\]"
    r"|\[\^[^\]\s]{1,50}\]|(?<=[.%])[¹²³⁰⁴-⁹]++|[\u00ad\u200b\ufeff]|\x1b\[[\d;]*+m"
)
_COLUMN_GAP = re.compile(r"\t\s*+|(?<![.!?:\s]) {3,}+|[|│]")
_ENDING = re.compile(r"[.!?:;\u061f][\"'”’»)\]]*\Z")
_SENTENCE_END = re.compile(r"[.!?\u061f]\s")
_MOST_HEADING_WORDS = 12
# A line was wrapped if it and the next word fill this much of the longest line near it.
_FULL = 0.75


def typed_passages(block: Passage, *, is_last: bool) -> Iterator[Passage]:
    """The passages in a block of lines, each on one line and within the limit on a text's length."""
    block = block.without(_ASIDES).part(0)
    for one in [block] if block.role == "heading" else _divided(block, is_last):
        if one.role == "heading" and (number := _SECTION_NUMBER.match(one.text)):
            one = one.part(number.end()) if one.text[number.end()].isupper() else one
        if any(map(str.isalnum, one.text)):
            yield from _within_limit(dataclasses.replace(one, text=re.sub(r"[\n\t\f\v]", " ", one.text)))


def _divided(block: Passage, is_last: bool) -> Iterator[Passage]:
    starts = line_starts(block.text)
    spans = list(zip(starts, [*starts[1:], len(block.text)], strict=True))
    lines = [block.text[start:end].strip() for start, end in spans]
    width, rows = max(map(len, lines)), _rows_of_tables(lines)
    start, role, is_fresh = 0, block.role, True
    for number, (line, (left, right)) in enumerate(zip(lines, spans, strict=True)):
        following = lines[number + 1] if number + 1 < len(lines) else ""
        bullet = _BULLET.match(line) or (is_fresh and _DOUBTFUL_BULLET.match(line))
        if number in rows:
            yield dataclasses.replace(block.part(start, left), role=role)
            start, role, is_fresh = right, block.role, True
            continue
        if bullet:
            yield dataclasses.replace(block.part(start, left), role=role)
            start, role = block.text.index(line, left) + bullet.end(), "item"
        if following:
            stands_alone = is_fresh and not _ENDING.search(line) and _stops_short(line, following, width)
        else:
            stands_alone = not (number or is_last or _ENDING.search(line))
        is_fresh = bool(stands_alone or _ENDING.search(line) or _opens_alike(line, following))
        if stands_alone:
            if role == "paragraph" and len(line.split()) <= _MOST_HEADING_WORDS:
                yield block.part(start, left)
                yield block.part(left, right).as_heading(UNMARKED_LEVEL)
            else:
                yield dataclasses.replace(block.part(start, right), role=role)
            start, role = right, block.role
    yield dataclasses.replace(block.part(start), role=role)


def _rows_of_tables(lines: list[str]) -> set[int]:
    """The lines that are set in columns, as a line next to them also is."""
    gapped = {at for at, line in enumerate(lines) if _COLUMN_GAP.search(_unmarked(line))}
    gapped -= {at for at in gapped if _ENDING.search(lines[at])}
    return {at for at in gapped if at - 1 in gapped or at + 1 in gapped}


def _unmarked(line: str) -> str:
    return _DOUBTFUL_BULLET.sub("", _BULLET.sub("", line))


def _opens_alike(line: str, following: str) -> bool:
    return bool(_DOUBTFUL_BULLET.match(line) and _DOUBTFUL_BULLET.match(following))


def _stops_short(line: str, following: str, width: int) -> bool:
    """Whether a line was ended on purpose, though it has no full stop."""
    if not line or line.endswith((",", "-", "–", "(")) or fold(line.split()[-1]) in _linking_words():
        return False
    word = following.split()[0]
    if not (word[0].isupper() or word[0].isdecimal()):
        return False
    # "In" or "The" opens a sentence, where "Kitomo" may be the rest of one.
    opens_sentence = word.istitle() and len(word) > 1 and fold(word) in _linking_words()
    return opens_sentence or len(line) + len(word) < _FULL * width


@functools.cache
def _linking_words() -> frozenset[str]:
    """Words such as "of" and "the", with which no heading ends."""
    return frozenset(fold(word) for language in label_words().pooled for word in language.common)


def _within_limit(passage: Passage) -> Iterator[Passage]:
    start = 0
    while len(passage.text) - start > MAX_TEXT_CHARACTERS:
        most = start + MAX_TEXT_CHARACTERS
        ends = [match.end() for match in _SENTENCE_END.finditer(passage.text, start, most)]
        end = ends[-1] if ends else passage.text.rfind(" ", start, most) + 1 or most
        if (part := passage.part(start, end)).text:
            yield part
        start = end
    yield passage.part(start)
