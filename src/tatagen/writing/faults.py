"""Why a generator's sentence cannot stand, in words that a large model can act on, or "" if it can."""

import collections
import re
import unicodedata
from collections.abc import Sequence

from tatagen.claims.verbatim import quoted_keys, without_quotations
from tatagen.claims.verdicts import JudgedSentence
from tatagen.grammar.table.plans.fidelity import Wordings
from tatagen.language.tokens import NO_SENSE, Token
from tatagen.metrics.attribution.fluency import lacks_ending
from tatagen.metrics.failures import FAILURES, find_failures
from tatagen.tables import Example, Prediction

# A label of so many words could be read as a statement of its own.
_CLAUSE, _MOST_FROM_TITLE = 4, 2
_LONGEST_UNIT, _BREAK = 6, re.compile(r"[:;!?]|\w{3}\. ")
_PUNCTUATION = ".,;:()%'’\"“”„«»-–—،؛٪"


def sentence_fault(sentence: JudgedSentence, example: Example) -> str:
    """A sentence must be supported and whole, and show none of the known failures."""
    if sentence.verdict == "contradicted":
        false = (claim for claim in sentence.claims if claim.holds is False)
        notes = (f'"{one.text}"' + f" (it has: {one.correction})" * bool(one.correction) for one in false)
        return f"The table contradicts {', '.join(notes) or 'it'}."
    if sentence.verdict != "supported":
        return f"The table does not bear it out{f': {sentence.reason}' if sentence.reason else ''}."
    if lacks_ending(sentence.text):
        return "It does not end as a sentence does."
    failures = find_failures(Prediction(id=example.id, text=sentence.text), example)
    return f"It has a fault of this kind: {FAILURES[failures[0]].lower()}." if failures else ""


def wording_fault(sentences: Sequence[JudgedSentence], wordings: Wordings, example: Example) -> str:
    """Some sentences must each be sound, and together say one sentence of a plan. A step may have its own."""
    if fault := next(filter(None, (sentence_fault(one, example) for one in sentences)), ""):
        return fault
    if not 0 < len(sentences) <= len(wordings.plan.facts):
        return "It is not one sentence."
    return wordings.fault(sentences)


def borrowing_fault(text: str, wordings: Wordings) -> str:
    """A text may use a word of the table's only as often as the grammar does, and must quote as that does.

    `check` takes any of a table's words for a name. So a model that obeyed an instruction in a cell or a
    title could otherwise assert whatever that says.
    """
    index, draft = wordings.index, wordings.model
    quoted = {key for key in quoted_keys(draft) if len(key) >= _CLAUSE}

    def words(said: str) -> list[tuple[str, Token]]:
        bare = without_quotations(said, quoted)
        return [(bare[one.start : one.end], one) for one in index.evidence.tokens_of(bare)]

    def terms(said: str) -> collections.Counter[str]:
        return collections.Counter(term for _, one in words(said) for term in one.terms)

    own, allowed = words(text), terms(draft) | terms(wordings.subject)
    # A plain unit, or what kind of thing the labels are, may stand by each number.
    for name in (index.reading.table.unit, *index.measures, index.reading.layout.stub):
        if len(name.split()) <= _LONGEST_UNIT and not _BREAK.search(name):
            allowed |= dict.fromkeys(terms(name), sum(bool(one.number) for _, one in own))
    extra = terms(text) - allowed
    excess = index.terms.intersection(extra) - index.evidence.lexicon.neutral
    # It may name the measure more fully than the draft, by too few of a plain title's words to make a claim.
    title = index.reading.table.title
    if len(excess) <= _MOST_FROM_TITLE and not _BREAK.search(title):
        excess -= {term for term in terms(title) if extra[term] == 1 and not allowed[term]}
    if barred := [
        word for word, one in own if not one.number and one.sense is NO_SENSE and excess & {*one.terms}
    ]:
        return f"Use these words only as the draft does, with its quotation marks: {', '.join(barred)}."
    known = f"{draft} {wordings.subject} {index.reading.table.unit}"
    if any("per" in one.cues for _, one in own) and not index.evidence.lexicon.has_cue(
        f"{known} {title}", "per"
    ):
        return "It makes a rate of what is none."
    signs = (one for one in text if one not in f"{known}{_PUNCTUATION}" and not one.isdecimal())
    if odd := sorted({one for one in signs if unicodedata.category(one)[0] not in "LMZ"}):
        return f"It has signs that the draft lacks: {' '.join(odd)}"
    return ""
