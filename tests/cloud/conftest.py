"""The real gcloud, with a configuration of its own, against a TPU API on loopback."""

import http.server
import os
import shlex
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from pathlib import Path

import pytest
from cloud.stand_ins import TOOLS, write_tools
from cloud.tpu_api import ZONE, Cloud, Handler

from tatagen.cli import tpu
from tatagen.cli.gin_flags import GinParser

WARM_GCLOUD = Path(__file__).with_name("warm_gcloud.py")


@pytest.fixture(scope="session")
def shell_tools():
    if missing := [name for name in TOOLS if not shutil.which(name)]:
        pytest.skip(f"needs {', '.join(missing)}")


@pytest.fixture(scope="session")
def real_gcloud(shell_tools):
    if not os.environ.get("TATAGEN_TEST_GCLOUD"):
        pytest.skip(
            "TATAGEN_TEST_GCLOUD does not name conda-forge's gcloud, which `make test` gets with micromamba"
        )
    return Path(os.environ["TATAGEN_TEST_GCLOUD"])


@pytest.fixture(scope="session")
def api_server():
    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture(scope="session")
def gcloud_settings(api_server, tmp_path_factory):
    home, address = tmp_path_factory.mktemp("gcloud-home"), f"127.0.0.1:{api_server.server_port}"
    (home / "token").write_text("not-a-token")
    properties = {
        "CONFIG": home / "config",
        "CORE_PROJECT": "project",
        "AUTH_ACCESS_TOKEN_FILE": home / "token",
        "CORE_CHECK_GCE_METADATA": "false",
        "METRICS_ENVIRONMENT": "test",  # Without this, the User-Agent's code asks the metadata server anyway.
        "CORE_DISABLE_USAGE_REPORTING": "true",
        "COMPONENT_MANAGER_DISABLE_UPDATE_CHECK": "true",
        "SURVEY_DISABLE_PROMPTS": "true",
        "CORE_DISABLE_FILE_LOGGING": "true",
        "API_ENDPOINT_OVERRIDES_TPU": f"http://{address}/",
        "API_ENDPOINT_OVERRIDES_COMPUTE": f"http://{address}/compute/v1/",
        "API_ENDPOINT_OVERRIDES_STORAGE": f"http://{address}/storage/v1/",
    }
    return {
        **{f"CLOUDSDK_{name}": str(value) for name, value in properties.items()},
        **dict.fromkeys(("GCE_METADATA_ROOT", "GCE_METADATA_HOST", "GCE_METADATA_IP"), address),
        **dict.fromkeys(("http_proxy", "https_proxy"), f"http://{address}"),
        **{"no_proxy": "127.0.0.1", "HOME": str(home), "USER": "user", "LOGNAME": "user"},
    }


@pytest.fixture(scope="session")
def warm_gcloud(real_gcloud, gcloud_settings, api_server, tmp_path_factory):
    """A command that runs gcloud's code in a tenth of the time."""
    api_server.cloud = Cloud(tmp_path_factory.mktemp("start-up"))
    with tempfile.TemporaryDirectory() as folder:  # A socket's path must be short.
        address, library = f"{folder}/socket", real_gcloud.resolve().parents[1] / "lib"
        command = [real_gcloud.with_name("python"), "-S", WARM_GCLOUD, address, "--serve", library]
        environment = {**gcloud_settings, "PATH": folder}
        with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True) as server:
            try:
                assert (server.stdout.readline(), api_server.cloud.strays) == ("ready\n", [])
                yield shlex.join([sys.executable, "-IS", str(WARM_GCLOUD), address])
            finally:
                server.kill()


@pytest.fixture
def machine(shell_tools, tmp_path, monkeypatch):
    """The stand-ins, with no gcloud."""
    monkeypatch.setenv("PATH", str(write_tools(tmp_path / "bin")))
    monkeypatch.setenv("CLOUD", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    return Cloud(tmp_path)


@pytest.fixture
def cloud(real_gcloud, warm_gcloud, gcloud_settings, api_server, machine, monkeypatch):
    """With TATAGEN_TEST_GCLOUD_COLD=1, each call starts gcloud afresh, as a user's would."""
    for name in [name for name in os.environ if name.startswith("CLOUDSDK_") or name.endswith("_PROXY")]:
        monkeypatch.delenv(name)
    for name, value in gcloud_settings.items():
        monkeypatch.setenv(name, value)
    program = shlex.quote(str(real_gcloud)) if os.environ.get("TATAGEN_TEST_GCLOUD_COLD") else warm_gcloud
    machine.add_tool("gcloud", f'exec {program} "$@"')
    api_server.cloud = machine
    yield machine
    machine.lose_workers()
    assert machine.strays == []


@pytest.fixture
def launch():
    """Runs `tatagen tpu launch`, without the handling that turns its errors into an exit status."""

    def run(*arguments, name="tpu", model_dir="gs://bucket/run"):
        parser = GinParser()
        tpu.add_arguments(parser)
        usual = (f"--zone={ZONE}", "--poll-seconds=0.01", "--wait-minutes=1", f"--gin.MODEL_DIR={model_dir}")
        tpu.run(parser.parse_args(["launch", name, *usual, *map(str, arguments)]))

    # A shell that starts the tests in the background, or under nohup, leaves some of these ignored.
    usual = {
        signal.SIGINT: signal.default_int_handler,
        signal.SIGTERM: signal.SIG_DFL,
        signal.SIGHUP: signal.SIG_DFL,
    }
    before = {number: signal.signal(number, handler) for number, handler in usual.items()}
    yield run
    for number, handler in before.items():
        signal.signal(number, signal.SIG_DFL if handler is None else handler)
