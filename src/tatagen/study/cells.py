"""Finishes one cell of a study: its blueprints, its run, its predictions and its scores."""

import json
import logging
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path

from tatagen.blueprints.files import KINDS
from tatagen.errors import TatagenError
from tatagen.experiment.gin_macros import format_macros
from tatagen.files import PathLike, write_atomically
from tatagen.metrics import Metric
from tatagen.metrics.measuring import check_needs, signature_of
from tatagen.metrics.scores import Scores, score_with
from tatagen.storage.folders import clear_drafts
from tatagen.study.cell_tables import CellTables
from tatagen.study.folder import StudyCell
from tatagen.study.jobs import Job, RunPlan
from tatagen.study.own_task import OwnTask
from tatagen.study.records import digest, held, read_json, run_once
from tatagen.study.setups import Study
from tatagen.study.steps import INITIAL, RunSteps, Steps
from tatagen.study.subcommand import run_command
from tatagen.tables import Prediction, format_predictions

_log = logging.getLogger(__name__)
# A run whose study was killed saves before it ends, and holds its folder until then.
_SECONDS_FOR_A_SAVE = 120
Untrained = Callable[[Job], Iterable[Prediction]]
"""Gives the texts of a cell that has no run: the grammar's, or a large model's."""


def preparation(run: RunPlan, profile: str | None, search_flags: Sequence[str]) -> list[list[str]]:
    """The commands that make a run's missing QA blueprints, if the study names a profile for that."""
    commands = []
    for data in run.training.sources if run.kind in KINDS and profile else ():
        lacking = data.lacks_blueprints(run.kind)
        stages = [("build", split) for split in data.lacks_blueprints("english") if split in lacking]
        stages += [("translate", split) for split in lacking if run.kind == "translated"]
        flags = ["--data", data.source, f"--gin_file={profile}", *search_flags]
        commands += [["blueprints", action, "--split", split, *flags] for action, split in stages]
    return commands


class CellWorker:
    """Does whichever of a cell's steps are not recorded as done."""

    def __init__(
        self,
        study: Study,
        out: Path,
        search_flags: Sequence[str],
        metrics: Mapping[str, Metric],
        untrained: Untrained,
    ) -> None:
        self._study, self._out, self._search_flags = study, out, search_flags
        self._metrics, self._untrained = metrics, untrained
        self._failed: dict[tuple[PathLike, ...], TatagenError] = {}
        self._covering: dict[CellTables, Mapping[str, Metric]] = {}

    def metrics_for(self, tables: CellTables) -> Mapping[str, Metric]:
        """The study's metrics, less any that can score none of these tables."""
        if tables not in self._covering:
            kept = {name: one for name, one in self._metrics.items() if any(map(one.covers, tables.rows))}
            check_needs(kept or self._metrics, tables.rows)
            if left_out := [name for name in self._metrics if name not in kept]:
                _log.warning(
                    "Left out %s, which can score none of the %s tables of %s in %s.",
                    *(", ".join(left_out), tables.split, tables.source, ", ".join(tables.languages)),
                )
            self._covering[tables] = kept
        return self._covering[tables]

    def finish(self, job: Job) -> StudyCell:
        job.check()
        metrics, seconds = self.metrics_for(job.tables), {}
        for plan in job.lineage:
            for command in preparation(plan, self._study.blueprint_profile, self._search_flags):
                self._once(command)
        steps, examples = Steps(job, self._out), job.tables.examples
        # Predictions outlive their run, which may have been deleted for its size.
        if not steps.predictions.exists():
            (steps.outputs / "decoded.json").unlink(missing_ok=True)
        if (run := steps.run) and (run.record.exists() or not steps.predictions.exists()):
            seconds["train"] = self._trained(run, needs_weights=not steps.predictions.exists())
        seconds["decode"] = run_once(
            steps.outputs / "decoded.json", steps.decoding, lambda: self._decode(steps)
        )
        key = digest([signature_of(metrics, examples), digest(steps.predictions.read_bytes())])
        scores = steps.outputs / f"scores-{key}.json"
        if not scores.exists():
            found = score_with(metrics, steps.predictions, examples, None)
            write_atomically(scores, json.dumps(found.to_json(), indent=1) + "\n")
        return StudyCell(
            **vars(job.point),
            macros=steps.macros,
            run=run.folder if run else None,
            predictions=steps.predictions,
            tables=(job.tables.path,),
            training_blueprints=self._blueprints(job, "train"),
            gold_blueprints=self._blueprints(job, "validation"),
            scores=read_json(scores, Scores),
            paper_metrics=self._study.paper_metrics,
            stata_model=self._study.stata_model,
            seconds=seconds,
        )

    def _blueprints(self, job: Job, split: str) -> Path | None:
        """A copy of the QA blueprints that a run learnt, if it learnt from the data that it is tested on."""
        for data in job.run.training.sources if job.run else ():
            if data.source == job.tables.source:
                return data.copy_blueprints(self._out, job.point.kind, split)
        return None

    def _trained(self, run: RunSteps, *, needs_weights: bool) -> float:
        """Trains a run unless it has finished, after any that it starts from, and gives its seconds."""
        if needs_weights and not run.is_trained:
            run.record.unlink(missing_ok=True)
            if run.start:
                self._trained(run.start, needs_weights=True)
        return run_once(
            run.record, run.macros | ({INITIAL: None} if run.start else {}), lambda: self._train(run)
        )

    def _train(self, run: RunSteps) -> None:
        config = self._out / "configs" / f"{run.name}.gin"
        start = {INITIAL: str(run.start.folder)} if run.start else {}
        write_atomically(config, format_macros(run.macros | start))
        if run.folder.exists():
            with held(run.folder / ".lock", _SECONDS_FOR_A_SAVE):
                pass
        run.plan.training.write(self._out)
        flags = [*self._data_flags(run), f"--gin.MODEL_DIR={str(run.folder)!r}"]
        self._once(["train", f"--gin_file={config}", *flags])

    def _decode(self, steps: Steps) -> None:
        clear_drafts(steps.outputs)
        run, tables = steps.run, steps.job.tables
        if run is None:
            write_atomically(steps.predictions, format_predictions(self._untrained(steps.job)))
            return
        write_atomically(config := steps.outputs / "decoding.gin", format_macros(steps.decoding))
        flags: list[PathLike] = ["--tables", tables.path]
        if isinstance(run.plan.training, OwnTask):
            # The task makes the inputs, and a file of plans that holds only ids chooses among them.
            ids = (Prediction(id=row.id, text="") for row in tables.rows)
            write_atomically(chosen := steps.outputs / "ids.jsonl", format_predictions(ids))
            flags = [f"--split={tables.split}", *self._data_flags(run), "--plans", chosen]
        self._once(["infer", run.folder, f"--gin_file={config}", *flags, "--out", steps.predictions])

    def _data_flags(self, run: RunSteps) -> list[str]:
        folder = run.plan.training.folder(self._out)
        return [] if folder is None else [f"--data={folder}"]

    def _once(self, arguments: Sequence[PathLike]) -> None:
        """Runs a command, unless it has already failed for an earlier cell."""
        if (key := tuple(arguments)) not in self._failed:
            try:
                return run_command(arguments)
            except TatagenError as error:
                self._failed[key] = error
        raise self._failed[key]
