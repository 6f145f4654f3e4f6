import pytest

from tatagen.blueprints import BlueprintFile, Entry, Pair
from tatagen.errors import InputError
from tatagen.experiment.settings import load_settings
from tatagen.preprocess.profile import Profile
from tatagen.preprocess.propositions import extract_propositions, parse_json_list, parse_sentences
from tatagen.preprocess.questions import generate_pairs
from tatagen.storage.answer_cache import cached_answers
from tatagen.tables import Table

FILE = BlueprintFile(
    kind="english",
    entries=tuple(
        Entry(id="A-en-1", table=Table(grid=()), reference=text) for text in ("A {b} and c.", "Odd.")
    ),
)


def profile(**overrides):
    return load_settings(Profile, "gin/blueprints/paper.gin", (), overrides)


def scripted(outputs):
    """Stands in for the models, and fails on a prompt that it does not expect."""
    return lambda prompts, **options: {prompt: outputs[prompt] for prompt in prompts}


PAPER_MODELS = scripted(
    {
        "Title: . Section: . Content: A {b} and c.": ['["A b.", "A c.", "A b."]'],
        "Title: . Section: . Content: Odd.": ["no list"],
        "A b.": ["What is A? <sep> b", "no separator"],
        "A c.": ["Who? <sep> A <sep> c"],
        "Odd.": [""],
    }
)


def test_the_papers_prompts_are_used_and_malformed_outputs_are_counted_and_survived():
    file = extract_propositions(FILE, profile().propositions, PAPER_MODELS)
    assert [[fact.text for fact in entry.propositions] for entry in file.entries] == [
        ["A b.", "A c."],
        ["Odd."],
    ]
    file = generate_pairs(file, profile().questions, PAPER_MODELS)
    assert file.entries[0].propositions[0].candidates[0] == Pair(answer="b", question="What is A?")
    assert [step["counts"] for step in file.history] == [
        {"references": 2, "malformed_outputs": 1, "propositions": 3},
        {"pairs": 4, "incomplete_pairs": 3},
    ]
    assert (
        file.history[1]["settings"]["question_model"] == "potsawee/t5-large-generation-squad-QuestionAnswer"
    )


@pytest.mark.parametrize(
    ("output", "kept"),
    [
        ("It was 5. It is 7.", 2),
        ("It rose.", 1),
        ("Cats 5. Dogs 7 ate all our fish.", 1),
        ("It was 5. It is 7 or 8.", 1),
    ],
)
def test_propositions_that_stray_can_give_way_to_the_reference(output, kept):
    reference = "It rose from 5 to 7."
    file = BlueprintFile(
        kind="english", entries=(Entry(id="A-en-1", table=Table(grid=()), reference=reference),)
    )
    settings = profile(
        PROPOSITION_PROMPT="{reference}", PROPOSITION_FORMAT="sentences", PROPOSITION_FIDELITY=0.4
    )
    (entry,) = extract_propositions(file, settings.propositions, scripted({reference: [output]})).entries
    assert (len(entry.propositions), entry.propositions[0].text == reference) == (kept, kept == 1)


def test_a_model_that_writes_only_questions_answers_them_afterwards():
    file = extract_propositions(FILE, profile().propositions, PAPER_MODELS)
    script = {"A b.": ["Q1?", "Q2?"], "A c.": [], "Odd.": [], "Q1? A b.": ["(one"], "Q2? A b.": ["two"]}
    file = generate_pairs(
        file, profile(ANSWER_PROMPT="{question} {proposition}", NO_ANSWER="two").questions, scripted(script)
    )
    assert [pair.answer for pair in file.entries[0].propositions[0].candidates] == ["one", ""]


def test_samples_take_the_openings_of_the_first_pattern_in_turn():
    def echo(prompts, *, count, opening, **options):
        return {prompt: [f"{opening}? <sep> a"] * count for prompt in prompts}

    file = extract_propositions(FILE, profile().propositions, PAPER_MODELS)
    settings = profile(QUESTION_OPENINGS={"b": ["How", "Who"], "A": ["Why"]}).questions
    facts = [fact for entry in generate_pairs(file, settings, echo).entries for fact in entry.propositions]
    assert [[pair.question for pair in fact.candidates] for fact in facts] == [
        ["How?"] * 3 + ["Who?"] * 2,
        ["Why?"] * 5,
        ["?"] * 5,
    ]


@pytest.mark.parametrize("openings", [{"(": ["How"]}, {"a": "How"}, {"a": []}, {1: ["How"]}])
def test_bad_openings_are_refused(openings):
    with pytest.raises(InputError, match="QUESTION_OPENINGS"):
        profile(QUESTION_OPENINGS=openings)


@pytest.mark.parametrize(
    ("output", "parsed"),
    [
        ('["a \\"b\\"."]', (['a "b".'], True)),
        ('["a.", "b.", "c', (["a.", "b."], False)),
        ("[1]", ([], False)),
        ("[" * 9999, ([], False)),
    ],
    ids=["whole", "cut short", "numbers", "nested"],
)
def test_json_lists(output, parsed):
    assert parse_json_list(output) == parsed


def test_sentences_do_not_end_at_decimal_points_or_abbreviations():
    assert parse_sentences("It is 6.8 in the U.S. Army. 5% are not.")[0] == [
        "It is 6.8 in the U.S. Army.",
        "5% are not.",
    ]


def test_a_killed_run_asks_only_for_what_it_lacks(tmp_path):
    asked = []

    def ask(prompts):
        for prompt in prompts:
            asked.append(prompt)
            if asked == ["a", "b", "c"]:
                raise KeyboardInterrupt
            yield prompt, [prompt.upper()]

    def run(seed=0):
        return cached_answers("abcad", ask, label="Test", folder=tmp_path, asker={"seed": seed})

    with pytest.raises(KeyboardInterrupt):
        run()
    (cache,) = tmp_path.rglob("*.jsonl")
    cache.write_bytes(cache.read_bytes()[:-3])
    assert run() == run() == {letter: [letter.upper()] for letter in "abcd"}
    assert "".join(asked) == "abc" + "bcd"
    run(seed=1)
    assert "".join(asked[6:]) == "abcd"
