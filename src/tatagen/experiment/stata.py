"""Loads and calibrates StATA scorers. A card beside the weights is what makes them one."""

import dataclasses
import logging
from collections.abc import Sequence

from tatagen.errors import InputError
from tatagen.experiment.models import load_model
from tatagen.files import PathLike, required_data_folder
from tatagen.metrics.stata.calibration import fit_calibration
from tatagen.metrics.stata.card import CARD_FILE, Card, parse_card
from tatagen.metrics.stata.scorer import Stata, StataScore
from tatagen.metrics.stata.splits import annotations_checksum, divide
from tatagen.model.t5x.folder import read_record
from tatagen.storage.bucket import Place, place, write_anywhere
from tatagen.tables.datasets.annotations import Annotation, read_annotated_folder

_log = logging.getLogger(__name__)
RELEASED_STATA = "adenhaus/mt5-large-stata"


def load_stata(name: PathLike | None = None, *, allow_seen: bool = False) -> Stata:
    """A scorer from a run, one of its checkpoints, a model folder or a hub name: by default, the paper's.

    With `allow_seen`, commands and metrics let it score the tables that it was trained on, and mark them.
    """
    source = name or RELEASED_STATA
    card = read_card(source)
    if card is None and source != RELEASED_STATA:
        _log.warning("%s has no %s, so it is taken for a StATA model like the paper's.", source, CARD_FILE)
    return Stata(load_model(source), card or Card(), allow_seen=allow_seen)


def calibrate_stata(model: PathLike, *, data: PathLike | None = None) -> Place:
    """Fits a scorer's probability on its validation rows, and returns the file that now holds it.

    `train` ends with this. A model trained under T5X needs it once. `data` is `TATAGEN_DATA` by default.
    """
    path, card = find_card(model), read_card(model)
    if path is None or card is None:
        raise InputError(
            f"{model} has no {CARD_FILE}. Give the folder of a StATA model that tatagen trained."
        )
    rows = annotations_of(card, "validation", data)
    scorer = Stata(load_model(model), dataclasses.replace(card, calibration=None))
    logits = [result.logit for result in score_annotations(scorer, rows)]
    calibration = fit_calibration(logits, [row.label for row in rows], scorer.weights_sha256)
    write_anywhere(path, dataclasses.replace(card, calibration=calibration).to_text().encode())
    _log.info("Calibrated on %d validation rows.", len(rows))
    return path


def annotations_of(card: Card, split: str, data: PathLike | None) -> list[Annotation]:
    """The annotations of one split, divided as they were when the scorer was trained."""
    if card.selection is None:
        raise InputError(
            "This model does not record how its annotations were divided. Use `tatagen meta-eval`."
        )
    folder = required_data_folder(data)
    annotations = read_annotated_folder(folder).annotations
    if card.annotations_sha256 not in (None, annotations_checksum(annotations)):
        raise InputError(
            f"{folder} does not hold the annotations that this model was trained on, so its splits differ. "
            "Give that folder, or use `tatagen meta-eval`, which leaves out the tables that it has seen."
        )
    rows = divide(annotations, card.selection, card.variant)[split]
    if not rows:
        raise InputError(f"{folder} has no annotations for this model's {split} split. Check the folder.")
    return rows


def score_annotations(scorer: Stata, rows: Sequence[Annotation]) -> list[StataScore]:
    """The scorer's result for each annotated text, in order."""
    return scorer.score([row.text for row in rows], [row.example for row in rows])


def find_card(source: PathLike) -> Place | None:
    """The path of the card in a folder or, for a checkpoint, in the run that it belongs to."""
    return next((folder / CARD_FILE for folder in _folders(source) if (folder / CARD_FILE).is_file()), None)


def read_card(source: PathLike) -> Card | None:
    """The card of a scorer, or None for weights from elsewhere. A model that writes text is refused."""
    if path := find_card(source):
        return parse_card(path.read_bytes(), str(path))
    folders = _folders(source)
    record = read_record(source) if folders else None
    task = record.macros.get("MIXTURE_OR_TASK_NAME") if record else None
    if (task and "stata_" not in task) or any((folder / "config.gin").is_file() for folder in folders):
        raise InputError(
            f"{source} has no {CARD_FILE}, so it is not a StATA model. See `tatagen train-stata`."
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
