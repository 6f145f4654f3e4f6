"""T5X's `--gin_file` and `--gin.NAME=value` flags, for argparse."""

import argparse
from collections.abc import Iterable
from typing import Any

_OVERRIDE = "--gin."


class GinParser(argparse.ArgumentParser):
    """Reads `--gin.NAME=value` as `--gin_bindings NAME=value`, in commands that have that flag."""

    def __init__(self, **options: Any) -> None:
        # An abbreviation that works today would break when a flag is added.
        super().__init__(**{**options, "allow_abbrev": False})

    def parse_known_args(self, args: Iterable[str] | None = None, namespace: Any = None) -> Any:
        if args is not None and self.get_default("gin_bindings") is not None:
            args = [self._rewrite(argument) for argument in args]
        return super().parse_known_args(args, namespace)

    def _rewrite(self, argument: str) -> str:
        if not argument.startswith(_OVERRIDE):
            return argument
        if "=" not in argument:
            self.error(f"{argument} has no value. Write it as {argument}=VALUE.")
        return f"--gin_bindings={argument.removeprefix(_OVERRIDE)}"


def gin_arguments(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments that the workflows take for these flags."""
    from tatagen.experiment.gin_macros import parse_override

    overrides = dict(map(parse_override, args.gin_bindings))
    return {"gin_files": args.gin_file, "overrides": overrides, "gin_search_paths": args.gin_search_paths}


def add_gin_flags(parser: argparse.ArgumentParser) -> None:
    """Adds `args.gin_file`, `args.gin_bindings` and `args.gin_search_paths`, each a list."""
    parser.add_argument(
        "--gin_file", action="append", default=[], metavar="FILE", help="a gin file; later files win"
    )
    parser.add_argument(
        "--gin_bindings",
        action="append",
        default=[],
        metavar="NAME=VALUE",
        help="overrides a macro; usually written --gin.NAME=VALUE",
    )
    parser.add_argument(
        "--gin_search_paths",
        action="extend",
        type=lambda folders: folders.split(","),
        default=[],
        metavar="FOLDERS",
        help="comma-separated folders in which to look for gin files",
    )
