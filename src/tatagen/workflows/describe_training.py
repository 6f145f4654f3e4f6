"""Trains the table grammar's choices on tables with references."""

import dataclasses
import os
from collections.abc import Sequence

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.grammar.table import Choices, languages
from tatagen.grammar.table.training import Coverage, train_choices
from tatagen.inputs_guard import sparing_inputs
from tatagen.tables import UNKNOWN_LANGUAGE, Example, read_examples

TATA_CREDIT = (
    "Learnt from the references that the transcribers and translators of TaTA wrote (Gehrmann et al., 2022, "
    "TaTA: A Multilingual Table-to-Text Dataset for African Languages; CC BY 4.0)."
)


@dataclasses.dataclass(frozen=True, kw_only=True)
class TrainedChoices:
    """The choices, and what each language's references gave."""

    choices: Choices
    coverage: dict[str, Coverage]


def train_describe(
    tables: PathLike | Sequence[PathLike | Example], out: PathLike, *, credit: str = TATA_CREDIT
) -> TrainedChoices:
    """Learns which facts references state and how they word them, and writes a file for `describe`.

    Args:
        tables: Files in TaTA's format, or their rows. A row whose id names no language is taken as English.
        out: The JSON file to write.
        credit: Whose work the references are, to be kept with the choices.

    Raises:
        InputError: A file cannot be used, or no reference states a fact of its table.
    """
    with sparing_inputs(out):
        rows = [
            dataclasses.replace(row, language="en") if row.language == UNKNOWN_LANGUAGE else row
            for entry in ([tables] if isinstance(tables, str | os.PathLike) else tables)
            for row in ([entry] if isinstance(entry, Example) else read_examples(entry))
            if row.references
        ]
    if unknown := sorted({row.language for row in rows} - set(languages())):
        raise InputError(f"There are no wordings for {', '.join(unknown)}. Leave those tables out.")
    choices, coverage = train_choices(rows, credit)
    if not choices.weights:
        raise InputError(
            "No reference states a value of its table, so there is nothing to learn. "
            "Give tables whose table_text quotes their numbers."
        )
    choices.save(out)
    return TrainedChoices(choices=choices, coverage=coverage)
