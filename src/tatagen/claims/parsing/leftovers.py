"""What a sentence says beyond its claims: names, causes and other words that the table does not have.

Each function gives a phrase for the user, or nothing.
"""

import itertools
import re

from tatagen.claims.aliases import countries_in
from tatagen.claims.mentions import LabelMatch
from tatagen.claims.parsing.peers import series_through
from tatagen.claims.parsing.remainder import Remainder
from tatagen.claims.parsing.usage import lead_out, ordinal_at
from tatagen.facts.fact import Shape
from tatagen.facts.kinds.arithmetic import Complement
from tatagen.facts.kinds.ranking import Placing
from tatagen.facts.kinds.value import Majority
from tatagen.language.words import fold, words_of
from tatagen.tables.meaning.outlook import Standing
from tatagen.tables.observations import Kind, crossing_at

_BREAK = re.compile(r"[,;:(\u060c\u061b\u2014]| [-\u2013] ")
_WHOLE = 0.9
_MOST_QUOTED = 3


def doubt(rest: Remainder, place: int | None = None) -> str:
    """Why a sentence, or its claim at a place, may mean something else, so is neither shown nor refuted."""
    fact = None if place is None else rest.parser.claims[place].fact
    # "After the South, the North is highest" ranks only some of the series.
    is_ranking = fact is not None and fact.claim == "extreme"
    absent = (f"the table has no “{rest.word(one[0], one[-1])}”" for one in rest.sentence.absent)
    return (
        next(absent, "")
        or _name(rest, place)
        or _country(rest)
        or _qualifier(rest)
        or _topic(rest)
        or _sides(rest)
        or (unused_label(rest) if is_ranking else "")
    )


def surplus(rest: Remainder) -> str:
    """What a sentence says besides its claims, so that they can refute it but cannot show it."""
    return (
        _cause(rest)
        or _number(rest)
        or _aside(rest)
        or _judgement(rest)
        or _modifier(rest)
        or unused_label(rest)
    )


def unused_label(rest: Remainder) -> str:
    """A row or column that is named beside one of its peers, and is in no claim itself."""
    grounding = rest.grounding
    for axis, match in ((at, one) for at, clear in enumerate(grounding.clear) for one in clear):
        terms = {term for at in match.places for term in rest.tokens[at].terms}
        if (
            match.coverage <= _WHOLE
            or terms <= rest.index.caption_terms
            or (rest.used | rest.parser.spent).issuperset(match.places)
            or (match in grounding.spans and _is_an_end(rest, axis, match))
        ):
            continue
        for value in rest.values[:_MOST_QUOTED]:
            crossing = value.line(1 - axis)
            named = [
                rest.index.at.get(crossing_at(axis, line, crossing))
                for line in itertools.islice(match.lines, 50)
            ]
            peers = series_through(grounding, value)
            if any(one in series.places for one in named if one for series in peers):
                return f"nothing was checked of “{rest.word(match.places[0], match.places[-1])}”"
    return ""


def _is_an_end(rest: Remainder, axis: int, match: LabelMatch) -> bool:
    """Whether a time is the table's first or last, so that a span up to it leaves nothing out."""
    timed = (one for one in rest.index.reading.dimensions if one.axis == axis and one.is_timed)
    return any(one.lines[0] in match.lines or one.lines[-1] in match.lines for one in timed)


def _name(rest: Remainder, place: int | None) -> str:
    """A name or a year that the table lacks. One that goes with another number is nothing to a claim."""
    # A first word has a capital anyway, so is a name only where one is wanting.
    is_wanting = not rest.values or any(0 in rest.grounding.coverages(value) for value in rest.values[:2])
    compared = (at for at, one in rest.parser.claims.items() if one.kind.shape is Shape.VERSUS)
    is_wanting |= any(rest.used.isdisjoint(range(at)) for at in compared)
    names = [at for at in rest.unknown if rest.word(at)[0].isupper() and (at or is_wanting)]
    if rest.lexicon.language.capitalises_nouns:
        names = names if is_wanting else []
    links, clauses = rest.sentence.links, rest.sentence.clauses
    years = [at for at in links if links[at].number.is_year and not links[at].source and at in rest.own]
    found = sorted((*names, *(years if rest.index.has_years else ())))
    if place in rest.parser.figures and place is not None:
        others = {clauses[at] for at in rest.parser.figures} - {clauses[place]}
        fact = rest.parser.claims[place].fact
        is_named = fact and all(rest.grounding.is_named_in_full(value) for value in fact.values)
        found = [at for at in found if not (is_named and clauses[at] in others)]
    return next((f"the table has no “{rest.word(at)}”" for at in found), "")


