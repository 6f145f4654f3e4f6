import os

import jax
import numpy as np
import pytest
from jax.experimental.compilation_cache import compilation_cache as jax_cache

from tatagen.experiment.caches import compilations as compilation_cache
from tatagen.experiment.caches.compilations import cache_compilations, describe_processor

# JAX reports a failure of its cache as a warning.
pytestmark = pytest.mark.filterwarnings("error:.*compilation cache")

DEFAULTS = {
    "jax_compilation_cache_dir": None,
    "jax_enable_compilation_cache": True,
    "jax_compilation_cache_max_size": -1,
    "jax_persistent_cache_min_compile_time_secs": 1.0,
}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    """JAX as a new process has it, and an empty cache folder."""
    before = {name: jax.config.values[name] for name in DEFAULTS}
    monkeypatch.setenv("TATAGEN_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(compilation_cache, "_is_wanted", False)
    configure(**DEFAULTS)
    yield tmp_path / "cache"
    configure(**before)


def configure(**settings):
    for name, value in settings.items():
        jax.config.update(name, value)
    jax_cache.reset_cache()


def start_again(**settings):
    configure(**DEFAULTS | settings)
    cache_compilations()


def is_hit():
    """Compiles and checks one program, which JAX has not kept in memory."""
    events = []

    def listen(event, **_):
        events.append(event)

    jax_cache.reset_cache()
    jax.monitoring.register_event_listener(listen)
    try:
        assert jax.jit(lambda x: x * 3 + 1)(np.arange(3)).tolist() == [1, 4, 7]
    finally:
        jax.monitoring.unregister_event_listener(listen)
    return "/jax/compilation_cache/cache_hits" in events


def test_a_program_is_compiled_once_in_silence(cache, capfd):
    cache_compilations()
    assert [is_hit(), is_hit()] == [False, True]
    assert capfd.readouterr() == ("", "")


def test_a_damaged_program_is_compiled_again_and_not_run(cache):
    cache_compilations()
    is_hit()
    (entry,) = cache.glob("executables-*/*/*")
    entry.write_bytes(entry.read_bytes()[:200])
    with pytest.warns(UserWarning, match="compilation cache"):
        assert not is_hit()


def test_nothing_is_cached_unless_that_was_asked_for(cache):
    compilation_cache.start_if_wanted()
    assert ([is_hit(), is_hit()], cache.exists()) == ([False, False], False)


def test_the_folder_is_brought_within_its_limit_at_the_start(cache, monkeypatch):
    cache_compilations()
    is_hit()
    monkeypatch.setattr(compilation_cache, "_MAX_BYTES", 10)
    start_again()
    assert not is_hit()


def test_a_limit_that_is_set_later_meets_no_entry_from_before(cache):
    cache_compilations()
    is_hit()
    start_again(jax_compilation_cache_max_size=10**8)
    assert [is_hit(), is_hit()] == [False, True]


def test_a_cache_folder_that_cannot_be_made_stops_nothing(cache):
    cache.touch()
    cache_compilations()
    assert [is_hit(), is_hit()] == [False, False]


def test_another_processor_has_its_own_entries(cache, monkeypatch):
    cache_compilations()
    assert not is_hit()
    with monkeypatch.context() as patch:
        patch.setattr(compilation_cache, "describe_processor", lambda: "another")
        start_again()
        assert not is_hit()
    start_again()
    assert is_hit()


def test_processors_differ_by_features_and_cores_but_not_by_speed(tmp_path, monkeypatch):
    def described(text):
        (tmp_path / "cpuinfo").write_text(text)
        return describe_processor(tmp_path / "cpuinfo")

    first = described("cpu MHz\t: 2000\nflags\t\t: sse2 avx2\n")
    assert first == described("cpu MHz\t: 3100\nflags\t\t: sse2 avx2\n")
    assert first != described("cpu MHz\t: 2000\nflags\t\t: sse2 avx2 avx512f\n")
    assert described("Features\t: asimd\n") != described("Features\t: asimd sve\n")
    monkeypatch.setattr(os, "sched_getaffinity", lambda _: range(999), raising=False)
    assert first != described("cpu MHz\t: 2000\nflags\t\t: sse2 avx2\n")
    monkeypatch.setattr("platform.node", lambda: "this-host")
    assert "this-host" in describe_processor(tmp_path / "absent")


@pytest.mark.parametrize(
    "settings",
    [
        {"jax_enable_compilation_cache": False},
        {"jax_persistent_cache_min_compile_time_secs": 500.0},
    ],
)
def test_the_callers_own_settings_win(cache, settings):
    configure(**settings)
    cache_compilations()
    assert [is_hit(), is_hit()] == [False, False]


@pytest.mark.parametrize("is_named_first", [True, False])
def test_the_callers_own_folder_is_left_to_jax(cache, tmp_path, is_named_first):
    if not is_named_first:
        cache_compilations()
    configure(jax_compilation_cache_dir=str(tmp_path / "own"), jax_persistent_cache_min_compile_time_secs=0.0)
    cache_compilations()
    assert ([is_hit(), is_hit()], list(cache.glob("*/*/*"))) == ([False, True], [])
    assert len(list(tmp_path.glob("own/jit_*"))) == 1


def test_commands_set_the_cache_up_except_the_one_that_compiles_for_absent_devices(cache, cli):
    assert cli("tpu", "fit", "no-such-slice")[0] == 2
    assert [is_hit(), is_hit()] == [False, False]
    assert cli("linearize", cache / "no-such-file.json")[0] == 2
    assert [is_hit(), is_hit()] == [False, True]
