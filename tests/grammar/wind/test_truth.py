"""Reads each output back with rules of its own, and checks it against the vector as written."""

import cmath
import math
import random
import re

import pytest

from tatagen.grammar import analyse, count_realisations
from tatagen.grammar.wind import METHODS, SAMPLE, Selector, parse_vector, read_corpus, train_generator

COMPASS = "n nne ne ene e ese se sse s ssw sw wsw w wnw nw nnw".split()  # noqa: SIM905
QUALIFIERS = {"": "", "M-": "mainly ", "MVAR-": "variable mainly ", "ORVAR-": "variable or "}
VERBS = {
    "veering": ("turn", 1),
    "backing": ("turn", -1),
    **dict.fromkeys(("increasing", "rising", "freshening"), ("trend", 1)),
    **dict.fromkeys(("easing", "decreasing", "falling"), ("trend", -1)),
}


def random_rows(rng):
    """Segments of every shape, with values far outside the sample's."""
    rows = []
    for index in range(1, rng.randint(1, 6) + 1):
        points = "-".join(rng.sample(COMPASS, rng.randint(1, 2))).upper()
        direction = rng.choice(
            [f"_{points}"] * 5 + [f"_{rng.choice(list(QUALIFIERS))}{points}", "_VAR", "_CVAR"]
        )
        low = rng.randint(0, 99)
        speed = rng.choice([(low, low + rng.randint(1, 9))] * 5 + [(low, "-"), ("-", low)])
        direction, speed = rng.choice([(direction, speed)] * 3 + [("-", speed), (direction, ("-", "-"))])
        gusts = rng.choice([("-", "-")] * 3 + [(low + 20, "-"), (low + 20, low + 30)])
        if gusts[0] != "-" and rng.random() < 0.2:
            direction, speed = "-", ("-", "-")
        time = rng.choice(["-1", *(f"{hour:02}00" for hour in range(0, 24, 3))])
        rows.append([str(field) for field in (index, direction, *speed, *gusts, time)])
    return rows


def as_vector(rows):
    return parse_vector(f"[{','.join('[' + ','.join(row) + ']' for row in rows)}]")


def values_of(row):
    _, direction, low, high, gust_low, gust_high, _ = row
    name = re.sub(r"^_(M-|MVAR-|ORVAR-)?", lambda match: QUALIFIERS[match[1] or ""], direction)
    name = {"VAR": "variable", "CVAR": "cyclonic variable"}.get(name, name).lower()
    speed, gusts = (
        "-".join(end for end in ends if end != "-") for ends in ((low, high), (gust_low, gust_high))
    )
    return [
        *(name.split() if direction != "-" else []),
        *(["than"] if low == "-" != high else []),
        *([speed] if speed else []),
        *(["gusts", gusts] if gusts else []),
    ]


def is_value(word):
    named = word in ("variable", "cyclonic", "mainly", "or", "than", "gusts")
    return named or re.fullmatch(r"\d{1,3}(-\d+)?", word) or set(word.split("-")) <= set(COMPASS)


def check(rows, text):
    words = re.sub(r"'ly| or less", "", text).replace("/", " ").split()
    places = [place for place, word in enumerate(words) if is_value(word)]
    assert [words[place] for place in places] == [value for row in rows for value in values_of(row)], text
    bearing = speed = None
    start, verbs = 0, []
    for row in rows:
        own, places = places[: len(values_of(row))], places[len(values_of(row)) :]
        transition, start = words[start : own[0]], own[-1] + 1
        assert transition or row is rows[0], text
        # `and` with no verb of its own repeats the verb before it.
        repeats = "and" in transition and not {"then", "becoming", "setting", *VERBS} & set(transition)
        verbs = verbs if repeats else [VERBS[word] for word in transition if word in VERBS]
        points = [point for point in row[1].lower().strip("_").split("-") if point in COMPASS]
        new_bearing = sum(cmath.rect(1, COMPASS.index(point) * math.pi / 8) for point in points)
        figures = [int(figure) for figure in row[2:4] if figure != "-"]
        for kind, sign in verbs:
            if kind == "turn" and not (repeats and row[1] == "-"):
                assert 1e-6 < sign * cmath.phase(new_bearing / bearing) < math.pi - 1e-6, text
            if kind == "trend" and not (repeats and not figures):
                assert sign * (max(figures) - max(speed)) >= 0, text
                assert sign * (sum(figures) / len(figures) - sum(speed) / len(speed)) >= 0, text
                assert figures != speed, text
        bearing, speed = bearing if row[1] == "-" else new_bearing, figures or speed


def test_every_method_states_unseen_values_in_order_with_true_verbs(sample_generator):
    rng = random.Random(0)
    for trial in range(150):
        rows = random_rows(rng)
        forest = sample_generator.grammar.forest(as_vector(rows))
        # Uniform draws reach the corners of the grammar that trained selectors avoid.
        for method in [*["random", "roulette"] * 4, METHODS[trial % len(METHODS)]]:
            check(rows, sample_generator.select(forest, Selector(method), rng).text)


