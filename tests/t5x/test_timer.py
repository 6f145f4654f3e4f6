"""T5X times its steps in a thread, which must not hold a state that a step donates."""

import threading
import types

import jax
import numpy as np
import pytest

pytestmark = pytest.mark.t5x


def test_only_the_training_thread_waits_for_the_state(monkeypatch):
    from t5x import trainer

    from tatagen.t5x.training import make_trainer

    manager, state, waits = trainer.MetricsManager("train"), [np.ones(3)], []
    monkeypatch.setattr(jax, "block_until_ready", lambda tree: waits.append((threading.get_ident(), tree)))
    make_trainer(trainer_cls=types.SimpleNamespace, train_metrics_manager=manager)
    manager.start_duration_timer(block_on=state)
    manager.write_metrics_summary({}, 1, 1).result()
    assert [thread for thread, tree in waits if tree is state] == [threading.get_ident()]
