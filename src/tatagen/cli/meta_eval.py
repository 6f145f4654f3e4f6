"""Gives each metric's Pearson r with human labels: overall, for each language, and within each system."""

import argparse
import json
from collections.abc import Mapping, Sequence

from tatagen.cli.columns import format_columns
from tatagen.cli.metric_flags import add_metric_flags, add_tables_flag, metric_arguments, resampling_argument
from tatagen.cli.score_table import ABSENT, JSON_HELP, format_interval, format_signature
from tatagen.metrics.correlation import Correlation
from tatagen.metrics.meta_evaluation import MetaEvaluation
from tatagen.report.markup import markdown_table
from tatagen.workflows.scoring import meta_evaluate

_COLUMNS = ("texts", "tables", "r", "95% interval", "p")
_LEVEL = 0.05
_SMALLEST_P = 0.001


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("annotations", metavar="ANNOTATIONS", help="ratings.csv, or TaTA's annotations")
    add_tables_flag(parser, default="the data set's files beside ANNOTATIONS")
    add_metric_flags(parser, ["fast"])
    parser.add_argument("--languages", default="", metavar="TAGS", help="only these, such as en,fr,pt-BR")
    parser.add_argument(
        "--question",
        default="attributable",
        metavar="NAME",
        help="the column of answers (default: %(default)s)",
    )
    parser.add_argument(
        "--same-texts", action="store_true", help="use only the texts that every metric may score"
    )
    parser.add_argument(
        "--assume-unseen",
        action="store_true",
        help="trust that a model which does not record its training tables saw none of these",
    )
    output = parser.add_mutually_exclusive_group()
    output.add_argument("--json", action="store_true", help=JSON_HELP)
    output.add_argument("--markdown", action="store_true", help="print three tables with a row a metric")


def run(args: argparse.Namespace) -> None:
    result = meta_evaluate(
        args.annotations,
        args.tables or (),
        **metric_arguments(args),
        languages=args.languages.split(","),
        question=args.question,
        same_texts=args.same_texts,
        assume_unseen=args.assume_unseen,
        resampling=resampling_argument(args),
    )
    if args.json:
        print(json.dumps(result.to_json(), indent=2))
    else:
        print(_markdown(result) if args.markdown else _text(result))


def _text(result: MetaEvaluation) -> str:
    groups = {
        "overall": result.overall,
        **{f"language {name}": found for name, found in result.by_language.items()},
        **{f"system {name}": found for name, found in result.by_system.items()},
    }
    rows: list[Sequence[str]] = []
    for title, correlations in groups.items():
        # Every metric is listed overall, even one that had nothing left to score.
        shown = {name: found for name, found in correlations.items() if found.texts or title == "overall"}
        if shown:
            rows += [(title, *_COLUMNS), *((f"  {name}", *_cells(found)) for name, found in shown.items())]
            rows.append([""] * (len(_COLUMNS) + 1))
    notes = "\n".join(f"{name}: {note}" for name, note in result.notes.items())
    return "\n\n".join(
        filter(None, [format_columns(rows[:-1]), _source(result), notes, format_signature(result.signature)])
    )


def _source(result: MetaEvaluation) -> str:
    return "The ratings are model-labelled." * ("model" in result.labelled_by)


def _cells(found: Correlation) -> tuple[str, ...]:
    p = found.p_value
    return (
        *(f"{found.texts:,}", f"{found.tables:,}"),
        ABSENT if found.r is None else f"{found.r:z.3f}",
        format_interval(found.interval, "z.3f"),
        ABSENT if p is None else f"<{_SMALLEST_P}" if p < _SMALLEST_P else f"{p:.3f}",
    )


def _markdown(result: MetaEvaluation) -> str:
    def matrix(groups: Mapping[str, Mapping[str, Correlation]]) -> str:
        rows = {name: [_brief(group[name]) for group in groups.values()] for name in result.overall}
        return _markdown_table(list(groups), rows)

    parts = [
        _markdown_table(_COLUMNS, {name: _cells(found) for name, found in result.overall.items()}),
        *(matrix(groups) for groups in (result.by_language, result.by_system) if groups),
        f"Each cell is r with its 95% interval. † marks p ≥ {_LEVEL}. {_source(result)}".strip(),
        "\n".join(f"- `{name}`: {note}" for name, note in result.notes.items()),
        f"```\n{format_signature(result.signature)}\n```",
    ]
    return "\n\n".join(filter(None, parts))


def _brief(found: Correlation) -> str:
    if found.r is None:
        return ABSENT
    mark = "" if found.p_value is not None and found.p_value < _LEVEL else "†"
    return f"{found.r:z.2f}{mark} ({format_interval(found.interval, 'z.2f')})"


def _markdown_table(columns: Sequence[str], rows: Mapping[str, Sequence[str]]) -> str:
    return markdown_table(["metric", *columns], [(f"`{name}`", *cells) for name, cells in rows.items()])
