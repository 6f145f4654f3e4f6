"""A job's life on a TPU, through the real gcloud. The workers' Python is a stand-in."""

import ast
import os
import signal
import subprocess
import time

import pytest
from cloud.stand_ins import AWKWARD, UNTIL_GO
from cloud.tpu_api import NO_CAPACITY

from tatagen.cloud import supervisor
from tatagen.errors import InputError, StoppedError, TatagenError
from tatagen.files import local_cache_folder

POD = ("--accelerator-type=v4-16", "--python=python3", "--gin_file=t5x_configs/finetune.gin")
HOST = ("--accelerator-type=v5litepod-8", "--python=python3")
MADE_AND_DELETED = ["create node", "delete node"]


def binding(arguments, name):
    (value,) = (word.split("=", 2)[2] for word in arguments if word.startswith(f"--gin_bindings={name}="))
    return value


def has_stopped(cloud):
    locks = cloud.folder.glob("workers/*/*/tatagen-state/lock")
    return [subprocess.run(["flock", "-n", lock, "true"]).returncode for lock in locks] == [0, 0]


def send(number):
    return lambda: os.kill(os.getpid(), number)


def test_every_worker_is_set_up_checked_and_started_once_with_the_users_values(cloud, launch):
    cloud.networks = 2
    cloud.add_node(health="UNHEALTHY_MAINTENANCE")
    cloud.when(lambda: True, lambda: None)
    cloud.when(lambda: True, lambda: None)
    cloud.when(lambda: True, lambda: cloud.node.pop("health"))
    cloud["set up.sh"] = 'echo "setup $WORKER" >>"$CLOUD/events"'
    cloud["train.sh"] = 'printf %s "$NOTE" >"$CLOUD/note"; cat tatagen-gin/base.gin wheel >"$CLOUD/seen"'
    cloud["my $run.gin"], cloud["base.gin"], cloud["wheel"] = "include 'base.gin'", "EPOCHS = 1\n", "copied"
    cloud["drop-train"] = ""
    launch(
        *("--setup=set up.sh", "--copy=wheel", f"--env=NOTE={AWKWARD}"),
        *("--gin_file=t5x_configs/finetune.gin", "--gin_file=my $run.gin"),
        *("--gin.EPOCHS=2", "--gin.SPLIT='test'", "--gin.train.model=@mine.model()", "--gin.A=%B"),
        model_dir=f"gs://bucket/{AWKWARD}",
    )
    assert cloud.phases() == ["setup"] * 2 + ["doctor"] * 2 + ["train"] * 2
    arguments = cloud.arguments("train-0")
    assert arguments == cloud.arguments("train-1")
    assert arguments[:6] == [
        *("-m", "t5x.train", "--gin_search_paths=tatagen-gin,.,/packaged configs", "--multiprocess_gpu"),
        *("--gin_file=t5x_configs/finetune.gin", "--gin_file=my $run.gin"),
    ]
    assert ast.literal_eval(binding(arguments, "MODEL_DIR")) == f"gs://bucket/{AWKWARD}"
    written = [binding(arguments, name) for name in ("EPOCHS", "SPLIT", "train.model", "A")]
    assert written == ["2", "'test'", "@mine.model()", "%B"]
    assert (cloud["note"], cloud["seen"]) == (AWKWARD, "EPOCHS = 1\ncopied")
    assert [name for name in ("ran", "drop-train") if (cloud.folder / name).exists()] == []
    assert (cloud.changes, list(cloud.folder.glob("workers/*/*/tatagen-state/release"))) == ([], [])


def test_a_tpu_that_it_made_is_replaced_after_pre_emption_and_deleted_at_the_end(cloud, launch):
    def pre_empt():
        cloud.pre_empt()
        cloud.failures, cloud["go"] = [{"code": 8, "message": "Quota limit has been exceeded."}], ""

    cloud.failures, cloud["train.sh"] = [NO_CAPACITY], UNTIL_GO
    cloud.when(lambda: cloud.phases().count("train") == 2, pre_empt)
    launch(
        *("--accelerator-type=v4-16", "--runtime-version=mine", "--spot", "--image=registry/image:$1"),
        *("--create-flag=--service-account=a b", "--gin_file=t5x_configs/finetune.gin"),
    )
    assert cloud.changes == ["create node", *MADE_AND_DELETED] * 2
    assert cloud.phases() == ["doctor", "doctor", "train", "train"] * 2
    assert cloud.arguments("docker-pull") == ["pull", "registry/image:$1"]
    assert {"--privileged", "--net=host", "registry/image:$1"} < set(cloud.arguments("docker-run"))
    asked = [cloud.bodies[-1][field] for field in ("runtimeVersion", "schedulingConfig", "serviceAccount")]
    assert (asked[0], asked[1]["spot"], asked[2]["email"]) == ("mine", True, "a b")


@pytest.mark.parametrize("labels", [{}, {"tatagen-run": "another"}])
def test_a_tpu_that_it_did_not_make_is_never_deleted(cloud, launch, labels):
    cloud.add_node(state="PREEMPTED", labels=labels)
    with pytest.raises(TatagenError, match="only if it was made for this run"):
        launch(*POD)
    assert cloud.changes == []


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda cloud: cloud.remove_node(), "deleted from outside"),
        (lambda cloud: cloud.node.update(state="STOPPED"), "is stopped"),
    ],
)
def test_a_tpu_that_its_user_deletes_or_stops_stays_so(cloud, launch, act, message):
    cloud.when(lambda: cloud.node and "metadata" in cloud.node, lambda: act(cloud))
    with pytest.raises(TatagenError, match=message):
        launch(*HOST)
    assert cloud.changes == ["create node"]


