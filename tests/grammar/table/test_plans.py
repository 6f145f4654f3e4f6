import itertools
import random
import re
from decimal import Decimal

import pytest
from plan_support import AGES, COUNTS, RANGE, RISE, TOWNS, UNIT, YEARS
from story_support import SHOWING

from tatagen.blueprints import CellBlueprint
from tatagen.errors import InputError
from tatagen.grammar.table.plans import Planner, teach
from tatagen.grammar.table.plans.shuffling import shuffled
from tatagen.grammar.table.wording import load_wording
from tatagen.tables import Example, Table, find_numbers, read_examples

from support import SAMPLE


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
        ([[1, 1], [2, 2], [1, 3], [2, 1], [1, 2]], "at most 4"),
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
        (TOWNS, "value: Mara = over 40%", "the table has 33%"),
        (TOWNS, "value: Kito = 57%; and Lumo = 12%", "does not hold"),
        (TOWNS, "ranked: Mara = 33%; is 2", "does not hold"),
        (TOWNS, "ranked: Mara = 33%", "does not hold"),
        (TOWNS, "most: Nuru = _", "does not hold"),
        (TOWNS, "multiple: Kito = 57%; of Pana = 20%; is 4", "does not hold"),
        (COUNTS, "sum Deep: Kito = 30; and Lumo = 50; is 90", "does not hold"),
        (COUNTS, "sum Deep: Kito = 30; and Kito = 30; is 60", "does not hold"),
        (TOWNS, "about Kito: 57%", "nothing follows 'about:'"),
        (TOWNS, " || ".join(["value: Kito = 57%"] * 9), "at most 8"),
        (Table(grid=TOWNS.grid), "about:", "needs a title"),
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
        if step.relation == "coverage":
            continue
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
    sizes = [Decimal(size.removesuffix(" points")) for size in step.share.split(" / ") if size]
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


def test_shuffling_moves_values_and_keeps_totals():
    copies = {shuffled(COUNTS, load_wording("en"), random.Random(seed)).grid for seed in range(12)}
    assert len(copies) > 3
    for grid in copies:
        assert (grid[0], [row[0] for row in grid]) == (COUNTS.grid[0], [row[0] for row in COUNTS.grid])
        assert all(row[1] + row[2] == row[3] for row in grid[1:])
        assert all(sum(row[column] for row in grid[1:4]) == grid[4][column] for column in (1, 2, 3))


def test_the_teacher_is_endless_seeded_and_true_of_the_table_that_it_shows():
    examples = [Example(id=f"a-en-{n}", table=random_table(random.Random(n))) for n in range(2)]
    first, again, other = (
        [one._replace(planner=None) for one in itertools.islice(teach(examples, seed), 72)]
        for seed in (0, 0, 1)
    )
    assert first == again != other
    tables = {lesson.table for lesson in first}
    assert {example.table for example in examples} < tables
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


SALES = Table(
    title="Sales of Acme (in million dollars)", grid=(("", "Sales"), ("2018", 856.413), ("2019", 4700))
)


@pytest.mark.parametrize("written", ["4.7 billion", "4,700 million", "4700", "4,700,000,000"])
def test_a_value_is_planned_in_its_scale_and_read_in_any(written):
    plan = Planner(SALES, "en").from_text(f"value: 2019 = {written}")
    assert plan.text.endswith("= 4.7 billion")
    assert plan.required == (("4.7 billion", 4_700_000_000, False),)


def test_the_grammar_gives_a_plans_numbers_as_the_plan_has_them():
    planner = Planner(SALES, "en")
    plan = planner.from_cells([[1, 1]])
    assert "856.41 million" in plan.text and "856.41 million" in planner.say(plan).text


@pytest.mark.parametrize(
    ("table", "text", "numbers"),
    [
        (TOWNS, "value: Nuru = over 40%", {"41.5"}),
        (TOWNS, "ranked: Nuru = 41.5%; is 2", {"41.5"}),
        (TOWNS, "multiple: Kito = 57%; of Pana = 20%; is 2.9", {"57", "20"}),
        (COUNTS, "sum Deep: Kito = _; and Lumo = _; is 80", {"30", "50"}),
    ],
)
def test_a_hedge_or_a_step_that_only_a_model_words_reads_back_and_the_grammar_gives_its_values(
    table, text, numbers
):
    planner = Planner(table, "en")
    plan = planner.from_text(text)
    assert plan.text == text
    assert {number.text for number in find_numbers(planner.say(plan).text)} == numbers


@pytest.mark.parametrize("seed", range(4))
def test_a_paragraph_opens_with_the_topic_and_says_nothing_twice(seed):
    table = random_table(random.Random(seed))
    planner = Planner(table, "en")
    plans = planner.paragraphs()
    assert len({plan.text for plan in plans}) == len(plans) > 5
    assert max(len(plan.sentences) for plan in plans) == 3
    for plan in plans:
        assert plan.text.startswith("about: || ") and planner.from_text(plan.text) == plan
        assert_true_of_the_grid(plan, table.grid)
        assert len({one.text for one in plan.sentences}) == len(plan.sentences)
        opening, *rest = planner.sentences(plan)
        assert opening.text.startswith("The table shows") and len(rest) == len(plan.sentences) - 1
    assert not any(plan.has_topic or plan.parts for plan in planner.paragraphs(1))


def test_a_table_with_no_title_has_no_opening_and_a_model_without_that_step_has_no_paragraphs():
    assert not any(plan.has_topic for plan in Planner(Table(grid=YEARS.grid), "en").paragraphs())
    planner = Planner(YEARS, "en", steps=["value", "change"])
    assert {len(plan.sentences) for plan in planner.paragraphs()} == {1}


def test_the_teacher_begins_with_references_made_up_into_paragraphs():
    own = "In urban areas, wells rose from 29% in 2006 to 78% in 2012."
    references = (f"{own} Donors deserve thanks.", "In 2018, 48% of rural households had a lovely well.")
    lessons = teach([Example(id="a-en-0", table=YEARS, references=references)])
    first, *later = itertools.islice(lessons, 4)
    assert first.text.startswith(f"{own} ") and first.plan.sentences[0].text == RISE
    assert later[0].plan.has_topic and later[0].sentences[1] == own
    # Selection would refuse a word from outside the table.
    assert not any(word in one.text for one in (first, *later) for word in ("Donors", "lovely"))
