"""Generators trained on raw text: rules expand an input into a forest, and a selector picks one text.

After Belz (2005), "Statistical Generation: Three Methods Compared and Evaluated". Imports no array library.
"""

from tatagen.grammar.chart import Analysis, Decision, analyse
from tatagen.grammar.counting import count_realisations
from tatagen.grammar.derivation import Derivation, Span
from tatagen.grammar.forest import Forest, NothingToSayError, expand
from tatagen.grammar.length_bias import fit_word_bonus
from tatagen.grammar.ngram_model import NGramModel
from tatagen.grammar.ngram_search import best_by_ngrams
from tatagen.grammar.rules import Choice, Rules, Symbol, Value, nonterminal
from tatagen.grammar.stepwise import greedy, roulette, uniform
from tatagen.grammar.tokens import split_words
from tatagen.grammar.treebank import Treebank, labelled_brackets
from tatagen.grammar.viterbi import k_best, likeliest_string, viterbi

__all__ = [
    "Analysis",
    "Choice",
    "Decision",
    "Derivation",
    "Forest",
    "NGramModel",
    "NothingToSayError",
    "Rules",
    "Span",
    "Symbol",
    "Treebank",
    "Value",
    "analyse",
    "best_by_ngrams",
    "count_realisations",
    "expand",
    "fit_word_bonus",
    "greedy",
    "k_best",
    "labelled_brackets",
    "likeliest_string",
    "nonterminal",
    "roulette",
    "split_words",
    "uniform",
    "viterbi",
]
