import dataclasses
import threading

import numpy as np
import pytest

from tatagen.inference import generate as generating
from tatagen.inference.decoding import Decoding
from tatagen.inference.lanes import cpu_lanes
from tatagen.inference.slots import SlotMachine

from support import generate, random_tokens

RANDOM = np.random.default_rng(2)
INPUTS = [random_tokens(RANDOM, length) for length in RANDOM.integers(2, 60, 11)]
GREEDY = Decoding(max_new_tokens=14, decode_batch_size=4)


def use_lanes(monkeypatch, count):
    monkeypatch.setattr(generating, "cpu_lanes", lambda *_: count)


@pytest.mark.parametrize("method", ["greedy", "sample"])
def test_two_lanes_write_what_one_does(tiny_model, method, monkeypatch):
    decoding = dataclasses.replace(GREEDY, decode_method=method)
    alone, threads, advance = generate(tiny_model, INPUTS, decoding), set(), SlotMachine.advance
    use_lanes(monkeypatch, 2)
    monkeypatch.setattr(
        SlotMachine, "advance", lambda *given: threads.add(threading.current_thread()) or advance(*given)
    )
    assert generate(tiny_model, INPUTS, decoding) == alone
    assert threads and threading.main_thread() not in threads


def test_a_fault_in_a_lane_reaches_the_caller_and_no_lane_outlives_it(tiny_model, monkeypatch):
    use_lanes(monkeypatch, 2)
    before = set(threading.enumerate())
    outputs = generating.generate_as_finished(tiny_model, INPUTS, GREEDY)
    next(outputs)
    outputs.close()
    assert set(threading.enumerate()) <= before

    def fail(*_):
        raise MemoryError

    monkeypatch.setattr(SlotMachine, "advance", fail)
    with pytest.raises(MemoryError):
        generate(tiny_model, INPUTS, GREEDY)
    assert set(threading.enumerate()) <= before


@pytest.mark.parametrize(
    ("cores", "slots", "width", "lanes"),
    [(2, 32, 1, 2), (1, 32, 1, 1), (8, 16, 1, 1), (8, 8, 4, 2), (8, 1, 64, 1)],
)
def test_a_second_lane_needs_a_core_a_slot_and_enough_rows(cores, slots, width, lanes, monkeypatch):
    monkeypatch.setattr("os.sched_getaffinity", lambda _: range(cores), raising=False)
    assert cpu_lanes(slots, width) == lanes
