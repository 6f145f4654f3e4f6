"""The flags that name a large model."""

import argparse
import contextlib
import json
from typing import Any

from tatagen.errors import InputError
from tatagen.llm.large_model import KEY_VARIABLE, LargeModel

_FLAGS = ("llm", "llm_url", "llm_options", "llm_parallel", "llm_timeout")


def add_llm_flags(parser: argparse.ArgumentParser, purpose: str, *, required: bool = False) -> Any:
    """Adds a group of flags, and returns it."""
    group = parser.add_argument_group("large model", f"Any key comes from {KEY_VARIABLE}.")
    group.add_argument("--llm", required=required, metavar="NAME", help=purpose)
    group.add_argument(
        "--llm-url", metavar="URL", help="its OpenAI-compatible API, such as http://localhost:8000/v1"
    )
    group.add_argument(
        "--llm-option",
        dest="llm_options",
        action="append",
        type=_option,
        metavar="NAME=VALUE",
        help="a field of each request, such as temperature=0.7; null drops one; may be repeated",
    )
    group.add_argument(
        "--llm-parallel", type=int, metavar="N", help=f"requests at once (default: {LargeModel.parallel})"
    )
    group.add_argument(
        "--llm-timeout", type=float, metavar="SECONDS", help=f"for one (default: {LargeModel.timeout:g})"
    )
    return group


def add_baseline_flags(parser: argparse.ArgumentParser) -> None:
    group = add_llm_flags(parser, "show each table to this large model, in place of MODEL")
    group.add_argument("--shots", type=int, metavar="N", help="training examples to show it (default: 0)")
    group.add_argument("--languages", metavar="TAGS", help="only these of the split, such as en,fr")


def llm_macros(args: argparse.Namespace) -> dict[str, Any]:
    """The flags that were given, as a study's macros."""
    given = {flag.upper(): value for flag in _FLAGS if (value := getattr(args, flag)) is not None}
    return given | ({"LLM_OPTIONS": dict(args.llm_options)} if args.llm_options else {})


def named_llm(args: argparse.Namespace) -> LargeModel:
    fields = {macro.removeprefix("LLM_").lower(): value for macro, value in llm_macros(args).items()}
    return LargeModel(fields.pop("llm", ""), fields.pop("url", ""), **fields)


def llm_argument(args: argparse.Namespace) -> LargeModel | None:
    return named_llm(args) if llm_macros(args) else None


def baseline_arguments(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments of `infer_with_llm`, or none if no large model is named."""
    if not (llm := llm_argument(args)):
        if args.shots is not None or args.languages is not None:
            raise InputError("--shots and --languages are for a large model. Add --llm, or leave them out.")
        return {}
    if args.model or args.gin_file or args.gin_bindings or getattr(args, "plans", None) or args.data[1:]:
        raise InputError("--llm takes no MODEL, gin settings, --plans or second --data. Leave those out.")
    data, split = "".join(args.data) or None, args.split or "test"
    return {
        "llm": llm,
        "data": data,
        "split": split,
        "shots": args.shots or 0,
        "languages": args.languages or (),
    }


def _option(text: str) -> tuple[str, Any]:
    name, has_value, value = text.partition("=")
    if not has_value:
        raise argparse.ArgumentTypeError("write it as NAME=VALUE, such as temperature=0.7")
    with contextlib.suppress(ValueError):
        return name, json.loads(value)
    return name, value
