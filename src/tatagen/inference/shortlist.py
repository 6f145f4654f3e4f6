"""A model cut down to the tokens that it was trained on, and those that some inputs need.

The output layer is 43% of a step's weights in FLAN-T5-Small, and 85% in mT5-Small. An output may use the
trained tokens and its own input's, so it still does not depend on the other inputs.
"""

import dataclasses
from collections.abc import Sequence

import numpy as np
from flax import traverse_util

from tatagen.inference.blocks import power_of_two
from tatagen.inference.guides import Rules
from tatagen.inference.lanes import Order
from tatagen.model.architecture import Architecture, Params
from tatagen.model.shapes import Bool, Int
from tatagen.model.vocabulary import UNKNOWN_ID, Vocabulary

_EMBEDDING, _OUTPUT_LAYER = ("token_embedder", "embedding"), ("decoder", "logits_dense", "kernel")
# Each size is compiled, so there is room for at least this many of the inputs' own tokens.
_FEWEST_OWN, _ALIGNMENT = 512, 128


class TrimmedVocabulary:
    """Renumbers a model with T5's special ids, which keep their numbers, and all that it reads.

    Attributes:
        tokens: The old number of each new one. Those that only fill the list up are barred.
    """

    def __init__(
        self,
        trained: Int[np.ndarray, " rows"],
        vocabulary: Vocabulary,
        banned: Bool[np.ndarray, " vocab"],
        rules: Rules | None,
        orders: Sequence[Order],
    ) -> None:
        shared = [np.arange(UNKNOWN_ID + 1), trained]
        if rules and rules.marker is not None:
            shared.append(rules.marker)
        if rules and rules.classes is not None:
            # With a token of every class, the constraints can still always be met.
            writable = np.flatnonzero(~banned)
            shared.append(writable[np.unique(rules.classes[writable], return_index=True)[1]])
        common = np.unique(np.concatenate(shared))
        self._own = [np.setdiff1d(_needed(order, vocabulary), common) for order in orders]
        self._common, self._orders, others = len(common), orders, np.unique(np.concatenate(self._own))

        kept = np.concatenate([common, others])
        size = len(common) + max(_FEWEST_OWN, power_of_two(len(others)))
        self.tokens = np.pad(kept, (0, size + -size % _ALIGNMENT - len(kept)))
        self._places = np.zeros(len(banned), np.int32)
        self._places[kept] = np.arange(len(kept))

    def model(self, architecture: Architecture, params: Params) -> tuple[Architecture, Params]:
        flat = traverse_util.flatten_dict(params)
        for path, axis in ((_EMBEDDING, 0), (_OUTPUT_LAYER, 1)):
            if path in flat:
                flat[path] = np.asarray(flat[path]).take(self.tokens, axis)
        trimmed = dataclasses.replace(architecture, vocab_size=len(self.tokens))
        return trimmed, traverse_util.unflatten_dict(flat)

    def rules(self, rules: Rules) -> Rules:
        return rules._replace(
            marker=None if rules.marker is None else self._places[rules.marker],
            classes=None if rules.classes is None else rules.classes[self.tokens],
        )

    def orders(self) -> list[Order]:
        return list(map(self._renumbered, self._orders, self._own))

    def _renumbered(self, order: Order, own: np.ndarray) -> Order:
        barred, guide = np.arange(len(self.tokens)) >= self._common, order.guide
        barred[self._places[own]] = False
        if guide and guide.plans is not None:
            guide = guide._replace(plans=self._places[guide.plans])
        prefix = [token if token < 0 else self._places[token] for token in order.prefix]
        return Order(self._places[list(order.tokens)].tolist(), order.seed, prefix, guide, barred)


def _needed(order: Order, vocabulary: Vocabulary) -> np.ndarray:
    """An order's tokens, and those of its words in another case or without the marks around them."""
    text = vocabulary.decode(order.tokens)
    bare = "".join(letter if letter.isalnum() else " " for letter in text).lower()
    spelt = vocabulary.encode(f"{text.lower()} {bare} {bare.title()}")
    plans = order.guide.plans if order.guide else None
    tokens = np.array(
        [*order.tokens, *order.prefix, *spelt, *(() if plans is None else np.unique(plans))], int
    )
    return tokens[tokens >= 0]
