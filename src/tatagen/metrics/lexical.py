"""Runs a sacreBLEU metric on texts that have different numbers of references."""

import itertools
import unicodedata
from collections.abc import Sequence
from typing import Any

from tatagen.metrics.base import Metric, Statistics
from tatagen.tables import Example


class LexicalMetric(Metric):
    """A `Metric` around one of sacreBLEU's.

    The paper's settings leave Unicode as it is, and fill short lists of references with empty strings,
    which sacreBLEU takes for real references. Otherwise both sides are put in NFC and nothing is filled.
    """

    needs_references, needs_table = True, False

    def __init__(self, name: str, scorer: Any, *, paper: bool) -> None:
        self._name, self._scorer, self._paper = name, scorer, paper
        # The paper fills each list of references to the length of the corpus's longest.
        self.depends_on_corpus = paper

    @property
    def signature(self) -> str:
        # sacreBLEU signs nothing until it knows the number of references; -1 is its "variable".
        self._scorer.num_refs = -1
        signature = self._scorer.get_signature()
        for key, value in self._settings().items():
            signature.update(key, value)
        return f"{self._name}|{signature}"

    def measure(self, texts: Sequence[str], examples: Sequence[Example]) -> list[Statistics]:
        return self.statistics(texts, [example.references for example in examples])

    def statistics(self, texts: Sequence[str], references: Sequence[Sequence[str]]) -> list[Statistics]:
        """The counts for plain strings. `references[i]` holds the references of `texts[i]`."""
        prepared = ([self._prepare(reference) for reference in group] for group in references)
        # sacreBLEU wants all the first references, then all the second, and skips those that are None.
        streams = list(itertools.zip_longest(*prepared, fillvalue="" if self._paper else None))
        # The two private methods used here are the ones that its own significance tests are built on.
        return self._scorer._extract_corpus_statistics([self._prepare(text) for text in texts], streams)

    def score(self, statistics: Sequence[Statistics]) -> float:
        # BLEU's logarithms leave a perfect score a rounding error above 100.
        return min(self._scorer._aggregate_and_compute(statistics).score / 100, 1.0)

    def _settings(self) -> dict[str, str]:
        return {"norm": "none", "pad": "empty"} if self._paper else {"norm": "nfc", "pad": "none"}

    def _prepare(self, text: str) -> str:
        return text if self._paper else unicodedata.normalize("NFC", text)
