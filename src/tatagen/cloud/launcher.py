"""Trains on a Cloud TPU, from making it to deleting it, or says which commands that would take."""

import dataclasses
import logging
import math
import shlex
import tempfile
from pathlib import Path

from tatagen.cloud.control import COMMANDS_FILE, control_command
from tatagen.cloud.gcloud import Patience, check_bucket
from tatagen.cloud.installer import INSTALL_FILE
from tatagen.cloud.job import TpuJob
from tatagen.cloud.lease import Lease
from tatagen.cloud.resources import is_pod_type
from tatagen.cloud.slices import LARGER_STACKS
from tatagen.cloud.supervisor import Supervisor
from tatagen.cloud.tpu_vm import TpuVm
from tatagen.errors import require

_log = logging.getLogger(__name__)


def launch(
    job: TpuJob,
    tpu: TpuVm,
    *,
    keep: bool = False,
    max_restarts: int = 20,
    poll_seconds: float = 30,
    wait_minutes: float = 120,
) -> None:
    """Returns when training has finished on every worker. A job that is already running there is followed.

    Args:
        job: What to run.
        tpu: Where. It is deleted only if `launch` made it for this `MODEL_DIR`.
        keep: Never delete such a TPU, except to replace it.
        max_restarts: How many pre-emptions and reboots to resume after.
        poll_seconds: The time between looks at the workers.
        wait_minutes: How long to wait for capacity, a repair or a connection.

    Raises:
        InputError: The job or the TPU cannot be used as given.
        TatagenError: A worker failed, or the TPU was lost for good.
    """
    require(max_restarts >= 0, "--max-restarts", max_restarts, "0 or more")
    for flag, value in (("--poll-seconds", poll_seconds), ("--wait-minutes", wait_minutes)):
        require(0 < value < math.inf, flag, value, "more than 0")
    patience = Patience(poll_seconds=poll_seconds, wait_minutes=wait_minutes)
    lease = Lease(tpu, job.name, patience)
    is_to_be_made, is_pod = lease.survey()
    with tempfile.TemporaryDirectory() as parent:
        folder = _suited(job, tpu).stage(
            Path(parent), on_pod=is_pod, on_blank_workers=is_to_be_made and tpu.is_made_blank
        )
        if is_to_be_made:
            check_bucket(job.model_dir, tpu.zone)
        engine = "T5X" if folder.uses_t5x else "The built-in engine"
        _log.info("%s will train on %s, in ~/%s.", engine, tpu.name, folder.name)
        Supervisor(folder, lease, patience, keep=keep).run(max_restarts)


def plan_launch(job: TpuJob, tpu: TpuVm) -> str:
    """Returns the commands that `launch` would run, here and on the workers.

    Nothing is contacted, so a TPU whose type is not given is taken to have one host.
    """
    with tempfile.TemporaryDirectory() as parent:
        folder = _suited(job, tpu).stage(Path(parent), on_pod=is_pod_type(tpu.accelerator_type))
        paths = sorted(path for path in folder.path.rglob("*") if path.is_file())
        listing = "".join(f"#   {path.relative_to(folder.path)}\n" for path in paths)
        scripts = "".join(
            f"\n# {name}, on each worker:\n{(folder.path / name).read_text(encoding='utf-8')}"
            for name in (COMMANDS_FILE, *[INSTALL_FILE] * folder.has_installer)
        )
    steps = {"Look for the TPU": tpu.list_command()}
    if tpu.queued:
        steps["Look for its request"] = tpu.list_command("queued-resources")
    if tpu.can_be_made:
        steps["Make it if it is missing, and again after each pre-emption"] = tpu.create_command(job.name)
    steps["Copy the job's folder to each worker N"] = tpu.copy_command(Path(job.name), "N")
    for phase in folder.phases:
        steps[f"Start {phase}"] = tpu.ssh_command(control_command(job.name, "start", phase, "ID"))
    steps["After each start, until all workers end"] = tpu.ssh_command(control_command(job.name, "report"))
    if tpu.can_be_made:
        steps["Delete the TPU, if it was made for this run and is not kept"] = tpu.delete_command(tpu.queued)
    here = "".join(f"# {purpose}\n{shlex.join(command)}\n" for purpose, command in steps.items())
    return f"{here}\n# The job's folder holds:\n{listing}{scripts}"


def _suited(job: TpuJob, tpu: TpuVm) -> TpuJob:
    """The job with, on v6e, the larger compiler stacks that some steps need there."""
    if not (tpu.accelerator_type or "").startswith("v6e"):
        return job
    return dataclasses.replace(job, environment={"LIBTPU_INIT_ARGS": LARGER_STACKS, **job.environment})
