"""Runs a T5X job on every worker of a TPU, and sees it through pre-emptions and lost connections."""

import functools
import logging
import math
import secrets
import shlex
import tempfile
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import TypeVar

from tatagen.errors import InputError, TatagenError, require
from tatagen.workflows.tpu_job import TpuJob
from tatagen.workflows.tpu_vm import GcloudError, Node, TpuVm
from tatagen.workflows.tpu_worker import COMMANDS_FILE, DIGEST_FILE, Report, control_command, parse_report

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")
_TAKEN_AWAY = ("PREEMPTED", "TERMINATED")


def launch(
    job: TpuJob,
    tpu: TpuVm,
    *,
    keep: bool = False,
    max_restarts: int = 20,
    poll_seconds: float = 30,
    wait_minutes: float = 120,
) -> None:
    """Returns when T5X has finished on every worker. If the job is already running there, it is followed.

    Args:
        job: What to run.
        tpu: Where. It is deleted only if `launch` made it for this `MODEL_DIR`.
        keep: Do not delete such a TPU when the job has finished or failed.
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
    with tempfile.TemporaryDirectory() as parent:
        supervisor = _Supervisor(job, job.stage(Path(parent)), tpu, poll_seconds, wait_minutes)
        tpu.find()  # A wrong zone, project or login is not worth waiting for.
        try:
            supervisor.run(max_restarts)
        except _JobError as error:
            supervisor.release(keep, failure=error)
            raise
        except (KeyboardInterrupt, GcloudError):
            _log.warning(
                "The job and %s are left as they are. The same command takes the job up again, and this "
                "deletes the TPU:\n  %s",
                *(tpu.name, shlex.join(tpu.delete_command())),
            )
            raise
        supervisor.release(keep)


def plan_launch(job: TpuJob, tpu: TpuVm) -> str:
    """The commands that `launch` would run, here and on the workers. Nothing is contacted."""
    with tempfile.TemporaryDirectory() as parent:
        folder = job.stage(Path(parent))
        files = sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())
        script = (folder / COMMANDS_FILE).read_text(encoding="utf-8")
    steps = {"Look for the TPU": tpu.list_command()}
    if tpu.can_be_made:
        steps["Make it if it is missing, and again after each pre-emption"] = tpu.create_command(job.name)
    steps["Copy the job's folder"] = tpu.copy_command(Path(job.name))
    for phase in job.phases:
        steps[f"Start {phase}"] = tpu.ssh_command(control_command(job.name, "start", phase, "ID"))
    steps["After each start, until all workers end"] = tpu.ssh_command(control_command(job.name, "report"))
    if tpu.can_be_made:
        steps["Delete the TPU, if it was made for this run and is not to be kept"] = tpu.delete_command()
    here = "".join(f"# {purpose}\n{shlex.join(command)}\n" for purpose, command in steps.items())
    listing = "".join(f"#   {name}\n" for name in files)
    return f"{here}\n# The job's folder holds:\n{listing}\n# {COMMANDS_FILE}, on each worker:\n{script}"


class _JobError(TatagenError):
    """The job is over, and nothing of it is left running."""


class _CutShortError(Exception):
    """The job can go on from its last checkpoint."""


class _Supervisor:
    def __init__(
        self, job: TpuJob, folder: Path, tpu: TpuVm, poll_seconds: float, wait_minutes: float
    ) -> None:
        self._job, self._folder, self._tpu = job, folder, tpu
        self._digest = (folder / DIGEST_FILE).read_text(encoding="utf-8")
        self._poll_seconds, self._wait_minutes = poll_seconds, wait_minutes
        self._has_existed = self._is_replacing = False

    def run(self, max_restarts: int) -> None:
        for restart in range(max_restarts + 1):
            try:
                self._persist(self._make_ready)
                return self._attempt()
            except _CutShortError as cause:
                _log.warning("%s.%s", cause, " Resuming." if restart < max_restarts else "")
        raise _JobError(f"The job was cut short {max_restarts + 1} times. The same command resumes it.")

    def release(self, keep: bool, failure: Exception | None = None) -> None:
        def delete_if_ours() -> None:
            node = self._tpu.find()
            if node and node.owner == self._job.name and not keep:
                _log.info("Deleting %s, which was made for this run.", self._tpu.name)
                self._tpu.delete()
            elif node:
                _log.info("%s is left running. Its logs are in ~/%s.", self._tpu.name, self._job.name)

        try:
            self._persist(delete_if_ours)
        except GcloudError as error:
            outcome = failure or "The job finished."
            remedy = shlex.join(self._tpu.delete_command())
            raise TatagenError(
                f"{outcome}\n{self._tpu.name} may still exist: {error}\nRun {remedy}"
            ) from error

    def _make_ready(self) -> None:
        name, node = self._tpu.name, self._tpu.find()
        if node and node.state in _TAKEN_AWAY:
            if node.owner != self._job.name or not self._tpu.can_be_made:
                raise TatagenError(
                    f"{name} is {node.state}, and is replaced only if it was made for this run and "
                    "--accelerator-type is given. Delete it or make it again; the same command then resumes."
                )
            _log.info("Deleting %s, which is %s.", name, node.state)
            self._has_existed = self._is_replacing = True
            self._tpu.delete()
            node = None
        if node is None:
            self._create()
            node = self._tpu.find()
        self._has_existed = self._has_existed or node is not None
        if node and node.state == "STOPPED":
            raise InputError(f"{name} is stopped. Start it with `gcloud compute tpus tpu-vm start`.")
        if node is None or node.state != "READY":
            raise GcloudError(f"{name} is {node.state if node else 'not listed yet'}.")
        self._is_replacing = False

    def _create(self) -> None:
        tpu = self._tpu
        # Deleting the TPU is how a user stops paying for it, so that must never bring it back.
        if self._has_existed and not self._is_replacing:
            raise TatagenError(f"{tpu.name} was deleted from outside. The same command resumes the job.")
        if not tpu.can_be_made:
            raise InputError(
                f"There is no TPU {tpu.name} in {tpu.zone}. Check the name, or give --accelerator-type and "
                "--runtime-version to have it made."
            )
        _log.info("Making %s, a %s.", tpu.name, tpu.accelerator_type)
        try:
            tpu.create(self._job.name)
        except GcloudError as error:
            # Otherwise it is a wrong type, version or quota, unless only the answer was lost.
            if self._is_replacing or "capacity" in str(error).lower() or tpu.find():
                raise
            raise TatagenError(f"{tpu.name} could not be made: {error}") from error

    def _attempt(self) -> None:
        phases, under_way = self._job.phases, self._phase_under_way()
        if under_way:
            _log.info("The job is already running. Following it.")
        else:
            self._on_workers(functools.partial(self._control, "stop"))
            self._on_workers(lambda _: self._tpu.copy(self._folder))
        for phase in phases[phases.index(under_way) if under_way else 0 :]:
            if phase != under_way:
                _log.info("Starting %s on every worker.", phase)
                self._on_workers(functools.partial(self._control, f"start {phase} {secrets.token_hex(4)}"))
            self._follow(phase)

    def _phase_under_way(self) -> str | None:
        reports = self._on_workers(self._reports)
        running = [report for report in reports if report.status == "running"]
        if any(report.digest != self._digest for report in running):
            stop = shlex.join(self._tpu.ssh_command(control_command(self._job.name, "stop")))
            raise InputError(
                f"{self._tpu.name} is running a job with other settings or files in {self._job.model_dir}. "
                f"Use the command that started it, or stop it first:\n  {stop}"
            )
        in_step = len({(report.digest, report.phase) for report in reports}) == 1
        return running[0].phase if running and in_step and all(r.is_sound for r in reports) else None

    def _follow(self, phase: str) -> None:
        shown = ""
        while True:
            reports = self._on_workers(self._reports)
            if all(report.status == "0" and report.phase == phase for report in reports):
                return
            if not all(report.is_sound and report.phase == phase for report in reports):
                self._give_up(phase)
            if (line := reports[0].log.rpartition("\n")[2]) not in ("", shown):
                _log.info("worker 0: %s", line)
                shown = line
            time.sleep(self._poll_seconds)

    def _give_up(self, phase: str) -> None:
        # When one worker is taken away the others fail too, and they may be seen to fail first.
        time.sleep(self._poll_seconds)
        reports = self._on_workers(self._reports)
        # Those that are left would wait for the missing one for ever.
        self._on_workers(functools.partial(self._control, "stop"))
        failed = [worker for worker, report in enumerate(reports) if not report.is_sound]
        if not failed or any(report.was_cut_short or report.phase != phase for report in reports):
            raise _CutShortError(f"A worker was restarted during {phase}")
        first = reports[failed[0]]
        raise _JobError(
            f"{phase} failed on {len(failed)} of {len(reports)} workers. "
            f"Worker {failed[0]} ended with status {first.status}, after:\n{first.log}"
        )

    def _control(self, arguments: str, _: Node) -> dict[int, str]:
        return self._tpu.run(control_command(self._job.name, arguments))

    def _reports(self, node: Node) -> list[Report]:
        outputs = self._control("report", node)
        reports = [parse_report(outputs.get(worker, "")) for worker in range(node.workers)]
        if not reports or None in reports:
            raise GcloudError(f"Not every worker of {self._tpu.name} answered.")
        return [report for report in reports if report]

    def _on_workers(self, action: Callable[[Node], _Result]) -> _Result:
        def if_ready() -> _Result:
            node = self._tpu.find()
            if node is None or node.state != "READY":
                raise _CutShortError(f"{self._tpu.name} is {node.state if node else 'gone'}")
            return action(node)

        return self._persist(if_ready)

    def _persist(self, action: Callable[[], _Result]) -> _Result:
        cause = ""
        for _ in self._tries():
            try:
                return action()
            except GcloudError as error:
                if str(error) != cause:
                    _log.warning("%s Trying again for up to %g minutes.", error, self._wait_minutes)
                cause = str(error)
        raise GcloudError(f"Gave up after {self._wait_minutes:g} minutes (--wait-minutes). {cause}")

    def _tries(self) -> Iterator[None]:
        deadline = time.monotonic() + 60 * self._wait_minutes
        yield
        while time.monotonic() < deadline:
            time.sleep(self._poll_seconds)
            yield
