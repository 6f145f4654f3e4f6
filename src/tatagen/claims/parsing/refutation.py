"""Whether a claim that fails was understood, by a logistic model over what its reading leaves unexplained."""

import itertools
import math
from collections.abc import Sequence
from decimal import Decimal

from tatagen.claims.mentions import LabelMatch
from tatagen.claims.parsing.leftovers import unused_label
from tatagen.claims.parsing.line_counts import names_the_lines
from tatagen.claims.parsing.parser import Parsed
from tatagen.claims.parsing.peers import series_through, within_its_time
from tatagen.claims.parsing.remainder import Remainder
from tatagen.claims.roles import RELATING
from tatagen.facts.fact import Fact, Shape, evaluate, excess, sign_of
from tatagen.facts.kinds.arithmetic import Mean, Sum
from tatagen.facts.kinds.change import Change
from tatagen.facts.kinds.comparison import Comparison
from tatagen.facts.kinds.quantified import Quantified
from tatagen.facts.kinds.share import Share
from tatagen.facts.kinds.value import Level, Majority
from tatagen.facts.rounding import rounds_to
from tatagen.language.tokens import are_joined
from tatagen.tables.observations import AXES, Observation, amount_of

_MOST_VALUES, _MANY_PEERS = 4, 8
# A plain sentence has this much of each label, and only so much of any other.
_WHOLE, _SLIGHT = 0.8, 0.35
# The least probability of its false readings, and the most of its true ones.
_LIKELY, _CERTAIN, _UNLIKELY, _SOME_CHANCE = 0.6, 0.92, 0.1, 0.003
# As parts of the table's value, and of a ranked series.
_NEAR, _NEAR_THE_END = 0.02, 0.2
# In log-odds. A reading that stated values settle scores far more, and is no surer.
_HIGH_SCORE = 12
_DISPROPORTION, _NEARLY_ALL = 20, 90
_POOLED = (Mean, Share, Sum)


def is_refuted(rest: Remainder, claim: Parsed) -> bool:
    """Whether a claim that its likeliest reading makes false is surely meant so."""
    if not claim.fact:
        return True
    if may_be_true(rest, claim):
        return False
    features = refutation_features(rest, claim)
    return bool(features["sure_plain"]) or rest.grounding.weigh(list(features.items())) > 0


def may_be_true(rest: Remainder, claim: Parsed) -> bool:
    """Whether a claim has another reading that holds, and that no weighing may overrule."""
    fact, rival = claim.fact, claim.rival
    assert fact
    # A number that a cell has, with its labels, is that cell's sooner than a wrong mean.
    is_given = isinstance(fact, _POOLED) and isinstance(rival, Level) and claim.true > _SOME_CHANCE
    is_named = rival is not None and _differences(rest, fact, rival)[1] > _WHOLE
    # "Most people" may be the largest part of a whole.
    is_most = isinstance(fact, Majority) and any(
        fact.first[0] in one.ends[1] and sum(map(amount_of, one.values)) > _NEARLY_ALL
        for one in series_through(rest.grounding, fact.first[0])
    )
    is_open = _is_among_the_top(rest, fact) or _is_of_something_else(rest, fact)
    return is_given or is_named or is_most or is_open or _is_so_at_another_time(rest, fact, rival)


