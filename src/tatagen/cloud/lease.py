"""One run's hold on a TPU: making it, replacing it when it is taken away, and giving it back."""

import contextlib
import logging
import re
import shlex
import time

from tatagen.cloud.gcloud import GcloudError, NotYetError, Patience, call
from tatagen.cloud.resources import QueuedResource, TpuNode, is_pod_type
from tatagen.cloud.tpu_vm import TpuVm
from tatagen.errors import InputError, TatagenError

_log = logging.getLogger(__name__)
# Any other refusal is of a wrong type, version or quota, which waiting would not cure.
_MAY_PASS = re.compile(r"capacity|stockout|internal error", re.IGNORECASE)


class Lease:
    """A run's hold on a TPU, which deletes only a node or request that is labelled with `owner`."""

    def __init__(self, tpu: TpuVm, owner: str, patience: Patience) -> None:
        self.tpu, self.owner, self._patience = tpu, owner, patience
        self.is_idle = False
        """Whether the TPU is known not to be training, so that deleting it would lose nothing."""
        self._is_queued = tpu.queued
        self._has_asked = self._has_existed = self._is_replacing = False

    @property
    def delete_command(self) -> str:
        return shlex.join(self.tpu.delete_command(self._is_queued))

    def survey(self) -> tuple[bool, bool]:
        """Returns whether the TPU would have to be made, and whether it is, or would be, a pod.

        This is not tried again, because a wrong zone, project or login is not worth waiting for.
        """
        node, request = self._look()
        if (found := node or request) and not _is_lost(node, request):
            return False, found.is_pod
        return self.tpu.can_be_made, is_pod_type(self.tpu.accelerator_type)

    def acquire(self) -> None:
        """Returns when the TPU is ready."""
        hours, started, is_first = self.tpu.queue_hours, time.monotonic(), True
        while not self._patience.persist(self._advance):
            if time.monotonic() > started + 3600 * hours:
                raise TatagenError(f"{self.tpu.name} was not granted within {hours:g} hours (--queue-hours).")
            if is_first:
                _log.info("%s is in the queue. Waiting for up to %g hours.", self.tpu.name, hours)
            is_first = False
            self._patience.pause()

    def release(self, keep: bool) -> None:
        """Deletes what was made for this run, unless it is to be kept."""

        def delete_ours() -> None:
            node, request = self._look()
            if self._is_ours(request or node) and not keep:
                _log.info("Deleting %s, which was made for this run.", self.tpu.name)
                self._delete(node, request)
            elif node or request:
                _log.warning("%s is left as it is. To delete it:\n  %s", self.tpu.name, self.delete_command)

        self._patience.persist(delete_ours)

    def _advance(self) -> bool:
        """Takes a step towards a ready TPU, and returns False while its request waits in the queue."""
        name = self.tpu.name
        node, request = self._look()
        if _is_lost(node, request):
            self.is_idle = True
            self._clear_away(node, request)
            node, request = self._look()
        if not (node or request):
            self._create()
            node, request = self._look()
        found = node or request
        if found and found.state != "DELETING" and not _is_lost(node, request):
            self._has_existed, self._is_replacing = True, False
        if node and node.state == "READY":
            return True
        self.is_idle = not (node and node.state == "STOPPED")  # Whoever stopped it means to keep its disk.
        if not self.is_idle:
            raise InputError(f"{name} is stopped. Start it with `gcloud compute tpus tpu-vm start`.")
        if request and request.is_waiting:
            return False
        raise NotYetError(f"{name} is {found.state if found else 'not listed yet'}.")

    def _clear_away(self, node: TpuNode | None, request: QueuedResource | None) -> None:
        name, lost = self.tpu.name, request if request and request.is_over else node
        state, is_from_this_launch = lost and lost.state, self._has_asked or self._has_existed
        was_taken_away = (node and node.was_taken_away) or (request and request.was_ended_by_service)
        if not (self._is_ours(request or node) and self.tpu.can_be_made):
            raise TatagenError(
                f"{name} is {state}, and is replaced only if it was made for this run and --accelerator-type "
                "is given. Delete it or make it again; the same command then resumes."
            )
        if request and request.state == "FAILED":
            if is_from_this_launch and not _MAY_PASS.search(request.error):
                raise TatagenError(f"The request for {name} failed: {request.error}")
            _log.warning("The request for %s failed: %s", name, request.error)
        elif is_from_this_launch and not (self._is_replacing or was_taken_away):
            raise self._deleted_from_outside()
        if not self._is_replacing:
            _log.info("Replacing %s, which is %s.", name, state)
        self._is_replacing = True
        self._delete(node, request)

    def _create(self) -> None:
        tpu = self.tpu
        if self._has_existed and not self._is_replacing:
            raise self._deleted_from_outside()
        if not tpu.can_be_made:
            raise InputError(
                f"There is no TPU {tpu.name} in {tpu.zone}. Check the name, or give --accelerator-type to "
                "have it made."
            )
        _log.info("%s %s, a %s.", "Queuing for" if tpu.queued else "Making", tpu.name, tpu.accelerator_type)
        self.is_idle = self._has_asked = True
        self._is_queued = tpu.queued
        try:
            call(tpu.create_command(self.owner))
        except GcloudError as error:
            # A TPU that was taken away holds its quota for a while, and an answer can be lost on its way.
            if self._is_replacing or _MAY_PASS.search(str(error)) or any(self._look()):
                raise
            raise TatagenError(f"{tpu.name} could not be made: {error}") from error

    def _delete(self, node: TpuNode | None, request: QueuedResource | None) -> None:
        if request and request.state in ("PROVISIONING", "SUSPENDING"):
            raise NotYetError(f"{self.tpu.name} cannot be deleted while it is {request.state}.")
        if request and request.state != "DELETING":
            call(self.tpu.delete_command(queued=True))
        if node and self._is_ours(node) and not node.is_queued and node.state != "DELETING":
            call(self.tpu.delete_command(queued=False))

    def _look(self) -> tuple[TpuNode | None, QueuedResource | None]:
        """Returns the node and its request. Others' requests count only while they can give a node."""
        node, requests = self.tpu.find(), []
        if self._is_queued or (node and node.is_queued):
            requests = self.tpu.find_requests()
        elif node is None:
            with contextlib.suppress(GcloudError):  # Someone who does not queue need not be allowed to.
                requests = self.tpu.find_requests()
        ours, live = filter(self._is_ours, requests), (one for one in requests if not one.is_over)
        request = next(ours, None) or next(live, None)
        if node or request:
            self._is_queued = request is not None
        return node, request

    def _is_ours(self, resource: TpuNode | QueuedResource | None) -> bool:
        return resource is not None and resource.owner == self.owner

    def _deleted_from_outside(self) -> TatagenError:
        """The error for a TPU that a user deleted to stop paying for it, which must never be made again."""
        return TatagenError(
            f"{self.tpu.name} was deleted from outside, or by its workers when they had nothing left to do. "
            "The same command resumes the job."
        )


def _is_lost(node: TpuNode | None, request: QueuedResource | None) -> bool:
    return bool((node and node.was_taken_away) or (request and request.is_over))
