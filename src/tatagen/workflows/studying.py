"""Runs a grid of experiments, from blueprints to scores, skipping whatever is finished."""

import contextlib
import dataclasses
import json
import logging
import os
import shlex
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import filelock

from tatagen.blueprints.files import KINDS
from tatagen.errors import InputError, TatagenError, require
from tatagen.experiment.gin_macros import format_macros
from tatagen.experiment.measuring import prepare_metrics
from tatagen.experiment.models import check_models
from tatagen.experiment.stata import RELEASED_STATA
from tatagen.files import (
    PathLike,
    check_writable,
    is_remote,
    remove_drafts,
    required_data_folder,
    write_atomically,
)
from tatagen.metrics import Metric, MetricModels
from tatagen.metrics.measuring import check_needs, signature_of
from tatagen.metrics.scores import score_with
from tatagen.preprocess.importing import import_blueprints
from tatagen.preprocess.released import read_any_blueprints
from tatagen.study.data import StudyData, digest
from tatagen.study.folder import (
    LISTS_FOLDER,
    StudyCell,
    listed_cells,
    scores_from_json,
    write_study,
)
from tatagen.study.grid import Job, Study, load_study
from tatagen.study.records import read_json, run_once
from tatagen.study.steps import Steps
from tatagen.study.subcommand import run_command
from tatagen.tables import format_predictions
from tatagen.workflows.describing import describe

_log = logging.getLogger(__name__)
# A run whose study was killed saves before it ends, and holds its folder until then.
_SECONDS_FOR_A_SAVE = 120


@dataclasses.dataclass(frozen=True, kw_only=True)
class StudyResult:
    """The finished cells in the grid's order, and for each of the others, by name, why it failed."""

    cells: list[StudyCell]
    failures: dict[str, str]


def study(
    gin_files: Sequence[PathLike],
    overrides: Mapping[str, Any] | None = None,
    *,
    out: PathLike,
    data: PathLike | None = None,
    blueprints: Sequence[PathLike] = (),
    gin_search_paths: Sequence[PathLike] = (),
) -> StudyResult:
    """Trains, decodes and scores each cell of a grid. The same call resumes it, and retries what failed.

    Args:
        gin_files: The grid, such as `gin/studies/small.gin`. Later files win.
        overrides: Macros of the grid that win over the files, such as `{"SEEDS": [0]}`.
        out: The study's folder, which several studies may share.
        data: A local folder of TaTA's files. By default, `TATAGEN_DATA`.
        blueprints: Files of QA blueprints to import first, so that they need not be built.
        gin_search_paths: Where to look for gin files, after the working folder and before the package.

    Raises:
        InputError: The grid or the data cannot be used, or another process is running this study.
    """
    settings, jobs, source, folder = _open(gin_files, overrides, out, data, gin_search_paths)
    models = MetricModels(stata=settings.stata_model)
    runner = _Runner(settings, source, folder, gin_search_paths)
    metrics = prepare_metrics(settings.metrics, paper=settings.paper_metrics, models=models)
    result = StudyResult(cells=[], failures={})
    with _held(folder / LISTS_FOLDER / f".{settings.study_name}.lock", 0):
        listed = listed_cells(folder, settings.study_name)
        for file in blueprints:
            import_blueprints(file, data=source.source)
        wanted = {job.point.name: Steps(job, source, folder).predictions for job in jobs}
        check_models(
            name
            for job in jobs
            if not wanted[job.point.name].exists()
            for name in _models(Steps(job, source, folder))
        )
        kept = {cell.name: cell for cell in listed if wanted.get(cell.name) == cell.predictions}
        if len(kept) < len(listed):
            _log.warning(
                "%d finished cells are not in this grid, and leave its list. Their files stay, and their own "
                "grid lists them again. To keep both, set another STUDY_NAME.",
                len(listed) - len(kept),
            )
        for number, job in enumerate(jobs, 1):
            _log.info("Cell %d of %d: %s", number, len(jobs), job.point.name)
            try:
                result.cells.append(runner.finish(job, metrics))
            except TatagenError as error:
                result.failures[job.point.name] = str(error)
                _log.warning("%s: %s", job.point.name, error)
            else:
                # So that a rerun which is stopped early loses none.
                later = (kept[one.point.name] for one in jobs[number:] if one.point.name in kept)
                write_study(folder, settings.study_name, [*result.cells, *later])
        write_study(folder, settings.study_name, result.cells)
    return result


