"""Cloud TPU slices by name, and devices that stand for them at compile time."""

import dataclasses
import importlib.util
import math
import os
from typing import Any

from tatagen.errors import InputError


@dataclasses.dataclass(frozen=True, kw_only=True)
class _Generation:
    memory_gib: float
    """What the compiler lets a program use of a chip's 16 or 32 GiB."""
    chips_on_one_host: int
    accelerator_type: str
    shapes: tuple[str, ...]


LARGER_STACKS = "--fibers_default_thread_stack_size=8388608 --xla_internal_thread_stack_size_bytes=8388608"
_FLAT = ("1x1", "2x2", "2x4", "4x4", "4x8", "8x8", "8x16", "16x16")
_CUBES = ("2x2x1", "2x2x2", "2x2x4", "2x4x4", "4x4x4", "4x4x8", "4x8x8", "8x8x8")
_GENERATIONS = {
    "v4": _Generation(memory_gib=30.75, chips_on_one_host=4, accelerator_type="v4-8", shapes=_CUBES),
    "v5e": _Generation(memory_gib=15.75, chips_on_one_host=8, accelerator_type="v5litepod-8", shapes=_FLAT),
    "v6e": _Generation(memory_gib=31.25, chips_on_one_host=8, accelerator_type="v6e-8", shapes=_FLAT),
}


@dataclasses.dataclass(frozen=True)
class Slice:
    generation: str
    shape: str

    def __str__(self) -> str:
        return f"{self.generation}:{self.shape}"

    @property
    def chips(self) -> int:
        return math.prod(map(int, self.shape.split("x")))

    @property
    def memory_gib(self) -> float:
        return _GENERATIONS[self.generation].memory_gib

    @property
    def is_one_host(self) -> bool:
        return self.chips <= _GENERATIONS[self.generation].chips_on_one_host

    def devices(self) -> list[Any]:
        """Devices that a step can be compiled for, but not run on."""
        if importlib.util.find_spec("libtpu") is None:
            raise InputError(
                "Compiling for a TPU needs libtpu. Install tatagen's `tpu` extra, on any Linux machine."
            )
        # libtpu would otherwise ask a cloud metadata server what it is running on.
        os.environ.update(TPU_SKIP_MDS_QUERY="1", TPU_WORKER_HOSTNAMES="localhost", TPU_WORKER_ID="0")
        os.environ["TPU_ACCELERATOR_TYPE"] = _GENERATIONS[self.generation].accelerator_type
        os.environ.setdefault("TPU_LOG_DIR", "disabled")
        # Some steps for v6e overflow the compiler's own stacks.
        os.environ.setdefault("LIBTPU_INIT_ARGS", LARGER_STACKS)
        import jax
        from jax.experimental import topologies

        jax.config.update("jax_platforms", "cpu")
        options: dict[str, Any] = {"chips_per_host_bounds": (1, 1, 1)} if self.chips == 1 else {}
        if self.generation == "v4":
            options["chip_config_name"] = "megacore"  # A chip's two cores as one device, as Cloud TPU has it.
        return list(topologies.get_topology_desc(str(self), "tpu", **options).devices)


def slices_named(name: str) -> list[Slice]:
    """One slice, or for a generation all of them, from the smallest."""
    generation, _, shape = name.lower().partition(":")
    if generation not in _GENERATIONS:
        raise InputError(f"{name} is not a known TPU. Begin with {', '.join(_GENERATIONS)}, as in v5e:2x4.")
    shapes = _GENERATIONS[generation].shapes
    if shape and shape not in shapes:
        raise InputError(f"{name} is not a known slice. Those of {generation} are {', '.join(shapes)}.")
    return [Slice(generation, one) for one in ([shape] if shape else shapes)]
