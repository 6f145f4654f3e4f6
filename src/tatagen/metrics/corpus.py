"""The metrics by name, and their scores over a corpus."""

import logging
from collections.abc import Callable, Sequence

from tatagen.errors import InputError
from tatagen.metrics.base import Metric
from tatagen.metrics.bleu import Bleu
from tatagen.metrics.chrf import Chrf

_log = logging.getLogger(__name__)

METRICS: dict[str, Callable[..., Metric]] = {"chrf": Chrf, "bleu": Bleu}
DEFAULT_METRICS = ("chrf", "bleu")


def load_metrics(names: Sequence[str], *, paper: bool = False) -> dict[str, Metric]:
    """The metrics with these names, in any letter case. A string is a comma-separated list of them."""
    listed = names.split(",") if isinstance(names, str) else names
    wanted = [name.strip().lower() for name in listed if name.strip()]
    unknown = [name for name in wanted if name not in METRICS]
    if unknown or not wanted:
        problem = f"There is no metric called {unknown[0]!r}" if unknown else "No metric was named"
        raise InputError(f"{problem}. Choose from {', '.join(METRICS)}.")
    return {name: METRICS[name](paper=paper) for name in wanted}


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
        metrics: Names from `METRICS`.
        paper: Use the published settings, which neither normalise Unicode nor handle ragged references.
    """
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
    kept_texts, kept_references = zip(*pairs, strict=True)
    return {
        name: metric.score(metric.statistics(kept_texts, kept_references)) for name, metric in loaded.items()
    }
