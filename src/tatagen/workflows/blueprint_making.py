"""Builds, translates and imports blueprints, and measures a translator."""

import collections
import logging
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, TypeVar

from tatagen.blueprints import BlueprintFile, Entry, read_blueprints
from tatagen.blueprints.store import Lookup
from tatagen.errors import InputError, require
from tatagen.experiment.blueprint_store import BlueprintStore
from tatagen.experiment.settings import load_settings
from tatagen.files import PathLike, local_cache_folder, write_atomically
from tatagen.inputs_guard import sparing_inputs
from tatagen.metrics import corpus_scores
from tatagen.preprocess import translation
from tatagen.preprocess.google_translate import google_translator
from tatagen.preprocess.parallel import attach_to_parallel, match_references
from tatagen.preprocess.profile import Profile, Translation
from tatagen.preprocess.prompting import Prompter
from tatagen.preprocess.propositions import extract_propositions
from tatagen.preprocess.question_filters import select_pairs
from tatagen.preprocess.questions import generate_pairs
from tatagen.preprocess.released import read_any_blueprints
from tatagen.tables import Example

if TYPE_CHECKING:
    from tatagen.model.pretrained import Model

_log = logging.getLogger(__name__)
_Item = TypeVar("_Item")
STAGES = ("propositions", "questions", "select")


def build_blueprints(
    gin_files: Sequence[PathLike] = (),
    overrides: Mapping[str, Any] | None = None,
    *,
    data: PathLike | None = None,
    split: str | None = None,
    stages: Sequence[str] = STAGES,
    start_from: PathLike | None = None,
    limit: int | None = None,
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
        out: Write here, and not where the tasks look. Needed for anything but a whole build from the data.
        gin_search_paths: Where to look for gin files, after the working folder and before the package.
    """
    with sparing_inputs(out or None):
        profile = _profile(gin_files, overrides, gin_search_paths)
        known = stages and set(stages) <= set(STAGES)
        require(known, "--stages", ",".join(stages), f"from {','.join(STAGES)}")
        require(limit is None or limit > 0, "--limit", limit, "above 0")
        if not out and (start_from or limit or set(stages) != set(STAGES)):
            raise InputError("Part of a build is not stored for training. Name a file for it with --out.")
        models = {
            "propositions": profile.propositions.proposition_model,
            "questions": profile.questions.question_model,
        }
        ask = _prompter([model for stage, model in models.items() if stage in stages])
        if start_from and out:
            earlier = read_blueprints(start_from)
            english = [entry for entry in earlier.entries if entry.language == "en"]
            file = BlueprintFile(kind="english", entries=_spread(english, limit), history=earlier.history)
            write_atomically(out, _run_stages(file, stages, profile, ask).to_text())
            return [str(out)]

        store, written = BlueprintStore(data), []
        for name in store.chosen(split)[: 1 if out else None]:
            if not out:
                store.check_writable(name, "english")
            _log.info("Building blueprints for the %s split.", name)
            references = _spread(_english_references(store.splits[name]), limit)
            file = _run_stages(BlueprintFile(kind="english", entries=references), stages, profile, ask)
            if "select" in stages and not limit:
                file = _reported(attach_to_parallel(file, store.splits[name]))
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
        store.write(name, _reported(translation.translate_blueprints(file, settings, translate)))
        for name, file in english.items()
    ]


def import_blueprints(path: PathLike, *, data: PathLike | None = None) -> list[str]:
    """Stores one of the paper's released files, or a blueprint file, for the split that it describes.

    English blueprints are also given to any parallel references that the file lacks.
    """
    file, store = _reported(read_any_blueprints(path)), BlueprintStore(data)
    lookup = Lookup(file.entries)
    matches = {
        name: sum(blueprint is not None for example in examples for blueprint in lookup.of(example))
        for name, examples in store.splits.items()
    }
    best = max(matches.values())
    if not best:
        raise InputError(
            f"{path} has no blueprint for any reference in the train or dev file of {store.folder}. "
            "Check the folder, and that the file has been through the select stage."
        )
    written = []
    for name in (name for name in matches if matches[name] == best):
        _log.info("%d of its %d references are in the %s split.", best, len(file.entries), name)
        store.check_released(name, file)
        whole = _reported(attach_to_parallel(file, store.splits[name])) if file.kind == "english" else file
        written.append(store.write(name, whole))
    return written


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
    """The paper's Table 1: for each language, a translator's chrF and BLEU against TaTA's translations.

    It translates the English references that have a parallel one, at most `limit` for each language, and
    gives their number as `references`. The other arguments are those of `build_blueprints` and `score`.
    """
    require(limit is None or limit > 0, "--limit", limit, "above 0")
    settings, store = _profile(gin_files, overrides, gin_search_paths).translation, BlueprintStore(data)
    pairs = collections.defaultdict(list)
    for match in (match for name in store.chosen(split) for match in match_references(store.splits[name])):
        if match.twin and match.example.language in settings.languages:
            texts = (match.twin.references[match.position], match.example.references[match.position])
            pairs[match.example.language].append(texts)
    if not pairs:
        raise InputError(f"{store.folder} has no translated references to compare with. Try another split.")
    translate, scores = _translator(settings), {}
    for code in sorted(pairs):
        english, human = zip(*_spread(pairs[code], limit), strict=True)
        machine = translate(english, code)
        found = corpus_scores([machine[text] for text in english], [[text] for text in human], paper=paper)
        scores[code] = {"references": len(english), **found}
    return scores


def _profile(
    gin_files: Sequence[PathLike], overrides: Mapping[str, Any] | None, search_paths: Sequence[PathLike]
) -> Profile:
    return load_settings(Profile, "gin/blueprints/paper.gin", gin_files, overrides, search_paths)


def _prompter(needed: Sequence[str]) -> Prompter:
    """No model is loaded until all are known to be there. A run that the cache answers needs none."""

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


def _english_references(examples: Sequence[Example]) -> list[Entry]:
    english = (example for example in examples if example.language == "en")
    return [Entry(id=row.id, table=row.table, reference=text) for row in english for text in row.references]


def _spread(items: Sequence[_Item], limit: int | None) -> tuple[_Item, ...]:
    count = min(limit or len(items), len(items))
    return tuple(items[index * len(items) // count] for index in range(count))


def _run_stages(file: BlueprintFile, stages: Sequence[str], profile: Profile, ask: Prompter) -> BlueprintFile:
    if not file.entries:
        raise InputError("There are no English references, and blueprints are built from those.")
    if "propositions" in stages:
        file = _reported(extract_propositions(file, profile.propositions, ask))
    if any(entry.propositions is None for entry in file.entries):
        raise InputError(
            "The propositions stage has not run. Add it to --stages, or give its output to --from."
        )
    if "questions" in stages:
        file = _reported(generate_pairs(file, profile.questions, ask))
    if "select" in stages:
        if any(fact.candidates is None for entry in file.entries for fact in entry.propositions or ()):
            raise InputError(
                "The questions stage has not run. Add it to --stages, or give its output to --from."
            )
        file = _reported(select_pairs(file, profile.filters))
    return file


def _reported(file: BlueprintFile) -> BlueprintFile:
    """Logs the counts of the step that has just been made."""
    step = file.history[-1] if file.history else {}
    if isinstance(counts := step.get("counts"), dict):
        listed = ", ".join(f"{name.replace('_', ' ')} {count}" for name, count in counts.items())
        _log.info("%s: %s.", str(step.get("step")).capitalize(), listed)
    return file
