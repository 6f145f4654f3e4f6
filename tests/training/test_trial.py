"""`tatagen doctor --run`. No accelerator is to hand, so their rounding and their faults are imitated."""

import dataclasses
import importlib.metadata
import json
import os
import re
import runpy
import subprocess
import sys
import types

import jax
import numpy as np
import pytest
from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from tatagen.training.checkpoints import Checkpoints
from tatagen.training.packing import RowShape
from tatagen.training.trainer import Trainer
from tatagen.training.trial import agreement, speed
from tatagen.training.trial.agreement import EXACT, ROUNDED, CpuBaseline, Deviation

from support import ROOT, TINY

SMALLER = {"vocab_size": 2560, "emb_dim": 32, "mlp_dim": 32, "num_encoder_layers": 1, "num_decoder_layers": 1}
# The command, with smaller models and one mode, and with the modules in its first argument out of reach.
BARE_DOCTOR = f"""
import dataclasses, json, runpy, sys
sys.modules.update(dict.fromkeys(set(json.loads(sys.argv.pop(1))) - set(sys.modules)))
from tatagen.training.trial import agreement, speed
agreement.EXACT = None
speed.ARCHITECTURE = agreement.ARCHITECTURE = dataclasses.replace(agreement.ARCHITECTURE, **{SMALLER})
speed.ROW, speed._CPU_MATRIX, speed._SECONDS = speed.RowShape(64, 32), 64, 0
runpy.run_module("tatagen", run_name="__main__")
"""


@pytest.fixture(scope="module")
def trial():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(agreement, "ARCHITECTURE", dataclasses.replace(agreement.ARCHITECTURE, **SMALLER))
        yield CpuBaseline(jax.devices(), jax.devices()[0])


def installed_with(name, extra=""):
    """A distribution, and all those that it brings."""
    yield canonicalize_name(name)
    for needed in map(Requirement, importlib.metadata.requires(name) or ()):
        is_own_extra = extra and needed.marker and not needed.marker.evaluate({"extra": ""})
        if (is_own_extra or not extra) and (not needed.marker or needed.marker.evaluate({"extra": extra})):
            for wanted in ("", *needed.extras):
                yield from installed_with(needed.name, wanted)


def test_it_runs_on_four_devices_from_a_checkout_with_only_jaxs_libraries(tmp_path):
    present = {one for name in ("jax", "flax", "optax", "orbax-checkpoint") for one in installed_with(name)}
    modules = importlib.metadata.packages_distributions()
    absent = [name for name in modules if not present & set(map(canonicalize_name, modules[name]))]
    absent = sorted(set(absent) - {"tatagen", *sys.stdlib_module_names})
    assert {"tensorflow", "sentencepiece", "gin", "platformdirs"} <= set(absent)
    variables = {"PYTHONPATH": str(ROOT / "src"), "JAX_NUM_CPU_DEVICES": "4", "TMPDIR": str(tmp_path)}
    done = subprocess.run(
        [sys.executable, "-c", BARE_DOCTOR, json.dumps(absent), "doctor", "--run"],
        env={**os.environ, **variables},
        capture_output=True,
        text=True,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert "4 × cpu" in done.stdout
    assert len(re.findall(r"^bfloat16 .* ok$", done.stdout, re.MULTILINE)) == 6
    assert re.search(r"training +[1-9][\d,]* tokens a second.*\n.*% of a measured peak", done.stdout)
    assert not list(tmp_path.iterdir())


def round_products(monkeypatch, mantissa_bits):
    """As an accelerator does to the operands of each product that does not ask for the highest precision."""
    product = jax.lax.dot_general_p
    bind = product.bind

    def rounded(*operands, precision, **options):
        if precision is None:
            operands = [jax.lax.reduce_precision(one, 8, mantissa_bits) for one in operands]
        return bind(*operands, precision=precision, **options)

    monkeypatch.setattr(product, "bind", rounded)


@pytest.fixture
def fresh_traces():
    jax.clear_caches()
    yield
    jax.clear_caches()


@pytest.mark.parametrize(("platform", "mantissa_bits"), [("gpu", 10), ("tpu", 7)])
def test_an_accelerators_rounding_is_well_within_tolerance(
    trial, platform, mantissa_bits, monkeypatch, fresh_traces
):
    round_products(monkeypatch, mantissa_bits)
    comparisons = trial.compare(ROUNDED[platform])
    assert all(one.difference <= one.tolerance / 4 for one in comparisons), comparisons
    # Float32's own rounding moves the weights by about a millionth.
    assert next(one.difference for one in comparisons if one.quantity == "weights") > 1e-4


def test_each_comparison_fails_on_its_fault_and_so_does_the_command(trial, cli, monkeypatch):
    update, restore, decode = Trainer.update, Checkpoints.restore, agreement.decode

    def losing_a_devices_rows(self, state, batch, step):
        lost = batch.decoder_segment_ids * (np.arange(len(batch[0])) >= 2)[:, None]
        return update(self, state, batch._replace(decoder_segment_ids=lost), step)

    def losing_the_optimiser(self, *arguments):
        state = restore(self, *arguments)
        moments, shift = state.optimizer
        return state._replace(optimizer=(jax.tree.map(lambda value: value * 0, moments), shift))

    def reading_another_input(architecture, params, inputs, *rest):
        return decode(architecture, params, [inputs[1], *inputs[1:]], *rest)

    monkeypatch.setattr(Trainer, "update", losing_a_devices_rows)
    monkeypatch.setattr(Checkpoints, "restore", losing_the_optimiser)
    monkeypatch.setattr(agreement, "decode", reading_another_input)
    comparisons = trial.compare(EXACT)
    differences, widest = {one.quantity: one.difference for one in comparisons}, agreement.HALF.tolerances
    assert min(differences["weights"], differences["resumed weights"]) > widest.weights, differences
    assert differences["decoding"] > widest.decoding

    found = types.SimpleNamespace(compare=lambda mode: comparisons if mode is EXACT else [])
    monkeypatch.setattr("tatagen.workflows.device_trial.CpuBaseline", lambda *devices: found)
    status, output, _ = cli("doctor", "--run")
    assert (status, output.count("FAILED"), "tokens a second" in output) == (1, 6, False)


def test_a_difference_that_is_not_a_number_fails():
    assert not Deviation("float32", "weights", float("nan"), 1.0).passed


def test_a_required_device_that_is_missing_ends_it_before_any_work(cli):
    status, output, errors = cli("doctor", "--run", "--require=gpu")
    assert (status, "no GPU" in output, errors) == (1, True, "")


def test_operations_are_counted_as_the_benchmarks_count_them(monkeypatch):
    monkeypatch.syspath_prepend(ROOT / "benchmarks/speed")
    theirs = runpy.run_path(ROOT / "benchmarks/speed/flops.py")["training_flops"]
    expected = theirs(dataclasses.asdict(TINY), [([3] * 50, [[3] * 20])])
    assert speed.training_flops(TINY, RowShape(50, 20)) == expected
