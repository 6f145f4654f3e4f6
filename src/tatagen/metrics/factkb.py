"""FactKB (Feng et al., 2023): a RoBERTa classifier of whether a summary is faithful to its article.

As in section 4.2 of the blueprint paper, the summary is the text and the article is the linearised table.
"""

from collections.abc import Sequence
from typing import Any

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.metrics.base import MeanMetric
from tatagen.metrics.neural import load_encoder
from tatagen.progress import progress
from tatagen.tables import Example, linearize

DEFAULT_MODEL = "bunsenfeng/FactKB"
# The authors' instructions take the tokeniser from the model that they started with.
_DEFAULT_TOKENIZER = "FacebookAI/roberta-base"
_TEXTS_AT_ONCE = 64


class FactKb(MeanMetric):
    """The mean probability of the class `factual`. An empty text scores 0."""

    language = "en"

    def __init__(self, model: PathLike | None = None) -> None:
        model = model or DEFAULT_MODEL

        def check_classes(config: Any) -> None:
            if config.num_labels != 2:
                raise InputError(
                    f"{model} has {config.num_labels} classes. "
                    "Give --factkb-model a classifier with two, of which the second is `factual`."
                )

        self._encoder = load_encoder(
            *("factkb", model, "AutoModelForSequenceClassification", check_classes),
            tokenizer=_DEFAULT_TOKENIZER if model == DEFAULT_MODEL else None,
        )

    @property
    def signature(self) -> str:
        return f"factkb|{self._encoder.fingerprint}|lang:en|norm:nfc"

    def text_scores(self, texts: Sequence[str], examples: Sequence[Example]) -> list[float]:
        from scipy.special import softmax

        inputs = self._encoder.tokenize("factkb", texts, [linearize(example.table) for example in examples])
        logits = []
        with progress("FactKB", len(inputs)) as advance:
            for start in range(0, len(inputs), _TEXTS_AT_ONCE):
                found = self._encoder.run(inputs[start : start + _TEXTS_AT_ONCE], "logits")
                logits += found
                advance(len(found))
        return [softmax(row)[1] if text.strip() else 0.0 for text, row in zip(texts, logits, strict=True)]