def _country(rest: Remainder) -> str:
    """A country that the table lacks, though its words are as common as "United" and "States"."""
    if not any(rest.word(at)[0].isupper() for at in rest.foreign):
        return ""
    foreign = {word for at in rest.foreign for word in words_of(rest.word(at))}
    names = countries_in(rest.word(0, len(rest.tokens) - 1), rest.lexicon.language, rest.index.reading.words)
    return next((f"the table has no “{name}”" for name in names if words_of(name)[0] in foreign), "")


def _qualifier(rest: Remainder) -> str:
    """A word such as "excluding" or a stray "not", which changes what is claimed."""
    tokens, index = rest.tokens, rest.index
    own = {at for at in rest.own if not (tokens[at].terms and index.terms.issuperset(tokens[at].terms))}
    own -= {at for at in own if fold(rest.word(at)) in index.implied_words}
    # In a language's pattern, 0000 stands for any of the table's times, and 1111 for a superlative.
    ranking = (at for at, one in rest.parser.claims.items() if one.kind.claim == "extreme")
    marks = dict.fromkeys(rest.grounding.times, "0000") | dict.fromkeys(ranking, "1111")
    text = " ".join(rest.word(at) if at in own else marks.get(at, "_") for at in range(len(tokens)))
    pattern = rest.lexicon.language.patterns.get("qualifier")
    found = re.findall(rf"\b(?:{pattern})\b", text, re.IGNORECASE) if pattern else []
    found = [one.removesuffix(" 0000").removesuffix(" 1111") for one in found]
    found += [rest.word(at, at + 1) for at in rest.sentence.places_of("per") if _is_a_new_base(rest, at)]
    if not (index.has_negation or any(one.kind is Complement for one in rest.parser.claims.values())):
        negations = (at for at in rest.own if "negation" in tokens[at].cues and tokens[at].terms)
        found += [rest.word(at) for at in negations if not _is_a_remark(rest, at)]
    found += [rest.word(at) for at in own if "except" in tokens[at].cues]
    found += _decades(rest)
    return next((f"“{word}” was not understood" for word in found), "")


def _is_a_new_base(rest: Remainder, place: int) -> bool:
    """Whether "per" makes a rate of what the table counts or sums, as in "revenue per visitor"."""
    is_plain = all(one.measure.kind in (Kind.COUNT, Kind.AMOUNT) for one in rest.stated)
    is_a_word = place + 1 < len(rest.tokens) and not rest.tokens[place + 1].number
    is_new = (
        is_a_word
        and rest.word(place).lower() not in rest.index.words
        and not rest.index.implied_words.issuperset(words_of(rest.word(place)))
        and fold(rest.word(place + 1)) not in rest.index.implied_words
    )
    return bool(rest.stated) and is_plain and is_new


def _decades(rest: Remainder) -> list[str]:
    """The decades that a sentence names, in a table of years. "The 2000s" is not the year 2000."""
    pattern, text = rest.lexicon.language.patterns.get("decade"), rest.sentence.text
    found = re.findall(rf"\b{pattern}\b", text[rest.tokens[0].start : rest.tokens[-1].end]) if pattern else []
    return [one for one in found if not any(one in label for value in rest.values for label in value.labels)]


def _topic(rest: Remainder) -> str:
    """Words that show the sentence to be about something that the table does not measure."""
    following = (
        at for place in rest.parser.figures for at in itertools.islice(lead_out(rest.sentence, place), 1)
    )
    nouns = [at for at in following if not rest.lexicon.language.matches("participle", rest.word(at))]
    nouns += [at for at in rest.unknown if rest.sentence.has_cue("of", [at - 1]) and not rest.familiar]
    if (
        not rest.measured
        and len(rest.familiar) < _MOST_QUOTED
        and (counted := set(nouns).intersection(rest.unknown))
    ):
        return f"the table does not measure “{rest.word(min(counted))}”"
    if len(rest.unknown) > len(rest.familiar) + bool(rest.measured or not rest.familiar):
        return f"the table has no {', '.join(f'“{rest.word(at)}”' for at in rest.unknown[:_MOST_QUOTED])}"
    return ""


