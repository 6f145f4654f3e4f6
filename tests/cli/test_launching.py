"""The TPU launcher and the Slurm example, against stand-ins for gcloud, Docker, Slurm and Python.

PATH holds only the stand-ins and a few shell tools, so no real gcloud or Docker can be reached.
"""

import ast
import json
import os
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from tatagen.cli import tpu_launch
from tatagen.cli.gin_flags import GinParser
from tatagen.errors import InputError, TatagenError

TOOLS = ("bash", "cat", "dirname", "flock", "mkdir", "rm", "sed", "setsid", "sleep", "tail", "touch", "true")
pytestmark = pytest.mark.skipif(not all(map(shutil.which, TOOLS)), reason="needs Linux's flock and setsid")

MAKE = ("--accelerator-type=v4-16", "--runtime-version=tpu-ubuntu2204-base", "--spot")
AWKWARD = """it's "a" $(touch $CLOUD/ran) `touch $CLOUD/ran`; \\ * é"""
GCLOUD = (sys.executable, "-IS", str(Path(__file__).with_name("stand_in_gcloud.py")))
STAND_INS = {
    "gcloud": f'exec {shlex.join(GCLOUD)} "$@"',
    "python3": f"""
        case "$*" in
        -c*) exec {shlex.quote(sys.executable)} -IS "$@" ;;
        *--config-path) echo '/packaged configs'; exit ;;
        '-m tatagen doctor --require=t5x --require='?pu) phase=doctor ;;
        '-m t5x.train '*) phase=train; printf '%s\\0' "$@" >"$CLOUD/arguments-$WORKER" ;;
        *) exit 64 ;;
        esac
        echo "$phase $WORKER" >>"$CLOUD/events"
        if test -e "$CLOUD/$phase.sh"; then . "$CLOUD/$phase.sh"; fi
    """,
    "sudo": 'exec "$@"',
    "docker": """
        printf '%s\\0' "$@" >"$CLOUD/docker-$1"
        case "$1" in image) exit 1 ;; run) exec bash "${@: -2}" ;; esac
    """,
    "scontrol": "printf 'node-a\\nnode-b\\n'",
    "srun": """
        while [[ $1 == --* ]]; do shift; done
        for task in 0 1; do WORKER=$task SLURM_PROCID=$task "$@" || exit; done
    """,
}


class Cloud:
    def __init__(self, folder):
        self.folder = folder

    def __getitem__(self, name):
        return (self.folder / name).read_text()

    def __setitem__(self, name, text):
        (self.folder / name).write_text(text)

    def add_tpu(self, labels=""):
        self["state"], self["labels"] = "READY", labels
        for worker in "01":
            (self.folder / "workers" / worker).mkdir(parents=True)

    def phases(self):
        return [event.split()[0] for event in self["events"].splitlines()]

    def changes(self):
        verbs = (json.loads(call)[0] for call in self["calls"].splitlines())
        return [verb for verb in verbs if verb in ("create", "delete")]

    def arguments(self, name):
        return self[name].split("\0")[:-1]

    def has_stopped(self):
        locks = self.folder.glob("workers/*/*/tatagen-state/lock")
        return [subprocess.run(["flock", "-n", lock, "true"]).returncode for lock in locks] == [0, 0]


