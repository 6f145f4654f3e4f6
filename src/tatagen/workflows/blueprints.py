"""Builds, translates, aligns and analyses blueprints, and measures a translator."""

import itertools
import logging
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from tatagen.blueprints import Blueprint, read_blueprints
from tatagen.blueprints.cell_files import format_cell_blueprints
from tatagen.blueprints.files import CELLS
from tatagen.blueprints.store import SPLITS, BlueprintStore
from tatagen.errors import InputError, require
from tatagen.experiment.settings import load_settings
from tatagen.files import PathLike, local_cache_folder, write_atomically
from tatagen.grammar.table.plans.corpus import RULES_VERSION, AlignmentCoverage, align_examples, coverage
from tatagen.inputs_guard import sparing_inputs
from tatagen.language.languages import file_language, lacks_file, no_file_for
from tatagen.language.tags import canonical_tag, is_english
from tatagen.metrics import corpus_scores
from tatagen.metrics.blueprint_analysis import (
    BlueprintAnalysis,
    analyse,
    planned_entries,
    planned_outputs,
    with_gold,
)
from tatagen.metrics.scored_tables import listed
from tatagen.preprocess import translation
from tatagen.preprocess.building import STAGES, logged, run_stages, spread, unplanned
from tatagen.preprocess.google_translate import google_translator
from tatagen.preprocess.parallel import attach_to_parallel, translated_references
from tatagen.preprocess.profile import Profile, Translation
from tatagen.preprocess.prompting import Prompter
from tatagen.preprocess.released import read_any_blueprints
from tatagen.tables import read_examples, read_predictions

if TYPE_CHECKING:
    from tatagen.model.pretrained import Model

_log = logging.getLogger(__name__)
_ALIGNABLE = 'Each row needs references, and a language: a field such as "language": "de".'


def build_blueprints(
    gin_files: Sequence[PathLike] = (),
    overrides: Mapping[str, Any] | None = None,
    *,
    data: PathLike | None = None,
    split: str | None = None,
    stages: Sequence[str] = STAGES,
    start_from: PathLike | None = None,
    limit: int | None = None,
    languages: Sequence[str] = ("en",),
    out: PathLike | None = None,
    gin_search_paths: Sequence[PathLike] = (),
) -> list[str]:
    """Builds a blueprint for each English reference, gives it to the parallel ones, and returns the files.

    Every model output is cached, so a killed run resumes and a change of filter costs nothing.

    Args:
        gin_files: Files that change the models and prompts of gin/blueprints/paper.gin.
        overrides: Macros that win over the files.
        data: The data folder; by default `TATAGEN_DATA`.
        split: `train` or `validation`; by default both, or with `out` the first that the folder has.
        stages: Which of `propositions`, `questions` and `select` to run.
        start_from: The output of an earlier stage, to use in place of the data.
        limit: Use only this many references, spread over the split, to try a prompt.
        languages: The tags of the references to build from. The models must read them, and the blueprints
            of any but English are stored as `translated`, since they are in their references' language.
        out: Write here, and not where the tasks look. Needed for anything but a whole build from the data.
        gin_search_paths: Where to look for gin files, after the working folder and before the package.
    """
    with sparing_inputs(out or None):
        profile = _profile(gin_files, overrides, gin_search_paths)
        known = stages and set(stages) <= set(STAGES)
        require(known, "--stages", ",".join(stages), f"from {','.join(STAGES)}")
        require(limit is None or limit > 0, "--limit", limit, "above 0")
        asked = languages.split(",") if isinstance(languages, str) else languages
        tags = [canonical_tag(tag) or "" for tag in asked]
        require(
            bool(tags) and all(tags), "--languages", ",".join(asked), "language tags, such as de or de,pt-BR"
        )
        kind = "english" if all(map(is_english, tags)) else "translated"
        if not out and (start_from or limit or set(stages) != set(STAGES)):
            raise InputError("Part of a build is not stored for training. Name a file for it with --out.")
        models = {
            "propositions": profile.propositions.proposition_model,
            "questions": profile.questions.question_model,
        }
        ask = _prompter([model for stage, model in models.items() if stage in stages])
        if start_from and out:
            write_atomically(
                out, run_stages(read_blueprints(start_from), stages, profile, ask, limit, tags).to_text()
            )
            return [str(out)]

        store, written = BlueprintStore(data), []
        for name in store.chosen(split)[: 1 if out else None]:
            if not out:
                store.check_writable(name, kind)
            _log.info("Building blueprints for the %s split.", name)
            file = run_stages(unplanned(store.splits[name], tags, limit), stages, profile, ask, limit, tags)
            if "select" in stages and not limit and kind == "english":
                file = logged(attach_to_parallel(file, store.splits[name]))
            if out:
                write_atomically(out, file.to_text())
            written.append(str(out) if out else store.write(name, file))
        return written


def translate_blueprints(
    gin_files: Sequence[PathLike] = (),
    overrides: Mapping[str, Any] | None = None,
    *,
    data: PathLike | None = None,
    split: str | None = None,
    gin_search_paths: Sequence[PathLike] = (),
) -> list[str]:
    """Translates the stored English blueprints into each reference's language, and returns the new files.

    The arguments are those of `build_blueprints`.
    """
    settings = _profile(gin_files, overrides, gin_search_paths).translation
    store, translate = BlueprintStore(data), _translator(settings)
    english = {name: store.read(name, "english") for name in store.chosen(split)}
    return [
        store.write(name, logged(translation.translate_blueprints(file, settings, translate)))
        for name, file in english.items()
    ]


