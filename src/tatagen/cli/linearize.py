"""Prints each table in a file on one line, as a model reads it."""

import argparse

from tatagen.tables import linearize, read_examples


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="tables in TaTA's format, or - for standard input")


def run(args: argparse.Namespace) -> None:
    for example in read_examples(args.file):
        print(linearize(example.table))
