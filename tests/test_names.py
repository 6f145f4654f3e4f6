import ast
import collections
from pathlib import Path

ROOT = Path(__file__).parent.parent
# The released manual shows both `tatagen.grammar.Span` and `tatagen.report.page.Span`.
RELEASED_TWICE = {"Span": 2}


def test_no_two_public_classes_share_a_name():
    files = [path for folder in ("src", "tasks", "preprocess") for path in (ROOT / folder).rglob("*.py")]
    nodes = (node for path in files for node in ast.parse(path.read_text(encoding="utf-8")).body)
    names = collections.Counter(node.name for node in nodes if isinstance(node, ast.ClassDef))
    shared = {name: count for name, count in names.items() if count > 1 and not name.startswith("_")}
    assert len(names) > 100
    assert shared == RELEASED_TWICE
