"""A Cloud TPU VM as the user names it, and the `gcloud compute tpus` commands that act on it."""

import concurrent.futures
import dataclasses
import json
import math
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tatagen.cloud.gcloud import GcloudError, call
from tatagen.cloud.resources import OWNER_LABEL, QueuedResource, TpuNode
from tatagen.errors import InputError, require

_NAME = re.compile(r"[a-z]([a-z0-9-]*[a-z0-9])?")
# Google's choices for JAX, by the first part of the accelerator type.
_RUNTIMES = {
    **dict.fromkeys(("v2", "v3", "v4"), "tpu-ubuntu2204-base"),
    "v5litepod": "v2-alpha-tpuv5-lite",
    "v5p": "v2-alpha-tpuv5",
    "v6e": "v2-alpha-tpuv6e",
}
_OWN_FLAGS = ("--labels", "--zone", "--project", "--valid-until-duration", "--valid-until-time")
# Without these, ssh can wait for ever on a worker that has gone, or for a passphrase.
_SSH_OPTIONS = ("-oServerAliveInterval=30", "-oConnectTimeout=20", "-oBatchMode=yes")
_COPY_TIMEOUT_SECONDS = 6 * 3600
_COPIES_AT_ONCE = 8


@dataclasses.dataclass(frozen=True, kw_only=True)
class TpuVm:
    """A TPU VM or pod slice. With `accelerator_type` it is made if it is missing."""

    name: str
    zone: str
    project: str | None = None
    accelerator_type: str | None = None
    runtime_version: str | None = None
    """By default, the one for JAX on that type."""
    spot: bool = False
    reserved: bool = False
    queued: bool = False
    """Ask for it as a queued resource of the same name."""
    queue_hours: float = 24
    """How long to wait in the queue. A request that the launcher made then expires by itself."""
    create_flags: Sequence[str] = ()
    """More flags for gcloud's `tpu-vm create`, or `queued-resources create`."""
    internal_ip: bool = False

    def __post_init__(self) -> None:
        require(_NAME.fullmatch(self.name), "The TPU's name", self.name, "lower-case letters, digits and -")
        require(0 < self.queue_hours < math.inf, "--queue-hours", self.queue_hours, "more than 0")
        wishes = (self.runtime_version, self.spot, self.reserved, self.queued, self.create_flags)
        if any(wishes) and not self.can_be_made:
            raise InputError("Making a TPU needs its type. Give --accelerator-type, such as v5litepod-8.")
        if self.can_be_made and not self._runtime:
            raise InputError(
                f"No runtime version is known for {self.accelerator_type}. Name a type such as v4-8, "
                "v5litepod-8 (for v5e), v5p-8 or v6e-8, or give --runtime-version."
            )
        if self.spot and self.reserved:
            raise InputError("A TPU cannot be both --spot and --reserved. Give one.")
        for flag in self.create_flags:
            require(
                flag.startswith("--") and flag.partition("=")[0] not in _OWN_FLAGS,
                *("A --create-flag", flag),
                "written --name or --name=value, and not set labels, zone, project or a request's expiry",
            )

    @property
    def can_be_made(self) -> bool:
        return bool(self.accelerator_type)

    @property
    def is_made_blank(self) -> bool:
        """Whether it is made with neither a start-up script nor a disk of the user's."""
        return not any(flag.startswith(("--metadata", "--data-disk")) for flag in self.create_flags)

    @property
    def _runtime(self) -> str | None:
        return self.runtime_version or _RUNTIMES.get(str(self.accelerator_type).partition("-")[0])

    def list_command(self, group: str = "tpu-vm") -> list[str]:
        return self._command(group, "list", "--format=json")

    def create_command(self, owner: str) -> list[str]:
        flags = [
            *(f"--accelerator-type={self.accelerator_type}", f"--labels={OWNER_LABEL}={owner}"),
            *["--spot"] * self.spot,
            *["--reserved"] * self.reserved,
            *self.create_flags,
        ]
        if not self.queued:
            return self._command("tpu-vm", "create", self.name, f"--version={self._runtime}", *flags)
        # A request that nobody waits for any more must not be granted, and billed, days later.
        expiry = f"--valid-until-duration={math.ceil(3600 * self.queue_hours)}s"
        node = (f"--node-id={self.name}", f"--runtime-version={self._runtime}")
        return self._command("queued-resources", "create", self.name, *node, expiry, *flags)

    def delete_command(self, queued: bool) -> list[str]:
        """Deletes the node or, if `queued`, the launcher's request together with its node."""
        if queued:
            return self._command("queued-resources", "delete", self.name, "--force")
        return self._command("tpu-vm", "delete", self.name)

    def copy_command(self, folder: Path, worker: int | str) -> list[str]:
        options = (f"--scp-flag={option}" for option in _SSH_OPTIONS)
        return self._on_workers(worker, "scp", str(folder), f"{self.name}:", "--recurse", *options)

    def ssh_command(self, remote: str) -> list[str]:
        options = (f"--ssh-flag={option}" for option in _SSH_OPTIONS)
        return self._on_workers("all", "ssh", self.name, *options, f"--command={remote}")

    def find(self) -> TpuNode | None:
        """The node, from a listing: `describe` fails alike for a missing node and a lost network."""
        nodes = (node for node in self._list("tpu-vm") if node["name"].split("/")[-1] == self.name)
        return next(map(TpuNode.from_api, nodes), None)

    def find_requests(self) -> list[QueuedResource]:
        """Returns the queued resources that ask for this node, whoever made them."""
        requests = (QueuedResource.from_api(request, self.name) for request in self._list("queued-resources"))
        return [request for request in requests if request]

    def copy(self, folder: Path, workers: int) -> None:
        """Puts a folder in every worker's home folder.

        Asked for several workers at once, gcloud refuses if an ssh agent is running without its key.
        """
        commands = [self.copy_command(folder, worker) for worker in range(workers)]
        with concurrent.futures.ThreadPoolExecutor(_COPIES_AT_ONCE) as pool:
            list(pool.map(lambda command: call(command, _COPY_TIMEOUT_SECONDS), commands))

    def run(self, remote: str) -> str:
        """Returns all the workers' output, in any order. gcloud repeats a command if a connection drops.

        gcloud's `--output-directory` would keep the outputs apart, but version 588 ignores its value.
        """
        return call(self.ssh_command(remote))

    def _list(self, group: str) -> list[dict[str, Any]]:
        try:
            return json.loads(call(self.list_command(group)))
        except json.JSONDecodeError as error:
            raise GcloudError(f"gcloud's list of {group} cannot be read: {error}.") from error

    def _on_workers(self, worker: int | str, *arguments: str) -> list[str]:
        routing = ["--internal-ip"] * self.internal_ip
        return self._command("tpu-vm", *arguments, f"--worker={worker}", *routing)

    def _command(self, *arguments: str) -> list[str]:
        project = [f"--project={self.project}"] if self.project else []
        return ["gcloud", "compute", "tpus", *arguments, f"--zone={self.zone}", *project, "--quiet"]
