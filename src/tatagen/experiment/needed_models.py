"""Looks at every model that a command will need, so that long work does not end at one that cannot load."""

from collections.abc import Iterable

from tatagen.experiment.models import find_run
from tatagen.files import PathLike, is_remote
from tatagen.model.huggingface import check_importable
from tatagen.model.t5x_folder import is_t5x_path


def check_models(sources: Iterable[PathLike | None]) -> None:
    """Refuses a model that is missing, or needs PyTorch where there is none. No weights are fetched.

    A source of None is not needed. Runs and T5X's checkpoints need nothing that may be missing.
    """
    for source in dict.fromkeys(filter(None, sources)):
        if not (is_remote(source) or find_run(source) or is_t5x_path(source)):
            check_importable(source)
