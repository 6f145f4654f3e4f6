"""Runs a grid of experiments, or says what running it would do."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from tatagen.errors import require
from tatagen.files import PathLike, is_remote
from tatagen.study.dry_run import format_plan
from tatagen.study.jobs import Job
from tatagen.study.runner import StudyResult, StudyRunner
from tatagen.tables import Prediction
from tatagen.workflows.describing import describe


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
        data: A data set's local folder. By default, `TATAGEN_DATA`.
        blueprints: Files of QA blueprints to import first, so that they need not be built.
        gin_search_paths: Where to look for gin files, after the working folder and before the package.

    Raises:
        InputError: The grid or the data cannot be used, or another process is running this study.
    """
    runner = StudyRunner(gin_files, overrides, out, data, gin_search_paths)
    return runner.run(blueprints, _untrained)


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
    runner = StudyRunner(gin_files, overrides, "study" if is_remote(out) else out, data, gin_search_paths)
    root = os.fspath(out).rstrip("/") if is_remote(out) else str(runner.out)
    return format_plan(runner, blueprints, hardware, root)


def _untrained(job: Job) -> list[Prediction]:
    examples = job.tables.examples
    if job.llm and job.shots:
        from tatagen.llm.baseline import prompt_baseline  # The client is slow to import.

        return prompt_baseline(job.llm, examples, job.shots)
    written = describe(examples, sentences=None if job.in_paragraphs else 1, llm=job.llm)
    return [one.to_prediction() for one in written]
