"""Every shipped combination of gin files, and the pieces that only several hosts or chips use."""

import itertools
import json
import math
import sys
from pathlib import Path

import jax
import numpy as np
import pytest

from tatagen.training.packing import Group, RowShape, make_batch
from tatagen.workflows.gin_macros import config_root

from t5x_support import call, in_new_process

pytestmark = pytest.mark.t5x

# The sizes of the checkpoints, which Xue et al. (2021) round to 300M, 580M, 1.2B, 3.7B and 13B.
PARAMETERS = {
    "small": 300_176_768,
    "base": 582_401_280,
    "large": 1_229_581_312,
    "xl": 3_742_619_648,
    "xxl": 12_921_057_280,
}
SCRIPTS = {"finetune": "train", "eval": "eval", "infer": "infer", "stata_score": "infer"}


def shipped(folder):
    return sorted(f"{folder}/{path.name}" for path in (config_root() / folder).glob("*.gin"))


def parse_all(run, vocabulary, out):
    """Builds each combination's network as its run would, from mT5's published checkpoint."""
    import importlib

    import gin

    sys.modules["__main__"] = importlib.import_module(f"t5x.{SCRIPTS[run]}")
    from tatagen.workflows import t5x_job, t5x_start

    given = ["MODEL_DIR = 'run'", f"TATAGEN_VOCAB = '{vocabulary}'"]
    given += ["PREDICTIONS = 'a'", "TABLES = 'b'"] * (run == "stata_score")
    networks, found = {}, []
    mixtures = [name for name in shipped("gin/mixtures") if run != "stata_score" or "stata" in name]
    for size, mixture, hardware in itertools.product(PARAMETERS, mixtures, shipped("t5x_configs/hardware")):
        gin.clear_config()
        files = [f"t5x_configs/{run}.gin", hardware, f"gin/models/mt5_{size}.gin", mixture]
        gin.parse_config_files_and_bindings(files, given)
        experiment = t5x_job.experiment()
        start = t5x_start.find_start(experiment.weights.initial_checkpoint_path, experiment.weights)
        network = experiment.recipe.network(start.architecture)
        if size not in networks:
            tokens = np.ones((1, 1), np.int32)
            shapes = jax.eval_shape(network.init, jax.random.key(0), tokens, tokens)["params"]
            networks[size] = (
                network.architecture,
                sum(math.prod(leaf.shape) for leaf in jax.tree.leaves(shapes)),
            )
        assert network.architecture == networks[size][0]
        frugal = network.computation.remat and experiment.recipe.num_partitions > 1
        found.append([size, networks[size][1], start.checkpoint, start.step, frugal])
    Path(out).write_text(json.dumps(found))


@pytest.mark.parametrize("run", SCRIPTS)
def test_every_combination_parses_and_has_the_published_size(run, vocabulary_file, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)  # Away from the checkout, whose gin/ would be found first.
    in_new_process(call, __file__, "parse_all", run, vocabulary_file, tmp_path / "found.json")
    found = json.loads((tmp_path / "found.json").read_text())
    assert len(found) >= 5 * 3 * 3
    for size, count, checkpoint, step, frugal in found:
        assert (count, step, frugal) == (PARAMETERS[size], 1_000_000, size in ("xl", "xxl"))
        assert checkpoint == f"gs://t5-data/pretrained_models/t5x/mt5_{size}/checkpoint_1000000"


def test_the_hosts_parts_make_up_the_batch_and_each_knows_all_its_tokens():
    from tatagen.t5x.batches import host_part

    batch = make_batch([[Group((5 + n, 1), ((7,) * n + (1,),))] for n in range(3)], RowShape(4, 4), 3)
    parts = [host_part(batch, 4, shard, 2) for shard in range(2)]
    assert np.concatenate([part["encoder_input_tokens"] for part in parts])[:, 0].tolist() == [5, 6, 7, 0]
    assert [part["update_tokens"].tolist() for part in parts] == [[6, 6], [6, 6]]


@pytest.mark.parametrize(
    ("size", "bounds", "block"),
    [(2, (2, 4, 1, 1), (2, 1, 1, 1)), (4, (4, 4, 4, 1), (2, 2, 1, 1)), (8, (4, 8, 1, 1), (4, 2, 1, 1))],
)
def test_chips_that_share_a_layer_are_neighbours(size, bounds, block):
    from tatagen.t5x.partitioner import compact_block

    assert compact_block(size, bounds) == block