@pytest.fixture
def cloud(tmp_path, monkeypatch):
    tools, cloud = tmp_path / "bin", Cloud(tmp_path)
    tools.mkdir()
    for name in TOOLS:
        (tools / name).symlink_to(shutil.which(name))
    for name, script in STAND_INS.items():
        (tools / name).write_text(f"#!{tools}/bash\n{script}\n")
        (tools / name).chmod(0o755)
    for name in ("state", "labels", "faults", "events", "calls"):
        cloud[name] = ""
    monkeypatch.setenv("PATH", str(tools))
    monkeypatch.setenv("CLOUD", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return cloud


def launch(*arguments, name="pod", model_dir="gs://bucket/run"):
    parser = GinParser()
    tpu_launch.add_arguments(parser)
    usual = ("--zone=z", "--poll-seconds=0.01", "--wait-minutes=1", "--gin_file=gin/models/tiny.gin")
    tpu_launch.run(parser.parse_args([name, *usual, f"--gin.MODEL_DIR={model_dir}", *arguments]))


def binding(arguments, name):
    (value,) = (word.split("=", 2)[2] for word in arguments if word.startswith(f"--gin_bindings={name}="))
    return value


def test_every_worker_is_set_up_checked_and_started_once_with_the_users_values(cloud):
    cloud.add_tpu()
    cloud["state"] = "REPAIRING REPAIRING READY"
    cloud["set up.sh"] = 'echo "setup $WORKER" >>"$CLOUD/events"'
    cloud["train.sh"] = 'printf %s "$NOTE" >"$CLOUD/note"; cat tatagen-gin/base.gin wheel >"$CLOUD/seen"'
    cloud["my $run.gin"], cloud["base.gin"], cloud["wheel"] = "include 'base.gin'", "EPOCHS = 1\n", "copied"
    cloud["faults"] = "scp\nstart train\ncontrol.sh report\ncontrol.sh report"
    launch(
        *("--setup=set up.sh", "--copy=wheel", f"--env=NOTE={AWKWARD}", "--gin_file=my $run.gin"),
        *("--gin.EPOCHS=2", "--gin.SPLIT='test'", "--gin.train.model=@mine.model()", "--gin.A=%B"),
        model_dir=f"gs://bucket/{AWKWARD}",
    )
    assert cloud.phases() == ["setup"] * 2 + ["doctor"] * 2 + ["train"] * 2
    arguments = cloud.arguments("arguments-0")
    assert arguments == cloud.arguments("arguments-1")
    assert arguments[:6] == [
        *("-m", "t5x.train", "--gin_search_paths=tatagen-gin,.,/packaged configs", "--multiprocess_gpu"),
        *("--gin_file=gin/models/tiny.gin", "--gin_file=my $run.gin"),
    ]
    assert ast.literal_eval(binding(arguments, "MODEL_DIR")) == f"gs://bucket/{AWKWARD}"
    written = [binding(arguments, name) for name in ("EPOCHS", "SPLIT", "train.model", "A")]
    assert written == ["2", "'test'", "@mine.model()", "%B"]
    assert (cloud["note"], cloud["seen"]) == (AWKWARD, "EPOCHS = 1\ncopied")
    assert (cloud["faults"], cloud.changes(), (cloud.folder / "ran").exists()) == ("", [], False)


def test_a_tpu_that_it_made_is_replaced_after_pre_emption_and_deleted_at_the_end(cloud):
    cloud["faults"] = "create"
    cloud["train.sh"] = """
        touch "$CLOUD/began-$WORKER"
        if test "$WORKER" = 1 && mkdir "$CLOUD/once"; then
          until test -e "$CLOUD/began-0"; do sleep 0.01; done
          echo create >"$CLOUD/faults"; echo PREEMPTED >"$CLOUD/state"; exit 1
        fi
    """
    launch(*MAKE, "--image=registry/image:$1", "--create-flag=--service-account=a b")
    assert cloud.changes() == ["create", "create", "delete"] * 2
    assert cloud.phases() == ["doctor", "doctor", "train", "train"] * 2
    assert cloud.arguments("docker-pull") == ["pull", "registry/image:$1"]
    assert {"--privileged", "--net=host", "registry/image:$1"} < set(cloud.arguments("docker-run"))
    assert '"--spot", "--service-account=a b"' in cloud["calls"]


@pytest.mark.parametrize("labels", ["", "tatagen-run=another"])
def test_a_tpu_that_it_did_not_make_is_never_deleted(cloud, labels):
    cloud.add_tpu(labels)
    cloud["state"] = "PREEMPTED"
    with pytest.raises(TatagenError, match="only if it was made for this run"):
        launch(*MAKE)
    assert cloud.changes() == []


def test_a_tpu_deleted_from_outside_is_not_made_again(cloud):
    cloud["doctor.sh"] = 'test "$WORKER" = 0 || echo >"$CLOUD/state"'
    with pytest.raises(TatagenError, match="deleted from outside"):
        launch(*MAKE)
    assert cloud.changes() == ["create"]


@pytest.mark.parametrize(("flags", "changes"), [((), ["create", "delete"]), (["--keep"], ["create"])])
def test_nothing_is_trained_if_doctor_fails_on_any_worker(cloud, flags, changes):
    cloud["doctor.sh"] = 'test "$WORKER" = 0 || { echo "problem  t5x  not installed"; exit 1; }'
    with pytest.raises(TatagenError, match=r"(?s)doctor failed on 1 of 2 .* Worker 1 .*t5x  not installed"):
        launch(*MAKE, *flags)
    assert ("train" in cloud.phases(), cloud.changes()) == (False, changes)


@pytest.mark.parametrize(
    ("ending", "message", "starts"),
    [("echo NaN loss; exit 3", "status 3, after:\nNaN loss", 1), ("kill -KILL 0", "cut short 2 times", 2)],
)
def test_a_crash_ends_the_job_and_a_reboot_restarts_it_and_no_worker_is_left_waiting(
    cloud, ending, message, starts
):
    cloud.add_tpu()
    cloud["train.sh"] = f'if test "$WORKER" = 1; then {ending}; else sleep 60; fi'
    with pytest.raises(TatagenError, match=message):
        launch("--max-restarts=1")
    assert cloud["events"].count("train 1") == starts
    assert cloud.has_stopped()


def test_the_job_outlives_the_launcher_and_the_same_command_takes_it_up(cloud, caplog):
    # Training lasts until a second launcher has asked for a report and then asked again.
    cloud["train.sh"] = """
        if test "$WORKER" = 1; then printf 'control.sh report\\n%.0s' {1..500} >"$CLOUD/faults"; fi
        for _ in {1..1200}; do
          test -e "$CLOUD/go" && test -n "$(sed -n /report/p "$CLOUD/calls" | sed -n 2p)" && exit
          sleep 0.05
        done
    """
    with pytest.raises(TatagenError, match="Gave up"):
        launch(*MAKE, "--wait-minutes=0.001")
    assert ("left as they are" in caplog.text, cloud.changes()) == (True, ["create"])
    cloud["faults"] = ""
    with pytest.raises(InputError, match="other settings"):
        launch(*MAKE, "--gin.EPOCHS=9")
    cloud["calls"], cloud["go"] = "", ""
    launch(*MAKE)
    assert (cloud.phases(), cloud.changes()) == (["doctor", "doctor", "train", "train"], ["delete"])


def test_a_dry_run_prints_commands_that_a_shell_reads_back_and_runs_none(cloud, cli):
    experiment = ("--gin_file=gin/models/tiny.gin", "--gin.MODEL_DIR=gs://bucket/run")
    output = cli("tpu", "launch", "pod", "--zone=z", f"--project={AWKWARD}", *MAKE, *experiment, "--dry-run")[
        1
    ]
    commands = [shlex.split(line) for line in output.splitlines() if line.startswith("gcloud")]
    assert [command[4] for command in commands] == ["list", "create", "scp", "ssh", "ssh", "ssh", "delete"]
    assert all(f"--project={AWKWARD}" in command for command in commands)
    assert ("python3 -m t5x.train" in output, cloud["calls"]) == (True, "")


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((), {"model_dir": "runs/local"}, "a folder in a bucket"),
        ((), {"name": "me@pod; ls"}, "The TPU's name"),
        (["--gin_file=gin/models/typo.gin"], {}, "no gin file"),
        (["--setup=missing.sh"], {}, "missing.sh"),
        (["--copy=missing"], {}, "no such file"),
        (["--env=A B=1"], {}, "--env name"),
        (["--spot"], {}, "both --accelerator-type and --runtime-version"),
        ([*MAKE, "--create-flag=--labels=a=b"], {}, "not set labels"),
        (["--poll-seconds=0"], {}, "more than 0"),
    ],
)
def test_bad_input_is_refused_before_gcloud_is_called(cloud, arguments, options, message):
    with pytest.raises(InputError, match=message):
        launch(*arguments, **options)
    assert cloud["calls"] == ""


