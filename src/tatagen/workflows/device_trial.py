"""Tries the built-in engine on this machine's devices, with no data, download or TensorFlow."""

import dataclasses

import jax

from tatagen.errors import InputError
from tatagen.experiment.diagnosis import local_devices
from tatagen.training.trial.agreement import EXACT, HALF, ROUNDED, CpuBaseline, Deviation
from tatagen.training.trial.speed import Speed, measure_speed


@dataclasses.dataclass(frozen=True, kw_only=True)
class DeviceTrial:
    """How far the devices' results are from the CPU's and, unless that is too far, how fast they are."""

    comparisons: list[Deviation]
    speed: Speed | None

    @property
    def passed(self) -> bool:
        return all(comparison.passed for comparison in self.comparisons)


def try_devices() -> DeviceTrial:
    """Trains, resumes and decodes a small model on this host's devices and on its CPU, and then times them.

    Raises:
        InputError: This host is one of several, or JAX lacks the devices named or has started without a CPU.
        TatagenError: A checkpoint could not be written.
    """
    devices = local_devices()
    if jax.process_count() > 1:
        raise InputError(
            f"This host is one of {jax.process_count()}, and the built-in engine runs on one. "
            "Try a single-host slice of the same kind."
        )
    try:
        cpu = jax.local_devices(backend="cpu")[0]
    except RuntimeError as error:
        raise InputError(
            "JAX has started with no CPU to compare with. Add `,cpu` to JAX_PLATFORMS."
        ) from error
    agreement = CpuBaseline(devices, cpu)
    modes = filter(None, (EXACT, ROUNDED.get(devices[0].platform), HALF))
    comparisons = [comparison for mode in modes for comparison in agreement.compare(mode)]
    trial = DeviceTrial(comparisons=comparisons, speed=None)
    return dataclasses.replace(trial, speed=measure_speed(devices)) if trial.passed else trial
