"""Compiles an experiment's train step for a TPU slice, with none attached, and prints its memory a chip.

The exit status is 1 if it does not fit.
"""

import argparse
import dataclasses
import json

from tatagen import workflows
from tatagen.cli.gin_flags import add_gin_flags, gin_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "topology",
        metavar="TOPOLOGY",
        help="such as v5e:2x4 or v4:2x2x4; or v4, v5e or v6e, to find the smallest",
    )
    parser.add_argument(
        "--engine", choices=("builtin", "t5x"), default="builtin", help="default: %(default)s"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_gin_flags(parser)


def run(args: argparse.Namespace) -> int:
    fit = workflows.fit_on_tpu(args.topology, engine=args.engine, **gin_arguments(args))
    print(json.dumps(dataclasses.asdict(fit)) if args.json else fit)
    return 0 if fit.fits else 1
