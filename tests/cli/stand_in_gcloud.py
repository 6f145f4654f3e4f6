"""Stands in for `gcloud compute tpus tpu-vm`. Two workers are folders under $CLOUD, and ssh is a local shell.

It takes only flags that gcloud's reference lists. Files in $CLOUD steer it: `state` has the node's state
for each call, the last one staying, and each line of `faults` spoils the next call that contains it.
"""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

CLOUD = Path(os.environ["CLOUD"])
HOMES = [CLOUD / "workers" / str(worker) for worker in range(2)]
FLAGS = {
    "list": {"format"},
    "create": {"accelerator-type", "version", "labels", "spot", "reserved", "service-account"},
    "delete": set(),
    "scp": {"worker", "recurse", "scp-flag", "internal-ip"},
    "ssh": {"worker", "command", "output-directory", "ssh-flag", "internal-ip"},
}


def takes_fault(call):
    faults = (CLOUD / "faults").read_text().splitlines()
    fault = next((line for line in faults if line in call), None)
    if fault:
        faults.remove(fault)
        (CLOUD / "faults").write_text("\n".join(faults))
    return fault


def ssh(flags, times):
    for home in HOMES * times:
        with Path(flags["output-directory"], f"{home.name}.log").open("w") as log:
            print("Warning: Permanently added a host key.", file=log, flush=True)
            shell = ["bash", "-c", flags["command"]]
            environment = {**os.environ, "HOME": str(home), "WORKER": home.name}
            if status := subprocess.run(shell, cwd=home, env=environment, stdout=log, stderr=log).returncode:
                sys.exit(status)


def main(arguments):
    assert arguments[:3] == ["compute", "tpus", "tpu-vm"]
    verb, names = arguments[3], [word for word in arguments[4:] if not word.startswith("--")]
    flags = dict(word[2:].partition("=")[::2] for word in arguments if word.startswith("--"))
    assert {"zone", "quiet"} <= set(flags) <= FLAGS[verb] | {"zone", "project", "quiet"}
    with (CLOUD / "calls").open("a") as calls:
        print(json.dumps(arguments[3:]), file=calls)
    fault = takes_fault(" ".join(arguments))
    state, _, later = (CLOUD / "state").read_text().strip().partition(" ")
    if later:
        (CLOUD / "state").write_text(later)

    if verb == "list":
        labels = dict(pair.split("=") for pair in (CLOUD / "labels").read_text().split())
        node = {"name": "projects/p/locations/z/nodes/pod", "state": state, "labels": labels}
        other = {"name": "projects/p/locations/z/nodes/other-pod", "state": "PREEMPTED"}
        print(json.dumps([other, {**node, "networkEndpoints": [{}] * len(HOMES)}] if state else [other]))
    elif verb == "create":
        if fault or flags["accelerator-type"] == "v0-1":
            sys.exit("There is no more capacity in the zone." if fault else "Unknown accelerator type.")
        assert (names, state) == (["pod"], "")
        for home in HOMES:
            home.mkdir(parents=True)
        (CLOUD / "labels").write_text(flags["labels"])
        (CLOUD / "state").write_text("READY")
    elif verb == "delete":
        assert names == ["pod"]
        shutil.rmtree(CLOUD / "workers", ignore_errors=True)
        (CLOUD / "state").write_text("")
    elif state != "READY" or flags["worker"] != "all":
        sys.exit(f"The TPU is {state}.")
    elif verb == "scp":
        assert names[1] == "pod:"
        for home in HOMES:
            shutil.copytree(names[0], home / Path(names[0]).name, dirs_exist_ok=True)
    else:
        # Like gcloud, this sends the command again when a connection drops, whether or not it arrived.
        ssh(flags, times=2 if fault else 1)
    if fault:
        sys.exit(255)


main(sys.argv[1:])
