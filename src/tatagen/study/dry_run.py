"""What a study would do, as comments in a shell script that runs the same grid under T5X."""

import json
import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.inference.decoding import DECODING_MACROS
from tatagen.preprocess.released import read_any_blueprints
from tatagen.study.cells import preparation
from tatagen.study.data import FolderTraining
from tatagen.study.folder import listed_cells
from tatagen.study.jobs import Job, RunPlan, Sweep
from tatagen.study.run_plans import MIXTURES, decoding_of
from tatagen.study.runner import StudyRunner
from tatagen.study.steps import INITIAL, RunSteps, Steps


def format_plan(runner: StudyRunner, blueprints: Sequence[PathLike], hardware: str, root: str) -> str:
    """A study's dry run, whose commands import these blueprints and write under `root`."""
    script, t5x = _blueprint_commands(runner, blueprints), _T5xCommands(runner, hardware, root)
    for stage in runner.stages:
        script += [
            line for job in ([stage] if isinstance(stage, Job) else stage.trials) for line in t5x.of(job)
        ]
        for job in stage.tests if isinstance(stage, Sweep) else ():
            script.append(f"# If dev chooses {' '.join(job.point.name.split())}: {t5x.of(job)[-1]}")
    lines = [f"# {' '.join(line.split())}" for line in _states(runner)]
    trainings = (run.training for job in runner.jobs for run in job.lineage)
    if any(isinstance(x, FolderTraining) and x.folder(runner.out) != Path(x.data.source) for x in trainings):
        lines.append("# Some cells train on a folder that the study makes, so run it before these commands.")
    if runner.settings.test_tables:
        lines.append("# These commands decode whole splits, whatever TEST_TABLES is.")
    heading = f"# The study {runner.settings.study_name} has {runner.size} cells."
    return "\n".join([heading, *lines, "", "# The same grid under T5X:", *dict.fromkeys(script), ""])


def _states(runner: StudyRunner) -> Iterator[str]:
    """What is left to do for each cell."""
    listed = runner.still_wanted(listed_cells(runner.out, runner.settings.study_name))
    runs: set[str | None] = set()

    def state(job: Job, otherwise: str = "") -> str:
        try:
            job.check()
        except InputError as error:
            return f"{job.point.name}: cannot run: {error}"
        steps = Steps(job, runner.out)
        trains = steps.run and not steps.run.is_trained and steps.run.name not in runs
        runs.add(steps.run.name if steps.run else None)
        found = "finished" if steps.predictions.exists() else "train and decode" if trains else "decode"
        return f"{job.point.name}: {otherwise or found}"

    for stage in runner.stages:
        if isinstance(stage, Job):
            yield state(stage)
            continue
        yield from map(state, stage.trials)
        chosen = [job for job in stage.tests if job.point.name in listed]
        if chosen and all(job.point.name in listed for job in stage.trials):
            yield from map(state, stage.tests_of(chosen[0].point.variant_name))
        else:
            pending = f"decode, with the values that have the best {stage.metric} on dev"
            yield from (state(job, pending) for job in stage.tests_of(""))


def _blueprint_commands(runner: StudyRunner, files: Sequence[PathLike]) -> list[str]:
    imported = {read_any_blueprints(file).kind for file in files}
    source = runner.planner.data.source if files else None
    commands = [["blueprints", "import", os.fspath(file), "--data", str(source)] for file in files]
    for run in (run for job in runner.jobs for run in job.lineage):
        for command in preparation(run, runner.settings.blueprint_profile, runner.search_flags):
            is_imported = run.kind in imported or (command[1] == "build" and "english" in imported)
            commands += [] if is_imported and source in command else [command]
    return [shlex.join(["tatagen", *command]) for command in commands]


class _T5xCommands:
    def __init__(self, runner: StudyRunner, hardware: str, root: str) -> None:
        self._runner, self._hardware, self._root = runner, hardware, root

    def of(self, job: Job) -> list[str]:
        """A cell's training commands, and then its inference. T5X cannot select, so `tatagen infer` does."""
        steps, tables = Steps(job, self._runner.out), job.tables
        if not (steps.run and job.run and job.experiment):
            return []
        runs = (RunSteps(plan, steps.out) for plan in job.lineage)
        commands = [self._command("python -m t5x.train", "finetune", run, {}) for run in runs]
        macros = decoding_of(job.point.variant) | {
            "SPLIT": tables.split,
            "INFER_OUTPUT_DIR": f"{self._root}/t5x/outputs/{steps.run.name}/{steps.outputs.name}",
        }
        training, tested = job.run.training, (tables.source, tables.languages)
        if isinstance(training, FolderTraining) and tested != (training.data.source, training.languages):
            macros |= {
                "MIXTURE_OR_TASK_NAME": MIXTURES[job.point.kind][2],
                "DATA_LANGUAGES": ",".join(tables.languages),
                "TATAGEN_DATA": tables.source,
                "MIXED_DATA": None,
                "INPUT_FORM": _input_form(job.run),
            }
        if job.experiment.decoding.for_kind(job.experiment.blueprint_kind).selects:
            return [*commands, self._command("tatagen infer", None, steps.run, macros)]
        return [*commands, self._command("python -m t5x.infer", "infer", steps.run, macros)]

    def _command(self, program: str, run_file: str | None, run: RunSteps, more: Mapping[str, Any]) -> str:
        plan = run.plan
        macros = {
            **{name: x for name, x in plan.overrides.items() if more or name not in DECODING_MACROS},
            "TATAGEN_DATA": plan.training.folder(run.out),
            "MODEL_DIR": f"{self._root}/t5x/{run.name}",
        }
        if run.start:
            macros |= {INITIAL: f"{self._root}/t5x/{run.start.name}", "INPUT_FORM": _input_form(plan)}
        own = [f"t5x_configs/{run_file}.gin", f"t5x_configs/hardware/{self._hardware}.gin"]
        flags = [f"--gin_file={name}" for name in (*own * bool(run_file), *plan.files)]
        flags += [f"--gin.{name}={_literal(value)}" for name, value in {**macros, **more}.items()]
        return f"{program} {shlex.join([*flags, *self._runner.search_flags])}"


def _input_form(run: RunPlan) -> str | None:
    """The form that the built-in engine would settle on, where a command's own data would not show it."""
    if run.experiment.data.input_form or not run.training.sources:
        return run.experiment.data.input_form
    is_tata = all(one.is_tata for one in run.training.sources)
    return "tata" if is_tata and not (run.start and _input_form(run.start) == "headed") else "headed"


def _literal(value: Any) -> str:
    """A value in gin's syntax. Text takes double quotes, which a shell's single ones leave alone."""
    return json.dumps(str(value), ensure_ascii=False) if isinstance(value, str | Path) else repr(value)
