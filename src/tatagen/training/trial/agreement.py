"""Trains, resumes and decodes a small model on some devices, and measures how far that is from the CPU."""

import dataclasses
import itertools
import logging
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import jax
import numpy as np

from tatagen.inference.decoding import Decoding
from tatagen.model.architecture import Architecture, Params
from tatagen.model.network import T5
from tatagen.model.special_ids import T5_IDS
from tatagen.training.checkpoints import Checkpoints
from tatagen.training.loop import Milestones, run_steps
from tatagen.training.packing import InputGroup
from tatagen.training.progress_file import Progress
from tatagen.training.recipe import Recipe
from tatagen.training.schedule import Schedule, TaskExamples, evaluation_batches
from tatagen.training.trainer import Trainer, TrainState
from tatagen.training.trial.workload import BANNED, decode, made_up, made_up_params
from tatagen.training.trimming import TrimmedTrainer, rows_in_use

_log = logging.getLogger(__name__)

ARCHITECTURE = Architecture(
    vocab_size=4096, emb_dim=128, num_heads=2, mlp_dim=256, num_encoder_layers=2, num_decoder_layers=2
)
_WORDS, _ROW_LENGTH, _STEPS, _LEAST_ROWS = 120, 128, 8, 8
_DECODING = Decoding(max_new_tokens=24, decode_batch_size=8)


class Tolerances(NamedTuple):
    """The largest differences that pass. They are relative, but for decoding's, which is in logits."""

    loss: float
    gradient: float
    weights: float
    decoding: float


@dataclasses.dataclass(frozen=True, kw_only=True)
class Mode:
    """A way to compute. Between them, the modes use each of the recipe's settings for hardware."""

    name: str
    settings: Mapping[str, Any]
    precision: str | None
    """Of matrix products, as JAX names it."""
    tolerances: Tolerances


# Adam's first updates are almost the signs of the gradients, so the weights feel rounding most.
_FLOAT32 = Tolerances(loss=2e-4, gradient=2e-3, weights=0.02, decoding=0.005)
_TF32 = Tolerances(loss=1e-3, gradient=0.01, weights=0.05, decoding=0.03)
_BFLOAT16 = Tolerances(loss=5e-3, gradient=0.05, weights=0.2, decoding=0.25)

EXACT = Mode(name="float32", settings={"scan_layers": True}, precision="highest", tolerances=_FLOAT32)
HALF = Mode(
    name="bfloat16",
    settings={"dtype": "bfloat16", "scan_layers": True, "remat": True, "sharding": "full"},
    precision=None,
    tolerances=_BFLOAT16,
)
ROUNDED = {
    "gpu": Mode(name="TF32 products", settings={}, precision=None, tolerances=_TF32),
    "tpu": Mode(name="bfloat16 products", settings={}, precision=None, tolerances=_BFLOAT16),
}
"""What each accelerator makes of a float32 run unless it is told otherwise, and so what `train` gets."""


@dataclasses.dataclass(frozen=True)
class Deviation:
    mode: str
    quantity: str
    difference: float
    tolerance: float

    @property
    def passed(self) -> bool:
        """Whether the difference is within the tolerance, which one that is not a number never is."""
        return self.difference <= self.tolerance


class _Outcome(NamedTuple):
    losses: list[float]
    gradient_norms: list[float]
    dev_loss: float
    params: Params


