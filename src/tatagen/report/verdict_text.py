"""What `check` found, as plain text for people."""

import collections
import textwrap
from collections.abc import Iterator, Sequence

from tatagen.claims.verdicts import Claim
from tatagen.documents.results import Checked, CheckedDocument, CheckedSentence, name_of

_BRIEF = 80
_MOST_ADDRESSES = 6


def verdict_text(results: Sequence[Checked | CheckedDocument]) -> str:
    """The contradicted sentences with their corrections, the unverified ones in brief, and a count."""
    placed = [(place, one) for place, one in _placed(results) if one.judged.asserts]
    false = [_in_full(place, one) for place, one in placed if one.judged.verdict == "contradicted"]
    unsure = [_in_brief(place, one) for place, one in placed if one.judged.verdict == "unverified"]
    return "\n\n".join(filter(None, [*false, "\n".join(unsure), tally([one for _, one in placed])])) + "\n"


def tally(sentences: Sequence[CheckedSentence]) -> str:
    """How many of the sentences that assert something have each verdict."""
    counts = collections.Counter(one.judged.verdict for one in sentences if one.judged.asserts)
    each = ", ".join(f"{counts[name]:,} {name}" for name in ("contradicted", "unverified", "supported"))
    return f"{counts.total():,} sentence{'s' * (counts.total() != 1)}: {each}."


def grounds(claim: Claim, table: str = "") -> str:
    """What the table has, and where: "Lumeza, 2020 is 49.6% (D4 in wells)"."""
    said = (claim.correction if claim.holds is False else claim.fact) or ""

    more = len(claim.at) - _MOST_ADDRESSES
    addresses = ", ".join(claim.at[:_MOST_ADDRESSES]) + f" and {more} more" * (more > 0)
    place = " in ".join(filter(None, (addresses, table)))
    return f"{said} ({place})" if place else said


def _placed(results: Sequence[Checked | CheckedDocument]) -> Iterator[tuple[str, CheckedSentence]]:
    for number, result in enumerate(results, 1):
        for sentence in result.sentences:
            if isinstance(result, Checked):
                yield f"prediction {number}", sentence
            elif (document := result.document).unit == "paragraph":
                yield f"{document.name}, paragraph {sentence.line}", sentence
            elif document.unit or "\n" in document.text.strip():
                yield f"{document.name}:{sentence.line}", sentence
            else:
                yield document.name, sentence


def _in_full(place: str, sentence: CheckedSentence) -> str:
    table = name_of(sentence.example) if sentence.example else ""
    faults = (f"“{claim.text}”: {grounds(claim, table)}" for claim in sentence.faults)
    return "\n    ".join(map(_one_line, (f"{place}: contradicted: {sentence.judged.text}", *faults)))


def _in_brief(place: str, sentence: CheckedSentence) -> str:
    text, reason = sentence.judged.text, sentence.judged.reason
    text = textwrap.shorten(text, _BRIEF, placeholder="…").removeprefix("…") or f"{text[:_BRIEF]}…"
    return _one_line(f"{place}: unverified: {text}" + f" [{reason}]" * bool(reason))


def _one_line(text: str) -> str:
    """So that a line break in a cell or a name cannot pass for another finding."""
    return " ".join(text.split())
