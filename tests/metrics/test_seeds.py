import numpy as np
import pytest
from scipy import stats

from tatagen.metrics import Resampling
from tatagen.metrics.measuring import Sample
from tatagen.metrics.seeds import compare_seeds, estimate
from tatagen.metrics.shares import StatesValue

MEAN, FEW = StatesValue(), Resampling(resamples=200)


def sample(scores):
    return Sample([f"T{n}-en-1" for n in range(len(scores))], [(score, 1) for score in scores])


def test_where_tables_are_alike_the_test_is_welchs():
    a, b = [0.30, 0.34, 0.35], [0.36, 0.45, 0.41, 0.40]
    found = compare_seeds(MEAN, *([sample([x] * 6) for x in seeds] for seeds in (a, b)), FEW)
    expected = stats.ttest_ind(b, a, equal_var=False)
    assert found.p_value == pytest.approx(expected.pvalue)
    assert found.interval == pytest.approx(tuple(expected.confidence_interval()))


def test_where_seeds_are_alike_the_interval_is_that_of_the_tables():
    scores = np.random.default_rng(0).uniform(size=100)
    found = estimate(MEAN, [sample(scores)] * 3, Resampling())
    assert found.interval == pytest.approx(
        stats.norm.interval(0.95, scores.mean(), stats.sem(scores)), abs=0.005
    )


def test_noise_between_seeds_is_not_taken_for_a_difference():
    random = np.random.default_rng(0)

    def system(tables):
        return [sample(tables + random.normal(0, 0.05) + random.normal(0, 0.01, 20)) for _ in range(3)]

    trials = [random.uniform(0.3, 0.7, 20) for _ in range(60)]
    rejected = [compare_seeds(MEAN, system(one), system(one), FEW).p_value < 0.05 for one in trials]
    assert sum(rejected) <= 6


def test_a_seed_may_lack_tables_and_one_table_gives_no_interval():
    assert estimate(MEAN, [sample([0.2] * 30), sample([0.4] * 20)], FEW).mean == pytest.approx(0.3)
    assert estimate(MEAN, [sample([0.2]), sample([0.4])], FEW).interval is None
