import dataclasses
import os
import subprocess
import sys
from pathlib import Path

import jax
import numpy as np
import pytest
import torch

from tatagen.model.dropout import Dropout
from tatagen.model.huggingface import export_model, import_model
from tatagen.model.network import T5, Computation
from tatagen.training.loss import CrossEntropy
from tatagen.training.optimizers import learning_rates
from tatagen.training.packing import InputGroup, RowShape, make_batch
from tatagen.training.recipe import Recipe
from tatagen.training.trainer import Trainer

from support import (
    ONE_LAYER,
    TINY,
    largest_difference,
    noisy_params,
    padded,
    random_tokens,
    transformers_model,
)

RANDOM = np.random.default_rng(0)
GROUPS = [
    InputGroup(random_tokens(RANDOM, inputs), tuple(random_tokens(RANDOM, length) for length in targets))
    for inputs, targets in [(20, (9, 4, 7)), (7, (11,)), (31, (2,)), (12, (5, 1))]
]
SINGLES = [[InputGroup(group.inputs, (target,))] for group in GROUPS for target in group.targets]
PACKED = make_batch([GROUPS[:2], GROUPS[2:]], RowShape(48, 32), num_rows=2)
PLAIN = make_batch(SINGLES, RowShape(32, 16), num_rows=len(SINGLES))


def loss_and_gradients(batch, computation=None, rate=0.0):
    network, dropout = T5(TINY, computation or Computation()), Dropout(rate, np.uint32(3))
    return jax.jit(jax.value_and_grad(lambda p: CrossEntropy().summed(network, p, batch, dropout) / 39))(
        noisy_params(TINY)
    )


def test_packed_rows_with_shared_tables_give_the_plain_loss_and_gradients():
    assert largest_difference(loss_and_gradients(PACKED), loss_and_gradients(PLAIN)) < 1e-5


def test_scanning_and_rematerialising_change_nothing_even_with_dropout():
    plain = loss_and_gradients(PACKED, rate=0.3)
    frugal = loss_and_gradients(PACKED, Computation(remat=True, scan_layers=True), rate=0.3)
    assert largest_difference(frugal, plain) < 1e-5


def test_three_packed_updates_match_pytorch_on_plain_rows(tiny_model, tiny_folder, tmp_path):
    peer = transformers_model(tiny_folder)
    decayed, kept = ([value for value in peer.parameters() if value.ndim == rank] for rank in (2, 1))
    optimizer = torch.optim.AdamW(
        [{"params": decayed}, {"params": kept, "weight_decay": 0}], weight_decay=0.5
    )
    inputs = torch.tensor(padded([group.inputs for (group,) in SINGLES]))
    labels = torch.tensor(padded([group.targets[0] for (group,) in SINGLES]))

    trainer = Trainer(TINY, Recipe(batch_size=2, weight_decay=0.5, gradient_clip=0.5), steps=3)
    state = trainer.initial_state(tiny_model.params)
    for step in range(3):
        optimizer.zero_grad()
        loss = peer(inputs, attention_mask=inputs > 0, labels=labels.masked_fill(labels == 0, -100)).loss
        loss.backward()
        norm = torch.nn.utils.clip_grad_norm_(peer.parameters(), 0.5)
        optimizer.step()
        assert trainer.mean_loss(state.params, [PACKED]) == pytest.approx(loss.item(), abs=1e-4)
        state, metrics = trainer.update(state, PACKED, step)
        assert (metrics.loss, metrics.gradient_norm) == pytest.approx((loss.item(), norm.item()), abs=1e-4)

    export_model(tiny_model, tmp_path / "peer")
    peer.save_pretrained(tmp_path / "peer")
    assert largest_difference(import_model(tmp_path / "peer").params, state.params) < 1e-4


def losses(recipe, batch, steps):
    trainer = Trainer(ONE_LAYER, recipe, steps)
    state, history = trainer.initial_state(noisy_params(ONE_LAYER)), []
    for step in range(steps):
        state, metrics = trainer.update(state, batch, step)
        history.append((float(metrics.loss), float(metrics.gradient_norm)))
    assert {value.dtype.name for value in jax.tree.leaves(state.params)} == {"float32"}
    return np.array(history)


def test_microbatches_of_unequal_length_give_the_full_batch_update():
    recipe = Recipe(batch_size=2, learning_rate=0.01)
    accumulated = losses(dataclasses.replace(recipe, num_microbatches=2), PACKED, 3)
    np.testing.assert_allclose(accumulated, losses(recipe, PACKED, 3), rtol=1e-5)


def test_adafactor_learns_in_bfloat16():
    history = losses(
        Recipe(batch_size=2, optimizer="adafactor", learning_rate=0.05, dtype="bfloat16"), PACKED, 30
    )
    exact = Trainer(ONE_LAYER, Recipe(batch_size=2), steps=1).mean_loss(noisy_params(ONE_LAYER), [PACKED])
    assert history[0, 0] == pytest.approx(exact, rel=0.02)
    assert history[-1, 0] < history[0, 0] / 2


def test_each_step_has_its_own_dropout():
    history = losses(Recipe(batch_size=2, learning_rate=1e-12, dropout_rate=0.3), PACKED, 3)
    assert len(set(history[:, 0].round(3))) == 3


@pytest.mark.parametrize(
    ("schedule", "warmup", "expected"),
    [
        ("constant", 0, [1] * 5),
        ("constant", 3, [0.25, 0.5, 0.75, 1, 1]),
        ("linear", 1, [0.5, 1, 0.75, 0.5, 0.25]),
    ],
)
def test_learning_rates(schedule, warmup, expected):
    rates = learning_rates(Recipe(learning_rate=1.0, schedule=schedule, warmup_steps=warmup), steps=5)
    assert [float(rates(step)) for step in range(5)] == pytest.approx(expected)


def test_several_devices_equal_one_and_checkpoints_move_between_them(tmp_path):
    """The number of devices is fixed when JAX starts, so this needs a process of its own."""
    script = Path(__file__).with_name("on_four_devices.py")
    environment = {**os.environ, "JAX_NUM_CPU_DEVICES": "4", "PYTHONPATH": str(script.parents[1])}
    done = subprocess.run([sys.executable, script, tmp_path], env=environment, capture_output=True, text=True)
    assert (done.returncode, done.stdout.split()) == (0, ["data", "full", "restored"]), done.stderr
