"""Where each cell's run and predictions go. Each name ends in a digest of what decides its content."""

import dataclasses
import functools
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from tatagen.experiment.config import Experiment, load_experiment, macros_of
from tatagen.experiment.stata import RELEASED_STATA
from tatagen.inference.decoding import DECODING_MACROS, UNSELECTED
from tatagen.study.jobs import Job, RunPlan
from tatagen.study.records import digest
from tatagen.study.run_plans import MIXTURES, PLACES, decoding_of
from tatagen.tables.datasets.mixing import mixed_rates
from tatagen.training.recipe import LOSS

INITIAL = "INITIAL_CHECKPOINT_PATH"
# A run's settings are its defaults ever after, and cells that differ in these share a run.
_OF_ONE_CELL = (
    "CONSTRAIN_",
    "NUM_CANDIDATES",
    "NUM_ROUNDS",
    "SELECTOR",
    "MIN_SCORE",
    "GRAMMAR_FALLBACK",
    "KEEP_UNVERIFIED",
    "PLAN_SENTENCES",
    "GREEDY_FIRST",
    "INT8_PRODUCTS",
    "TRIM_OUTPUT_LAYER",
)
# No cell trains StATA, so this is held at one value, and its default renames no run.
_UNREAD = {"STATA_SPLIT": "tables"}
# Macros that are newer than some finished runs, with the values at which they are no part of a name.
_SILENT_AT = {
    **dict.fromkeys(("DATA_LANGUAGES", "MIXED_DATA", "INPUT_FORM", "ROW_LENGTHS")),
    **dict.fromkeys(("KEEP_UNVERIFIED", "GREEDY_FIRST", "FUSED_ATTENTION"), False),
    **dict.fromkeys(("INT8_PRODUCTS", "TRIM_OUTPUT_LAYER"), False),
    **{
        "MIXING_TEMPERATURE": 1.0,
        "BEST_METRIC": LOSS,
        "PLAN_SENTENCES": 3,
    },
}


@dataclasses.dataclass(frozen=True)
class RunSteps:
    """A run's places, which follow from the blueprints that are stored when they are first asked for."""

    plan: RunPlan
    out: Path

    @functools.cached_property
    def start(self) -> "RunSteps | None":
        return RunSteps(self.plan.start, self.out) if self.plan.start else None

    def macros_of(self, experiment: Experiment) -> dict[str, Any]:
        """Settings without any folder. A run to start from is named as it lies in the study's folder."""
        start = {INITIAL: f"runs/{self.start.name}"} if self.start else {}
        macros = experiment.macros | _UNREAD | start
        return {name: value for name, value in macros.items() if name not in PLACES}

    @property
    def macros(self) -> dict[str, Any]:
        """The settings that it is trained with."""
        macros = self.macros_of(self.plan.experiment)
        return {name: value for name, value in macros.items() if not name.startswith(_OF_ONE_CELL)}

    @functools.cached_property
    def name(self) -> str:
        plan, experiment = self.plan, self.plan.experiment
        # The dev texts change the weights that are kept only if a metric chooses among them.
        watched = {"EVAL_TABLES", *DECODING_MACROS} if experiment.recipe.best_metric == LOSS else set()
        named = {
            name: value
            for name, value in self.macros.items()
            if name not in watched and (name, value) not in _SILENT_AT.items()
        }
        # The usual steps grow with the grammar, and a finished run keeps those that it was taught.
        if named["PLAN_STEPS"] == experiment.data.usual_steps:
            del named["PLAN_STEPS"]
        usual = load_experiment([f"gin/mixtures/{MIXTURES[plan.kind][0]}.gin"])
        if named["SENTENCE_SHARE"] == usual.data.sentence_share:  # Likewise.
            del named["SENTENCE_SHARE"]
        if "MIXED_DATA" in named:  # Their rows count, wherever they lie.
            named["MIXED_DATA"] = list(mixed_rates(named["MIXED_DATA"]).values())
        key = digest([named, plan.training.digest()])
        return f"{plan.kind}-{plan.training.label}-seed{experiment.recipe.random_seed}-{key}"

    @property
    def folder(self) -> Path:
        return self.out / "runs" / self.name

    @property
    def record(self) -> Path:
        """The file that is written once the run has finished, with the time that it took."""
        return self.folder.with_name(f"{self.name}.json")

    @property
    def is_trained(self) -> bool:
        return self.record.exists() and self.folder.exists()

    def initial_model(self) -> str | None:
        """The name of the pretrained model, if that has yet to be loaded."""
        if self.folder.exists():
            return None
        weights = self.plan.experiment.weights
        return self.start.initial_model() if self.start else weights.initial_checkpoint_path


@dataclasses.dataclass(frozen=True)
class Steps:
    """A cell's places, which other cells may share."""

    job: Job
    out: Path

    @functools.cached_property
    def run(self) -> RunSteps | None:
        return RunSteps(self.job.run, self.out) if self.job.run else None

    @property
    def macros(self) -> dict[str, Any]:
        if llm := self.job.llm:
            shots = {"SHOTS": self.job.shots.count} if self.job.shots else {}
            return {"LLM": llm.name, "LLM_URL": llm.url, "LLM_OPTIONS": llm.fields, **shots}
        return self.run.macros_of(self.job.experiment) if self.run and self.job.experiment else {}

    @property
    def decoding(self) -> dict[str, Any]:
        return decoding_of(self.macros)

    @functools.cached_property
    def outputs(self) -> Path:
        named = {
            name: value for name, value in self.decoding.items() if (name, value) not in _SILENT_AT.items()
        }
        if named and (experiment := self.job.experiment):
            own = macros_of(experiment.decoding.for_kind(experiment.blueprint_kind))
            named |= {name: own[name] for name in UNSELECTED}
        name = f"{self.job.point.test_set}-{digest([named, self.job.tables.path.name])}"
        return self.out / "outputs" / (self.run.name if self.run else self._untrained) / name

    @property
    def _untrained(self) -> str:
        job = self.job
        name = job.point.kind + "-paragraphs" * job.in_paragraphs
        shown = job.shots.checksum if job.shots else None
        return f"{name}-{digest([self.macros, shown])}" if job.llm else name

    @property
    def predictions(self) -> Path:
        return self.outputs / "predictions.jsonl"

    def models(self) -> Iterator[str | None]:
        """The names of the models that the cell has yet to load."""
        if self.run and (experiment := self.job.experiment) and not self.predictions.exists():
            yield self.run.initial_model()
            if experiment.selects_by_stata:
                yield experiment.decoding.selector_path or RELEASED_STATA
