"""The flags that `score`, `eval`, `compare`, `meta-eval` and `report` share."""

import argparse
from collections.abc import Sequence
from typing import Any

from tatagen.metrics import DEFAULT_METRICS, METRICS, MetricModels, Resampling, bertscore, factkb


def add_tables_flag(parser: argparse.ArgumentParser, *, default: str | None = None) -> None:
    parser.add_argument(
        "--tables",
        action="append",
        required=default is None,
        metavar="FILE",
        help="tables and their references: a data set's file in JSON Lines, ToTTo's format or TaTA's, or "
        "any file that `tatagen read` opens; may be given several times"
        + (f" (default: {default})" if default else ""),
    )


def add_metric_flags(
    parser: argparse.ArgumentParser, default: Sequence[str] = DEFAULT_METRICS, *, described: str = ""
) -> None:
    metrics = parser.add_argument_group("metrics")
    metrics.add_argument(
        "--metrics",
        default=",".join(default),
        metavar="NAMES",
        help=f"comma-separated, from {', '.join(METRICS)}; fast means seven that need no download "
        f"(default: {described or ','.join(default)})",
    )
    metrics.add_argument(
        "--paper",
        action="store_true",
        help="use the published chrF and BLEU: no Unicode normalisation, and references padded with empty "
        "strings",
    )
    metrics.add_argument("--check-model", metavar="FILE", help="weights from train-check (default: shipped)")
    metrics.add_argument(
        "--stata-model", metavar="RUN_OR_HUB_NAME", help="the StATA model (default: the paper's checkpoint)"
    )
    metrics.add_argument(
        "--stata-allow-seen",
        action="store_true",
        help="also let StATA score the tables that it was trained on, and mark the score",
    )
    for name, model in (("bertscore", bertscore.DEFAULT_MODEL), ("factkb", factkb.DEFAULT_MODEL)):
        metrics.add_argument(f"--{name}-model", metavar="FOLDER_OR_HUB_NAME", help=f"(default: {model})")
    metrics.add_argument(
        "--bertscore-layer", type=int, metavar="N", help="(default: three quarters of the model's depth)"
    )
    add_resampling_flags(parser)


def add_resampling_flags(parser: argparse.ArgumentParser) -> None:
    draws = parser.add_argument_group("resampling")
    draws.add_argument(
        "--resamples", type=int, metavar="N", help=f"draws of the tables (default: {Resampling.resamples})"
    )
    draws.add_argument("--seed", type=int, metavar="N", help=f"their seed (default: {Resampling.seed})")


def metric_arguments(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments that the workflows take for the metrics' flags."""
    models = MetricModels(
        check=args.check_model,
        stata=args.stata_model,
        stata_allow_seen=args.stata_allow_seen or None,
        bertscore=args.bertscore_model,
        bertscore_layer=args.bertscore_layer,
        factkb=args.factkb_model,
    )
    return {"metrics": args.metrics.split(","), "paper": args.paper, "models": models}


def resampling_argument(args: argparse.Namespace) -> Resampling | None:
    """The settings of `--resamples` and `--seed`, or None if neither was given."""
    given = {name: value for name in ("resamples", "seed") if (value := getattr(args, name)) is not None}
    return Resampling(**given) if given else None
