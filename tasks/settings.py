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
from tatagen.tables.datasets.folder import DataSet, open_data_set
from tatagen.tables.datasets.mixing import language_tags, mixed_rates
from tatagen.tables.table import InputForm

_MOST_TEACHER_EXAMPLES = 1_000_000
_experiment: contextvars.ContextVar[Mapping[str, Any] | None] = contextvars.ContextVar("macros", default=None)
_opened: contextvars.ContextVar[dict[str, DataSet] | None] = contextvars.ContextVar("opened", default=None)


@contextlib.contextmanager
def using(macros: Mapping[str, Any]) -> Iterator[None]:
    """Stands in for gin's global configuration, which the built-in engine leaves alone.

    Within the block, each data folder is looked at once.
    """
    token, opened = _experiment.set(macros), _opened.set({})
    try:
        yield
    finally:
        _experiment.reset(token)
        _opened.reset(opened)


@dataclasses.dataclass(frozen=True)
class Settings:
    """The tasks' settings. What was fixed at registration wins, then a gin macro, then the environment."""

    fixed: Mapping[str, Any]

    @property
    def has_data(self) -> bool:
        return bool(self._get("TATAGEN_DATA", os.environ.get("TATAGEN_DATA")))

    @property
    def data_folder(self) -> str:
        folder = self._get("TATAGEN_DATA", os.environ.get("TATAGEN_DATA"))
        if not folder:
            raise InputError(
                "No data folder is set. Set TATAGEN_DATA, in the environment or in gin, to a folder with "
                "train, dev and test files. `tatagen data download` or `tatagen data import` makes one."
            )
        return os.fspath(folder)

    def data_set(self, folder: str | None = None) -> DataSet:
        """The data set in a folder: by default, the data folder."""
        folder, opened = folder or self.data_folder, _opened.get()
        if opened is None:
            return open_data_set(folder)
        return opened.get(folder) or opened.setdefault(folder, open_data_set(folder))

    @property
    def mixed_data(self) -> dict[str, float | None]:
        return mixed_rates(self._get("MIXED_DATA", None))

    @property
    def mixing_temperature(self) -> float:
        value = self._get("MIXING_TEMPERATURE", 1.0)
        require(type(value) in (int, float) and value >= 1, "MIXING_TEMPERATURE", value, "1 or more")
        return float(value)

    @property
    def languages(self) -> list[str]:
        return language_tags(self._get("DATA_LANGUAGES", None))

    @property
    def input_form(self) -> InputForm:
        """`INPUT_FORM`, or else `tata` if all the data is in TaTA's format."""
        form = self._get("INPUT_FORM", None)
        require(form in (None, "tata", "headed"), "INPUT_FORM", form, "'tata' or 'headed'")
        is_tata = (
            form == "tata" if form else all(self.data_set(one).is_tata for one in (None, *self.mixed_data))
        )
        return "tata" if is_tata else "headed"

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
    def sentence_share(self) -> float:
        share = self._get("SENTENCE_SHARE", 0.0)
        require(type(share) in (int, float) and 0 <= share <= 1, "SENTENCE_SHARE", share, "from 0 to 1")
        return float(share)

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
