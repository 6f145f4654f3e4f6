"""A fine-tuned model's sentences about a user's tables."""

from collections.abc import Mapping, Sequence
from typing import Any

from tatagen.errors import InputError
from tatagen.experiment.gin_macros import config_root
from tatagen.experiment.prediction import open_predictor
from tatagen.facts.kinds.coverage import Topic
from tatagen.files import PathLike
from tatagen.tables import Example
from tatagen.writing.drafts import Composition
from tatagen.writing.writer import given_plan

_SELECTING = "gin/decoding/select.gin"
# For a model with no plan of cells. Most of what such a model writes is neither shown nor refuted.
_GUARDED = {"KEEP_UNVERIFIED": True, "NUM_ROUNDS": 4, "GRAMMAR_FALLBACK": True}
# A model is taught none longer, so more sentences are written one at a time.
_LONGEST_PARAGRAPH = 4


def write_about(
    examples: Sequence[Example],
    model: PathLike,
    selection: Mapping[str, Any],
    *,
    count: int | None,
    blueprint: str | None,
    cells: Sequence[Sequence[int] | str] | None,
) -> list[list[Composition]]:
    """Each table's text, as `infer` gives it but with no contradicted sentence; or up to `count` texts."""
    overrides, files = {"CHECKPOINT_PATH": str(model), **selection}, []
    experiment = open_predictor((), overrides).experiment
    kind, decoding = experiment.blueprint_kind, experiment.decoding
    if kind != "cells" and selection:
        files = [config_root() / _SELECTING]
    elif not decoding.for_kind(kind).selects and not selection:
        overrides |= _GUARDED
    if (
        kind == "cells"
        and Topic.relation in (experiment.data.plan_steps or ())
        and count
        and count <= _LONGEST_PARAGRAPH
    ):
        room = decoding.max_new_tokens * max(count, decoding.plan_sentences) // decoding.plan_sentences
        overrides |= {"PLAN_SENTENCES": count, "MAX_NEW_TOKENS": room}
        count = None
    predictor, count = open_predictor(files, overrides), count or 1
    if count > 1 and kind == "none":
        raise InputError("This model writes one text, with no plan. Leave out --sentences, or --model.")
    plans = [
        given_plan(kind, example, blueprint, cells, predictor.experiment.data.plan_steps)
        for example in examples
    ]
    writer, groups = predictor.writer, []
    for row, plan in zip(predictor.tokenize(examples), plans, strict=True):
        different = writer.different_plans(row, count) if count > 1 else []
        groups.append([predictor.request(row, one) for one in different] or [predictor.request(row, plan)])
    written = iter(writer.compose([request for group in groups for request in group]))
    return [[next(written) for _ in group] for group in groups]
