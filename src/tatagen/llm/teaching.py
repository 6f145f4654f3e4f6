"""A data set whose training references are a large model's supported sentences."""

import dataclasses
import logging
from collections.abc import Sequence
from pathlib import Path

from tatagen.errors import InputError, TatagenError, require
from tatagen.files import PathLike, new_folder
from tatagen.grammar.table.plans.planner import planner_for
from tatagen.language.languages import lacks_file
from tatagen.llm.large_model import LargeModel
from tatagen.llm.service import Dialogue, converse
from tatagen.llm.wording import Worded, report_wording, word_plan
from tatagen.tables import Example, read_folder
from tatagen.tables.datasets.rows import write_examples
from tatagen.tables.datasets.sampling import in_drawn_order, rows_in

_log = logging.getLogger(__name__)
_NOTE = """The references in train.jsonl are model-written, by {name}, and `tatagen check` supports them.
The tables, and any dev and test files, are those of {source}, under its licence.
"""


@dataclasses.dataclass(frozen=True, kw_only=True)
class TaughtData:
    """How many plans were asked for, how many sentences were kept, and how many tables have one."""

    plans: int
    sentences: int
    tables: int


def teach_with_llm(
    data: PathLike,
    out: PathLike,
    llm: LargeModel,
    *,
    sentences: int = 3,
    limit: int | None = None,
    languages: Sequence[str] | str = (),
) -> TaughtData:
    """Writes a data set whose training references are the sentences of a large model that `check` supports.

    The model sees only training tables. The dev and test splits are copied, so the folder can stand alone.

    Args:
        data: A data set's folder. Its training tables need no references.
        out: A new folder.
        llm: The teacher.
        sentences: The most for each table.
        limit: The most tables, drawn at random.
        languages: Only the tables in these.
    """
    require(sentences > 0, "--sentences", sentences, "1 or more")
    require(limit is None or limit > 0, "--limit", limit, "1 or more")
    splits = read_folder(data)
    rows = rows_in(splits.get("train", ()), languages)
    if unread := sorted({row.language for row in rows if lacks_file(row.language)}):
        _log.warning("Left out the tables in %s, which `check` cannot read.", ", ".join(unread))
    rows = in_drawn_order(row for row in rows if row.language not in unread)[:limit]
    if not rows:
        raise InputError(
            f"{data} has no training table to teach with. Check its train file, and --languages."
        )
    with new_folder(out) as folder:
        lessons = converse(llm, (_lessons(row, sentences) for row in rows), len(rows), "Teaching")
        report_wording(llm.name, [one for own in lessons for one in own])
        kept = (tuple(dict.fromkeys(x.part for x in own if isinstance(x.part, str))) for own in lessons)
        taught = [
            row.replace(references=own, highlights=()) for row, own in zip(rows, kept, strict=True) if own
        ]
        if not taught:
            raise TatagenError(f"No sentence of {llm.name} was supported. Use a stronger model.")
        for stem, examples in (
            ("train", taught),
            ("dev", splits.get("validation")),
            ("test", splits.get("test")),
        ):
            if examples:
                write_examples(folder / f"{stem}.jsonl", examples)
        (folder / "README.md").write_text(
            _NOTE.format(name=llm.name, source=Path(data).resolve().name), "utf-8"
        )
    written = sum(len(row.references) for row in taught)
    return TaughtData(plans=sum(map(len, lessons)), sentences=written, tables=len(taught))


def _lessons(example: Example, count: int) -> Dialogue[list[Worded]]:
    planner, found = planner_for(example), []
    for plan in planner.leading(count):
        found += yield from word_plan(example, planner, plan)
    return found
