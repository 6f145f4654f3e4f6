"""What checking found: each sentence with its verdict, its table and its place."""

import dataclasses
from collections.abc import Iterator, Sequence
from typing import Any

from tatagen.claims.links import Link
from tatagen.claims.verdicts import Claim, JudgedSentence, Status, verdict_of
from tatagen.documents.document import Document, Passage
from tatagen.metrics.attribution import Verdict
from tatagen.tables.table import Example

_CONTRADICTED_SCORE = 0.5


@dataclasses.dataclass(frozen=True, kw_only=True)
class CheckedSentence:
    """A sentence, as the table that it is about judges it.

    Attributes:
        judged: The judgement, with spans counted in its passage. Its claims count only if it has a table.
        example: The table, or None if the sentence is not plainly about any.
        line: The line on which it starts, or its paragraph in a Word document.
    """

    judged: JudgedSentence
    example: Example | None
    line: int

    @property
    def claims(self) -> Sequence[Claim]:
        return self.judged.claims if self.example else ()

    @property
    def links(self) -> Sequence[Link]:
        return self.judged.links if self.example else ()

    @property
    def faults(self) -> list[Claim]:
        """The claims that make it contradicted. An unverified sentence may not mean what its claims say."""
        return [
            claim for claim in self.claims if claim.holds is False and self.judged.verdict == "contradicted"
        ]

    @property
    def table(self) -> str | None:
        return self.example.id if self.example else None

    @property
    def sheet(self) -> str | None:
        return sheet_of(self.example) if self.example else None


@dataclasses.dataclass(frozen=True, kw_only=True)
class Checked:
    """A prediction's id and text, the verdict on it, and the table that it was checked against."""

    id: str
    text: str
    verdict: Verdict
    example: Example

    @property
    def sentences(self) -> list[CheckedSentence]:
        return [
            CheckedSentence(judged=one, example=self.example, line=self.text.count("\n", 0, one.start) + 1)
            for one in self.verdict.sentences
        ]

    def to_json(self, *, explain: bool = False) -> dict[str, Any]:
        """A line of `tatagen check`."""
        return {"id": self.id, **self.verdict.to_json(explain=explain)}


@dataclasses.dataclass(frozen=True, kw_only=True)
class CheckedPassage:
    """A passage, its language, its sentences, and the verdicts on it of the tables that they are about."""

    passage: Passage
    language: str
    sentences: Sequence[CheckedSentence]
    verdicts: Sequence[Verdict]


@dataclasses.dataclass(frozen=True, kw_only=True)
class CheckedDocument:
    """A document, and what was found in each of its passages."""

    document: Document
    passages: Sequence[CheckedPassage]

    @property
    def sentences(self) -> list[CheckedSentence]:
        return [sentence for passage in self.passages for sentence in passage.sentences]

    @property
    def verdict(self) -> Status:
        """`contradicted` if any sentence is, `supported` if all that say anything are, else `unverified`."""
        return verdict_of(sentence.judged for sentence in self.sentences)

    @property
    def score(self) -> float:
        """The score of its weakest passage."""
        score = self._weakest.score
        return min(score, _CONTRADICTED_SCORE) if self.verdict == "contradicted" else score

    def to_json(self, *, explain: bool = False) -> dict[str, Any]:
        """A line of `tatagen check --format jsonl`. Spans are counted in the document's text."""
        fields: dict[str, Any] = {
            "id": self.document.name,
            "verdict": self.verdict,
            "score": round(self.score, 4),
            "numbers": [
                _placed(link.to_json(), one.passage) | {"table": sentence.table, "sheet": sentence.sheet}
                for one in self.passages
                for sentence in one.sentences
                for link in sentence.links
            ],
            "sentences": [_sentence(own, one.passage) for one in self.passages for own in one.sentences],
        }
        if explain:
            fields["claims"] = list(self._claims_of_words())
            fields["reasons"] = self._weakest.to_json(explain=True)["reasons"]
        return fields

    @property
    def _weakest(self) -> Verdict:
        said = [one for one in self.passages if any(sentence.judged.asserts for sentence in one.sentences)]
        verdicts = (verdict for one in said or self.passages for verdict in one.verdicts)
        return min(verdicts, key=lambda verdict: verdict.score)

    def _claims_of_words(self) -> Iterator[dict[str, Any]]:
        for one in self.passages:
            worded = [claim for verdict in one.verdicts for claim in verdict.claims]
            claims = (claim for sentence in one.sentences for claim in sentence.claims if claim in worded)
            yield from (_placed(claim.to_json(), one.passage) for claim in claims)


def _sentence(sentence: CheckedSentence, passage: Passage) -> dict[str, Any]:
    reason = sentence.judged.reason
    return _placed(sentence.judged.to_json(), passage) | {
        "claims": [_placed(claim.to_json(), passage) for claim in sentence.claims],
        **({"reason": reason} if reason else {}),
        "line": sentence.line,
        "table": sentence.table,
        "sheet": sentence.sheet,
    }


def _placed(fields: dict[str, Any], passage: Passage) -> dict[str, Any]:
    start, end = passage.span(fields["start"], fields["end"])
    return fields | {"start": start, "end": end}


def sheet_of(example: Example) -> str | None:
    return example.table.layout.sheet if example.table.layout else None


def name_of(example: Example) -> str:
    """What people are told that a table is called: `wells`, or `survey#2 (sheet "Water")`."""
    return f'{example.id} (sheet "{sheet}")' if (sheet := sheet_of(example)) else example.id
