"""Each shortcut of the default recipe, against the plain computation."""

import dataclasses

import jax
import numpy as np
import pytest
from flax import traverse_util

from tatagen.model.products import bfloat16_product
from tatagen.training import trimming
from tatagen.training.checkpoints import Checkpoints, Progress
from tatagen.training.loss import Regression
from tatagen.training.packing import InputGroup, RowShape, make_batch
from tatagen.training.recipe import Recipe
from tatagen.training.trainer import Trainer
from tatagen.training.trimming import TrimmedTrainer, rows_in_use

from support import ONE_LAYER, largest_difference, noisy_params

WIDE = dataclasses.replace(ONE_LAYER, vocab_size=4096)
TIED = dataclasses.replace(WIDE, logits_via_embedding=True, scale_decoder_output=True, mlp_activation="relu")
GROUPS = [
    InputGroup((900, 17, 4000, 1), ((4000, 333, 1), (17, 1))),
    InputGroup((2500, 1), ((2500, 900, 3001, 1),)),
]
SHAPE = RowShape(32, 32)
BATCH = make_batch([GROUPS], SHAPE, 1)
UNSEEN = make_batch([[InputGroup((3999, 2048, 1), ((2048, 1234, 1),))]], SHAPE, 1)
ROWS = rows_in_use(GROUPS, WIDE.vocab_size)


def trained(trainer, architecture, steps, batch=BATCH):
    state, history = trainer.initial_state(noisy_params(architecture)), []
    for step in range(steps):
        state, metrics = trainer.update(state, batch, step)
        history.append((float(metrics.loss), float(metrics.gradient_norm)))
    return state, np.array(history)


def test_the_rows_in_use_are_filled_to_a_round_number_unless_little_would_be_saved():
    assert ROWS.tolist() == [*range(122), 333, 900, 2500, 3001, 4000]
    assert rows_in_use([InputGroup(tuple(range(2000)), ((1,),))], 4096) is None


@pytest.mark.parametrize("architecture", [WIDE, TIED], ids=["untied", "tied"])
def test_a_sample_of_every_other_row_gives_the_plain_update_and_shifts_those_as_one(
    architecture, monkeypatch
):
    monkeypatch.setattr(trimming, "SAMPLED_ROWS", 4096 - len(ROWS))
    recipe = Recipe(dropout_rate=0.1)
    plain, expected = trained(Trainer(architecture, recipe, 1), architecture, 1)
    trainer = TrimmedTrainer(architecture, recipe, 1, rows=ROWS)
    state, history = trained(trainer, architecture, 1)
    assert history[0, 0] == pytest.approx(expected[0, 0], rel=1e-5)

    before = traverse_util.flatten_dict(noisy_params(architecture), sep="/")
    wanted = traverse_util.flatten_dict(jax.device_get(plain.params), sep="/")
    whole = traverse_util.flatten_dict(trainer.stored(state).params, sep="/")
    tied, others = architecture.logits_via_embedding, np.setdiff1d(np.arange(4096), ROWS)
    output = "token_embedder/embedding" if tied else "decoder/logits_dense/kernel"
    moved, plainly = ((after.pop(output) - before[output]) for after in (whole, wanted))
    moved, plainly = (moved, plainly) if tied else (moved.T, plainly.T)
    assert largest_difference((whole, moved[ROWS]), (wanted, plainly[ROWS])) < 2e-5
    assert np.ptp(moved[others], axis=0).max() < 2e-5
    assert np.corrcoef(moved[others[0]], plainly[others].mean(axis=0))[0, 1] > 0.7


def test_the_sampled_loss_estimates_the_whole_and_the_dev_loss_is_exact_on_unseen_words():
    recipe, params = Recipe(learning_rate=1e-12), noisy_params(WIDE)
    plain, trainer = Trainer(WIDE, recipe, 40), TrimmedTrainer(WIDE, recipe, 40, rows=ROWS)
    state, history = trained(trainer, WIDE, 40)
    assert history[:, 0].std() > 1e-4
    assert history[:, 0].mean() == pytest.approx(plain.mean_loss(params, [BATCH]), abs=0.02)
    measured = trainer.mean_loss(trainer.stored(state).params, [UNSEEN])
    assert measured == pytest.approx(plain.mean_loss(params, [UNSEEN]), abs=1e-5)


