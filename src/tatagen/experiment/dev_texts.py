"""What a model writes about some dev tables while it trains: its scores, and a few of its texts."""

import dataclasses
import html
import logging
from collections.abc import Sequence

import jax

from tatagen.errors import InputError
from tatagen.experiment.config import Experiment
from tatagen.experiment.measuring import prepare_metrics
from tatagen.inference.inputs import Tokenized
from tatagen.metrics import METRICS, MetricModels
from tatagen.metrics.catalogue import metric_names
from tatagen.model.architecture import Architecture, Params
from tatagen.model.pretrained import Model
from tatagen.model.vocabulary import Vocabulary
from tatagen.tables import Prediction
from tatagen.training.loop import DevReport
from tatagen.training.recipe import LOSS
from tatagen.writing.writer import TextRequest, Writer

_log = logging.getLogger(__name__)

_ALWAYS = ("chrf", "supported")
_SAMPLES = 5


class DevTexts:
    """Has a model describe `EVAL_TABLES` of the dev tables, the same ones each time, and scores its texts.

    Attributes:
        rows: The tables, evenly spaced among those that have a reference.
        decoding: The run's own, but with nothing chosen among or replaced, so that the model alone is seen.
    """

    def __init__(self, experiment: Experiment, dev: Sequence[Tokenized]) -> None:
        self._experiment, self._best = experiment, experiment.recipe.best_metric
        referenced = [row for row in dev if row.example.references]
        count = min(
            len(referenced), len(referenced) if (asked := experiment.recipe.eval_tables) is None else asked
        )
        self.rows = [referenced[index * len(referenced) // count] for index in range(count)]
        self.decoding = dataclasses.replace(
            experiment.decoding, num_candidates=1, num_rounds=1, grammar_fallback=False
        )
        loaded = prepare_metrics(self._names(), models=self._models()) if self.rows else {}
        covered = {
            name: [n for n, row in enumerate(self.rows) if one.covers(row.example)]
            for name, one in loaded.items()
        }
        self._metrics = {name: (loaded[name], indices) for name, indices in covered.items() if indices}
        if self._best != LOSS and self._best not in self._metrics:
            raise InputError(
                f"BEST_METRIC is {self._best!r}, which can score none of the {len(self.rows)} dev tables "
                "that are decoded. It needs a dev split with references, in a language that it reads, "
                "and EVAL_TABLES above 0. Or set BEST_METRIC = 'loss'."
            )
        if lacking := [name for name in loaded if name not in self._metrics]:
            _log.info("Not logged, since it can score none of the dev tables: %s.", ", ".join(lacking))

    def of_weights(self, architecture: Architecture, vocabulary: Vocabulary, params: Params) -> DevReport:
        """Decodes with the built-in engine, and scores that."""
        experiment = self._experiment
        model = Model(
            name="the run",
            architecture=architecture,
            vocabulary=vocabulary,
            params=jax.tree.map(_one_copy, params),
        )
        writer = Writer(
            model,
            self.decoding,
            experiment.blueprint_kind,
            experiment.recipe.dtype,
            steps=experiment.data.plan_steps,
            prompts=experiment.prompt_form,
        )
        return self.report(writer.write([TextRequest(row) for row in self.rows], quietly=True))

    def report(self, predictions: Sequence[Prediction]) -> DevReport:
        """The scores and samples of a prediction for each of the rows."""
        scores = {
            name: metric.score(
                metric.measure(
                    [predictions[n].text for n in indices], [self.rows[n].example for n in indices]
                )
            )
            for name, (metric, indices) in self._metrics.items()
        }
        shown = sorted({index * len(self.rows) // _SAMPLES for index in range(_SAMPLES)})
        samples = [
            (
                predictions[n].id,
                predictions[n].blueprint or "",
                predictions[n].text,
                self.rows[n].example.references[0],
            )
            for n in shown
        ]
        merit = (
            None
            if self._best == LOSS
            else scores[self._best] * (-1 if METRICS[self._best].lower_is_better else 1)
        )
        return DevReport(
            scores, _html_table(("Table", "Blueprint", "Text", "First reference"), samples), merit
        )

    def _names(self) -> list[str]:
        asked = self._experiment.metrics.eval_metrics
        return [*_ALWAYS, *(metric_names(asked) if asked else ()), *[self._best] * (self._best != LOSS)]

    def _models(self) -> MetricModels:
        given = self._experiment.metrics
        models = {
            "check": given.check_model,
            "stata": given.stata_scorer,
            "bertscore": given.bertscore_model,
            "bertscore_layer": given.bertscore_layer,
            "factkb": given.factkb_model,
        }
        used = {name.partition("_")[0] for name in self._names()}
        return MetricModels(**{name: one for name, one in models.items() if name.partition("_")[0] in used})  # type: ignore[arg-type]


def _one_copy(weights: jax.Array) -> jax.Array:
    """The first device's copy of weights that every device has. Those that are shared out stay so."""
    is_copied = isinstance(weights, jax.Array) and weights.sharding.is_fully_replicated
    return weights.addressable_data(0) if is_copied else weights


def _html_table(header: Sequence[str], rows: Sequence[Sequence[str]]) -> str:
    """Without an empty second column. TensorBoard reads Markdown, but leaves the text in HTML as it is."""
    kept = [column for column in range(len(header)) if column != 1 or any(row[column] for row in rows)]
    lines = (
        "".join(f"<{tag}>{html.escape(' '.join(row[column].split()))}</{tag}>" for column in kept)
        for tag, row in (("th", header), *(("td", row) for row in rows))
    )
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"
