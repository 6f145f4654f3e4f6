"""What raters are asked."""

import dataclasses
import re
from collections.abc import Sequence

from tatagen.errors import InputError
from tatagen.tables.datasets.judgements import ATTRIBUTABLE, DESCRIPTIVE_COLUMNS, INTERPRETABLE, PREFERENCE

USUAL_QUESTIONS = (INTERPRETABLE, ATTRIBUTABLE)
FIRST, SECOND, TIE = 1, 2, 0
"""The answers to `preference`."""

_SPECIFICATION = re.compile(r"([a-z][a-z0-9_]{0,29})(?::(\d)-(\d))?(?:=(.*\S.*))?", re.DOTALL)
_TAKEN = (*DESCRIPTIVE_COLUMNS, "batch", "item", "annotator", "worker")


@dataclasses.dataclass(frozen=True)
class RatingQuestion:
    """A question, whose answers are the digits from `lowest` to `highest`. 0 and 1 are no and yes."""

    name: str
    wording: str
    guidance: str = ""
    lowest: int = 1
    highest: int = 5

    @property
    def is_for_pairs(self) -> bool:
        return self.name == PREFERENCE

    @property
    def answers(self) -> dict[int, str]:
        """Each digit, with any word for it, in the order in which they are shown."""
        if self.is_for_pairs:
            return {FIRST: "Text 1", SECOND: "Text 2", TIE: "Neither"}
        if (self.lowest, self.highest) == (0, 1):
            return {1: "Yes", 0: "No"}
        ends = {self.lowest: "Not at all", self.highest: "Entirely"}
        return {digit: ends.get(digit, "") for digit in range(self.lowest, self.highest + 1)}


_KNOWN = (
    RatingQuestion(
        INTERPRETABLE,
        "Can you understand all of the text?",
        "Answer no if you cannot tell what some part of it means. Clumsy wording is no fault.",
        *(0, 1),
    ),
    RatingQuestion(
        ATTRIBUTABLE,
        "Does the table bear out all of the text?",
        "Each number, name, unit, time and relation must follow from the title, the unit or the cells, and "
        "what is measured must be named rightly. Rounding and simple arithmetic are allowed. Answer no if "
        "any part is false, misleading or not in the table, even if it is true of the world.",
        *(0, 1),
    ),
    RatingQuestion(
        "fluency", "Does the text read as if a good writer wrote it?", "Ignore whether it is true."
    ),
    RatingQuestion("informativeness", "Does the text tell what matters most in the table?"),
    RatingQuestion(
        PREFERENCE,
        "Which text would you rather have beside the table in a report?",
        "Weigh truth first, then how well it tells what the table shows, and how well it reads.",
        *(TIE, SECOND),
    ),
)


def parse_questions(specifications: Sequence[str]) -> list[RatingQuestion]:
    """Each `NAME`, `NAME=WORDING` or `NAME:1-7=WORDING`. `attributable` comes after any `interpretable`."""
    questions = list(map(_question, specifications or USUAL_QUESTIONS))
    names = [one.name for one in questions]
    if repeated := [name for name in names if names.count(name) > 1]:
        raise InputError(f"--ask names {repeated[0]} twice. Remove one.")
    return sorted(questions, key=lambda one: one.name != INTERPRETABLE)


def _question(specification: str) -> RatingQuestion:
    known, parts = {one.name: one for one in _KNOWN}, _SPECIFICATION.fullmatch(specification)
    if not parts or parts[1] in _TAKEN or not (parts[1] in known or parts[4]):
        raise InputError(
            f"--ask is {specification!r}. Give one of {', '.join(known)}, or a scale of your own with a new "
            "name in lower case, as in 'brevity:1-7=Is the text as short as it could be?'."
        )
    name, lowest, highest, wording = parts.groups()
    question = known.get(name) or RatingQuestion(name, wording)
    if wording:
        question = dataclasses.replace(question, wording=wording.strip(), guidance="")
    if lowest and (lowest >= highest or name in (*USUAL_QUESTIONS, PREFERENCE)):
        raise InputError(
            f"--ask is {specification!r}. Only a scale has a range, from low to high, as 1-7 is."
        )
    return dataclasses.replace(question, lowest=int(lowest), highest=int(highest)) if lowest else question
