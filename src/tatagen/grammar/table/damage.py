"""Text that was cut off, doubled or wrongly encoded on its way into a table."""

import functools
import re

from tatagen.grammar.table.label_words import LabelWords, words_of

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
