"""Which texts the number constraints let through, token by token, and that they never leave no token."""

import functools
import random
import types
from decimal import Decimal
from pathlib import Path

import jax
import numpy as np
import pytest

from tatagen.claims.numerals import label_numerals, table_numerals
from tatagen.facts.rounding import agrees
from tatagen.grammar.table.plans import Planner
from tatagen.grammar.table.plans.numerals import plan_numerals
from tatagen.grammar.table.plans.plan import Figure
from tatagen.inference import constraints
from tatagen.inference.guides import Guide, Rules, blank_guide, padded
from tatagen.inference.number_trie import Allowance, build_trie
from tatagen.inference.spelling import spelling_of
from tatagen.language.languages import languages, load_language
from tatagen.language.number_words import read_numbers
from tatagen.language.numerals import amount_numerals
from tatagen.model.vocabulary import EOS_ID, load_vocabulary
from tatagen.tables import Table, linearize

from support import write_vocabulary

WORDS = "thousand million millions billion milliards mil lakh percent percentage per cent Prozent two half"
WELLS = Table(
    title="Wells, ages 15-49",
    unit="Percent",
    grid=(("", "2006", "2018"), ("Urban", 29.4, 90), ("Rural", 21, 49), ("Richest 10 percent", 62.5, 71)),
)
SALES = Table(
    title="Revenue (in million U.S. dollars)",
    grid=(("Shop", "2018", "2019", "2020"), ("Kito", 856.413, 1200, 4700), ("Lumo", 41, -2.5, 13.7)),
)
CASES = Table(
    title="Cases per 1 million people, in towns of over 5 million",
    grid=(("Town", "Cases"), ("Kito", 1250), ("Lumo", 37), ("Pana", 1234567.8), ("Sela", 600)),
)
PRICES = Table(grid=(("Town", "Price ($)"), ("Kito", 2.5), ("Lumo", -12.3456), ("Pana", 7654321)))
NO_TABLE = Table(grid=(("", "Wells"), ("Kito", 1)))


@jax.jit
def _walk(rules, guide, tokens, noise):
    """Whether each token is allowed, and the tokens. In place of a negative one, noise picks any that is."""
    guides = jax.tree.map(lambda part: part[None], guide)

    def step(track, own):
        position, token, scores = own[0][None], own[1], own[2]
        mask = constraints.allowed(rules, guides, track, position, limit=len(tokens), size=len(rules.classes))
        token = jax.numpy.where(token < 0, (scores * mask[0, 0]).argmax(), token)
        moved = constraints.follow(rules, guides, track, position, token[None, None], None)
        return moved, (mask[0, 0, token], token)

    return jax.lax.scan(step, constraints.start(guides, (1, 1)), (np.arange(len(tokens)), tokens, noise))[1]


class Writer:
    """A decoder with one plan's constraints or, without a plan, a whole table's."""

    def __init__(self, vocabulary, plan=None, *, table=NO_TABLE, language="en"):
        spelling = spelling_of(vocabulary, vocabulary.num_pieces)
        if plan:
            allowance = Allowance(*plan_numerals(plan, language, label_numerals(table, language)))
        else:
            allowance = Allowance(table_numerals(table, language))
        trie = build_trie([allowance], spelling.writable, sign_first=language == "ar")
        guide = Guide(None, trie, spelling.aliases(language, linearize(table)))
        # One size for all, so that the walk is compiled once.
        large = guide._replace(numbers=trie._replace(children=np.zeros((2048, 1))))
        self._guide, self._vocabulary = padded(guide, blank_guide([guide, large])), vocabulary
        self._rules = Rules(None, spelling.classes, spelling.symbols, spelling.percent_moves)

    def can_write(self, text):
        tokens = [*self._vocabulary.encode(text), EOS_ID]
        padding = -len(tokens) % 128 + 128 * (len(tokens) % 128 == 0)
        noise = np.zeros((len(tokens) + padding, 1), np.float32)
        passes, _ = _walk(self._rules, self._guide, np.pad(tokens, (0, padding)), noise)
        return bool(passes[: len(tokens)].all())

    def verdicts(self, texts):
        return {text: self.can_write(text) for text in texts}

    def ramble(self, noise):
        return _walk(self._rules, self._guide, np.full(len(noise), -1), noise)


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    """It has every language's letters, and some words for scales and percentages as single tokens."""
    files = "".join(Path(load_language(code).source).read_text(encoding="utf-8") for code in languages())
    letters = sorted({one for one in f"{files}0123456789%+$()«»–" if one.isprintable()} - set(' ,"▁'))
    symbols = [*letters, *(f"▁{word}" for word in WORDS.split())]
    path = tmp_path_factory.mktemp("vocabulary") / "spiece.model"
    return load_vocabulary(write_vocabulary(path, user_defined_symbols=symbols, hard_vocab_limit=False))


