import dataclasses

import pytest

from tatagen.blueprints import BlueprintFile, Entry, Pair, Proposition
from tatagen.metrics.words import word_f1
from tatagen.preprocess import question_filters as filters
from tatagen.preprocess.profile import Filters
from tatagen.tables import Table

CONTEXT = filters.Context(
    proposition="In Mali 13% are empowered.",
    reference="In Mali 13% are empowered, and 40 are not.",
    table=Table(title="Women aged 15-29", grid=(("Mali", 13.2), ("Peru", 0.57), ("Chad", 140))),
)


def pairs(*texts):
    return tuple(Pair(answer=answer, question=question) for answer, question in texts)


def test_the_papers_example_in_section_3_2():
    """The reference, the propositions and the two winners are the paper's. The rivals are model-written."""
    reference = (
        "In Nigeria, young women with low empowerment would like an average of 6.8 children, "
        "2 children more than young women with high empowerment (Figure 2)."
    )
    first, second = pairs(
        ("6.8", "In Nigeria, young women with low empowerment would like an average of how many children?"),
        (
            "2",
            "In Nigeria, how many more "
            "children would young women with low empowerment like to have than those "
            "with high empowerment?",
        ),
    )
    rivals = pairs(
        ("6.8", "How many children?"),
        ("8.6", f"{first.question[:-1]} more than young women with high empowerment?"),
        ("Nigeria", f"{first.question[:-1]} more than young women with high empowerment?"),
        ("low empowerment", "What do they have?"),
        ("2", reference),
        ("", second.question),
    )
    facts = (
        Proposition(
            text="In Nigeria, young women with low empowerment would like a average of 6.8 children.",
            candidates=(*rivals[:4], first),
        ),
        Proposition(
            text="In Nigeria, young women with low empowerment would like to have an average of 2 more "
            "children than those with high empowerment.",
            candidates=(*rivals[4:], second, second),
        ),
        Proposition(text="The same again.", candidates=(second,)),
    )
    table = Table(grid=(("", "Low", "High", "Difference"), ("Nigeria", 6.8, 4.8, 2.0)))
    file = BlueprintFile(
        kind="english", entries=(Entry(id="A-en-1", table=table, reference=reference, propositions=facts),)
    )
    for source in ("table", "reference"):
        selected = filters.select_pairs(file, Filters(check_numbers_against=source, pairs_per_proposition=1))
        assert selected.entries[0].blueprint.render() == f"6.8. {first.question} | 2. {second.question} |"
        assert selected.history[-1]["counts"] == {
            "dropped_malformed": 2,
            "dropped_unsupported_number": 1,
            "dropped_foreign_words": 0,
            "dropped_answer_in_question": 1,
            "dropped_repeated_answer": 2,
            "dropped_not_closest": 1,
            "dropped_already_chosen": 1,
            "kept": 2,
            "empty_blueprints": 0,
        }


@pytest.mark.parametrize(
    ("answer", "question", "in_table", "in_reference"),
    [
        ("13%", "How many?", True, True),
        ("57%", "How many aged 15-29?", True, False),
        ("40", "How many?", False, True),
        ("3", "How many?", False, False),
        ("Mali", "Where is it 14%?", False, False),
    ],
)
def test_numbers_are_compared_as_numbers(answer, question, in_table, in_reference):
    candidates = pairs((answer, question))
    against_reference = filters.Context(proposition="", reference=CONTEXT.reference, table=None)
    assert bool(filters.unsupported_number(candidates, CONTEXT)) == in_table
    assert bool(filters.unsupported_number(candidates, against_reference)) == in_reference


@pytest.mark.parametrize(
    ("answer", "question", "kept"),
    [
        ("2", "How many in 2014?", True),
        ("6", "Why 6.8?", True),
        ("men", "Which women?", True),
        ("Mali.", "Is it mali?", False),
    ],
)
def test_an_answer_is_inside_its_question_only_as_whole_words(answer, question, kept):
    assert bool(filters.answer_in_question(pairs((answer, question)), CONTEXT)) == kept


def test_a_repeated_answer_keeps_the_question_nearest_its_proposition():
    candidates = pairs(("13%", "How many?"), ("Mali", "Where?"), ("13 %", "In Mali how many are empowered?"))
    assert filters.repeated_answer(candidates, CONTEXT) == [candidates[2], candidates[1]]


def test_several_pairs_can_be_kept_closest_first():
    candidates = pairs(
        ("Peru", "Where else?"), ("40", "How many are not?"), ("13%", "In Mali how many are empowered?")
    )
    assert filters.not_closest(candidates, dataclasses.replace(CONTEXT, wanted=2)) == [
        candidates[2],
        candidates[1],
    ]


def test_word_f1():
    # Two of three words, and two of five.
    assert word_f1("Ọmọ, 6.8 a", "o\u0323mo\u0323 6.8 b c d") == pytest.approx(
        2 * (2 / 3) * (2 / 5) / (2 / 3 + 2 / 5)
    )
    assert word_f1("", "") == 0


@pytest.mark.parametrize(("limit", "kept"), [(None, 3), (1, 2), (0, 1)])
def test_questions_on_things_that_the_reference_and_table_lack_can_be_dropped(limit, kept):
    questions = [
        "Which town has the most wells?",
        "Which province has a well?",
        "Which American river has wells?",
    ]
    pairs = [Pair(answer="Kito", question=question) for question in questions]
    context = filters.Context(
        proposition="", reference="Kito has a well.", table=None, source="Towns", max_foreign_words=limit
    )
    assert filters.foreign_words(pairs, context) == pairs[:kept]


def test_numbers_in_words_and_percent_in_any_form_are_compared_by_value():
    context = filters.Context(proposition="", reference="Forty-one percent have 1 well.", table=None)
    pairs = [Pair(answer=text, question="How many?") for text in ("41%", "41 percent", "ninety", "100%")]
    assert filters.unsupported_number(pairs, context) == pairs[:2]
    assert filters.repeated_answer(pairs[:2], context) == pairs[:1]


def test_a_share_must_be_the_references_own():
    context = filters.Context(proposition="", reference="3 in 10 homes have a well.", table=None)
    pairs = [Pair(answer=text, question="How many?") for text in ("3 in 10", "7 in 10", "half")]
    assert filters.unsupported_number(pairs, context) == pairs[:1]
