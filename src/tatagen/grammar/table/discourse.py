"""What a paragraph has said so far, on which its later sentences lean."""

import dataclasses
from collections.abc import Collection

from tatagen.facts.fact import Fact
from tatagen.grammar.table.measures import Noun
from tatagen.tables.observations import Observation

Setting = frozenset[tuple[int, str]]
"""The axis and text of the labels that all of a sentence's values have."""

# The kinds whose sentences have another subject than the measure, so that "it" could not follow them.
_ABOUT_LABELS = frozenset(
    {"exception", "driver", "gap", "overtaking", "leap", "concentration", "share", "highest"}
)


@dataclasses.dataclass
class Discourse:
    """What a paragraph has said so far.

    Attributes:
        is_opening: Whether no sentence has yet given the title and the unit.
        has_title: Whether a sentence of its own has given the title.
        uses_pronouns: Whether the earlier sentences are the grammar's, so that it knows what "it" would mean.
        noun: The measure of the last sentence.
        is_subject: Whether that was its subject, in words.
        is_pronoun: Whether it was its subject as "it".
        setting: That of the last sentence.
        division: The section that it ranked, such as "Residence", if it ranked one.
        value: The one value that it gave, if that is all that it said.
        values: Those whose numbers have been given.
    """

    is_opening: bool = True
    has_title: bool = False
    uses_pronouns: bool = True
    noun: Noun | None = None
    is_subject: bool = False
    is_pronoun: bool = False
    setting: Setting = frozenset()
    division: str = ""
    value: Observation | None = None
    values: set[Observation] = dataclasses.field(default_factory=set)

    def allows_pronoun(self, noun: Noun, *, is_framed: bool) -> bool:
        """Whether "it" would be taken for a measure. Two sentences in a row do not open with "It"."""
        return (
            self.uses_pronouns and noun == self.noun and (self.is_subject or (is_framed and self.is_pronoun))
        )

    def add(self, fact: Fact, noun: Noun, setting: Setting, flags: Collection[str]) -> None:
        """Takes in the sentence that a fact with these flags has just made."""
        is_subject = "answers" not in flags and "tally" not in flags and fact.relation not in _ABOUT_LABELS
        is_subject |= fact.relation == "highest" and "timed" in flags
        self.is_opening, self.noun, self.setting = False, noun, setting
        self.is_subject = is_subject and "pronoun" not in flags
        self.is_pronoun = is_subject and "pronoun" in flags
        self.value = fact.first[0] if fact.relation == "value" else None
        self.values.update(fact.spoken)
