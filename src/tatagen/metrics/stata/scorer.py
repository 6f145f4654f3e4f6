"""Scores texts with StATA's weights."""

import dataclasses
import logging
from collections.abc import Sequence
from pathlib import PurePath

from tatagen.errors import InputError
from tatagen.inference.inputs import Tokenized, report_losses
from tatagen.inference.regression import first_logits
from tatagen.metrics.held_out import Exposure
from tatagen.metrics.stata.calibration import sigmoid
from tatagen.metrics.stata.card import Card
from tatagen.metrics.stata.inputs import make_input
from tatagen.model.pretrained import Model
from tatagen.model.regression_token import regression_token
from tatagen.tables import Example

_log = logging.getLogger(__name__)
# Attention's memory grows with the square of the length.
_MAX_TOKENS = 8192


@dataclasses.dataclass(frozen=True, kw_only=True)
class StataScore:
    """One text's result.

    Attributes:
        score: The paper's score, the sigmoid of the logit: from about 0.50 (label 0) to 0.73 (label 1).
        probability: That a person would find the text understandable and attributable. None if the model is
            not calibrated.
        logit: The model's own estimate of the label.
        not_held_out: Why the score may flatter, if the model has or may have seen the table.
    """

    score: float
    probability: float | None
    logit: float
    not_held_out: str | None = None


class Stata:
    """A trained scorer. `tatagen.workflows.load_stata` makes one."""

    def __init__(self, model: Model, card: Card, *, allow_seen: bool = False) -> None:
        self._model, self.card = model, card
        self.exposure = Exposure(card.exposure.tables, is_allowed=allow_seen or card.exposure.is_allowed)
        self._token = regression_token(model.vocabulary, model.architecture)
        self.weights_sha256 = model.checksum()
        fitted = card.calibration
        self._calibration = fitted if fitted and fitted.weights_sha256 == self.weights_sha256 else None
        if fitted and not self._calibration:
            _log.warning("%s was calibrated for other weights, so these give no probability.", model.name)

    @property
    def calibrated(self) -> bool:
        return self._calibration is not None

    @property
    def needs_references(self) -> bool:
        return self.card.variant != "qe"

    @property
    def seen_tables(self) -> frozenset[str] | None:
        """The keys of the tables that it was trained or chosen on, or None if they are not known."""
        return self.exposure.tables

    @property
    def signature(self) -> str:
        weights = f"model:{PurePath(self._model.name).name}|sha256:{self.weights_sha256[:12]}"
        mark = "|held_out:no" * (self.seen_tables is None or self.exposure.is_allowed)
        return f"stata|variant:{self.card.variant}|{weights}|tokens:{self.card.max_inputs}{mark}"

    def score(self, texts: Sequence[str], examples: Sequence[Example]) -> list[StataScore]:
        """Judges each text against the example in the same place."""
        rows = [self._tokenize(text, example) for text, example in zip(texts, examples, strict=True)]
        report_losses("StATA", rows, self._model.vocabulary)
        calibration = self._calibration
        note = Exposure(self.seen_tables, is_allowed=True).note(examples)
        logits = first_logits(self._model, [row.inputs for row in rows], self._token)
        return [
            StataScore(
                score=sigmoid(logit),
                probability=calibration.probability(logit) if calibration else None,
                logit=logit,
                not_held_out=note if self.seen_tables is None or self.exposure.has_seen(example) else None,
            )
            for example, logit in zip(examples, logits, strict=True)
        ]

    def _tokenize(self, text: str, example: Example) -> Tokenized:
        whole = make_input(text, example, self.card.variant, self._model.vocabulary.encode)
        if len(whole.rest) > _MAX_TOKENS:
            raise InputError(
                f"The text for {example.id} has {len(whole.rest):,} tokens, and StATA reads at most "
                f"{_MAX_TOKENS:,}. Shorten it."
            )
        length = self.card.max_inputs
        # A text that is longer than an input would be judged against no table, so the input grows.
        inputs = whole.cut(length if len(whole.rest) <= length else len(whole.rest) + length)
        return Tokenized(example=example, inputs=inputs, was_cut=len(inputs) < len(whole.table + whole.rest))
