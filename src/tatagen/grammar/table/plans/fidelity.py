"""Whether a text says its plan and no more. The grammar's own text for the plan shows what that takes."""

import collections
from collections.abc import Iterable, Iterator, Sequence

from tatagen.claims.table_index import TableIndex
from tatagen.claims.verbatim import label_key, quoted_keys
from tatagen.facts.rounding import rounds_to
from tatagen.grammar.table.plans.plan import Figure, Plan
from tatagen.language.tokens import Token

_PAIRS = (("(", ")"), ("“", "”"), ("«", "»"))


def keeps_to_plan(text: str, plan: Plan, index: TableIndex, model: str, pieces: Iterable[str]) -> bool:
    """`model` is the grammar's likeliest text for the plan, and `pieces` are those of all its texts."""
    labels = {label for fact in plan.facts for one in fact.values for label in one.labels}
    label_terms = {term for label in labels for term in _terms(label, index)}
    known = index.title_terms | index.unit_terms | label_terms
    known |= {term for piece in pieces for term in _terms(piece, index)}
    tokens = index.evidence.tokens_of(text)
    is_foreign = any(not known.issuperset(one.terms) for one in tokens if not one.number and not one.cues)
    is_percent = any(figure.is_percent for figure in plan.required)
    return (
        not is_foreign
        and _states_its_values(tokens, plan)
        and _changes(text, index) <= _changes(model, index)
        and all(text.count(a) - text.count(b) in (0, model.count(a) - model.count(b)) for a, b in _PAIRS)
        and quoted_keys(text) <= quoted_keys(model) | set(map(label_key, labels))
        and (is_percent or _percent_words(text, index) <= _percent_words(model, index))
        and _names_its_cells(text, model, label_terms, index)
    )


def _states_its_values(tokens: Sequence[Token], plan: Plan) -> bool:
    """Each one, and not as "more than" or "about" it. A cell such as "<1" is itself a bound."""
    has_bound = any(one.bound for fact in plan.facts for one in fact.values)
    numbers = [one.number for one in tokens if one.number]
    plain = [one for one in numbers if has_bound or not one.hedge]

    def is_stated(figure: Figure) -> bool:
        # The grammar's own "about 400 million" is no hedge of the model's.
        own = (
            (rounded, one)
            for rounded in plan.readable[figure]
            for one in (numbers if rounded.is_rough else plain)
        )
        return any(rounds_to(figure.amount, one) for one in plain) or any(
            rounded.size in one.readings for rounded, one in own
        )

    return all(map(is_stated, plan.required))


def _changes(text: str, index: TableIndex) -> set[str]:
    return {cue for token in index.evidence.tokens_of(text) for cue in token.cues & {"rise", "fall"}}


def _names_its_cells(text: str, model: str, label_terms: set[str], index: TableIndex) -> bool:
    """Each word of a label that the grammar needs is there, and is not just the title's, nor said twice."""
    ours, theirs = (collections.Counter(_own_terms(one, index)) for one in (text, model))
    return all(
        min(theirs[term], 1)
        <= ours[term]
        <= max(theirs[term], 1) + (term in index.title_terms | index.unit_terms)
        for term in label_terms
    )


def _own_terms(text: str, index: TableIndex) -> Iterator[str]:
    tokens = index.evidence.tokens_of(text)
    echoes = index.verbatim.echoes(text, tokens)
    return (term for place, token in enumerate(tokens) if place not in echoes for term in token.terms)


def _terms(text: str, index: TableIndex) -> Iterator[str]:
    return (term for token in index.evidence.tokens_of_label(text) for term in token.terms)


def _percent_words(text: str, index: TableIndex) -> int:
    return sum("percentage" in token.cues for token in index.evidence.tokens_of(text))
