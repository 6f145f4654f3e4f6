"""Why a generator's sentence cannot stand, in words that a large model can act on, or "" if it can."""

from collections.abc import Sequence

from tatagen.claims.verbatim import label_key, quoted_keys, without_quotations
from tatagen.claims.verdicts import JudgedSentence
from tatagen.grammar.table.plans.fidelity import Wordings
from tatagen.language.tokens import NO_SENSE
from tatagen.metrics.attribution.fluency import lacks_ending
from tatagen.metrics.failures import FAILURES, find_failures
from tatagen.tables import Example, Prediction

# A label of so many words could be read as a statement of its own.
_CLAUSE = 4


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
    """A text may take from the table only its plan's words, and must quote what the grammar does at length.

    `check` takes any of a table's words for a name. So a model that obeyed an instruction in a cell could
    otherwise assert whatever that cell says.
    """
    index, table = wordings.index, wordings.index.reading.table
    quoted = {key for key in quoted_keys(wordings.model) if len(key) >= _CLAUSE}
    labels = (label for fact in wordings.plan.facts for one in fact.values for label in one.labels)
    names = (wordings.model, wordings.subject, table.title, table.unit, *labels, *index.measures)
    known = " ".join(without_quotations(one, quoted) for one in names if label_key(one) not in quoted)
    terms = {term for token in index.evidence.tokens_of(known) for term in token.terms}
    barred, own = index.terms - terms - index.evidence.lexicon.neutral, without_quotations(text, quoted)
    tokens = (one for one in index.evidence.tokens_of(own) if not one.number and one.sense is NO_SENSE)
    if words := [own[one.start : one.end] for one in tokens if not barred.isdisjoint(one.terms)]:
        return f"Use these words only as the draft does, with its quotation marks: {', '.join(words)}."
    return ""
