"""Which table's verdict on a sentence stands.

None may call it false unless it is plainly about that table.
"""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tatagen.claims.verdicts import JudgedSentence, Status, verdict_of
from tatagen.documents.shortlists import FEW_TIED, MOST_TIED, Shortlist
from tatagen.documents.vocabulary import TableVocabulary
from tatagen.metrics.attribution import Verdict
from tatagen.tables.table import Example

_PREFERENCE = ("unverified", "contradicted", "supported")
_UNRELATED, _UNCLEAR = "it shares no words with a table", "it is not plainly about one table"


class Opinion(NamedTuple):
    """One table's verdict on a text, and the part of it that is in question."""

    example: Example
    verdict: Verdict
    sentences: Sequence[JudgedSentence]

    @classmethod
    def of(cls, verdict: Verdict, example: Example) -> "Opinion":
        """A table's opinion of a whole text."""
        return cls(example, verdict, verdict.sentences)

    @property
    def status(self) -> Status:
        return verdict_of(self.sentences)

    @property
    def claims_hold(self) -> bool:
        """Whether there are claims and all are true, whatever else is said."""
        return {claim.holds for sentence in self.sentences for claim in sentence.claims} == {True}

    @property
    def may_bear_out(self) -> bool:
        """Whether the table could be the source of what it could not judge: it has the numbers, if any."""
        starts = {claim.start for sentence in self.sentences for claim in sentence.values if not claim.holds}
        links = (
            link for sentence in self.sentences for link in sentence.links if link.number.start in starts
        )
        return all(link.source for link in links)


class Ruling(NamedTuple):
    """The opinion that stands or, with the `doubt` about its table, one that is set aside."""

    opinion: Opinion
    doubt: str = ""


def firmest(opinions: Sequence[Opinion]) -> Opinion:
    """Of a table and its summaries, the one that bears a text out, or else shows it to be false."""
    return max(opinions, key=lambda one: (_PREFERENCE.index(one.status), one.verdict.score))


def ruling_on(
    shortlist: Shortlist, opinions: Mapping[int, Opinion], words: TableVocabulary, names: Sequence[str]
) -> Ruling:
    """Chooses among the tables' opinions of a sentence. `names` are what a doubt calls the tables."""

    def having(status: Status, tables: Sequence[int]) -> list[int]:
        return [table for table in tables if table in opinions and opinions[table].status == status]

    def best(tables: Sequence[int]) -> Opinion:
        return firmest([opinions[table] for table in tables])

    apt = [table for table in shortlist.apt if table in opinions]
    tied = f"it fits {len(shortlist.apt)} tables equally" if len(shortlist.apt) > 1 else _UNCLEAR
    has_number = any(one.values for opinion in opinions.values() for one in opinion.sentences)
    if not apt or len(shortlist.apt) > (MOST_TIED if has_number else FEW_TIED):
        return Ruling(best(list(opinions)), tied if shortlist.is_related else _UNRELATED)
    if supporting := having("supported", apt):
        return Ruling(best(supporting), tied if len(having("contradicted", apt)) >= FEW_TIED else "")
    if contradicting := having("contradicted", apt):
        rivals = [
            *(table for table in apt if table not in contradicting and opinions[table].may_bear_out),
            *(table for table in shortlist.headed if table in opinions and opinions[table].claims_hold),
            *(words.rival_topic(shortlist.terms, table) for table in contradicting),
        ]
        rival = next((table for table in rivals if table is not None), None)
        doubt = "" if rival is None else f"it may be about {names[contradicting[0]]} or {names[rival]}"
        return Ruling(best(contradicting), doubt)
    if supporting := having("supported", shortlist.runners_up):
        return Ruling(best(supporting))
    opinion = best(apt)
    has_cells = any(claim.at for sentence in opinion.sentences for claim in sentence.claims)
    return Ruling(opinion, "" if shortlist.is_related or has_cells else _UNRELATED)
