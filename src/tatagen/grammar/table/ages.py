"""Labels such as "15-19", where a table says that they are ages."""

import re

from tatagen.grammar.table.captions import Captions
from tatagen.grammar.table.labels import Label, LabelRoles
from tatagen.language.label_marks import BAND
from tatagen.language.languages import Language
from tatagen.language.words import WORD
from tatagen.tables.observations import ROWS
from tatagen.tables.reading import Reading

_DIGITS = re.compile(r"(?<!\d)\d{1,3}(?!\d)")
_MONTHS, _MOST_MONTHS = 12, 60


class Ages:
    def __init__(self, reading: Reading, language: Language, roles: LabelRoles, captions: Captions) -> None:
        self._reading, self._language, self._roles, self._captions = reading, language, roles, captions

    def name(self, label: Label, text: str) -> str:
        """A band with its word for age, or nothing if it is not known to be one."""
        language, words = self._language, self._reading.words
        if not (BAND.fullmatch(text) or language.matches("band", text)):
            return ""
        kind = self._roles.kind_of(label)
        path = self._reading.headings[label.axis][label.line].path[: label.level]
        peers = (text, *(steps[-1] for steps in self._roles.samples[label.axis] if steps[:-1] == path))
        is_said = any(language.matches("aged", one) and language.matches("band", one) for one in peers)
        is_said |= language.matches("age", kind or self._reading.layout.stub * (label.axis == ROWS))
        if not (word := self._word_in_title(label)) and not is_said:
            return ""
        if BAND.fullmatch(text) and self._are_months(label.axis) and (form := language.generic.get("months")):
            return form.replace("{}", text)
        if named := language.as_an_age(text):
            return named
        return f"{word} {text}" if word and words.is_only("ages", word) else ""

    def _word_in_title(self, label: Label) -> str:
        """The title's word for age, if the table is by age and no other labels could be ages."""
        words, division = self._reading.words, self._captions.division
        others = self._roles.samples[1 - label.axis]
        if label.level or any(BAND.fullmatch(steps[-1]) for steps in others):
            return ""
        # In "by age at marriage", the word alone would be another age.
        own = WORD.findall(division)
        is_alone = self._language.matches("age", division.partition(" ")[2])
        ages = (word for word in (own if is_alone else own[-2:]) if words.is_only("ages", word))
        age = next(ages, "") if is_alone or not words.found("and", division) else ""
        return age if self._language.capitalises_nouns else age.lower()

    def _are_months(self, axis: int) -> bool:
        """Under "children under 5", bands that end at 59 are of months."""
        table, words = self._reading, self._reading.words
        bands = (steps[-1] for steps in self._roles.samples[axis] if BAND.fullmatch(steps[-1]))
        last = max((int(number) for one in bands for number in _DIGITS.findall(one)), default=0)
        captions = f"{table.title} {table.unit}"
        limits = {int(number) for number in _DIGITS.findall(captions)}
        is_bounded = (last + 1) / _MONTHS in limits or (last in limits and words.found("months", captions))
        are_months = last % _MONTHS == _MONTHS - 1 and last < _MOST_MONTHS and is_bounded
        return bool(are_months and words.found("children", captions))
