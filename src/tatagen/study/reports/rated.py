"""Takes the texts of a report's systems out for rating, and brings their ratings back into it."""

import logging
from collections.abc import Iterator, Sequence
from pathlib import Path

from tatagen.errors import InputError
from tatagen.rating.batch import KEY_FILE, read_batch
from tatagen.rating.design import TextsByTable
from tatagen.rating.ratings import Rating, read_ratings
from tatagen.rating.returns import gather_returns, returned_files
from tatagen.study.reports.sources import System, SystemGroup
from tatagen.tables import Example, Prediction
from tatagen.tables.datasets.annotations import Annotation
from tatagen.tables.datasets.judgements import ATTRIBUTABLE, INTERPRETABLE, UNREAD

_log = logging.getLogger(__name__)
RATINGS_FOLDER = "ratings"
"""In a study's folder."""


def texts_to_rate(groups: Sequence[SystemGroup], names: Sequence[str]) -> tuple[list[Example], TextsByTable]:
    """The tables, and each system's first seed on them. Dev tables serve only if there are no others."""
    wanted = {system_named(groups, name) for name in names}
    tested = [
        one for one in groups if any(not x.cell or x.cell.test_set != "validation" for x in one.systems)
    ]
    examples: dict[str, Example] = {}
    texts: dict[str, dict[str, Prediction]] = {}
    for group in tested or groups:
        for system in [one for one in group.systems if one.name in wanted] if wanted else group.main_systems:
            for row, prediction in zip(group.examples, system.seeds[0].predictions, strict=True):
                if not row.has_table:
                    raise InputError(
                        f"{row.id} has no table to show to a rater. Give its task the tables' fields."
                    )
                if (first := examples.setdefault(row.id, row)) is not row and first.table != row.table:
                    raise InputError(f"The id {row.id} names two tables. Rate those sources apart.")
                texts.setdefault(row.id, {}).setdefault(system.name, prediction)
    return list(examples.values()), texts


def system_named(groups: Sequence[SystemGroup], name: str) -> str:
    """The full name of the system that has this name, or is the only one of this set-up."""
    systems = [one for group in groups for one in group.systems]
    mains = (one for group in groups for one in group.main_systems)
    found = {x.name for x in systems if x.name == name} or {
        x.name for x in mains if x.cell and x.cell.setup == name
    }
    if len(found) != 1:
        choices = "; ".join(dict.fromkeys(one.name for one in systems))
        raise InputError(f"{name!r} does not name one system. Choose from: {choices}.")
    return found.pop()


def returned_in(studies: Sequence[Path]) -> list[Path]:
    """The folders of ratings that these studies have, to which something has come back."""
    folders = (study / RATINGS_FOLDER for study in studies)
    return [one for one in folders if (one / KEY_FILE).is_file() and returned_files(one)]


def current_ratings(source: Path, groups: Sequence[SystemGroup]) -> list[Rating]:
    """A folder's or a file's ratings, less those of a system that has since written other texts."""
    ratings = gather_returns(source, read_batch(source)) if source.is_dir() else read_ratings(source)
    written = _texts_of(groups)
    changed = {
        system
        for one in ratings
        for system, text in ((one.system, one.text), (one.other_system, one.other_text))
        if one.control is None
        and (text or one.rater == UNREAD)
        and text not in written.get((system, one.id), [text])
    }
    if changed:
        _log.warning("%s: left out %s, whose texts have changed since.", source, "; ".join(sorted(changed)))
    return [one for one in ratings if changed.isdisjoint((one.system, one.other_system))]


def as_annotations(ratings: Sequence[Rating], groups: Sequence[SystemGroup]) -> Iterator[Annotation]:
    """The answers to `attributable` about these groups' tables. A text that systems share is given once."""
    examples = {row.id: row for group in groups for row in group.examples}
    once = {(x.id, x.text, x.rater): x for x in reversed(ratings) if x.control is None and not x.other_system}
    for one in once.values():
        if (
            one.answers.get(ATTRIBUTABLE) in (0, 1)
            and one.rater != UNREAD
            and one.text
            and one.id in examples
        ):
            yield Annotation(
                example=examples[one.id],
                text=one.text,
                system=one.system,
                understandable=bool(one.answers.get(INTERPRETABLE, 1)),
                label=bool(one.answers[ATTRIBUTABLE]),
                labelled_by=one.labelled_by,
            )


def _texts_of(groups: Sequence[SystemGroup]) -> dict[tuple[str, str], list[str]]:
    found: dict[tuple[str, str], list[str]] = {}
    systems: Iterator[System] = (system for group in groups for system in group.systems)
    for system in systems:
        for one in (one for seed in system.seeds for one in seed.predictions):
            found.setdefault((system.name, one.id), []).append(one.text.strip())
    return found
