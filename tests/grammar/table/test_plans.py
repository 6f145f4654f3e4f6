import itertools
import random
import re
from decimal import Decimal

import pytest
from story_support import SHOWING

from tatagen.blueprints import CellBlueprint
from tatagen.errors import InputError
from tatagen.grammar.table.plans import Planner, teach
from tatagen.grammar.table.plans.shuffling import shuffled
from tatagen.grammar.table.wording import load_wording
from tatagen.tables import Example, Table, find_numbers, read_examples

from support import SAMPLE

UNIT = "Percentage of households with a well"
TOWNS = Table(
    title="Wells by town",
    unit=UNIT,
    grid=(("Kito", 0.57), ("Lumo", 0.12), ("Mara", 0.33), ("Nuru", 0.415), ("Pana", 0.2)),
)
YEARS = Table(
    title="Trends in wells",
    unit=UNIT,
    grid=(("", "2006 DHS", "2012 DHS", "2018 DHS"), ("Urban", 29, 78, 64), ("Rural", 21, 35, 48)),
)
COUNTS = Table(
    title="Number of wells",
    grid=(
        ("", "Deep", "Shallow", "Total"),
        ("Kito", 30, 11, 41),
        ("Lumo", 50, 17, 67),
        ("Mara", 40, 52, 92),
        ("Total", 120, 80, 200),
    ),
)
AGES = Table(title="Wells", unit="Percent", grid=(("<2 years", 5), ("2021-02-03 00:00:00", 9), ("4+", 7)))
RANGE = "range: Lumo = 12%; to Kito = 57%"
RISE = "rose Urban: 2006 = 29%; to 2012 = 78%"


@pytest.mark.parametrize(
    ("table", "cells", "text"),
    [
        (TOWNS, [[2, 1]], "value: Mara = 33%"),
        (TOWNS, [[0, 1]], "highest: Kito = 57%"),
        (TOWNS, [[0, 1], [1, 1]], RANGE),
        (TOWNS, [[2, 1], [3, 1]], "higher: Nuru = 41.5%; than Mara = 33%"),
        (YEARS, [[1, 2], [1, 1]], RISE),
        (YEARS, [[1, 3], [1, 1], [1, 2]], f"{RISE} | fell Urban: 2012 = 78%; to 2018 = 64%"),
        (YEARS, [[2, 3], [1, 3]], "higher 2018: Urban = 64%; than Rural = 48%"),
        (YEARS, [[1, 1], [2, 3]], "value: Urban, 2006 = 29% | value: Rural, 2018 = 48%"),
        (COUNTS, [[1, 1], [4, 1]], "share Deep: Kito = 30; of Total = 120; is 25%"),
        (AGES, [[0, 1], [1, 1]], "range: [under]2 years = 5%; to 2-3 = 9%"),
    ],
)
def test_named_cells_get_the_relation_that_holds(table, cells, text):
    planner = Planner(table, "en")
    plan = planner.from_cells(cells)
    assert (plan.text, sorted(map(list, plan.cells))) == (text, sorted(cells))
    assert planner.from_text(text) == plan


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        ([], "Write a list"),
        ([1, 1], r"not \[row, column\]"),
        ([[1, True]], r"not \[row, column\]"),
        ([[-1, 1]], "outside the table, whose 3 rows and 4 columns"),
        ([[1, 0]], "holds 'Urban'"),
        ([[1, 1], [2, 2], [1, 3], [2, 1]], "at most 3"),
    ],
)
def test_cells_that_are_not_values_are_refused(cells, message):
    with pytest.raises(InputError, match=message):
        Planner(YEARS, "en").from_cells(cells)


@pytest.mark.parametrize(
    ("table", "edited", "text"),
    [
        (YEARS, "Blueprint: ROSE urban : 2006 DHS=29 ; to 2012 = 78 % | Verbalisation: It rose.", RISE),
        (TOWNS, "lower: Mara = 33%; than Nuru = 42%", "higher: Nuru = 41.5%; than Mara = 33%"),
        (YEARS, "value: 2018 = 48%", "value: Rural, 2018 = 48%"),
    ],
)
def test_an_edited_plan_need_not_be_in_the_standard_form(table, edited, text):
    assert Planner(table, "en").from_text(edited).text == text