class CpuBaseline:
    """Holds the work, and what one CPU device makes of it in float32, unrolled and uninterrupted."""

    def __init__(self, devices: Sequence[jax.Device], cpu: jax.Device) -> None:
        self._devices, self._cpu, random = devices, cpu, np.random.default_rng(0)
        tables = [made_up(random, length, _WORDS) for length in random.integers(12, 90, 200)]
        # Each has two references, which quote its start and its end.
        groups = [InputGroup(ids, ((*ids[:8], T5_IDS.end), ids[-11:])) for ids in tables]
        self._dev, self._inputs = groups[:16], tables[:16]
        self._recipe = Recipe(
            finetune_steps=_STEPS,
            batch_size=-(-_LEAST_ROWS // len(devices)) * len(devices),
            schedule="linear",
            warmup_steps=2,
            gradient_clip=1.0,
            dropout_rate=0.1,
        )
        self._schedule = Schedule([TaskExamples(groups[16:], 1.0)], self._recipe, _ROW_LENGTH)
        self._rows: Any = rows_in_use(groups, ARCHITECTURE.vocab_size)
        self._initial = made_up_params(ARCHITECTURE)
        _log.info("Training on the CPU, to compare with.")
        with jax.default_device(cpu), jax.default_matmul_precision("highest"):
            self._expected = self._uninterrupted(self._trainer([cpu], {}))

    def compare(self, mode: Mode) -> list[Deviation]:
        _log.info("Training, resuming and decoding in %s.", mode.name)
        expected, limits = self._expected, mode.tolerances
        with jax.default_matmul_precision(mode.precision):
            trainer = self._trainer(self._devices, mode.settings)
            found = self._uninterrupted(trainer)
            # The loop would stop at such a loss, and blame the learning rate.
            is_finite = np.isfinite([found.losses, found.gradient_norms]).all()
            resumed = self._stopped_and_resumed(trainer) if is_finite else found.params
            dtype = mode.settings.get("dtype", "float32")
            written = decode(ARCHITECTURE, expected.params, self._inputs, _DECODING, dtype)
        # A GPU adds some numbers in the order that they arrive, so only a CPU is held to repeat itself.
        repeats = self._devices[0].platform == "cpu"
        rows = (
            ("training loss", _relative(found.losses, expected.losses), limits.loss),
            ("gradient norm", _relative(found.gradient_norms, expected.gradient_norms), limits.gradient),
            ("dev loss", _relative([found.dev_loss], [expected.dev_loss]), limits.loss),
            ("weights", self._apart(found.params, expected.params), limits.weights),
            ("resumed weights", self._apart(resumed, found.params), 0.0 if repeats else limits.weights),
            ("decoding", self._shortfall(written), limits.decoding),
        )
        return [Deviation(mode.name, *row) for row in rows]

    def _trainer(self, devices: Sequence[jax.Device], settings: Mapping[str, Any]) -> Trainer:
        recipe = dataclasses.replace(self._recipe, **settings)
        return TrimmedTrainer(ARCHITECTURE, recipe, _STEPS, devices, rows=self._rows)

    def _uninterrupted(self, trainer: Trainer) -> _Outcome:
        state, losses, norms = trainer.initial_state(self._initial), [], []
        for step, batch in enumerate(self._schedule.batches()):
            state, metrics = trainer.update(state, batch, step)
            losses.append(float(metrics.loss))
            norms.append(float(metrics.gradient_norm))
        params = _weights(trainer.stored(state))
        dev_loss = trainer.mean_loss(params, evaluation_batches(self._dev, _ROW_LENGTH, trainer.rows_at_once))
        return _Outcome(losses, norms, dev_loss, params)

    def _stopped_and_resumed(self, trainer: Trainer) -> Params:
        """Runs the training loop in two halves, of which the second has only the first's checkpoint."""
        state = trainer.initial_state(self._initial)
        with tempfile.TemporaryDirectory(prefix="tatagen-trial-") as folder:
            for first, last in itertools.pairwise((0, _STEPS // 2, _STEPS)):
                checkpoints = Checkpoints(Path(folder))
                run_steps(
                    trainer,
                    state,
                    checkpoints.latest() or Progress(),
                    batches=itertools.islice(self._schedule.batches(first), last - first),
                    dev_batches=(),
                    milestones=Milestones(last=last),
                    checkpoints=checkpoints,
                    log_scalars=lambda step, scalars: None,
                )
                state = trainer.resumed(checkpoints.restore(last, trainer.abstract_state))
        return _weights(trainer.stored(state))

    def _apart(self, found: Params, expected: Params) -> float:
        """The distance between two runs' weights, as a share of how far training moved them."""

        def distance(one: Params, other: Params) -> float:
            squares = jax.tree.map(lambda a, b: np.sum(np.square(a - b), dtype=np.float64), one, other)
            return float(np.sqrt(sum(jax.tree.leaves(squares))))

        return distance(found, expected) / distance(expected, self._initial)

    def _shortfall(self, written: np.ndarray) -> float:
        """How far below the CPU's best token any written token scores, given those before it.

        Rounding may rightly turn a near tie, after which two outputs cannot be compared token by token.
        """
        longest = max(map(len, self._inputs))
        inputs = np.array([np.pad(ids, (0, longest - len(ids))) for ids in self._inputs])
        before = np.pad(written[:, :-1], ((0, 0), (1, 0)), constant_values=T5_IDS.start)
        with jax.default_device(self._cpu), jax.default_matmul_precision("highest"):
            logits = np.array(_logits(self._expected.params, inputs, before))
        return float(np.max([gap for pair in zip(logits, written, strict=True) for gap in _gaps(*pair)]))


@jax.jit
def _logits(params: Params, inputs: np.ndarray, decoder_inputs: np.ndarray) -> Any:
    return T5(ARCHITECTURE).apply({"params": params}, inputs, decoder_inputs)


def _gaps(logits: np.ndarray, tokens: np.ndarray) -> Iterator[float]:
    penalty = _DECODING.repetition_penalty
    for position, (scores, token) in enumerate(zip(logits, tokens, strict=True)):
        seen = tokens[:position]
        scores[seen] = np.minimum(scores[seen] * penalty, scores[seen] / penalty)
        scores[BANNED] = -np.inf
        yield scores.max() - scores[token]


def _weights(state: TrainState) -> Params:
    """A copy of the weights, since a trainer writes into the tables that it gave out."""
    return jax.tree.map(np.array, state.params)


def _relative(found: Sequence[float], expected: Sequence[float]) -> float:
    return float(np.max(np.abs(np.divide(found, expected) - 1)))
