"""Trains only the vocabulary rows that the training examples use.

mT5-Small is 85% embeddings and output layer, and a task uses few of their rows. The rest wait on the host,
so the model still reads and writes every token, and is stored and measured whole.

In the softmax, a fresh sample of the waiting rows stands for them all. Plain training would lower all their
logits in much the same way, since none is ever a target, so they share one trained vector, the shift.
"""

import dataclasses
from collections.abc import Iterable, Sequence

import jax
import numpy as np
from flax import traverse_util
from jax.tree_util import Partial

from tatagen.model.architecture import Architecture, Params
from tatagen.model.shapes import Float, Int
from tatagen.training.loss import Objective, Regression, sampled_cross_entropy
from tatagen.training.packing import Batch, InputGroup
from tatagen.training.recipe import Recipe
from tatagen.training.trainer import StepMetrics, Trainer, TrainState

Rows = Int[np.ndarray, " rows"]
Vector = Float[np.ndarray, " embed"]

SAMPLED_ROWS = 1024
_EMBEDDING, _OUTPUT_LAYER = "token_embedder/embedding", "decoder/logits_dense/kernel"
_ALIGNMENT = 128
# Multiples of this below 256 add exactly in float32, so a resumed run can take the shift off again.
_GRID = np.float32(2**-16)


def rows_in_use(groups: Iterable[InputGroup], vocab_size: int, also: Iterable[int] = ()) -> Rows | None:
    """The sorted rows to train, a round number with the shift's, or None if they do not halve the softmax."""
    used = np.zeros(vocab_size, bool)
    used[:2] = True  # Padding and the end token, and so StATA's two labels, keep their numbers.
    used[[token for token in also if token < vocab_size]] = True
    for group in groups:
        for tokens in (group.inputs, *group.targets):
            used[list(tokens)] = True
    used[np.flatnonzero(~used)[: -(used.sum() + 1) % _ALIGNMENT]] = True
    return np.flatnonzero(used) if 2 * (used.sum() + SAMPLED_ROWS) <= vocab_size else None


class TrimmedTrainer(Trainer):
    """Trains only `rows` of the vocabulary and the shift. What it stores and measures is whole."""

    def __init__(
        self,
        architecture: Architecture,
        recipe: Recipe,
        steps: int,
        devices: Sequence[jax.Device] = (),
        objective: Objective | None = None,
        *,
        rows: Rows,
    ) -> None:
        self._rows, self._others = rows, np.setdiff1d(np.arange(architecture.vocab_size), rows)
        self._places = np.zeros(architecture.vocab_size, np.int32)
        self._places[rows] = np.arange(len(rows))
        self._output = _EMBEDDING if architecture.logits_via_embedding else _OUTPUT_LAYER
        self._tables: dict[str, np.ndarray] = {}
        self._shift_in_tables = np.zeros(architecture.emb_dim, np.float32)

        trained = (
            Regression(int(self._places[objective.token])) if isinstance(objective, Regression) else None
        )
        trimmed = dataclasses.replace(architecture, vocab_size=len(rows) + 1)
        super().__init__(trimmed, recipe, steps, devices, trained)
        self._measure_as(architecture, objective)
        shift = jax.ShapeDtypeStruct((architecture.emb_dim,), np.float32, sharding=self._placement.replicated)
        self.abstract_state = self.abstract_state._replace(optimizer=(self.abstract_state.optimizer, shift))

    def initial_state(self, params: Params) -> TrainState:
        trimmed = self._set_aside(params, np.zeros_like(self._shift_in_tables))
        if not isinstance(self._objective, Regression):
            _round_to_grid(self._tables[self._output])
        return super().initial_state(trimmed)

    def resumed(self, stored: TrainState) -> TrainState:
        optimizer, shift = stored.optimizer
        trimmed = self._set_aside(stored.params, np.array(shift))
        return TrainState(jax.device_put(trimmed, self._shardings.params), optimizer)

    def stored(self, state: TrainState) -> TrainState:
        """The state with whole tables. It is valid until the next call, which writes into the same tables."""
        flat = traverse_util.flatten_dict(state.params, sep="/")
        trained = {path: _by_token(path, np.asarray(flat[path])) for path in self._tables}
        shift, output = trained[self._output][-1].copy(), _by_token(self._output, self._tables[self._output])
        rounded = _round_to_grid(shift.copy())
        output += rounded - self._shift_in_tables
        self._shift_in_tables = rounded
        for path, table in self._tables.items():
            _by_token(path, table)[self._rows] = trained[path][:-1]
        return TrainState(
            traverse_util.unflatten_dict(flat | self._tables, sep="/"), (state.optimizer, shift)
        )

    def update(self, state: TrainState, batch: Batch, steps_done: int) -> tuple[TrainState, StepMetrics]:
        tokens = ("encoder_input_tokens", "decoder_input_tokens", "decoder_target_tokens")
        renumbered = batch._replace(**{name: self._places[getattr(batch, name)] for name in tokens})
        return super().update(state, renumbered, steps_done)

    def _summed_loss(self, step: int) -> Partial:
        if isinstance(self._objective, Regression):
            return super()._summed_loss(step)
        # Evenly spaced, since a vocabulary is in order of frequency.
        spacing = len(self._others) / SAMPLED_ROWS
        start = np.random.default_rng([self._recipe.random_seed, step, 2]).random()
        sample = self._others[((start + np.arange(SAMPLED_ROWS)) * spacing).astype(int)]
        unshifted = _by_token(self._output, self._tables[self._output])[sample] - self._shift_in_tables
        return Partial(sampled_cross_entropy, np.ascontiguousarray(unshifted.T), np.float32(spacing))

    def _set_aside(self, params: Params, shift: Vector) -> Params:
        """Keeps the whole tables, whose waiting rows already hold `shift`, and gives the trimmed ones."""
        flat = traverse_util.flatten_dict(params, sep="/")
        self._tables = {path: np.array(flat[path], order="C") for path in (_EMBEDDING, self._output)}
        self._shift_in_tables = _round_to_grid(shift.copy())
        for path, table in self._tables.items():
            last = shift if path == self._output else np.zeros_like(shift)
            flat[path] = _by_token(path, np.vstack([_by_token(path, table)[self._rows], last]))
        return traverse_util.unflatten_dict(flat, sep="/")


def _by_token(path: str, table: np.ndarray) -> np.ndarray:
    """A view with a row for each token, or such a view as it is stored."""
    return table.T if path == _OUTPUT_LAYER else table


def _round_to_grid(values: np.ndarray) -> np.ndarray:
    """Rounds the values to the grid in place, and returns them."""
    values /= _GRID
    np.rint(values, out=values)
    values *= _GRID
    return values