@pytest.mark.parametrize(
    ("table", "text", "message"),
    [
        (TOWNS, "value: Zola = 12%", "no value has those labels"),
        (TOWNS, "value: Kito = 12%", "the table has 57%"),
        (TOWNS, "highest: Nuru = 41.5%", "does not hold"),
        (TOWNS, "highest: Kito = 57%; and Nuru = 41.5%", "does not hold"),
        (TOWNS, "higher: Lumo = 12%; than Mara = 33%", "can say 'higher: Mara = 33%; than Lumo = 12%'"),
        (TOWNS, "range: Kito = 57%; to Lumo = 12%", "does not hold"),
        (TOWNS, "rose: Lumo = 12%; to Kito = 57%", "does not hold"),
        (YEARS, "fell Urban: 2006 = 29%; to 2012 = 78%", "does not hold"),
        (YEARS, "fell Urban: 2012 = 78%; to 2006 = 29%", "does not hold"),
        (COUNTS, "share Deep: Kito = 30; of Total = 120; is 30%", "does not hold"),
        (Table(grid=(("", "A", "B"), ("Kito", 1, 1), ("Lumo", 2, 3))), "value: Kito = 1", "could mean"),
    ],
)
def test_a_false_plan_is_refused(table, text, message):
    with pytest.raises(InputError, match=message):
        Planner(table, "en").from_text(text)


def test_a_plan_has_its_numbers_as_its_language_writes_them():
    table = Table(title="Puits, 2008-09", unit="Pourcentage des 15-49 ans", grid=TOWNS.grid)
    plan = Planner(table, "fr").from_cells([[3, 1], [2, 1]])
    assert plan.required == (("41,5", Decimal("41.5"), True), ("33", 33, True))
    assert {figure.amount for figure in plan.allowed} == {2008, 2009, 15, 49}


def assert_true_of_the_grid(plan, grid):
    """By brute force, for a grid of whole numbers with one header row and one header column."""
    for step in CellBlueprint.parse(plan.text).steps:
        found = []
        for item in (*step.first, *step.second):
            labels = {*step.context.split(", "), *item.label.split(", ")}
            (row,) = (index for index, cells in enumerate(grid) if index and cells[0] in labels)
            (column,) = (index for index, label in enumerate(grid[0]) if index and label in labels)
            assert item.value == f"{grid[row][column]}%"
            found.append((row, column))
        assert holds(step, found, grid), plan.text


def holds(step, found, grid):
    """Whether a step is true of its cells, and has worked out the right numbers."""
    amounts = [grid[row][column] for row, column in found]
    (row, column), (other, later) = found[0], found[-1]
    line = grid[row][1:] if step.context == grid[row][0] else [cells[column] for cells in grid[1:]]
    first, last, way = amounts[0], amounts[-1], step.direction
    sizes = [Decimal(size) for size in step.share.split(" / ") if size]
    is_change = row == other and column < later and way == (first < last) - (first > last)
    # In the step's direction: how far each town moves between its two years, and its own town year by year.
    moves = sorted(way * (cells[later] - cells[column]) for cells in grid[1:])
    steps = sorted(way * (two - one) for one, two in itertools.pairwise(grid[row][1:]))
    rivals = steps if step.context else moves
    gaps = [one - two for one, two in zip(amounts[:2], amounts[2:], strict=False)]
    are_side_by_side = found == [(row, column), (row, later), (other, column), (other, later)]
    return {
        "value": lambda: True,
        "highest": lambda: set(amounts) == {max(line)},
        "lowest": lambda: set(amounts) == {min(line)},
        "extremes": lambda: (first, last) == (max(line), min(line)),
        "range": lambda: (first, last) == (min(line), max(line)),
        "comparison": lambda: way == (first > last) - (first < last),
        "change": lambda: is_change,
        "growth": lambda: is_change and sizes == [abs(last - first)],
        "margin": lambda: sizes == [first - last] and first > last,
        "leaders": lambda: amounts == sorted(line, reverse=True)[: len(amounts)] and line.count(first) == 1,
        "outlier": lambda: (
            [last, first] == sorted(line)[-2:] and abs(sizes[0] - Decimal(first) / last) <= 0.05
        ),
        "turn": lambda: found[1][1] < column < later and all(way * first >= way * one for one in line),
        "steady": lambda: is_change and steps[0] > 0,
        "leap": lambda: is_change and abs(last - first) == rivals[-1] > rivals[-2],
        "trend": lambda: is_change and (sizes[0], sizes[-1]) == (sum(one > 0 for one in moves), len(moves)),
        "exception": lambda: is_change and moves[-2] < 0 and sizes == [moves[-1]],
        "overtaking": lambda: are_side_by_side and later == column + 1 and gaps[0] < 0 < gaps[1],
        "gap": lambda: are_side_by_side and sizes == gaps and way * (gaps[1] - gaps[0]) > 0,
    }[step.relation]()


