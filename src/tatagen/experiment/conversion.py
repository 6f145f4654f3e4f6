"""Writes a model in another format, with the settings that make it write the same text there."""

import json
import logging
import typing
from collections.abc import Iterator
from pathlib import Path
from typing import Any, Literal

from tatagen.errors import InputError, require
from tatagen.experiment.config import Experiment, load_experiment
from tatagen.experiment.diagnosis import library_versions
from tatagen.experiment.gin_macros import format_macros
from tatagen.experiment.models import load_model, stored_macros
from tatagen.experiment.stata import RELEASED_STATA, find_card
from tatagen.files import PathLike, is_remote, local_path, new_folder
from tatagen.inference.decoding import Decoding
from tatagen.inference.inputs import DESCRIBE_TAG
from tatagen.metrics.stata.card import CARD_FILE, Card
from tatagen.model.huggingface import export_model
from tatagen.model.pretrained import Model
from tatagen.model.stored_vocabulary import VOCABULARY_FILES
from tatagen.model.t5x.checkpoints import export_t5x
from tatagen.model.t5x.folder import RECORD_FILE, ModelRecord
from tatagen.model.vocabulary import load_vocabulary
from tatagen.storage.bucket import files_in
from tatagen.storage.checksums import write_checksums
from tatagen.training.run_folder import RunFolder, RunRecord
from tatagen.writing.constraints import Guidance

_log = logging.getLogger(__name__)
# An export is often published or moved, and these name places on the machine that trained it.
_PLACES = {
    *("MODEL_DIR", "INFER_OUTPUT_DIR", "EVAL_OUTPUT_DIR", "INITIAL_CHECKPOINT_PATH", "CHECKPOINT_PATH"),
    *("TATAGEN_DATA", "MIXED_DATA", "TATAGEN_CACHE", "TATAGEN_VOCAB"),
}

Format = Literal["huggingface", "run", "t5x", "t5x-legacy"]


def convert(
    source: PathLike, destination: PathLike, to: Format = "huggingface", *, vocabulary: PathLike | None = None
) -> None:
    """Writes a model's weights and vocabulary in another format. No value changes, and T5X is not needed.

    A run's settings go with its weights, so that the export writes what the run writes.

    Args:
        source: A run folder or a T5X `MODEL_DIR` (its best checkpoint), a checkpoint of either,
            a Hugging Face folder or a hub name.
        destination: A new or empty folder.
        to: `t5x` is T5X's Orbax format, and `t5x-legacy` the one that mT5 is published in.
        vocabulary: For a T5X checkpoint that has none beside it. By default, `TATAGEN_VOCAB`.
    """
    formats = typing.get_args(Format)
    require(to in formats, "The format", to, f"one of {', '.join(formats)}")
    _check_destination(destination)
    model = load_model(source, vocabulary)
    if to != "huggingface":
        model.vocabulary.require_t5_ids(f"The format {to}")
    if vocabulary and (named := load_vocabulary(vocabulary)) != model.vocabulary:
        raise InputError(
            f"The vocabulary {named} is named, but the weights come with {model.vocabulary}. "
            "Leave it out, to use theirs."
        )
    macros, card = stored_macros(source), find_card(source)
    portable = {name: value for name, value in macros.items() if name not in _PLACES}
    is_stata = bool(card) or source == RELEASED_STATA
    with new_folder(destination) as draft:
        if to == "huggingface":
            _export_huggingface(model, draft, portable, writes_text=not is_stata)
        elif to == "run":
            _export_run(model, draft, macros)
        else:
            export_t5x(model, draft, legacy=to == "t5x-legacy", macros=portable)
        if is_stata:
            (draft / CARD_FILE).write_bytes(card.read_bytes() if card else Card().to_text().encode())


def _export_huggingface(model: Model, folder: Path, macros: dict[str, Any], *, writes_text: bool) -> None:
    export_model(model, folder)
    # Settings are left out, since people edit them.
    write_checksums(
        folder, [name for name in files_in(folder) if ".safetensors" in name or name in VOCABULARY_FILES]
    )
    if macros:
        (folder / RECORD_FILE).write_text(ModelRecord(model.architecture, macros).to_json(), encoding="utf-8")
    if writes_text:
        _add_decoding_settings(folder, model, load_experiment(stored=macros))


