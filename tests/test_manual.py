"""The manual's links lead somewhere, and its quick commands run as printed."""

import os
import re
import shutil
import subprocess
import sys

import pytest

from support import ROOT, SAMPLE

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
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
    assert [page.name for page in PAGES[1:] if f"(docs/{page.name})" not in text_of(PAGES[0])] == []


@pytest.mark.parametrize(
    "name",
    ["README.md", "docs/check.md", "docs/documents.md", "docs/tables.md", "docs/wind.md", "docs/study.md"],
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
