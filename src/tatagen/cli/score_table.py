"""Scores as a table for a terminal."""

from tatagen.cli.columns import format_columns
from tatagen.workflows.scoring import Scores


def format_scores(scores: Scores) -> str:
    """A row for each language and one for all together, then the signature. Has no final newline."""
    groups = [(language, scores.counts[language], values) for language, values in scores.by_language.items()]
    groups.append(("overall", sum(scores.counts.values()), scores.overall))
    rows = [(name, count, *(f"{value:.4f}" for value in values.values())) for name, count, values in groups]
    table = format_columns([("language", "tables", *scores.overall), *rows])
    return "\n".join([table, "", *scores.signature.split()])
