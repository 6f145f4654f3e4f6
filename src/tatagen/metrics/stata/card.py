"""`stata.json`: what a folder of weights needs beside it to be a scorer. docs/stata.md describes it."""

import dataclasses
import json

from tatagen.metrics.held_out import Exposure
from tatagen.metrics.stata.calibration import Calibration
from tatagen.metrics.stata.inputs import Variant
from tatagen.metrics.stata.splits import Selection
from tatagen.storage.versions import StoredFormat

CARD_FILE = "stata.json"
_FORMAT = StoredFormat(version=1, remedy="Copy the model's folder again, whole.")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Card:
    """A scorer's settings. The defaults are the paper's released model, whose random split is not known."""

    variant: Variant = "qe"
    max_inputs: int = 2048
    selection: Selection | None = None
    seen_tables: tuple[str, ...] | None = None
    """The `table_keys` of the tables in its training and validation rows."""
    annotations_sha256: str | None = None
    calibration: Calibration | None = None

    def __post_init__(self) -> None:
        if self.max_inputs < 1:
            raise ValueError("max_inputs must be above 0")

    @property
    def exposure(self) -> Exposure:
        """What the scorer has seen. Naming the random split, which trains on every table, allows those."""
        tables = None if self.seen_tables is None else frozenset(self.seen_tables)
        return Exposure(tables, is_allowed=bool(self.selection and self.selection.stata_split == "random"))

    def to_text(self) -> str:
        return json.dumps(_FORMAT.stamp(**dataclasses.asdict(self)), indent=2) + "\n"


def parse_card(content: bytes, source: str) -> Card:
    return _FORMAT.load(content, source, Card)
