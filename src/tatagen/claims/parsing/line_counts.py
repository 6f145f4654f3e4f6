"""Numbers that count a table's own rows or columns, and are none of its values."""

from decimal import Decimal

from tatagen.claims.links import LinkedSentence
from tatagen.claims.roles import RELATING
from tatagen.claims.table_index import TableIndex
from tatagen.facts.rounding import is_whole
from tatagen.language.tokens import Token
from tatagen.language.words import words_of

_MOST_COUNTED = 1000


def is_a_count(index: TableIndex, sentence: LinkedSentence, place: int) -> bool:
    """Whether a number counts the table's own rows or columns, as in "two of the three countries"."""
    tokens, number = sentence.tokens, sentence.tokens[place].number
    if (
        not number
        or number.unit
        or number.is_year
        or number.scale > 1
        or (number.is_percent and not number.share)
    ):
        return False
    if not is_whole(number.readings[0]) or not 0 <= number.readings[0] <= _MOST_COUNTED:
        return False
    if sentence.has_cue("previous", [place + 1]):
        return False
    # "Three years" may be the label "3 years", and "four or more years" the label "4+ years".
    noun = place + (3 if sentence.has_cue("alternative", [place + 1]) else 1)
    nouns = {term for one in tokens[noun : noun + 1] if "duration" in one.cues for term in one.terms}
    if any(name.cell and name.neighbours & nouns for name in index.evidence.names_of(number)):
        return False
    if number.share and not any(token.cues & RELATING for token in tokens):
        return False
    if _counts_a_dimension(index, sentence, place):
        return True
    others = 0
    for at in range(place + 1, min(place + 6, len(tokens))):
        if sentence.text[tokens[at - 1].end : tokens[at].start].strip():
            break
        if names_the_lines(index, sentence.text, tokens[at]):
            return True
        # One word may come between, as in "12 reporting provinces".
        others += bool(tokens[at].terms and not tokens[at].number)
        is_another = tokens[at].number and not sentence.has_cue("of", [place + 1])
        if (
            others > 1
            or is_another
            or "place" in tokens[at].cues
            or not index.terms.isdisjoint(() if tokens[at].number else tokens[at].terms)
        ):
            break
    return False


def _counts_a_dimension(index: TableIndex, sentence: LinkedSentence, place: int) -> bool:
    """Whether a number is in "four of five" or "all five", in a table that has five of something."""
    has, tokens = sentence.has_cue, sentence.tokens

    def count_at(at: int) -> Decimal | None:
        number = tokens[at].number if 0 <= at < len(tokens) and at not in sentence.repeated else None
        return number.readings[0] if number and not (number.is_percent or number.unit) else None

    if has("out_of", [place + 1]) or (has("out_of", [place + 2]) and count_at(place + 2) is None):
        whole = next(filter(None, map(count_at, range(place + 2, place + 5))), None)
    else:
        is_second = has("out_of", range(place - 2, place)) and any(map(count_at, range(place - 4, place - 1)))
        whole = count_at(place) if is_second or has("every", [place - 1]) else None
    own, number = count_at(place), tokens[place].number
    # "All four" is a count, even if it is a wrong one.
    is_all = number and number.is_spelt and has("every", [place - 1])
    return bool(whole and own and own <= whole and (whole in index.dimension_sizes or is_all))


def names_the_lines(index: TableIndex, text: str, token: Token) -> bool:
    """Whether a word says what the lines are, as "countries" does, and not what their values count."""
    if token.number or not token.terms or not index.measure_terms.isdisjoint(token.terms):
        return False
    return index.kind_terms.issuperset(token.terms) and words_of(text[token.start : token.end]) != ()