def random_table(rng, towns=4, years=("2001", "2005", "2010")):
    rows = [(town, *(rng.randint(2, 9) for _ in years)) for town in ("Kito", "Lumo", "Mara", "Nuru")[:towns]]
    return Table(title="Wells", unit=UNIT, grid=(("", *years), *rows))


def test_every_offered_step_of_a_story_is_true():
    relations = set()
    for seed in range(60):
        table = random_table(random.Random(seed), 2 + seed % 2 * 2, ("2001", "2002", "2003", "2004"))
        for plan in Planner(
            table, "en", steps=SHOWING.keys() - {"growth", "margin"} if seed > 4 else SHOWING
        ).plans():
            assert_true_of_the_grid(plan, table.grid)
            relations.update(fact.relation for fact in plan.facts)
    # These need a total, groups or quarters, which the tables of test_truth.py have.
    assert SHOWING.keys() - relations == {"driver", "concentration", "dominance", "season"}


@pytest.mark.parametrize("seed", range(4))
def test_every_offered_plan_is_true_and_its_sentence_has_just_its_numbers(seed):
    table = random_table(random.Random(seed))
    planner = Planner(table, "en")
    plans = planner.plans()
    assert len({plan.text for plan in plans}) == len(plans) > 40
    assert planner.plans(5) == plans[:5]
    for plan in plans:
        assert_true_of_the_grid(plan, table.grid)
        assert planner.from_text(plan.text) == plan
        sentence = planner.say(plan)
        said = {number.text for number in find_numbers(sentence.text)}
        required = {figure.text for figure in plan.required}
        assert required <= said <= required | {figure.text for figure in plan.allowed}
        traced = {sentence.text[trace.start : trace.end] for trace in sentence.numbers}
        assert {text for text in traced if not text.isalpha()} == said


def test_plans_are_bounded_and_a_table_without_values_has_none():
    grid = (("", *map(str, range(1990, 2020))), *((f"Town {n}", *range(n, n + 30)) for n in range(60)))
    assert len(Planner(Table(unit=UNIT, grid=grid), "en").plans()) == 256
    assert Planner(Table(grid=(("Kito", ""),)), "en").plans() == []


def test_the_grammars_own_words_are_recognised():
    planner, rng = Planner(YEARS, "en"), random.Random(0)
    plan = planner.from_cells([[1, 1], [1, 2], [1, 3]])
    texts = {planner.say(plan, rng).text for _ in range(20)}
    assert len(texts) > 3
    for text in texts:
        assert planner.is_grammar_text(plan, text.upper().replace("%", " %"))
        for other in (text.replace("29", "30"), text.split(". ")[0], f"{text} Yes.", ""):
            assert not planner.is_grammar_text(plan, other)


@pytest.mark.parametrize(
    ("table", "reference", "plan", "text"),
    [
        (TOWNS, "Having a well ranges from 12% in Lumo to 57% in Kito.", RANGE, None),
        (
            TOWNS,
            "Wells are most common in Kito (57%), followed by Nuru (42%) (Figure 2)",
            "highest: Kito = 57% | value: Nuru = 41.5%",
            "Wells are most common in Kito (57%), followed by Nuru (41.5%).",
        ),
        (
            TOWNS,
            "Water matters. However, only twelve percent of households in Lumo have a well. Some have 99.",
            "value: Lumo = 12%",
            "12 percent of households in Lumo have a well.",
        ),
        (
            TOWNS,
            "In Mara, about one third of households (33%) have a well.",
            "value: Mara = 33%",
            "In Mara, 33% of households have a well.",
        ),
        (
            YEARS,
            "In urban areas, wells rose sharply from 29% in 2006 to 78% in 2012.",
            RISE,
            "In urban areas, wells rose from 29% in 2006 to 78% in 2012.",
        ),
        (
            YEARS,
            "In 2018, rural households (48%) were less likely to have a well than urban ones (64%).",
            "higher 2018: Urban = 64%; than Rural = 48%",
            None,
        ),
    ],
)
def test_a_supported_reference_is_aligned_to_a_plan(table, reference, plan, text):
    found = Planner(table, "en").align(reference)
    assert found.plan.text == plan
    assert found.text == (text or reference)


