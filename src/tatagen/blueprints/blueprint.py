"""A blueprint as text (section 3.3 of the paper): `answer. question? | answer. question? |`."""

import dataclasses
import re
from typing import Self

from tatagen.tables.outputs import MARKER

# The escapes use brackets because T5's vocabulary has no backslash.
_ESCAPED = {"open": "[", "bar": "|", "stop": ".", "colon": ":"}
_ESCAPE = re.compile(rf"\[({'|'.join(_ESCAPED)})\]")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Pair:
    answer: str
    question: str

    def __post_init__(self) -> None:
        object.__setattr__(self, "answer", self.answer.strip())
        object.__setattr__(self, "question", self.question.strip())


@dataclasses.dataclass(frozen=True)
class Blueprint:
    pairs: tuple[Pair, ...] = ()

    def render(self) -> str:
        """The blueprint in the paper's format, with only what would be misread escaped."""
        return " ".join(
            f"{_escape(pair.answer).replace('. ', '[stop] ')}. {_escape(pair.question)} |"
            for pair in self.pairs
        )

    @classmethod
    def parse(cls, text: str) -> Self:
        """Reads any text as a blueprint. A part with no full stop is a question alone."""
        return cls(tuple(_pair(part.strip()) for part in text.split("|") if part.strip()))


def _pair(text: str) -> Pair:
    answer, stop, question = f"{text} ".partition(". ")
    if not stop:
        answer, question = "", text
    return Pair(answer=_unescape(answer), question=_unescape(question))


def _escape(text: str) -> str:
    text = _ESCAPE.sub(r"[open]\1]", text).replace("|", "[bar]")
    # Dots are ignored here, since an answer's may yet be escaped, which could complete a marker.
    markers = {match.end() - 1 for match in MARKER.finditer(text.replace(".", "_"))}
    return "".join("[colon]" if index in markers else letter for index, letter in enumerate(text))


def _unescape(text: str) -> str:
    return _ESCAPE.sub(lambda match: _ESCAPED[match[1]], text)