def refutation_features(rest: Remainder, claim: Parsed) -> dict[str, float]:
    grounding, fact, rival = rest.grounding, claim.fact, claim.rival
    assert fact
    stated, (values, coverage) = fact.stated, _coverage(rest, fact)
    spare = _spare(rest)
    own, other = _differences(rest, fact, rival) if rival else (0.0, 0.0)
    is_in_line = isinstance(rival, Level) and any(
        rival.first[0].line(axis) == fact.first[0].line(axis) for axis in AXES
    )
    # An unknown word may be another name for the rival's label, where the false reading only assumes a total.
    is_paraphrased = bool(rest.unknown) and is_in_line and own < _SLIGHT
    is_undated = fact.claim != "extreme" and not (
        any(map(grounding.is_dated, values)) or _spans_all(rest, values)
    )
    # A table of few labels leaves a sentence's own verb little to stand for.
    is_simple = all(len(value.labels) < 3 for value in values)
    quoted = {one.places for value in values for _, one in grounding.used(value) if one.is_exact}
    is_quoted = len(quoted) > 1 and claim.false > _CERTAIN
    is_plain = (
        (coverage > _WHOLE or is_quoted)
        and max(spare, other) < _SLIGHT
        and claim.false > _LIKELY
        and claim.true < (_UNLIKELY if is_simple or is_quoted else _UNLIKELY / 4)
        and len(rest.unknown) <= is_simple + is_quoted
        and not (is_paraphrased or (stated and is_undated))
    )
    return {
        "sure": 1,
        "sure_plain": is_plain or _is_anchored(rest, fact),
        "sure_paraphrased": is_paraphrased,
        "sure_score": min(max(claim.score, 0), _HIGH_SCORE),
        "sure_undated": is_undated,
        "sure_false": claim.false,
        "sure_true": math.log(max(claim.true, 1e-3) / 1e-3),
        "sure_coverage": coverage,
        "sure_spare": spare,
        "sure_listed": bool(unused_label(rest)),
        "sure_unknown": math.log1p(len(rest.unknown)),
        "sure_length": math.log(len(rest.tokens)),
        "sure_rival_in_line": is_in_line,
        "sure_rival_named": other,
        "sure_own_named": own,
        "sure_word": not stated,
        "sure_pooled": isinstance(fact, _POOLED),
        "sure_sized": bool(stated) and not isinstance(fact, (Level, *_POOLED)),
        "sure_hedged": bool(stated and stated.hedge),
        "sure_spelt": bool(stated and (stated.is_spelt or stated.share)),
        "sure_near": _is_near(fact),
    }


def _coverage(rest: Remainder, fact: Fact) -> tuple[list[Observation], float]:
    """A few of a fact's values, and the least that the sentence has of any label that they need."""
    cases = fact.cases if isinstance(fact, Quantified) else ()
    sample = cases[0] if cases else fact
    values = list(dict.fromkeys((*sample.first[:_MOST_VALUES], *sample.second[:1])))
    # A claim about every row, or about their mean, names none.
    last = cases[-1].first[0] if cases else fact.first[-1] if fact.shape is Shape.DERIVED else None
    unsaid = {label for one in sample.first[:_MOST_VALUES] for label in one.labels} if last else set()
    unsaid -= set(sample.first[0].labels).intersection(last.labels if last else ())
    return values, min(
        (one for value in values for one in rest.grounding.coverages(value, unsaid)), default=1
    )


def _spare(rest: Remainder) -> float:
    """The most that the sentence has of any label that no claim uses, apart from such words as "regions"."""
    kinds = {at for at, one in enumerate(rest.tokens) if names_the_lines(rest.index, rest.sentence.text, one)}
    taken = rest.used | rest.parser.spent | kinds | rest.parser.claims.keys()
    # The "no" of "no unit given" is not half of "No schooling".
    matches = (
        one
        for found in rest.grounding.matches
        for one in found
        if one.is_exact or not all("negation" in rest.tokens[at].cues for at in one.places)
    )
    return max((_beyond(one, taken) for one in matches), default=0)


def _is_of_something_else(rest: Remainder, fact: Fact) -> bool:
    """Whether a number is out of all proportion to a table of few labels, beside words that it lacks."""
    if not (isinstance(fact, Level) and fact.stated and rest.unknown) or len(fact.first[0].labels) > 2:
        return False
    size, said = abs(evaluate(fact).value or Decimal(0)), abs(fact.stated.readings[0])
    return max(size, said) > _DISPROPORTION * min(size, said) > 0 and not _is_anchored(rest, fact)


def _is_among_the_top(rest: Remainder, fact: Fact) -> bool:
    """Whether a superlative is of more values than are named, as in "in the top ten"."""
    after = (
        one
        for word, one in itertools.pairwise(rest.tokens)
        if word.cues & {"highest", "lowest"} and are_joined(rest.sentence.text, word, one)
    )
    counts = (
        one.number
        for one in after
        if one.number and (one.number.is_spelt or one.number.text.isdecimal()) and not one.number.is_percent
    )
    return fact.claim == "extreme" and any(one.readings[0] > len(fact.first) for one in counts)


