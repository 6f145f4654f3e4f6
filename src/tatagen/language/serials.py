"""Labels that count on from the one before, as in "Polio 1", "2", "3"."""

import functools
import re
from collections.abc import Iterable

from tatagen.language.languages import languages
from tatagen.language.lexicon import lexicon_of
from tatagen.language.words import words_of

# The number must follow a word, so that "15-19" and "Wave 2.1" start nothing.
_NUMBERED = re.compile(r"(?<=[^\W\d_]|\))[ -]?(\d\d?)$")
_BARE = re.compile(r"(\d\d?)\+?")
_RANGE_SO_FAR = re.compile(r"\b\d{1,3} [^\W\d_]{1,5} $")
_MOST_WORDS_OF_A_BOUND = 3


def counted_on(labels: Iterable[str]) -> list[str]:
    """Each label in full: a bare number that is the next after "Polio 1" is "Polio 2"."""
    full = []
    stem, following = "", -1
    for label in labels:
        if (bare := _BARE.fullmatch(label)) and int(bare[1]) == following and _is_a_name(stem):
            label, following = stem + label, following + 1
        elif label[-1:].isdecimal() and (numbered := _NUMBERED.search(label)):
            stem, following = label[: numbered.start(1)], int(numbered[1]) + 1
        elif label:
            following = -1
        full.append(label)
    return full


@functools.lru_cache(maxsize=256)
def _is_a_name(stem: str) -> bool:
    """Whether the next number counts on from a stem. After "0 to 4" and "Under 2" it stands for itself."""
    ending = " ".join(words := words_of(stem)[-_MOST_WORDS_OF_A_BOUND:])
    cues = (lexicon_of(code).has_cue(ending, cue) for code in languages() for cue in ("under", "over"))
    is_bound = words[-1:] == ("to",) or any(cues)
    return not is_bound and not _RANGE_SO_FAR.search(stem)
