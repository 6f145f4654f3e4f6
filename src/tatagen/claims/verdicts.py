"""A sentence's claims and its verdict, as `check` reports them."""

import dataclasses
from collections.abc import Iterable
from decimal import Decimal
from typing import Any, Literal

from tatagen.claims.links import Link
from tatagen.facts.fact import Fact
from tatagen.tables.observations import as_json_number

Status = Literal["supported", "contradicted", "unverified"]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Claim:
    """A number, or a word such as "fell", and the fact that it asserts.

    Attributes:
        text: The number or word.
        start: Where it starts in the text.
        end: Where it ends.
        kind: The kind of fact, such as `value`, `trend` or `extreme`.
        holds: Whether the table bears it out. None if it is unclear which cells are meant, or they differ.
        fact: The fact in English, if it is clear which cells are meant.
        at: The addresses of those cells in the table's source.
        expected: If it is false, the number that the table has: the value, the change, or the true extreme.
        correction: If it is false, the fact that the table has, in English.
        facts: Its fact, if it is clear which cells are meant.
    """

    text: str
    start: int
    end: int
    kind: str
    holds: bool | None
    fact: str | None = None
    at: tuple[str, ...] = ()
    expected: Decimal | None = None
    correction: str | None = None
    facts: tuple[Fact, ...] = dataclasses.field(default=(), repr=False, compare=False)

    def to_json(self) -> dict[str, Any]:
        fields = {
            name: getattr(self, name) for name in ("text", "start", "end", "kind", "holds", "fact", "at")
        }
        if self.holds is False:
            fields |= {"expected": as_json_number(self.expected), "correction": self.correction}
        return fields


@dataclasses.dataclass(frozen=True, kw_only=True)
class JudgedSentence:
    """A sentence's span in its text, its verdict and its claims.

    Attributes:
        text: The sentence.
        start: Where it starts.
        end: Where it ends.
        verdict: `supported` if the table shows all of it to be true, `contradicted` if the table shows it to
            be false, and otherwise `unverified`.
        values: The claims of its numbers.
        relations: The claims of its words.
        asserts: Whether it says anything, as a bare title does not.
        links: Each of its numbers, with the cell that supports it.
        reason: Why it is unverified, in a short English phrase, if that is known.
    """

    text: str
    start: int
    end: int
    verdict: Status
    values: tuple[Claim, ...]
    relations: tuple[Claim, ...]
    asserts: bool
    links: tuple[Link, ...]
    reason: str = ""

    @property
    def claims(self) -> list[Claim]:
        return sorted((*self.values, *self.relations), key=lambda claim: claim.start)

    def to_json(self) -> dict[str, Any]:
        span = {"text": self.text, "start": self.start, "end": self.end}
        claims = [claim.to_json() for claim in self.claims]
        return {**span, "verdict": self.verdict, "claims": claims} | (
            {"reason": self.reason} if self.reason else {}
        )


def verdict_of(sentences: Iterable[JudgedSentence]) -> Status:
    """A text's verdict: contradicted if any sentence is, and supported if all that assert something are."""
    verdicts = {sentence.verdict for sentence in sentences if sentence.asserts}
    return (
        "contradicted"
        if "contradicted" in verdicts
        else "supported"
        if verdicts == {"supported"}
        else "unverified"
    )
