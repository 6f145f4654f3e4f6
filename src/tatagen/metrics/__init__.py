"""Scores for descriptions, from 0 to 1. One module for each metric."""

from tatagen.metrics.base import Metric, Statistics
from tatagen.metrics.catalogue import DEFAULT_METRICS, FAST_METRICS, METRICS, MetricModels, load_metrics
from tatagen.metrics.corpus import corpus_scores
from tatagen.metrics.significance import Resampling

__all__ = [
    "DEFAULT_METRICS",
    "FAST_METRICS",
    "METRICS",
    "Metric",
    "MetricModels",
    "Resampling",
    "Statistics",
    "corpus_scores",
    "load_metrics",
]
