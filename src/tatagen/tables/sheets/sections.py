"""Which rows stand under which: by indents, by "of which", and under the headings of sections."""

import collections
import dataclasses
import itertools
from collections.abc import Sequence

from tatagen.language.label_words import label_words
from tatagen.language.words import words_of
from tatagen.tables.linearization import JOINT
from tatagen.tables.meaning.totals import names_a_total
from tatagen.tables.observations import Category, Datum
from tatagen.tables.sheets.labels import Path
from tatagen.tables.sheets.sheet import Row, Sheet, quoted

_MOST_LEVELS = 12


@dataclasses.dataclass(kw_only=True, slots=True, eq=False)
class Line:
    """A row of the body.

    Attributes:
        row: The sheet's row.
        labels: Its labels, outermost first.
        data: Its value in each column of values, or None where that is missing.
        indent: How far its label is indented.
        roles: The role of each label that names a measure or a total.
        asides: What else it is called, such as by a code.
        parent: The line that it stands under.
    """

    row: Row
    labels: Path
    data: list[Datum | None]
    indent: float = 0
    roles: dict[str, str] = dataclasses.field(default_factory=dict)
    asides: tuple[Category, ...] = ()
    parent: "Line | None" = None

    @property
    def has_values(self) -> bool:
        return any(self.data)

    @property
    def ancestors(self) -> list["Line"]:
        """The lines that it stands under, outermost first."""
        return [*self.parent.ancestors, self.parent] if self.parent else []


def outlined(sheet: Sheet, lines: Sequence[Line]) -> list[Line]:
    """The rows that have values and the headings of sections, each with its parent."""
    # A label alone on its row may already be the outer label of the rows under it.
    lines = [
        line
        for line, following in itertools.zip_longest(lines, lines[1:])
        if line.has_values
        or not (
            following
            and len(line.labels) == 1 < len(following.labels)
            and following.labels[0] == line.labels[0]
        )
    ]
    step = _indent_step(lines)
    alone = [index for index, line in enumerate(lines[:-1]) if _stands_alone(line)]
    divides = _divide_the_table(lines, [index for index in alone if not _stands_alone(lines[index + 1])])
    headings = {lines[at] for at in alone if divides or _is_marked(lines[at], lines[at + 1], step)}
    _set_parents([line for line in lines if line.has_values or line in headings], headings, step)
    used = {one for line in lines if line.has_values for one in line.ancestors}
    if sections := [line for line in lines if line in used and not line.has_values]:
        sheet.tell(
            f"took {quoted(*(line.row.text for line in sections))} as the headings of sections.",
            sections[0].row,
        )
    if empty := [line for line in lines if not line.has_values and line not in used]:
        sheet.warn(
            f"left out, for having no values: {quoted(*(JOINT.join(line.labels) for line in empty))}.",
            empty[0].row,
        )
    return [line for line in lines if line.has_values or line in used]


def _stands_alone(line: Line) -> bool:
    """Whether a row has a label and nothing else. A row of dashes only lacks its values."""
    return (
        bool(line.labels)
        and not line.has_values
        and not any(line.row.cells[at].is_missing for at in line.row.filled[1:])
        and (
            len(line.row.filled) <= len(line.labels)
            or line.labels[-1].endswith(":")
            or line.row.filled[0] > 0 < len({line.row.cells[at].text for at in line.row.filled}) < 2
        )
    )


def _indent_step(lines: Sequence[Line]) -> float:
    """The least indent that makes a level. Years and numbers are only padded to line up."""
    indents = sorted({line.indent for line in lines})
    if len(indents) < 2 or 2 * sum(bool(words_of("".join(line.labels[-1:]))) for line in lines) <= len(lines):
        return float("inf")
    return min(indents[1] - indents[0], 2)


def _is_marked(line: Line, following: Line, step: float) -> bool:
    """Whether a lone label shows itself to be a heading: by a colon, or by the indent of what follows."""
    is_banner = line.row.filled[0] > following.row.filled[0]
    return line.labels[-1].endswith(":") or following.indent - line.indent >= step or is_banner


def _divide_the_table(lines: Sequence[Line], alone: Sequence[int]) -> bool:
    """Whether lone labels divide the whole table, but for a total on top, mostly into several rows each."""
    if not alone:
        return False
    if max(collections.Counter(line.labels for line in lines if line.has_values).values(), default=0) > 1:
        return True
    sizes = [end - start - 1 for start, end in itertools.pairwise([*alone, len(lines)])]
    return len(alone) > 1 and alone[0] <= 1 and 2 * sum(size > 1 for size in sizes) > len(sizes)


def _set_parents(lines: Sequence[Line], headings: set[Line], step: float) -> None:
    above: list[Line] = []
    # A heading that is no further out than its rows covers all rows at its own indent.
    flush = {
        one
        for one, following in itertools.pairwise(lines)
        if one in headings and following.indent - one.indent < step
    }
    for line, previous in zip(lines, [None, *lines], strict=False):
        is_part = line.labels and label_words().matches("part", line.labels[-1])
        if is_part and previous and previous.has_values and line.indent - previous.indent < step:
            is_next = previous.parent and label_words().matches("part", previous.labels[-1])
            line.parent = previous.parent if is_next else previous
            continue
        while above and not _covers(above[-1], line, above[-1] in flush, line in headings, step):
            above.pop()
        line.parent = above[-1] if above else None
        # A total under its parts closes their group, however it is indented.
        if (
            previous
            and line.parent in previous.ancestors
            and any(map(names_a_total, line.labels[-1:]))
            and line.indent < previous.indent
        ):
            above.pop()
        elif line.labels and len(above) < _MOST_LEVELS:
            above.append(line)


def _covers(upper: Line, line: Line, is_flush: bool, is_heading: bool, step: float) -> bool:
    if upper.labels[:-1] != line.labels[:-1] and len(upper.labels) > 1:
        return False
    return line.indent - upper.indent >= step or (is_flush and not is_heading)
