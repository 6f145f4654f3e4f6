"""The values that "most", "highest" and "ranges from" are said of."""

from tatagen.claims.mentions import Mention
from tatagen.claims.relations.assertions import Assertion
from tatagen.claims.relations.context import MOST_SERIES, SentenceContext, lies_within, likeliest
from tatagen.facts.fact import Fact
from tatagen.tables.meaning.series import Series
from tatagen.tables.observations import AXES, amount_of, crossing_at

# In tokens, between the names of a list: "for A and for B".
_LONGEST_LINK = 5
# In tokens, from a superlative to what it is said of.
_REACH = 3


def one(context: SentenceContext, said: Assertion) -> list[Fact]:
    """The fact about the one value that is stated beside the word, or else is named in the sentence."""
    sentence = context.sentence
    values = [
        value for at, value in context.values.items() if sentence.clauses[at] == sentence.clauses[said.place]
    ]
    if not values and not sentence.has_cue("than", said.scope):
        values = context.index.named_values([binding.mentions for binding in sentence.bindings], count=1)
    return [said.kind((values[0],))] if len(values) == 1 else []


def among(context: SentenceContext, said: Assertion) -> list[Fact]:
    """The facts that place the named rows or columns, or else the stated value, among their peers."""
    if any(context.sentence.has_cue(cue, [said.place + 1]) for cue in ("rise", "fall")):
        return []  # "The largest decrease" ranks changes.
    if not (subject := _subject(context, said)):
        values = context.stated(said.after)[:1] or context.stated(said.before)[-1:]
        through = (
            (v, one) for v in values for axis in AXES for one in context.index.reading.series_through(v, axis)
        )
        return likeliest(
            said.kind((value,), (), series) for value, series in through if value is not series.total
        )
    axis, mention = subject
    # "Highest in the North and the West" names both.
    stop = min((at for at in context.written if at > mention.places[-1]), default=said.scope.stop)
    listed = [mention]
    for other in context.mentions(axis, range(mention.places[-1] + 1, min(stop, said.scope.stop))):
        if other.lines.isdisjoint(mention.lines) and other.places[0] - listed[-1].places[-1] <= _LONGEST_LINK:
            listed.append(other)
    # A total is no subject unless it plainly stands as one: "highest in All regions".
    may_be_total = context.sentence.has_cue("place", [mention.places[0] - 1])
    facts = []
    for crossing in context.crossings(axis, {line for one in listed for line in one.lines}, said.scope):
        for series in _peers(context, axis, crossing, listed):
            members = list(filter(None, (*series.values, series.total if may_be_total else None)))
            first, *rest = ([value for value in members if value.line(axis) in one.lines] for one in listed)
            others = [values[0] for values in rest if len(values) == 1]
            facts += likeliest(said.kind((value, *others), (), series) for value in first)
    return facts


def ends(context: SentenceContext, said: Assertion) -> list[Fact]:
    """The fact about the two numbers that follow the word. Without labels, they are taken for the ends."""
    if not any(context.sentence.has_cue(cue, said.after) for cue in ("start", "between")):
        return []
    unnamed = [at for at in context.unnamed if at in said.after]
    if len(unnamed) == 2 and not any(
        context.mentions(axis, range(unnamed[0], said.scope.stop)) for axis in AXES
    ):
        options = [
            fact for axis in AXES for one in context.series(axis, said.scope) for fact in said.kind.find(one)
        ]
        if len(options) == 1:
            context.implied |= {at: side[0] for at, side in zip(unnamed, options[0].sides, strict=True)}
            return options
    if len(values := sorted(context.stated(said.after), key=amount_of)) != 2:
        return []
    return likeliest(said.kind((values[0],), (values[1],), series) for series in context.shared(*values))


def _subject(context: SentenceContext, said: Assertion) -> tuple[int, Mention] | None:
    """The axis and the mention that a superlative is said of."""
    sentence = context.sentence
    found = [(axis, mention) for axis in AXES for mention in context.mentions(axis, said.scope)]
    found.sort(key=lambda pair: pair[1].places)
    near = [pair for pair in found if sentence.clauses[pair[1].places[0]] == sentence.clauses[said.place]]
    before = [pair for pair in near if pair[1].places[0] < said.place]
    following = [pair for pair in found if pair[1].places[0] > said.place]
    # In "highest in the province of Kito", the first name only says what the second is.
    is_outer = (
        len(following) > 1
        and following[0][0] == following[1][0]
        and following[0][1].lines > following[1][1].lines
    )
    following = following[is_outer:][:1]
    if any(
        0 < at - said.place < _REACH and not any(said.place < one.places[0] < at for _, one in following)
        for at in context.values
    ):
        return None  # "A low of 17%"
    if any("place" in one.cues for one in sentence.tokens[said.place + 1 :][:1]):
        return next(iter(following), None)  # "Stunting is highest in the North"
    for axis, mention in following:  # "Stunting was highest last May (45%)"
        is_timed = sentence.bindings[axis].labels.headings[min(mention.lines)].period is not None
        is_joined = said.place + 1 in sentence.bindings[axis].prepositions
        if mention.places[0] - said.place <= _REACH and (is_joined or (is_timed and context.written)):
            return axis, mention
    # "The North has the highest stunting", or "The highest stunting is in the North"
    return next(reversed(before or near), None)


def _peers(context: SentenceContext, axis: int, crossing: int, listed: list[Mention]) -> list[Series]:
    """The series in which mentions single values out: those that the sentence confines, or the widest."""
    subject, index = listed[0].lines, context.index
    others = (one.lines for one in context.mentions(axis, context.whole) if one not in listed)
    limits = [lines for lines in others if lines & subject and not lines <= subject]
    cells = (
        crossing_at(axis, line, crossing)
        for line in sorted(subject.intersection(*limits) or subject)[:MOST_SERIES]
    )
    through = (
        one
        for cell in cells
        if cell in index.at
        for one in index.reading.series_through(index.at[cell], axis)
    )
    found = [one for one in dict.fromkeys(through) if not lies_within(one, subject)]
    confined = [one for one in found if limits and all(lies_within(one, lines) for lines in limits)]
    flat = [one for one in found if one.level is None]
    innermost = [one for one in found if one.level == len(one.values[0].heading(axis).path) - 1]
    return confined or flat or innermost or found
