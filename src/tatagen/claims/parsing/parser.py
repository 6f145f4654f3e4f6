"""Parses one sentence: first the numbers that are values, then the relations that may rest on them."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from tatagen.claims.parsing import rankings
from tatagen.claims.parsing.assertions import PAIRED, Assertion, assertions
from tatagen.claims.parsing.changes import are_all_starts, from_and_to, over_time
from tatagen.claims.parsing.contributions import driver, exception, share_of_a_change
from tatagen.claims.parsing.grounding import Grounding
from tatagen.claims.parsing.idioms import idiom_of
from tatagen.claims.parsing.intervals import interval_end, interval_ends
from tatagen.claims.parsing.levels import Epithet, Levels
from tatagen.claims.parsing.options import Option, Settled, settle
from tatagen.claims.parsing.pairs import sides_of, versus
from tatagen.claims.parsing.peers import series_through
from tatagen.claims.parsing.quantifiers import for_each_listed, largest_change, quantified, quantifier_of
from tatagen.claims.parsing.relations import greater_changes, relation_options
from tatagen.claims.parsing.restatements import restated_shares
from tatagen.claims.parsing.topics import topic_of
from tatagen.claims.parsing.usage import Use, UsedNumber, figures_of, is_an_end
from tatagen.claims.parsing.zones import Clauses
from tatagen.facts.fact import Fact, Shape, evaluate, sign_of
from tatagen.facts.kinds.arithmetic import Headcount
from tatagen.facts.kinds.change import Change
from tatagen.facts.kinds.driver import Driver
from tatagen.facts.kinds.quantified import Quantified
from tatagen.facts.kinds.ranking import Highest
from tatagen.facts.kinds.value import IntervalEnd, Level
from tatagen.tables.observations import ROWS, Observation

# How many readings are tried for every case, and what each gains in log-odds.
_QUANTIFIED, _UNNAMED = 6, 4.0
_WHOLE, _LESS_LIKELY = 0.9, 0.25
_RANKINGS = {Shape.ONE: rankings.one, Shape.AMONG: rankings.among, Shape.ENDS: rankings.ends}


class Parsed(NamedTuple):
    """What one token claims.

    Attributes:
        kind: The kind of fact that it asserts.
        fact: That fact, if it is clear which cells are meant.
        is_negated: Whether it claims that the fact does not hold.
        is_self_refuting: Whether the sentence's own numbers go against it, as in "rose from 15 to 5".
        true: The probability of all its readings that hold.
        false: That of all that fail.
        rival: If it fails, the fact of its best reading that holds.
        score: How well the words fit its reading, in log-odds.
    """

    kind: type[Fact]
    fact: Fact | None = None
    is_negated: bool = False
    is_self_refuting: bool = False
    true: float = 0
    false: float = 0
    rival: Fact | None = None
    score: float = 0

    def negated(self) -> "Parsed":
        return self._replace(is_negated=True, true=self.false, false=self.true, rival=None)

    @property
    def holds(self) -> bool | None:
        holds = False if self.is_self_refuting else self.fact and evaluate(self.fact).holds
        return None if holds is None else bool(holds) != self.is_negated


def parse(grounding: Grounding) -> "Parser":
    """A sentence's claims. A number that fails as a value may be a size: "the rise since 2010 was 20%"."""
    sentence = grounding.sentence
    parser = Parser(grounding, figures := figures_of(grounding.index, sentence))
    is_related = any(one.kind.shape in PAIRED for one in parser.claims.values())
    levels = [at for at, one in parser.figures.items() if one.use is Use.LEVEL and is_related]
    failed = [at for at in levels if not parser.claims[at].holds and not is_an_end(sentence, at)]
    if len(failed) == 1:
        other = Parser(grounding, figures | {failed[0]: figures[failed[0]]._replace(use=Use.SIZE)})
        return other if failed[0] in other.claims and other.claims[failed[0]].holds else parser
    return parser


def _as_sure(kind: type[Fact], fact: Fact | None, sure: float) -> Parsed:
    """A claim that rests on another. If it fails, that is as `sure` as the other's reading."""
    return Parsed(kind, fact, false=sure if fact and evaluate(fact).holds is False else 0.0)


