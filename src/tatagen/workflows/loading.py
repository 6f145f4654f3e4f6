"""A model that stays loaded and compiled, for a program that describes tables many times."""

import os
from collections.abc import Mapping, Sequence
from typing import Any

from tatagen.experiment.config import Experiment
from tatagen.experiment.prediction import Plans, Predictor, open_predictor
from tatagen.files import PathLike
from tatagen.tables import Prediction
from tatagen.tables.gathering import tables_to_describe


class LoadedModel:
    """A trained model with its run's settings. `load_model` makes one."""

    def __init__(self, predictor: Predictor) -> None:
        self._predictor, self._writer = predictor, predictor.writer

    @property
    def experiment(self) -> Experiment:
        return self._predictor.experiment

    def __call__(self, tables: Any, *, plans: Plans | None = None, **table_options: Any) -> list[Prediction]:
        """A prediction for each table, in order, as `infer` gives them.

        Args:
            tables: A file, an `Example`, or a list of those; or one table as rows or a DataFrame.
            plans: As for `infer`.
            **table_options: How to read the tables, as for `read_tables`: `title`, `language` and the rest.
        """
        rows = self._predictor.tokenize(tables_to_describe(tables, table_options))
        return self._predictor.predict(rows, plans)


def load_model(
    model: PathLike,
    gin_files: Sequence[PathLike] = (),
    overrides: Mapping[str, Any] | None = None,
    *,
    at_once: int = 4,
    gin_search_paths: Sequence[PathLike] = (),
) -> LoadedModel:
    """Reads a model's weights now. Its first call compiles, and later ones, of any size, use that code.

    Args:
        model: A run folder, one of its checkpoints, a model folder or a hub name.
        gin_files: Files of macros, such as `gin/decoding/select.gin`. A run's own settings are the defaults.
        overrides: Macros that win over the files, such as `{"DECODE_METHOD": "beam"}`.
        at_once: How many tables are decoded side by side. A call with fewer takes as long.
        gin_search_paths: Where to look for gin files, after the working folder and before the package.
    """
    macros = {"DECODE_BATCH_SIZE": at_once, **(overrides or {}), "CHECKPOINT_PATH": os.fspath(model)}
    return LoadedModel(open_predictor(gin_files, macros, gin_search_paths, in_one_shape=True))
