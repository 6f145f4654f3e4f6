"""Every size of mT5 on every kind of slice. The devices are only described, and nothing runs on them."""

import dataclasses
import functools
import itertools
import math
import re

import jax
import numpy as np
import pytest

from tatagen.errors import InputError
from tatagen.experiment.config import load_experiment
from tatagen.model.network import abstract_params, logical_axes
from tatagen.t5x.mesh import check_room, device_grid
from tatagen.training.loss import CrossEntropy
from tatagen.training.optimizers import make_optimizer
from tatagen.training.packing import RowShape
from tatagen.training.recipe import Recipe
from tatagen.training.sharding import splits_width, state_bytes

from support import ONE_LAYER

GIB = 2**30
SIZES = ("small", "base", "large", "xl", "xxl")
FLAT = ("1x1", "2x2", "2x4", "4x4", "4x8", "8x8", "8x16", "16x16")
CUBES = ("2x2x1", "2x2x2", "2x2x4", "2x4x4", "4x4x4", "4x4x8", "4x4x12", "8x8x8")
# A device's memory, a chip's devices, and the slices in chips.
TPUS = {
    "v2": (8, 2, ("2x2", "4x4", "8x8", "16x16")),
    "v3": (16, 2, ("2x2", "4x4", "4x8", "8x8", "16x16", "16x32")),
    "v4": (32, 1, CUBES),
    "v5e": (16, 1, FLAT),
    "v5p": (95, 1, CUBES),
    "v6e": (32, 1, FLAT),
}
# Processes, and the GPUs of each. Slurm usually gives each GPU a process.
GPUS = ((1, 1), (1, 2), (1, 3), (1, 4), (1, 6), (1, 8), (2, 3), (3, 4), (4, 8), (2, 1), (6, 1), (16, 1))


@dataclasses.dataclass(frozen=True)
class Device:
    id: int
    process_index: int
    platform: str
    coords: tuple = (0, 0, 0)
    core_on_chip: int = 0
    slice_index: int = 0
    device_kind: str = ""
    client: None = None


