"""Where each cell's run and predictions go."""

import dataclasses
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tatagen.experiment.stata import RELEASED_STATA
from tatagen.inference.decoding import DECODING_MACROS
from tatagen.study.data import StudyData, digest
from tatagen.study.grid import PLACES, Job

# A run's settings are its defaults ever after, and cells that differ in these share a run.
_OF_ONE_CELL = ("CONSTRAIN_", "NUM_CANDIDATES", "NUM_ROUNDS", "SELECTOR", "MIN_SCORE", "GRAMMAR_FALLBACK")
# No cell trains StATA, so this is held at one value, and its default renames no run.
_UNREAD = {"STATA_SPLIT": "tables"}


@dataclasses.dataclass(frozen=True)
class Steps:
    """A cell's places. Each name ends in a digest of what decides its content, so cells can share them."""

    job: Job
    data: StudyData
    out: Path

    @property
    def macros(self) -> dict[str, Any]:
        macros = self.job.experiment.macros | _UNREAD if self.job.experiment else {}
        return {name: value for name, value in macros.items() if name not in PLACES}

    @property
    def decoding(self) -> dict[str, Any]:
        return {name: value for name, value in self.macros.items() if name in DECODING_MACROS}

    @property
    def run_macros(self) -> dict[str, Any]:
        return {name: value for name, value in self.macros.items() if not name.startswith(_OF_ONE_CELL)}

    @functools.cached_property
    def run_name(self) -> str:
        point = self.job.point
        if point.kind == "grammar":
            return "grammar"
        training = {name: value for name, value in self.macros.items() if name not in DECODING_MACROS}
        # The usual steps grow with the grammar, and a finished run keeps those that it was taught.
        if self.job.experiment and training["PLAN_STEPS"] == self.job.experiment.data.usual_steps:
            del training["PLAN_STEPS"]
        key = digest([training, self.data.training_digest(point)])
        return f"{point.kind}-{point.languages_name}-seed{point.seed}-{key}"

    @property
    def run(self) -> Path:
        return self.out / "runs" / self.run_name

    @property
    def trained(self) -> Path:
        """The file that is written once the run has finished, with the time that it took."""
        return self.run.with_name(f"{self.run_name}.json")

    @property
    def outputs(self) -> Path:
        point = self.job.point
        key = digest([self.decoding, self.data.tables_path(point).name])
        return self.out / "outputs" / self.run_name / f"{point.test_set}-{key}"

    @property
    def predictions(self) -> Path:
        return self.outputs / "predictions.jsonl"

    def models(self) -> Iterator[str | None]:
        """The names of the models that the cell has yet to load."""
        if (experiment := self.job.experiment) and not self.predictions.exists():
            if not self.run.exists():
                yield experiment.weights.initial_checkpoint_path
            if experiment.decoding.selects and experiment.decoding.selector == "stata":
                yield experiment.decoding.selector_path or RELEASED_STATA