@pytest.mark.parametrize(
    ("second", "text", "derivable"),
    [
        ("_NE,20,24", "veering and increasing ne 20-24", True),
        ("_NE,20,24", "backing ne 20-24", False),
        ("_NE,20,24", "easing ne 20-24", False),
        ("_SSE,10,14", "veering sse 10-14", False),
        ("_SSE,10,14", "backing sse 10-14", False),
        ("_SSE,10,14", "becoming sse 10-14", True),
        ("_N-NW,-,-", "backing n-nw", False),
        ("-,11,13", "increasing 11-13", False),
        ("-,11,13", "easing 11-13", False),
        ("-,8,-", "easing 8 or less by midday", True),
        ("-,8,-", "easing 8 or less by late evening", False),
    ],
)
def test_only_true_statements_are_in_the_forest(sample_generator, second, text, derivable):
    forest = sample_generator.grammar.forest(parse_vector(f"[[1,_NNW,10,14,-,-,0600],[2,{second},-,-,1200]]"))
    assert analyse(forest, f"nnw 10-14 {text}").complete == derivable


@pytest.mark.parametrize(
    ("first", "second", "text", "derivable"),
    [
        ("30,-", "28,32,-,-,-1", "30 increasing 28-32", False),
        ("28,32", "30,-,-,-,-1", "28-32 easing 30", False),
        ("30,-", "30,34,-,-,-1", "30 increasing 30-34", True),
        ("10,-", "8,12,-,-,-1", "10 or less increasing 8-12", True),
        ("5,9", "20,24,-,-,0000", "5-9 increasing 20-24 by midnight", True),
        ("5,9", "20,24,-,-,0300", "5-9 increasing 20-24 by midnight", False),
        ("5,9", "20,24,-,-,0300", "5-9 increasing 20-24 by late evening", False),
        ("5,9", "20,24,-,-,0300", "5-9 increasing 20-24 later", True),
        ("5,9", "-,-,41,-,1800", "5-9 gusts 41", False),
        ("5,9", "-,-,41,-,1800", "5-9 then gusts 41 by evening", True),
    ],
)
def test_odd_vectors_are_worded_truly(sample_generator, first, second, text, derivable):
    forest = sample_generator.grammar.forest(parse_vector(f"[[1,_N,{first},-,-,0600],[2,-,{second}]]"))
    assert analyse(forest, f"n {text}").complete == derivable


def test_a_bare_and_repeats_only_a_verb_that_stays_true(sample_generator):
    vector = parse_vector("[[1,_S,10,14,-,-,0600],[2,_SW,20,24,-,-,1200],[3,_W,10,14,-,-,1800]]")
    forest = sample_generator.grammar.forest(vector)
    template = "s 10-14 {} sw 20-24 by midday and w 10-14 by evening"
    assert [analyse(forest, template.format(verb)).complete for verb in ("veering", "increasing")] == [
        True,
        False,
    ]


def test_an_undefined_time_is_worded_as_later_than_the_one_before(sample_generator):
    vector = parse_vector("[[1,_S,-,-,-,-,0600],[2,_SW,-,-,-,-,1500],[3,_W,-,-,-,-,-1]]")
    forest = sample_generator.grammar.forest(vector)
    texts = (f"s veering sw by mid afternoon then w by {time}" for time in ("evening", "midday"))
    assert [analyse(forest, text).complete for text in texts] == [True, False]


def test_values_carry_their_segment_and_field(sample_generator):
    forest = sample_generator.grammar.forest(parse_vector("[[1,_SW,10,14,-,-,0600],[2,-,-,-,41,-,-1]]"))
    found = sample_generator.select(forest, Selector())
    assert [(found.text[start:end], source) for start, end, source in found.spans] == [
        ("sw", (0, "direction")),
        ("10-14", (0, "speed")),
        ("41", (1, "gusts")),
    ]


def test_one_statement_is_enough_to_say_anything():
    generator, _ = train_generator(read_corpus(SAMPLE / "corpus.tsv")[3:4])
    rng = random.Random(1)
    for rows in (random_rows(rng) for _ in range(20)):
        check(rows, generator.select(generator.grammar.forest(as_vector(rows)), Selector()).text)


def test_the_smallest_input_has_the_wordings_that_can_be_listed(sample_generator):
    # `sw` or `sw'ly`, then nothing or one of the sample's two asides.
    forest = sample_generator.grammar.forest(parse_vector("[[1,_SW,-,-,-,-,-1]]"))
    assert count_realisations(forest) == 2 * 3


def test_real_forecasts_are_covered_and_described_truly(real_data):
    from tatagen.study.wind_selectors import score_statements, splits

    path = real_data / "wind" / "prodigy_meteo.tsv"
    examples = read_corpus(path)
    written = [line.split("\t")[0] for line in path.read_text().splitlines()[1:]]
    rows = {
        example: [s.split(",") for s in line[2:-2].split("],[")]
        for example, line in zip(examples, written, strict=True)
    }
    # One generator, from the half that no default run tests on, stands in for the five runs.
    tests = [test for _, test in splits(examples, 0)]
    training, held_out = ([example for test in half for example in test] for half in (tests[5:], tests[:5]))
    generator, _ = train_generator(training)
    complete, texts = 0, []
    for example in held_out:
        forest = generator.grammar.forest(example.vector)
        complete += analyse(forest, example.text).complete
        texts.append(generator.select(forest, Selector("viterbi")).text)
        check(rows[example], texts[-1])
    scores = score_statements(texts, [example.text for example in held_out])
    assert complete >= 0.85 * len(held_out)
    assert scores["edit_distance"] < 5.6 and scores["bleu4"] > 0.5
