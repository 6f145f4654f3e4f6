"""Chunking rules, which split a wind statement into its parts (Belz, 2005, section 4.2)."""

import enum
import re
from typing import NamedTuple

from tatagen.grammar.wind.directions import POINT
from tatagen.grammar.wind.vectors import DASHES


class Tag(enum.StrEnum):
    """The kinds of chunk."""

    DIRECTION = "direction"
    VARIABLE = "variable"
    CYCLONIC = "cyclonic"
    NUMBER = "number"
    GUST = "gust"
    # Times.
    ADVERB = "adverb"
    TIME = "time"
    # Transitions.
    LINK = "link"
    MANNER = "manner"
    VEER = "veer"
    BACK = "back"
    RISE = "rise"
    FALL = "fall"
    BECOME = "become"
    SETTLE = "settle"
    PARTICLE = "particle"
    # Modifiers, before and after what they modify.
    MAINLY = "mainly"
    LESS_THAN = "less than"
    OR_LESS = "or less"
    ASIDE = "aside"
    UNKNOWN = "unknown"


class Chunk(NamedTuple):
    kind: Tag
    text: str


_POINT = POINT.lower()
_PREPOSITION = r"(?:by|in|during|around|towards?|through|after|before|from|until|for)"
_STAGE = r"(?:early|mid|late|(?:the )?end of)"
_PERIOD = r"(?:morning|afternoon|evening|midday|noon|midnight|tonight|overnight|night|period)"
_WHEN = rf"(?:{_PREPOSITION} )?(?:(?:the|this) )?(?:{_STAGE}[ -](?:in )?(?:(?:the|this) )?)?{_PERIOD}"
_WEATHER = r"(?:showers?|thunderstorms?|squalls?|rain|fronts?|troughs?|lows?|centre|ridge)"
_PLACE = r"(?:north|south|east|west)(?:ern)?"

# The first rule that matches at a word wins.
_RULES = {
    Tag.TIME: rf"later (?:in the|in|this) {_PERIOD}|{_WHEN}|{_PREPOSITION} (?:[01][0-9]|2[0-4])[0-5][0-9]",
    Tag.ADVERB: r"(?:very |fairly )?soon|later(?: on)?",
    Tag.ASIDE: (
        r"for a (?:short )?(?:time|while)|at first|at times|initially|again"
        rf"|(?:in or near|in|near|around|with|ahead of|behind) (?:(?:the|any|a) )?"
        rf"(?:(?:thundery|heavy|heavier|squally|wintry|low|cold|warm) )*(?:{_WEATHER}|{_PLACE})"
    ),
    Tag.GUST: (
        r"(?:(?:with|and) )?(?:(?:a )?risk (?:of )?|occasional |possible )?gust(?:s|ing)?(?: up to| to| of)?"
    ),
    Tag.DIRECTION: rf"{_POINT}(?:'?ly)?(?:[-/]{_POINT}(?:'?ly)?)?",
    Tag.CYCLONIC: r"cyclonic variable|variable cyclonic|cyclonic",
    Tag.VARIABLE: r"variable",
    Tag.NUMBER: r"[0-9]{1,3}(?:-[0-9]{1,3})?",
    Tag.OR_LESS: r"or less|or below",
    Tag.LESS_THAN: r"less than|below|under",
    Tag.MAINLY: r"mainly|mostly|generally",
    Tag.LINK: r"and then|but then|then|and|before|but|occasionally",
    Tag.MANNER: r"(?:very )?(?:gradually|steadily|slowly|quickly|rapidly|sharply)",
    Tag.VEER: r"veering",
    Tag.BACK: r"backing",
    Tag.RISE: r"increasing|rising|freshening|strengthening|picking up",
    Tag.FALL: r"easing|decreasing|falling|dropping|moderating|reducing",
    Tag.BECOME: r"becoming",
    Tag.SETTLE: r"setting in|setting|settling",
    Tag.PARTICLE: r"to|or|knots|kts?",
    Tag.UNKNOWN: r"\S+",
}
_CHUNK = re.compile("|".join(rf"(?P<{kind.name}>{rule})(?!\S)" for kind, rule in _RULES.items()))
_APOSTROPHES = str.maketrans(dict.fromkeys("\u2018\u2019\u02bc`\u00b4", "'"))
_CARDINAL = "north|south|east|west"
_SPELT_POINT = re.compile(rf"\b(?:{_CARDINAL})(?:[ -]?(?:{_CARDINAL})){{0,2}}(?P<ending>erly)?\b")
_BEFORE_WIND = re.compile(rf"(?:\A|\b(?:veering|backing|becoming|mainly|(?:{_POINT}|\w*erly) (?:to|or)) )\Z")
_AFTER_WIND = re.compile(rf" (?:[0-9]|(?:to|or) (?:{_CARDINAL}))")
# As in `sw10-14` and `14kts`.
_RUN_TOGETHER = re.compile(rf"(?<!\S){_POINT}(?:-{_POINT})?(?=[0-9])|[0-9](?=(?:knots|kts?)\b)")
_END = rf"(?:{_POINT}(?:'?ly)?|[0-9]{{1,3}})"
_BETWEEN = re.compile(rf"\bbetween ({_END}) and ({_END})(?!\S)")
_RANGES = (
    re.compile(r"(?<!\S)([0-9]{1,3}) (?:to|or) ([0-9]{1,3})(?!\S)"),
    # `From sw to w` is a change.
    re.compile(rf"(?<!\S)(?<!from )({_POINT}(?:'?ly)?) (?:to|or|through) ({_POINT}(?:'?ly)?)(?!\S)"),
)


def normalise(statement: str) -> str:
    """A statement in lower case, with ranges as `10-14`, plain spaces and apostrophes, and no stops."""
    text = statement.lower().translate(DASHES).translate(_APOSTROPHES)
    text = " ".join(re.sub(r"[,;:.!](?![0-9])|(?<![0-9])[,;:.]", " ", text).split())
    text = _SPELT_POINT.sub(_abbreviated, re.sub(r" ?([-/]) ?", r"\1", text))
    text = _RUN_TOGETHER.sub(r"\g<0> ", text)
    text = _BETWEEN.sub(r"\1 to \2", text)
    for pattern in _RANGES:
        text = pattern.sub(r"\1-\2", text)
    return text


def _abbreviated(match: re.Match[str]) -> str:
    """A spelt-out wind as a compass point: `sw'ly` for `south-westerly`. A place is left as it is."""
    point = "".join(word[0] for word in re.findall(_CARDINAL, match[0]))
    before, after = match.string[: match.start()], match.string[match.end() :]
    is_wind = (
        match["ending"] or _AFTER_WIND.match(after) or (_BEFORE_WIND.search(before) and after[:4] != " of ")
    )
    is_place = re.search(r"\b(?:the|in|near|far|further) \Z", before)
    if is_wind and not is_place and re.fullmatch(_POINT, point):
        return point + "'ly" * bool(match["ending"])
    return match[0]


def chunk(statement: str) -> list[Chunk]:
    """A statement's chunks, in order. A word that no rule knows is a chunk of kind `UNKNOWN`."""
    # The slash of `backing/easing` stands for `and`.
    text = re.sub(r"(?<=ing)/", " and ", normalise(statement))
    return [Chunk(Tag[match.lastgroup or ""], match[0]) for match in _CHUNK.finditer(text)]
