"""Sentences that only say what a table is about: "The chart shows sales from 2010 to 2020"."""

from tatagen.claims.parsing.changes import named_times
from tatagen.claims.parsing.grounding import Grounding
from tatagen.facts.fact import Fact
from tatagen.facts.kinds.coverage import Topic

# The least share of a sentence's terms that must be those of the table's captions and headers.
_MOST = 0.6


def topic_of(grounding: Grounding) -> dict[int, Fact]:
    """The fact of a word such as "shows", if what follows it is the table's subject."""
    sentence, index = grounding.sentence, grounding.index
    tokens, reading = sentence.tokens, index.reading
    places = (at for at, token in enumerate(tokens) if "shows" in token.cues)
    place = next(
        (at for at in places if any("figure" in one.cues or "data" in one.cues for one in tokens[:at])), None
    )
    if place is None or not reading.observations or sentence.has_cue("that", [place + 1]):
        return {}
    terms = {term for token in tokens[place + 1 :] if not token.number for term in token.terms}
    lexicon = index.evidence.lexicon
    terms -= (lexicon.neutral | set(map(lexicon.term, index.implied_words))) - index.terms
    if len(terms & index.terms) < _MOST * len(terms) or terms.isdisjoint(
        index.caption_terms | index.measure_terms
    ):
        return {}
    for series in (one for one in reading.series[:1] if one.is_timed):
        spans = [
            span
            for at, span in named_times(grounding, series, range(place, len(tokens)))
            if at not in sentence.bindings[0].echoes
        ]
        if len(spans) == 2:
            first, last = (
                series.values[min(spans[0][0], spans[1][0])],
                series.values[max(spans[0][-1], spans[1][-1])],
            )
            return {place: Topic((first,), (last,), series)}
    return {place: Topic((reading.observations[0],), (reading.observations[-1],))}