def test_trimming_changes_nothing_for_stata():
    labelled = [InputGroup(group.inputs, ((label,),)) for label, group in enumerate(GROUPS)]
    objective, batch = Regression(3500), make_batch([labelled], SHAPE, 1)
    plain, _ = trained(Trainer(WIDE, Recipe(), 3, objective=objective), WIDE, 3, batch)
    trainer = TrimmedTrainer(WIDE, Recipe(), 3, objective=objective, rows=rows_in_use(labelled, 4096, [3500]))
    state, _ = trained(trainer, WIDE, 3, batch)
    assert largest_difference(trainer.stored(state).params, plain.params) < 1e-5


def test_a_trimmed_run_resumes_bit_for_bit(tmp_path):
    first, second = (TrimmedTrainer(WIDE, Recipe(dropout_rate=0.1), 3, rows=ROWS) for _ in range(2))
    state, _ = trained(first, WIDE, 2)
    Checkpoints(tmp_path).save(first.stored(state), Progress(step=2))
    resumed = second.resumed(Checkpoints(tmp_path).restore(2, second.abstract_state))
    ends = [
        trainer.stored(trainer.update(at, BATCH, 2)[0]) for trainer, at in ((first, state), (second, resumed))
    ]
    assert largest_difference(*ends) == 0


@pytest.mark.parametrize(
    ("left", "right", "flipped"), [((40, 24), (24, 56), False), ((2, 3, 40, 24), (2, 3, 56, 24), True)]
)
def test_a_bfloat16_product_and_its_gradients_are_exact_on_small_whole_numbers(left, right, flipped):
    random = np.random.default_rng(0)
    a, b, slope = (random.integers(-99, 99, s).astype(np.float32) for s in (left, right, (*left[:-1], 56)))

    def with_gradients(multiply):
        product, pull_back = jax.vjp(multiply, a, b)
        return product, pull_back(slope)

    plain = with_gradients(lambda a, b: a @ (b.mT if flipped else b))
    assert largest_difference(with_gradients(lambda a, b: bfloat16_product(a, b, flipped)), plain) == 0


@pytest.mark.optimised
@pytest.mark.parametrize(
    ("left", "right"), [((768, 64), (64, 32)), ((768, 32), (32, 64)), ((2, 2, 384, 384), (2, 2, 384, 16))]
)
def test_a_compiled_gradient_runs_whichever_operand_is_transposed(left, right):
    random = np.random.default_rng(0)
    shapes = (left, right, (*left[:-1], right[-1]))
    a, b, slope = (random.integers(-99, 99, shape).astype(np.float32) for shape in shapes)
    found = jax.jit(lambda a, b, slope: jax.vjp(bfloat16_product, a, b)[1](slope)[1])(a, b, slope)
    np.testing.assert_array_equal(found, a.mT @ slope)


@pytest.mark.optimised
@pytest.mark.parametrize("options", [{}, {"remat": True, "scan_layers": True, "num_microbatches": 2}])
def test_bfloat16_products_change_the_loss_and_gradient_by_under_one_per_cent(options):
    architecture = dataclasses.replace(ONE_LAYER, emb_dim=128, head_dim=64, mlp_dim=128, vocab_size=4096)
    batch = make_batch([GROUPS, GROUPS[:1]], RowShape(128, 64), 2)
    recipe = Recipe(batch_size=2, dropout_rate=0.1, **options)
    found = []
    for rounded in (False, True):
        trainer = TrimmedTrainer(
            architecture, dataclasses.replace(recipe, bfloat16_products=rounded), 1, rows=ROWS
        )
        params = noisy_params(architecture)
        # As in T5, whose queries hold the scaling of the scores.
        params = jax.tree.map_with_path(lambda path, x: x / 8 if path[-2].key == "query" else x, params)
        found.append(np.array(trainer.update(trainer.initial_state(params), batch, 0)[1][:2]))
    assert 0 < np.abs(found[1] / found[0] - 1).max() < 0.01
