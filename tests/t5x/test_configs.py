"""Every shipped combination of gin files, and the pieces that only several hosts or chips use."""

import importlib
import itertools
import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

import jax
import numpy as np
import pytest

from tatagen.errors import InputError
from tatagen.experiment.config import load_experiment
from tatagen.experiment.gin_macros import config_root
from tatagen.metrics.stata.card import Card
from tatagen.t5x.arguments.start import find_start
from tatagen.training.packing import InputGroup, RowShape, make_batch

from support import SAMPLE, TINY, install_wheel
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


def parse_all(run, published, out):
    """Parses each combination, and builds each size's model through the run file's own binding."""
    import gin

    script = sys.modules["__main__"] = importlib.import_module(f"t5x.{SCRIPTS[run]}")
    from tatagen.t5x.arguments import job as t5x_job
    from tatagen.t5x.arguments import start as t5x_start

    t5x_start.PUBLISHED = str(published)
    given = [
        f"MODEL_DIR = '{published}/run'",
        f"TATAGEN_DATA = '{SAMPLE}'",
        "CHECKPOINT_PATH = %INITIAL_CHECKPOINT_PATH",
    ]
    given += ["PREDICTIONS = 'a'", "TABLES = 'b'"] * (run == "stata_score")
    mixtures = [name for name in shipped("gin/mixtures") if run != "stata_score" or "stata" in name]
    built, found = {}, []
    for size, mixture, hardware in itertools.product(
        PARAMETERS, reversed(mixtures), shipped("t5x_configs/hardware")
    ):
        gin.clear_config()
        gin.parse_config_files_and_bindings(
            [f"t5x_configs/{run}.gin", hardware, f"gin/models/mt5_{size}.gin", mixture], given
        )
        experiment = t5x_job.experiment()
        if size not in built:
            function = "evaluate" if run == "eval" else SCRIPTS[run]
            model = gin.get_bindings(getattr(script, function), resolve_references=False)[
                "model"
            ].scoped_configurable_fn()
            shapes = jax.eval_shape(
                lambda key, model=model: model.get_initial_variables(key, {}), jax.random.key(0)
            )
            built[size] = (
                model.module.architecture,
                sum(leaf.size for leaf in jax.tree.leaves(shapes["params"])),
            )
        start = t5x_start.find_start(experiment.weights.initial_checkpoint_path, experiment.weights)
        assert start.architecture == built[size][0]
        frugal = experiment.recipe.remat and experiment.recipe.num_partitions > 1
        found.append([size, built[size][1], start.step, frugal])
    Path(out).write_text(json.dumps(found))


@pytest.mark.parametrize("run", SCRIPTS)
def test_every_combination_parses_and_has_the_published_size(run, vocabulary_file, tmp_path, monkeypatch):
    """A local folder, with no weights, stands in for T5X's public bucket."""
    (vocabularies := tmp_path / "vocabs" / "mc4.250000.100extra").mkdir(parents=True)
    shutil.copy(vocabulary_file, vocabularies / "sentencepiece.model")
    for size in PARAMETERS:
        (folder := tmp_path / f"pretrained_models/t5x/mt5_{size}/checkpoint_1000000").mkdir(parents=True)
        if run == "stata_score":
            (folder / "stata.json").write_text(Card().to_text())
    monkeypatch.chdir(config_root())
    in_new_process(call, __file__, "parse_all", run, tmp_path, tmp_path / "found.json")
    found = json.loads((tmp_path / "found.json").read_text())
    assert len(found) >= 5 * 3 * 3
    for size, *facts in found:
        assert facts == [PARAMETERS[size], 1_000_000, size in ("xl", "xxl")]


def test_mt5_refuses_a_vocabulary_that_is_not_its_own(vocabulary_file):
    weights = load_experiment(overrides={"TATAGEN_VOCAB": vocabulary_file}).weights
    with pytest.raises(InputError, match="too small"):
        find_start("google/mt5-xl", weights)


def test_the_configs_work_from_an_installed_wheel(tmp_path, tiny_folder):
    site = install_wheel(tmp_path)
    options = {
        "cwd": tmp_path,
        "capture_output": True,
        "text": True,
        "env": {**os.environ, "PYTHONPATH": os.pathsep.join([str(site), os.environ.get("PYTHONPATH", "")])},
    }
    configs = subprocess.run(
        [sys.executable, "-m", "tatagen", "doctor", "--config-path"], **options
    ).stdout.strip()
    assert configs == str(site / "tatagen")
    files = ["t5x_configs/finetune.gin", "t5x_configs/hardware/cpu.gin", "gin/mixtures/vanilla_en.gin"]
    macros = {"MODEL_DIR": "run", "INITIAL_CHECKPOINT_PATH": str(tiny_folder), "TATAGEN_DATA": str(SAMPLE)}
    flags = [
        f"--gin_search_paths={configs}",
        "--gin.FINETUNE_STEPS=1",
        *(f"--gin_file={name}" for name in files),
    ]
    flags += [f"--gin.{name}={value!r}" for name, value in macros.items()]
    done = subprocess.run([sys.executable, "-m", "t5x.train", *flags], **options)
    assert done.returncode == 0, done.stderr[-4000:]
    assert (tmp_path / "run" / "checkpoint_1").is_dir()


def test_the_hosts_parts_make_up_the_batch_and_each_knows_all_its_tokens():
    from tatagen.t5x.batches import host_part

    batch = make_batch([[InputGroup((5 + n, 1), ((7,) * n + (1,),))] for n in range(3)], RowShape(4, 4), 3)
    parts = [host_part(batch, 4, shard, 2) for shard in range(2)]
    assert np.concatenate([part["encoder_input_tokens"] for part in parts])[:, 0].tolist() == [5, 6, 7, 0]
    assert [part["update_tokens"].tolist() for part in parts] == [[6, 6], [6, 6]]


def test_mt5_from_the_hub_is_converted_once_and_then_not_loaded(tiny_folder, tmp_path, monkeypatch):
    """The tiny model stands in for mT5, in a Hugging Face cache."""
    from huggingface_hub import constants

    shutil.copytree(tiny_folder, (home := tmp_path / "models--google--mt5-small") / "snapshots" / ("a" * 40))
    (home / "refs").mkdir()
    (home / "refs" / "main").write_text("a" * 40)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    monkeypatch.setenv("TATAGEN_MT5_FROM", "hub")
    first = find_start("google/mt5-small", load_experiment().weights)
    (home / "snapshots" / ("a" * 40) / "model.safetensors").unlink()
    assert find_start("google/mt5-small", load_experiment().weights) == first
    assert first.architecture == TINY
    monkeypatch.setenv("TATAGEN_MT5_FROM", "elsewhere")
    with pytest.raises(InputError, match="bucket or hub"):
        find_start("google/mt5-small", load_experiment().weights)