@pytest.mark.parametrize(
    ("table", "reference", "reason"),
    [
        (TOWNS, "Wells matter to households.", "no value"),
        (TOWNS, "In Kito, 75% of households have a well.", "foreign number"),
        (TOWNS, "In Lumo, 57% of households have a well.", "wrong label"),
        (TOWNS, "57% of households have a well.", "missing label"),
        (TOWNS, "In Mara, a third of households have a well.", "inexact number"),
        (TOWNS, "Wells are most common in Nuru (41.5%).", "unsupported claim"),
        (TOWNS, "Wells are lowest in Kito (57%) and highest in Lumo (12%).", "unsupported claim"),
        (TOWNS, "Wells are highest in Kito (57%), followed by Mara (33%).", "unsupported claim"),
        (TOWNS, "Having a well ranges from 20% in Pana to 57% in Kito.", "unsupported claim"),
        (TOWNS, "Wells are more common in Lumo (12%) than in Mara (33%).", "unsupported claim"),
        (YEARS, "In urban areas, wells fell from 29% in 2006 to 78% in 2012.", "unsupported claim"),
        (TOWNS, "In Kito, 57% of households in Belmora have a well.", "beyond the plan"),
        (TOWNS, "In Kito, 57% of households do not have a well.", "beyond the plan"),
        (TOWNS, "In Kito, 57% have a well, thanks to generous foreign aid programmes.", "beyond the plan"),
        (TOWNS, "This is 57% in Kito.", "needs context"),
    ],
)
def test_an_unsupported_reference_is_left_out(table, reference, reason):
    found = Planner(table, "en").align(reference)
    assert (found.plan, found.left_out) == (None, reason)


@pytest.mark.parametrize(
    ("language", "title", "reference"),
    [
        ("fr", "Le taux varie-t-il ?", "Le taux varie de 12 % à Lumo à 57 % à Kito."),
        ("sw", "Kaya zenye kisima", "Kaya zenye kisima huanzia asilimia 12 Lumo hadi asilimia 57 Kito."),
    ],
)
def test_a_reference_is_aligned_in_its_own_language(language, title, reference):
    assert (
        Planner(Table(title=title, unit="%", grid=TOWNS.grid), language).align(reference).plan.text == RANGE
    )


def test_shuffling_moves_values_and_keeps_totals():
    copies = {shuffled(COUNTS, load_wording("en"), random.Random(seed)).grid for seed in range(12)}
    assert len(copies) > 3
    for grid in copies:
        assert (grid[0], [row[0] for row in grid]) == (COUNTS.grid[0], [row[0] for row in COUNTS.grid])
        assert all(row[1] + row[2] == row[3] for row in grid[1:])
        assert all(sum(row[column] for row in grid[1:4]) == grid[4][column] for column in (1, 2, 3))


def test_the_teacher_is_endless_seeded_and_true_of_the_table_that_it_shows():
    examples = [Example(id=f"a-en-{n}", table=random_table(random.Random(n))) for n in range(2)]
    first, again, other = (list(itertools.islice(teach(examples, seed), 72)) for seed in (0, 0, 1))
    assert first == again != other
    tables = {lesson.table for lesson in first}
    assert {example.table for example in examples} < tables
    assert len(tables) <= len(first) / 6
    for lesson in first:
        assert_true_of_the_grid(lesson.plan, lesson.table.grid)
        stated = set(re.findall(r"(\d+)(?:%| percent\b)", lesson.text))
        # A pattern gives none of its values, and an exception may give only where it ended.
        named = [(step, (*step.first, *step.second)) for step in lesson.plan.blueprint.steps]
        least = {
            item.value[:-1]
            for step, items in named
            for item in (items[-1:] if step.relation == "exception" else items)
            if step.relation not in ("trend", "overtaking", "outlier")
        }
        assert least <= stated <= {str(lesson.table.grid[row][column]) for row, column in lesson.plan.cells}
    assert list(teach([Example(id="a-en-1", table=Table(grid=()))])) == []


def test_plans_read_back_in_every_language_of_the_sample():
    examples = {example.language: example for example in read_examples(SAMPLE / "train.json")}
    assert len(examples) > 1
    for language, example in examples.items():
        planner = Planner(example.table, language)
        for plan in planner.plans(10):
            assert planner.from_text(plan.text).cells == plan.cells


def test_most_real_alignments_are_among_the_offered_plans(real_data):
    offered = []
    for example in read_examples(real_data / "tata" / "dev.json"):
        if example.language == "en":
            planner = Planner(example.table, "en")
            plans = [found.plan for found in map(planner.align, example.references) if found.plan]
            offered += [plan in planner.plans() for plan in plans]
    assert len(offered) >= 40
    assert sum(offered) >= 0.85 * len(offered)
