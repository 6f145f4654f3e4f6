"""How commands print scores: as a table for a terminal, or as JSON."""

import argparse
import json
from collections.abc import Mapping
from typing import Any

from tatagen.cli.columns import format_columns
from tatagen.cli.metric_flags import add_metric_flags, metric_arguments, resampling_argument
from tatagen.metrics import Resampling
from tatagen.metrics.scores import Intervals, Scores
from tatagen.metrics.significance import Interval

ABSENT = "-"
JSON_HELP = "print one JSON object instead of a table"


def add_score_flags(parser: argparse.ArgumentParser) -> None:
    add_metric_flags(parser)
    parser.add_argument(
        "--intervals",
        action="store_true",
        help="add 95%% bootstrap intervals; --resamples or --seed does too",
    )
    parser.add_argument("--json", action="store_true", help=JSON_HELP)


def score_arguments(args: argparse.Namespace) -> dict[str, Any]:
    """The keyword arguments that `score` and `evaluate` take for these flags."""
    intervals = resampling_argument(args) or (Resampling() if args.intervals else None)
    return metric_arguments(args) | {"intervals": intervals}


def print_scores(scores: Scores, args: argparse.Namespace) -> None:
    print(json.dumps(scores.to_json(), indent=2) if args.json else format_scores(scores))


def format_scores(scores: Scores) -> str:
    """A row for each language and one for all together, then the signature. Has no final newline."""
    groups = [(language, scores.counts[language], values) for language, values in scores.by_language.items()]
    groups.append(("overall", sum(scores.counts.values()), scores.overall))
    rows = [
        (name, count, *(f"{values[metric]:.4f}" if metric in values else ABSENT for metric in scores.overall))
        for name, count, values in groups
    ]
    names = [marked(metric, scores.notes) for metric in scores.overall]
    tables = [format_columns([("language", "tables", *names), *rows])]
    if scores.intervals:
        tables.append(_format_intervals(scores.intervals, names))
    return "\n\n".join(
        filter(None, [*tables, format_notes(scores.notes), format_signature(scores.signature)])
    )


def marked(metric: str, notes: Mapping[str, str]) -> str:
    """A metric's name, with a star if it has a note."""
    return metric + "*" * (metric in notes)


def format_notes(notes: Mapping[str, str]) -> str:
    return "\n".join(f"* {metric}: {note}" for metric, note in notes.items())


def format_signature(signature: str) -> str:
    return "\n".join(signature.split())


def format_interval(interval: Interval | None, form: str = ".4f") -> str:
    return f"{interval[0]:{form}} to {interval[1]:{form}}" if interval else ABSENT


def _format_intervals(intervals: Intervals, names: list[str]) -> str:
    rows = [
        (name, *(format_interval(found.get(metric)) for metric in intervals.overall))
        for name, found in [*intervals.by_language.items(), ("overall", intervals.overall)]
    ]
    return format_columns([("95% interval", *names), *rows])
