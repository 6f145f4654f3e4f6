import os
import platform
import sys

import pytest

from tatagen.cli import program


@pytest.mark.parametrize(
    ("command", "before", "after"),
    [
        ("train", "", "glibc.malloc.hugetlb=1"),
        ("infer", "glibc.malloc.check=0", "glibc.malloc.check=0:glibc.malloc.hugetlb=1"),
        ("train", "glibc.malloc.hugetlb=0", None),
        ("describe", "", None),
    ],
)
def test_a_command_that_runs_a_model_starts_again_once_with_large_pages(command, before, after, monkeypatch):
    started = []
    monkeypatch.setenv("GLIBC_TUNABLES", before)
    monkeypatch.setattr(sys, "argv", ["tatagen", command, "a b"])
    monkeypatch.setattr(sys, "orig_argv", ["python", "-m", "tatagen", command, "a b"])
    monkeypatch.setattr(platform, "libc_ver", lambda: ("glibc", "2.36"))
    monkeypatch.setattr(
        os, "execve", lambda _, words, env: started.append((words[1:], env["GLIBC_TUNABLES"]))
    )
    monkeypatch.setattr(program, "main", lambda: 0)
    program.run()
    assert started == ([(["-m", "tatagen", command, "a b"], after)] if after else [])
