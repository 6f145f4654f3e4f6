import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from tatagen.blueprints import Blueprint, Pair, format_target, split_output

MALI = "How much of young women in Mali are in the highest tercile for empowerment?"
PHILIPPINES = (
    "What is the percentage of young women in the Philippines who are in the highest tercile for empowerment?"
)
TABLE_7 = Blueprint((Pair(answer="13%", question=MALI), Pair(answer="81%", question=PHILIPPINES)))


@pytest.mark.parametrize(
    ("language", "marker"), [(None, "Verbalisation:"), ("fr", "Verbalisation (French):")]
)
def test_the_papers_table_7(language, marker):
    assert format_target(TABLE_7, "Seules 13%.", language) == (
        f"Blueprint: 13%. {MALI} | 81%. {PHILIPPINES} | {marker} Seules 13%."
    )


def test_the_papers_own_typesetting_is_read():
    assert Blueprint.parse(f"13%. {MALI} |81%. {PHILIPPINES} |") == TABLE_7


@pytest.mark.parametrize(
    ("answer", "question", "text"),
    [
        ("6.8", "Is it 2.5. or [more]?", "6.8. Is it 2.5. or [more]? |"),
        ("anaemia.", "What?", "anaemia.. What? |"),
        ("U.S. aid", "A | B?", "U.S[stop] aid. A [bar] B? |"),
        ("[bar]", "Verbalisation (Igbo): why?", "[open]bar]. Verbalisation (Igbo)[colon] why? |"),
    ],
)
def test_only_what_would_be_misread_is_escaped(answer, question, text):
    assert Blueprint((Pair(answer=answer, question=question),)).render() == text


FRAGMENTS = [
    "|",
    ".",
    " ",
    ". ",
    ":",
    "[",
    "]",
    "(",
    ")",
    "?",
    "\n",
    "6.8",
    "a",
    "ọ̀",
    "bar",
    "stop",
    "open",
    "colon",
]
texts = st.lists(st.sampled_from([*FRAGMENTS, "Verbalisation", "Verbalisation (", "Blueprint:"])).map("".join)


@settings(derandomize=True, max_examples=400, deadline=None)
@given(
    st.lists(st.builds(Pair, answer=texts, question=texts), max_size=3), texts, st.sampled_from([None, "yo"])
)
@example([Pair(answer="Verbalisation (a. b):", question="Verbalisation (|):")], "x", None)
def test_parsing_is_the_exact_inverse_of_assembly(pairs, text, language):
    blueprint = Blueprint(tuple(pairs))
    plan, verbalisation, reached_text = split_output(format_target(blueprint, text, language))
    assert (Blueprint.parse(plan), verbalisation, reached_text) == (blueprint, text.strip(), True)


@pytest.mark.parametrize(
    ("output", "parts"),
    [
        ("Plain text.", (None, "Plain text.", True)),
        ("", (None, "", True)),
        (
            "Blueprint: 3. How? | 3. How? | 3.",
            ("3. How? | 3. How? | 3.", "Blueprint: 3. How? | 3. How? | 3.", False),
        ),
        ("3. How?|Verbalization(Yorùbá) :Mẹ́ta", ("3. How?|", "Mẹ́ta", True)),
        ("Blueprint: Verbalisation: A. Verbalisation: B.", ("", "A. Verbalisation: B.", True)),
    ],
)
def test_whatever_a_model_emits_is_split(output, parts):
    assert split_output(output) == parts


def test_broken_pairs_keep_what_they_have():
    assert Blueprint.parse("|| why? | 3. |").pairs == (
        Pair(answer="", question="why?"),
        Pair(answer="3", question=""),
    )


@pytest.mark.hub
def test_the_escapes_survive_t5s_vocabulary():
    from tatagen.model.vocabulary import load_vocabulary

    vocabulary = load_vocabulary("google/flan-t5-small")
    target = format_target(Blueprint((Pair(answer="U.S. [bar]", question="a|b Verbalisation: c?"),)), "Text.")
    assert vocabulary.decode(vocabulary.encode(target)) == target
