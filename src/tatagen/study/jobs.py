"""The parts of a study's grid: the runs to train, the cells to finish, and the sweeps that choose on dev."""

import dataclasses
from collections.abc import Mapping, Sequence
from typing import Any

from tatagen.experiment.config import Experiment
from tatagen.llm.large_model import LargeModel
from tatagen.llm.shots import Shots
from tatagen.study.cell_tables import CellTables
from tatagen.study.data import FolderTraining
from tatagen.study.folder import GridPoint, SetupKind
from tatagen.study.own_task import OwnTask


@dataclasses.dataclass(frozen=True, kw_only=True)
class RunPlan:
    """A run to train.

    Attributes:
        kind: Its set-up's.
        files: The gin files of its experiment.
        overrides: The macros that win over them, without any value of a sweep that only decoding reads.
        experiment: What those two make.
        training: What it learns from.
        start: The run whose weights it starts from, if not the pretrained model's.
    """

    kind: SetupKind
    files: tuple[str, ...]
    overrides: Mapping[str, Any]
    experiment: Experiment
    training: FolderTraining | OwnTask
    start: "RunPlan | None"

    @property
    def lineage(self) -> list["RunPlan"]:
        """The runs that lead to this one, in order, and then itself."""
        return [*(self.start.lineage if self.start else ()), self]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Job:
    """A cell to finish. Its experiment is its run's, with its own decoding. The untrained have neither.

    The grammar, and an `llm` that words its plans, write one sentence unless they are to write
    `in_paragraphs`. An `llm` with `shots` is a baseline.
    """

    point: GridPoint
    tables: CellTables
    run: RunPlan | None = None
    experiment: Experiment | None = None
    in_paragraphs: bool = False
    llm: LargeModel | None = None
    shots: Shots | None = None

    @property
    def lineage(self) -> list[RunPlan]:
        return self.run.lineage if self.run else []

    def check(self) -> None:
        """Refuses a cell that would have nothing to train on or to describe in one of its languages."""
        self.tables.check()
        for run in self.lineage:
            run.training.check()


@dataclasses.dataclass(frozen=True, kw_only=True)
class Sweep:
    """One set-up's sweep, at one size and in one group of languages.

    Attributes:
        name: Such as `vanilla/small/en`.
        metric: The name of the metric that chooses.
        trials: A cell on the dev tables for each variant and seed.
        tests: The set-up's cells for every variant, of which only the chosen one's are run.
    """

    name: str
    metric: str
    trials: Sequence[Job]
    tests: Sequence[Job]

    def tests_of(self, variant_name: str) -> list[Job]:
        return [job for job in self.tests if job.point.variant_name == variant_name]
