"""T5X times its steps in a thread, which must not hold a state that a step donates."""

import threading
import types

import jax.numpy as jnp
import pytest

pytestmark = pytest.mark.t5x


def test_the_timer_outlives_a_state_that_is_gone_before_its_thread_wakes():
    from t5x import trainer

    from tatagen.t5x.training import make_trainer

    manager, wake, state = trainer.MetricsManager("train"), threading.Event(), jnp.ones(3)
    make_trainer(trainer_cls=types.SimpleNamespace, train_metrics_manager=manager)
    manager._duration_timer._pool(wake.wait)()
    manager.start_duration_timer(block_on=state)
    state.delete()
    wake.set()
    assert manager._duration_timer.stop().result() >= 0
