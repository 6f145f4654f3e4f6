"""The main job, end to end: fine-tune, decode and score."""

import logging

from tatagen.experiment.gin_macros import config_root
from tatagen.files import PathLike
from tatagen.training.run_folder import RunFolder
from tatagen.workflows.examples import SAMPLE
from tatagen.workflows.prediction import Evaluation, evaluate
from tatagen.workflows.training import train

_log = logging.getLogger(__name__)


def demo(
    data: PathLike | None = None, folder: PathLike | None = None, *, model: str | None = None
) -> Evaluation:
    """Fine-tunes google/flan-t5-small, then describes and scores the test tables. A second call resumes.

    Args:
        data: A TaTA folder, of which the English rows are used. By default, the bundled sample.
        folder: The run folder. By default `runs/demo-sample`, or `runs/demo-tata` with `data`.
        model: Another T5 model to start from: a hub name or a folder.
    """
    if data is None:
        _log.info("The sample is model-written, about invented places, in English, French and Swahili.")
    run = RunFolder(folder or ("runs/demo-sample" if data is None else "runs/demo-tata")).path
    overrides: dict[str, object] = {"MODEL_DIR": run, "TATAGEN_DATA": data or SAMPLE}
    if model:
        overrides |= {"INITIAL_CHECKPOINT_PATH": model, "ARCHITECTURE": None}
    setup = "gin/demo.gin" if data is None else "gin/mixtures/vanilla_en.gin"
    train([config_root() / name for name in ("gin/models/flan_t5_small.gin", setup)], overrides)
    return evaluate(overrides={**overrides, "EVAL_OUTPUT_DIR": run / "test"})
