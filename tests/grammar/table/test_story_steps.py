"""Each story is a step of a plan, which the teacher words as the constraints on a model allow."""

import itertools
import random
import re

import pytest
from story_support import SHOWING, example_of, told

from tatagen.errors import InputError
from tatagen.facts.kinds import PLAIN_RELATIONS
from tatagen.grammar.table.plans import Planner, teach
from tatagen.grammar.table.plans.numerals import plan_numerals
from tatagen.tables import Example

# A step that holds in the kind's table, and then changes that each make it false.
STEPS = {
    "growth": ("grew Sales: 2016 = 100; to 2020 = 215; is 115%", {"115%": "215%", "grew": "shrank"}),
    "steady": ("climbed Sales: 2016 = 100; to 2020 = 215", {"climbed": "slid"}),
    "leap": (
        "jumped Sales: 2017 = 110; to 2018 = 190",
        {"2017 = 110; to 2018 = 190": "2018 = 190; to 2019 = 200", "jumped": "plunged"},
    ),
    "turn": (
        "bottomed Sales: 2018 = 100; between 2016 = 500; and 2020 = 450",
        {"bottomed": "peaked", "2018 = 100": "2019 = 250"},
    ),
    "season": ("seasonal Visitors: Q3 2022 = 60; is 3", {"Q3 2022 = 60": "Q2 2022 = 25", "is 3": "is 2"}),
    "leaders": (
        "leading Visitors: Kito = 900; then Lumo = 300; and Pana = 250",
        {"Pana = 250": "Sela = 200", "Lumo = 300; and Pana = 250": "Pana = 250; and Lumo = 300"},
    ),
    "margin": (
        "exceeds Visitors: Kito = 900; over Lumo = 300; is 600",
        {"600": "500", "Kito = 900; over Lumo = 300": "Lumo = 300; over Kito = 900"},
    ),
    "outlier": (
        "outlier Visitors: Kito = 900; over Lumo = 300; is 3",
        {"is 3": "is 4", "Lumo = 300; is 3": "Sela = 200; is 4.5"},
    ),
    "concentration": (
        "together Exports: Kito = 400; and Lumo = 250; and Pana = 150; is 80% / 3",
        {"80%": "90%", "Pana = 150; is 80%": "Sela = 70; is 72%"},
    ),
    "trend": (
        "upward: Kito, 2010 = 28%; to Kito, 2020 = 41%; is 3 / 4",
        {"3 / 4": "4", "upward": "downward"},
    ),
    "exception": (
        "exception: Pana, 2010 = 44%; down Pana, 2020 = 31%; is 13 points",
        {"down": "up", "Pana, 2010 = 44%; down Pana, 2020 = 31%": "Kito, 2010 = 28%; up Kito, 2020 = 41%"},
    ),
    "driver": ("drove: Kito, 2010 = 100; up Kito, 2020 = 260; is 80%", {"80%": "60%", "; up": "; down"}),
    "gap": (
        "narrowed: Men, 2000 = 80%; and Men, 2020 = 90%; "
        "against Women, 2000 = 60%; and Women, 2020 = 85%; is 20 points / 5 points",
        {"narrowed": "widened", "20 points / 5": "5 points / 20"},
    ),
    "overtaking": (
        "overtook: Kito, 2019 = 20; and Kito, 2020 = 40; against Lumo, 2019 = 32; and Lumo, 2020 = 34",
        {
            "Kito, 2019 = 20; and Kito, 2020 = 40; against Lumo, 2019 = 32; and Lumo, 2020 = 34": (
                "Lumo, 2019 = 32; and Lumo, 2020 = 34; against Kito, 2019 = 20; and Kito, 2020 = 40"
            )
        },
    ),
    "dominance": (
        "ahead: Kito, Men = 72%; of Kito, Women = 61%; is 3 / 4",
        {"3 / 4": "4", "Kito, Men = 72%; of Kito, Women = 61%": "Pana, Women = 80%; of Pana, Men = 74%"},
    ),
}
SCALED = [
    "Year,Hens in thousands / 2017,378787 / 2018,394361 / 2019,399656",
    "Revenue ($ million) / Shop,2010,2020 / Kito,850.26,2461.7 / Lumo,0.9,12.345",
    "Town,Price ($) / Kito,2.5 / Lumo,12.3456 / Pana,1234567.8",
]


def planner_of(kind, **options):
    return Planner(example_of(SHOWING[kind]).table, "en", **options)


@pytest.mark.parametrize("kind", SHOWING)
def test_a_step_is_offered_and_reads_back(kind):
    planner, text = planner_of(kind), STEPS[kind][0]
    plan = planner.from_text(text)
    assert (plan.text, [fact.relation for fact in plan.facts]) == (text, [kind])
    assert plan in planner.plans()


@pytest.mark.parametrize(
    ("kind", "text"),
    [(kind, text.replace(*change)) for kind, (text, changes) in STEPS.items() for change in changes.items()],
)
def test_a_false_step_is_refused(kind, text):
    with pytest.raises(InputError, match="does not hold"):
        planner_of(kind).from_text(text)


def test_describe_follows_such_a_step():
    text = told(SHOWING["driver"], blueprint=STEPS["driver"][0])
    assert "Kito accounted for 80% of the rise" in text and "Lumo" not in text


@pytest.mark.parametrize("lines", [*sorted(set(SHOWING.values())), *SCALED])
def test_the_teachers_texts_are_ones_that_a_constrained_model_could_write(lines):
    planner, rng = Planner(example_of(lines).table, "en"), random.Random(0)
    plans = planner.plans()
    # The best plan of each sequence of kinds
    for plan in {tuple(fact.relation for fact in one.facts): one for one in reversed(plans)}.values():
        assert planner.from_text(plan.text) == plan
        names, required = plan_numerals(plan, "en")
        text = planner.say(plan, rng).text
        written = set(re.findall(r"\d(?:[\d,.]*\d)?", text))
        assert written <= {one.text for one in names.union(*required)}, text
        assert all(written & {one.text for one in forms} for forms in required), text
        assert planner.keeps_to(plan, text) and planner.is_grammar_text(plan, text), text


def test_a_text_with_another_size_or_direction_does_not_keep_to_its_plan():
    planner = planner_of("growth")
    plan, text = (
        planner.from_text(STEPS["growth"][0]),
        "Sales rose from 100 in 2016 to 215 in 2020, a rise of 115%.",
    )
    assert planner.keeps_to(plan, text)
    assert not planner.keeps_to(plan, text.replace("115", "215"))
    assert not planner.keeps_to(plan, text.replace("a rise", "a fall"))


@pytest.mark.parametrize("kind", SHOWING)
def test_a_step_that_was_not_taught_is_neither_offered_nor_followed(kind):
    planner = planner_of(kind, steps=PLAIN_RELATIONS)
    offered = {fact.relation for plan in (*planner.plans(), *planner.leading(3)) for fact in plan.facts}
    assert {"value"} < offered <= set(PLAIN_RELATIONS)
    with pytest.raises(InputError, match="was not taught"):
        planner.from_text(STEPS[kind][0])


def test_the_teacher_teaches_only_the_steps_that_are_asked_for():
    def taught(steps):
        lessons = itertools.islice(
            teach([Example(id="a-en-1", table=example_of(SHOWING["trend"]).table)], steps=steps), 24
        )
        return {fact.relation for lesson in lessons for fact in lesson.plan.facts}

    assert taught(["value", "change"]) == {"value", "change"}
    assert taught(None) - set(PLAIN_RELATIONS)