def test_what_waiting_would_not_cure_fails_at_once(cloud):
    with pytest.raises(InputError, match="There is no TPU pod in z"):
        launch()
    with pytest.raises(TatagenError, match=r"(?s)could not be made.*Unknown accelerator type"):
        launch(*MAKE, "--accelerator-type=v0-1")
    (cloud.folder / "bin" / "gcloud").unlink()
    with pytest.raises(InputError, match="gcloud is not on PATH"):
        launch()


def run_slurm_example(*arguments):
    slurm = {"SLURM_JOB_ID": "123456", "SLURM_JOB_NODELIST": "node-[a-b]", "SLURM_JOB_NUM_NODES": "2"}
    environment = {**os.environ, **slurm, "SLURM_NTASKS": "2", "PYTHON": "python3"}
    script = Path(__file__).parents[2] / "examples" / "slurm_t5x.sh"
    return subprocess.run(["bash", script, *arguments], env=environment).returncode


def test_the_slurm_example_gives_each_task_its_index_and_one_coordinator(cloud):
    assert run_slurm_example(AWKWARD, "--gin.EPOCHS=2") == 0
    assert cloud.phases() == ["doctor", "doctor", "train", "train"]
    for task in (0, 1):
        arguments = cloud.arguments(f"arguments-{task}")
        assert arguments[2:5] == [
            "--multiprocess_gpu",
            "--coordinator_address=node-a:23456",
            "--process_count=2",
        ]
        assert ast.literal_eval(arguments[-3].removeprefix("--gin.MODEL_DIR=")) == AWKWARD
        assert arguments[-2:] == ["--gin.EPOCHS=2", f"--process_index={task}"]


def test_the_slurm_example_stops_if_doctor_fails(cloud):
    cloud["doctor.sh"] = "exit 1"
    assert (run_slurm_example("runs/xl"), cloud.phases()) == (1, ["doctor"])