def _is_so_at_another_time(rest: Remainder, fact: Fact, rival: Fact | None) -> bool:
    """Whether a claim leaves its time open, as "it then fell" does, and holds at some time."""
    # A change between two years of days may be that of their sums.
    within = within_its_time(rest.grounding, fact.first[0])
    if (isinstance(rival, Level) and rival.first[0] in within) or (within and fact.stated and fact.second):
        return True
    # "Up from 14 the year before"
    looks_back = (
        isinstance(fact, Level)
        and rest.sentence.places_of("previous")
        and any(map(rest.sentence.places_of, RELATING | {"compared"}))
    )
    if not looks_back and all(map(rest.grounding.is_dated, fact.values[:_MOST_VALUES])):
        return False
    # "In the first quarter" and "over the year" are times that the table may not have.
    if isinstance(fact, Level) and any(
        not rest.index.time_terms.isdisjoint(rest.tokens[at].terms) for at in rest.own
    ):
        return True
    if isinstance(fact, Level) and isinstance(rival, Level):
        return any(
            one.is_timed and rival.first[0] in one.places
            for one in series_through(rest.grounding, fact.first[0])
        )
    if isinstance(fact, Comparison):  # "A lower point", and "fewer and fewer"
        return (
            bool(fact.direction)
            and not rest.sentence.places_of("than")
            and not rest.grounding.is_dated(fact.second[0])
        )
    if type(fact) is not Change or not fact.series or not rest.sentence.places_of("phase"):
        return False
    steps = itertools.pairwise(fact.series.values)
    return any(sign_of(excess(later, earlier)) == fact.direction for earlier, later in steps)


def _spans_all(rest: Remainder, values: Sequence[Observation]) -> bool:
    """Whether some values are of a table's only two times, which then go without saying."""
    timed = (one for one in series_through(rest.grounding, values[0]) if one.is_timed)
    return any(len(one.values) <= len(values) and set(one.values) <= set(values) for one in timed)


def _is_anchored(rest: Remainder, fact: Fact) -> bool:
    """Whether numbers show which cells are meant: a true size, or a cell's digits with the wrong scale."""
    sized = [one.fact for one in rest.parser.claims.values() if one.holds and one.fact and one.fact.stated]
    if isinstance(fact, Level) and any(isinstance(one, Share) and one.second == fact.first for one in sized):
        return True
    if (stated := fact.stated) and isinstance(fact, Level) and (amount := fact.first[0].amount):
        size = amount * fact.first[0].measure.scale.factor
        is_telling = (
            stated.scale > 1 and size != amount and len(stated.readings[0].normalize().as_tuple().digits) > 1
        )
        return rounds_to(-size, stated) or (
            is_telling and any(rounds_to(size.scaleb(power), stated) for power in (-6, -3, 3, 6))
        )
    return not stated and len(fact.values) == 2 and any(set(one.values) == set(fact.values) for one in sized)


def _beyond(match: LabelMatch, taken: set[int]) -> float:
    """How much of a label a match has in words that are not taken."""
    return match.coverage * len({*match.places} - taken) / len(match.places)


def _differences(rest: Remainder, fact: Fact, rival: Fact) -> tuple[float, float]:
    """How well the sentence names a label that only the false reading has, and one of the true one's."""

    def matches(values: Sequence[Observation]) -> set[LabelMatch]:
        return {match for value in values[:_MOST_VALUES] for _, match in rest.grounding.used(value)}

    def best(found: set[LabelMatch], others: set[LabelMatch]) -> float:
        taken = {at for match in others for at in match.places}
        return max((_beyond(one, taken) for one in found - others), default=0)

    own, other = matches(fact.values), matches(rival.values)
    # A label that another claim has taken does not make a rival of a cell that has one of its own.
    others = (one.fact for one in rest.parser.claims.values() if one.fact and one.fact is not fact)
    spent = set[LabelMatch]().union(*(matches(one.values) for one in others))
    named = best(own, other)
    return named, best(other, own | spent if named > _WHOLE else own)


def _is_near(fact: Fact) -> bool:
    """Whether a claim only just fails, as it would if it were worked out from other figures or peers."""
    if fact.series and fact.claim == "extreme" and len(peers := fact.series.values) > _MANY_PEERS:
        above = sum(amount_of(one) > amount_of(fact.first[0]) for one in peers) / len(peers)
        return min(above, 1 - above) < _NEAR_THE_END
    value = evaluate(fact).value
    return bool(fact.stated and value and abs(fact.stated.readings[0] / value - 1) < _NEAR)
