"""Runs a grid of experiments, from blueprints to scores, skipping whatever is finished."""

import contextlib
import dataclasses
import json
import logging
import os
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import filelock

from tatagen.blueprints.files import KINDS
from tatagen.errors import InputError, TatagenError
from tatagen.experiment.gin_macros import format_macros
from tatagen.experiment.measuring import prepare_metrics
from tatagen.experiment.models import check_models
from tatagen.files import (
    PathLike,
    check_writable,
    is_remote,
    required_data_folder,
    write_atomically,
)
from tatagen.metrics import Metric, MetricModels
from tatagen.metrics.measuring import check_needs, signature_of
from tatagen.metrics.scores import Scores, score_with
from tatagen.preprocess.importing import import_blueprints
from tatagen.storage.folders import clear_drafts
from tatagen.study.data import StudyData, digest
from tatagen.study.folder import (
    LISTS_FOLDER,
    StudyCell,
    listed_cells,
    write_study,
)
from tatagen.study.grid import Job, load_study
from tatagen.study.records import read_json, run_once
from tatagen.study.steps import Steps
from tatagen.study.subcommand import run_command
from tatagen.tables import Prediction, format_predictions

_log = logging.getLogger(__name__)
# A run whose study was killed saves before it ends, and holds its folder until then.
_SECONDS_FOR_A_SAVE = 120
Grammar = Callable[[Path], Iterable[Prediction]]
"""Gives the table grammar's text for each table in a file."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class StudyResult:
    """The finished cells in the grid's order, and for each of the others, by name, why it failed."""

    cells: list[StudyCell]
    failures: dict[str, str]


class StudyRunner:
    """A grid with its data and its folder. Nothing is written before `run`."""

    def __init__(
        self,
        gin_files: Sequence[PathLike],
        overrides: Mapping[str, Any] | None,
        out: PathLike,
        data: PathLike | None,
        search_paths: Sequence[PathLike],
    ) -> None:
        self.settings, self.jobs = load_study(gin_files, overrides, search_paths)
        data = required_data_folder(data)
        check_writable(f"{out}/{LISTS_FOLDER}/{self.settings.study_name}.json")
        self.out = Path(out).expanduser().absolute()
        source = data if is_remote(data) else str(Path(data).expanduser())
        self.data = StudyData(source, self.out, train_on_dev=self.settings.train_on_dev)
        # One flag, since T5X keeps only the last.
        paths = ",".join(os.fspath(path) for path in search_paths)
        self.search_flags = [f"--gin_search_paths={paths}"] if paths else []
        self._failed: dict[tuple[PathLike, ...], TatagenError] = {}

    def run(self, blueprints: Sequence[PathLike], grammar: Grammar) -> StudyResult:
        """Imports these files of QA blueprints, and then finishes every cell that it can."""
        settings, name = self.settings, self.settings.study_name
        models = MetricModels(stata=settings.stata_model)
        metrics = prepare_metrics(settings.metrics, paper=settings.paper_metrics, models=models)
        result = StudyResult(cells=[], failures={})
        with _held(self.out / LISTS_FOLDER / f".{name}.lock", 0):
            listed = listed_cells(self.out, name)
            for file in blueprints:
                import_blueprints(file, data=self.data.source)
            check_models(model for job in self.jobs for model in self.steps(job).models())
            wanted = {job.point.name: self.steps(job).predictions for job in self.jobs}
            kept = {cell.name: cell for cell in listed if wanted.get(cell.name) == cell.predictions}
            if len(kept) < len(listed):
                _log.warning(
                    "%d finished cells are not in this grid, and leave its list. Their files stay, and their "
                    "own grid lists them again. To keep both, set another STUDY_NAME.",
                    len(listed) - len(kept),
                )
            for number, job in enumerate(self.jobs, 1):
                _log.info("Cell %d of %d: %s", number, len(self.jobs), job.point.name)
                try:
                    result.cells.append(self._finish(job, metrics, grammar))
                except TatagenError as error:
                    result.failures[job.point.name] = str(error)
                    _log.warning("%s: %s", job.point.name, error)
                else:
                    # So that a rerun which is stopped early loses none.
                    later = (kept[one.point.name] for one in self.jobs[number:] if one.point.name in kept)
                    write_study(self.out, name, [*result.cells, *later])
            write_study(self.out, name, result.cells)
        return result

    def steps(self, job: Job) -> Steps:
        """A cell's places, which follow from the blueprints that are stored at this moment."""
        return Steps(job, self.data, self.out)

    def preparation(self, kind: str) -> list[list[str]]:
        """The commands that make the missing QA blueprints, if the study names a profile for that."""
        if kind not in KINDS or not (profile := self.settings.blueprint_profile):
            return []
        lacking = self.data.lacks_blueprints(kind)
        stages = [("build", split) for split in self.data.lacks_blueprints("english") if split in lacking]
        stages += [("translate", split) for split in lacking if kind == "translated"]
        flags = ["--data", self.data.source, f"--gin_file={profile}", *self.search_flags]
        return [["blueprints", action, "--split", split, *flags] for action, split in stages]

    def _finish(self, job: Job, metrics: Mapping[str, Metric], grammar: Grammar) -> StudyCell:
        point, seconds = job.point, {}
        self.data.check(point)
        check_needs(metrics, self.data.tested_rows(point))
        for command in self.preparation(point.kind):
            self._once(command)
        steps, tables = self.steps(job), self.data.tables_file(point)
        # Predictions outlive their run, which may have been deleted for its size.
        if not steps.predictions.exists():
            (steps.outputs / "decoded.json").unlink(missing_ok=True)
            if not steps.run.exists():
                steps.trained.unlink(missing_ok=True)
        if job.experiment and (steps.trained.exists() or not steps.predictions.exists()):
            seconds["train"] = run_once(steps.trained, steps.run_macros, lambda: self._train(steps))
        seconds["decode"] = run_once(
            steps.outputs / "decoded.json", steps.decoding, lambda: self._decode(steps, tables, grammar)
        )
        key = digest([signature_of(metrics), digest(steps.predictions.read_bytes())])
        scores = steps.outputs / f"scores-{key}.json"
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
            scores=read_json(scores, Scores),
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

    def _decode(self, steps: Steps, tables: Path, grammar: Grammar) -> None:
        clear_drafts(steps.outputs)
        if steps.job.experiment is None:
            write_atomically(steps.predictions, format_predictions(grammar(tables)))
            return
        write_atomically(config := steps.outputs / "decoding.gin", format_macros(steps.decoding))
        self._once(
            ["infer", steps.run, f"--gin_file={config}", "--tables", tables, "--out", steps.predictions]
        )

    def _once(self, arguments: Sequence[PathLike]) -> None:
        """Runs a command, unless it has already failed for an earlier cell."""
        if (key := tuple(arguments)) not in self._failed:
            try:
                return run_command(arguments)
            except TatagenError as error:
                self._failed[key] = error
        raise self._failed[key]


@contextlib.contextmanager
def _held(path: Path, seconds: float) -> Iterator[None]:
    path.parent.mkdir(parents=True, exist_ok=True)
    try:
        lock = filelock.FileLock(path, timeout=seconds).acquire()
    except filelock.Timeout as error:
        raise InputError(f"Another process is at work in {path.parent}. Stop it, or wait.") from error
    with lock:
        yield