def _check_destination(destination: PathLike) -> None:
    """Refuses a folder that is in use, before the minutes that reading a large model takes."""
    folder = local_path(destination)
    if is_remote(destination):
        raise InputError(f"{destination} is remote. Convert into a local folder, then copy that.")
    if folder.is_file() or any(folder.glob("*")):
        raise InputError(f"{destination} already exists. Name a new or empty folder.")


def _export_run(model: Model, folder: PathLike, macros: dict[str, Any]) -> None:
    macros = {name: value for name, value in macros.items() if name != "MODEL_DIR"}
    record = RunRecord(
        architecture=model.architecture,
        macros=macros,
        vocabulary_sha256=model.vocabulary.checksum,
        data_files_sha256={},
        examples_sha256="",
        library_versions=library_versions(),
    )
    run = RunFolder(folder)
    run.begin(record, model.vocabulary, format_macros(macros), rows=None)
    run.checkpoints.save_weights(model.params)


def _add_decoding_settings(folder: Path, model: Model, experiment: Experiment) -> None:
    """Writes what Transformers can do of the experiment's decoding, and warns of the rest."""
    config = _generation_config(model, experiment.decoding)
    (folder / "generation_config.json").write_text(json.dumps(config, indent=2) + "\n", encoding="utf-8")
    tokenizer = folder / "tokenizer_config.json"
    length = {"model_max_length": experiment.data.task_feature_lengths["inputs"]}
    tokenizer.write_text(json.dumps(json.loads(tokenizer.read_bytes()) | length, indent=2) + "\n")
    for difference in _differences(model, experiment):
        _log.warning("Under Transformers, %s", difference)
    cut = ", though not between cells as tatagen does" if experiment.data.cut_between_cells else ""
    _log.info(
        "Give Transformers the text that `tatagen linearize --form %s` prints. With truncation=True it "
        "is cut to %d tokens%s.",
        *(experiment.data.input_form or "tata", length["model_max_length"], cut),
    )


def _generation_config(model: Model, decoding: Decoding) -> dict[str, Any]:
    """The content of `generation_config.json`. Transformers refuses settings of a method not in use."""
    special = model.vocabulary.special
    methods: dict[str, dict[str, Any]] = {
        "greedy": {},
        "beam": {"num_beams": decoding.num_beams},
        "sample": {
            "do_sample": True,
            "temperature": float(decoding.temperature),
            "top_k": decoding.top_k or 0,  # Left out, it would be 50.
            "top_p": decoding.top_p,
        },
    }
    if decoding.num_beams > 1:
        methods["beam"]["length_penalty"] = float(decoding.length_penalty)
    return {
        "decoder_start_token_id": special.start,
        "eos_token_id": special.end,
        "pad_token_id": special.pad,
        "max_new_tokens": decoding.max_new_tokens,
        "repetition_penalty": float(decoding.repetition_penalty),
        **methods[decoding.decode_method],
        "suppress_tokens": model.vocabulary.banned_ids(model.architecture.vocab_size),
    }


def _differences(model: Model, experiment: Experiment) -> Iterator[str]:
    kind = experiment.blueprint_kind
    decoding = experiment.decoding.for_kind(kind)
    guidance = Guidance(model.vocabulary, model.architecture.vocab_size, decoding, kind)
    lost = {
        "CONSTRAIN_PLAN": guidance.constrains_plan,
        "CONSTRAIN_NUMBERS": guidance.constrains_numbers,
        "NUM_CANDIDATES": decoding.num_candidates > 1,
        "NUM_ROUNDS": decoding.num_rounds != 1,
        "GRAMMAR_FALLBACK": decoding.grammar_fallback,
        "SENTENCE_SHARE": experiment.data.is_stepwise,
    }
    if names := [name for name, is_used in lost.items() if is_used]:
        yield (
            f"nothing does the work of {', '.join(names)}, so its texts may differ and be less faithful. "
            "`tatagen infer` on the export still does."
        )
    if kind == "cells" and decoding.repetition_penalty != 1:
        yield "the repetition penalty also counts the blueprint's tokens, which tatagen leaves out."
    if kind != "none":
        yield "each output begins with its blueprint. `tatagen.blueprints.split_output` takes that off."
    if experiment.data.missing_references == "tag":
        yield f"each input must end with {DESCRIBE_TAG!r}, which tatagen adds for this model."
    if decoding.decode_method == "sample":
        yield "samples come from the same distribution, but DECODE_SEED does not give the same ones."
    if experiment.recipe.dtype != "float32":
        yield f"the model runs in float32 and not in {experiment.recipe.dtype}, so close choices may differ."
