"""A hook for MkDocs, which ends api.md with every name that the public packages export."""

import importlib
import inspect
from typing import Any

PACKAGES = ("workflows", "tables", "metrics", "blueprints", "grammar", "grammar.table", "grammar.table.plans")
# Named here, since importing `tasks` would start TensorFlow.
OTHERS = {"tasks": ["tasks.registry.register"], "errors": ["errors.InputError", "errors.TatagenError"]}


def on_page_markdown(markdown: str, page: Any, **_: Any) -> str:
    if page.file.src_uri != "api.md":
        return markdown
    sections = {name: _homes(f"tatagen.{name}") for name in PACKAGES}
    sections |= {name: [f"tatagen.{home}" for home in homes] for name, homes in OTHERS.items()}
    lines = (
        line
        for name, homes in sections.items()
        for line in (f"## tatagen.{name}", *(f"::: {x}" for x in homes))
    )
    return "\n\n".join([markdown, *lines])


def _homes(package: str) -> list[str]:
    """Where each of its functions and classes is defined."""
    module = importlib.import_module(package)
    found = (inspect.unwrap(getattr(module, name)) for name in module.__all__)
    return [
        f"{one.__module__}.{one.__name__}" for one in found if inspect.isfunction(one) or inspect.isclass(one)
    ]
