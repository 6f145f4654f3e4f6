import logging
import os
from pathlib import Path

import pytest

# Set before any test imports JAX or TensorFlow, which otherwise look for a cloud metadata server.
os.environ.update(NO_GCE_CHECK="true", TPU_SKIP_MDS_QUERY="1", JAX_PLATFORMS="cpu", TF_CPP_MIN_LOG_LEVEL="3")
for name in ("TATAGEN_DATA", "TATAGEN_VOCAB"):
    os.environ.pop(name, None)


@pytest.fixture(scope="session", autouse=True)
def private_cache(tmp_path_factory):
    os.environ["TATAGEN_CACHE"] = str(tmp_path_factory.mktemp("cache"))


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
