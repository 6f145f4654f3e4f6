"""A task's split as plain values. It is kept out of `tatagen.tasks`, whose import starts TensorFlow."""

import dataclasses

from tatagen.inference.inputs import Tokenized
from tatagen.metrics.stata.card import Card


@dataclasses.dataclass(frozen=True, kw_only=True)
class TaskData:
    name: str
    rate: float
    rows: list[Tokenized]
    checksums: dict[str, str]
    card: Card | None = None
    """Set for a StATA task, whose rows have their label as their one target."""
