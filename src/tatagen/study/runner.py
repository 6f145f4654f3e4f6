"""Runs a grid of experiments in order, and keeps the list of its finished cells."""

import contextlib
import dataclasses
import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from tatagen.errors import InputError, TatagenError
from tatagen.experiment.measuring import prepare_metrics
from tatagen.experiment.models import check_models
from tatagen.files import PathLike, check_writable
from tatagen.metrics import MetricModels
from tatagen.preprocess.importing import import_blueprints
from tatagen.study.cells import CellWorker, Untrained
from tatagen.study.choices import SweepChoice, choose
from tatagen.study.folder import LISTS_FOLDER, StudyCell, listed_cells, write_study
from tatagen.study.grid import spread_out
from tatagen.study.jobs import Job, Sweep
from tatagen.study.records import held
from tatagen.study.run_plans import RunPlanner
from tatagen.study.setups import load_study
from tatagen.study.steps import Steps

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, kw_only=True)
class StudyResult:
    """What a study did.

    Attributes:
        cells: The finished cells, in the grid's order.
        failures: For each of the others, by name, why it failed.
        choices: What each sweep chose on the dev tables.
    """

    cells: list[StudyCell]
    failures: dict[str, str]
    choices: list[SweepChoice] = dataclasses.field(default_factory=list)


class StudyRunner:
    """A grid with its data and its folder. Nothing is written before `run`.

    Attributes:
        stages: The grid's cells and sweeps, in order.
        jobs: Every cell that may be run, with those that a sweep may not choose.
        size: How many cells are run.
    """

    def __init__(
        self,
        gin_files: Sequence[PathLike],
        overrides: Mapping[str, Any] | None,
        out: PathLike,
        data: PathLike | None,
        search_paths: Sequence[PathLike],
    ) -> None:
        self.settings, setups = load_study(gin_files, overrides, search_paths)
        check_writable(f"{out}/{LISTS_FOLDER}/{self.settings.study_name}.json")
        self.out = Path(out).expanduser().absolute()
        self.planner = RunPlanner(self.settings, setups, data, search_paths)
        self.stages = spread_out(self.settings, setups, self.planner, self.out)
        self._sweeps = [one for one in self.stages if isinstance(one, Sweep)]
        self.jobs = [
            job
            for one in self.stages
            for job in ([one] if isinstance(one, Job) else [*one.trials, *one.tests])
        ]
        self.size = len(self.jobs) - sum(len(one.tests) - len(one.tests_of("")) for one in self._sweeps)
        # One flag, since T5X keeps only the last.
        paths = ",".join(os.fspath(path) for path in search_paths)
        self.search_flags = [f"--gin_search_paths={paths}"] if paths else []

    def run(self, blueprints: Sequence[PathLike], untrained: Untrained) -> StudyResult:
        """Imports these files of QA blueprints, and then finishes every cell that it can."""
        settings, name = self.settings, self.settings.study_name
        metrics = prepare_metrics(
            [*settings.metrics, *(one.metric for one in self._sweeps)],
            paper=settings.paper_metrics,
            models=MetricModels(stata=settings.stata_model),
        )
        for sweep in self._sweeps:
            if not any(map(metrics[sweep.metric].covers, sweep.trials[0].tables.rows)):
                raise InputError(
                    f"{sweep.name} chooses by {sweep.metric}, which can score none of its dev tables. "
                    "Set CHOOSE_BY, or the set-up's choose_by, to another metric, such as 'chrf'."
                )
        with held(self.out / LISTS_FOLDER / f".{name}.lock", 0):
            listed = listed_cells(self.out, name)
            for file in blueprints:
                import_blueprints(file, data=self.planner.data.source)
            check_models(model for job in self.jobs for model in Steps(job, self.out).models())
            kept = self.still_wanted(listed)
            if len(kept) < len(listed):
                _log.warning(
                    "%d finished cells are not in this grid, and leave its list. Their files stay, and their "
                    "own grid lists them again. To keep both, set another STUDY_NAME.%s",
                    len(listed) - len(kept),
                    " CHOOSE_BY = None tests every value of a sweep." * bool(self._sweeps),
                )
            work = _Work(self, CellWorker(settings, self.out, self.search_flags, metrics, untrained), kept)
            for stage in self.stages:
                work.do(stage)
            return work.result()

    def still_wanted(self, listed: Sequence[StudyCell]) -> dict[str, StudyCell]:
        """Those of a study's listed cells that this grid has, by name."""
        wanted = {job.point.name: Steps(job, self.out).predictions for job in self.jobs}
        if_chosen = {job.point.name for one in self._sweeps for job in one.tests}
        return {
            cell.name: cell
            for cell in listed
            if wanted.get(cell.name) == cell.predictions and (cell.chosen_by or cell.name not in if_chosen)
        }


class _Work:
    """One pass through a grid. The list keeps the cells still to come, so an early stop loses none."""

    def __init__(self, grid: StudyRunner, worker: CellWorker, listed: dict[str, StudyCell]) -> None:
        self._grid, self._worker, self._cells = grid, worker, listed
        self._failures: dict[str, str] = {}
        self._choices: list[SweepChoice] = []
        self._begun = 0
        for job in grid.jobs:  # What cannot run is known before anything is trained.
            with self._failing(job):
                job.check()

    def do(self, stage: Job | Sweep) -> None:
        if isinstance(stage, Job):
            self._finish(stage)
            return
        for job in stage.trials:
            self._finish(job)
        names = [job.point.name for job in stage.trials]
        failed = next((name for name in names if name in self._failures), None)
        variant = None if failed else self._choose(stage, names)
        for job in (job for job in stage.tests if job.point.variant_name != variant):
            self._cells.pop(job.point.name, None)
            self._failures.pop(job.point.name, None)
        for job in stage.tests_of(variant or ""):
            if failed:
                self._begun += 1
                self._failures[job.point.name] = f"Nothing is chosen until {failed} has finished."
            else:
                self._finish(job, stage.metric)

    def result(self) -> StudyResult:
        return StudyResult(cells=self._list(), failures=self._failures, choices=self._choices)

    def _choose(self, sweep: Sweep, trials: Sequence[str]) -> str:
        choice, variant = choose(sweep.name, sweep.metric, [self._cells[name] for name in trials])
        _log.info("%s: %s has the best %s on the dev tables.", sweep.name, choice.chosen, sweep.metric)
        self._choices.append(choice)
        for name in (name for name in trials if self._cells[name].variant_name == variant):
            self._cells[name] = dataclasses.replace(self._cells[name], chosen_by=sweep.metric)
        return variant

    def _finish(self, job: Job, chosen_by: str | None = None) -> None:
        self._begun += 1
        if (name := job.point.name) not in self._failures:
            _log.info("Cell %d of %d: %s", self._begun, self._grid.size, name)
            with self._failing(job):
                self._cells[name] = dataclasses.replace(self._worker.finish(job), chosen_by=chosen_by)
                self._list()

    @contextlib.contextmanager
    def _failing(self, job: Job) -> Iterator[None]:
        try:
            yield
        except TatagenError as error:
            self._failures[job.point.name] = str(error)
            self._cells.pop(job.point.name, None)
            _log.warning("%s: %s", job.point.name, error)

    def _list(self) -> list[StudyCell]:
        """Writes the finished cells in the grid's order, and gives them."""
        cells = [self._cells[job.point.name] for job in self._grid.jobs if job.point.name in self._cells]
        write_study(self._grid.out, self._grid.settings.study_name, cells)
        return cells
