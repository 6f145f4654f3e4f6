"""One table in one language: the plans that are true of it, and their sentences."""

import functools
import itertools
import math
import random
from collections.abc import Collection, Iterator, Sequence

from tatagen.blueprints import CellBlueprint, split_output
from tatagen.claims.table_index import TableIndex, index_of
from tatagen.errors import InputError, require
from tatagen.facts.clarity import obscurity
from tatagen.facts.fact import Fact, size_of
from tatagen.facts.kinds import PLAIN_RELATIONS, PLANNED
from tatagen.facts.kinds.coverage import Topic
from tatagen.facts.kinds.value import Level
from tatagen.facts.relations import Relations
from tatagen.facts.salience import Salience
from tatagen.facts.stories.focus import Focus
from tatagen.grammar.derivation import Derivation
from tatagen.grammar.forest import Forest
from tatagen.grammar.table.choices import Choices
from tatagen.grammar.table.describer import USUAL_SENTENCES, Describer
from tatagen.grammar.table.discourse import Discourse
from tatagen.grammar.table.glossary import NO_GLOSSARY, Glossary
from tatagen.grammar.table.plans.aligning import Aligner, Alignment
from tatagen.grammar.table.plans.candidates import USUAL_STEPS, Candidate, best_candidates
from tatagen.grammar.table.plans.fidelity import Wordings
from tatagen.grammar.table.plans.matching import is_realisation
from tatagen.grammar.table.plans.naming import MeasureWords
from tatagen.grammar.table.plans.paragraphs import can_lead, following
from tatagen.grammar.table.plans.plan import Plan, paragraph_of
from tatagen.grammar.table.plans.rendering import PlanWriter
from tatagen.grammar.table.plans.requests import check_length, facts_of_cells
from tatagen.grammar.table.plans.step_reading import StepReader
from tatagen.grammar.table.sentences import Sentence, joined, sentence_of
from tatagen.grammar.table.wording import Wording, load_wording
from tatagen.grammar.treebank import Treebank
from tatagen.language.languages import require_file
from tatagen.language.lexicon import known_language
from tatagen.tables import Example
from tatagen.tables.outputs import MOST_SENTENCES
from tatagen.tables.table import Table

USUAL_PLANS, USUAL_PARAGRAPHS = 256, 64


