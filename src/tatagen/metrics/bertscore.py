"""BERTScore (Zhang et al., 2020): each token is matched to the other text's closest contextual embedding."""

import collections
from collections.abc import Sequence
from typing import Any

from tatagen.errors import InputError, require
from tatagen.files import PathLike
from tatagen.metrics.base import MeanMetric
from tatagen.metrics.neural import load_encoder
from tatagen.progress import progress
from tatagen.tables import Example

# Multilingual BERT, the usual choice, cannot spell Hausa's hooked letters.
DEFAULT_MODEL = "FacebookAI/xlm-roberta-base"
_TEXTS_AT_ONCE = 256


class BertScore(MeanMetric):
    """The mean F1 of the texts, each against its best reference, without IDF weights or rescaling."""

    needs_references, needs_table = True, False

    def __init__(self, model: PathLike | None = None, layer: int | None = None) -> None:
        """Loads the encoder up to `layer`: by default three quarters of the way, as the authors' 9 of 12."""
        model = model or DEFAULT_MODEL

        def drop_later_layers(config: Any) -> None:
            if config.is_encoder_decoder:
                raise InputError(f"{model} has a decoder. Give --bertscore-model an encoder such as XLM-R.")
            depth = config.num_hidden_layers
            kept = max(1, depth * 3 // 4) if layer is None else layer
            require(1 <= kept <= depth, "--bertscore-layer", layer, f"from 1 to {depth} for {model}")
            config.num_hidden_layers = kept

        self._encoder = load_encoder("bertscore", model, "AutoModel", drop_later_layers)

    @property
    def signature(self) -> str:
        layer = self._encoder.network.config.num_hidden_layers
        return f"bertscore|{self._encoder.fingerprint}|layer:{layer}|idf:no|rescale:no|norm:nfc"

    def text_scores(self, texts: Sequence[str], examples: Sequence[Example]) -> list[float]:
        """Embeds each distinct text once, a few tables at a time, and forgets it after its last use."""
        rows = [(text, *example.references) for text, example in zip(texts, examples, strict=True)]
        uses = collections.Counter(text for row in rows for text in row)
        inputs = dict(zip(uses, self._encoder.tokenize("bertscore", list(uses)), strict=True))
        order = sorted(range(len(rows)), key=lambda index: examples[index].id)
        embedded: dict[str, _Embedded] = {}
        scores = [0.0] * len(rows)
        with progress("BERTScore", len(rows)) as advance:
            for start in range(0, len(rows), _TEXTS_AT_ONCE):
                chosen = order[start : start + _TEXTS_AT_ONCE]
                needed = [text for index in chosen for text in rows[index]]
                new = [text for text in dict.fromkeys(needed) if text not in embedded]
                embedded |= zip(new, self._embed([inputs[text] for text in new]), strict=True)
                for index in chosen:
                    ours, *references = (embedded[text] for text in rows[index])
                    scores[index] = max(_f1(ours, theirs) for theirs in references)
                uses.subtract(needed)
                embedded = {text: found for text, found in embedded.items() if uses[text]}
                advance(len(chosen))
        return scores

    def _embed(self, inputs: Sequence[dict[str, list[int]]]) -> list["_Embedded"]:
        tokenizer = self._encoder.tokenizer
        markers = (tokenizer.cls_token_id, tokenizer.sep_token_id)
        embedded = []
        for row, padded in zip(inputs, self._encoder.run(inputs, "last_hidden_state"), strict=True):
            vectors = padded[: len(row["input_ids"])]
            counted = [index for index, token in enumerate(row["input_ids"]) if token not in markers]
            embedded.append((vectors / (vectors**2).sum(axis=1, keepdims=True) ** 0.5, counted))
        return embedded


# A unit vector for each token, and the positions of the tokens that are not the start and end markers.
_Embedded = tuple[Any, list[int]]


def _f1(ours: _Embedded, theirs: _Embedded) -> float:
    """The F1 of two texts. As in the authors' code, markers may be matched, but are not counted."""
    (our_vectors, our_words), (their_vectors, their_words) = ours, theirs
    if not our_words or not their_words:
        return 0.0
    similarity = our_vectors @ their_vectors.T
    precision = float(similarity.max(axis=1)[our_words].mean())
    recall = float(similarity.max(axis=0)[their_words].mean())
    return min(2 * precision * recall / (precision + recall), 1.0) if min(precision, recall) > 0 else 0.0
