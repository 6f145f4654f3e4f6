"""The phrases that the generator chooses among: the chunks of a corpus, on top of a bare minimum."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from tatagen.grammar.wind.chunks import Chunk, Kind, chunk

Phrases: TypeAlias = Mapping[Kind, tuple[str, ...]]

_PERIODS = ("morning", "afternoon", "evening")
_OPENINGS = ("by", "by this", "this", "in the", "during the", "later this", "later in the")
_STAGES = ("early", "mid", "late", "by early", "by mid", "by late")

# With these, any vector can be said, however small the corpus.
MINIMUM: Phrases = {
    Kind.VARIABLE: ("variable",),
    Kind.CYCLONIC: ("cyclonic variable",),
    Kind.GUST: ("gusts", "gusts to", "with gusts", "with gusts to"),
    Kind.ADVERB: ("soon", "later"),
    Kind.TIME: (
        *(f"{opening} {period}" for opening in (*_OPENINGS, *_STAGES) for period in _PERIODS),
        *(f"{opening} {hour}" for opening in ("by", "around") for hour in ("midday", "midnight")),
    ),
    Kind.LINK: ("then",),
    Kind.MANNER: ("gradually",),
    Kind.VEER: ("veering",),
    Kind.BACK: ("backing",),
    Kind.RISE: ("increasing",),
    Kind.FALL: ("easing",),
    Kind.BECOME: ("becoming",),
    Kind.SETTLE: (),
    Kind.MAINLY: ("mainly",),
    Kind.LESS_THAN: ("less than",),
    Kind.OR_LESS: ("or less",),
    Kind.ASIDE: (),
}


def collect_phrases(statements: Iterable[str]) -> Phrases:
    """Each kind of phrase, as these statements word it. Values and unknown words are left out."""
    found = sorted({part for statement in statements for part in chunk(statement)})
    return {
        kind: tuple(dict.fromkeys([*basic, *(part.text for part in found if part.kind == kind)]))
        for kind, basic in MINIMUM.items()
    }


def is_phrase(kind: Kind, text: str) -> bool:
    """Whether the chunking rules give this kind to the whole of a text."""
    return chunk(text) == [Chunk(kind, text)]
