"""Transformers' own server, on a loopback port, with a small real model."""

import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tatagen import workflows
from tatagen.tables import read_examples

from support import ROOT

MODEL, WELLS = "HuggingFaceTB/SmolLM2-135M-Instruct", ROOT / "examples" / "wells.csv"
pytestmark = pytest.mark.hub


@pytest.fixture(scope="module")
def url():
    with socket.socket() as spare:
        spare.bind(("127.0.0.1", 0))
        port = spare.getsockname()[1]
    flags = ["--host", "127.0.0.1", "--port", str(port), "--device", "cpu", "--dtype", "float32"]
    with subprocess.Popen([Path(sys.executable).with_name("transformers"), "serve", MODEL, *flags]) as server:
        try:
            deadline = time.monotonic() + 300
            while not is_listening(port):
                assert server.poll() is None and time.monotonic() < deadline
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def is_listening(port):
    with socket.socket() as probe:
        return probe.connect_ex(("127.0.0.1", port)) == 0


def test_a_whole_reply_is_text_and_a_cut_one_is_not(url):
    tables = read_examples([["Town", "Wells"], ["Kito", 12], ["Lumo", 7]])
    (whole,), (cut,) = (
        workflows.infer_with_llm(workflows.LargeModel(MODEL, url, {"max_tokens": most}), tables=tables)
        for most in (200, 2)
    )
    assert whole.stop == "eos" and "Kito" in whole.text
    assert (cut.stop, cut.text) == ("length", "")


def test_whatever_it_writes_what_is_printed_is_supported(url, caplog):
    llm = workflows.LargeModel(MODEL, url, {"max_tokens": 40})
    (found,) = workflows.describe(WELLS, cells=["D3"], llm=llm)
    assert workflows.check_texts([found.text], [WELLS])[0].verdict == "supported"
    assert f"Replies from {MODEL}" in caplog.text
