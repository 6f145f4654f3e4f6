"""Whether a sentence calls what a table measures by its own name.

`check` matches numbers to labels, and so supports "Japan imported 177 million" under "Imports from Japan".
A small model's paraphrase of a title often changes its meaning so. A name must be given whole, or not at all.
"""

import collections
import itertools
import re
import unicodedata
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from tatagen.claims.table_index import TableIndex
from tatagen.grammar.table.captions import Captions
from tatagen.language.languages import Language
from tatagen.language.tokens import Token
from tatagen.language.unit_phrases import split_measured
from tatagen.language.words import fold

_BRACKETS = re.compile(r"\([^()]*\)")
_ACRONYM = re.compile(r" \(([A-Z]{2,5})\)")
# Words that say only what sort of number it is. "The number of wells was 5" is "there were 5 wells".
_SORTS = ("sorts", "counts", "totals", "shares")


def with_bounds_in_words(text: str, language: Language) -> str:
    """With "<5" as "less than 5". T5's vocabulary has no such sign, and without it the label is another."""
    under, *_ = language.cues.get("under") or ["<"]
    return re.sub(r"<\s?", f"{under} ", text)


def currency_signs(text: str) -> set[str]:
    return {letter for letter in text if unicodedata.category(letter) == "Sc"}


def _with_ordinals_in_words(text: str, language: Language) -> str:
    """With "3rd quarter" as "third quarter", so that the two are one name."""
    endings = "|".join(language.records.get("ordinal_endings", ()))
    for number, forms in enumerate(language.records.get("ordinals", ()) if endings else (), 1):
        text = re.sub(rf"\b{number}(?:{endings})\b", forms.split()[0], text)
    return text


class _Phrase(NamedTuple):
    """The table's terms in a text, and each that a word such as "from" or "to" introduces, with that word."""

    terms: collections.Counter[str]
    links: set[tuple[str, str]]

    def has(self, other: "_Phrase") -> bool:
        return self.terms.keys() >= other.terms.keys() and self.links >= other.links


class MeasureWords:
    """The names that one table gives to what it measures: its title, its unit, and any sole header."""

    def __init__(self, index: TableIndex, captions: Captions) -> None:
        self._index, self._lexicon = index, index.evidence.lexicon
        self._language, reading = self._lexicon.language, index.reading
        titles = list(map(self._bare, (captions.measure, _with_acronyms(captions.measure))))
        own = [*titles, f"{captions.unit} {captions.population}"]
        headers = [split_measured(one, reading.words).name for one in index.measures]
        # A title may list the rows or the columns, of which a sentence names only its own.
        lines = (one for headings in reading.headings if len(headings) > 1 for one in headings.values())
        self._labels = self._terms_of([label for one in lines for label in one.path])
        self._terms = self._terms_of([*own, *headers]) - self._labels
        self._units = self._terms_of([captions.title_unit, *index.units])
        placeless = [self._without("setting", one) for one in titles]
        self._captions, self._placeless, self._headers = (
            [one for one in map(self._phrase, texts) if one.terms] for texts in (own, placeless, headers)
        )

    def names_it(
        self, text: str, model: str, subject: str, *, may_point_back: bool, needs_place: bool
    ) -> bool:
        """Whether a text has the words of the grammar's `model`, or a whole name, and no part of another.

        Where it `may_point_back` to an earlier sentence, it does not need a lone noun.
        """
        ours, theirs = self._phrase(text), self._phrase(model)
        given = [
            one for one in (theirs, *self._captions, *self._placeless * (not needs_place)) if ours.has(one)
        ]
        if not given and not (may_point_back and len(theirs.terms.keys() - self._units) <= 1):
            return False
        given += filter(ours.has, [self._phrase(subject), *self._headers])
        # The unit may follow each amount.
        amounts = sum(
            bool(one.number and not one.number.is_year) for one in self._index.evidence.tokens_of(text)
        )
        return all(
            count
            <= max((one.terms[term] for one in given), default=0) + (term in self._units) * (amounts or 1)
            for term, count in ours.terms.items()
            if term not in self._lexicon.neutral
        )

    def gives_the_title(self, text: str, model: str) -> bool:
        """Whether an opening has all that the grammar's has of the title and the unit, its labels too."""
        terms = self._index.caption_terms | self._terms_of([self._index.reading.title])
        ours, theirs = self._forms(text), self._forms(model)
        # "Motor vehicles and motorcycles" has two words of one stem, and needs both.
        has_each = all(ours[term] >= count for term, count in theirs.items() if count > 1 and term in terms)
        return has_each and self._phrase(text, terms).has(self._phrase(model, terms))

    def units_in(self, text: str) -> set[str]:
        """Which of two sorts of unit a text has: `percent`, and the table's `own`, as a word or a sign."""
        tokens = self._index.evidence.tokens_of(text)
        found = {
            "percent": any(
                "percentage" in one.cues or (one.number and one.number.is_percent) for one in tokens
            ),
            "own": currency_signs(text) or any(self._units.intersection(one.terms) for one in tokens),
        }
        return {name for name, is_there in found.items() if is_there}

    def _forms(self, text: str) -> collections.Counter[str]:
        """How many different words of a text, plurals apart, have each term."""
        tokens = (
            one for one in self._index.evidence.tokens_of(text) if len(one.terms) == 1 and not one.number
        )
        words = {(one.terms[0], fold(text[one.start : one.end]).removesuffix("s")) for one in tokens}
        return collections.Counter(term for term, _ in words)

    def _bare(self, title: str) -> str:
        return self._without("period", _BRACKETS.sub("", title))

    def _without(self, name: str, text: str) -> str:
        pattern = self._language.patterns.get(name)
        return re.sub(rf"\b(?:{pattern})", "", text, flags=re.IGNORECASE) if pattern else text

    def _phrase(self, text: str, among: set[str] | frozenset[str] | None = None) -> _Phrase:
        text = _with_ordinals_in_words(with_bounds_in_words(text, self._language), self._language)
        terms, links = collections.Counter[str](), set[tuple[str, str]]()
        tokens, link = self._index.evidence.tokens_of(text), ""
        for token in tokens:
            word = fold(text[token.start : token.end])
            if word in self._language.of("directions"):
                link = word
            elif token.terms:
                own = [one for one in self._telling(token, word) if one in (among or self._terms)]
                terms.update(own)
                links.update(itertools.product([link] * bool(link), own[:1]))
                link = ""
        return _Phrase(terms, links)

    def _telling(self, token: Token, word: str) -> Iterator[str]:
        is_a_sort = any(word in self._language.of(name) for name in _SORTS)
        if not (token.number and token.number.is_year) and (
            not is_a_sort or self._language.matches("narrows", word)
        ):
            yield from token.terms

    def _terms_of(self, texts: Sequence[str]) -> set[str]:
        spelt = (_with_ordinals_in_words(text, self._language) for text in texts)
        return {
            term for text in spelt for token in self._index.evidence.tokens_of(text) for term in token.terms
        }


def _with_acronyms(title: str) -> str:
    """With "GDP" in the place of "gross domestic product (GDP)"."""
    if not (found := _ACRONYM.search(title)):
        return title
    before, count = title[: found.start()].split(), len(found[1])
    is_its_own = "".join(word[0] for word in before[-count:]).upper() == found[1]
    return " ".join([*before[:-count], found[1]]) + title[found.end() :] if is_its_own else title
