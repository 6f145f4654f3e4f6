"""Prints each table in a file on one line, as a model reads it."""

import argparse

from tatagen.cli.table_flags import TABLE_FORMATS, add_table_flags, table_options
from tatagen.tables import linearize
from tatagen.tables.user_tables import read_tables


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help=f"{TABLE_FORMATS}, or - for standard input")
    add_table_flags(parser)


def run(args: argparse.Namespace) -> None:
    for example in read_tables(args.file, **table_options(args)):
        print(linearize(example.table))
