"""Gives each device its rows and heads, and the kernel for its kind."""

import jax
import jax.numpy as jnp
from jax.sharding import Mesh, PartitionSpec

from tatagen.model.dropout import Dropout
from tatagen.model.fused.cudnn import cudnn_attention
from tatagen.model.fused.pallas import pallas_attention
from tatagen.model.memory import Heads
from tatagen.model.reach import Reach
from tatagen.model.shapes import Array


def fused_attention(
    queries: Heads, keys: Heads, values: Heads, reach: Reach, dropout: Dropout, mesh: Mesh
) -> Heads:
    """Attention over the mesh's `data` and `model` axes. A CPU interprets the TPU's kernel, slowly."""
    platform, model = mesh.devices.flat[0].platform, "model" if "model" in mesh.axis_names else None
    rows, heads = PartitionSpec("data"), PartitionSpec("data", model)

    def on_one(queries: Heads, keys: Heads, values: Heads, reach: Reach, seeds: Array) -> Heads:
        if platform == "gpu":
            return cudnn_attention(queries, keys, values, reach)
        return pallas_attention(
            queries, keys, values, reach, seeds, dropout.rate, interpret=platform != "tpu"
        )

    batch, count, length, _ = queries.shape
    firsts = jnp.arange(batch * count, dtype=jnp.uint32).reshape(batch, count) * (length * keys.shape[2])
    positions = None if reach.positions is None else PartitionSpec(None, model)
    places = jax.tree.unflatten(jax.tree.structure(reach), jax.tree.leaves((rows, rows, positions)))
    return jax.shard_map(
        on_one, mesh=mesh, in_specs=(heads, heads, heads, places, heads), out_specs=heads, check_vma=False
    )(queries, keys, values, reach, dropout.seed_at(firsts))
