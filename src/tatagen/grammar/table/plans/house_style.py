"""Whether a data set's writers put "41 percent" and "5 million euros", where the grammar has signs.

A model that is taught both spellings mixes them within a paragraph.
"""

import itertools
import re
from collections.abc import Iterable, Iterator

from tatagen.claims.table_index import TableIndex
from tatagen.grammar.table.plans.plan import Plan
from tatagen.language.languages import Language
from tatagen.language.numerals import percent_phrases
from tatagen.language.unit_phrases import currency_sign
from tatagen.language.words import words_of

_SIGNS = "[$€£]"
_DIGITS = r"\d+(?:[.,]\d+)*"
_PERCENTAGE = re.compile(rf"({_DIGITS})\s?%")


class HouseStyle:
    """The spelling of units that most of some references have."""

    def __init__(self, references: Iterable[str], language: Language) -> None:
        text = "\n".join(references)
        counts = {
            phrase: len(re.findall(rf"\d {phrase}\b", text)) for phrase in percent_phrases(language.language)
        }
        commonest = max(counts, key=counts.__getitem__, default="")
        self._percent = commonest if counts.get(commonest, 0) > len(_PERCENTAGE.findall(text)) else ""
        names = sum(word in language.of("currencies") for word in words_of(text))
        self._names_money = names > len(re.findall(_SIGNS, text))
        scales = "|".join(map(re.escape, language.scales))
        self._money = re.compile(rf"({_SIGNS})({_DIGITS}(?:\s(?:{scales})\b)?)")

    def respelt(self, text: str, plan: Plan, index: TableIndex) -> str:
        """A sentence of a plan in this style. What it quotes from the table stays as it is."""
        table = index.reading.table
        captions = " | ".join([table.title, table.unit, *index.measures])
        labels = (label for fact in plan.facts for value in fact.values for label in value.labels)
        quoted = " | ".join([captions, *labels])

        def percentage(found: re.Match[str]) -> str:
            return f"{found[1]} {self._percent}" if self._percent and found[0] not in quoted else found[0]

        def money(found: re.Match[str]) -> str:
            name = max(_names_of(found[1], captions, index), key=len, default="")
            return f"{found[2]} {name}" if name and found[2] != "1" and found[0] not in quoted else found[0]

        text = _PERCENTAGE.sub(percentage, text)
        return self._money.sub(money, text) if self._names_money else text


def _names_of(sign: str, captions: str, index: TableIndex) -> Iterator[str]:
    """The words, alone or in pairs, in which captions name the currency of a sign."""
    parts = re.findall(r"[^\W\d]+(?:\.[^\W\d]\.)?", captions)
    for name in (*parts, *map(" ".join, itertools.pairwise(parts))):
        if currency_sign(name, index.reading.words) == (sign, ""):
            yield name
