"""Decodes a split with a trained model or a large one, and scores it as `tatagen score` does."""

import argparse

from tatagen import workflows
from tatagen.cli.experiment_flags import add_experiment_flags, add_model_flags, experiment_arguments
from tatagen.cli.llm_flags import add_baseline_flags, baseline_arguments
from tatagen.cli.score_table import add_score_flags, print_scores, score_arguments


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_model_flags(parser)
    add_experiment_flags(parser)
    add_baseline_flags(parser)
    add_score_flags(parser)


def run(args: argparse.Namespace) -> None:
    if baseline := baseline_arguments(args):
        print_scores(workflows.evaluate_llm(**baseline, **score_arguments(args)), args)
    else:
        print_scores(workflows.evaluate(**experiment_arguments(args), **score_arguments(args)).scores, args)
