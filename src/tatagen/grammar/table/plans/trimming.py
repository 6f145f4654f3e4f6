"""Takes out of a sentence what belongs to the report around it, and what no plan would call for."""

import functools
import json
import re
from pathlib import Path
from typing import Any

from tatagen.tables.lexicon import lexicon_of
from tatagen.tables.tokens import split_tokens

_BRACKETS = re.compile(r"\s*\(([^()]{1,40})\)")
_SPACE_BEFORE_A_STOP = re.compile(r" +(?=[.,](?:\s|$))")


def trimmed(sentence: str, language: str) -> str:
    """Without "(Figure 2)", an opening "However," or "steadily", and with a capital and a full stop.

    "A third of women (34%)" becomes "34% of women".
    """
    lexicon = lexicon_of(language)

    def unless_a_figure(brackets: re.Match[str]) -> str:
        tokens = split_tokens(brackets[1], lexicon)
        return "" if any("figure" in token.cues for token in tokens) else brackets[0]

    text = _BRACKETS.sub(unless_a_figure, " ".join(filter(None, re.split(r"[ \t\r\n]+", sentence))))
    for pattern, replacement in _rewrites(language):
        # Rewriting the last bracket may free the one before it.
        text = pattern.sub(replacement, pattern.sub(replacement, text)).lstrip()
    opening, comma, rest = text.replace("\u060c", ",", 1).partition(",")
    if comma and ["context" in token.cues for token in split_tokens(opening, lexicon)] == [True]:
        text = text[-len(rest) :] if rest else ""
    text = _SPACE_BEFORE_A_STOP.sub("", text).strip().rstrip(",;:. ")
    return f"{text[:1].upper()}{text[1:]}." if text else ""


def is_judgement(word: str, language: str) -> bool:
    """Whether a word weighs the values or brings in others, as "sharp", "doubled" and "remaining" do."""
    pattern = _stored()["judgements"].get(language)
    return bool(pattern and re.fullmatch(pattern, word, re.IGNORECASE))


@functools.cache
def _rewrites(language: str) -> list[tuple[re.Pattern[str], str]]:
    deleted, rewritten = (_stored()[name].get(language, {}) for name in ("deleted", "rewritten"))
    rewrites = dict.fromkeys(deleted, "") | rewritten
    return [(re.compile(pattern, re.IGNORECASE), new) for pattern, new in rewrites.items()]


@functools.cache
def _stored() -> dict[str, Any]:
    return json.loads(Path(__file__).with_name("asides.json").read_bytes())
