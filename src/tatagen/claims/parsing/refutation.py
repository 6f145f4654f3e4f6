"""How sure it is that a claim which fails was understood, by a logistic model over what it leaves unexplained."""

import math

from tatagen.claims.parsing.grounding import Features
from tatagen.claims.parsing.leftovers import Rest
from tatagen.claims.parsing.parser import Parsed
from tatagen.facts.fact import evaluate
from tatagen.facts.kinds.value import Level
from tatagen.tables.observations import AXES

_MOST_VALUES = 4


def refutation_features(rest: Rest, claim: Parsed) -> Features:
    """The measurements of a claim that its likeliest reading makes false."""
    grounding, fact = rest.grounding, claim.fact
    assert fact
    coverages, defaults = [1.0], 0
    for value in dict.fromkeys((*fact.first[:_MOST_VALUES], *fact.second[:1])):
        used = list(grounding.used(value))
        for axis in AXES:
            lines, line = grounding.index.lines[axis], value.line(axis)
            for text in lines.texts(line):
                coverage = max(
                    (one.coverage for own, one in used if own == axis and text in one.texts), default=0
                )
                if (absence := lines.absence(line, text)) == "unnamed":
                    coverages.append(coverage)
                defaults += bool(absence) and not coverage
    # The most that some other label has of the words that no claim uses.
    spare = max(
        (
            one.coverage * len({*one.places} - rest.used) / len(one.places)
            for found in grounding.matches
            for one in found
        ),
        default=0,
    )
    value, stated = evaluate(fact).value, fact.stated
    miss = (
        abs(stated.readings[0] - value) / max(abs(value), abs(stated.readings[0])) if stated and value else 1
    )
    return [
        ("sure", 1.0),
        ("sure_false", claim.false),
        ("sure_true", math.log(max(claim.true, 1e-3) / 1e-3)),
        ("sure_coverage", min(coverages)),
        ("sure_defaults", defaults / len(dict.fromkeys(fact.values[:2]))),
        ("sure_spare", spare),
        ("sure_unknown", math.log1p(len(rest.unknown))),
        ("sure_length", math.log(len(grounding.sentence.tokens))),
        ("sure_labels", math.log(max(sum(map(len, grounding.matches)), 1))),
        ("sure_word", float(not stated)),
        ("sure_derived", float(bool(stated) and not isinstance(fact, Level))),
        ("sure_rough", float(bool(stated and (stated.hedge or stated.is_spelt or stated.share)))),
        ("sure_near", float(miss < 0.02)),
        ("sure_listed", float(bool(rest.label()))),
    ]


def is_refuted(rest: Rest, claim: Parsed) -> bool:
    return not claim.fact or rest.grounding.weigh(refutation_features(rest, claim)) > 0
