"""The words that texts share with tables, weighted by how few of the tables have them."""

import collections
import math
import re
from collections.abc import Iterable, Iterator, Sequence, Set

from tatagen.language.lexicon import lexicon_of
from tatagen.language.words import WORD, fold
from tatagen.tables.table import Example, summaries_of

_TOKEN = re.compile(rf"{WORD.pattern}|\d+(?:[.,–-]\d+)*%?")
_YEAR = re.compile(r"\b(?:1[89]|2[01])\d\d\b")


class TableVocabulary:
    """The terms of some tables, which are known by their places in the list. No table is read for it."""

    def __init__(self, examples: Sequence[Example], language: str) -> None:
        self._lexicon, self.size = lexicon_of(language), len(examples)
        self._topics = [self._terms_of_all(_captions(one)) for one in examples]
        self._terms = [
            topic | self._terms_of_all(labels_of(one))
            for topic, one in zip(self._topics, examples, strict=True)
        ]
        self._holders = collections.defaultdict(list)
        for table, terms in enumerate(self._terms):
            for term in terms:
                self._holders[term].append(table)

    def terms_of(self, text: str) -> frozenset[str]:
        """A text's stems and years, and the numbers that name something, as in "Table 2" and "15-49".

        Words such as "rose" and "percent" are left out, since they may be said of any table.
        """
        terms, before = set(_YEAR.findall(text)), ""
        for token in _TOKEN.findall(text):
            if token[0].isdecimal():
                is_range = "-" in (token := token.replace("–", "-"))
                terms.add(token if is_range else before and f"{before} {token}")
                before = ""
            else:
                before = self._lexicon.term(word := fold(token))
                terms.add("" if self._lexicon.sense_at((word,), 0) else before)
        return frozenset(terms - {""})

    def aptness(self, terms: Set[str]) -> list[float]:
        """For each table, the summed weights of the terms that it has."""
        found = [0.0] * self.size
        for term in sorted(terms):
            weight = self._weight(term)
            for table in self._holders.get(term, ()):
                found[table] += weight
        return found

    def rival_topic(self, terms: Set[str], table: int) -> int | None:
        """A table whose subject these terms name more plainly than they name this one's."""

        def edge(one: int, other: int) -> float:
            own = (terms & self._topics[one]) - self._terms[other]
            return sum(self._weight(term) for term in sorted(own) if not term.isdecimal())

        rivals = {other for term in terms - self._terms[table] for other in self._holders.get(term, ())}
        return next((other for other in sorted(rivals) if edge(other, table) > edge(table, other)), None)

    def _weight(self, term: str) -> float:
        """The inverse document frequency, scaled from 0.5 for a term of all tables to 1 for a term of one."""
        return 1 - math.log(len(self._holders.get(term) or [0]), max(self.size, 2)) / 2

    def _terms_of_all(self, texts: Iterable[str]) -> frozenset[str]:
        return frozenset(term for text in set(texts) for term in self.terms_of(text))


def labels_of(example: Example) -> Iterator[str]:
    """The headers, labels and cells of words of a table and its summaries."""
    for table in (one.table for one in summaries_of(example)):
        if layout := table.layout:
            yield from (layout.stub, *layout.headers.values())
            yield from (one.text for row in layout.rows.values() for one in row.categories)
            yield from (datum.written for datum in layout.data.values() if datum.amount is None)
        else:
            yield from (str(cell) for row in table.grid for cell in row)


def _captions(example: Example) -> Iterator[str]:
    """What says what a table measures: its title, unit and columns, and the names of its file and sheet."""
    table, layout = example.table, example.table.layout
    yield from (table.title, table.unit)
    if layout:
        yield from (layout.file, layout.sheet or "")
        yield from (one.text for column in layout.columns.values() for one in column.categories)
