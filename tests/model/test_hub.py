"""Which weights are fetched and read. The real hub client runs against a stand-in on the loopback address."""

import hashlib
import http.server
import json
import shutil
import sys
import threading
import urllib.parse

import huggingface_hub
import pytest
import safetensors.numpy
import torch

from tatagen.errors import InputError
from tatagen.model.huggingface import import_model

from support import largest_difference, table_row, write_data

PYTORCH, SAFETENSORS = "pytorch_model.bin", "model.safetensors"


class Hub(http.server.BaseHTTPRequestHandler):
    """Serves `server.root`/<owner>/<model>/<revision>/<file>."""

    def do_GET(self):
        words = [urllib.parse.unquote(word) for word in self.path.partition("?")[0].split("/")[1:]]
        is_listing = words[0] == "api"
        owner, model, _, revision, *name = words[2:] if is_listing else words
        folder = self.server.root / owner / model / revision
        if is_listing:
            files = [{"type": "file", "path": one.name, "size": 1, "oid": "0"} for one in folder.iterdir()]
            body = json.dumps(files).encode()
        else:
            body = (folder / name[0]).read_bytes()
            self.server.fetched.update(name)
        self.send_response(200)
        self.send_header("X-Repo-Commit", hashlib.sha1(revision.encode()).hexdigest())
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command == "GET":
            self.wfile.write(body)

    def do_HEAD(self):
        self.do_GET()

    def log_message(self, *arguments):
        pass


@pytest.fixture
def hub(tmp_path, tiny_folder, monkeypatch):
    """It has `someone/both` and `someone/pickled`, of which the second has only PyTorch's file."""
    server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Hub)
    server.root, server.fetched = tmp_path / "hub", set()
    tensors = safetensors.numpy.load_file(tiny_folder / SAFETENSORS)
    state = {name: torch.tensor(value) for name, value in tensors.items()}
    for name in ("both", "pickled"):
        folder = shutil.copytree(tiny_folder, server.root / "someone" / name / "main")
        torch.save({**state, "encoder.embed_tokens.weight": state["shared.weight"]}, folder / PYTORCH)
    (folder / SAFETENSORS).unlink()

    address = f"http://127.0.0.1:{server.server_port}"
    template = address + "/{repo_id}/resolve/{revision}/{filename}"
    settings = {"ENDPOINT": address, "HUGGINGFACE_CO_URL_TEMPLATE": template, "HF_HUB_OFFLINE": False}
    settings |= {"HF_HUB_DISABLE_TELEMETRY": True, "HF_HUB_DISABLE_IMPLICIT_TOKEN": True}
    for name, value in {**settings, "HF_HUB_CACHE": str(tmp_path / "hub cache")}.items():
        monkeypatch.setattr(huggingface_hub.constants, name, value)
    monkeypatch.setattr(huggingface_hub, "list_repo_files", huggingface_hub.HfApi(address).list_repo_files)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def no_pytorch(hub, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch", None)


def test_weights_that_need_pytorch_are_refused_before_they_are_fetched(hub, no_pytorch):
    with pytest.raises(
        InputError, match=r"someone/pickled has its weights only in pytorch_model.*`torch` extra"
    ):
        import_model("someone/pickled")
    assert PYTORCH not in hub.fetched


def test_a_build_refuses_its_question_model_before_any_work(hub, no_pytorch, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("TATAGEN_CACHE", str(tmp_path / "cache"))
    data = write_data(tmp_path / "data", train=[table_row("A-en-1")])
    models = ["--gin.PROPOSITION_MODEL=someone/both", "--gin.QUESTION_MODEL=someone/pickled"]
    status, _, errors = cli("blueprints", "build", "--data", data, *models)
    assert (status, "someone/pickled has its weights only in" in errors) == (2, True), errors
    assert not hub.fetched & {PYTORCH, SAFETENSORS}


def test_with_pytorch_they_are_read(hub, tiny_model):
    assert largest_difference(import_model("someone/pickled").params, tiny_model.params) == 0


def test_safetensors_are_fetched_where_the_cached_file_cannot_be_read(hub, no_pytorch, tiny_model):
    huggingface_hub.hf_hub_download("someone/both", PYTORCH)
    assert largest_difference(import_model("someone/both").params, tiny_model.params) == 0
    shutil.rmtree(hub.root)  # The cache now holds both, and the hub is not asked again.
    assert largest_difference(import_model("someone/both").params, tiny_model.params) == 0


@pytest.mark.parametrize("change", [0, 1e-3])
def test_a_cached_conversion_is_used_only_if_it_has_the_same_values(hub, no_pytorch, tiny_model, change):
    tensors = safetensors.numpy.load_file(hub.root / "someone/both/main" / SAFETENSORS)
    tensors["lm_head.weight"][5, 5] += change
    (request := hub.root / "someone/pickled/refs/pr/1").mkdir(parents=True)
    safetensors.numpy.save_file(tensors, request / SAFETENSORS)
    # What Transformers leaves in the cache.
    huggingface_hub.hf_hub_download("someone/pickled", PYTORCH)
    huggingface_hub.hf_hub_download("someone/pickled", SAFETENSORS, revision="refs/pr/1")
    if change:
        with pytest.raises(InputError, match="`torch` extra"):
            import_model("someone/pickled")
    else:
        assert largest_difference(import_model("someone/pickled").params, tiny_model.params) == 0
