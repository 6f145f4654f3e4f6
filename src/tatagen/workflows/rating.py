"""Sends systems' outputs out to raters, and scores what comes back."""

import logging
import random
import re
from collections.abc import Sequence

from tatagen.errors import InputError, require, require_seed
from tatagen.files import PathLike, local_path, new_folder, write_atomically
from tatagen.metrics import Resampling
from tatagen.metrics.scored_tables import listed
from tatagen.rating.batch import KEY_FILE, PAGES_FOLDER, RETURNED_FOLDER, RatingBatch, read_batch
from tatagen.rating.design import RatingDesign
from tatagen.rating.pages import rating_page, rating_sheet
from tatagen.rating.questions import parse_questions
from tatagen.rating.ratings import format_ratings, read_ratings
from tatagen.rating.returns import gather_returns
from tatagen.rating.scores import RatingScores, summarise_ratings
from tatagen.study.reports.rated import system_named, texts_to_rate
from tatagen.study.reports.sources import gather
from tatagen.tables import Example
from tatagen.tables.datasets.annotations import RATINGS_FILE, Annotation, read_annotations
from tatagen.tables.datasets.judgements import ATTRIBUTABLE
from tatagen.tables.datasets.rows import write_examples
from tatagen.tables.datasets.sampling import in_drawn_order, rows_in

_log = logging.getLogger(__name__)
_USUAL_OVERLAP, _MOST_RATERS = 3, 1000
# It names a file, and must come back from a spreadsheet as it went in.
_RATER = re.compile(r"[^\W\d_][\w.-]{0,39}")


def rating_pages(
    sources: Sequence[PathLike],
    *,
    out: PathLike,
    tables: Sequence[PathLike] = (),
    study: str | None = None,
    systems: Sequence[str] = (),
    languages: Sequence[str] | str = (),
    limit: int = 100,
    raters: int | Sequence[str] = 3,
    overlap: int | None = None,
    ask: Sequence[str] = (),
    baseline: str | None = None,
    controls: PathLike | None = None,
    control_count: int = 20,
    model_labelled: bool = False,
    seed: int = 0,
) -> RatingBatch:
    """Writes a blind rating page for each rater into a new folder, with the key and a copy of the tables.

    Args:
        sources: Studies' folders, runs and files of predictions. A system's first seed is rated.
        out: A new folder.
        tables: The files of tables that the predictions describe. A study has its own.
        study: Only this one of the studies in a folder.
        systems: Only these systems or set-ups.
        languages: Only the tables in these.
        limit: The most tables, drawn at random.
        raters: How many, or their names.
        overlap: How many of them rate each text. By default 3, or all if there are fewer.
        ask: The questions: `interpretable`, `attributable`, `fluency`, `informativeness`, `preference`, or
            `NAME:1-7=WORDING`. By default the first two, which are TaTA's.
        baseline: For `preference`, the system that each other one is set beside. By default every pair is.
        controls: A file of texts that have labels, such as TaTA's annotations, to test the raters with.
        control_count: How many of those each rater gets.
        model_labelled: The raters are models. They get sheets of text, and their ratings are marked so.
        seed: Decides the tables, who gets which, and their order.
    """
    names, questions = _rater_names(raters), parse_questions(ask)
    overlap = min(_USUAL_OVERLAP, len(names)) if overlap is None else overlap
    require(1 <= overlap <= len(names), "--overlap", overlap, f"from 1 to the {len(names)} raters")
    require(limit > 0, "--limit", limit, "1 or more")
    require_seed("--seed", seed)
    if controls and ATTRIBUTABLE not in [one.name for one in questions]:
        raise InputError("--controls test the answers to attributable. Ask that, or leave them out.")
    with new_folder(out) as folder:
        groups = gather(listed(sources), listed(tables), study, with_references=False)
        examples, texts = texts_to_rate(groups, systems)
        rows = rows_in(examples, languages)
        drawn = {row.id: row for row in in_drawn_order(rows, seed)[:limit]}
        if len(drawn) < len(rows):
            _log.info("Drew %d of the tables. --limit sets how many.", len(drawn))
        checks = _controls(controls, control_count, drawn, seed) if controls else []
        design = RatingDesign(
            raters=names,
            overlap=overlap,
            questions=questions,
            baseline=baseline and system_named(groups, baseline),
            labelled_by="model" if model_labelled else "people",
            seed=seed,
        )
        batch = design.batch({name: texts[name] for name in drawn}, checks)
        if idle := [name for name, page in batch.pages.items() if not page]:
            raise InputError(
                f"{idle[0]} would have nothing to rate in {len(drawn)} tables. Check --languages, have fewer "
                "raters or a larger --overlap, and for preference give two systems."
            )
        shown = {one.example.id: one.example for one in checks} | drawn
        write_examples(folder / "test.jsonl", shown.values())
        write_atomically(folder / KEY_FILE, batch.to_json())
        (folder / RETURNED_FOLDER).mkdir()
        suffix, page_of = ("md", rating_sheet) if model_labelled else ("html", rating_page)
        for name in names:
            write_atomically(folder / PAGES_FOLDER / f"{name}.{suffix}", page_of(batch, name, shown))
    return batch


def score_ratings(source: PathLike, *, resampling: Resampling | None = None) -> RatingScores:
    """Each system's scores with their intervals, paired tests, and agreement between the raters.

    Args:
        source: The folder that `rating_pages` wrote, with the raters' files in its `returned`. Its
            `ratings.csv` is then written from those. Or a file of that form.
        resampling: The settings behind the intervals and tests.
    """
    if not (folder := local_path(source)).is_dir():
        return summarise_ratings(read_ratings(source), resampling or Resampling())
    ratings = gather_returns(folder, batch := read_batch(folder))
    scores = summarise_ratings(ratings, resampling or Resampling())
    write_atomically(folder / RATINGS_FILE, format_ratings(ratings, [one.name for one in batch.questions]))
    _log.info("Wrote %s.", folder / RATINGS_FILE)
    return scores


def _rater_names(raters: int | Sequence[str]) -> list[str]:
    if isinstance(raters, int):
        require(0 < raters <= _MOST_RATERS, "--raters", raters, f"from 1 to {_MOST_RATERS}")
        return [f"rater{number}" for number in range(1, raters + 1)]
    names = [name.strip() for name in (raters.split(",") if isinstance(raters, str) else raters)]
    is_valid = names and all(map(_RATER.fullmatch, names)) and len(set(map(str.lower, names))) == len(names)
    require(
        is_valid,
        "--raters",
        raters,
        "a number, or different names that begin with a letter and have no spaces",
    )
    return names


def _controls(path: PathLike, count: int, drawn: dict[str, Example], seed: int) -> list[Annotation]:
    """Texts with labels, in the languages that are rated."""
    languages = {row.language for row in drawn.values()}
    found = {
        (one.example.id, one.text): one
        for one in read_annotations(path)
        if one.text and one.example.language in languages
        if drawn.get(one.example.id, one.example).table == one.example.table
    }
    require(
        0 < count <= len(found), "--control-count", count, f"from 1 to the {len(found)} in these languages"
    )
    return random.Random(seed).sample(list(found.values()), count)
