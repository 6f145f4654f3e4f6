"""How the network is run. None of this changes its parameters."""

import dataclasses

import jax.numpy as jnp
from jax.sharding import Mesh
from jax.typing import DTypeLike


@dataclasses.dataclass(frozen=True, kw_only=True)
class Computation:
    dtype: DTypeLike = jnp.float32
    remat: bool = False
    """Recompute each layer in the backward pass, to save memory."""
    scan_layers: bool = False
    """Compile one layer and loop over it, which keeps the compilation of deep models short."""
    bfloat16_products: bool = False
    """In float32, round only the operands of matrix products. See `tatagen.model.products`."""
    fused_over: Mesh | None = None
    """The devices, if attention is to be one kernel on each. See `tatagen.model.fused`."""

    @property
    def for_logits(self) -> "Computation":
        return dataclasses.replace(self, dtype=jnp.float32)
