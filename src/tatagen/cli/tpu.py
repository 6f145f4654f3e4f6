"""Finds whether an experiment fits a TPU slice, or launches it on one."""

import argparse

from tatagen.cli import tpu_fit, tpu_launch


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    for name, module in {"fit": tpu_fit, "launch": tpu_launch}.items():
        summary = (module.__doc__ or "").partition("\n")[0]
        command = actions.add_parser(name, help=summary, description=module.__doc__)
        command.set_defaults(action=module.run)
        module.add_arguments(command)


def run(args: argparse.Namespace) -> int | None:
    return args.action(args)
