"""Conversion, with T5X's own checkpointers and its stock network as the oracle."""

import dataclasses
import shutil
import types

import jax
import numpy as np
import pytest

from tatagen.experiment.conversion import convert
from tatagen.experiment.models import load_model
from tatagen.model.t5x.folder import best_checkpoint

from support import TINY, largest_difference, noisy_params

pytestmark = pytest.mark.t5x

T5_1_0 = dataclasses.replace(
    TINY, mlp_activation="relu", logits_via_embedding=True, scale_decoder_output=True, num_decoder_layers=1
)


def stock(architecture):
    """A partitioner and a state initialiser for T5X's own network, with Adafactor as mT5 has it."""
    import seqio
    from t5x import adafactor, models, partitioning, utils
    from t5x.examples.t5 import network

    shared = {field.name for field in dataclasses.fields(network.T5Config)}
    config = network.T5Config(
        **{name: value for name, value in vars(architecture).items() if name in shared},
        mlp_activations=("relu",) if architecture.mlp_activation == "relu" else ("gelu", "linear"),
    )
    vocabulary = seqio.PassThroughVocabulary(architecture.vocab_size)
    optimizer = adafactor.Adafactor(logical_factor_rules=adafactor.standard_logical_factor_rules())
    model = models.EncoderDecoderModel(network.Transformer(config), vocabulary, vocabulary, optimizer)
    partitioner = partitioning.PjitPartitioner(num_partitions=1)
    shapes = {"encoder_input_tokens": (1, 2), "decoder_input_tokens": (1, 2)}
    initializer = utils.TrainStateInitializer(optimizer, model.get_initial_variables, shapes, partitioner)
    return types.SimpleNamespace(partitioner=partitioner, initializer=initializer)


@pytest.fixture(scope="module")
def t5():
    return stock(TINY)


def state_with(t5, params, step):
    shape = t5.initializer.global_train_state_shape
    state = jax.tree.map(lambda leaf: np.zeros(leaf.shape, leaf.dtype), shape.state_dict())
    state["target"], state["state"]["step"] = params, np.int32(step)
    return shape.restore_state(jax.tree.map(jax.numpy.asarray, state))


def save(t5, state, folder, use_orbax, dtype="float32"):
    from t5x import checkpoints

    folder.mkdir(exist_ok=True)
    shape = t5.initializer.global_train_state_shape
    if use_orbax:
        manager = checkpoints.OrbaxCheckpointManagerInterface(
            str(folder), shape, t5.partitioner, save_dtype=dtype
        )
        manager.save(state)
        manager.close()
    else:
        checkpoints.Checkpointer(shape, t5.partitioner, str(folder), save_dtype=dtype).save(state)


@pytest.mark.parametrize(("to", "use_orbax"), [("t5x", True), ("t5x-legacy", True), ("t5x-legacy", False)])
def test_t5x_restores_an_export_exactly(t5, tiny_model, tiny_folder, tmp_path, to, use_orbax):
    from t5x import utils

    convert(tiny_folder, tmp_path / "start", to)
    path = best_checkpoint(tmp_path / "start")
    config = utils.RestoreCheckpointConfig(
        path=path,
        mode="specific",
        dtype="float32",
        strict=False,
        fallback_to_scratch=True,
        assignment_map=(("state/param_states.*", None),),
    )
    (tmp_path / "run").mkdir()
    state, _ = utils.create_checkpoint_manager_and_restore(
        *(t5.initializer, t5.partitioner, config, path, jax.random.PRNGKey(0)),
        model_dir=str(tmp_path / "run"),
        use_orbax=use_orbax,
    )
    assert int(state.step) == 0
    assert largest_difference(state.state_dict()["target"], tiny_model.params) == 0


@pytest.mark.parametrize("use_orbax", [True, False])
@pytest.mark.parametrize(("architecture", "dtype"), [(TINY, "float32"), (T5_1_0, "bfloat16")])
def test_what_t5x_saved_is_read_exactly(vocabulary_file, tmp_path, use_orbax, architecture, dtype):
    t5, params = stock(architecture), noisy_params(architecture)
    params["decoder"]["relpos_bias"]["rel_embedding"][:] = 0  # Stored, and not taken for a missing chunk.
    params = jax.tree.map(lambda value: value.astype(dtype), params)
    save(t5, state_with(t5, params, 1_000_000), tmp_path / "saved", use_orbax, dtype)
    moved = shutil.move(tmp_path / "saved", tmp_path / "moved")

    model = load_model(moved / "checkpoint_1000000", vocabulary_file)
    assert model.architecture == architecture
    assert {leaf.dtype.name for leaf in jax.tree.leaves(model.params)} == {"float32"}
    assert largest_difference(model.params, params) == 0


def test_a_model_dir_stands_for_the_checkpoint_whose_logged_dev_loss_is_lowest(t5, vocabulary_file, tmp_path):
    from t5x import trainer

    losses = {"tata_vanilla": {1: 3.0, 2: 2.0, 3: 2.5}, "tata_vanilla_en": {1: 1.0, 2: 2.0, 3: 2.5}}
    for task, by_step in losses.items():
        metrics = trainer.MetricsManager(f"training_eval/{task}", str(tmp_path))
        for step, loss in by_step.items():
            metrics.write_scalars(step, {"accuracy": -step, "loss": loss, "z_loss": -step})
        metrics.close()
    for step in (1, 2, 3):
        save(t5, state_with(t5, noisy_params(TINY, step), step), tmp_path, use_orbax=True)
    shutil.copy(vocabulary_file, tmp_path)

    assert largest_difference(load_model(tmp_path).params, noisy_params(TINY, 2)) == 0
    assert best_checkpoint(tmp_path, "tata_vanilla_en") == str(tmp_path / "checkpoint_1")
