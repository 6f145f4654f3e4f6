"""The flags that say how to read a user's own table."""

import argparse
from typing import Any

TABLE_FORMATS = "CSV, TSV, XLSX, Markdown or TaTA's JSON"
_OPTIONS = ("title", "unit", "sheet", "encoding", "decimal", "brackets", "header_rows", "label_columns")


def add_table_flags(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("reading a table")
    group.add_argument("--title", metavar="TEXT", help="the table's title, instead of any above its headers")
    group.add_argument("--unit", metavar="TEXT", help="what its values measure, such as Percent")
    group.add_argument("--sheet", metavar="NAME", help="a workbook's sheet, by name or by number from 1")
    group.add_argument("--encoding", metavar="NAME", help="a text file's encoding, such as windows-1250")
    group.add_argument("--decimal", metavar="{point,comma}", help="the decimal mark: settles what 1,234 is")
    group.add_argument("--brackets", metavar="{negative,positive}", help="settles what (12) is")
    group.add_argument("--header-rows", type=int, metavar="N", help="how many rows of headers there are")
    group.add_argument("--label-columns", type=int, metavar="N", help="how many first columns name the rows")


def table_options(args: argparse.Namespace) -> dict[str, Any]:
    """The flags that were given, as keyword arguments of `read_tables`."""
    return {name: getattr(args, name) for name in _OPTIONS if getattr(args, name) is not None}
