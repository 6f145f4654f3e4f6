"""A table as one line of text: TaTA's `linearized_input`, byte for byte."""

from tatagen.tables.layout import items
from tatagen.tables.table import Table

_WITHOUT_NEWLINES = str.maketrans("", "", "\r\n")


def linearize(table: Table) -> str:
    """The text that a model reads: `title | unit | (column, row, value) (column, row, value) ...`."""
    return " ".join(linearize_parts(table))


def linearize_parts(table: Table) -> list[str]:
    """`linearize` in pieces that spaces join: the title and unit if there are any, then one for each cell."""
    head = "".join(f"{text} | " for text in (table.title, table.unit) if text)
    parts = [f"({', '.join((*item.labels, str(item.value)))})" for item in items(table)]
    if head:
        # The head's last space is the one that joins it to the body, and stays even if there is no body.
        parts.insert(0, head.removesuffix(" ") if parts else head)
    return [part.translate(_WITHOUT_NEWLINES) for part in parts]
