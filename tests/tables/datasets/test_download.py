import http.server
import threading
import types

import pytest

from tatagen.errors import InputError, TatagenError
from tatagen.tables.datasets import download
from tatagen.workflows import download_data

FILES = {"train.json": b"hello\n", "dev.json": b"test content\n"}
# From `git hash-object`.
BLOB_IDS = {
    "train.json": "ce013625030ba8dba906f756967f9e9ca394464a",
    "dev.json": "d670460b4b4aece5915caf5c68d12f560a9fe3e4",
}


class Handler(http.server.BaseHTTPRequestHandler):
    """Serves FILES, after giving each fault that is queued for a file once."""

    def do_GET(self):
        name = self.path.removeprefix("/tata/")
        self.server.requests.append(name)
        queued = self.server.faults.get(name)
        fault = queued.pop(0) if queued else None
        if fault == "hang up":
            return
        body = b"<html>Sign in</html>" if fault == "other content" else FILES[name]
        self.send_response(fault if isinstance(fault, int) else 200)
        if fault == 429:
            self.send_header("Retry-After", "7")
        if fault != "no length":
            self.send_header("Content-Length", str(10**9 if fault == "huge" else len(body)))
        self.end_headers()
        self.wfile.write(body[:3] if fault == "cut short" else body)

    def log_message(self, *arguments):
        pass


@pytest.fixture(autouse=True)
def server(monkeypatch):
    """A loopback server, which also stands in for the default address."""
    with http.server.HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.requests, server.faults, server.waits = [], {}, []
        server.url = f"http://127.0.0.1:{server.server_port}/tata"
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.setattr(download, "BASE_URL", server.url)
        monkeypatch.setattr(download, "BLOB_IDS", BLOB_IDS)
        monkeypatch.setattr("tenacity.nap.time", types.SimpleNamespace(sleep=server.waits.append))
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


def test_the_command_fetches_from_a_mirror_and_prints_the_folder(server, tmp_path, cli, monkeypatch):
    monkeypatch.setattr(download, "BASE_URL", f"{server.url}/not-the-mirror")
    status, out, err = cli("data", "download", tmp_path / "new", "--base-url", f"{server.url}/")
    assert (status, out) == (0, f"{tmp_path / 'new'}\n")
    assert "13/13" in err
    assert contents(tmp_path / "new") == FILES


def test_the_folder_defaults_to_tatagen_data(tmp_path, monkeypatch):
    monkeypatch.setenv("TATAGEN_DATA", str(tmp_path))
    assert contents(download_data()) == FILES == contents(tmp_path)


@pytest.mark.parametrize(
    ("faults", "waits"),
    [([503, "hang up", "cut short"], [1, 2, 4]), ([429], [7]), (["other content"], [1]), (["no length"], [])],
)
def test_passing_faults_are_retried_with_back_off(server, tmp_path, faults, waits):
    server.faults["dev.json"] = list(faults)
    assert contents(download_data(tmp_path)) == FILES
    assert server.waits == waits


@pytest.mark.parametrize(
    ("faults", "message"),
    [([404], "404"), (["huge"], "far larger"), (["other content"] * 4, "checksum"), ([500] * 4, "500")],
)
def test_a_failure_leaves_only_whole_files_and_the_next_run_fetches_the_rest(
    server, tmp_path, faults, message
):
    server.faults["dev.json"] = list(faults)
    with pytest.raises(TatagenError, match=rf"dev\.json: .*{message}"):
        download_data(tmp_path)
    assert contents(tmp_path) == {"train.json": FILES["train.json"]}
    assert contents(download_data(tmp_path)) == FILES
    assert server.requests == ["train.json"] + ["dev.json"] * (len(faults) + 1)


def test_a_users_own_file_is_replaced_only_by_force_and_only_by_a_good_copy(server, tmp_path, cli):
    (tmp_path / "dev.json").write_bytes(b"mine")
    status, _, err = cli("data", "download", tmp_path)
    assert (status, server.requests) == (2, [])
    assert "dev.json" in err and "--force" in err

    server.faults["dev.json"] = [404]
    assert cli("data", "download", tmp_path, "--force")[0] == 1
    assert (tmp_path / "dev.json").read_bytes() == b"mine"

    assert cli("data", "download", tmp_path, "--force")[0] == 0
    assert contents(tmp_path) == FILES


def test_a_users_own_file_is_seen_under_a_home_that_no_shell_expanded(server, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    (tmp_path / "dev.json").write_bytes(b"mine")
    with pytest.raises(InputError, match="--force"):
        download_data("~")
    assert contents(tmp_path) == {"dev.json": b"mine"}


def test_a_bad_folder_or_address_is_refused_before_any_request(server, tmp_path):
    (tmp_path / "file").touch()
    with pytest.raises(InputError, match="not a writable folder"):
        download_data(tmp_path / "file")
    with pytest.raises(InputError, match="not a web address"):
        download_data(tmp_path, base_url=server.url.removeprefix("http://"))
    assert server.requests == []
