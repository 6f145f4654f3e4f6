"""Plain-text tables for a terminal."""

from collections.abc import Sequence


def format_columns(rows: Sequence[Sequence[object]], *, labels: int = 1) -> str:
    """Lines up rows, with the first `labels` columns to the left and the rest to the right."""
    cells = [[str(cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    return "\n".join(
        "  ".join(
            cell.ljust(widths[index]) if index < labels else cell.rjust(widths[index])
            for index, cell in enumerate(row)
        ).rstrip()
        for row in cells
    )
