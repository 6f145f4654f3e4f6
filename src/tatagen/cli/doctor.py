"""Shows the versions, devices, extras and data found, and what to do about each that is missing."""

import argparse

from tatagen import workflows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", metavar="FOLDER", help="the data folder to check (default: TATAGEN_DATA)")
    parser.add_argument(
        "--require",
        action="append",
        default=[],
        choices=("t5x", "tpu", "gpu"),
        help="end with status 1 if this is missing; may be repeated",
    )
    parser.add_argument(
        "--config-path",
        action="store_true",
        help="print only the folder that holds gin/ and t5x_configs/, for T5X's --gin_search_paths",
    )


def run(args: argparse.Namespace) -> int:
    if args.config_path:
        from tatagen.workflows.gin_macros import config_root

        print(config_root())
        return 0
    findings = workflows.diagnose(args.data, args.require)
    width = max(len(finding.subject) for finding in findings)
    for finding in findings:
        print(f"{finding.status:<9}{finding.subject:<{width}}  {finding.detail}")
        if finding.remedy:
            print(" " * (width + 11) + finding.remedy)
    return int(any(finding.status == "problem" for finding in findings))
