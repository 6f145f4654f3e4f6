"""Shows the versions, devices, extras and data found, and what to do about each that is missing."""

import argparse

from tatagen import workflows


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", metavar="FOLDER", help="the data folder to check (default: TATAGEN_DATA)")


def run(args: argparse.Namespace) -> int:
    findings = workflows.diagnose(args.data)
    width = max(len(finding.subject) for finding in findings)
    for finding in findings:
        print(f"{finding.status:<9}{finding.subject:<{width}}  {finding.detail}")
        if finding.remedy:
            print(" " * (width + 11) + finding.remedy)
    return int(any(finding.status == "problem" for finding in findings))
