import collections

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tatagen.training.packing import InputGroup, RowShape, group_by_input, make_batch, pack, packed_shape
from tatagen.training.recipe import Recipe
from tatagen.training.schedule import Schedule, TaskExamples, evaluation_batches

from support import random_tokens


def random_groups(count, seed=0):
    random = np.random.default_rng(seed)

    def tokens(median):
        return random_tokens(random, int(np.clip(random.lognormal(np.log(median), 0.5), 4, 512)))

    return [
        InputGroup(tokens(110), tuple(tokens(32) for _ in range(random.integers(1, 3)))) for _ in range(count)
    ]


def pairs_of(groups):
    return collections.Counter((group.inputs, target) for group in groups for target in group.targets)


def pairs_in(batches):
    found = collections.Counter()
    for batch in batches:
        for inputs, input_ids, _, targets, segments, sources in zip(*batch, strict=True):
            for segment in range(1, segments.max() + 1):
                (source,) = set(sources[segments == segment])
                found[tuple(inputs[input_ids == source]), tuple(targets[segments == segment])] += 1
    return found


def test_a_row_is_laid_out_as_the_network_documents():
    groups = group_by_input([((7, 8, 1), (5, 1)), ((9, 1), (1,)), ((7, 8, 1), (6, 1))])
    batch = make_batch([groups], RowShape(6, 6), num_rows=1)
    assert [ids[0].tolist() for ids in batch] == [
        [7, 8, 1, 9, 1, 0],
        [1, 1, 1, 2, 2, 0],
        [0, 5, 0, 6, 0, 0],
        [5, 1, 6, 1, 1, 0],
        [1, 1, 2, 2, 3, 0],
        [1, 1, 1, 1, 2, 0],
    ]


sequences = st.lists(st.integers(2, 9), max_size=70).map(lambda ids: (*ids, 1))
groups = st.builds(InputGroup, sequences, st.lists(sequences, min_size=1, max_size=14).map(tuple))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(st.lists(groups, min_size=1, max_size=12), st.integers(1, 4))
def test_packing_loses_and_repeats_nothing(groups, rows):
    assert pairs_in(evaluation_batches(groups, 128, rows)) == pairs_of(groups)


def test_rows_are_mostly_full_and_each_table_is_encoded_once():
    groups = random_groups(600)
    shape = packed_shape(groups, 512)
    rows = list(pack(groups, shape))
    assert sum(map(len, rows)) <= 1.01 * len(groups)
    assert (np.sum([group.size for group in groups], axis=0) / len(rows) / shape > 0.85).all()


@pytest.mark.parametrize(("packing", "most_shapes"), [(True, 1), (False, 8)])
def test_an_epoch_is_every_example_once_in_few_shapes(packing, most_shapes):
    sources = [
        TaskExamples(groups, pairs_of(groups).total()) for groups in (random_groups(70), random_groups(31, 1))
    ]
    schedule = Schedule(sources, Recipe(epochs=2, batch_size=4, packing=packing), 512)
    batches = list(schedule.batches())
    everything = pairs_of([*sources[0].groups, *sources[1].groups])
    first, second = batches[: schedule.epoch_ends[0]], batches[schedule.epoch_ends[0] :]
    assert len(batches) == schedule.steps
    assert pairs_in(first) == pairs_in(second) == everything
    assert pairs_in(first[:1]) != pairs_in(second[:1])
    assert len({tuple(ids.shape for ids in batch) for batch in batches}) <= most_shapes


def test_unpacked_batches_hold_batch_size_references():
    groups = random_groups(30)
    schedule = Schedule([TaskExamples(groups, 1)], Recipe(batch_size=4, packing=False), 512)
    whole, rest = divmod(pairs_of(groups).total(), 4)
    assert [batch.num_references for batch in schedule.batches()] == [4] * whole + [rest] * bool(rest)


def test_mixing_rates_share_out_an_epoch():
    small, large = ([InputGroup((n, 1), ((n, 1),)) for n in span] for span in (range(2, 12), range(20, 110)))
    seen = pairs_in(
        Schedule([TaskExamples(small, 1), TaskExamples(large, 1)], Recipe(epochs=9), 512).batches()
    )
    assert {seen[pair] for pair in pairs_of(small)} == {45}
    assert {seen[pair] for pair in pairs_of(large)} == {5}


def test_steps_win_over_epochs_and_any_step_can_be_resumed():
    schedule = Schedule([TaskExamples(random_groups(20), 1)], Recipe(epochs=1, finetune_steps=17), 512)
    whole = list(schedule.batches())
    assert len(whole) == 17
    assert schedule.epochs > 2
    for done in range(18):
        np.testing.assert_equal(list(schedule.batches(done)), whole[done:])
