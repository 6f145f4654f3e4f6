"""Finds the file that makes a folder of weights a StATA scorer."""

import dataclasses

from tatagen.errors import InputError
from tatagen.files import PathLike
from tatagen.metrics.stata.card import CARD_FILE, Card, parse_card
from tatagen.model.t5x_folder import read_record
from tatagen.storage.bucket import Place, place

RELEASED_STATA = "adenhaus/mt5-large-stata"


def find_card(source: PathLike) -> Place | None:
    """In a folder or, for a checkpoint, in the run that it belongs to."""
    return next((folder / CARD_FILE for folder in _folders(source) if (folder / CARD_FILE).is_file()), None)


def read_card(source: PathLike) -> Card | None:
    """None for weights from elsewhere. A run that has no card, or an export of text, is refused."""
    if path := find_card(source):
        return parse_card(path.read_bytes(), str(path))
    folders = _folders(source)
    record = read_record(source) if folders else None
    task = record.macros.get("MIXTURE_OR_TASK_NAME") if record else None
    if (task and "stata_" not in task) or any((folder / "config.gin").is_file() for folder in folders):
        raise InputError(
            f"{source} has no {CARD_FILE}, so it is not a StATA model. See `tatagen stata train`."
        )
    return None


def inherit_tables(card: Card, initial: PathLike | None) -> Card:
    """Adds the tables that the initial weights have seen, if they are a scorer's."""
    if initial is None:
        return card
    path = find_card(initial)
    if not path:
        return dataclasses.replace(card, seen_tables=None) if initial == RELEASED_STATA else card
    before = parse_card(path.read_bytes(), str(path)).seen_tables
    seen = None if before is None else tuple(sorted({*before, *(card.seen_tables or ())}))
    return dataclasses.replace(card, seen_tables=seen)


def _folders(source: PathLike) -> list[Place]:
    path = place(source).resolve()
    if not path.is_dir():
        return []
    if not path.name.startswith("checkpoint_"):
        return [path]
    return [path, path.parents[1] if path.parent.name == "checkpoints" else path.parent]
