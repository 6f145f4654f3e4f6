"""Queued resources, through the real gcloud."""

import os
import signal

import pytest
from cloud.stand_ins import UNTIL_GO
from cloud.tpu_api import NO_CAPACITY, PLACE

from tatagen.errors import TatagenError

QUEUED = ("--accelerator-type=v6e-4", "--queued", "--python=python3")
ASKED_AND_DELETED = ["create request", "delete request"]


def interrupt():
    os.kill(os.getpid(), signal.SIGINT)


def state(cloud):
    return cloud.request and cloud.request["state"]["state"]


def test_a_spot_request_is_made_again_when_it_is_suspended_or_finds_no_capacity(cloud, launch):
    def suspend():
        cloud.suspend("SERVICE")
        cloud.failures, cloud["go"] = [NO_CAPACITY], ""

    cloud["train.sh"] = UNTIL_GO
    cloud.when(lambda: "train" in cloud.phases(), suspend)
    launch(*QUEUED, "--spot", "--queue-hours=2")
    assert (cloud.changes, cloud.node) == (ASKED_AND_DELETED * 3, None)
    assert cloud.phases() == ["doctor", "train"] * 2
    body = cloud.bodies[-1]
    assert (body["spot"], body["queueingPolicy"]) == ({}, {"validUntilDuration": "7200s"})
    assert body["tpu"]["nodeSpec"][0]["node"]["runtimeVersion"] == "v2-alpha-tpuv6e"


def test_a_request_that_fails_is_deleted_and_its_cause_shown(cloud, launch):
    cloud.failures = [{"code": 5, "message": "The reservation was not found."}]
    with pytest.raises(TatagenError, match="request for tpu failed: The reservation was not found"):
        launch(*QUEUED, "--reserved")
    assert cloud.changes == ASKED_AND_DELETED
    assert cloud.bodies[0]["reservationName"] == f"{PLACE}/reservations/-"


def test_a_request_that_is_not_granted_in_time_is_withdrawn(cloud, launch):
    cloud.queue = ["WAITING_FOR_RESOURCES"]
    with pytest.raises(TatagenError, match="not granted within"):
        launch(*QUEUED, "--queue-hours=1e-9")
    assert cloud.changes == ASKED_AND_DELETED


def test_a_request_whose_node_the_user_deletes_is_cleared_and_not_made_again(cloud, launch):
    cloud.when(lambda: cloud.node, lambda: cloud.suspend("USER"))
    with pytest.raises(TatagenError, match="deleted from outside"):
        launch(*QUEUED)
    assert cloud.changes == ASKED_AND_DELETED


def test_ctrl_c_withdraws_a_request_as_soon_as_it_can_be(cloud, launch):
    cloud.queue = ["PROVISIONING"] * 4 + ["ACTIVE"]
    cloud.when(lambda: state(cloud) == "PROVISIONING", interrupt)
    with pytest.raises(KeyboardInterrupt):
        launch(*QUEUED)
    assert (cloud.changes, cloud.node) == (ASKED_AND_DELETED, None)


def test_a_kept_request_holds_its_place_and_is_taken_up_even_without_the_flag(cloud, launch, caplog):
    cloud.queue = ["WAITING_FOR_RESOURCES"]
    cloud.when(lambda: state(cloud) == "WAITING_FOR_RESOURCES", interrupt)
    with pytest.raises(KeyboardInterrupt):
        launch(*QUEUED, "--keep")
    assert "gcloud compute tpus queued-resources delete tpu --force" in caplog.text
    cloud.move_request(*["WAITING_FOR_RESOURCES"] * 3, "ACTIVE")
    launch("--accelerator-type=v6e-4", "--python=python3")
    assert (cloud.changes, cloud.phases()) == (ASKED_AND_DELETED, ["doctor", "train"])


def test_the_users_own_request_is_waited_for_and_never_deleted(cloud, launch):
    spec = {"nodeId": "tpu", "node": {"acceleratorType": "v5p-16"}}
    cloud.add_request({"tpu": {"nodeSpec": [spec]}}, name="mine")
    launch("--python=python3")
    assert (cloud.changes, state(cloud)) == ([], "ACTIVE")
    assert cloud.arguments("train-1")[:2] == ["-m", "t5x.train"]
