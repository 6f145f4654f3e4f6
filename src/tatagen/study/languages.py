"""The languages that a study's settings name, among those of its data."""

import logging
from collections.abc import Sequence
from typing import Any

from tatagen.errors import InputError, require
from tatagen.language.languages import lacks_file, no_file_for
from tatagen.language.tags import canonical_tag, is_among, language_name
from tatagen.study.data import StudyData
from tatagen.study.own_task import OwnTask
from tatagen.tables.ids import TRAINING_LANGUAGES

_log = logging.getLogger(__name__)


class NoLanguageFileError(InputError):
    """A set-up needs a language file that there is not."""


def named_languages(entry: Any, setting: str, data: StudyData | OwnTask) -> tuple[str, ...]:
    """The data's tags that a tag or a list of tags stands for, in order. `pt` stands for `pt-BR` too."""
    given = [entry] if isinstance(entry, str) else entry
    tags = [canonical_tag(str(one)) or "" for one in given] if isinstance(given, list | tuple) else []
    present = data.languages()
    # Part of TaTA may lack a language. Its cells then fail, and leave the others to go on.
    allowed = TRAINING_LANGUAGES if isinstance(data, StudyData) and data.is_tata else ()
    found = [[one for one in present if is_among(one, [tag])] or [tag] * (tag in allowed) for tag in tags]
    expected = f"'all', a tag, or a list of tags, from the data's {', '.join(present)}"
    require(found and all(found), setting, entry, expected)
    return tuple(sorted({tag for matches in found for tag in matches}))


def all_languages(data: StudyData, *, trains: bool) -> tuple[str, ...]:
    """What `all` stands for: the training languages or, in a study that trains on none, those of the test."""
    held_out = set(data.languages("validation", "test"))
    # TaTA's Russian is a test set of its own.
    held_out = held_out - {"ru"} or held_out if data.is_tata else held_out
    found = (trains and data.languages("train")) or tuple(sorted(held_out)) or data.languages()
    if others := sorted(held_out - set(found)):
        _log.warning(
            "'all' leaves out %s, in which %s has no training tables. TEST_LANGUAGES = 'all' tests on them.",
            *(", ".join(map(language_name, others)), data.source),
        )
    return found


def check_language_files(kind: str, tags: Sequence[str]) -> None:
    """Refuses a kind of set-up that writes with the grammar's words, in a language that has none."""
    if kind in ("cells", "grammar", "llm_writer") and (lacking := list(filter(lacks_file, tags))):
        raise NoLanguageFileError(
            f"The kind {kind!r} needs the language's words, and {no_file_for(*lacking)} "
            "The kind 'vanilla' needs none."
        )
