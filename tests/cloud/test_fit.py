"""The compilations need libtpu, which the `tpu` extra holds, and are skipped without it."""

import importlib.util
import json
import subprocess
import sys

import jax
import pytest

from tatagen.training.packing import RowShape
from tatagen.training.recipe import Recipe
from tatagen.training.trainer import Trainer

from support import ONE_LAYER

needs_libtpu = pytest.mark.skipif(not importlib.util.find_spec("libtpu"), reason="libtpu is not installed")
SMALL = "--gin_file=gin/models/mt5_small.gin"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["v9:2x2", SMALL], "v4, v5e, v6e"),
        (["v5e:3x3", SMALL], "2x4, 4x4"),
        (["v5e:4x4", SMALL], "--engine t5x"),
        (["v5e:2x2"], "gin/models/"),
    ],
)
def test_what_cannot_be_compiled_is_refused(cli, arguments, message):
    status, _, err = cli("tpu", "fit", *arguments)
    assert (status, message in err) == (2, True)


def test_the_lowered_step_takes_the_whole_state_and_batch():
    trainer = Trainer(ONE_LAYER, Recipe(batch_size=4, num_microbatches=2), 1)
    (state, batch, *_), _ = trainer.lower_update(RowShape(64, 32)).args_info
    assert sum(leaf.size for leaf in jax.tree.leaves(trainer.abstract_state)) > 3 * ONE_LAYER.num_parameters
    assert all(leaf.donated for leaf in jax.tree.leaves(state))
    assert (batch.encoder_input_tokens.shape, batch.decoder_target_tokens.shape) == ((2, 2, 64), (2, 2, 32))


@needs_libtpu
@pytest.mark.parametrize("topology", ["v5e:2x2", "v6e:1x1"])
def test_fused_attention_compiles_and_needs_less_memory(topology):
    def needed(fused):
        flags = [
            f"--gin.ARCHITECTURE={vars(ONE_LAYER)}",
            f"--gin.FUSED_ATTENTION={fused}",
            "--gin.BATCH_SIZE=256",
        ]
        command = [sys.executable, "-m", "tatagen", "tpu", "fit", topology, *flags, "--json"]
        return json.loads(subprocess.run(command, capture_output=True, check=True).stdout)["needed_gib"]

    assert needed(True) < needed(False)


@needs_libtpu
@pytest.mark.parametrize("fits", [True, False])
def test_a_step_fits_or_does_not(fits):
    shape = {**vars(ONE_LAYER), "vocab_size": 2**17 if fits else 2**26}
    flags = [
        f"--gin.ARCHITECTURE={shape}",
        "--gin.TASK_FEATURE_LENGTHS={'inputs': 32, 'targets': 32}",
        "--json",
    ]
    done = subprocess.run(
        [sys.executable, "-m", "tatagen", "tpu", "fit", "v5e:1x1", *flags], capture_output=True
    )
    found = json.loads(done.stdout)
    assert (done.returncode, found["fits"]) == (int(not fits), fits)
    # Two tables of this many rows, each with Adam's two moments.
    assert found["needed_gib"] >= 2 * shape["vocab_size"] * ONE_LAYER.emb_dim * 12 / 2**30
