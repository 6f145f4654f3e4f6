"""What a model reads in order to word one sentence of a plan.

    Say: grew: 2006 = 40; to 2018 = _; is 25% After: about, value Table: Wells | Number | Year

A small model copies far better from its input than from a plan that it has itself just written.
"""

import dataclasses
from collections.abc import Sequence

from tatagen.blueprints.cell_blueprint import UNSTATED, CellBlueprint, Item
from tatagen.claims.table_index import TableIndex
from tatagen.facts.rounding import rounds_to
from tatagen.grammar.table.plans.plan import Plan
from tatagen.grammar.table.plans.stating import is_rough
from tatagen.grammar.table.plans.step_reading import number_in
from tatagen.tables.input_forms import as_written
from tatagen.tables.table import Example


def sentence_prompts(example: Example, plan: Plan, texts: Sequence[str], index: TableIndex) -> list[str]:
    """The input for each sentence of a plan. A value is left out where the sentence in `texts` has none.

    In training those are the targets, and in decoding they are the grammar's.
    """
    written = as_written(example)
    captions = (written.title, written.unit, *(one.text for one in written.stub))
    table = " | ".join(filter(None, (" ".join(text.split()) for text in captions)))
    prompts, earlier = [], list[str]()
    for part, text in zip(plan.sentences, texts, strict=True):
        after = f" After: {', '.join(earlier)}" if earlier else ""
        prompts.append(f"Say: {_as_said(part.blueprint, text, index).render()}{after} Table: {table}".strip())
        earlier.append(part.blueprint.steps[0].opening)
    return prompts


def _as_said(blueprint: CellBlueprint, text: str, index: TableIndex) -> CellBlueprint:
    numbers = [one.number for one in index.evidence.tokens_of(text) if one.number]

    def item(own: Item) -> Item:
        number = number_in(own.value, index)
        if number is None or is_rough(number):
            return own
        sizes = [size for one in number.readings for size in (one, -one)]
        is_said = any(rounds_to(size, one) for size in sizes for one in numbers)
        return own if is_said else own._replace(value=UNSTATED)

    steps = (
        dataclasses.replace(step, first=tuple(map(item, step.first)), second=tuple(map(item, step.second)))
        for step in blueprint.steps
    )
    return CellBlueprint(tuple(steps))
