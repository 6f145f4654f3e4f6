"""What StATA reads. `tatagen.tasks.stata` cuts the same pieces in TensorFlow."""

import dataclasses
import itertools
import unicodedata
from collections.abc import Callable, Sequence
from typing import Literal

from tatagen.errors import InputError
from tatagen.model.vocabulary import EOS_ID
from tatagen.tables import Example, linearize_parts

Variant = Literal["qe", "ref", "qe_ref"]
"""Whether a text is judged against its table, a reference, or both."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Input:
    """StATA's input: the table, which may lose its last cells, and the rest, which is never cut."""

    text: str
    table: tuple[int, ...]
    cell_ends: tuple[int, ...]
    rest: tuple[int, ...]

    def cut(self, length: int) -> tuple[int, ...]:
        """The input cut to at most `length` tokens, unless the rest alone has more."""
        kept = max((end for end in self.cell_ends if end <= length - len(self.rest)), default=0)
        return self.table[:kept] + self.rest


def make_input(
    text: str, example: Example, variant: Variant, encode: Callable[[str], Sequence[int]]
) -> Input:
    """The input `<table> [reference] <reference> [output] <text>`, with the parts that the variant has."""
    parts = [] if variant == "ref" else linearize_parts(example.table)
    rest = f"[output] {text}"
    if variant != "qe":
        if not example.references:
            raise InputError(
                f"{example.id} has no reference, which this StATA model needs. Use a stata_qe one."
            )
        rest = f"[reference] {other_reference(text, example) or example.references[0]} {rest}"
    cells = [encode(part) for part in parts]
    return Input(
        text=" ".join([*parts, rest]),
        table=tuple(itertools.chain.from_iterable(cells)),
        cell_ends=tuple(itertools.accumulate(map(len, cells))),
        rest=(*encode(rest), EOS_ID),
    )


def other_reference(text: str, example: Example) -> str | None:
    """The first reference that is not the text itself. A quarter of the annotated texts are references."""
    return next((other for other in example.references if _plain(other) != _plain(text)), None)


def _plain(text: str) -> list[str]:
    return unicodedata.normalize("NFC", text).split()
