"""Loads metrics together with the models that they run."""

import dataclasses
import os
from collections.abc import Sequence

from tatagen.errors import InputError
from tatagen.metrics import Metric, MetricModels, load_metrics
from tatagen.metrics.catalogue import metric_names


def prepare_metrics(
    names: Sequence[str], *, paper: bool = False, models: MetricModels | None = None
) -> dict[str, Metric]:
    """Loads the metrics with these names, StATA included, and refuses a model that none of them uses."""
    wanted, models = metric_names(names), models or MetricModels()
    families = {name.partition("_")[0] for name in wanted}
    for setting, value in vars(models).items():
        family, _, detail = setting.partition("_")
        flag = f"--{family}-{detail.replace('_', '-') or 'model'}"
        if value is not None and family not in families:
            raise InputError(f"{flag} is given, but unused. Add {family} to --metrics.")
    if "stata" in families and isinstance(models.stata, str | os.PathLike | None):
        from tatagen.experiment.stata import load_stata

        models = dataclasses.replace(
            models, stata=load_stata(models.stata, allow_seen=bool(models.stata_allow_seen))
        )
    return load_metrics(wanted, paper=paper, models=models)
