"""Decodes a split with a trained model, and scores it as `tatagen score` does."""

import argparse

from tatagen import workflows
from tatagen.cli.experiment_flags import add_experiment_flags, add_model_flags, experiment_arguments
from tatagen.cli.score_table import add_score_flags, print_scores, score_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser)
    add_experiment_flags(parser)
    add_score_flags(parser)


def run(args: argparse.Namespace) -> None:
    print_scores(workflows.evaluate(**experiment_arguments(args), **score_arguments(args)).scores, args)
