"""Wind statements for marine forecasts, as in the SUMTIME-METEO corpus: the engine's first grammar."""

from tatagen.grammar.wind.conversion import reverse_engineer
from tatagen.grammar.wind.corpus import SAMPLE, WindExample, format_corpus, read_corpus, read_vectors
from tatagen.grammar.wind.generator import METHODS, Selector, WindGenerator, train_generator
from tatagen.grammar.wind.model_files import load_generator, save_generator
from tatagen.grammar.wind.tab_files import read_tab
from tatagen.grammar.wind.vectors import Vector, format_vector, parse_vector

__all__ = [
    "METHODS",
    "SAMPLE",
    "Selector",
    "Vector",
    "WindExample",
    "WindGenerator",
    "format_corpus",
    "format_vector",
    "load_generator",
    "parse_vector",
    "read_corpus",
    "read_tab",
    "read_vectors",
    "reverse_engineer",
    "save_generator",
    "train_generator",
]
