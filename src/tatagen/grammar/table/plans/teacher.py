"""The grammar as a teacher: any number of true plans, each with a text that states it."""

import itertools
import random
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from tatagen.grammar.table.plans.aligning import Alignment
from tatagen.grammar.table.plans.house_style import HouseStyle
from tatagen.grammar.table.plans.naming import with_bounds_in_words
from tatagen.grammar.table.plans.plan import Plan, paragraph_of
from tatagen.grammar.table.plans.planner import USUAL_SENTENCES, Planner
from tatagen.grammar.table.plans.shuffling import shuffled
from tatagen.grammar.table.wording import load_wording
from tatagen.tables.table import Example, Table

_SHUFFLED_SHARE = 0.5
# A user's own plan is mostly one sentence, with no opening.
_LENGTHS = (1, USUAL_SENTENCES, USUAL_SENTENCES + 1, USUAL_SENTENCES + 1)


class Lesson(NamedTuple):
    """A plan and its text, both true of `table`, which is that of the example `id` or a shuffled copy."""

    id: str
    table: Table
    plan: Plan
    text: str
    sentences: tuple[str, ...]
    """The text of each of the plan's sentences."""
    planner: Planner
    """The one that made the plan."""


def teach(
    examples: Sequence[Example], seed: int = 0, steps: Collection[str] | None = None
) -> Iterator[Lesson]:
    """Goes round the tables without end, in a new order each time. It ends only if none has a plan.

    A reference's sentences, as far as selection would pass them, are made up into a paragraph with the
    grammar's. The first round has only these, each opening as its reference does. So a large data set teaches
    only in people's words, and a small one all of those, among more of the grammar's.
    `steps` are the only kinds of fact to teach, if not all.
    """
    aligned: dict[int, list[Alignment]] = {}
    styles = {
        language: HouseStyle(
            (text for one in examples if one.language == language for text in one.references),
            load_wording(language).file,
        )
        for language in {one.language for one in examples}
    }
    for lap in itertools.count():
        rng, is_empty = random.Random(f"{seed} {lap}"), True
        for index in rng.sample(range(len(examples)), len(examples)):
            example = examples[index]
            table, wording = example.table, load_wording(example.language)
            planner = Planner(table, wording, steps=steps)
            if not lap:
                aligned[index] = list(_passing(planner, example.references))
            lessons = [
                Lesson(example.id, table, plan, " ".join(said), said, planner)
                for plan, said in (_completed(planner, one, rng, opens=lap > 0) for one in aligned[index])
            ]
            if lap:
                if rng.random() < _SHUFFLED_SHARE:
                    planner = Planner(shuffled(table, wording, rng), wording, steps=steps)
                leads = planner.sample(1, rng)
                for plan in (planner.paragraph(one, rng.choice(_LENGTHS)) for one in leads):
                    said = tuple(one.text for one in planner.sentences(plan, rng))
                    lessons.append(Lesson(example.id, planner.table, plan, " ".join(said), said, planner))
            for lesson in lessons:
                is_empty = False
                respelt = (
                    styles[example.language].respelt(one, lesson.plan, lesson.planner.index)
                    for one in lesson.sentences
                )
                said = tuple(with_bounds_in_words(one, wording.file) for one in respelt)
                yield lesson._replace(text=" ".join(said), sentences=said)
        if is_empty and lap:
            return


def _passing(planner: Planner, references: Sequence[str]) -> Iterator[Alignment]:
    """Each reference up to its first sentence that does not keep to its plan, if that leaves any."""
    for found in map(planner.align, references if planner.plans_paragraphs else ()):
        if found.plan and planner.offers(found.plan):
            said: list[str] = []
            for wordings, text in zip(planner.wordings(found.plan), found.sentences, strict=True):
                if not wordings.after(" ".join(said)).has(text):
                    break
                said.append(text)
            if said:
                yield Alignment(plan=paragraph_of(found.plan.sentences[: len(said)]), sentences=tuple(said))


def _completed(
    planner: Planner, found: Alignment, rng: random.Random, *, opens: bool
) -> tuple[Plan, tuple[str, ...]]:
    """An aligned reference as a paragraph: its plan, and its own sentences among the grammar's."""
    assert found.plan
    own = dict(zip(map(id, found.plan.sentences), found.sentences, strict=True))
    plan = planner.paragraph(found.plan, rng.choice(_LENGTHS[1:]), opens=opens)
    theirs = [one for one in plan.sentences if id(one) not in own]
    said = iter(planner.sentences(paragraph_of(theirs), rng, after=found.plan) if theirs else ())
    return plan, tuple(own.get(id(one)) or next(said).text for one in plan.sentences)
