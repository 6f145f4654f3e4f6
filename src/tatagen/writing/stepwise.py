"""The briefs of a model that first chooses a plan, and then words each sentence from its own steps."""

import dataclasses
import functools
from collections.abc import Sequence

from tatagen.grammar.table.plans import Plan
from tatagen.grammar.table.plans.prompts import sentence_prompts
from tatagen.inference.decoding import Output
from tatagen.inference.guides import Guide, plan_rows
from tatagen.inference.penalties import NOT_FORCED
from tatagen.model.vocabulary import EOS_ID, Tokens
from tatagen.writing.constraints import Brief
from tatagen.writing.drafts import Composition

_SPARE_TOKENS = 16


class PlanChoice:
    """A table's plans, of which a model writes only as much as it takes to tell its choice from the rest."""

    def __init__(self, brief: Brief) -> None:
        leads: dict[Tokens, Plan] = {}
        for plan in brief.plans():
            # The rest of a paragraph follows from its first finding.
            lead = next((one for one in plan.sentences if not one.has_topic), plan)
            leads.setdefault(brief.guidance.opening(lead.blueprint, brief.language), plan)
        self.best = next(iter(leads.values()), None)
        rows = sorted(leads)
        self.plans: dict[Tokens, Plan] = {}
        for at, row in enumerate(rows):
            neighbours = (*rows[max(at - 1, 0) : at], *rows[at + 1 : at + 2])
            shared = max((_shared(row, other) for other in neighbours), default=0)
            self.plans[(*row[: shared + 1], EOS_ID)] = leads[row]

    def guide(self) -> Guide:
        return Guide(plan_rows(list(self.plans)))

    def chosen(self, output: Output | None) -> Plan | None:
        """The plan that an output names, or else the best."""
        return self.plans.get(output.tokens if output else (), self.best)


def _shared(one: Tokens, other: Tokens) -> int:
    """How many tokens two rows begin with alike."""
    return next((at for at, pair in enumerate(zip(one, other, strict=False)) if pair[0] != pair[1]), len(one))


class SentenceBrief(Brief):
    """What one sentence of a plan may be. It is the `place`th, and `whole` is the brief of its table."""

    is_stepwise = True

    def __init__(self, whole: Brief, plan: Plan, place: int = 0, prompts: Sequence[str] = ()) -> None:
        super().__init__(whole.guidance, whole.example, plan, whole.planner)
        self.plan, self.place = plan, place
        texts = [one.model for one in self.planner.wordings(plan)]
        self._prompts = prompts or sentence_prompts(self.example, plan, texts, self.planner)

    @property
    def prompt(self) -> str:
        return self._prompts[self.place]

    @property
    def prefix(self) -> Tokens:
        """Where the grammar can stand in, an end token beyond any length that it needs, to stop a loop."""
        if not self.guidance.decoding.grammar_fallback:
            return ()
        own = self.planner.wordings(self.plan)[self.place].model
        # It may name the measure in full where the grammar does not.
        longest = len(self.guidance.vocabulary.encode(f"{own} {self.example.table.title}")) + _SPARE_TOKENS
        return (*[NOT_FORCED] * longest, EOS_ID)

    def at(self, place: int) -> "SentenceBrief":
        return SentenceBrief(self, self.plan, place, self._prompts)

    def going_on(self, output: Output, plan: Plan | None, text: str) -> Brief:
        return self.at(self.place + 1)

    def guide(self) -> Guide:
        return self.number_guide(None, [self._own])

    def joined(self, outputs: Sequence[Output]) -> Composition:
        """The text of an output for each of the plan's sentences, none of which has been judged."""
        parts = tuple(one.text.strip() for one in outputs)
        last = next((one for one in outputs if one.stop == "length"), outputs[-1])
        return Composition(dataclasses.replace(self.prediction(last), text=" ".join(parts)), parts)

    @functools.cached_property
    def _own(self) -> Plan:
        """Its own plan, in which a number that has been given already may be given again, but need not be."""
        *earlier, own = self.plan.sentences[: self.place + 1]
        given = {figure for one in earlier for figure in one.required}
        required = tuple(figure for figure in own.required if figure not in given)
        return dataclasses.replace(
            own, required=required, allowed=(*own.allowed, *given.intersection(own.required))
        )
