"""Copies the tutorials' files into a new folder. They are model-written, and about invented places."""

import argparse

from tatagen.workflows.examples import copy_examples


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("folder", metavar="FOLDER", help="a new or empty folder")


def run(args: argparse.Namespace) -> None:
    copy_examples(args.folder)
    print(args.folder)
