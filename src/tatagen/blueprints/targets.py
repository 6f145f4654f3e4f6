"""What a blueprint model writes: a blueprint, then its verbalisation."""

import re
from typing import NamedTuple

from tatagen.blueprints.blueprint import MARKER, Blueprint
from tatagen.blueprints.cell_blueprint import CellBlueprint
from tatagen.tables import LANGUAGES

_OPENING = re.compile(r"\s*Blueprint ?:")


class Parts(NamedTuple):
    blueprint: str | None
    text: str
    reached_text: bool


def format_target(blueprint: Blueprint | CellBlueprint, text: str, language: str | None = None) -> str:
    """With a language's code, the marker names it, as it does in the paper's English-blueprint set-up."""
    marker = f"Verbalisation ({LANGUAGES[language]}):" if language else "Verbalisation:"
    return " ".join(filter(None, ["Blueprint:", blueprint.render(), marker, text]))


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