def score_translator(
    gin_files: Sequence[PathLike] = (),
    overrides: Mapping[str, Any] | None = None,
    *,
    data: PathLike | None = None,
    split: str | None = None,
    limit: int | None = None,
    paper: bool = False,
    gin_search_paths: Sequence[PathLike] = (),
) -> dict[str, dict[str, float]]:
    """The paper's Table 1: for each language, a translator's chrF and BLEU against the data's translations.

    It translates the English references that have a parallel one, at most `limit` for each language, and
    gives their number as `references`. The other arguments are those of `build_blueprints` and `score`.
    """
    require(limit is None or limit > 0, "--limit", limit, "above 0")
    settings, store = _profile(gin_files, overrides, gin_search_paths).translation, BlueprintStore(data)
    pairs = translated_references([row for name in store.chosen(split) for row in store.splits[name]])
    pairs = {code: texts for code, texts in pairs.items() if settings.covers(code)}
    if not pairs:
        raise InputError(f"{store.folder} has no translated references to compare with. Try another split.")
    translate, scores = _translator(settings), {}
    for code in sorted(pairs):
        english, human = zip(*spread(pairs[code], limit), strict=True)
        machine = translate(english, code)
        found = corpus_scores(
            [machine[text] for text in english], [[text] for text in human], paper=paper, language=code
        )
        scores[code] = {"references": len(english), **found}
    return scores


def align_blueprints(
    *, data: PathLike | None = None, split: str | None = None, out: PathLike | None = None
) -> list[AlignmentCoverage]:
    """Gives each reference that its table supports a cell blueprint and highlighted cells, with no model.

    Args:
        data: The data folder; by default `TATAGEN_DATA`.
        split: `train`, `validation` or, with `out`, `test`; by default the first two.
        out: Write one file here, and not one for each split where the tasks look.
    """
    if not out and split == "test":
        raise InputError("The tasks need no blueprints for the test split. Name a file for them with --out.")
    with sparing_inputs(out):
        store = BlueprintStore(data, (*SPLITS, "test") if split == "test" else SPLITS)
    names = store.chosen(split)
    for name in () if out else names:
        store.check_writable(name, CELLS)
    tags = {row.language for name in names for row in store.splits[name] if row.references}
    lacking = sorted(filter(lacks_file, tags))
    if not any(map(file_language, tags)):
        cause = f"It needs their words, and {no_file_for(*lacking)}" if lacking else _ALIGNABLE
        raise InputError(f"{store.folder} has no references to align in {' or '.join(names)}. {cause}")
    if lacking:
        _log.warning("Left out some references, since %s", no_file_for(*lacking))
    found = {name: list(align_examples(store.splits[name])) for name in names}
    if out:
        write_atomically(out, format_cell_blueprints(itertools.chain(*found.values()), RULES_VERSION))
    covered: list[AlignmentCoverage] = []
    for name, entries in found.items():
        for earlier in () if out else store.earlier_cells(name):
            _log.warning("%s is no longer read. Copy any edits from it into the new file.", earlier)
        path = out or store.replace(name, CELLS, format_cell_blueprints(entries, RULES_VERSION))
        covered += coverage(name, entries, str(path))
    return covered


def analyse_blueprints(
    path: PathLike, *, tables: Sequence[PathLike] = (), gold: PathLike | None = None, paper: bool = True
) -> BlueprintAnalysis:
    """The paper's Tables 5 and 6, the pairs in a blueprint, and how far the table supports their answers.

    Args:
        path: A blueprint file or a released file; or, with `tables`, predictions that have blueprints.
        tables: The files of tables that the predictions were made from.
        gold: A blueprint file or a released file to compare with. All of a table's blueprints count.
        paper: Use the published metric settings. False uses those of `score`.
    """
    if tables:
        examples = {example.id: example for file in listed(tables) for example in read_examples(file)}
        predictions = read_predictions(path)
        if unknown := next((one for one in predictions if one.id not in examples), None):
            raise InputError(f"{path}: the id {unknown.id} names no table. Give its file with --tables.")
        items = planned_outputs((examples[one.id], one) for one in predictions)
    else:
        items = planned_entries(read_any_blueprints(path).entries)
    if not any(Blueprint.parse(one.blueprint).pairs and one.text and one.text.strip() for one in items):
        raise InputError(
            f"{path} has no blueprint with a text. Give a finished build, or a blueprint model's output."
        )
    items = with_gold(items, read_any_blueprints(gold).entries) if gold else items
    if gold and (unmatched := sum(not item.gold for item in items)):
        if unmatched == len(items):
            raise InputError(f"{gold} has no blueprint for any table in {path}. Use the same split for both.")
        _log.warning("%d of %d blueprints have no gold one to compare with.", unmatched, len(items))
    return analyse(items, paper=paper)


def _profile(
    gin_files: Sequence[PathLike], overrides: Mapping[str, Any] | None, search_paths: Sequence[PathLike]
) -> Profile:
    return load_settings(Profile, "gin/blueprints/paper.gin", gin_files, overrides, search_paths)


def _prompter(needed: Sequence[str]) -> Prompter:
    """A prompter that checks for all the models before it loads one, and loads none for cached answers."""

    def load(name: str) -> "Model":
        # JAX is imported only if a model is needed.
        from tatagen.experiment.models import check_models, load_model

        check_models(needed)
        return load_model(name)

    return Prompter(load, local_cache_folder())


def _translator(settings: Translation) -> translation.Translate:
    if settings.translator == "google":
        return google_translator(settings.google_endpoint, local_cache_folder())
    return translation.local_translator(settings, _prompter([settings.translation_model]))
