"""Scores for descriptions, from 0 to 1. One module for each metric."""

from tatagen.metrics.base import Metric, Statistics
from tatagen.metrics.corpus import DEFAULT_METRICS, METRICS, corpus_scores, load_metrics

__all__ = ["DEFAULT_METRICS", "METRICS", "Metric", "Statistics", "corpus_scores", "load_metrics"]
