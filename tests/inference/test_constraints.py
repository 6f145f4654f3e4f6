"""The constraints, under random weights, which have no wish to obey them."""

import dataclasses
import re

import jax
import numpy as np
import pytest

from tatagen.grammar.table.plans import Planner
from tatagen.inference import constraints
from tatagen.inference.decoding import Decoding
from tatagen.inference.guides import Constraints
from tatagen.model.vocabulary import EOS_ID
from tatagen.tables import Example, Table, find_numbers, linearize, read_folder
from tatagen.writing.constraints import Brief, Guidance

from support import SAMPLE, TINY, generate

WELLS = Table(
    title="Wells, ages 15-49",
    unit="Percent",
    grid=(("", "2006", "2018"), ("Urban", 29.4, 90), ("Rural", 21, 48)),
)
COUNTS = Table(title="Wells", grid=(("", "Wells"), ("Kito", 1250), ("Lumo", -3.5)))


@pytest.fixture(scope="module")
def can_write(planning_model):
    """Whether the constraints let a text through, token by token, to its end."""
    vocabulary = planning_model.vocabulary

    @jax.jit
    def walk(rules, guide, tokens):
        guides = jax.tree.map(lambda part: part[None], guide)

        def step(track, pair):
            position, token = pair[0][None], pair[1]
            mask = constraints.allowed(rules, guides, track, position, limit=128, size=TINY.vocab_size)
            moved = constraints.follow(rules, guides, track, position, token[None, None], None)
            return moved, mask[0, 0, token] | (token == 0)

        return jax.lax.scan(step, constraints.start(guides, (1, 1)), (np.arange(128), tokens))[1].all()

    def check(table, text, *, cells=None, language="en", **settings):
        decoding = Decoding(constrain_numbers=True, **settings)
        guidance = Guidance(vocabulary, TINY.vocab_size, decoding, "cells" if cells else "none")
        plan = cells and Planner(table, language).from_cells(cells)
        opening = guidance.opening(plan.blueprint, language) if plan else ()
        tokens = [*opening, *vocabulary.encode(text), EOS_ID]
        guide = Brief(guidance, Example(id="t", language=language, table=table), plan).guide()
        return bool(walk(guidance.rules, guide, np.pad(tokens, (0, 128 - len(tokens)))))

    return check


def test_a_text_must_state_its_plan_and_no_other_value(can_write):
    expected = {
        "It rose from 29.4% in 2006 to 90% in 2018.": True,
        "At 15-49, 29 percent, then 90.": True,
        "It rose to 90%.": False,
        "From 29.4% to 90%, and 48%.": False,
        "From 29.5% to 90%.": False,
        "From 29.4% to 900.": False,
        "From 29.% to 90%.": False,
        "From 29.4% to 90% in 2006%.": False,
        "From 29.4% to -90%.": False,
    }
    assert {text: can_write(WELLS, text, cells=[[1, 1], [1, 2]]) for text in expected} == expected
    assert can_write(WELLS, "It rose to 90%.", cells=[[1, 1], [1, 2]], constrain_ending=False)


def test_without_a_plan_a_text_may_use_any_of_the_tables_numbers(can_write):
    expected = {
        "No number.": True,
        "Kito has 1,250, or 1250.": True,
        "Lumo has -3.5.": True,
        "Kito has 125.": False,
        "Kito has 1,251.": False,
        "Kito has 1250.5.": False,
    }
    assert {text: can_write(COUNTS, text) for text in expected} == expected
    assert can_write(COUNTS, "Lumo a -3,5.", language="fr")


@pytest.mark.parametrize(
    "settings", [{}, {"decode_method": "beam", "num_beams": 2}, {"num_candidates": 2}], ids=str
)
def test_random_weights_write_a_true_plan_and_end_only_after_stating_it(planning_model, settings):
    vocabulary, decoding = (
        planning_model.vocabulary,
        Decoding(max_new_tokens=128, decode_batch_size=3, **settings),
    )
    guidance = Guidance(vocabulary, TINY.vocab_size, decoding, "cells")
    briefs = [Brief(guidance, row) for row in read_folder(SAMPLE)["test"][:5]]
    inputs = [[*vocabulary.encode(linearize(brief.example.table))[:60], EOS_ID] for brief in briefs]
    # A taste for digits and for ending makes both constraints bite.
    kernel = planning_model.params["decoder"]["logits_dense"]["kernel"].copy()
    kernel[:, [n for n in range(3, vocabulary.num_pieces) if re.search(r"\d", vocabulary.decode([n]))]] *= 3
    params = jax.tree.map(np.array, planning_model.params)
    params["decoder"]["logits_dense"]["kernel"] = kernel
    model = dataclasses.replace(planning_model, params=params)
    rules = Constraints(guidance.rules, [brief.guide() for brief in briefs])
    found = generate(model, inputs, decoding, num_outputs=decoding.num_candidates, constraints=rules)

    seen = 0
    for brief, output in ((brief, one) for brief, group in zip(briefs, found, strict=True) for one in group):
        prediction = brief.prediction(output)
        plan = Planner(brief.example.table, brief.language).from_text(prediction.blueprint)
        assert prediction.cells == plan.cells and "Verbalisation" not in prediction.text
        numbers = [one for one in find_numbers(prediction.text) if one.text[-1].isdigit()]
        sizes = [abs(float(figure.amount)) for figure in (*plan.required, *plan.allowed)]
        for number in numbers:
            readings = [abs(float(x)) for part in (number, *number.parts) for x in part.readings]
            assert any(abs(x - size) <= 0.5 for x in readings for size in sizes), (number, plan.text)
        assert output.stop == "length" or len(numbers) >= len(plan.required)
        seen += len(numbers)
    assert seen > 5


def test_only_the_text_counts_as_repetition():
    written = np.array([[[5, 6, 7, 8, 5, 9, 0]], [[5, 6, 7, 0, 0, 0, 0]]])
    found = constraints.text_of(written, np.array([7, 8]))
    assert found.tolist() == [[[0, 0, 0, 0, 5, 9, 0]], [[0] * 7]]
