"""The words of a sentence that its claims do not account for, by how strange they are to the table."""

from tatagen.claims.aliases import acronym_of, initials_in
from tatagen.claims.parsing.parser import Parser
from tatagen.facts.kinds.coverage import Topic
from tatagen.facts.kinds.quantified import Quantified
from tatagen.facts.kinds.value import Level
from tatagen.language.tokens import NO_SENSE
from tatagen.language.words import fold, words_of
from tatagen.tables.observations import Observation

# Of a long sum, only the values at either end can have been named.
_MOST_VALUES = 25
_SHORTEST_WORD = 3


class Remainder:
    """What is left of a parsed sentence. `own`, `foreign`, `strange` and `unknown` are ever fewer places.

    Attributes:
        values: The values that its claims are about.
        stated: Those that it gives the numbers of.
        used: The words of their labels, and the numbers that are read as values.
        own: The tokens that are in no label, title or claim.
        foreign: The words that neither the table nor the language's own wordings have.
        strange: Those that have no meaning in the language's lists either.
        unknown: Those that are not words that any report might use.
        familiar: The telling words of the sentence that the table has.
        measured: Those that say what it measures.
    """

    def __init__(self, parser: Parser) -> None:
        self.parser, self.grounding = parser, parser.grounding
        self.sentence, self.index = sentence, index = parser.grounding.sentence, parser.grounding.index
        self.lexicon = lexicon = index.evidence.lexicon
        self.tokens = tokens = sentence.tokens
        self.values = _values(parser)
        self.stated = [one.fact.first[0] for one in parser.claims.values() if isinstance(one.fact, Level)]
        matches = (pair for value in self.values for pair in self.grounding.used(value))
        self.used = {at for _, one in matches if not self.grounding.is_carried(one) for at in one.places}
        self.used.update(at for at, one in parser.claims.items() if one.fact and tokens[at].number)
        taken = sentence.repeated | self.grounding.labelled | self.used | parser.spent | parser.claims.keys()
        self.own = [at for at in range(len(tokens)) if at not in taken]
        abbreviated = self._abbreviated()
        words = [at for at in self.own if not tokens[at].number and at not in abbreviated]
        self.foreign = [at for at in words if not index.known_words.issuperset(words_of(self.word(at)))]
        self.strange = [
            at
            for at in self.foreign
            if tokens[at].sense is NO_SENSE and not index.terms.issuperset(tokens[at].terms)
        ]
        self.unknown = [
            at
            for at in self.strange
            if not lexicon.neutral.issuperset(tokens[at].terms) and fold(self.word(at)) not in lexicon.units
            if len(self.word(at)) >= _SHORTEST_WORD
        ]
        # What follows "because" says why, and not what the claims before it are about.
        causes = [
            at
            for at in sentence.places_of("cause")
            if at in self.foreign and at > max(parser.claims, default=len(tokens))
        ]
        self.unknown = [at for at in self.unknown if not causes or at < causes[0]]
        self.familiar = [
            at
            for at, token in enumerate(tokens)
            if not token.number and (at in self.used or not index.terms.isdisjoint(token.terms))
        ]
        subject = index.measure_terms | index.caption_terms
        self.measured = [at for at in self.familiar if not subject.isdisjoint(tokens[at].terms)]

    def _abbreviated(self) -> set[int]:
        """The places of the acronyms for words of a caption, and of the words for a caption's acronyms."""
        words = [self.word(at) for at in range(len(self.tokens))]
        found = {
            at for at, word in enumerate(words) if (one := acronym_of(word)) and one in self.index.initials
        }
        if self.index.acronyms:
            # Any words have initials, so only a name counts, or words that the acronym follows.
            for run, initials in initials_in([fold(word) for word in words], self.lexicon):
                is_a_name = words[run[0]][0].isupper() and words[run[-1]][0].isupper()
                is_defined = initials in map(acronym_of, words[run.stop : run.stop + 1])
                found.update(run if initials in self.index.acronyms and (is_a_name or is_defined) else ())
        return found

    def word(self, first: int, last: int | None = None) -> str:
        """The text of a token, or of a run of them."""
        return self.sentence.text[self.tokens[first].start : self.tokens[first if last is None else last].end]


def _values(parser: Parser) -> list[Observation]:
    facts = [one.fact for one in parser.claims.values() if one.fact and not isinstance(one.fact, Topic)]
    facts += [
        case for fact in facts if isinstance(fact, Quantified) for case in fact.cases[: 2 * _MOST_VALUES]
    ]
    sides = (
        side
        for fact in facts
        for side in (fact.first[:_MOST_VALUES], fact.first[-_MOST_VALUES:], fact.second[:2])
    )
    return list(dict.fromkeys(value for side in sides for value in side))
