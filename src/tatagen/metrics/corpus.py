"""Corpus scores for plain strings, without tables or ids."""

import logging
from collections.abc import Sequence

from tatagen.errors import InputError
from tatagen.metrics.catalogue import DEFAULT_METRICS, METRICS, load_metrics, metric_names
from tatagen.tables import Example, Table

_log = logging.getLogger(__name__)


def corpus_scores(
    texts: Sequence[str],
    references: Sequence[Sequence[str]],
    *,
    metrics: Sequence[str] = DEFAULT_METRICS,
    paper: bool = False,
) -> dict[str, float]:
    """Each metric's corpus score, from 0 to 1.

    Args:
        texts: The descriptions to score.
        references: For each text, a list of its references. Blank ones are ignored, and a text that has
            none is left out with a warning.
        metrics: Names from `METRICS`, of metrics that need no table.
        paper: Use the published settings, which neither normalise Unicode nor handle ragged references.
    """
    if with_table := [name for name in metric_names(metrics) if METRICS[name].needs_table]:
        raise InputError(f"{with_table[0]} needs each text's table. Use `tatagen.workflows.score`.")
    loaded = load_metrics(metrics, paper=paper)
    if len(texts) != len(references) or any(isinstance(group, str) for group in references):
        raise InputError(
            f"There are {len(texts)} texts, so references must be {len(texts)} lists of strings: "
            "one list for each text, holding all of that text's references."
        )
    groups = ([reference for reference in group if reference.strip()] for group in references)
    pairs = [(text, group) for text, group in zip(texts, groups, strict=True) if group]
    if not pairs:
        raise InputError("No text has a reference, so there is nothing to score. Use tables with table_text.")
    if len(pairs) < len(texts):
        _log.warning("Left out %d of %d texts, which have no reference.", len(texts) - len(pairs), len(texts))
    kept = [text for text, _ in pairs]
    examples = [Example(id="", table=Table(grid=()), references=tuple(group)) for _, group in pairs]
    return {name: metric.score(metric.measure(kept, examples)) for name, metric in loaded.items()}
