"""The part of the TPU API (v2) that gcloud calls, on a loopback server. Each worker is a folder.

Fields and states are those of gcloud's generated client. What is refused, and in what words, follows Google's
documentation and errors that users have published.
"""

import contextlib
import http.server
import json
import os
import re
import shutil
import signal
import threading
import urllib.parse
from pathlib import Path

from cloud.stand_ins import write_script

ZONE = "us-east5-a"
PLACE = f"projects/project/locations/{ZONE}"
HOSTS = {"v5litepod-8": 1, "v6e-4": 1, "v4-16": 2, "v5p-16": 2}
NO_CAPACITY = {"code": 8, "message": f'There is no more capacity in the zone "{ZONE}"'}


class RefusalError(Exception):
    pass


class Cloud:
    """One project's TPUs, and a folder of files through which a test and its workers talk."""

    def __init__(self, folder):
        self.folder, self.lock = folder, threading.RLock()
        self.node = self.request = None
        self.networks, self.buckets = 1, {"bucket": "US-EAST5"}
        self.changes, self.bodies, self.strays = [], [], []
        self.failures = []  # The errors of the next operations that make a node.
        self.queue = ["WAITING_FOR_RESOURCES", "PROVISIONING", "ACTIVE"]
        self._ahead, self._triggers, self._operations = [], [], {}

    def __getitem__(self, name):
        return (self.folder / name).read_text() if (self.folder / name).exists() else ""

    def __setitem__(self, name, text):
        (self.folder / name).write_text(text)

    def add_tool(self, name, script):
        write_script(self.folder / "bin" / name, script)

    def when(self, condition, action):
        """Acts once, just before the first listing of nodes at which the condition holds."""
        self._triggers.append((condition, action))

    def phases(self):
        return [event.split()[0] for event in self["events"].splitlines()]

    def arguments(self, name):
        return self[name].split("\0")[:-1]

    def add_node(self, kind="v4-16", name="tpu", **fields):
        endpoints = [
            {"ipAddress": f"127.{network + 1}.0.{worker}"}
            for worker in range(HOSTS[kind])
            for network in range(self.networks)
        ]
        networks = {"networkConfigs": [{"network": "n"}] * self.networks} if self.networks > 1 else {}
        self.node = {
            **{"name": f"{PLACE}/nodes/{name}", "id": "1", "apiVersion": "V2", "acceleratorType": kind},
            **{"state": "READY", "networkEndpoints": endpoints, **networks, **fields},
        }
        for worker in range(HOSTS[kind]):
            (self.folder / "workers" / str(worker)).mkdir(parents=True)

    def add_request(self, body, name="tpu"):
        self.request = {**body, "name": f"{PLACE}/queuedResources/{name}", "state": {"state": "ACCEPTED"}}
        self._ahead = list(self.queue)

    def move_request(self, *states):
        """Gives the request's state for each of its next listings. The last stays."""
        self._ahead = list(states)

    def pre_empt(self):
        self.lose_workers()
        self.node["state"] = "PREEMPTED"

    def suspend(self, initiator):
        self.remove_node()
        self.request["state"] = {"state": "SUSPENDING", "stateInitiator": initiator}
        self.move_request("SUSPENDING", "SUSPENDED")

    def remove_node(self):
        self.lose_workers()
        self.node = None

    def lose_workers(self):
        """Kills what each worker had detached, and wipes its disk."""
        workers = self.folder / "workers"
        for group in self["groups"].split():
            with contextlib.suppress(OSError):
                if Path(f"/proc/{group}/cwd").readlink().is_relative_to(workers):
                    os.killpg(int(group), signal.SIGKILL)
        shutil.rmtree(workers, ignore_errors=True)

    def answer(self, method, path, query, body):
        if match := re.fullmatch(r"/storage/v1/b/([^/]+)", path):
            if match[1] not in self.buckets:
                raise RefusalError(404, "The specified bucket does not exist.")
            return {"name": match[1], "location": self.buckets[match[1]]}
        if path == "/compute/v1/projects/project":
            return {"name": "project", "commonInstanceMetadata": {}}
        match = re.fullmatch(r"/v2/projects/project/locations/[^/]+/(\w+)(?:/([\w-]+))?(:\w+)?", path)
        if not match:
            self.strays.append(f"{method} {path}")
            raise RefusalError(403, "Permission denied.")
        if match[1] == "operations":
            return self._operations[match[2]]
        if match[3] == ":getGuestAttributes":
            key = {"namespace": "hostkeys", "key": "ssh-ed25519", "value": "hostkey"}
            return {"guestAttributes": [{"queryValue": {"items": [key]}}] * HOSTS[self._kind()]}
        serve = self._nodes if match[1] == "nodes" else self._requests
        return serve(method, match[2], query, body)

    def _nodes(self, method, name, query, body):
        if method == "GET" and not name:
            for trigger in [trigger for trigger in self._triggers if trigger[0]()][:1]:
                self._triggers.remove(trigger)
                trigger[1]()
            other = {"name": f"{PLACE}/nodes/other-tpu", "state": "PREEMPTED", "apiVersion": "V2"}
            return {"nodes": [other, *filter(None, [self.node])]}
        if method == "POST":
            self._accept("create node", body, body["acceleratorType"], taken=self.node)
            if self.failures:
                return self._operation(error=self.failures.pop(0))
            self.add_node(body["acceleratorType"], query["nodeId"], labels=body["labels"])
            return self._operation(response={"name": self.node["name"]})
        if not self.node or self.node["name"] != f"{PLACE}/nodes/{name}":
            raise RefusalError(404, f"Resource '{name}' was not found")
        if method == "GET":
            return self.node
        if method == "PATCH":
            self.node["metadata"] = body["metadata"]
            return self._operation(response={"name": self.node["name"]})
        self.changes.append("delete node")
        self.suspend("USER") if "queuedResource" in self.node else self.remove_node()
        return self._operation(response={})

    def _requests(self, method, name, query, body):
        if method == "GET" and not name:
            if self.request and self._ahead:
                self._enter(self._ahead.pop(0))
            return {"queuedResources": [self.request]} if self.request else {}
        if method == "POST":
            kind = body["tpu"]["nodeSpec"][0]["node"]["acceleratorType"]
            self._accept("create request", body, kind, taken=self.request)
            self.add_request(body, query["queuedResourceId"])
            return self._operation(response={"name": self.request["name"]})
        if not self.request or self.request["name"] != f"{PLACE}/queuedResources/{name}":
            raise RefusalError(404, f"Resource '{name}' was not found")
        if method == "GET":
            return self.request
        allowed = ["ACCEPTED", "WAITING_FOR_RESOURCES", "SUSPENDED", "FAILED"]
        if (state := self.request["state"]["state"]) not in allowed + ["ACTIVE"] * ("force" in query):
            message = f"DeleteQueuedResource is not supported when state is {state}"
            return self._operation(error={"code": 9, "message": message})
        self.changes.append("delete request")
        self.remove_node()
        self.request = None
        return self._operation(response={})

    def _enter(self, state):
        (spec,) = self.request["tpu"]["nodeSpec"]
        if state == "ACTIVE" and self.failures:
            self.request["state"] = {"state": "FAILED", "failedData": {"error": self.failures.pop(0)}}
            return
        self.request["state"]["state"] = state
        if state == "ACTIVE":
            fields = {"labels": spec["node"].get("labels", {}), "queuedResource": self.request["name"]}
            self.add_node(spec["node"]["acceleratorType"], spec["nodeId"], **fields)

    def _accept(self, change, body, kind, taken):
        if taken:
            raise RefusalError(409, f"Resource '{taken['name']}' already exists")
        if kind not in HOSTS:
            raise RefusalError(
                400, f"Cloud TPU received an invalid argument. Unknown accelerator type {kind}."
            )
        self.changes.append(change)
        self.bodies.append(body)

    def _kind(self):
        if not self.node:
            raise RefusalError(404, "The node was not found")
        return self.node["acceleratorType"]

    def _operation(self, **result):
        name = f"operation-{len(self._operations)}"
        self._operations[name] = {"name": f"{PLACE}/operations/{name}", "done": True, **result}
        return {"name": f"{PLACE}/operations/{name}", "done": False}


class Handler(http.server.BaseHTTPRequestHandler):
    """Also gcloud's proxy and metadata server, so that a request for any other host ends here, as a stray."""

    def serve(self):
        cloud, url = self.server.cloud, urllib.parse.urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        try:
            with cloud.lock:
                query = dict(urllib.parse.parse_qsl(url.query))
                status, answer = 200, cloud.answer(self.command, url.path, query, body)
        except RefusalError as refusal:
            status, answer = refusal.args[0], {"error": {"code": refusal.args[0], "message": refusal.args[1]}}
        content = json.dumps(answer).encode()
        self.send_response(status)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)

    do_GET = do_POST = do_PATCH = do_DELETE = do_CONNECT = serve

    def log_message(self, *_):
        pass