@pytest.fixture
def writer(vocabulary):
    return functools.partial(Writer, vocabulary)


def plan_of(*required, names=()):
    """Each required figure is its text and amount, and "%" if it is a percentage."""
    return types.SimpleNamespace(
        required=[Figure(text, Decimal(amount), bool(sign)) for text, amount, *sign in required],
        allowed=[Figure(name, Decimal(name)) for name in names],
    )


def verdicts(right, wrong):
    return dict.fromkeys(right, True) | dict.fromkeys(wrong, False)


def test_a_figure_may_be_in_any_correct_rounding_and_scale(writer):
    right = ["856,413,000", "856413000", "856,413 thousand", "856.41 million", "856.4 million", "856 million"]
    wrong = [
        "856",
        "856.4",
        "856 billion",
        "856 thousand",
        "857 million",
        "0.9 billion",
        "1 billion",
        "856 lakh",
    ]
    expected = verdicts([*right, "$0.86 billion."], [*wrong, "856 million billion", "856 million%"])
    assert writer(plan_of(("856 million", 856_413_000))).verdicts(expected) == expected


def test_each_language_has_its_own_separators_and_scales(writer):
    right = ["4,7 milliards", "4.7 milliards", "4 700 millions", "4 700 000 000", "4.700.000.000"]
    expected = verdicts(right, ["4,7", "4,7 millions", "4,7 billion", "5 milliards"])
    assert writer(plan_of(("4,7 milliards", 47 * 10**8)), language="fr").verdicts(expected) == expected


@pytest.mark.parametrize("language", languages())
def test_check_accepts_every_form_that_is_offered(language):
    rng, stored = random.Random(0), load_language(language)
    names = {scale: word for word, scale in stored.scales.items() if not word.startswith("بال")} | {1: ""}
    for _ in range(20):
        amount = Decimal(rng.randrange(1, 10 ** rng.randint(1, 9))).scaleb(rng.randint(-3, 5)) + 0
        for one in amount_numerals(amount, False, language):
            words = (one.text, names[one.scale])
            (number,) = read_numbers(" ".join(words[:: -1 if stored.scale_first else 1]), language)
            assert agrees(number, amount), (words, amount)


def test_a_rounding_that_could_be_another_number_is_not_offered(writer):
    plan = plan_of(("4.71 billion", 471 * 10**7), ("4.74 billion", 474 * 10**7))
    expected = verdicts(["4.71 billion, 4,740 million"], ["4.71 billion, 4.74 billion, 4.7 billion"])
    assert writer(plan).verdicts(expected) == expected


def test_a_rough_figure_may_be_written_as_the_plan_has_it_or_exactly(writer):
    plan = plan_of(("13 million", 13_700_000), ("two thirds", 66, "%"), ("3 in 10", 31, "%"))
    right = ["Over 13 million, or two thirds, and 3 in 10.", "13.7 million, or 66%.", "14 million"]
    expected = verdicts(right, ["Two thirds.", "13", "13 million, or 67%", "13 million, or 3%"])
    assert writer(plan).verdicts(expected) == expected


def test_a_scale_word_follows_only_a_number_that_has_it(writer):
    right = [
        "41 (in million U.S. dollars)",
        "41 per 1 million",
        "41, in towns of over 5 million",
        "41% of a million",
    ]
    wrong = ["41 million", "41% million", "41 in 2019 billion", "41 per 1 billion", "41 and two million"]
    expected = verdicts(right, wrong)
    plan = plan_of(("41", 41, "%"), names=["2019", "1", "2", "5"])
    assert writer(plan, table=CASES).verdicts(expected) == expected


def test_a_whole_tables_values_are_in_its_scale(writer):
    right = ["4.7 billion", "4,700 million in 2020", "-2.5 million", "(in million U.S. dollars)"]
    expected = verdicts(right, ["4,700", "4.7 million", "41 billion", "41", "2019 million"])
    assert writer(table=SALES).verdicts(expected) == expected
    expected = verdicts(["37 per 1 million", "1.2 million"], ["37 million", "1 billion"])
    assert writer(table=CASES).verdicts(expected) == expected


