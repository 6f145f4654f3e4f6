"""`stata.json`: what a folder of weights needs beside it to be a scorer. docs/stata.md describes it."""

import dataclasses
import json
from typing import get_args

from tatagen.errors import InputError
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
    """The keys of the tables in its training and validation rows."""
    annotations_sha256: str | None = None
    calibration: Calibration | None = None

    def __post_init__(self) -> None:
        if self.variant not in get_args(Variant) or type(self.max_inputs) is not int or self.max_inputs < 1:
            raise ValueError("variant or max_inputs is not valid")

    def to_text(self) -> str:
        return json.dumps({"format_version": _FORMAT_VERSION, **dataclasses.asdict(self)}, indent=2) + "\n"


def parse_card(content: bytes, source: str) -> Card:
    try:
        stored = json.loads(content)
        if (version := stored.pop("format_version")) == _FORMAT_VERSION:
            for name, make in (("selection", Selection), ("calibration", Calibration)):
                stored[name] = stored[name] and make(**stored[name])
            seen = stored.pop("seen_tables")
            return Card(**stored, seen_tables=None if seen is None else tuple(seen))
    except (ValueError, KeyError, TypeError, AttributeError, InputError) as error:
        raise InputError(f"{source} is damaged ({error!r}). Copy the model's folder again, whole.") from error
    raise InputError(
        f"{source} has format version {version}, and this tatagen reads {_FORMAT_VERSION}. Upgrade tatagen."
    )
