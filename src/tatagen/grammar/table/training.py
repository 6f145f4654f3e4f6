"""Learns from references which facts to state, and which rules to word them with."""

import collections
import dataclasses
import functools
import re
from collections.abc import Iterable, Sequence

from tatagen.grammar.chart import Analysis, analyse
from tatagen.grammar.table.alignment import stated_facts
from tatagen.grammar.table.choices import Choices
from tatagen.grammar.table.describer import Describer
from tatagen.grammar.table.fitting import Case, fit_weights
from tatagen.grammar.table.salience import Salience
from tatagen.grammar.table.wording import Wording, load_wording
from tatagen.grammar.treebank import Treebank
from tatagen.tables.ids import table_key
from tatagen.tables.lexicon import WORD, fold
from tatagen.tables.table import Example

_TOKEN = re.compile(rf"\d+(?:[.,\u066b]\d+)*|{WORD.pattern}|[%()]")
_UNTRAINED = Choices(weights={}, treebanks={})


@dataclasses.dataclass(frozen=True, kw_only=True)
class Coverage:
    """What one language's references gave.

    Attributes:
        references: How many there are.
        aligned: How many state a fact that the grammar has.
        phrases: How many fixed runs of words the language's wordings have.
        unattested: Those that no reference has.
    """

    references: int
    aligned: int
    phrases: int
    unattested: tuple[str, ...]


def train_choices(examples: Sequence[Example], credit: str) -> tuple[Choices, dict[str, Coverage]]:
    """Trains on tables with references, in languages that have wordings."""
    cases: list[Case] = []
    analyses: dict[str, list[Analysis]] = collections.defaultdict(list)
    references: dict[str, list[str]] = collections.defaultdict(list)
    aligned: collections.Counter[str] = collections.Counter()
    # A table's translations make the same choice again, so together they count once.
    copies = collections.Counter(table_key(example.id) for example in examples)
    for example in examples:
        describer = Describer(example.table, load_wording(example.language), _UNTRAINED)
        counts: dict[int, float] = collections.defaultdict(float)
        references[example.language] += example.references
        for reference in example.references:
            facts = stated_facts(reference, example, describer.facts)
            aligned[example.language] += bool(facts)
            for fact in facts:
                counts[describer.facts.index(fact)] += 1 / len(facts) / copies[table_key(example.id)]
                analyses[example.language].append(
                    analyse(describer.forest(fact), reference, tokenise=tokenise)
                )
        if counts:
            cases.append(Case(list(map(Salience(describer.reading).features, describer.facts)), counts))
    treebanks = {language: _treebank(found, load_wording(language)) for language, found in analyses.items()}
    coverage = {
        language: _coverage(load_wording(language), texts, aligned[language])
        for language, texts in sorted(references.items())
    }
    return Choices(weights=fit_weights(cases), treebanks=treebanks, credit=credit), coverage


@functools.lru_cache(maxsize=4096)
def tokenise(text: str) -> tuple[str, ...]:
    """Words without case or accents, and numbers without their marks, since translators differ in both."""
    return tuple(
        "".join(str(int(digit)) for digit in token if digit.isdecimal())
        if token[0].isdecimal()
        else fold(token)
        for token in _TOKEN.findall(text.replace("\u066a", "%"))
    )


def _treebank(analyses: Iterable[Analysis], wording: Wording) -> Treebank:
    counts = Treebank.train(analyses).counts
    real = {
        decision: round(count, 3)
        for decision, count in counts.items()
        if len(wording.rules[decision.symbol]) > 1
    }
    return Treebank(dict(sorted(real.items())))


def unattested_phrases(wording: Wording, references: Iterable[str]) -> tuple[str, ...]:
    """The fixed runs of words in a language's wordings that no reference has."""
    text = "\n".join(f" {' '.join(tokenise(reference))} " for reference in references)
    return tuple(
        phrase for phrase in wording.fixed_phrases() if f" {' '.join(tokenise(phrase))} " not in text
    )


def _coverage(wording: Wording, references: Sequence[str], aligned: int) -> Coverage:
    return Coverage(
        references=len(references),
        aligned=aligned,
        phrases=len(list(wording.fixed_phrases())),
        unattested=unattested_phrases(wording, references),
    )
