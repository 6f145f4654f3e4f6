"""What a report is made of, whichever format it is written in."""

import dataclasses
from collections.abc import Sequence
from typing import NamedTuple


class ReportCell(NamedTuple):
    """A table's figure, and in smaller type what qualifies it, such as its interval."""

    text: str
    detail: str = ""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Listing:
    """A table of results. The first `labels` columns name a row, and the others hold its figures."""

    title: str
    header: Sequence[str]
    rows: Sequence[Sequence[ReportCell]]
    labels: int = 1
    note: str = ""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Plot:
    """A plot, drawn for a page and for print."""

    title: str
    svg: bytes
    pdf: bytes
    note: str = ""


Part = Listing | Plot
ABSENT = ReportCell("–")
