"""Scores a text from its features."""

import dataclasses
import hashlib
import json
import math
from pathlib import Path

from tatagen.files import PathLike
from tatagen.metrics.attribution.features import measure
from tatagen.tables import Example, Number, find_numbers


@dataclasses.dataclass(frozen=True, kw_only=True)
class Verdict:
    score: float
    numbers: tuple[Number, ...]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Checker:
    weights: dict[str, float]
    seen_tables: frozenset[str]

    @classmethod
    def load(cls, path: PathLike | None = None) -> "Checker":
        stored = json.loads(Path(path or Path(__file__).with_name("weights.json")).read_bytes())
        return cls(weights=stored["weights"], seen_tables=frozenset(stored["tables"]))

    @property
    def signature(self) -> str:
        return f"check|weights:{hashlib.sha256(json.dumps(self.weights).encode()).hexdigest()[:8]}"

    def check(self, text: str, example: Example) -> Verdict:
        total = self.weights["bias"] + sum(self.weights[k] * v for k, v in measure(text, example).items())
        return Verdict(score=1 / (1 + math.exp(-total)), numbers=tuple(find_numbers(text)))