def _sides(rest: Remainder) -> str:
    """A comparison with no numbers whose sides are not those that were read: none, or "most other towns"."""
    has, claims = rest.sentence.has_cue, rest.parser.claims
    for place, fact in ((at, one.fact) for at, one in claims.items() if one.fact):
        is_of_others = isinstance(fact, Majority) and has("other", range(place, place + _MOST_QUOTED))
        is_versus = fact.claim != "extreme" and not rest.stated and rest.tokens[place].cues & {"more", "less"}
        is_unnamed = not any(map(rest.grounding.used, fact.values[:_MOST_QUOTED]))
        is_unread = any(at > place and at in rest.own for at in rest.sentence.places_of("other"))
        if is_of_others or (
            is_versus and (is_unread or (is_unnamed and not rest.sentence.places_of("than")))
        ):
            return f"it is not clear which cells “{rest.word(place)}” is about"
    return ""


def _cause(rest: Remainder) -> str:
    causes = ((at, rest.tokens[at].terms) for at in rest.own if "cause" in rest.tokens[at].cues)
    found = (at for at, terms in causes if not (terms and rest.index.terms.issuperset(terms)))
    return next((f"the table does not say why (“{rest.word(at)}”)" for at in found), "")


def _number(rest: Remainder) -> str:
    """A number that is neither a claim nor the table's, unless it only gives a span or a rate's base."""
    has = rest.sentence.has_cue
    strays = (at for at, link in rest.sentence.links.items() if not link.source and at in rest.own)
    found = (
        at
        for at in strays
        if not (
            has("duration", [at + 1])
            or has("per", [at - 1])
            or (
                ordinal_at(rest.index, rest.sentence, at)
                and any(isinstance(one.fact, Placing) for one in rest.parser.claims.values())
            )
        )
    )
    return next((f"the table has no {rest.word(at)}" for at in found), "")


def _aside(rest: Remainder) -> str:
    """A clause that has words of its own, and nothing of the table."""
    tokens, text = rest.tokens, rest.sentence.text
    joins = {at for at in rest.own if "joiner" in tokens[at].cues}
    starts = [
        at
        for at in range(1, len(tokens))
        if _BREAK.search(text, tokens[at - 1].end, tokens[at].start)
        or "contrast" in tokens[at].cues
        or at in joins
    ]
    for part in itertools.starmap(range, itertools.pairwise([0, *starts, len(tokens)])):
        is_anchored = any(at in part for at in (*rest.familiar, *rest.parser.claims))
        # One word after "and" may be the other half of a label.
        if not is_anchored and sum(at in part for at in rest.unknown) > (part.start in joins):
            return f"the table does not show “{rest.word(part.start, part[-1])}”"
    return ""


def _modifier(rest: Remainder) -> str:
    """An unknown word that narrows a label, as in "youth unemployment", where the table's labels are few."""
    heads = {
        at
        for at in rest.used - rest.grounding.times
        if not rest.tokens[at].number
        and rest.tokens[at].terms
        and not rest.tokens[at].cues & {"over", "under"}
    }
    # Where the head comes first, a word that narrows it follows it, as in "chômage juvénile".
    step = 1 if rest.lexicon.language.head == "last" else -1
    found = (
        sorted((at, at + step))
        for at in rest.unknown
        if at + step in heads
        and rest.word(*sorted((at, at + step))) == " ".join(map(rest.word, sorted((at, at + step))))
        and not (0 <= at - step < len(rest.tokens) and rest.tokens[at - step].terms)
        and not rest.lexicon.language.matches("participle", rest.word(at))
    )
    is_simple = all(len(value.labels) < 3 for value in rest.values)
    # A verb follows a label too, and a lone unknown word is taken for that.
    is_simple &= step > 0 or len(rest.unknown) > 1
    return next((f"the table has no “{rest.word(*pair)}”" for pair in found if is_simple), "")


def _judgement(rest: Remainder) -> str:
    found = (at for at in rest.strange if rest.lexicon.language.matches("opinion", rest.word(at)))
    found = (at for at in found if not _is_the_outlook(rest, at))
    return next((f"“{rest.word(at)}” is a judgement" for at in found), "")


def _is_the_outlook(rest: Remainder, place: int) -> bool:
    """Whether a word such as "forecast" is said of values that the table marks as not observed."""
    reading = rest.index.reading
    return bool(reading.words.found("projected", rest.word(place))) and any(
        reading.outlook.of(value) is not Standing.OBSERVED for value in rest.values or reading.observations
    )


def _is_a_remark(rest: Remainder, place: int) -> bool:
    """Whether a token is part of the language's remark that a table has no unit."""
    token, remark = rest.tokens[place], rest.lexicon.language.generic.get("unitless", "\0")
    return remark in rest.sentence.text[max(token.start - len(remark), 0) : token.end + len(remark)]
