"""What a sentence says of a change beside its peers': that it is the exception, or so much of the total's."""

from collections.abc import Mapping

from tatagen.claims.parsing.grounding import Grounding
from tatagen.claims.parsing.peers import counterpart, named_among, series_through
from tatagen.claims.parsing.quantifiers import moved_to
from tatagen.claims.parsing.usage import UsedNumber, lead_out
from tatagen.facts.fact import Fact
from tatagen.facts.kinds.driver import Driver
from tatagen.facts.kinds.quantified import Quantified
from tatagen.language.numbers import Number
from tatagen.tables.meaning.series import Series


def share_of_a_change(grounding: Grounding, figures: Mapping[int, UsedNumber]) -> int | None:
    """The place of the percentage in "accounted for 62% of the rise"."""
    sentence = grounding.sentence
    for place in (at for at, figure in figures.items() if figure.number.is_percent):
        following = list(lead_out(sentence, place))[:3]
        is_of_a_change = any(sentence.has_cue(cue, following) for cue in ("rise", "fall"))
        if is_of_a_change and sentence.has_cue("accounts", range(len(sentence.tokens))):
            return place
    return None


def driver(grounding: Grounding, change: Fact, number: Number) -> Fact | None:
    """The fact that a change is a percentage of that of its peers' total."""
    start, end = change.values
    for peers in (one for one in _peers(grounding, change) if one.total and one.is_summed):
        if peers.total and (first := counterpart(grounding, end, peers.total, start)):
            return Driver(
                (start,), (end,), change.series, change.direction, number, whole=(first, peers.total)
            )
    return None


def exception(grounding: Grounding, change: Fact) -> Fact | None:
    """The fact that none of a change's peers goes its way."""
    for peers in _peers(grounding, change):
        others = (
            counterpart(grounding, change.second[0], one, change.first[0])
            for one in peers.values
            if one is not change.second[0]
        )
        if cases := tuple(filter(None, (moved_to(grounding, change, one) for one in others if one))):
            return Quantified.of(cases, range(1))
    return None


def _peers(grounding: Grounding, change: Fact) -> list[Series]:
    """The series in which the sentence sets the end of a change apart."""
    end = change.second[0]
    found = (one for one in series_through(grounding, end) if not one.is_timed and end in one.places)
    return sorted(
        found,
        key=lambda one: (
            not named_among(grounding, one, grounding.sentence.matches[one.axis]),
            one.level is None,
            -len(one.values),
        ),
    )