class Parser:
    """The claims of one sentence.

    Attributes:
        grounding: How its words name the table's cells.
        figures: Its numbers that are no part of a label, by place.
        claims: What each token claims, by place.
        spent: The places of the other words that a claim has taken account of, such as "not" and "every".
    """

    def __init__(self, grounding: Grounding, figures: dict[int, UsedNumber]) -> None:
        self.grounding, self._sentence = grounding, grounding.sentence
        self.claims: dict[int, Parsed] = {}
        self.spent = {one.denial for one in figures.values() if one.denial is not None}
        share, idiom = share_of_a_change(grounding, figures), idiom_of(grounding, figures)
        ends = interval_ends(grounding.index, grounding.sentence, figures)
        taken = {*ends, *idiom.kinds, *idiom.spent} if idiom else {*ends, share}
        restated = restated_shares(grounding.sentence, figures) - taken
        self.spent |= restated
        self.figures = {at: figure for at, figure in figures.items() if at not in taken | restated}
        self._said = [one for one in assertions(grounding, self.figures) if one.place not in taken]
        self._quantifier = quantifier_of(grounding, self.figures)
        if idiom:
            self._accept(self._settle(idiom.options, is_exact=len(idiom.kinds) > 1), idiom.kinds)
            self.spent |= idiom.spent
        self._stated: dict[int, Observation] = {}
        self._parse_levels()
        for place, end in ends.items():
            self.claims[place] = _as_sure(
                IntervalEnd, interval_end(place, end, figures[place], self._stated), 1.0
            )
        # The "most" of "most districts" says how many, and not that a value is over half.
        for said in (
            one for one in self._said if not self._quantifier or one.place != self._quantifier.place
        ):
            self._parse(said)
        self._parse_counts()
        self._parse_contributions(figures, None if idiom else share)
        if self._only_describes_a_list() and (topic := topic_of(grounding)):
            self.spent.update(self.claims)
            self.claims = {place: Parsed(type(fact), fact) for place, fact in topic.items()}
        self.claims = dict(sorted(self.claims.items()))

    def _only_describes_a_list(self) -> bool:
        """Whether it claims nothing, or only calls a list what its title does: "the 10 leading brands"."""
        index, tokens = self.grounding.index, self._sentence.tokens
        ranked = [at for at, one in self.claims.items() if one.kind is Highest and not one.fact]
        counts = [
            at
            for at, one in self.figures.items()
            if one.number.readings[0] in index.dimension_sizes
            and any("highest" in token.cues for token in tokens[max(at - 1, 0) : at + 2])
        ]
        is_titled = index.evidence.lexicon.language.matches("list", index.reading.title) or all(
            index.title_terms.issuperset(tokens[at].terms) for at in ranked
        )
        return is_titled and self.claims.keys() <= {*ranked, *counts}

    def _parse_levels(self) -> None:
        places = [at for at, figure in self.figures.items() if figure.use is Use.LEVEL]
        clauses = Clauses(self.grounding, places)
        zones = {place: clauses.zones(place) for place in places}
        taken: dict[int, Observation] = {}
        # A number that is right rules its cell out for the others, which are then tried again.
        tried: dict[int, int] = {}
        for _ in range(2):
            for place in (at for at in places if at not in taken and tried.get(at) != len(taken)):
                tried[place] = len(taken)
                number, description = self.figures[place].number, self._description(place, places)
                options: Iterable[Option] = Levels(
                    self.grounding, place, number, zones[place], description, taken
                ).options()
                if (
                    self._quantifier
                    and number.hedge in ("over", "under")
                    and all(one.place == self._quantifier.place for one in self._said)
                ):
                    options = self._quantified(place, options)
                settled = self._settle(options, is_exact=number.hedge not in ("over", "under"))
                self._accept(settled, {place: Level})
                self._stated.pop(place, None)
                if settled and isinstance(fact := settled.option.facts[place], Level):
                    self._stated[place] = fact.first[0]
                    taken |= {place: fact.first[0]} if settled.holds and not number.share else {}
        self._stated = {at: value for at, value in sorted(self._stated.items()) if value.amount is not None}

    def _description(self, place: int, places: list[int]) -> Epithet:
        """Whether words call a number the highest or lowest, and whether the last or first."""
        ends = times = 0
        for said in self._said:
            following = [at for at in places if at in said.after]
            if (
                said.kind.shape is Shape.AMONG
                and place in (following or [at for at in places if at in said.before][-1:])[:1]
            ):
                ends = (1 if said.kind is Highest else -1) * (rankings.place_of(self.grounding, said) == 1)
            elif said.kind.shape is Shape.ENDS and place in following[:2] and len(following) > 1:
                low, high = (self.figures[at].number.readings[0] for at in following[:2])
                ends = sign_of(high - low) * (1 if place == following[1] else -1)
            elif said.kind.shape is Shape.OVER_TIME and place in (
                pair := from_and_to(self.grounding, following)
            ):
                times = 1 if place == pair[1] else -1
        return Epithet(
            ends,
            times
            * (sum(one.kind is Change for one in self._said) == 1 and not self._sentence.places_of("phase")),
        )

    def _parse(self, said: Assertion) -> None:
        grounding, shape = self.grounding, said.kind.shape
        if shape is Shape.AMONG and self._ranked_change(said):
            return
        if shape in _RANKINGS:
            options = _RANKINGS[shape](grounding, said, self._stated)
        else:
            changes = [one for one in self._said if one.kind is said.kind]
            pairings = (
                versus(grounding, said, self._stated)
                if shape is Shape.VERSUS
                else over_time(grounding, said, self._stated, changes)
            )
            # In "grew more than", two changes are compared.
            change = next(
                (one for one in self._said if one.kind is Change and 0 < said.place - one.place <= 2), None
            )
            if change and shape is Shape.VERSUS and said.is_worded and not said.sizes and change.direction:
                options = greater_changes(grounding, said, change, pairings)
            else:
                options = relation_options(grounding, said, self.figures, pairings)
        superlatives = [
            one for one in self._said if one.kind.shape is Shape.AMONG and self._ranked_change(one) is said
        ]
        if superlatives:
            options = self._largest(said, superlatives[0], options)
        elif self._quantifier and self._quantifier.place in said.scope and not said.sizes:
            options = self._quantified(said.place, options)
        elif grounding.lists and not said.sizes:
            options = (for_each_listed(grounding, said, one) for one in options)
        settled = self._settle(options, is_exact=bool(said.sizes))
        kinds = (
            {said.place: said.kind}
            | dict.fromkeys(said.sizes, Level)
            | {one.place: one.kind for one in superlatives}
        )
        self._accept(settled, kinds)
        self.spent.update(said.echoes)
        if said.place in self.claims:
            negations = {
                at
                for at in range(said.place - 2, said.place)
                if self._sentence.has_cue("negation", [at]) and not self._is_spent(at)
            }
            self.spent |= negations
            is_self_refuting = (
                not negations and self._refutes_itself(said) and self.claims[said.place].holds is not False
            )
            claim = self.claims[said.place]._replace(is_self_refuting=is_self_refuting)
            self.claims[said.place] = claim.negated() if negations else claim

    def _settle(self, options: Iterable[Option], *, is_exact: bool) -> Settled | None:
        """The reading of a part. One that ties with another stands only if each of its labels is named."""
        settled = settle(options, self._is_named, is_exact=is_exact)
        if settled and settled.is_tied:
            values = (fact.first[0] for fact in settled.option.facts.values())
            if any(0 in self.grounding.coverages(value) for value in values):
                return None
        return settled

    def _is_named(self, option: Option) -> bool:
        values = [fact.first[0] for fact in option.facts.values()]
        return all(
            self.grounding.is_dated(one) and min(self.grounding.coverages(one), default=1) > _WHOLE
            for one in values
        )

    def _is_spent(self, place: int) -> bool:
        return place in self.spent or place in self.grounding.labelled

    def _accept(self, settled: Settled | None, kinds: dict[int, type[Fact]]) -> None:
        """Records the facts of a reading, or else that the tokens of some kinds were not understood."""
        if not settled:
            self.claims |= {place: Parsed(kind) for place, kind in kinds.items()}
            return
        for place, fact in settled.option.facts.items():
            self.claims[place] = Parsed(
                type(fact),
                fact,
                true=settled.true,
                false=settled.false,
                score=settled.option.score,
                rival=settled.rival and settled.rival.facts.get(place),
            )
        self.spent.update(kinds)

    def _quantified(self, place: int, options: Iterable[Option]) -> Iterator[Option]:
        """Each reading as a claim about all the cases of which it is one."""
        assert self._quantifier
        self.spent.update(self._sentence.places_of("except"))
        self.spent.add(self._quantifier.place)
        ranked = sorted(options, key=lambda one: -one.score)
        yield Option(self.grounding.weights["null"])
        for option in [one for one in ranked if one.facts][
            : _QUANTIFIED if self._quantifier.total is None else None
        ]:
            fact = option.facts.get(place)
            facts = fact and quantified(self.grounding, self._quantifier, self.figures, place, fact)
            # No row needs to be named, but "of five" says which are meant.
            size = facts and facts.get(self._quantifier.total or -1)
            is_other = self._quantifier.total is not None and not (size and evaluate(size).holds)
            gain = 0.0 if not facts else _LESS_LIKELY if is_other else 1.0
            yield Option(option.score + _UNNAMED * gain, facts or {})

    def _ranked_change(self, said: Assertion) -> Assertion | None:
        """The change that a superlative is said of, as in "the largest decrease"."""
        near = (
            one
            for one in self._said
            if one.kind is Change and -2 <= said.place - one.place <= 1 and one is not said
        )
        return next(
            (one for one in near if one.place > said.place or self._sentence.has_cue("adverb", [said.place])),
            None,
        )

    def _largest(
        self, said: Assertion, superlative: Assertion, options: Iterable[Option]
    ) -> Iterator[Option]:
        for option in options:
            fact = (
                said.place in option.facts
                and superlative.kind is Highest
                and largest_change(self.grounding, option.facts[said.place])
            )
            yield Option(option.score, {**option.facts, superlative.place: fact} if fact else {})

    def _parse_contributions(self, figures: dict[int, UsedNumber], share: int | None) -> None:
        """Reads "the exception" and "62% of the rise", of the sentence's one change."""
        changes = [one.fact for one in self.claims.values() if type(one.fact) is Change and one.fact.series]
        change = changes[0] if len({fact.values for fact in changes if fact}) == 1 else None
        sure = max((one.true for one in self.claims.values() if change and one.fact is change), default=0.0)

        if share is not None:
            self.claims[share] = _as_sure(
                Driver, change and driver(self.grounding, change, figures[share].number), sure
            )
        for place in self._sentence.places_of("exception") if not self._quantifier else ():
            self.claims[place] = _as_sure(Quantified, change and exception(self.grounding, change), sure)

    def _parse_counts(self) -> None:
        """Takes the number of "the three regions" for the length of a series that the claims are about."""
        facts = [one.fact for one in self.claims.values() if one.fact]
        for place, figure in self.figures.items():
            if figure.use is Use.COUNT and place not in self.claims and place not in self.spent:
                groups = [fact.first for fact in facts] + [
                    one.values for fact in facts for one in series_through(self.grounding, fact.first[0])
                ]
                found = (Headcount(group, stated=figure.number) for group in groups)
                self.claims[place] = Parsed(
                    Headcount, next((one for one in found if evaluate(one).holds), None)
                )

    def _refutes_itself(self, said: Assertion) -> bool:
        """Whether a sentence's own numbers go against its word, whatever the table."""
        written = [at for at, figure in self.figures.items() if figure.use is Use.LEVEL]
        places: tuple[int | None, ...] = ()
        if said.kind.shape is Shape.OVER_TIME:
            following = [at for at in written if at in said.after]
            is_listed = are_all_starts(self.grounding, said, following)
            places = () if is_listed else from_and_to(self.grounding, following)
        elif said.kind.shape is Shape.VERSUS and (sides := sides_of(self.grounding, said)):
            left, right = ([at for at in written if at in side] for side in sides)
            is_plain = len(left) == len(right) == 1 and self._sentence.bindings[ROWS].bracketed.issuperset(
                left + right
            )
            places = (right[0], left[0]) if is_plain else ()
        numbers = [self.figures[at].number for at in places if at is not None]
        if (
            len(numbers) < 2
            or not said.direction
            or any(one.hedge or len(one.readings) > 1 for one in numbers)
        ):
            return False
        start, end = numbers
        is_alike = start.is_percent <= end.is_percent and (start.scale > 1) == (end.scale > 1)
        return is_alike and sign_of(end.readings[0] - start.readings[0]) == -said.direction
