"""What a study would do, as comments in a shell script that runs the same grid under T5X."""

import json
import os
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.inference.decoding import DECODING_MACROS
from tatagen.preprocess.released import read_any_blueprints
from tatagen.study.grid import MIXTURES
from tatagen.study.runner import StudyRunner
from tatagen.study.steps import Steps


def format_plan(runner: StudyRunner, blueprints: Sequence[PathLike], hardware: str, root: str) -> str:
    """A study's dry run, whose commands import these blueprints and write under `root`."""
    source, jobs = runner.data, runner.jobs
    imported = {read_any_blueprints(file).kind for file in blueprints}
    lines, commands, runs, t5x = [], [], set(), []
    commands += [["blueprints", "import", os.fspath(file), "--data", source.source] for file in blueprints]
    for job in jobs:
        steps = runner.steps(job)
        is_trained = steps.trained.exists() and steps.run.exists()
        trains = job.experiment is not None and not is_trained and steps.run not in runs
        t5x += _t5x_commands(steps, hardware, root, runner.search_flags)[steps.run in runs :]
        runs.add(steps.run)
        state = "finished" if steps.predictions.exists() else "train and decode" if trains else "decode"
        try:
            source.check(job.point)
        except InputError as error:
            state = f"cannot run: {error}"
        lines.append(f"# {job.point.name}: {' '.join(state.split())}")
        if job.point.kind not in imported:
            needed = runner.preparation(job.point.kind)
            commands += [one for one in needed if one[1] != "build" or "english" not in imported]
    script = [*(shlex.join(["tatagen", *command]) for command in commands), *t5x]
    if any(source.training_path(job.point) != Path(source.source) for job in jobs):
        lines.append("# Some cells train on a folder that the study makes, so run it before these commands.")
    heading = f"# The study {runner.settings.study_name} has {len(jobs)} cells."
    return "\n".join([heading, *lines, "", "# The same grid under T5X:", *dict.fromkeys(script), ""])


def _t5x_commands(steps: Steps, hardware: str, root: str, search_flags: Sequence[str]) -> list[str]:
    """A cell's training and inference commands. T5X cannot select, so the built-in engine does that."""
    job, point = steps.job, steps.job.point
    if job.experiment is None:
        return []
    folder = f"{root}/t5x/{steps.run_name}"
    outputs = f"{root}/t5x/outputs/{steps.run_name}/{steps.outputs.name}"
    overrides = {**job.overrides, "TATAGEN_DATA": steps.data.training_path(point), "MODEL_DIR": folder}
    tested = {
        "SPLIT": "validation" if point.test_set == "validation" else "test",
        "INFER_OUTPUT_DIR": outputs,
    }
    if point.test_set == "ru":
        tested |= {
            "MIXTURE_OR_TASK_NAME": f"{MIXTURES[point.kind][2]}_ru",
            "TATAGEN_DATA": steps.data.source,
        }

    def command(start: str, run_file: str | None, macros: dict[str, Any]) -> str:
        own = [f"t5x_configs/{run_file}.gin", f"t5x_configs/hardware/{hardware}.gin"] if run_file else []
        flags = [f"--gin_file={name}" for name in (*own, *job.files)]
        flags += [f"--gin.{name}={_literal(x)}" for name, x in macros.items()]
        return f"{start} {shlex.join([*flags, *search_flags])}"

    training = {name: value for name, value in overrides.items() if name not in DECODING_MACROS}
    commands = [command("python -m t5x.train", "finetune", training)]
    if not job.experiment.decoding.selects:
        return [*commands, command("python -m t5x.infer", "infer", overrides | tested)]
    return [*commands, command("tatagen infer", None, overrides | tested)]


def _literal(value: Any) -> str:
    """A value in gin's syntax. Text takes double quotes, which a shell's single ones leave alone."""
    return json.dumps(str(value), ensure_ascii=False) if isinstance(value, str | Path) else repr(value)
