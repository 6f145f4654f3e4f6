"""Takes English references through the stages of a build, and gives each step's counts to the log."""

import logging
from collections.abc import Sequence
from typing import TypeVar

from tatagen.blueprints import BlueprintFile, Entry
from tatagen.errors import InputError
from tatagen.preprocess.profile import Profile
from tatagen.preprocess.prompting import Prompter
from tatagen.preprocess.propositions import extract_propositions
from tatagen.preprocess.question_filters import select_pairs
from tatagen.preprocess.questions import generate_pairs
from tatagen.tables import Example

_log = logging.getLogger(__name__)
_Item = TypeVar("_Item")
STAGES = ("propositions", "questions", "select")


def unplanned(examples: Sequence[Example]) -> BlueprintFile:
    """The file that a build starts from, with an entry for each reference."""
    entries = (Entry(id=row.id, table=row.table, reference=x) for row in examples for x in row.references)
    return BlueprintFile(kind="english", entries=tuple(entries))


def run_stages(
    start: BlueprintFile, stages: Sequence[str], profile: Profile, ask: Prompter, limit: int | None
) -> BlueprintFile:
    """A file's English entries, or `limit` of them, after these stages."""
    english = spread([entry for entry in start.entries if entry.language == "en"], limit)
    file = BlueprintFile(kind="english", entries=english, history=start.history)
    if not file.entries:
        raise InputError("There are no English references, and blueprints are built from those.")
    if "propositions" in stages:
        file = logged(extract_propositions(file, profile.propositions, ask))
    if any(entry.propositions is None for entry in file.entries):
        raise InputError(
            "The propositions stage has not run. Add it to --stages, or give its output to --from."
        )
    if "questions" in stages:
        file = logged(generate_pairs(file, profile.questions, ask))
    if "select" in stages:
        if any(fact.candidates is None for entry in file.entries for fact in entry.propositions or ()):
            raise InputError(
                "The questions stage has not run. Add it to --stages, or give its output to --from."
            )
        file = logged(select_pairs(file, profile.filters))
    return file


def logged(file: BlueprintFile) -> BlueprintFile:
    """Logs the counts of the step that has just been made, and returns the file."""
    step = file.history[-1] if file.history else {}
    if isinstance(counts := step.get("counts"), dict):
        listed = ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in counts.items())
        _log.info("%s: %s.", str(step.get("step")).capitalize(), listed)
    return file


def spread(items: Sequence[_Item], limit: int | None) -> tuple[_Item, ...]:
    """At most `limit` of the items, evenly spaced."""
    count = min(limit or len(items), len(items))
    return tuple(items[index * len(items) // count] for index in range(count))
