"""Exports weights as a Hugging Face folder, which Transformers loads."""

import argparse

from tatagen import workflows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "source", metavar="SOURCE", help="a run folder, one of its checkpoints, a model folder or a hub name"
    )
    parser.add_argument("destination", metavar="DESTINATION", help="a new or empty folder")


def run(args: argparse.Namespace) -> None:
    workflows.convert(args.source, args.destination)
    print(args.destination)