def plan_study(
    gin_files: Sequence[PathLike],
    overrides: Mapping[str, Any] | None = None,
    *,
    out: PathLike,
    data: PathLike | None = None,
    blueprints: Sequence[PathLike] = (),
    gin_search_paths: Sequence[PathLike] = (),
    hardware: str = "tpu",
) -> str:
    """What `study` would do, as comments in a shell script that runs the same grid under T5X.

    Nothing is written, and `out` may be remote. `hardware` names a file in `t5x_configs/hardware/`.
    """
    require(hardware in ("tpu", "gpu", "cpu"), "hardware", hardware, "tpu, gpu or cpu")
    settings, jobs, source, folder = _open(
        gin_files, overrides, "study" if is_remote(out) else out, data, gin_search_paths
    )
    root = os.fspath(out).rstrip("/") if is_remote(out) else str(folder)
    imported = {read_any_blueprints(file).kind for file in blueprints}
    lines, commands, runs, t5x = [], [], set(), []
    commands += [["blueprints", "import", os.fspath(file), "--data", source.source] for file in blueprints]
    for job in jobs:
        steps = Steps(job, source, folder)
        is_trained = steps.trained.exists() and steps.run.exists()
        trains = job.experiment is not None and not is_trained and steps.run not in runs
        t5x += steps.t5x_commands(hardware, root, _search_flags(gin_search_paths))[steps.run in runs :]
        runs.add(steps.run)
        state = "finished" if steps.predictions.exists() else "train and decode" if trains else "decode"
        try:
            source.check(job.point)
        except InputError as error:
            state = f"cannot run: {error}"
        lines.append(f"# {job.point.name}: {' '.join(state.split())}")
        if job.point.kind not in imported:
            needed = _preparation(settings, source, job.point.kind, gin_search_paths)
            commands += [one for one in needed if one[1] != "build" or "english" not in imported]
    script = [*(shlex.join(["tatagen", *command]) for command in commands), *t5x]
    if any(source.training_path(job.point) != Path(source.source) for job in jobs):
        lines.append("# Some cells train on a folder that the study makes, so run it before these commands.")
    heading = f"# The study {settings.study_name} has {len(jobs)} cells."
    return "\n".join([heading, *lines, "", "# The same grid under T5X:", *dict.fromkeys(script), ""])


def _open(
    gin_files: Sequence[PathLike],
    overrides: Mapping[str, Any] | None,
    out: PathLike,
    data: PathLike | None,
    search_paths: Sequence[PathLike],
) -> tuple[Study, list[Job], StudyData, Path]:
    settings, jobs = load_study(gin_files, overrides, search_paths)
    data = required_data_folder(data)
    check_writable(f"{out}/{LISTS_FOLDER}/{settings.study_name}.json")
    folder = Path(out).expanduser().absolute()
    source = data if is_remote(data) else str(Path(data).expanduser())
    return settings, jobs, StudyData(source, folder, train_on_dev=settings.train_on_dev), folder


def _models(steps: Steps) -> Iterator[str | None]:
    """Those that an unfinished cell will load."""
    if experiment := steps.job.experiment:
        if not steps.run.exists():
            yield experiment.weights.initial_checkpoint_path
        if experiment.decoding.selects and experiment.decoding.selector == "stata":
            yield experiment.decoding.selector_path or RELEASED_STATA


def _search_flags(paths: Sequence[PathLike]) -> list[str]:
    """One flag, since T5X keeps only the last."""
    return [f"--gin_search_paths={','.join(os.fspath(path) for path in paths)}"] if paths else []


