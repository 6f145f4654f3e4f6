"""Takes out of a sentence what belongs to the report around it, and what no plan would call for."""

import re

from tatagen.language.lexicon import lexicon_of
from tatagen.language.tokens import split_tokens

_BRACKETS = re.compile(r"\s*\(([^()]{1,40})\)")
_SPACE_BEFORE_A_STOP = re.compile(r" +(?=[.,](?:\s|$))")


def trimmed(sentence: str, language: str) -> str:
    """A sentence without "(Figure 2)", an opening "However," or "steadily", and with its full stop.

    "A third of women (34%)" becomes "34% of women".
    """
    lexicon = lexicon_of(language)

    def unless_a_figure(brackets: re.Match[str]) -> str:
        tokens = split_tokens(brackets[1], lexicon)
        return "" if any("figure" in token.cues for token in tokens) else brackets[0]

    text = _BRACKETS.sub(unless_a_figure, " ".join(filter(None, re.split(r"[ \t\r\n]+", sentence))))
    for pattern, replacement in lexicon.language.reference_rewrites.items():
        # Rewriting the last bracket may free the one before it.
        for _ in range(2):
            text = re.sub(pattern, replacement, text, flags=re.IGNORECASE)
        text = text.lstrip()
    opening, comma, rest = text.replace("\u060c", ",", 1).partition(",")
    if comma and ["context" in token.cues for token in split_tokens(opening, lexicon)] == [True]:
        text = text[-len(rest) :] if rest else ""
    text = _SPACE_BEFORE_A_STOP.sub("", text).strip().rstrip(",;:. ")
    return f"{text[:1].upper()}{text[1:]}." if text else ""
