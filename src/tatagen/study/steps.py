"""Where each cell's run and predictions go, and the commands that make them, under either engine."""

import dataclasses
import functools
import json
import shlex
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tatagen.inference.decoding import DECODING_MACROS
from tatagen.study.data import StudyData, digest
from tatagen.study.grid import MIXTURES, PLACES, Job

# A run's settings are its defaults ever after, and cells that differ in these share a run.
_OF_ONE_CELL = ("CONSTRAIN_", "NUM_CANDIDATES", "NUM_ROUNDS", "SELECTOR", "MIN_SCORE", "GRAMMAR_FALLBACK")
# No cell trains StATA, so this is held at one value, and its default renames no run.
_UNREAD = {"STATA_SPLIT": "tables"}


@dataclasses.dataclass(frozen=True)
class Steps:
    """A name ends in a digest of all that decides its content, so cells and studies share what they can."""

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
        key = digest([training, self.data.training_digest(point)])
        return f"{point.kind}-{point.languages_name}-seed{point.seed}-{key}"

    @property
    def run(self) -> Path:
        return self.out / "runs" / self.run_name

    @property
    def trained(self) -> Path:
        """Written once the run has finished, with the time that it took."""
        return self.run.with_name(f"{self.run_name}.json")

    @property
    def outputs(self) -> Path:
        point = self.job.point
        key = digest([self.decoding, self.data.tables_path(point).name])
        return self.out / "outputs" / self.run_name / f"{point.test_set}-{key}"

    @property
    def predictions(self) -> Path:
        return self.outputs / "predictions.jsonl"

    def t5x_commands(self, hardware: str, root: str, search_flags: Sequence[str]) -> list[str]:
        """Training, then inference. T5X cannot select, so the built-in engine does that from its folder."""
        job, point = self.job, self.job.point
        if job.experiment is None:
            return []
        folder = f"{root}/t5x/{self.run_name}"
        outputs = f"{root}/t5x/outputs/{self.run_name}/{self.outputs.name}"
        overrides = {**job.overrides, "TATAGEN_DATA": self.data.training_path(point), "MODEL_DIR": folder}
        tested = {
            "SPLIT": "validation" if point.test_set == "validation" else "test",
            "INFER_OUTPUT_DIR": outputs,
        }
        if point.test_set == "ru":
            tested |= {
                "MIXTURE_OR_TASK_NAME": f"{MIXTURES[point.kind][2]}_ru",
                "TATAGEN_DATA": self.data.source,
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
    """Text takes double quotes, which a shell's single ones leave alone."""
    return json.dumps(str(value), ensure_ascii=False) if isinstance(value, str | Path) else repr(value)
