"""Arranges any devices as a grid of data and model axes, or says what to change. It needs no T5X."""

import itertools
import logging
import math
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np

from tatagen.errors import InputError
from tatagen.model.architecture import Architecture

_log = logging.getLogger(__name__)
_GIB = 2**30
LESS_MEMORY = (
    "Use more devices or a smaller model, or set SHARDING = 'full' or a higher NUM_PARTITIONS. For training, "
    "OPTIMIZER = 'adafactor' also keeps far less."
)


def device_grid(devices: Sequence[Any], num_partitions: int, architecture: Architecture) -> np.ndarray:
    """The devices in rows of neighbours that share each layer, each host's in a rectangle as T5X requires."""
    places = _places(devices)
    bounds = places.max(axis=0) + 1
    host = np.ptp(places[[one.process_index == devices[0].process_index for one in devices]], axis=0) + 1
    split = math.gcd(architecture.num_heads, architecture.mlp_dim, architecture.vocab_size)
    blocks = {size: block for size, block in _blocks(bounds, host).items() if split % size == 0}
    if (size := min(num_partitions, len(devices))) not in blocks:
        raise InputError(
            f"NUM_PARTITIONS is {num_partitions}, which does not divide both these devices ({len(devices)}, "
            f"with {host.prod()} on a host) and the model's {architecture.num_heads} heads, MLP and "
            f"vocabulary. Set it to {' or '.join(map(str, sorted(blocks)))}."
        )
    if size < num_partitions:
        _log.warning(
            "NUM_PARTITIONS = %d does not apply: only %d can share a layer here.", num_partitions, size
        )
    outer, inner = np.maximum(blocks[size], host), np.minimum(blocks[size], host)
    keys = np.hstack([places // outer, places // inner, places]).tolist()
    order = sorted(range(len(devices)), key=keys.__getitem__)
    return np.array([devices[index] for index in order]).reshape(-1, size)


def check_room(
    grid: np.ndarray, state_bytes: int, memory_stats: Mapping[str, int] | None, *, fully: bool
) -> None:
    """Refuses a state that cannot fit, whatever the batch. A CPU has no `memory_stats`."""
    needed = state_bytes / (grid.size if fully else grid.shape[1])
    limit = (memory_stats or {}).get("bytes_limit", math.inf)
    if needed > limit:
        raise InputError(
            f"The model's state alone needs {needed / _GIB:.1f} GiB on each of these {grid.size} devices, "
            f"which have {limit / _GIB:.1f} GiB. {LESS_MEMORY}"
        )


def _places(devices: Sequence[Any]) -> np.ndarray:
    """Each device's coordinates, from the slowest link to the fastest."""
    if devices[0].platform == "tpu":
        places = np.array(
            [(getattr(one, "slice_index", 0) or 0, *one.coords, one.core_on_chip) for one in devices]
        )
        return places - places.min(axis=0)
    hosts = [one.process_index for one in devices]
    if len(counts := set(np.bincount(hosts).tolist())) > 1:
        raise InputError(f"The hosts have {sorted(counts)} devices. Give every process the same number.")
    return np.array([(host, hosts[:index].count(host)) for index, host in enumerate(hosts)])


def _blocks(bounds: np.ndarray, host: np.ndarray) -> dict[int, np.ndarray]:
    """By size, the best block that tiles the devices, and either lies within a host or is made of hosts."""
    sides = ([side for side in range(1, bound + 1) if bound % side == 0] for bound in bounds)
    blocks = map(np.array, itertools.product(*sides))
    nested = [block for block in blocks if not (host % block).any() or not (block % host).any()]
    # The fastest links first, then the most nearly cubic, then along the first axes. The best comes last.
    nested.sort(key=lambda block: (block[0], -block[-1], block.sum(), *block[::-1]), reverse=True)
    return {int(block.prod()): block for block in nested}
