"""Reads gin files of macros with gin's own parser, and leaves gin's global configuration alone."""

import dataclasses
import importlib
import tokenize
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

from gin import config_parser

from tatagen import preprocess
from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.tables import read_text

_REQUIRED = "gin.REQUIRED"


@dataclasses.dataclass(frozen=True)
class Reference:
    """A value written `%NAME`, which stands for the last value given to another macro."""

    name: str


@dataclasses.dataclass(frozen=True)
class MacroValue:
    value: Any
    origin: str


class _Delegate(config_parser.ParserDelegate):
    def macro(self, name: str) -> Reference | None:
        return None if name == _REQUIRED else Reference(name)

    def configurable_reference(self, name: str, evaluate: bool) -> None:
        raise SyntaxError(f"@{name} is a reference to a function, and only plain values are read here")


def config_root() -> Path:
    """The folder that holds the packaged `gin/` and `t5x_configs/`, in a checkout or in an installation."""
    # They always lie beside `preprocess/`. Being no packages, they cannot be asked in an editable install.
    return Path(preprocess.__file__).parents[1]


def read_bindings(files: Iterable[PathLike], search_paths: Sequence[PathLike] = ()) -> dict[str, MacroValue]:
    """Every macro that these files set, the last setting winning. `import` statements are run."""
    roots = [Path(), *map(Path, search_paths), config_root()]
    return {name: binding for file in files for name, binding in _read(_find(file, roots), roots, ())}


def parse_override(text: str) -> tuple[str, Any]:
    """Reads `NAME=value`. A value that is not valid gin, such as a path without quotes, is a string."""
    name, separator, written = (part.strip() for part in text.partition("="))
    if not separator:
        raise InputError(f"The binding {text!r} has no value. Write it as NAME=value.")
    try:
        (statement,) = config_parser.ConfigParser(f"MACRO = {written}", _Delegate())
    except (SyntaxError, tokenize.TokenError, TypeError, ValueError):
        return name, written
    return name, statement.value


def resolve(bindings: Mapping[str, MacroValue], name: str, through: tuple[str, ...] = ()) -> Any:
    """A macro's value, with every reference in it followed."""

    def follow(value: Any) -> Any:
        if isinstance(value, dict):
            return {key: follow(item) for key, item in value.items()}
        if isinstance(value, list | tuple):
            return [follow(item) for item in value]
        if not isinstance(value, Reference):
            return value
        if value.name not in bindings or value.name in (*through, name):
            cause = "leads back to itself" if value.name in bindings else "is not set"
            raise InputError(f"{bindings[name].origin}: %{value.name} {cause}. Give it a value.")
        return resolve(bindings, value.name, (*through, name))

    return follow(bindings[name].value)


def referenced(value: Any) -> set[str]:
    """The macros that a value refers to directly."""
    if isinstance(value, dict | list | tuple):
        return set().union(*map(referenced, value.values() if isinstance(value, dict) else value))
    return {value.name} if isinstance(value, Reference) else set()


def format_macros(macros: Mapping[str, Any]) -> str:
    """A gin file that gives these values back."""
    return "".join(f"{name} = {value!r}\n" for name, value in sorted(macros.items()))


def _find(file: PathLike, roots: Sequence[Path], origin: str = "") -> Path:
    for root in roots:
        if (path := root / Path(file).expanduser()).is_file():
            return path
    shipped = sorted(path.name for path in (config_root() / Path(file).parent).glob("*.gin"))
    remedy = f"That folder has {', '.join(shipped)}" if shipped else "Check the path, or --gin_search_paths"
    raise InputError(f"{origin}There is no gin file {file}. {remedy}.")


def _read(path: Path, roots: Sequence[Path], includers: tuple[Path, ...]) -> Iterator[tuple[str, MacroValue]]:
    if path.resolve() in includers:
        raise InputError(f"{path} includes itself. Remove one of the includes that lead back to it.")
    if path.resolve().parent == (config_root() / "t5x_configs").resolve():
        raise InputError(f"{path} is a run file for T5X's own scripts. Leave it out, or see docs/t5x.md.")
    try:
        parser = config_parser.ConfigParser(read_text(path), _Delegate())
        statements = list(parser)
    except (SyntaxError, tokenize.TokenError, TypeError) as error:
        line = getattr(error, "lineno", None)
        raise InputError(
            f"{path}{f', line {line}' if line else ''}: {str(error.args[0]).rstrip('.')}. "
            "Write each setting as NAME = value, with quotes around text."
        ) from error

    # A packaged file means the packaged ones, even where the working folder has a `gin/` of its own.
    packaged = any(path.resolve().is_relative_to(config_root().resolve() / n) for n in ("gin", "t5x_configs"))
    nearby = [config_root()] if packaged else [*roots, path.parent]
    for statement in statements:
        origin = f"{path}, line {statement.location.line_num}"
        if isinstance(statement, config_parser.IncludeStatement):
            included = _find(statement.filename, nearby, f"{origin}: ")
            yield from _read(included, roots, (*includers, path.resolve()))
        elif isinstance(statement, config_parser.ImportStatement):
            if not statement.module.startswith("__gin__"):
                import_module(statement.module, origin)
        elif isinstance(statement, config_parser.BindingStatement) and not statement.arg_name:
            yield statement.selector, MacroValue(statement.value, origin)
        else:
            raise InputError(
                f"{origin}: this binds a parameter of {statement.selector}, and tatagen reads only macros "
                "such as BATCH_SIZE = 4. Remove it."
            )


def import_module(name: str, origin: str) -> None:
    """Imports a module that registers a user's tasks."""
    from tatagen.tasks.devices import keep_off_accelerators

    keep_off_accelerators()  # Before the module can run an operation, after which it is too late.
    try:
        importlib.import_module(name)
    except ImportError as error:
        raise InputError(f"{origin}: cannot import {name} ({error}). Put it on PYTHONPATH.") from error
