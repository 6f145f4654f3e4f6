import numpy as np
import pytest
import sacrebleu
from scipy import stats

from tatagen.errors import InputError
from tatagen.metrics import Resampling, load_metrics
from tatagen.metrics.correlation import correlate
from tatagen.metrics.significance import paired_test, score_interval

MEAN = load_metrics(["repetition"])["repetition"]
MANY, FEW = Resampling(resamples=4000), Resampling(resamples=100)


def ids(tables, languages=("en",)):
    return [f"A-{language}-{table}" for table in range(tables) for language in languages]


def counts(values):
    return [(value, 1) for value in values]


def test_the_interval_of_a_mean_is_scipys():
    values = np.random.default_rng(0).beta(1, 4, 40)
    expected = stats.bootstrap((values,), np.mean, method="percentile", rng=1).confidence_interval
    assert score_interval(MEAN, counts(values), ids(40), MANY) == pytest.approx(tuple(expected), abs=0.003)


def test_translations_are_drawn_with_their_table_and_so_add_no_certainty():
    a, b = np.random.default_rng(0).random((2, 20))
    thrice = ids(20, ("en", "fr", "sw"))
    assert score_interval(MEAN, counts(a.repeat(3)), thrice, FEW) == pytest.approx(
        score_interval(MEAN, counts(a), ids(20), FEW)
    )
    together = paired_test(MEAN, counts(a.repeat(3)), counts(b.repeat(3)), thrice, FEW)
    assert together.p_value == paired_test(MEAN, counts(a), counts(b), ids(20), FEW).p_value


def test_an_interval_depends_on_the_seed_but_not_on_the_order_of_the_texts():
    values, names = counts(np.random.default_rng(0).random(20)), ids(20)
    found = score_interval(MEAN, values, names, FEW)
    assert score_interval(MEAN, values[::-1], names[::-1], FEW) == found
    assert score_interval(MEAN, values, names, Resampling(resamples=100, seed=1)) != found


def test_one_table_has_no_interval():
    assert score_interval(MEAN, counts([0, 1]), ids(1, ("en", "fr")), FEW) is None


def test_the_paired_test_of_bleu_approaches_the_exact_test_over_every_swap():
    reference = "the share of homes with a well rose in every town"
    a = [" ".join(reference.split()[:length]) for length in (4, 6, 5, 9, 7, 4)]
    b = [" ".join(reference.split()[:length]) for length in (8, 5, 9, 10, 6, 9)]
    texts, references = [*a, *b], [reference] * 6

    def difference(first, second):
        bleus = [sacrebleu.corpus_bleu([texts[i] for i in side], [references]) for side in (first, second)]
        return (bleus[1].score - bleus[0].score) / 100

    exact = stats.permutation_test((range(6), range(6, 12)), difference, permutation_type="samples")
    bleu = load_metrics(["bleu"])["bleu"]
    sides = (bleu.statistics(side, [[text] for text in references]) for side in (a, b))
    found = paired_test(bleu, *sides, ids(6), MANY)
    assert found.difference == pytest.approx(exact.statistic)
    assert found.p_value == pytest.approx(exact.pvalue, abs=0.02)


def test_pairing_finds_a_small_steady_gain_among_tables_that_vary_widely():
    a = np.linspace(0, 0.9, 30)
    found = paired_test(MEAN, counts(a), counts(a + 0.01), ids(30), FEW)
    assert found.interval == pytest.approx((0.01, 0.01))
    assert found.p_value == 1 / 101


def test_a_system_does_not_differ_from_itself():
    values = counts(np.random.default_rng(0).random(20))
    found = paired_test(MEAN, values, values, ids(20), FEW)
    assert (found.difference, found.interval, found.p_value) == (0, (0, 0), 1)


@pytest.mark.parametrize(("options", "flag"), [({"resamples": 0}, "--resamples"), ({"seed": -1}, "--seed")])
def test_unusable_settings_are_refused(options, flag):
    with pytest.raises(InputError, match=flag):
        Resampling(**options)


def test_with_one_text_a_table_a_correlation_is_the_textbook_one():
    random = np.random.default_rng(3)
    labels = random.random(400) < 0.4
    # Squeezed into a narrow range, as StATA's scores are.
    scores = 0.5 + 1e-4 * (random.normal(size=400) + 0.2 * labels)
    expected = stats.pearsonr(scores, labels.astype(float))
    found = correlate(scores.tolist(), labels.tolist(), ids(400), Resampling())
    assert found.r == pytest.approx(expected.statistic)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()), abs=0.02)
    assert found.p_value == pytest.approx(expected.pvalue, rel=0.3)


def test_unrelated_scores_are_rarely_significant_even_when_translations_agree():
    random, names = np.random.default_rng(0), ids(30, ("ar", "en", "fr", "ha", "sw", "yo"))
    ours = textbook = 0
    for _ in range(100):
        scores, labels = random.random(30).repeat(6), (random.random(30) < 0.5).repeat(6)
        ours += correlate(scores.tolist(), labels.tolist(), names, FEW).p_value < 0.05
        textbook += stats.pearsonr(scores, labels.astype(float)).pvalue < 0.05
    assert ours <= 10
    assert textbook > 30


@pytest.mark.parametrize(("scores", "labels"), [([0.1] * 3, [0, 1, 1]), ([1, 2, 3], [1] * 3), ([], [])])
def test_what_never_varies_has_no_correlation(scores, labels):
    found = correlate(scores, labels, ids(len(scores)), FEW)
    assert (found.r, found.interval, found.p_value, found.texts) == (None, None, None, len(scores))
