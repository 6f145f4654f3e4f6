"""A cell blueprint as text: `about: || rose Urban: 2006 = 29%; to 2018 = 90% | value: Rural, 2018 = 92%`."""

import dataclasses
import itertools
import re
import unicodedata
from collections.abc import Sequence
from typing import NamedTuple, Self

from tatagen.errors import InputError
from tatagen.facts.fact import Fact, Shape
from tatagen.facts.kinds import KINDS
from tatagen.facts.kinds.coverage import Topic

# For each relation and direction, the word that opens a step and the word before its second side.
_WORDS = {
    (name, way): words
    for name, kind in sorted(KINDS.items(), key=lambda one: not one[1].is_worded)
    for way, words in kind.steps.items()
}
_MEANINGS = {words: meaning for meaning, words in _WORDS.items()}
_OPENINGS = tuple(dict.fromkeys(opening for opening, _ in _WORDS.values()))
_DERIVING = {
    words[0]
    for (name, _), words in _WORDS.items()
    if KINDS[name].shape is Shape.DERIVED or KINDS[name].worked is not Fact.worked
}
_TIE, _SHARE = "and", "is"
_BREAK, _ABOUT = "||", Topic.steps[0][0]
UNSTATED = "_"
"""In place of a value that the text does not give."""
_LONGEST_QUOTED = 200
_HEAD = re.compile(rf"\s*({'|'.join(_OPENINGS)})(?:\s([^:]*))?:(.*)", re.IGNORECASE | re.DOTALL)

# The format's own marks, then the characters that T5's vocabulary lacks. "V" breaks up a marker.
_ESCAPED = {
    **{"open": "[", "bar": "|", "colon": ":", "semi": ";", "equals": "=", "V": "V"},
    **{"under": "<", "at most": "≤", "at least": "≥", "brace": "{", "unbrace": "}"},
    **{"tilde": "~", "caret": "^", "backslash": "\\", "tick": "`"},
}
_NAMES = {letter: f"[{name}]" for name, letter in _ESCAPED.items()}
_ESCAPE = re.compile(rf"\[({'|'.join(_ESCAPED)})\]")
_AWKWARD = re.compile(rf"\[(?=(?:{'|'.join(_ESCAPED)})\])|V(?=erbali[sz]ation)|[|:;=<≤≥{{}}~^\\`]")


class Item(NamedTuple):
    """A cell: the labels that tell it from the others of its step, and its value as a text writes it."""

    label: str
    value: str


@dataclasses.dataclass(frozen=True, kw_only=True)
class Step:
    """One thing to say.

    Attributes:
        relation: The kind of fact, such as `value`, `highest` or `change`.
        first: One cell, or several, such as all that tie. What the table is about has none.
        second: The other side of a relation that has two.
        direction: 1 if a change is a rise or the first side of a comparison is higher, and -1 if the reverse.
        context: The labels that all its cells have.
        share: The numbers that it works out, such as a part's percentage of its total, with " / " between.
    """

    relation: str
    first: tuple[Item, ...]
    second: tuple[Item, ...] = ()
    direction: int = 0
    context: str = ""
    share: str = ""

    @property
    def opening(self) -> str:
        """The word that it begins with."""
        return _WORDS[self.relation, self.direction][0]

    def render(self) -> str:
        opening, joiner = _WORDS[self.relation, self.direction]
        first, second = (f"; {_TIE} ".join(map(_item_text, side)) for side in (self.first, self.second))
        head = f"{opening} {_escape(self.context)}".rstrip()
        parts = (first, second and f"{joiner} {second}", self.share and f"{_SHARE} {_escape(self.share)}")
        return f"{head}: {'; '.join(filter(None, parts))}".rstrip()


@dataclasses.dataclass(frozen=True)
class CellBlueprint:
    """A plan as a model writes it. Only a `Planner` knows whether it is true of a table.

    Attributes:
        steps: What to say, in order.
        breaks: The places of the steps that begin a sentence, after the first.
    """

    steps: tuple[Step, ...]
    breaks: tuple[int, ...] = ()

    @classmethod
    def of_sentences(cls, sentences: Sequence[Sequence[Step]]) -> Self:
        breaks = tuple(itertools.accumulate(map(len, sentences[:-1])))
        return cls(tuple(itertools.chain(*sentences)), breaks)

    @property
    def sentences(self) -> list[tuple[Step, ...]]:
        return [self.steps[start:end] for start, end in itertools.pairwise((0, *self.breaks, None))]

    def render(self) -> str:
        """In the form that SentencePiece gives back: NFKC, with single spaces."""
        return f" {_BREAK} ".join(" | ".join(step.render() for step in one) for one in self.sentences)

    @classmethod
    def parse(cls, text: str) -> Self:
        """The inverse of `render`.

        Raises:
            InputError: A step is malformed.
        """
        sentences = ([part for part in one.split("|") if part.strip()] for one in _plain(text).split(_BREAK))
        return cls.of_sentences([list(map(_step, one)) for one in list(filter(None, sentences)) or [[""]]])


def is_cell_blueprint(text: str) -> bool:
    """Whether a blueprint's text opens as a cell blueprint does, and not as questions and answers do."""
    return _HEAD.match(text.partition("|")[0]) is not None


def _step(text: str) -> Step:
    def error(problem: str) -> InputError:
        return InputError(
            f"The plan's step {text.strip()[:_LONGEST_QUOTED]!r} {problem}. Write it like "
            "'rose Urban: 2006 = 29%; to 2018 = 90%', with ' | ' between steps."
        )

    if not (head := _HEAD.fullmatch(text)):
        raise error(f"does not open with one of {', '.join(_OPENINGS)} and then a colon")
    opening, (start, *rest) = head[1].lower(), head[3].split(";")
    if opening == _ABOUT:
        if (head[2] or "").strip() or head[3].strip():
            raise error(f"says what the whole table is about, so nothing follows '{_ABOUT}:'")
        return Step(relation=Topic.relation, first=())
    sides, joiners, share = [[_item(start)]], [], ""
    for word, _, part in (part.strip().partition(" ") for part in rest if part.strip()):
        if word.lower() == _TIE:
            sides[-1].append(_item(part))
        elif word.lower() == _SHARE and opening in _DERIVING:
            share = unescape(part)
        else:
            joiners.append(word.lower())
            sides.append([_item(part)])
    if (words := (opening, " ".join(joiners))) not in _MEANINGS:
        endings = [f"'; {j} LABEL = VALUE'" if j else "nothing" for o, j in _MEANINGS if o == opening]
        raise error(f"opens with {opening!r}, so after its first cell comes {' or '.join(endings)}")
    if not all(item.value for side in sides for item in side):
        raise error("has a cell with no value")
    relation, direction = _MEANINGS[words]
    return Step(
        relation=relation,
        first=tuple(sides[0]),
        second=tuple(sides[1]) if joiners else (),
        direction=direction,
        context=unescape(head[2] or ""),
        share=share,
    )


def _item(text: str) -> Item:
    label, _, value = text.rpartition("=")
    return Item(unescape(label), unescape(value))


def _item_text(item: Item) -> str:
    return " = ".join(filter(None, map(_escape, item)))


def _plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", text).split())


def _escape(text: str) -> str:
    return _AWKWARD.sub(lambda match: _NAMES[match[0]], _plain(text))


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPED[match[1]], text.strip())
