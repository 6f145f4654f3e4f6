"""What the tasks need to know when T5X's own run and model files use them. It is all read from gin."""

import functools
import logging
import re

import gin

from tatagen.tasks.metric_fns import METRIC_MACROS
from tatagen.tasks.settings import gin_value

_warn_once = functools.cache(logging.getLogger(__name__).warning)
_SET = re.compile(r"^([A-Za-z_]\w*) = ", re.MULTILINE)
_USED = re.compile(r"%([A-Za-z_]\w*)")

TASK_MACROS = frozenset(
    {
        *("TATAGEN_DATA", "TATAGEN_CACHE", "TATAGEN_VOCAB"),
        *("MIXED_DATA", "MIXING_TEMPERATURE", "DATA_LANGUAGES", "INPUT_FORM"),
        *("MISSING_REFERENCES", "REQUIRE_SHARED_VALUE", "CUT_BETWEEN_CELLS"),
        *(
            "TEACHER_EXAMPLES",
            "TEACHER_RATE",
            "TEACHER_SEED",
            "SENTENCE_SHARE",
            "PLAN_STEPS",
            "STATA_SPLIT",
            "STATA_LANGUAGES",
        ),
        *METRIC_MACROS,
    }
)
"""The macros that the tasks look up themselves, so that no gin file need refer to them."""


def is_in_use() -> bool:
    """Whether T5X's own run files are in use. They set the macro MODEL, which tatagen's do not."""
    return gin_value("%MODEL", evaluate=False) is not None


def split_to_infer() -> str | None:
    """The split that T5X's own infer.gin is about to decode."""
    return gin_value("DatasetConfig.split") if is_in_use() and gin_value("infer.mode") else None


def named_task() -> str:
    """The task or mixture that T5X's own run files are about to look up, or nothing."""
    # Gin cannot be asked while it parses, and locks its configuration when it has finished.
    is_known = gin.config_is_locked() and is_in_use()
    name = gin_value("%MIXTURE_OR_TASK_NAME", evaluate=False) if is_known else None
    return name if isinstance(name, str) else ""


def macros_in(config: str) -> dict[str, bool]:
    """Each macro that a text from `gin.config_str` sets, and whether anything in it refers to that macro."""
    used = set(_USED.findall(config))
    return {name: name in used for name in _SET.findall(config)}


def warn_of_unread_macros() -> None:
    """Warns of the macros that are set and never read under T5X's own files, of which gin says nothing."""
    if not is_in_use():
        return
    macros = macros_in(gin.config_str())
    if unread := sorted(name for name, is_used in macros.items() if not is_used and name not in TASK_MACROS):
        _warn_once(
            f"These do not apply under T5X's own run files, which never read them: {', '.join(unread)}. "
            "For tatagen's settings, use the run files in t5x_configs/."
        )
