"""A trained wind generator: the base generator, and the models that choose among its statements."""

import dataclasses
import functools
import random
from collections.abc import Mapping, Sequence

from tatagen.errors import InputError, require
from tatagen.grammar.chart import Analysis, analyse
from tatagen.grammar.derivation import Derivation
from tatagen.grammar.forest import Forest
from tatagen.grammar.length_bias import fit_word_bonus
from tatagen.grammar.ngram_model import NGramModel
from tatagen.grammar.ngram_search import best_by_ngrams
from tatagen.grammar.stepwise import greedy, roulette, uniform
from tatagen.grammar.tokens import split_words
from tatagen.grammar.treebank import Treebank
from tatagen.grammar.viterbi import K_BEST, likeliest_string, viterbi
from tatagen.grammar.wind.base_generator import WindGrammar
from tatagen.grammar.wind.corpus import WindExample
from tatagen.grammar.wind.phrases import collect_phrases

METHODS = ("greedy", "viterbi", "string", "ngram", "roulette", "random")
MAX_K = 10_000
# Enough to fit one number, and few enough that the searches it takes are quick.
_BONUS_EXAMPLES = 40


@dataclasses.dataclass(frozen=True)
class Selector:
    """How to choose a statement.

    Attributes:
        method: One of `METHODS`. `string` is the likeliest string, summed over its derivations.
        plain: Ignore the contexts of decisions, as the paper's model does.
        correct_length: Add the bonus for each word that was fitted in training.
        k: How many derivations `string` sums over.
    """

    method: str = "greedy"
    _: dataclasses.KW_ONLY
    plain: bool = False
    correct_length: bool = False
    k: int = K_BEST

    def __post_init__(self) -> None:
        require(self.method in METHODS, "method", self.method, f"one of {', '.join(METHODS)}")
        require(1 <= self.k <= MAX_K, "k", self.k, f"from 1 to {MAX_K:,}")
        if self.correct_length and self.method not in ("viterbi", "ngram"):
            raise InputError(
                f"The length correction is for viterbi and ngram. Leave it out for {self.method}."
            )

    @property
    def search(self) -> str:
        """The name under which this selector's word bonus is kept."""
        return "plain viterbi" if self.plain and self.method == "viterbi" else self.method


CORRECTABLE = (Selector("viterbi"), Selector("viterbi", plain=True), Selector("ngram"))


@dataclasses.dataclass(frozen=True, kw_only=True)
class WindGenerator:
    """A wind grammar, and the trained models that choose among its statements.

    `generator.select(generator.grammar.forest(vector), Selector("viterbi")).text` is a statement.
    """

    grammar: WindGrammar
    treebank: Treebank
    ngrams: NGramModel
    word_bonuses: Mapping[str, float]

    @functools.cached_property
    def _plain_treebank(self) -> Treebank:
        return self.treebank.without_contexts()

    def select(self, forest: Forest, selector: Selector, rng: random.Random | None = None) -> Derivation:
        """One of a forest's statements. `rng` serves `roulette` and `random`."""
        bonus = self.word_bonuses[selector.search] if selector.correct_length else 0.0
        if selector.method in ("viterbi", "ngram"):
            return self._search(selector, forest, bonus)
        treebank = self._plain_treebank if selector.plain else self.treebank
        if selector.method == "greedy":
            return greedy(forest, treebank)
        if selector.method == "string":
            return likeliest_string(forest, treebank, k=selector.k)
        rng = rng or random.Random()
        return roulette(forest, treebank, rng) if selector.method == "roulette" else uniform(forest, rng)

    def _search(self, selector: Selector, forest: Forest, bonus: float) -> Derivation:
        if selector.method == "ngram":
            return best_by_ngrams(forest, self.ngrams, word_bonus=bonus)
        return viterbi(forest, self._plain_treebank if selector.plain else self.treebank, word_bonus=bonus)


def train_generator(
    examples: Sequence[WindExample], *, order: int = 2
) -> tuple[WindGenerator, list[Analysis]]:
    """A generator whose phrases, decisions and n-grams all come from these examples, and their treebank."""
    require(examples, "examples", examples, "at least one vector with its statement")
    ngrams = NGramModel.train((split_words(text) for _, text in examples), order)
    grammar = WindGrammar(collect_phrases(text for _, text in examples))
    analyses = [analyse(grammar.forest(vector), text) for vector, text in examples]
    unfitted = WindGenerator(
        grammar=grammar, treebank=Treebank.train(analyses), ngrams=ngrams, word_bonuses={}
    )
    spread = examples[:: max(len(examples) // _BONUS_EXAMPLES, 1)]
    sample = [(grammar.forest(vector), text) for vector, text in spread]
    bonuses = {
        selector.search: fit_word_bonus(functools.partial(unfitted._search, selector), sample)
        for selector in CORRECTABLE
    }
    return dataclasses.replace(unfitted, word_bonuses=bonuses), analyses
