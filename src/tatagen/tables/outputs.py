"""A model's raw output, split into its blueprint and its text."""

import re
from typing import NamedTuple

MARKER = re.compile(r"Verbali[sz]ation(?: ?\([^()|.:]*\))? ?:")
"""What ends a blueprint, in the spellings that a model may give it."""
MOST_SENTENCES = 8
"""The most that a cell blueprint may plan."""

_OPENING = re.compile(r"\s*Blueprint ?:")


class Parts(NamedTuple):
    blueprint: str | None
    text: str
    reached_text: bool


def split_output(output: str) -> Parts:
    """Splits any model's output at its first marker.

    As in the paper, the text of a blueprint that never reaches a marker is the whole output, so that the
    failure costs its score.
    """
    opening = _OPENING.match(output)
    start = opening.end() if opening else 0
    if marker := MARKER.search(output, start):
        return Parts(output[start : marker.start()].strip(), output[marker.end() :].strip(), True)
    return Parts(output[start:].strip(), output, False) if opening else Parts(None, output, True)
