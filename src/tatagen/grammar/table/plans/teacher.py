"""The grammar as a teacher: any number of true plans, each with a text that states it."""

import itertools
import random
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from tatagen.grammar.table.plans.plan import Plan
from tatagen.grammar.table.plans.planner import Planner
from tatagen.grammar.table.plans.shuffling import shuffled
from tatagen.grammar.table.wording import load_wording
from tatagen.tables.table import Example, Table

# Training encodes a table once for all its targets, so a further one is cheap.
_PLANS_A_TABLE = 6
_SHUFFLED_SHARE = 0.5


class Lesson(NamedTuple):
    """A plan and its text, both true of `table`, which is that of the example `id` or a shuffled copy."""

    id: str
    table: Table
    plan: Plan
    text: str


def teach(
    examples: Sequence[Example], seed: int = 0, steps: Collection[str] | None = None
) -> Iterator[Lesson]:
    """Goes round the tables without end, in a new order each time. It ends only if none has a plan.

    `steps` are the only kinds of fact to teach, if not all.
    """
    for lap in itertools.count():
        rng, is_empty = random.Random(f"{seed} {lap}"), True
        for example in rng.sample(examples, len(examples)):
            table, wording = example.table, load_wording(example.language)
            if rng.random() < _SHUFFLED_SHARE:
                table = shuffled(table, wording, rng)
            planner = Planner(table, wording, steps=steps)
            for plan in planner.sample(_PLANS_A_TABLE, rng):
                # T5's vocabulary has no "<", and "<2 years" without it is false.
                if "<" not in (text := planner.say(plan, rng).text):
                    is_empty = False
                    yield Lesson(example.id, table, plan, text)
        if is_empty:
            return
