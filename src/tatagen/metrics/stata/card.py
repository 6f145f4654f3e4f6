"""`stata.json`: what a folder of weights needs beside it to be a scorer. docs/stata.md describes it."""

import dataclasses
import json
from typing import Any, get_args

from tatagen.files import parse_versioned
from tatagen.metrics.held_out import Exposure
from tatagen.metrics.stata.calibration import Calibration
from tatagen.metrics.stata.inputs import Variant
from tatagen.metrics.stata.splits import Selection

CARD_FILE = "stata.json"
_FORMAT_VERSION = 1


@dataclasses.dataclass(frozen=True, kw_only=True)
class Card:
    """The defaults describe the paper's released model, whose random split is not known."""

    variant: Variant = "qe"
    max_inputs: int = 2048
    selection: Selection | None = None
    seen_tables: tuple[str, ...] | None = None
    """The `table_keys` of the tables in its training and validation rows."""
    annotations_sha256: str | None = None
    calibration: Calibration | None = None

    def __post_init__(self) -> None:
        if self.variant not in get_args(Variant) or type(self.max_inputs) is not int or self.max_inputs < 1:
            raise ValueError("variant or max_inputs is not valid")

    @property
    def exposure(self) -> Exposure:
        """The paper's random split trains on every table, so whoever names it asks for seen ones."""
        tables = None if self.seen_tables is None else frozenset(self.seen_tables)
        return Exposure(tables, is_allowed=bool(self.selection and self.selection.stata_split == "random"))

    def to_text(self) -> str:
        return json.dumps({"format_version": _FORMAT_VERSION, **dataclasses.asdict(self)}, indent=2) + "\n"


def parse_card(content: bytes, source: str) -> Card:
    def make(seen_tables: Any, **stored: Any) -> Card:
        for name, part in (("selection", Selection), ("calibration", Calibration)):
            stored[name] = stored[name] and part(**stored[name])
        return Card(**stored, seen_tables=None if seen_tables is None else tuple(seen_tables))

    return parse_versioned(content, source, _FORMAT_VERSION, make, "Copy the model's folder again, whole.")
