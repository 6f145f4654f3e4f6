"""Fills the templates of self-contained pages, which load nothing and escape what they show."""

import base64
import functools
import hashlib
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from tatagen.documents.results import name_of
from tatagen.language.languages import file_language
from tatagen.report.direction import direction_of
from tatagen.report.runs import ShownTable

_PACKAGE = Path(__file__).parents[1]


def render(
    template: str, *, styles: Sequence[str], script: str, has_images: bool = False, **context: Any
) -> str:
    """A page with its style sheets and its script inside it. Each is named by its path in the package."""
    style, code = ("".join((_PACKAGE / x).read_text("utf-8") for x in names) for names in (styles, [script]))
    policy = f"default-src 'none'; style-src {_hash(style)}; script-src {_hash(code)}"
    policy += "; img-src data:" * has_images
    return _environment().get_template(template).render(**context, style=style, script=code, policy=policy)


def table_context(table: ShownTable) -> dict[str, Any]:
    """What the macros of table.html take."""
    example, view = table.example, table.view
    return {
        "name": table.name,
        "id": example.id,
        "source": name_of(example),
        "title": table.title,
        "unit": example.table.unit,
        "language": file_language(example.language) or "",
        "head": view.rows[: view.header_rows],
        "body": view.rows[view.header_rows :],
        "ids": table.ids,
        "notices": example.notices,
    }


@functools.cache
def _environment() -> Any:
    # Commands import this module whichever format they print, and Jinja2 takes a while to load.
    import jinja2

    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(_PACKAGE),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
    environment.globals["direction_of"] = direction_of
    return environment


def _hash(content: str) -> str:
    return f"'sha256-{base64.b64encode(hashlib.sha256(content.encode()).digest()).decode()}'"
