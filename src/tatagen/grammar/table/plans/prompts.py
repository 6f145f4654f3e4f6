"""What a model reads in order to word one sentence of a plan.

    Say: grew: 2006 = 40; to 2018 = _; is 25% Of: number After: about, value Table: Wells | Number | Year

Its steps have just the values and labels that the sentence is to give, so a small model need not guess which.
"""

import dataclasses
import re
from collections.abc import Sequence

from tatagen.blueprints.cell_blueprint import UNSTATED, CellBlueprint, Item, Step, unescape
from tatagen.claims.table_index import TableIndex
from tatagen.facts.rounding import rounds_to
from tatagen.grammar.table.plans.naming import with_bounds_in_words
from tatagen.grammar.table.plans.plan import Plan
from tatagen.grammar.table.plans.planner import Planner
from tatagen.grammar.table.plans.stating import is_rough
from tatagen.grammar.table.plans.step_reading import number_in
from tatagen.language.words import has_digit
from tatagen.tables.input_forms import as_written
from tatagen.tables.meaning.totals import is_called_a_total
from tatagen.tables.table import Example

_BETWEEN_LABELS = ", "


def sentence_prompts(example: Example, plan: Plan, texts: Sequence[str], planner: Planner) -> list[str]:
    """The input for each sentence of a plan, without what that sentence in `texts` leaves unsaid.

    In training those are the targets, and in decoding they are the grammar's.
    """
    index = planner.index
    written, language = as_written(example), index.evidence.lexicon.language
    others = [*(one.text for one in written.stub), *index.measures]
    prompts, earlier = [], list[str]()
    for part, text, subject in zip(plan.sentences, texts, planner.subjects(plan), strict=True):
        said = _Said(with_bounds_in_words(text, language), index)
        if part.has_topic:
            captions = [written.title, *[written.unit] * said.adds_from(written.unit, written.title)]
        else:
            captions = [written.title, written.unit, *others]
        table = " | ".join(dict.fromkeys(filter(None, (" ".join(one.split()) for one in captions))))
        steps = unescape(CellBlueprint(tuple(map(said.step, part.blueprint.steps))).render())
        steps += f" Of: {subject}" * bool(subject) + said.standing(part)
        after = f" After: {', '.join(earlier)}" if earlier else ""
        prompts.append(with_bounds_in_words(f"Say: {steps}{after} Table: {table}".strip(), language))
        earlier.append(part.blueprint.steps[0].opening)
    return prompts


class _Said:
    """What one sentence gives of its table."""

    def __init__(self, text: str, index: TableIndex) -> None:
        self._text, self._index = text, index
        self._numbers = [one.number for one in index.evidence.tokens_of(text) if one.number]
        self._terms = self._terms_of(text)

    def step(self, step: Step) -> Step:
        first, second = (tuple(map(self._item, side)) for side in (step.first, step.second))
        return dataclasses.replace(step, first=first, second=second, context=self._labels(step.context))

    def adds_from(self, unit: str, title: str) -> bool:
        """Whether it has words of a unit, or brackets, that the title lacks."""
        has_words = not self._terms.isdisjoint(self._terms_of(unit) - self._terms_of(title))
        return has_words or self._text.count("(") > title.count("(")

    def standing(self, plan: Plan) -> str:
        """A note for a finding that it does not give as observed. A step does not show the star on a year."""
        values = [value for fact in plan.facts for value in fact.values if not plan.has_topic]
        if any(map(self._index.reading.outlook.is_projected, values)):
            return " As: projected"
        is_tentative = self._index.evidence.lexicon.language.matches("tentative", self._text)
        return " As: estimated" if values and is_tentative else ""

    def _item(self, item: Item) -> Item:
        label, value = item
        number = number_in(value, self._index)
        sizes = [size for one in (number.readings if number else ()) for size in (one, -one)]
        is_said = any(rounds_to(size, one) for size in sizes for one in self._numbers)
        return Item(self._labels(label), value if not number or is_rough(number) or is_said else UNSTATED)

    def _labels(self, labels: str) -> str:
        """Those that it gives, as it spells them. A sole header stands with the title instead."""
        for header in self._index.measures:
            labels = "" if labels == header else labels.removesuffix(_BETWEEN_LABELS + header)
        if not labels or (whole := self._spelt(labels)):
            return labels and whole
        # A time may be given in other words.
        named = (
            one
            for one in labels.split(_BETWEEN_LABELS)
            if has_digit(one)
            or not (terms := self._terms_of(one))
            or terms & self._terms
            or is_called_a_total(one)
        )
        return _BETWEEN_LABELS.join(self._spelt(one) or one for one in named)

    def _spelt(self, label: str) -> str:
        """A label with any quotation marks that it has there, since those change how it is tokenised."""
        own = re.escape(with_bounds_in_words(label, self._index.evidence.lexicon.language))
        forms = (rf"[“«„]\s?{own}\s?[”»“]", rf"(?<!\w){own}(?!\w)")
        found = (re.search(form, self._text, re.IGNORECASE) for form in forms)
        return next((one[0] for one in found if one), "")

    def _terms_of(self, text: str) -> set[str]:
        return {term for token in self._index.evidence.tokens_of(text) for term in token.terms}
