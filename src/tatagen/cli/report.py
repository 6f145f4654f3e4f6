"""Writes one HTML page, and Markdown and LaTeX: scores with intervals, tests, plots, failures and outputs."""

import argparse

from tatagen.cli.metric_flags import add_metric_flags, add_tables_flag, metric_arguments, resampling_argument
from tatagen.study.reports.contents import REPORT_METRICS
from tatagen.workflows.reporting import report


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "sources",
        nargs="+",
        metavar="[NAME=]SOURCE",
        help="a study's folder, a run or a file of predictions; those of one NAME are seeds of one system",
    )
    parser.add_argument("--out", default="report", metavar="FOLDER", help="(default: %(default)s)")
    add_tables_flag(parser, default="a study's own, or a run's test split")
    parser.add_argument("--study", metavar="NAME", help="only this one of the studies in a folder")
    parser.add_argument("--baseline", metavar="NAME", help="to test against (default: vanilla, or the first)")
    parser.add_argument("--annotations", metavar="FILE", help="human labels to correlate the metrics with")
    parser.add_argument(
        "--ratings",
        action="append",
        default=[],
        metavar="FOLDER",
        help="from `ratings` (default: a study's ratings/)",
    )
    parser.add_argument(
        "--examples", type=int, default=12, metavar="N", help="tables shown with their outputs (default: 12)"
    )
    add_metric_flags(parser, [], described=f"a study's own, or {','.join(REPORT_METRICS)}")


def run(args: argparse.Namespace) -> None:
    chosen = {
        name: getattr(args, name)
        for name in ("out", "study", "baseline", "annotations", "ratings", "examples")
    }
    metrics = metric_arguments(args)
    if not args.metrics:
        del metrics["metrics"]
    resampling = resampling_argument(args)
    print(report(args.sources, tables=args.tables or (), resampling=resampling, **chosen, **metrics), end="")