def tpu(shape, cores, kind="", slices=1):
    """A host has 2x2 chips, or all 8 of a 2x4 slice. The ids run along x, as JAX's do, and not by host."""
    x, y, z = (*map(int, shape.split("x")), 1)[:3]
    places = itertools.product(range(slices), range(z), range(y), range(x), range(cores))
    hosts, devices = {}, []
    for number, (part, c, b, a, core) in enumerate(places):
        host = hosts.setdefault((part, *(() if shape == "2x4" else (a // 2, b // 2, c))), len(hosts))
        devices.append(Device(number, host, "tpu", (a, b, c), core, part, kind))
    return devices


def gpus(hosts, each):
    return [Device(number, number // each, "gpu") for number in range(hosts * each)]


HARDWARE = {
    **{
        f"{name}:{shape}": (gib, tpu(shape, n)) for name, (gib, n, shapes) in TPUS.items() for shape in shapes
    },
    **{f"{hosts}x{each} GPUs": (80, gpus(hosts, each)) for hosts, each in GPUS},
    "two v5e:4x4": (16, tpu("4x4", 1, slices=2)),
}


@functools.cache
def model(size):
    """With the size of its training state, and each parameter's sides by their logical names."""
    experiment = load_experiment(["t5x_configs/hardware/tpu.gin", f"gin/models/mt5_{size}.gin"])
    architecture = experiment.weights.named_architecture()
    shallow = dataclasses.replace(architecture, num_encoder_layers=1, num_decoder_layers=1)
    pairs = zip(
        jax.tree.leaves(logical_axes(shallow)), jax.tree.leaves(abstract_params(shallow)), strict=True
    )
    sides = {side for names, value in pairs for side in zip(names, value.shape, strict=True)}
    return architecture, experiment.recipe, architecture.num_parameters * 12, sides


def check_grid(grid, devices, sides):
    assert sorted(device.id for device in grid.flat) == [device.id for device in devices]
    hosts = np.vectorize(lambda device: device.process_index)(grid)
    for host in np.unique(hosts):
        rows, columns = np.nonzero(hosts == host)
        height, width = np.ptp(rows) + 1, np.ptp(columns) + 1
        assert (height * width, rows.min() % height, columns.min() % width) == (len(rows), 0, 0)
    if devices[0].platform == "tpu":
        for row in grid:
            places = np.array([(one.slice_index, *one.coords, one.core_on_chip) for one in row])
            assert math.prod(np.ptp(places, axis=0) + 1) == len(row)
    split = [length for name, length in sides if name in ("vocab", "mlp", "heads", "joined_kv")]
    assert len(split) >= 4
    assert not any(length % grid.shape[1] for length in split)


@pytest.mark.parametrize("size", SIZES)
def test_every_slice_gives_a_usable_mesh_or_names_partitions_that_do(size):
    architecture, recipe, _, sides = model(size)
    refused = set()
    for (name, (_, devices)), asked in itertools.product(HARDWARE.items(), {recipe.num_partitions, 3, 8}):
        try:
            grid = device_grid(devices, asked, architecture)
            assert grid.shape[1] == min(asked, len(devices))
        except InputError as error:
            refused |= {name} if asked == recipe.num_partitions else set()
            *_, advised = re.findall(r"\d+", str(error).partition("Set it to ")[2])
            grid = device_grid(devices, int(advised), architecture)
        check_grid(grid, devices, sides)
    uneven = {"xl": {"1x3", "2x3"}, "xxl": {"1x3", "2x3", "1x6", "6x1"}}
    assert refused == {f"{name} GPUs" for name in uneven.get(size, ())}


def test_xl_on_a_v3_8_shares_each_layer_between_the_cores_of_a_chip():
    architecture, recipe, *_ = model("xl")
    grid = device_grid(HARDWARE["v3:2x2"][1], recipe.num_partitions, architecture)
    assert [[device.id for device in row] for row in grid] == [[0, 1], [4, 5], [2, 3], [6, 7]]


@pytest.mark.parametrize(
    ("size", "too_small"),
    [
        ("large", set()),
        ("xl", {"v5e:1x1", "v6e:1x1"}),
        (
            "xxl",
            {
                "v2:2x2",
                "v3:2x2",
                "v4:2x2x1",
                "v4:4x4x12",
                "v5e:1x1",
                "v5e:2x2",
                "v5e:2x4",
                "v6e:1x1",
                "v6e:2x2",
            },
        ),
    ],
)
def test_a_state_that_cannot_fit_is_refused_with_a_remedy(size, too_small):
    """Adam keeps 12 bytes a parameter. XXL's width does not divide over the 48 rows of a 4x4x12 slice."""
    architecture, recipe, needed, _ = model(size)
    refused = set()
    for name, (gib, devices) in HARDWARE.items():
        if "GPU" not in name:
            grid = device_grid(devices, recipe.num_partitions, architecture)
            try:
                check_room(
                    grid, needed, {"bytes_limit": gib * GIB}, fully=splits_width(architecture, len(grid))
                )
            except InputError as error:
                assert "more devices" in str(error)
                refused.add(name)
    assert refused == too_small


def test_the_state_is_measured_with_its_optimiser():
    architecture, recipe, with_adam, _ = model("small")
    assert state_bytes(architecture, None) == 300_176_768 * 4
    assert state_bytes(architecture, make_optimizer(recipe, 1)) == pytest.approx(with_adam, abs=64)


def test_hosts_with_unequal_devices_are_refused():
    with pytest.raises(InputError, match="same number"):
        device_grid(gpus(2, 2)[:3], 1, model("small")[0])


@pytest.mark.t5x
@pytest.mark.parametrize("size", ["small", "xl", "xxl"])
def test_t5x_gives_each_host_its_own_rows_of_the_batch(size, monkeypatch):
    """T5X's `LocalChunker` is what needs a host's devices to be a rectangle."""
    from t5x import partitioning

    from tatagen.t5x.partitioner import Partitioner

    def part_of(mesh, host):
        is_own = np.vectorize(lambda device: device.process_index == host)(mesh.devices)
        block = np.ix_(*(np.arange(places.min(), places.max() + 1) for places in is_own.nonzero()))
        assert is_own[block].all()
        return jax.sharding.Mesh(mesh.devices[block], mesh.axis_names)

    architecture, recipe, *_ = model(size)
    for name in ("v2:2x2", "v3:2x2", "v3:4x8", "v4:2x2x4", "v5e:2x4", "v5p:2x2x2", "v6e:4x4", "16x1 GPUs"):
        devices = HARDWARE[name][1]
        whole = Partitioner(architecture, recipe, devices).mesh
        for host in {device.process_index for device in devices}:
            monkeypatch.setattr(jax.sharding.Mesh, "local_mesh", part_of(whole, host))
            rows = (
                partitioning.LocalChunker(whole).get_local_chunk_info((len(whole.devices),), ["data"]).slice
            )
            own = [n for n, row in enumerate(whole.devices) if any(d.process_index == host for d in row)]
            assert list(range(len(whole.devices))[rows[0]]) == own


@pytest.mark.t5x
def test_the_step_that_tpu_fit_compiles_is_lowered_on_the_mesh():
    from tatagen.t5x.compilation import lower_train_step

    recipe = Recipe(batch_size=4, sharding="full")
    lowered, rows = lower_train_step(ONE_LAYER, recipe, CrossEntropy(), RowShape(64, 32), jax.devices()[:1])
    (_, batch), _ = lowered.args_info
    assert (rows, batch["decoder_target_tokens"].shape) == (4, (4, 32))
