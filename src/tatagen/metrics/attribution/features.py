"""The named measurements of a text that the model weighs."""

from tatagen.metrics.attribution.fluency import repetition
from tatagen.tables import Example, Table, shares_value, unsupported_numbers

FEATURES = ("states_value", "unsupported_number", "repetition")


def states_value(text: str, table: Table) -> bool:
    """Whether a text states at least one cell's value."""
    return shares_value(text, table)


def measure(text: str, example: Example) -> dict[str, float]:
    values = (
        states_value(text, example.table),
        bool(unsupported_numbers(text, example.table)),
        repetition(text),
    )
    return dict(zip(FEATURES, map(float, values), strict=True))
