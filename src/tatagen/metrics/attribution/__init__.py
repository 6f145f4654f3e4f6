"""A fast, readable estimate of whether a person would call a text understandable and attributable."""

from tatagen.metrics.attribution.checker import Checker, Verdict
from tatagen.metrics.attribution.features import states_value
from tatagen.metrics.attribution.fitting import cross_validate, fit_checker
from tatagen.metrics.attribution.fluency import repetition

__all__ = ["Checker", "Verdict", "cross_validate", "fit_checker", "repetition", "states_value"]
