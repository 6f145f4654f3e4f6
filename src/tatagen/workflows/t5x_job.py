"""What the gin files in t5x_configs/ call to turn an experiment's macros into T5X's arguments.

This module serves all three runs; `t5x_training` and `t5x_inference` add what only theirs need.
"""

import functools
import os
import re
from typing import Any

import gin
import jax

from tatagen.errors import InputError
from tatagen.model.vocabulary import Vocabulary
from tatagen.t5x.partitioner import Partitioner
from tatagen.tasks.metric_fns import METRIC_MACROS
from tatagen.workflows.experiment import Experiment, load_experiment
from tatagen.workflows.gin_macros import config_root
from tatagen.workflows.splits import with_data_folder

# A run file imports this before its first include, so `gin/...` is found in an installed wheel too.
gin.add_config_file_search_path(str(config_root()))

# Only `t5x.train` has a flag for this. JAX finds the other hosts from Slurm's or the TPU's environment.
if os.environ.get("TATAGEN_DISTRIBUTED") == "1" and not jax.distributed.is_initialized():
    jax.distributed.initialize()

_SET = re.compile(r"^([A-Za-z_]\w*) = ", re.MULTILINE)
_USED = re.compile(r"%([A-Za-z_]\w*)")


def experiment() -> Experiment:
    """The macros in gin's global configuration, checked as the built-in engine checks them."""
    return _experiment(gin.config_str())


@functools.lru_cache(maxsize=1)
def _experiment(config: str) -> Experiment:
    known, used = load_experiment().macros, {*_USED.findall(config), *METRIC_MACROS}
    # Any other macro that nothing refers to is a slip, which gin itself would pass over in silence.
    names = (name for name in _SET.findall(config) if name in known or name not in used)
    return with_data_folder(load_experiment(overrides={name: _value(f"%{name}") for name in names}))


def _value(macro: str) -> Any:
    def evaluate(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: evaluate(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return list(map(evaluate, value))
        return (
            value.scoped_configurable_fn() if isinstance(value, gin.config.ConfigurableReference) else value
        )

    return evaluate(gin.query_parameter(macro))


def partitioner() -> Partitioner:
    recipe = experiment().recipe
    return Partitioner(recipe.num_partitions, recipe.sharding)


def use_vocabulary(vocabulary: Vocabulary) -> None:
    """Gives the tasks the vocabulary that came with the weights."""
    with gin.unlock_config():
        gin.bind_parameter("%TATAGEN_VOCAB", str(vocabulary.path))


def required(value: str | None, macro: str, example: str) -> str:
    if not value:
        raise InputError(f'{macro} is not set. Give it as in --gin.{macro}=\\"{example}\\".')
    return value
