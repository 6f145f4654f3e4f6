"""A Cloud TPU VM, reached through `gcloud compute tpus tpu-vm`. No local shell is involved."""

import dataclasses
import json
import re
import subprocess
import tempfile
from collections.abc import Sequence
from pathlib import Path

from tatagen.errors import InputError, TatagenError, require

_NAME = re.compile(r"[a-z]([a-z0-9-]*[a-z0-9])?")
_OWNER_LABEL = "tatagen-run"
# Without this, ssh can wait for ever on a worker that has gone.
_KEEP_ALIVE = "-oServerAliveInterval=30"
_TIMEOUT_SECONDS = 3600
_COPY_TIMEOUT_SECONDS = 6 * 3600


class GcloudError(TatagenError):
    """One call failed. Another may not."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Node:
    state: str
    """As the TPU API names it, such as `READY` or `PREEMPTED`."""
    workers: int
    owner: str | None
    """The run that the launcher made this node for, if it did."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class TpuVm:
    """A TPU VM or pod slice. With `accelerator_type` and `runtime_version` it is made if it is missing."""

    name: str
    zone: str
    project: str | None = None
    accelerator_type: str | None = None
    runtime_version: str | None = None
    spot: bool = False
    create_flags: Sequence[str] = ()
    """More flags for `gcloud compute tpus tpu-vm create`."""
    internal_ip: bool = False

    def __post_init__(self) -> None:
        require(_NAME.fullmatch(self.name), "The TPU's name", self.name, "lower-case letters, digits and -")
        wishes = (self.accelerator_type, self.runtime_version, self.spot, self.create_flags)
        if any(wishes) and not self.can_be_made:
            raise InputError("Making a TPU needs both --accelerator-type and --runtime-version. Give both.")
        for flag in self.create_flags:
            require(
                flag.startswith("--") and flag.partition("=")[0] not in ("--labels", "--zone", "--project"),
                *(
                    "A --create-flag",
                    flag,
                    "written --name or --name=value, and not set labels, zone or project",
                ),
            )

    @property
    def can_be_made(self) -> bool:
        return bool(self.accelerator_type and self.runtime_version)

    def list_command(self) -> list[str]:
        return self._command("list", "--format=json")

    def create_command(self, owner: str) -> list[str]:
        kind = (f"--accelerator-type={self.accelerator_type}", f"--version={self.runtime_version}")
        flags = (f"--labels={_OWNER_LABEL}={owner}", *["--spot"] * self.spot, *self.create_flags)
        return self._command("create", self.name, *kind, *flags)

    def delete_command(self) -> list[str]:
        return self._command("delete", self.name)

    def copy_command(self, folder: Path) -> list[str]:
        return self._on_workers("scp", str(folder), f"{self.name}:", "--recurse", f"--scp-flag={_KEEP_ALIVE}")

    def ssh_command(self, remote: str) -> list[str]:
        return self._on_workers("ssh", self.name, f"--ssh-flag={_KEEP_ALIVE}", f"--command={remote}")

    def find(self) -> Node | None:
        """From a listing, because `describe` fails alike for a missing node and a lost network."""
        listing = _call(self.list_command())
        try:
            node = next((n for n in json.loads(listing) if n["name"].split("/")[-1] == self.name), None)
            if node is None:
                return None
            return Node(
                state="REPAIRING" if node.get("health") == "UNHEALTHY_MAINTENANCE" else node["state"],
                workers=len(node.get("networkEndpoints", ())),
                owner=node.get("labels", {}).get(_OWNER_LABEL),
            )
        except (ValueError, KeyError, TypeError) as error:
            raise GcloudError(f"gcloud's list of TPUs cannot be read ({error!r}).") from error

    def create(self, owner: str) -> None:
        _call(self.create_command(owner))

    def delete(self) -> None:
        _call(self.delete_command())

    def copy(self, folder: Path) -> None:
        """Puts a folder in every worker's home folder."""
        _call(self.copy_command(folder), _COPY_TIMEOUT_SECONDS)

    def run(self, remote: str) -> dict[int, str]:
        """Each worker's output. gcloud runs the command again if a connection drops, so it must bear that."""
        with tempfile.TemporaryDirectory() as folder:
            _call([*self.ssh_command(remote), f"--output-directory={folder}"])
            logs = Path(folder).glob("*.log")
            return {int(path.stem): path.read_text(encoding="utf-8", errors="replace") for path in logs}

    def _on_workers(self, *arguments: str) -> list[str]:
        return self._command(*arguments, "--worker=all", *["--internal-ip"] * self.internal_ip)

    def _command(self, *arguments: str) -> list[str]:
        project = [f"--project={self.project}"] if self.project else []
        return ["gcloud", "compute", "tpus", "tpu-vm", *arguments, f"--zone={self.zone}", *project, "--quiet"]


def _call(command: list[str], timeout: float = _TIMEOUT_SECONDS) -> str:
    try:
        result = subprocess.run(
            command, stdin=subprocess.DEVNULL, capture_output=True, errors="replace", timeout=timeout
        )
    except FileNotFoundError as error:
        raise InputError(
            "gcloud is not on PATH. Install the Google Cloud CLI and log in, or use --dry-run."
        ) from error
    except subprocess.TimeoutExpired as error:
        raise GcloudError(f"gcloud's `{command[4]}` did not return.") from error
    if result.returncode:
        cause = "\n".join(result.stderr.strip().splitlines()[-8:])
        raise GcloudError(f"gcloud's `{command[4]}` ended with status {result.returncode}.\n{cause}".strip())
    return result.stdout