def _preparation(
    settings: Study, source: StudyData, kind: str, search_paths: Sequence[PathLike]
) -> list[list[str]]:
    """The commands that make the QA blueprints which are missing, if the study names a profile for that."""
    if kind not in KINDS or not settings.blueprint_profile:
        return []
    lacking = source.lacks_blueprints(kind)
    stages = [("build", split) for split in source.lacks_blueprints("english") if split in lacking]
    stages += [("translate", split) for split in lacking if kind == "translated"]
    flags = [
        "--data",
        source.source,
        f"--gin_file={settings.blueprint_profile}",
        *_search_flags(search_paths),
    ]
    return [["blueprints", action, "--split", split, *flags] for action, split in stages]


@dataclasses.dataclass
class _Runner:
    settings: Study
    data: StudyData
    out: Path
    search_paths: Sequence[PathLike]
    failed: dict[tuple[PathLike, ...], TatagenError] = dataclasses.field(default_factory=dict)

    def finish(self, job: Job, metrics: Mapping[str, Metric]) -> StudyCell:
        point, seconds = job.point, {}
        self.data.check(point)
        check_needs(metrics, self.data.tested_rows(point))
        for command in _preparation(self.settings, self.data, point.kind, self.search_paths):
            self._once(command)
        steps, tables = Steps(job, self.data, self.out), self.data.tables_file(point)
        # Predictions outlive their run, which may have been deleted for its size.
        if not steps.predictions.exists():
            (steps.outputs / "decoded.json").unlink(missing_ok=True)
            if not steps.run.exists():
                steps.trained.unlink(missing_ok=True)
        if job.experiment and (steps.trained.exists() or not steps.predictions.exists()):
            seconds["train"] = run_once(steps.trained, steps.run_macros, lambda: self._train(steps))
        seconds["decode"] = run_once(
            steps.outputs / "decoded.json", steps.decoding, lambda: self._decode(steps, tables)
        )
        scores = (
            steps.outputs
            / f"scores-{digest([signature_of(metrics), digest(steps.predictions.read_bytes())])}.json"
        )
        if not scores.exists():
            found = score_with(metrics, steps.predictions, [tables], None)
            write_atomically(scores, json.dumps(found.to_json(), indent=1) + "\n")
        return StudyCell(
            **vars(point),
            macros=steps.macros,
            run=steps.run if job.experiment else None,
            predictions=steps.predictions,
            tables=(tables,),
            training_blueprints=self.data.copy_blueprints(point, "train"),
            gold_blueprints=self.data.copy_blueprints(point, "validation"),
            scores=read_json(scores, scores_from_json),
            paper_metrics=self.settings.paper_metrics,
            stata_model=self.settings.stata_model,
            seconds=seconds,
        )

    def _train(self, steps: Steps) -> None:
        config = self.out / "configs" / f"{steps.run_name}.gin"
        write_atomically(config, format_macros(steps.run_macros))
        if steps.run.exists():
            with _held(steps.run / ".lock", _SECONDS_FOR_A_SAVE):
                pass
        data = self.data.training_folder(steps.job.point)
        self._once(["train", f"--gin_file={config}", f"--data={data}", f"--gin.MODEL_DIR={str(steps.run)!r}"])

    def _decode(self, steps: Steps, tables: Path) -> None:
        remove_drafts(steps.outputs)
        if steps.job.experiment is None:
            predictions = (one.to_prediction() for one in describe(tables, sentences=1))
            write_atomically(steps.predictions, format_predictions(predictions))
            return
        write_atomically(config := steps.outputs / "decoding.gin", format_macros(steps.decoding))
        self._once(
            ["infer", steps.run, f"--gin_file={config}", "--tables", tables, "--out", steps.predictions]
        )

    def _once(self, arguments: Sequence[PathLike]) -> None:
        """A command that has failed is not tried again for the next cell that needs it."""
        if (key := tuple(arguments)) not in self.failed:
            try:
                return run_command(arguments)
            except TatagenError as error:
                self.failed[key] = error
        raise self.failed[key]


@contextlib.contextmanager
def _held(path: Path, seconds: float) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(path, timeout=seconds).acquire()
    except filelock.Timeout as error:
        raise InputError(f"Another process is at work in {path.parent}. Stop it, or wait.") from error
    with lock:
        yield
