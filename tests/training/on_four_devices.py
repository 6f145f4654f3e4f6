"""Run by test_trainer.py, with four simulated devices."""

import dataclasses
import sys
from pathlib import Path

import jax
import numpy as np

from tatagen.training.checkpoints import Checkpoints, Progress
from tatagen.training.packing import InputGroup, RowShape, make_batch
from tatagen.training.recipe import Recipe
from tatagen.training.trainer import Trainer

from support import ONE_LAYER, largest_difference, noisy_params, random_tokens

random = np.random.default_rng(0)
rows = [[InputGroup(random_tokens(random, 9 + n), (random_tokens(random, 3 + 2 * n),))] for n in range(6)]
batch = make_batch(rows, RowShape(16, 16), num_rows=6)
# Three rows a microbatch do not divide over the devices, so a padding row is added.
recipe = Recipe(batch_size=6, num_microbatches=2, dropout_rate=0.1, scan_layers=True, remat=True)
devices = jax.devices()
assert len(devices) == 4


def train(sharding, count, **settings):
    trainer = Trainer(
        ONE_LAYER, dataclasses.replace(recipe, sharding=sharding, **settings), 2, devices[:count]
    )
    state = trainer.initial_state(noisy_params(ONE_LAYER))
    for step in range(2):
        state, metrics = trainer.update(state, batch, step)
    return state, metrics


expected = train("data", 1)
assert largest_difference(train("full", 4, fused_attention=True), expected) < 2e-5
for sharding, width in (("data", 16), ("full", 4)):
    state, metrics = train(sharding, 4)
    assert largest_difference((state, metrics), expected) < 2e-5
    for tree in (state.params, state.optimizer[1].mu):
        shards = tree["token_embedder"]["embedding"].addressable_shards
        assert [shard.data.shape[1] for shard in shards] == [width] * 4
    print(sharding)

checkpoints = Checkpoints(Path(sys.argv[1]))
checkpoints.save(state, Progress(step=2))
for count in (1, 2):
    like = Trainer(ONE_LAYER, dataclasses.replace(recipe, sharding="full"), 2, devices[:count]).abstract_state
    restored = checkpoints.restore(2, like)
    assert largest_difference(restored, state) == 0
    assert len(restored.params["token_embedder"]["embedding"].addressable_shards) == count
print("restored")
