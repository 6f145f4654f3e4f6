"""Runs a job on every worker of a TPU, and sees it through pre-emptions and lost connections."""

import contextlib
import dataclasses
import logging
import math
import secrets
import shlex
import time
from collections.abc import Callable
from typing import NoReturn, TypeVar

from tatagen.cloud.control import Report, control_command, parse_log, parse_reports
from tatagen.cloud.gcloud import GcloudError, Patience
from tatagen.cloud.job_folder import JobFolder
from tatagen.cloud.lease import Lease
from tatagen.cloud.resources import TpuNode
from tatagen.errors import InputError, TatagenError
from tatagen.files import local_cache_folder, write_atomically

_log = logging.getLogger(__name__)
_Result = TypeVar("_Result")
# A TPU is billed while the launcher waits, so these waits are shorter than that for capacity.
FIRST_CONTACT_MINUTES = 10.0
DOCTOR_MINUTES = 20.0
IDLE_MINUTES = 30.0


class _CutShortError(Exception):
    """An interruption after which the job can go on from its last checkpoint."""


class Supervisor:
    def __init__(self, folder: JobFolder, lease: Lease, patience: Patience, *, keep: bool) -> None:
        self._folder, self._lease, self._tpu = folder, lease, lease.tpu
        self._patience, self._keep = patience, keep
        self._was_reached = False

    def run(self, max_restarts: int) -> None:
        """Runs the job. However it ends, a TPU made for it is left only if it is kept, or may be training."""
        try:
            self._run(max_restarts)
        except BaseException as error:
            if self._lease.is_idle:
                self._release(str(error))
            elif not isinstance(error, InputError):
                _log.warning(
                    "%s and any job on it are left as they are. The same command takes the job up again, and "
                    "this deletes the TPU:\n  %s",
                    *(self._tpu.name, self._lease.delete_command),
                )
            raise
        self._release("The job finished.")

    def _run(self, max_restarts: int) -> None:
        for restart in range(max_restarts + 1):
            try:
                self._lease.acquire()
                return self._attempt()
            except _CutShortError as cause:
                self._lease.is_idle = True
                _log.warning("%s.%s", cause, " Resuming." if restart < max_restarts else "")
        raise TatagenError(f"The job was cut short {max_restarts + 1} times. The same command resumes it.")

    def _release(self, outcome: str) -> None:
        try:
            self._lease.release(self._keep)
        except BaseException as error:
            remedy = f"{self._tpu.name} may still exist, and be billed. Run {self._lease.delete_command}"
            if isinstance(error, GcloudError):
                raise TatagenError(f"{outcome}\n{error}\n{remedy}".strip()) from error
            _log.warning("%s", remedy)
            raise

    def _attempt(self) -> None:
        phases, under_way = self._folder.phases, self._phase_under_way()
        self._lease.is_idle = under_way != "train"
        if under_way:
            _log.info("The job is already running. Following it.")
        else:
            self._control("stop")
            self._on_workers(lambda node: self._tpu.copy(self._folder.path, node.workers))
        for phase in phases[phases.index(under_way) if under_way else 0 :]:
            if phase != under_way:
                _log.info("Starting %s on every worker.", phase)
                self._lease.is_idle = phase != "train"
                self._control("start", phase, secrets.token_hex(4))
            first = self._follow(phase)
        self._lease.is_idle = True
        self._fetch_log(first)

    def _phase_under_way(self) -> str | None:
        reports = self._on_workers(self._reports) if self._was_reached else self._first_reports()
        digest, running = self._folder.digest, [report for report in reports if report.status == "running"]
        if any(report.digest != digest for report in running):
            self._lease.is_idle = False
            stop = shlex.join(self._tpu.ssh_command(control_command(self._folder.name, "stop")))
            raise InputError(
                f"{self._tpu.name} is running a job with other settings or files in this MODEL_DIR. "
                f"Use the command that started it, or stop it first:\n  {stop}"
            )
        in_step = len({(report.digest, report.phase) for report in reports}) == 1
        return running[0].phase if running and in_step and all(r.is_sound for r in reports) else None

    def _first_reports(self) -> list[Report]:
        minutes = min(FIRST_CONTACT_MINUTES, self._patience.wait_minutes)
        try:
            reports = self._on_workers(
                self._reports, dataclasses.replace(self._patience, wait_minutes=minutes)
            )
        except GcloudError as error:
            raise TatagenError(
                f"The workers of {self._tpu.name} cannot be reached. {error}\nCheck that the firewall allows "
                "ssh, and that ~/.ssh/google_compute_engine has no passphrase or is in your ssh agent."
            ) from error
        self._was_reached = True
        return reports

    def _follow(self, phase: str) -> Report:
        """Returns worker 0's report once every worker has finished the phase."""
        shown, deadline = "", time.monotonic() + (60 * DOCTOR_MINUTES if phase == "doctor" else math.inf)
        while True:
            reports = self._on_workers(self._reports)
            if all(report.status == "0" and report.phase == phase for report in reports):
                return reports[0]
            if not all(report.is_sound and report.phase == phase for report in reports):
                self._give_up(phase)
            if time.monotonic() > deadline:
                self._control("stop")
                raise TatagenError(
                    f"doctor has not finished in {DOCTOR_MINUTES:g} minutes. A pod's chips start only if its "
                    "workers can reach each other, so check the network's firewall."
                )
            if (line := reports[0].last_line) not in ("", shown):
                _log.info("worker 0: %s", line)
                shown = line
            self._patience.pause()

    def _give_up(self, phase: str) -> NoReturn:
        # When one worker is taken away the others fail too, and they may be seen to fail first.
        self._patience.pause()
        reports = self._on_workers(self._reports)
        self._lease.is_idle = True
        # Those that are left would wait for the missing one for ever.
        self._control("stop")
        failed = [worker for worker, report in enumerate(reports) if not report.is_sound]
        if not failed or any(report.was_cut_short or report.phase != phase for report in reports):
            raise _CutShortError(f"A worker was restarted during {phase}")
        first = reports[failed[0]]
        ending = "\n".join(self._fetch_log(first).splitlines()[-60:])
        raise TatagenError(
            f"{phase} failed on {len(failed)} of {len(reports)} workers. "
            f"Worker {failed[0]} ended with status {first.status}, after:\n{ending}"
        )

    def _fetch_log(self, report: Report) -> str:
        """Keeps a log that is about to be deleted with its TPU. It tries once, so as not to delay that."""
        log, name = report.last_line, self._folder.name
        with contextlib.suppress(GcloudError, InputError):
            log = parse_log(self._tpu.run(control_command(name, "log", report.phase, report.host)))
            path = local_cache_folder() / "launches" / f"{name}-{report.phase}.log"
            write_atomically(path, log)
            _log.info("The log of %s on %s is in %s.", report.phase, report.host, path)
        return log

    def _control(self, *arguments: str) -> None:
        self._on_workers(lambda node: self._send(node, *arguments))

    def _send(self, node: TpuNode, *arguments: str) -> str:
        release = ""
        if node.owner == self._folder.name and not self._keep:
            tpu = dataclasses.replace(self._tpu, project=node.project)
            release = shlex.join(tpu.delete_command(node.is_queued))
        times = {
            "idle_seconds": math.ceil(60 * IDLE_MINUTES + self._patience.poll_seconds),
            "repair_seconds": math.ceil(60 * self._patience.wait_minutes),
        }
        return self._tpu.run(control_command(self._folder.name, *arguments, release=release, **times))

    def _reports(self, node: TpuNode) -> list[Report]:
        reports = parse_reports(self._send(node, "report"))
        if not reports or len(reports) != node.workers:
            raise GcloudError(f"{len(reports)} of the {node.workers} workers of {self._tpu.name} answered.")
        return reports

    def _on_workers(self, action: Callable[[TpuNode], _Result], patience: Patience | None = None) -> _Result:
        def if_ready() -> _Result:
            node = self._tpu.find()
            if node is None or node.state != "READY":
                raise _CutShortError(f"{self._tpu.name} is {node.state if node else 'gone'}")
            return action(node)

        return (patience or self._patience).persist(if_ready)
