"""The Slurm example, against stand-ins for Slurm and Python."""

import ast
import os
import subprocess

from cloud.stand_ins import AWKWARD

from support import ROOT


def run_example(*arguments):
    slurm = {"SLURM_JOB_ID": "123456", "SLURM_JOB_NODELIST": "node-[a-b]", "SLURM_JOB_NUM_NODES": "2"}
    environment = {
        **os.environ,
        **slurm,
        "SLURM_NTASKS": "2",
        "SLURM_CPUS_PER_TASK": "6",
        "PYTHON": "python3",
    }
    return subprocess.run(
        ["bash", ROOT / "examples" / "slurm_t5x.sh", *arguments], env=environment
    ).returncode


def test_each_task_has_its_index_its_cpus_and_one_coordinator(machine):
    machine["train.sh"] = 'echo "$CPUS $TATAGEN_MT5_FROM" >>"$CLOUD/given"'
    assert run_example(AWKWARD, "--gin.EPOCHS=2") == 0
    assert (machine.phases(), machine["given"]) == (["doctor", "doctor", "train", "train"], "6 hub\n" * 2)
    for task in (0, 1):
        arguments = machine.arguments(f"train-{task}")
        assert arguments[2:5] == [
            "--multiprocess_gpu",
            "--coordinator_address=node-a:23456",
            "--process_count=2",
        ]
        assert ast.literal_eval(arguments[-3].removeprefix("--gin.MODEL_DIR=")) == AWKWARD
        assert arguments[-2:] == ["--gin.EPOCHS=2", f"--process_index={task}"]


def test_nothing_is_trained_if_doctor_fails(machine):
    machine["doctor.sh"] = "exit 1"
    assert (run_example("runs/xl"), machine.phases()) == (1, ["doctor"])
