"""A logistic model over named features, and the file that holds it."""

import dataclasses
import functools
import hashlib
import json
import math
import reprlib
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from tatagen.errors import InputError
from tatagen.files import PathLike, write_atomically
from tatagen.metrics.attribution.claims import Claim
from tatagen.metrics.attribution.features import FEATURES, measure
from tatagen.metrics.held_out import Exposure
from tatagen.storage.text_files import source_name
from tatagen.tables import Example, Link, Record, read_records
from tatagen.tables.datasets.folds import table_keys
from tatagen.tables.ids import table_key

_FORMAT = "tatagen-check"
# Weights are only right for the features that they were fitted to, so a change to either raises this.
FORMAT_VERSION = 1
_SHIPPED = Path(__file__).with_name("weights.json")
DEV_WEIGHTS = _SHIPPED.with_name("dev_weights.json")
"""Fitted to the judgements of TaTA's dev tables alone, so that they may choose among outputs for its test."""
_REMEDY = "Give a file that `tatagen train-check` wrote."
_LARGEST_WEIGHT = 1000


@dataclasses.dataclass(frozen=True, kw_only=True)
class Verdict:
    """What the checker makes of one text.

    Attributes:
        score: The probability that a person would call it understandable and attributable.
        numbers: Each of its numbers, with the cell that supports it.
        claims: Each word such as "fell" or "highest", and whether the cells bear it out.
        reasons: What each feature added to the score's log-odds, the most harmful first.
    """

    score: float
    numbers: tuple[Link, ...]
    claims: tuple[Claim, ...] = ()
    reasons: Mapping[str, float] = dataclasses.field(default_factory=dict)

    def to_json(self, *, explain: bool = False) -> dict[str, Any]:
        """A line of `tatagen check`, without its id."""
        fields = {"score": round(self.score, 4), "numbers": [link.to_json() for link in self.numbers]}
        if explain:
            fields["claims"] = [dataclasses.asdict(claim) for claim in self.claims]
            fields["reasons"] = {name: round(effect, 2) for name, effect in self.reasons.items()}
        return fields


@dataclasses.dataclass(frozen=True, kw_only=True)
class Fold:
    """Weights that were fitted without the tables that have these `table_keys`, and so may score them."""

    tables: frozenset[str]
    weights: Mapping[str, float]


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
        record = _only_record(_SHIPPED if path is None else path)
        record.require("version", "weights", "tables")
        if (version := record.fields["version"]) != FORMAT_VERSION:
            problem = f"is {reprlib.repr(version)}, but must be the number {FORMAT_VERSION} for this tatagen."
            raise record.error("version", f"{problem} Run `tatagen train-check` again.")
        count, folds = record.fields.get("annotations", 0), record.fields.get("folds", [])
        if not isinstance(folds, list) or not all(isinstance(fold, dict) for fold in folds):
            raise record.error("folds", f"must be a list of objects, not {reprlib.repr(folds)}. {_REMEDY}")
        if not isinstance(count, int | float) or count % 1 != 0:
            raise record.error("annotations", f"must be a count, not {reprlib.repr(count)}. {_REMEDY}")
        parts = [Record(fields=fold, place=f"{record.place}, folds[{n}]") for n, fold in enumerate(folds)]
        return cls(
            weights=_weights(record),
            seen_tables=_tables(record),
            folds=tuple(Fold(tables=_tables(part), weights=_weights(part)) for part in parts),
            annotations=int(count),
            credit=record.text("credit"),
        )

    def save(self, path: PathLike) -> None:
        stored = {
            "format": _FORMAT,
            "version": FORMAT_VERSION,
            "credit": self.credit,
            "annotations": self.annotations,
            "weights": dict(self.weights),
            "tables": sorted(self.seen_tables),
            "folds": self._stored_folds,
        }
        write_atomically(path, json.dumps(stored, indent=2, ensure_ascii=False) + "\n")

    @functools.cached_property
    def signature(self) -> str:
        """Scores are comparable only if their signatures are equal."""
        weights = json.dumps([dict(self.weights), *self._stored_folds], sort_keys=True)
        fitted = f"weights:{hashlib.sha256(weights.encode()).hexdigest()[:8]}|tables:{len(self.seen_tables)}"
        return f"check|{fitted}|folds:{len(self.folds)}|version:{FORMAT_VERSION}"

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
        effects = {name: weights[name] * value for name, value in measured.features.items()}
        reasons = dict(
            sorted(((name, effect) for name, effect in effects.items() if effect), key=lambda pair: pair[1])
        )
        score = probability(weights, measured.features)
        return Verdict(score=score, numbers=measured.numbers, claims=measured.claims, reasons=reasons)

    @property
    def _stored_folds(self) -> list[dict[str, Any]]:
        return [{"tables": sorted(fold.tables), "weights": dict(fold.weights)} for fold in self.folds]


def probability(weights: Mapping[str, float], features: Mapping[str, float]) -> float:
    log_odds = sum(weights[name] * value for name, value in features.items())
    # The logistic function, in a form that cannot overflow.
    return (1 + math.tanh(log_odds / 2)) / 2


def _only_record(path: PathLike) -> Record:
    records = read_records(path)
    if len(records) > 1 or records[0].fields.get("format") != _FORMAT:
        raise InputError(f'{source_name(path)} is not one JSON object with "format": "{_FORMAT}". {_REMEDY}')
    return Record(fields=records[0].fields, place=source_name(path))


def _tables(record: Record) -> frozenset[str]:
    tables = record.fields.get("tables")
    if not isinstance(tables, list) or not all(isinstance(key, str) for key in tables):
        raise record.error("tables", f"must be a list of names, not {reprlib.repr(tables)}. {_REMEDY}")
    return frozenset(tables)


def _weights(record: Record) -> dict[str, float]:
    stored = record.fields.get("weights")
    if not isinstance(stored, dict):
        raise record.error("weights", f"must be an object of names and numbers. {_REMEDY}")
    for name in sorted(stored.keys() ^ FEATURES.keys()):
        problem = "is missing" if name in FEATURES else "is not a feature"
        raise record.error(f"weights.{name}", f"{problem}. {_REMEDY}")
    for name, weight in stored.items():
        if (
            isinstance(weight, bool)
            or not isinstance(weight, int | float)
            or not abs(weight) <= _LARGEST_WEIGHT
        ):
            expected = f"a number from -{_LARGEST_WEIGHT} to {_LARGEST_WEIGHT}"
            raise record.error(f"weights.{name}", f"is {reprlib.repr(weight)}. It must be {expected}.")
    return {name: float(stored[name]) for name in FEATURES}
