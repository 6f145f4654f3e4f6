import dataclasses
import json
import subprocess
import sys

from support import ONE_LAYER, ROOT

ABSENT = ("tensorflow", "seqio", "sentencepiece", "gin", "huggingface_hub", "safetensors", "torch", "babel")
PROGRAM = f"""
import runpy, sys
sys.modules.update(dict.fromkeys({ABSENT}))
runpy.run_path("train_tatagen.py", run_name="__main__")
"""


def test_the_training_benchmark_runs_from_tokens_with_the_jax_libraries_alone(tmp_path):
    job = {
        "format_version": 1,
        "model": "",
        "architecture": dataclasses.asdict(ONE_LAYER),
        "tables": [[[5, 6, 1], [[7, 1], [8, 9, 1]]]],
        "steps": 3,
    }
    (path := tmp_path / "job.json").write_text(json.dumps(job))
    command = [sys.executable, "-c", PROGRAM, path, "--random-weights", "--set", "dtype=bfloat16"]
    done = subprocess.run(command, cwd=ROOT / "benchmarks" / "speed", capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    timing = json.loads(done.stdout)
    assert (timing["items"], timing["dtype"]) == (6, "bfloat16")
