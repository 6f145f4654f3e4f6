"""The phrases that the generator chooses among: the chunks of a corpus, on top of a bare minimum."""

from collections.abc import Iterable, Mapping
from typing import TypeAlias

from tatagen.grammar.wind.chunks import Chunk, Tag, chunk

Phrases: TypeAlias = Mapping[Tag, tuple[str, ...]]

_PERIODS = ("morning", "afternoon", "evening")
_OPENINGS = ("by", "by this", "this", "in the", "during the", "later this", "later in the")
_STAGES = ("early", "mid", "late", "by early", "by mid", "by late")

# With these, any vector can be said, however small the corpus.
MINIMUM: Phrases = {
    Tag.VARIABLE: ("variable",),
    Tag.CYCLONIC: ("cyclonic variable",),
    Tag.GUST: ("gusts", "gusts to", "with gusts", "with gusts to"),
    Tag.ADVERB: ("soon", "later"),
    Tag.TIME: (
        *(f"{opening} {period}" for opening in (*_OPENINGS, *_STAGES) for period in _PERIODS),
        *(f"{opening} {hour}" for opening in ("by", "around") for hour in ("midday", "midnight")),
    ),
    Tag.LINK: ("then",),
    Tag.MANNER: ("gradually",),
    Tag.VEER: ("veering",),
    Tag.BACK: ("backing",),
    Tag.RISE: ("increasing",),
    Tag.FALL: ("easing",),
    Tag.BECOME: ("becoming",),
    Tag.SETTLE: (),
    Tag.MAINLY: ("mainly",),
    Tag.LESS_THAN: ("less than",),
    Tag.OR_LESS: ("or less",),
    Tag.ASIDE: (),
}


def collect_phrases(statements: Iterable[str]) -> Phrases:
    """Each kind of phrase, as these statements word it. Values and unknown words are left out."""
    found = sorted({part for statement in statements for part in chunk(statement)})
    return {
        kind: tuple(dict.fromkeys([*basic, *(part.text for part in found if part.kind == kind)]))
        for kind, basic in MINIMUM.items()
    }


def is_phrase(kind: Tag, text: str) -> bool:
    """Whether the chunking rules give this kind to the whole of a text."""
    return chunk(text) == [Chunk(kind, text)]
