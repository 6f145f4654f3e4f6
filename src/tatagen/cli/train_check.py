"""Fits the model behind `check` to human annotations, and gives its Pearson r with them on unseen tables."""

import argparse
import logging

from tatagen.cli.columns import format_columns
from tatagen.metrics.attribution.training import train_check

_log = logging.getLogger(__name__)


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "annotations", metavar="ANNOTATIONS", help="ratings.csv, or TaTA's all_human_annotations.csv"
    )
    parser.add_argument("--out", required=True, metavar="FILE", help="where to write the weights, as JSON")
    parser.add_argument(
        "--tables",
        action="append",
        default=[],
        metavar="FILE",
        help="the annotated tables; may be given several times (default: the data files beside ANNOTATIONS)",
    )
    parser.add_argument(
        "--split", metavar="NAME", help="fit only to this set, such as dev, and measure on the rest"
    )
    parser.add_argument(
        "--folds",
        type=int,
        default=5,
        help="folds of tables to cross-validate in, or 0 (default: %(default)s)",
    )
    parser.add_argument(
        "--seed", type=int, default=0, help="deals the tables into folds (default: %(default)s)"
    )
    parser.add_argument(
        "--credit",
        metavar="TEXT",
        help="whose work the annotations are (default: TaTA's, for its file)",
    )


def run(args: argparse.Namespace) -> None:
    trained = train_check(
        args.annotations,
        args.out,
        tables=args.tables,
        split=args.split,
        folds=args.folds,
        seed=args.seed,
        credit=args.credit,
    )
    checker = trained.checker
    _log.info(
        "Wrote %s, fitted to %d annotations of %d tables.",
        args.out,
        checker.annotations,
        len(checker.seen_tables),
    )
    rows = [
        (measured, system, agreement.texts, "-" if agreement.r is None else f"{agreement.r:.3f}")
        for measured, groups in (
            (f"{args.folds} folds", trained.cross_validated),
            ("held out", trained.held_out),
        )
        for system, agreement in groups.items()
    ]
    if rows:
        print(format_columns([("measured", "system", "texts", "r"), *rows], labels=2), end="\n\n")
    print(checker.signature)
