"""Links the numbers that no cell holds to the two cells that they are worked out from."""

import itertools

from tatagen.claims.binding import Fit
from tatagen.claims.links import Link, LinkedSentence
from tatagen.claims.roles import is_multiple
from tatagen.claims.table_index import TableIndex
from tatagen.facts.fact import Fact, evaluate
from tatagen.facts.kinds.arithmetic import AbsoluteDifference, Ratio, Sum
from tatagen.facts.kinds.share import Share
from tatagen.language.numbers import Number
from tatagen.tables.observations import ROWS, Observation

_DERIVED = (Share, Sum, Ratio, AbsoluteDifference)
# With many more, some pair would explain any number.
_MOST_OPERANDS = 6


def link_derived(index: TableIndex, sentence: LinkedSentence) -> None:
    """Adds a link for each number that is worked out from two cells of a row or column.

    Any number is some sum or difference of cells, so only those that the sentence states or names are tried.
    """
    links = sentence.links
    stated = [link.value for link in links.values() if link.value and link.fit is not Fit.WRONG]
    named = index.named_values([binding.mentions for binding in sentence.bindings], count=2)
    for place in sentence.bindings[ROWS].numbers:
        # A difference may happen to equal some other cell, which then seems to be mislabelled.
        link = links[place]
        if link.fit is Fit.RIGHT and not (
            link.number.is_percent and link.value and link.value.measure.unit != "%"
        ):
            continue
        others = [
            value for at, one in links.items() if at != place and (value := one.value) in stated and value
        ]
        if sentence.has_cue("end", [place - 1]) and sentence.has_cue("start", range(place - 1)):
            continue  # "From 28 to 15" gives no difference.
        is_counted = link.number.is_spelt and not link.number.is_percent
        if link.number.share or (is_counted and not is_multiple(sentence.text, sentence.tokens, place)):
            continue
        operands = list(dict.fromkeys(others if link.value else [*others, *named]))[:_MOST_OPERANDS]
        facts = (
            kind((one,), (other,), stated=_in_scale(link.number, one, kind))
            for one, other in itertools.permutations(operands, 2)
            if one.row == other.row or one.column == other.column
            for kind in _DERIVED
        )
        if fact := next((fact for fact in facts if evaluate(fact).holds), None):
            links[place] = Link(
                number=link.number,
                source="derived",
                operands=tuple(sorted(fact.cells, key=[v.position for v in operands].index)),
            )


def _in_scale(number: Number, value: Observation, kind: type[Fact]) -> Number:
    """A bare difference or sum, in the scale of the values that it is worked out from."""
    return (
        number
        if number.scale > 1 or number.is_percent or kind is Ratio
        else number.times(value.measure.scale.factor)
    )
