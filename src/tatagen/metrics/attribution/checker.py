"""A logistic model over named features, and the file that holds it."""

import dataclasses
import functools
import hashlib
import json
import math
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec

from tatagen.claims.links import Link
from tatagen.claims.verdicts import Claim, JudgedSentence, Status, verdict_of
from tatagen.files import PathLike, write_atomically
from tatagen.metrics.attribution.features import CONTRADICTED, FEATURES, measure
from tatagen.metrics.held_out import Exposure
from tatagen.storage.text_files import read_text, source_name
from tatagen.storage.versions import StoredFormat
from tatagen.tables import Example
from tatagen.tables.datasets.folds import table_keys
from tatagen.tables.ids import table_key

# Weights are only right for the features that they were fitted to, so a change to either raises the version.
_FORMAT = StoredFormat(
    name="tatagen-check", key="version", version=1, remedy="Give a file that `tatagen train-check` wrote."
)
_SHIPPED = Path(__file__).with_name("weights.json")
DEV_WEIGHTS = _SHIPPED.with_name("dev_weights.json")
"""Fitted to the judgements of TaTA's dev tables alone, so that they may choose among outputs for its test."""
_BEND = 4
_Weights = Mapping[str, Annotated[float, msgspec.Meta(ge=-1000, le=1000)]]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Verdict:
    """What the checker makes of one text.

    Attributes:
        score: The probability that a person would call it understandable and attributable.
        numbers: Each of its numbers, with the cell that supports it.
        claims: Each word such as "fell" or "highest", and whether the cells bear it out.
        sentences: Each sentence, with its verdict and all its claims.
        reasons: What each feature added to the score's log-odds, the most harmful first.
    """

    score: float
    numbers: tuple[Link, ...]
    claims: tuple[Claim, ...] = ()
    sentences: tuple[JudgedSentence, ...] = ()
    reasons: Mapping[str, float] = dataclasses.field(default_factory=dict)

    @property
    def verdict(self) -> Status:
        """`contradicted` if any sentence is, `supported` if all that say anything are, else `unverified`."""
        return verdict_of(self.sentences)

    def to_json(self, *, explain: bool = False) -> dict[str, Any]:
        """A line of `tatagen check`, without its id."""
        fields: dict[str, Any] = {
            "verdict": self.verdict,
            "score": round(self.score, 4),
            "numbers": [link.to_json() for link in self.numbers],
            "sentences": [sentence.to_json() for sentence in self.sentences],
        }
        if explain:
            fields["claims"] = [claim.to_json() for claim in self.claims]
            fields["reasons"] = {name: round(effect, 2) for name, effect in self.reasons.items()}
        return fields


@dataclasses.dataclass(frozen=True, kw_only=True)
class Fold:
    """Weights that were fitted without the tables that have these `table_keys`, and so may score them."""

    tables: frozenset[str]
    weights: _Weights

    def __post_init__(self) -> None:
        for name in sorted(self.weights.keys() ^ FEATURES.keys()):
            raise ValueError(f"weights.{name} {'is missing' if name in FEATURES else 'is not a feature'}")


@dataclasses.dataclass(frozen=True, kw_only=True)
class _StoredChecker(Fold):
    """A file of weights. Its `tables` are those that its own weights were fitted to."""

    folds: tuple[Fold, ...] = ()
    annotations: int = 0
    credit: str = ""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Checker:
    """Judges texts against their tables.

    Attributes:
        weights: The weight of each of `FEATURES`.
        seen_tables: The `table_key` of every table in the annotations that it was fitted to.
        folds: The weights that score those tables, in the place of `weights`.
        annotations: How many annotations those were.
        credit: Whose work they are.
    """

    weights: Mapping[str, float]
    seen_tables: frozenset[str]
    folds: tuple[Fold, ...] = ()
    annotations: int = 0
    credit: str = ""

    @classmethod
    def load(cls, path: PathLike | None = None) -> "Checker":
        """The checker in a file that `save` wrote, or else the one that ships with tatagen.

        Raises:
            InputError: The file is not such a file, is damaged, or is of another version.
        """
        path = _SHIPPED if path is None else path
        stored = _FORMAT.load(read_text(path), source_name(path), _StoredChecker)
        return cls(
            weights=stored.weights,
            seen_tables=stored.tables,
            folds=stored.folds,
            annotations=stored.annotations,
            credit=stored.credit,
        )

    def save(self, path: PathLike) -> None:
        stored = _FORMAT.stamp(
            credit=self.credit,
            annotations=self.annotations,
            weights=dict(self.weights),
            tables=sorted(self.seen_tables),
            folds=self._stored_folds,
        )
        write_atomically(path, json.dumps(stored, indent=2, ensure_ascii=False) + "\n")

    @functools.cached_property
    def signature(self) -> str:
        """Scores are comparable only if their signatures are equal."""
        weights = json.dumps([dict(self.weights), *self._stored_folds], sort_keys=True)
        fitted = f"weights:{hashlib.sha256(weights.encode()).hexdigest()[:8]}|tables:{len(self.seen_tables)}"
        return f"check|{fitted}|folds:{len(self.folds)}|version:{_FORMAT.version}"

    @property
    def exposure(self) -> Exposure:
        """The tables that it has seen and has no fold for."""
        return Exposure(self.seen_tables.difference(*(fold.tables for fold in self.folds)))

    def check(self, text: str, example: Example) -> Verdict:
        """Judges a text. Of the example it reads the table, the language and the id, never the references."""
        measured = measure(text, example)
        # The id decides before the values do.
        keys = (table_key(example.id), *table_keys(example))
        weights = next(
            (fold.weights for key in keys for fold in self.folds if key in fold.tables), self.weights
        )
        effects = effects_of(measured.features, weights)
        return Verdict(
            score=probability(effects.values()),
            numbers=tuple(link for one in measured.sentences for link in one.links),
            claims=tuple(claim for one in measured.sentences for claim in one.relations),
            sentences=measured.sentences,
            reasons=dict(sorted(effects.items(), key=lambda pair: pair[1])),
        )

    @property
    def _stored_folds(self) -> list[dict[str, Any]]:
        return [{"tables": sorted(fold.tables), "weights": dict(fold.weights)} for fold in self.folds]


def effects_of(features: Mapping[str, float], weights: Mapping[str, float]) -> dict[str, float]:
    """What each feature adds to the log-odds. A contradiction bends them to under 0, keeping their order."""
    effects = {name: weights[name] * value for name, value in features.items() if weights.get(name)}
    if CONTRADICTED in features:
        excess = _BEND * sum(effects.values())
        effects[CONTRADICTED] = -(max(excess, 0) + math.log1p(math.exp(-abs(excess)))) / _BEND
    return effects


def probability(log_odds: Iterable[float]) -> float:
    """The logistic function of a sum, in a form that cannot overflow."""
    return (1 + math.tanh(sum(log_odds) / 2)) / 2
