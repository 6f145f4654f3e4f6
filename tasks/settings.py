"""The tasks' settings, looked up when they are used, so that one task name serves every model and folder."""

import contextlib
import contextvars
import dataclasses
import os
from collections.abc import Iterator, Mapping
from typing import Any

import gin

from tatagen.errors import InputError, require
from tatagen.facts.kinds import taught_steps
from tatagen.files import cache_folder
from tatagen.metrics.stata.splits import Selection
from tatagen.model.vocabulary import DEFAULT_VOCABULARY

_MOST_TEACHER_EXAMPLES = 1_000_000
_experiment: contextvars.ContextVar[Mapping[str, Any] | None] = contextvars.ContextVar("macros", default=None)


@contextlib.contextmanager
def using(macros: Mapping[str, Any]) -> Iterator[None]:
    """Stands in for gin's global configuration, which the built-in engine leaves alone."""
    token = _experiment.set(macros)
    try:
        yield
    finally:
        _experiment.reset(token)


@dataclasses.dataclass(frozen=True)
class Settings:
    """The tasks' settings. What was fixed at registration wins, then a gin macro, then the environment."""

    fixed: Mapping[str, Any]

    @property
    def data_folder(self) -> str:
        folder = self._get("TATAGEN_DATA", os.environ.get("TATAGEN_DATA"))
        if not folder:
            raise InputError(
                "No data folder is set. Set TATAGEN_DATA, in the environment or in gin, to a folder with "
                "TaTA's train.json, dev.json and test.json. `tatagen data download FOLDER` makes one."
            )
        return os.fspath(folder)

    @property
    def cache_folder(self) -> str:
        return os.fspath(self._get("TATAGEN_CACHE", cache_folder()))

    @property
    def vocabulary(self) -> str:
        return os.fspath(self._get("TATAGEN_VOCAB", os.environ.get("TATAGEN_VOCAB") or DEFAULT_VOCABULARY))

    @property
    def tagged(self) -> bool:
        choice = self._get("MISSING_REFERENCES", "skip")
        require(choice in ("skip", "tag"), "MISSING_REFERENCES", choice, "'skip' or 'tag'")
        return bool(choice == "tag")

    @property
    def require_shared_value(self) -> bool:
        return bool(self._get("REQUIRE_SHARED_VALUE", False))

    @property
    def cut_between_cells(self) -> bool:
        return bool(self._get("CUT_BETWEEN_CELLS", True))

    @property
    def teacher_examples(self) -> int:
        size = self._get("TEACHER_EXAMPLES", 2400)
        is_valid = type(size) is int and 0 <= size <= _MOST_TEACHER_EXAMPLES
        require(is_valid, "TEACHER_EXAMPLES", size, f"a whole number from 0 to {_MOST_TEACHER_EXAMPLES:,}")
        return int(size)

    @property
    def teacher_rate(self) -> float:
        rate = self._get("TEACHER_RATE", 0.7)
        require(type(rate) in (int, float) and 0 <= rate < 1, "TEACHER_RATE", rate, "at least 0 and under 1")
        return float(rate)

    @property
    def plan_steps(self) -> tuple[str, ...]:
        return tuple(taught_steps(self._get("PLAN_STEPS", None)))

    @property
    def teacher_seed(self) -> int:
        seed = self._get("TEACHER_SEED", 0)
        require(type(seed) is int, "TEACHER_SEED", seed, "a whole number")
        return int(seed)

    @property
    def stata_selection(self) -> Selection:
        return Selection(
            stata_split=self._get("STATA_SPLIT", "dev"), stata_languages=self._get("STATA_LANGUAGES", None)
        )

    def _get(self, name: str, default: Any) -> Any:
        value = self.fixed.get(name)
        if value is None:
            macros = _experiment.get()
            value = gin_value(f"%{name}") if macros is None else macros.get(name)
        return default if value is None else value


def gin_value(name: str, *, evaluate: bool = True) -> Any:
    """The value of a macro (`%NAME`) or parameter in gin's global configuration, or None if it has none."""
    try:
        value = gin.query_parameter(name)
    except (KeyError, ValueError):
        return None
    # It may stand for another macro or for a call.
    is_reference = isinstance(value, gin.config.ConfigurableReference)
    return value.scoped_configurable_fn() if is_reference and evaluate else value
