"""Loads metrics with their models, and runs them over joined predictions, once for each text."""

import dataclasses
import logging
import os
from collections.abc import Mapping, Sequence

from tatagen.errors import InputError
from tatagen.metrics import Metric, MetricModels, Statistics, load_metrics
from tatagen.metrics.catalogue import metric_names
from tatagen.metrics.needs import check_needs
from tatagen.metrics.scored_tables import Joined
from tatagen.tables import LANGUAGES, Example

_log = logging.getLogger(__name__)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Measured:
    """One metric's counts on some tables: for each system, a list in the order of `ids`."""

    ids: list[str]
    systems: list[list[Statistics]]


def prepare_metrics(
    names: Sequence[str], *, paper: bool = False, models: MetricModels | None = None
) -> dict[str, Metric]:
    """As `load_metrics`, but StATA is loaded too. A model for a metric that was not asked for is refused."""
    wanted, models = metric_names(names), models or MetricModels()
    families = {name.partition("_")[0] for name in wanted}
    for setting, value in vars(models).items():
        family, _, detail = setting.partition("_")
        flag = f"--{family}-{detail.replace('_', '-') or 'model'}"
        if value is not None and family not in families:
            raise InputError(f"{flag} is given, but unused. Add {family} to --metrics.")
    if "stata" in families and isinstance(models.stata, str | os.PathLike | None):
        from tatagen.experiment.stata import load_stata

        models = dataclasses.replace(
            models, stata=load_stata(models.stata, allow_seen=bool(models.stata_allow_seen))
        )
    return load_metrics(wanted, paper=paper, models=models)


def needs_references(metrics: Mapping[str, Metric]) -> bool:
    """Whether tables without references are left out, which they then are for every metric."""
    return any(metric.needs_references for metric in metrics.values())


def signature_of(metrics: Mapping[str, Metric]) -> str:
    return " ".join(metric.signature for metric in metrics.values())


def notes_on(metrics: Mapping[str, Metric], examples: Sequence[Example]) -> dict[str, str]:
    """For each learned metric whose score is not of all these tables, held out: what must stand beside it."""
    return {name: note for name, metric in metrics.items() if (note := metric.exposure.note(examples))}


def measure_all(metrics: Mapping[str, Metric], joined: Joined) -> dict[str | None, dict[str, Measured]]:
    """The counts by language and then by metric. The language None holds all the tables together."""
    check_needs(metrics, joined.examples)
    languages = [None, *sorted({example.language for example in joined.examples})]
    found: dict[str | None, dict[str, Measured]] = {language: {} for language in languages}
    for name, metric in metrics.items():
        rows = [index for index, example in enumerate(joined.examples) if metric.covers(example)]
        if metric.language and len(rows) < len(joined.examples):
            _log.info(
                "%s reads only %s, so its overall score is of %d of the %d tables.",
                *(name, LANGUAGES[metric.language], len(rows), len(joined.examples)),
            )
        counts = _counts(metric, joined, rows)
        for language in languages:
            if group := [index for index in rows if language in (None, joined.examples[index].language)]:
                own = _counts(metric, joined, group) if metric.depends_on_corpus and group != rows else counts
                found[language][name] = Measured(
                    ids=[joined.examples[index].id for index in group],
                    systems=[[system[index] for index in group] for system in own],
                )
    return found


def _counts(metric: Metric, joined: Joined, rows: Sequence[int]) -> list[dict[int, Statistics]]:
    """One call for all the systems, so that a model reads each reference once."""
    texts = [system[index] for index in rows for system in joined.texts]
    counts = metric.measure(texts, [joined.examples[index] for index in rows for _ in joined.texts])
    systems = len(joined.texts)
    return [dict(zip(rows, counts[system::systems], strict=True)) for system in range(systems)]