@pytest.mark.parametrize(
    ("language", "text"), [("sw", "bilioni 4.7"), ("es", "4,7 mil millones"), ("de", "4,7 Milliarden")]
)
def test_a_scale_word_that_comes_first_or_is_several_tokens_is_left_free(writer, language, text):
    expected = verdicts([text], [text.replace("7", "8"), "4.7%"])
    assert writer(plan_of((text, 47 * 10**8)), language=language).verdicts(expected) == expected


@pytest.mark.parametrize("has_plan", [True, False])
def test_only_a_percentage_takes_a_percent_sign_or_word(writer, has_plan):
    right = ["49%", "49 %", "49 percent", "49 per cent", "49 at 15-49 (%)", "49, the percent of 2018"]
    right += ["49% in 2018. Percent of wells", "49% of the richest 10 percent", "49 in 2018 in %"]
    endings = ["%", " %", ".%", ")%", ") %", "-%", "+%", " years%", " years old%", " percent", ". percent"]
    endings += [" per cent", " Percent", "percent", ") percent", " pour cent", " por ciento", " Prozent"]
    wrong = [f"49% at {number}{ending}" for number in ("15", "2018", "15-49", "15–49") for ending in endings]
    expected = verdicts(right, wrong)
    plan = plan_of(("49", 49, "%"), names=["15", "49", "2018", "10"])
    assert writer(has_plan and plan, table=WELLS).verdicts(expected) == expected


def test_a_count_takes_no_percent_sign(writer):
    expected = verdicts(["37 cases"], ["37%", "37 percent", "1,250%"])
    assert writer(table=CASES).verdicts(expected) == expected
    expected = verdicts(["two towns"], ["two percent", "two%"])
    assert writer(plan_of(names=["2"])).verdicts(expected) == expected


def test_numbers_with_no_unit_take_a_percent_sign_where_they_are_probably_percentages(writer):
    table = Table(title="Vaccination coverage", grid=(("", "2018"), ("Kito", 41.5), ("Lumo", 62.5)))
    expected = verdicts(["41.5%", "41.5"], ["2018%"])
    assert writer(table=table).verdicts(expected) == expected


@pytest.mark.parametrize("language", languages())
def test_a_difference_is_in_points_and_not_in_percent(writer, language):
    cues = load_language(language).cues
    right = [f"13 {words}" for words in cues.get("points", [])]
    wrong = [f"13 {words}" for words in ("%", *cues.get("percent_after", []))]
    expected = verdicts(right, set(wrong) - set(right))
    assert writer(plan_of(("13", 13)), language=language).verdicts(expected) == expected


def test_a_number_is_never_broken(writer):
    right = [
        "10.",
        "10. So",
        "10, so",
        "(10)",
        "(It is 10.)",
        "“10,” so",
        "“10”.",
        "10; so",
        "10.5%.",
        "10%, so",
    ]
    wrong = ["10.s", "10,s", "10.%", "10,%", "10.s percent", "10..", "10.,", "10.-", "10.(", "10.)s", "10%.s"]
    expected = verdicts(right, wrong)
    assert writer(plan_of(("10.5", "10.5", "%"))).verdicts(expected) == expected


@pytest.mark.parametrize("language", ["en", "fr", "de", "ar"])
def test_some_token_is_always_allowed(writer, vocabulary, language):
    rng = np.random.default_rng(0)
    pieces = vocabulary.pieces.id_to_piece(list(range(vocabulary.num_pieces)))
    taste = np.array([1 + 9 * (one.strip("▁") in (*"0123456789.,%-", "", *WORDS.split())) for one in pieces])
    own = writer(
        plan_of(("856 million", 856_413_000), ("-2.5", "-2.5", "%"), names=["15"]), language=language
    )
    for _ in range(20):
        passes, _ = own.ramble((rng.uniform(0.1, 1, (48, len(pieces))) * taste).astype(np.float32))
        assert passes.all()


@pytest.mark.parametrize("language", languages())
def test_whatever_the_grammar_writes_for_a_plan_can_be_written(writer, language):
    rng = random.Random(0)
    for table in (WELLS, SALES, CASES, PRICES):
        planner = Planner(table, language)
        plans = planner.plans(24)
        for plan in rng.sample(plans, min(len(plans), 5)):
            texts = [planner.say(plan).text, planner.say(plan, rng).text]
            assert writer(plan, table=table, language=language).verdicts(texts) == verdicts(texts, [])
