import gc
import importlib.util
import logging
import os
import shutil
import sys
from pathlib import Path

import pytest

from tatagen.experiment.caches.compilations import FOLDER_NAME, cache_compilations

# Set before any test imports JAX or TensorFlow, which otherwise look for a cloud metadata server.
os.environ.update(NO_GCE_CHECK="true", TPU_SKIP_MDS_QUERY="1", JAX_PLATFORMS="cpu", TF_CPP_MIN_LOG_LEVEL="3")
# PyTorch's idle threads would spin on the core that the other worker needs.
os.environ.setdefault("OMP_WAIT_POLICY", "PASSIVE")
for name in (
    *("TATAGEN_DATA", "TATAGEN_VOCAB", "TATAGEN_SPLIT_CACHE"),
    *("JAX_COMPILATION_CACHE_DIR", "JAX_COMPILATION_CACHE_MAX_SIZE", "JAX_ENABLE_COMPILATION_CACHE"),
):
    os.environ.pop(name, None)


def pytest_configure(config):
    config.addinivalue_line(
        "markers", "optimised: compiles with all of XLA's optimisations, as a command does"
    )


def pytest_collection_modifyitems(items):
    # The folders that train and start commands go first, so that no worker ends long after the other.
    slow = ("test_wheel.py", "training", "study", "cloud", "cli", "tasks", "metrics", "model", "inference")
    places = {name: index for index, name in enumerate(slow)}
    items.sort(key=lambda item: places.get(item.path.relative_to(Path(__file__).parent).parts[0], len(slow)))
    # tests/t5x is on the path too, as a package with no code.
    if getattr(importlib.util.find_spec("t5x"), "origin", None) is None:
        for item in items:
            if item.get_closest_marker("t5x"):
                item.add_marker(pytest.mark.skip(reason="T5X is not installed: see docs/t5x.md"))


def pytest_collection_finish():
    # The libraries just imported hold millions of objects, which every full collection would go through.
    gc.freeze()


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    """A tiny model takes far longer to compile than to run, and half of that is spent polishing machine code.

    The program that XLA makes is the same either way. Real models get the code that users get.
    """
    is_quick = not any(map(item.get_closest_marker, ("hub", "t5x", "optimised")))
    os.environ["JAX_DISABLE_MOST_OPTIMIZATIONS"] = str(int(is_quick))
    if jax := sys.modules.get("jax"):
        jax.config.update("jax_disable_most_optimizations", is_quick)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    """Each worker has a new cache folder. What they and their commands compile is shared, for this run."""
    os.environ["TATAGEN_CACHE"] = str(tmp_path_factory.mktemp("cache"))
    own = tmp_path_factory.getbasetemp()
    shared = (own.parent if "PYTEST_XDIST_WORKER" in os.environ else own) / FOLDER_NAME
    shared.mkdir(mode=0o700, exist_ok=True)
    Path(os.environ["TATAGEN_CACHE"], f"{FOLDER_NAME}-{os.getuid()}").symlink_to(shared)
    cache_compilations()


@pytest.fixture(scope="session", autouse=True)
def loopback_bucket():
    """Every gs:// path that a test names goes to a stand-in, and none to Google."""
    from bucket_support import serve_bucket

    with serve_bucket():
        yield


@pytest.fixture(autouse=True)
def capturable_log():
    """Undoes what the command line does to the logger, so that `caplog` sees every record."""
    logger = logging.getLogger("tatagen")
    logger.handlers, logger.propagate = [], True
    logger.setLevel(logging.INFO)


@pytest.fixture(scope="session")
def real_data():
    """The folder that holds tata/ and blueprints/."""
    folder = os.environ.get("TATAGEN_TEST_DATA")
    if not folder:
        pytest.skip("TATAGEN_TEST_DATA does not name a folder of real data")
    return Path(folder)


@pytest.fixture
def cli(capsys):
    """Runs a command in this process and gives its exit status, standard output and standard error."""
    from tatagen.cli.main import main

    def run(*arguments):
        status = main([str(argument) for argument in arguments])
        return (status, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def vocabulary_file(tmp_path_factory):
    from support import write_vocabulary

    return write_vocabulary(tmp_path_factory.mktemp("vocabulary") / "spiece.model")


@pytest.fixture(scope="session")
def tiny_model(vocabulary_file):
    from tatagen.model.pretrained import Model
    from tatagen.model.vocabulary import load_vocabulary

    from support import TINY, noisy_params

    params = noisy_params(TINY)
    # A likelier end token makes outputs end at many different lengths.
    params["decoder"]["logits_dense"]["kernel"][:, 1] *= 3
    return Model(name="tiny", architecture=TINY, vocabulary=load_vocabulary(vocabulary_file), params=params)


@pytest.fixture(scope="session")
def tiny_folder(tiny_model, tmp_path_factory):
    """The tiny model as a Hugging Face folder."""
    from tatagen.model.huggingface import export_model

    folder = tmp_path_factory.mktemp("models") / "tiny"
    export_model(tiny_model, folder)
    return folder


@pytest.fixture(scope="session")
def planning_model(tiny_model, tmp_path_factory):
    """The tiny model, with a vocabulary that has the punctuation of blueprints."""
    import dataclasses

    from tatagen.model.vocabulary import load_vocabulary

    from support import write_vocabulary

    path = tmp_path_factory.mktemp("vocabulary") / "spiece.model"
    vocabulary = load_vocabulary(write_vocabulary(path, user_defined_symbols=list(":;=-?")))
    return dataclasses.replace(tiny_model, vocabulary=vocabulary)


@pytest.fixture
def service(tmp_path, monkeypatch):
    """A stand-in for a large model's service, with no key and a cache of its own."""
    from llm_support import serve

    monkeypatch.setattr("tatagen.llm.service.local_cache_folder", lambda: tmp_path / "cache")
    for name in ("TATAGEN_LLM_KEY", "OPENAI_API_KEY", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    with serve() as started:
        yield started


@pytest.fixture(scope="session")
def browser():
    from selenium import webdriver

    names = ("chromium", "chromium-browser", "google-chrome")
    binary, driver = next(filter(None, map(shutil.which, names)), None), shutil.which("chromedriver")
    if not binary or not driver:
        (pytest.fail if os.environ.get("TATAGEN_TEST_NEEDS_BROWSER") else pytest.skip)(
            "Chromium and chromedriver are not on the PATH"
        )
    options = webdriver.ChromeOptions()
    options.binary_location = binary
    flags = ["--headless", "--disable-dev-shm-usage", "--window-size=1000,800"]
    flags += ["--disable-component-update", "--host-resolver-rules=MAP * ~NOTFOUND"]
    # Chromium's sandbox does not start for root, which is who containers run as.
    for flag in [*flags, "--no-sandbox"] if os.geteuid() == 0 else flags:
        options.add_argument(flag)
    # Given the driver's path, Selenium downloads nothing.
    with webdriver.Chrome(options, webdriver.ChromeService(driver)) as started:
        yield started
