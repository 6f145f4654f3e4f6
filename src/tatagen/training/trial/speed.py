"""Times training and decoding at FLAN-T5-Small's size, beside the devices' fastest matrix product."""

import dataclasses
import itertools
import logging
import math
import statistics
import time
from collections.abc import Callable, Sequence
from typing import Literal

import jax
import jax.numpy as jnp
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from tatagen.inference.decoding import Decoding
from tatagen.model.architecture import Architecture, Params
from tatagen.training.packing import InputGroup, RowShape, make_batch
from tatagen.training.recipe import Recipe
from tatagen.training.trainer import Trainer
from tatagen.training.trial.workload import decode, made_up, made_up_params

_log = logging.getLogger(__name__)

ARCHITECTURE = Architecture(
    vocab_size=32128, emb_dim=512, num_heads=6, mlp_dim=1024, num_encoder_layers=8, num_decoder_layers=8
)
ROW = RowShape(inputs=512, targets=128)
_DECODING = Decoding(max_new_tokens=32, decode_batch_size=32)
_BYTES_A_ROW, _MOST_ROWS = 2**30, 64
_CPU_MATRIX, _ACCELERATOR_MATRIX = 2048, 8192
_SECONDS, _LEAST_REPEATS = 3.0, 3


@dataclasses.dataclass(frozen=True, kw_only=True)
class Speed:
    """Measured rates a second. Training and the peak are of all the devices, and decoding is of the first."""

    dtype: str
    rows: int
    training_tokens: float
    """Inputs' and targets' together."""
    training_flops: float
    peak_flops: float
    """Measured, and so a little below the maker's figure."""
    decoding_tokens: float

    @property
    def share_of_peak(self) -> float:
        return self.training_flops / self.peak_flops


def measure_speed(devices: Sequence[jax.Device]) -> Speed:
    on_cpu = devices[0].platform == "cpu"
    dtype: Literal["float32", "bfloat16"] = "float32" if on_cpu else "bfloat16"
    memory = (devices[0].memory_stats() or {}).get("bytes_limit", 0)
    rows = len(devices) * min(_MOST_ROWS, max(1, memory // _BYTES_A_ROW))
    _log.info("Timing a model of %s parameters.", f"{ARCHITECTURE.num_parameters:,}")
    params = jax.device_put(made_up_params(ARCHITECTURE))
    rows_a_second = rows / _step_seconds(params, devices, Recipe(batch_size=rows, dtype=dtype))
    return Speed(
        dtype=dtype,
        rows=rows,
        training_tokens=rows_a_second * sum(ROW),
        training_flops=rows_a_second * training_flops(ARCHITECTURE, ROW),
        peak_flops=_peak(devices, dtype, _CPU_MATRIX if on_cpu else _ACCELERATOR_MATRIX),
        decoding_tokens=_decoding_rate(params, dtype),
    )


def training_flops(architecture: Architecture, row: RowShape) -> float:
    """The operations in the matrix products of one row's update, two thirds of which go backwards."""
    inputs, targets = row

    def tokens_through(path: str) -> int:
        reads_input = path.startswith("encoder") or "decoder_attention/key" in path
        return inputs if reads_input or "decoder_attention/value" in path else targets

    shapes = architecture.parameter_shapes()
    weights = sum(
        math.prod(shapes[path]) * tokens_through(path) for path in shapes if path.endswith("kernel")
    )
    pairs = architecture.num_decoder_layers * targets * ((targets + 1) / 2 + inputs)
    pairs += architecture.num_encoder_layers * inputs**2
    return 3 * 2 * (weights + 2 * pairs * architecture.num_heads * architecture.head_dim)


def _step_seconds(params: Params, devices: Sequence[jax.Device], recipe: Recipe) -> float:
    random, words = np.random.default_rng(0), ARCHITECTURE.vocab_size
    groups = (
        InputGroup(made_up(random, ROW.inputs, words), (made_up(random, ROW.targets, words),))
        for _ in range(recipe.batch_size)
    )
    batch = make_batch([[group] for group in groups], ROW, recipe.batch_size)
    recipe = dataclasses.replace(recipe, scan_layers=True, dropout_rate=0.1, gradient_clip=1.0)
    trainer, steps = Trainer(ARCHITECTURE, recipe, 1, devices), itertools.count()
    state = trainer.initial_state(params)

    def step() -> object:
        nonlocal state
        state, _ = trainer.update(state, batch, next(steps))
        return state

    return statistics.median(_times(step))


def _decoding_rate(params: Params, dtype: str) -> float:
    random, count = np.random.default_rng(0), _DECODING.decode_batch_size
    inputs = [made_up(random, ROW.inputs // 4, ARCHITECTURE.vocab_size) for _ in range(count)]
    times = _times(lambda: decode(ARCHITECTURE, params, inputs, _DECODING, dtype))
    return count * _DECODING.max_new_tokens / statistics.median(times)


def _peak(devices: Sequence[jax.Device], dtype: str, size: int) -> float:
    """The best rate of a large product on all the devices at once, since they may share cores or power."""
    each = NamedSharding(Mesh(np.array(devices), ("device",)), PartitionSpec("device"))
    shape = (len(devices) * size, size)
    matrices = jax.jit(lambda key: jax.random.normal(key, shape, dtype), out_shardings=each)(
        jax.random.key(0)
    )
    square = jax.jit(
        jax.shard_map(lambda x: jnp.matmul(x, x), mesh=each.mesh, out_specs=each.spec, in_specs=each.spec)
    )
    return len(devices) * 2 * size**3 / min(_times(lambda: square(matrices)))


def _times(work: Callable[[], object]) -> list[float]:
    """The seconds that each of several repeats takes, after one that compiles."""
    jax.block_until_ready(work())
    times: list[float] = []
    while len(times) < _LEAST_REPEATS or sum(times) < _SECONDS:
        started = time.perf_counter()
        jax.block_until_ready(work())
        times.append(time.perf_counter() - started)
    return times
