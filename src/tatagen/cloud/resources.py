"""What the TPU API says of a node, and of a queued request for one."""

import dataclasses
import math
import re
from typing import Any

OWNER_LABEL = "tatagen-run"


def is_pod_type(accelerator_type: str | None) -> bool:
    """Whether a type has several hosts. In every generation, the largest with one host ends in `-8`."""
    size = re.search(r"-(\d+)$", accelerator_type or "")
    return bool(size and int(size[1]) > 8)


@dataclasses.dataclass(frozen=True, kw_only=True)
class TpuNode:
    state: str
    """The API's name for its state, such as `READY` or `PREEMPTED`."""
    project: str
    workers: int
    is_pod: bool
    is_queued: bool
    """Whether a queued request made it."""
    owner: str | None
    """The run that the launcher made this node for, if it did."""

    @classmethod
    def from_api(cls, node: dict[str, Any]) -> "TpuNode":
        # Each worker has an endpoint on each of the node's networks.
        networks = len(node.get("networkConfigs", ())) or 1
        workers = math.ceil(len(node.get("networkEndpoints", ())) / networks)
        state = node.get("state", "STATE_UNSPECIFIED")
        is_in_repair = state == "READY" and node.get("health") == "UNHEALTHY_MAINTENANCE"
        return cls(
            state="REPAIRING" if is_in_repair else state,
            project=node["name"].split("/")[1],
            workers=workers,
            is_pod=workers > 1 or is_pod_type(node.get("acceleratorType")),
            is_queued=bool(node.get("queuedResource")),
            owner=node.get("labels", {}).get(OWNER_LABEL),
        )

    @property
    def was_taken_away(self) -> bool:
        return self.state in ("PREEMPTED", "TERMINATED")


@dataclasses.dataclass(frozen=True, kw_only=True)
class QueuedResource:
    """A queued resource. It outlives its node, and holds quota until it is deleted."""

    state: str
    was_ended_by_service: bool
    error: str
    is_pod: bool
    owner: str | None

    @classmethod
    def from_api(cls, request: dict[str, Any], node_name: str) -> "QueuedResource | None":
        """Returns None for a request that asks for another node."""
        specs = request.get("tpu", {}).get("nodeSpec", ())
        node = next((spec["node"] for spec in specs if spec.get("nodeId") == node_name), None)
        if node is None:
            return None
        state = request.get("state", {})
        return cls(
            state=state.get("state", "STATE_UNSPECIFIED"),
            was_ended_by_service=state.get("stateInitiator") == "SERVICE",
            error=state.get("failedData", {}).get("error", {}).get("message", ""),
            is_pod=is_pod_type(node.get("acceleratorType")),
            owner=node.get("labels", {}).get(OWNER_LABEL),
        )

    @property
    def is_waiting(self) -> bool:
        return self.state in ("CREATING", "ACCEPTED", "WAITING_FOR_RESOURCES")

    @property
    def is_over(self) -> bool:
        """Whether it will never give a node, or never again."""
        return self.state in ("SUSPENDING", "SUSPENDED", "FAILED", "DELETING")
