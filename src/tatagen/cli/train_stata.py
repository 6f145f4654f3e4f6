"""Fine-tunes the learned metric StATA: this is `tatagen train`, with gin/mixtures/stata_qe.gin read first."""

import argparse

from tatagen.cli import train


def add_arguments(parser: argparse.ArgumentParser) -> None:
    train.add_arguments(parser)


def run(args: argparse.Namespace) -> None:
    args.gin_file = ["gin/mixtures/stata_qe.gin", *args.gin_file]
    train.run(args)
