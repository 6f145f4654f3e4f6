"""Text that was cut off, doubled or wrongly encoded on its way into a table."""

import functools
import re

from tatagen.language.label_words import LabelWords
from tatagen.language.words import words_of

# In words: a unit so long says what was measured, and not only among whom.
_FULL_UNIT = 8
_STEM = 4
_DAMAGE = re.compile(
    r"""
    \ufffd | Ã[\u0080-\u00bf] | â€          # read in the wrong encoding
    | \w\ ?[/,&(]$ | \.\.\.$ | …$           # cut off
    | (?<!\d)(?:19|20)\d\d-(?:19|20)\d(?!\d)  # as 2011-201 is
    | [a-z]\./ | [a-z]{3}\.\ \w+\.          # abbreviated to fit a chart
    | ^Unnamed: | ^\#[A-Z/0]+[!?]$          # written by a program
    """,
    re.VERBOSE,
)


@functools.lru_cache(maxsize=4096)
def is_damaged(label: str, words: LabelWords) -> bool:
    """Whether a label or title breaks off, repeats itself, or was read in the wrong encoding."""
    names = words_of(label)
    is_unfinished = len(names) > 1 and names[-1] in words.of("and") and label[-1].islower()
    phrases = list(zip(names, names[1:], names[2:], names[3:], strict=False))
    is_doubled = len(set(phrases)) < len(phrases)
    return (
        is_unfinished
        or is_doubled
        or label.count("(") != label.count(")")
        or _DAMAGE.search(label) is not None
    )


def stands_in(unit: str, title: str, words: LabelWords, *, is_garbled: bool) -> bool:
    """Whether a unit has most of a title's words. For a garbled title, a long unit need only have one."""
    if is_damaged(unit, words) or len(unit.split()) < 3:
        return False
    own, others = ({word[:_STEM] for word in words_of(text) if len(word) > 2} for text in (title, unit))
    shared = len(own & others)
    return 2 * shared > len(own) or (is_garbled and shared > 0 and len(unit.split()) >= _FULL_UNIT)