class Planner:
    """Every plan that it gives is true of the table. Its methods take only plans that it gave.

    Args:
        table: The table to describe.
        language: A language's code, or its wordings.
        choices: What ranks plans and wordings; by default those that ship with tatagen.
        steps: The only kinds of fact to offer, such as those that a model was taught.
        glossary: The user's own words for the table's.
    """

    def __init__(
        self,
        table: Table,
        language: str | Wording,
        choices: Choices | None = None,
        *,
        steps: Collection[str] | None = None,
        glossary: Glossary = NO_GLOSSARY,
    ) -> None:
        self.table = table
        self._wording = load_wording(language) if isinstance(language, str) else language
        self._choices = choices or Choices.load()
        self._describer = Describer(
            table, self._wording, self._choices, glossary=glossary, relations=steps, finely=True
        )
        unworded = (name for name, kind in PLANNED.items() if not kind.is_worded)
        self._kinds = self._describer.relations.union(
            one for one in unworded if steps is None or one in steps
        )
        self._relations = Relations(self._describer.facts)
        self._writer = PlanWriter(self._describer.reading, self._wording.file)
        self._stories: dict[int | None, tuple[Fact, ...]] = {}
        self._sentence_plans: dict[Fact, Plan] = {}
        self._wordings: dict[Plan, list[Wordings]] = {}

    def plans(self, limit: int = USUAL_PLANS) -> list[Plan]:
        """At most `limit`, best first, each with a text of its own. A table with no values has none."""
        require(limit > 0, "limit", limit, "above 0")
        found: dict[str, Plan] = {}
        for _, facts in self._candidates(limit):
            plan = self._writer.plan(facts)
            found.setdefault(plan.text, plan)
        return list(found.values())

    @property
    def plans_paragraphs(self) -> bool:
        """Whether it has a step for what the table is about, as a model that writes paragraphs does."""
        return Topic.relation in self._kinds

    def paragraphs(self, sentences: int = USUAL_SENTENCES, limit: int = USUAL_PARAGRAPHS) -> list[Plan]:
        """At most `limit` plans of up to so many sentences, best first. Each has another leading finding."""
        require(limit > 0, "limit", limit, "above 0")
        story, reading = self._story(sentences), self._describer.reading
        others = (facts for _, facts in self._candidates(USUAL_PLANS) if can_lead(facts, story, reading))
        found: dict[str, Plan] = {}
        for facts in itertools.islice(itertools.chain([story[:1]] * bool(story), others), limit):
            plan = self.paragraph(self._writer.plan(facts), sentences)
            found.setdefault(plan.text, plan)
        return list(found.values())

    def paragraph(self, plan: Plan, sentences: int = USUAL_SENTENCES, *, opens: bool = True) -> Plan:
        """A plan made up to so many sentences with further findings. It `opens` with the table's topic."""
        require(1 <= sentences <= MOST_SENTENCES, "sentences", sentences, f"from 1 to {MOST_SENTENCES}")
        if sentences == 1 or not self.plans_paragraphs:
            return plan
        parts = [*self._opening[: opens and not plan.has_topic], *plan.sentences]
        for fact in itertools.islice(
            following(plan.facts, self._story(sentences)), max(sentences - len(parts), 0)
        ):
            if fact not in self._sentence_plans:
                self._sentence_plans[fact] = self._writer.plan([fact])
            parts.append(self._sentence_plans[fact])
        return paragraph_of(parts)

    def leading(self, count: int | None = None, focus: Focus | None = None) -> list[Plan]:
        """Up to `count` plans that do not repeat each other: those of the sentences of `describe`."""
        facts = self._offered(self._describer.choose(count, focus))
        return [self._writer.plan([fact]) for fact in facts][: count or USUAL_SENTENCES]

    def sample(self, count: int, rng: random.Random) -> list[Plan]:
        """Up to `count` of `plans()`, drawn without replacement, the better ones more often."""
        # Sorting by Gumbel noise draws from the softmax of the scores.
        noisy = sorted(self._candidates(USUAL_PLANS), key=lambda one: math.log(rng.expovariate(1)) - one[0])
        return [self._writer.plan(facts) for _, facts in noisy[:count]]

    def from_cells(self, cells: Sequence[Sequence[int] | str]) -> Plan:
        """The plan for some cells, each [row, column] or an address, with the relation among them.

        Raises:
            InputError: A cell is not a value of the table, or there are too many.
        """
        return self._writer.plan(facts_of_cells(self._relations, self.table, cells))

    def from_text(self, text: str) -> Plan:
        """The plan that a blueprint, or a model's whole output, names. Its `text` is in the standard form.

        Raises:
            InputError: It is malformed, a label or value is not the table's, or a relation does not hold.
        """
        written = split_output(text).blueprint
        blueprint = CellBlueprint.parse(text if written is None else written)
        check_length(max(map(len, blueprint.sentences)), len(blueprint.sentences))
        if unknown := [step for step in blueprint.steps if step.relation not in self._kinds]:
            raise InputError(
                f"The plan's step {unknown[0].render()!r} is of a kind that this model was not taught, "
                f"or that this language cannot word. Use {', '.join(sorted(self._kinds))}."
            )
        return paragraph_of(
            [self._writer.plan(list(map(self._reader.read, one))) for one in blueprint.sentences]
        )

    def say(self, plan: Plan, rng: random.Random | None = None) -> Sentence:
        """The grammar's text, a sentence for each step: the likeliest, or one drawn with `rng`."""
        return joined(self.sentences(plan, rng))

    def sentences(
        self, plan: Plan, rng: random.Random | None = None, *, after: Plan | None = None
    ) -> list[Sentence]:
        """The grammar's text for each sentence of a plan. Its findings may come `after` another plan's."""
        worded = [self._worded(one) for one in plan.sentences]
        facts = [fact for one in worded for fact in one]
        forests = self._describer.forests(facts, _discourse(plan, after))
        drawn: dict[tuple[str, ...], int] = {}
        said = (
            sentence_of(self._draw(forest, rng, drawn), fact, self.table)
            if rng
            else self._describer.likeliest(forest, fact)
            for fact, forest in zip(facts, forests, strict=True)
        )
        return [joined(list(itertools.islice(said, len(one)))) for one in worded]

    def subjects(self, plan: Plan) -> list[str]:
        """What the grammar calls the measure in each sentence of a plan. An opening has no subject."""
        worded = [self._worded(one) for one in plan.sentences]
        scopes = self._describer.scopes([fact for one in worded for fact in one], _discourse(plan, None))
        each = (list(itertools.islice(scopes, len(one))) for one in worded)
        return [str(own[0].slots.get("subject", "")) if own else "" for own in each]

    def is_grammar_text(self, plan: Plan, text: str) -> bool:
        """Whether a text is, but for case and spaces, any of those that the grammar has for a plan."""
        facts = self._worded(plan)
        in_place = self._describer.forests(facts, _discourse(plan, None))
        # For each step: in its place, as an opening sentence, and as a later one that stands alone.
        steps = [
            [forest, *(self._describer.forest(fact, is_opening=x) for x in (True, False) if fact.is_worded)]
            for fact, forest in zip(facts, in_place, strict=True)
        ]
        return is_realisation(text, steps)

    def keeps_to(self, plan: Plan, text: str) -> bool:
        """Whether a text, in words of its own or not, names all of a plan's cells and adds nothing."""
        return Wordings(plan, self.index, self._measure, self.say(plan).text).has(text)

    def wordings(self, plan: Plan) -> list[Wordings]:
        """What each sentence of a plan may be, with the grammar's likeliest."""
        if plan not in self._wordings:
            each = zip(plan.sentences, self.sentences(plan), self.subjects(plan), strict=True)
            self._wordings[plan] = [
                Wordings(one, self.index, self._measure, said.text, subject) for one, said, subject in each
            ]
        return self._wordings[plan]

    def offers(self, plan: Plan) -> bool:
        """Whether all of a plan's steps are of the kinds that it was given."""
        return self._kinds.issuperset(fact.relation for fact in plan.facts)

    def align(self, reference: str) -> Alignment:
        """The plan that a reference states, unless the table does not support it."""
        return self._aligner.align(reference)

    @functools.cached_property
    def index(self) -> TableIndex:
        """The table as `check` reads it."""
        return index_of(self.table, known_language(self._wording.language, self.table.title))

    def _worded(self, plan: Plan) -> list[Fact]:
        """A plan's facts as the grammar can say them. Of one that it has no rule for, it gives the values."""
        facts: list[Fact] = []
        for fact in plan.facts:
            if isinstance(fact, Topic):
                facts += [fact] * bool(self._describer.preface)
            elif fact.relation in self._describer.relations and self._describer.can_word(fact):
                facts.append(fact)
            else:
                given = {
                    value
                    for one in (*facts, *plan.facts)
                    if one.is_worded and one is not fact
                    for value in one.spoken
                }
                facts += [Level((value,)) for value in fact.values if value not in given]
        return facts

    def _story(self, sentences: int) -> tuple[Fact, ...]:
        """The findings of `describe`, with lesser ones only for a long paragraph."""
        count = sentences if sentences > USUAL_SENTENCES + 1 else None
        if count not in self._stories:
            self._stories[count] = tuple(self._offered(self._describer.choose(count)))
        return self._stories[count]

    def _offered(self, facts: Sequence[Fact]) -> Iterator[Fact]:
        """Each fact of a paragraph as a plan's text would give it back, if that can."""
        for fact in facts:
            if isinstance(fact, Level):
                yield from self._relations.alone(fact.cells) or ()
            else:
                found = (
                    *self._relations.holding(fact.relation, fact.cells),
                    *self._relations.pairs(fact.cells[0], fact.cells[-1]),
                )
                own = next((one for one in found if one.relation == fact.relation), None)
                yield from (own,) if own else self._offered(fact.simpler())

    def _candidates(self, count: int) -> list[Candidate]:
        reading = self._describer.reading
        features, weights = Salience(reading).features, self._choices.weights

        def salience(fact: Fact) -> float:
            return math.fsum(weights.get(name, 0.0) for name in features(fact)) - obscurity(reading, fact)

        found = best_candidates(self._relations, salience, count)
        story = () if self.plans_paragraphs else self._story(USUAL_SENTENCES)[:USUAL_STEPS]
        if len(story) > 1 and any(fact.relation not in PLAIN_RELATIONS for fact in story):
            return [found[0], (found[0][0], story), *found[1:]][:count]
        return found

    def _draw(self, forest: Forest, rng: random.Random, drawn: dict[tuple[str, ...], int]) -> Derivation:
        """A choice holds for the whole text, so that "5%" does not stand beside "7 percent"."""
        treebank = self._choices.treebanks.get(self._wording.language) or Treebank({})

        def choose(index: int) -> int:
            node = forest.nodes[index]
            if (key := (node.symbol, *node.rules)) not in drawn:
                # The square root gives the rarer wordings their turn.
                weights = list(map(math.sqrt, treebank.probabilities(node)))
                drawn[key] = rng.choices(range(len(weights)), weights)[0]
            return drawn[key]

        return forest.derive(choose)

    @functools.cached_property
    def _opening(self) -> list[Plan]:
        """The plan of a sentence on what the table is about, if the grammar could stand in for that."""
        values = self._describer.reading.observations
        return [self._writer.plan([Topic((values[0],))])] if values and self._describer.preface else []

    @functools.cached_property
    def _measure(self) -> MeasureWords:
        return MeasureWords(self.index, self._describer.captions)

    @functools.cached_property
    def _reader(self) -> StepReader:
        return StepReader(self._relations, self._writer, self.index, self._opening)

    @functools.cached_property
    def _aligner(self) -> Aligner:
        return Aligner(self.table, known_language(self._wording.language, self.table.title))


def _discourse(plan: Plan, after: Plan | None) -> Discourse:
    """What a plan's sentences may lean on. In a paragraph, any of them may follow one in other words."""
    if after is None:
        return Discourse(uses_pronouns=not plan.parts)
    sizes = {figure.amount for figure in after.required}
    facts = [fact for fact in after.facts if not isinstance(fact, Topic)]
    last, *others = after.sentences[-1].facts
    return Discourse(
        is_opening=not facts,
        uses_pronouns=False,
        has_title=after.has_topic,
        value=last.first[0] if isinstance(last, Level) and not others else None,
        values={value for fact in facts for value in fact.values if size_of(value) in sizes},
    )


def planner_for(example: Example, steps: Collection[str] | None = None) -> Planner:
    """The one that a model's plans are both written and read back with."""
    require_file(example.language, example.id, "a plan of cells")
    return Planner(example.table, known_language(example.language, example.table.title), steps=steps)
