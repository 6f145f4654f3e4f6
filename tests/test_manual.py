"""The manual's links lead somewhere, and its quick commands run as printed."""

import os
import re
import shlex
import shutil
import subprocess
import sys

import pytest

from support import ROOT, SAMPLE

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
# The commands that need no model, and no file but those that are shipped.
QUICK = re.compile(
    r"^(?:tatagen (?:describe examples/|check examples/|wind train sample|study .*--dry-run)"
    r"|echo .*\| tatagen).*$",
    re.MULTILINE,
)


def text_of(page):
    return page.read_text(encoding="utf-8")


def anchors(page):
    headings = re.findall(r"^#+ (.*)$", text_of(page), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_has_its_page_and_heading():
    broken = []
    for page in PAGES:
        for name, anchor in re.findall(r"\]\((?!http)([^)#\s]*)#?([^)\s]*)\)", text_of(page)):
            target = page.parent / name if name else page
            if not target.exists() or (anchor and anchor not in anchors(target)):
                broken.append(f"{page.name}: {name}#{anchor}")
    assert not broken


def test_the_readme_lists_every_page():
    names = [page.relative_to(ROOT) for page in PAGES[1:]]
    assert [name for name in names if f"({name})" not in text_of(PAGES[0])] == []


def test_the_readme_shows_what_its_first_commands_print(cli, monkeypatch):
    monkeypatch.chdir(ROOT)
    shown = re.findall(r"^\$ (\w+) (.*)\n((?:(?![$`]).*\n)*)", text_of(PAGES[0]), re.MULTILINE)
    assert [program for program, *_ in shown] == ["head", "tatagen", "tatagen"]
    assert text_of(ROOT / "examples/wells.csv").startswith(shown[0][2])
    for _, arguments, printed in shown[1:]:
        assert cli(*shlex.split(arguments))[1].split() == printed.split()


@pytest.mark.parametrize(
    "name",
    ["docs/check.md", "docs/documents.md", "docs/tables.md", "docs/wind.md", "docs/study.md"],
)
def test_the_quick_commands_run(name, tmp_path):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    shutil.copytree(SAMPLE, tmp_path / "data" / "tata")
    commands = QUICK.findall(text_of(ROOT / name))
    script = "\n".join(['tatagen() { "$PYTHON" -m tatagen "$@"; }', *commands])
    environment = {**os.environ, "PYTHON": sys.executable}
    done = subprocess.run(
        ["bash", "-ec", script], cwd=tmp_path, env=environment, capture_output=True, text=True
    )
    assert commands and done.returncode == 0, done.stderr
    assert done.stdout or any(tmp_path.glob("*.html"))
