"""Refuses a metric that lacks what it needs, before any work is done for it."""

from collections.abc import Mapping, Sequence

from tatagen.errors import InputError
from tatagen.metrics.base import Metric
from tatagen.metrics.held_out import check_held_out
from tatagen.tables import LANGUAGES, Example


def check_needs(metrics: Mapping[str, Metric], examples: Sequence[Example]) -> None:
    """Each metric must have tables if it reads them, and some in its language that it was not trained on."""
    check_tables(metrics, examples)
    check_languages(metrics, examples)
    for name, metric in metrics.items():
        if all(map(metric.exposure.withholds, examples)):
            check_held_out(name, metric.exposure, examples)


def check_languages(metrics: Mapping[str, Metric], examples: Sequence[Example]) -> None:
    for name, metric in metrics.items():
        if metric.language and not any(example.language == metric.language for example in examples):
            raise InputError(
                f"{name} reads only {LANGUAGES[metric.language]}, and none of these tables has an id such as "
                f"SR15-{metric.language}-4. Take it out of --metrics, or put the language in the ids."
            )


def check_tables(metrics: Mapping[str, Metric], examples: Sequence[Example]) -> None:
    """Another project's SeqIO task may have no table fields."""
    names = [name for name, metric in metrics.items() if metric.needs_table]
    if names and (lacking := next((example for example in examples if not example.has_table), None)):
        raise InputError(
            f"The example {lacking.id or 'given'} has no table, without which {', '.join(names)} cannot be "
            "measured. Give the task the fields title, unit_of_measure and table_data, or use only chrf, "
            "bleu, repetition and bertscore."
        )
