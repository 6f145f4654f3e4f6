"""Learns from references which facts to state, and which rules to word them with."""

import collections
import dataclasses
import functools
import os
import re
from collections.abc import Iterable, Sequence

from tatagen.errors import InputError
from tatagen.facts.kinds import PLAIN_RELATIONS
from tatagen.facts.salience import Salience
from tatagen.facts.stories.topics import Topics
from tatagen.files import PathLike
from tatagen.grammar.chart import Analysis, analyse
from tatagen.grammar.table.alignment import stated_facts, stated_series
from tatagen.grammar.table.choices import Choices
from tatagen.grammar.table.describer import Describer
from tatagen.grammar.table.fitting import Case, fit_weights
from tatagen.grammar.table.wording import Wording, load_wording
from tatagen.grammar.treebank import Treebank
from tatagen.inputs_guard import sparing_inputs
from tatagen.language.languages import file_language, lacks_file, no_file_for
from tatagen.language.words import WORD, fold
from tatagen.tables.ids import UNKNOWN_LANGUAGE, table_key
from tatagen.tables.reading import reading_of
from tatagen.tables.table import Example
from tatagen.tables.user_tables import read_examples

TATA_CREDIT = (
    "Learnt from the references that the transcribers and translators of TaTA wrote (Gehrmann et al., 2022, "
    "TaTA: A Multilingual Table-to-Text Dataset for African Languages; CC BY 4.0)."
)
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


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainedChoices:
    """The choices, and what each language's references gave."""

    choices: Choices
    coverage: dict[str, Coverage]


def train_choices(examples: Sequence[Example], credit: str) -> tuple[Choices, dict[str, Coverage]]:
    """Trains on tables with references, in languages that have wordings."""
    cases: list[Case] = []
    analyses: dict[str, list[Analysis]] = collections.defaultdict(list)
    references: dict[str, list[str]] = collections.defaultdict(list)
    aligned: collections.Counter[str] = collections.Counter()
    # A table's translations make the same choice again, so together they count once.
    copies = collections.Counter(table_key(example.id) for example in examples)
    for example in examples:
        describer = Describer(
            example.table, load_wording(example.language), _UNTRAINED, relations=PLAIN_RELATIONS
        )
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
    topics = train_topics(examples)
    return Choices(weights=fit_weights(cases), treebanks=treebanks, topics=topics, credit=credit), coverage


def train_topics(examples: Sequence[Example]) -> dict[str, float]:
    """What each feature of a series adds to its log-odds of being what a reference is about."""
    cases, copies = [], collections.Counter(table_key(example.id) for example in examples)
    for example in examples:
        topics = Topics(reading_of(example.table))
        counts: dict[int, float] = collections.defaultdict(float)
        for reference in example.references:
            for series in (found := stated_series(reference, example, topics.series)):
                counts[topics.series.index(series)] += 1 / len(found) / copies[table_key(example.id)]
        if counts:
            cases.append(Case(list(map(topics.features, topics.series)), counts))
    return fit_weights(cases)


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


def train_describe(
    tables: PathLike | Sequence[PathLike | Example], out: PathLike, *, credit: str | None = None
) -> TrainedChoices:
    """Learns which facts references state and how they word them, and writes a file for `describe`.

    Args:
        tables: A data set's files, or their rows. A row that names no language is taken as English.
        out: The JSON file to write.
        credit: Whose work the references are, to be kept with the choices. By default TaTA's, for rows in
            its format, and otherwise nobody's.

    Raises:
        InputError: A file cannot be used, or no reference states a fact of its table.
    """
    with sparing_inputs(out):
        rows = [
            row.replace(
                language="en"
                if row.language == UNKNOWN_LANGUAGE
                else file_language(row.language) or row.language
            )
            for entry in ([tables] if isinstance(tables, str | os.PathLike) else tables)
            for row in ([entry] if isinstance(entry, Example) else read_examples(entry))
            if row.references
        ]
    if unknown := sorted(filter(lacks_file, {row.language for row in rows})):
        raise InputError(f"Some tables have no wordings, since {no_file_for(*unknown)} Or leave those out.")
    usual = "" if any(row.given for row in rows) else TATA_CREDIT
    choices, coverage = train_choices(rows, usual if credit is None else credit)
    if not choices.weights:
        raise InputError(
            "No reference states a value of its table, so there is nothing to learn. "
            "Give tables whose references quote their numbers."
        )
    choices.save(out)
    return TrainedChoices(choices=choices, coverage=coverage)