def test_nothing_is_trained_if_doctor_fails_on_any_worker_and_its_log_is_saved(cloud, launch):
    cloud["doctor.sh"] = 'test "$WORKER" = 0 || { printf "line %s\\n" {1..99} "t5x not installed"; exit 1; }'
    with pytest.raises(
        TatagenError, match=r"(?s)doctor failed on 1 of 2 .* Worker 1 .*:\nline 41\n.*t5x not"
    ):
        launch(*POD, model_dir="gs://bucket/ill")
    assert ("train" in cloud.phases(), cloud.changes) == (False, MADE_AND_DELETED)
    logs = (path.read_text() for path in (local_cache_folder() / "launches").glob("*-doctor.log"))
    assert [len(log.splitlines()) for log in logs] == [100]


def test_a_doctor_that_hangs_does_not_keep_the_tpu(cloud, launch, monkeypatch):
    monkeypatch.setattr(supervisor, "DOCTOR_MINUTES", 0)
    cloud["doctor.sh"] = UNTIL_GO
    with pytest.raises(TatagenError, match="doctor has not finished"):
        launch(*HOST)
    assert cloud.changes == MADE_AND_DELETED


@pytest.mark.parametrize(("flags", "changes"), [((), MADE_AND_DELETED), (["--keep"], ["create node"])])
def test_a_new_tpu_that_cannot_be_reached_is_soon_deleted(cloud, launch, monkeypatch, flags, changes):
    monkeypatch.setattr(supervisor, "FIRST_CONTACT_MINUTES", 0)
    cloud["locked-out"] = ""
    with pytest.raises(TatagenError, match=r"(?s)cannot be reached.*Permission denied.*passphrase"):
        launch(*POD, "--wait-minutes=120", *flags)
    assert cloud.changes == changes


@pytest.mark.parametrize(
    ("number", "error"),
    [(signal.SIGINT, KeyboardInterrupt), (signal.SIGTERM, StoppedError), (signal.SIGHUP, StoppedError)],
)
def test_a_launcher_that_is_stopped_before_training_deletes_its_tpu(cloud, launch, number, error):
    cloud.when(lambda: cloud.node, send(number))
    with pytest.raises(error):
        launch(*HOST)
    assert cloud.changes == MADE_AND_DELETED


@pytest.mark.parametrize(
    ("ending", "message", "starts"),
    [("echo NaN loss; exit 3", "status 3, after:\nNaN loss", 1), ("kill -KILL 0", "cut short 2 times", 2)],
)
def test_a_crash_ends_the_job_and_a_reboot_restarts_it_and_no_worker_is_left_waiting(
    cloud, launch, ending, message, starts
):
    cloud.add_node()
    cloud["train.sh"] = f'if test "$WORKER" = 1; then {ending}; else sleep 60; fi'
    with pytest.raises(TatagenError, match=message):
        launch("--python=python3", "--max-restarts=1")
    assert cloud["events"].count("train 1") == starts
    assert has_stopped(cloud)


def test_training_outlives_the_launcher_and_the_same_command_takes_it_up(cloud, launch, caplog):
    cloud["train.sh"] = UNTIL_GO
    cloud.when(lambda: "train" in cloud.phases(), send(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        launch(*HOST)
    assert "left as they are" in caplog.text
    with pytest.raises(InputError, match="other settings"):
        launch(*HOST, "--gin.EPOCHS=9")
    cloud["locked-out"] = ""
    with pytest.raises(TatagenError, match="cannot be reached"):
        launch(*HOST, "--wait-minutes=0.0001")
    assert cloud.changes == ["create node"]
    (cloud.folder / "locked-out").unlink()
    cloud.when(lambda: "Following it" in caplog.text, lambda: (cloud.folder / "go").touch())
    launch(*HOST)
    assert (cloud.phases(), cloud.changes) == (["doctor", "train"], MADE_AND_DELETED)


def test_the_workers_delete_their_tpu_when_training_has_ended_and_no_launcher_comes(cloud, launch):
    # Once the launcher has gone, each of the worker's one-minute sleeps is made to seem years long.
    (cloud.folder / "bin" / "sleep").rename(cloud.folder / "bin" / "real-sleep")
    cloud.add_tool(
        "sleep",
        """
        if test "$1" != 0.05 && test -e "$CLOUD/gone"; then
          touch -c -d @0 tatagen-state/release; printf . >>"$CLOUD/gone"
        fi
        exec real-sleep 0.05
        """,
    )
    cloud["train.sh"] = UNTIL_GO
    cloud.when(lambda: "train" in cloud.phases(), send(signal.SIGINT))
    with pytest.raises(KeyboardInterrupt):
        launch(*HOST)
    cloud["gone"] = ""
    wait_until(lambda: len(cloud["gone"]) > 2)
    assert cloud.changes == ["create node"]
    cloud["go"] = ""
    wait_until(lambda: cloud.changes == MADE_AND_DELETED)


def wait_until(condition):
    for _ in range(3000):
        if condition():
            return
        time.sleep(0.02)
    raise AssertionError("It never happened.")


def test_what_waiting_would_not_cure_fails_at_once(cloud, launch):
    with pytest.raises(InputError, match="There is no TPU tpu in us-east5-a"):
        launch()
    with pytest.raises(TatagenError, match=r"(?s)could not be made.*Unknown accelerator type"):
        launch(*HOST, "--accelerator-type=v4-3")
    with pytest.raises(InputError, match="gs://typo, which does not exist"):
        launch(*HOST, model_dir="gs://typo/run")
    with pytest.raises(InputError, match="needs T5X, which a new TPU does not have"):
        launch("--accelerator-type=v4-16", "--data=gs://bucket/tata")
    (cloud.folder / "bin" / "gcloud").unlink()
    with pytest.raises(InputError, match="gcloud is not on PATH"):
        launch()
    assert cloud.changes == []
