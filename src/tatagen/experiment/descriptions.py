"""A fine-tuned model's sentences about a user's tables, with their numbers traced."""

import dataclasses
import logging
from collections.abc import Mapping, Sequence
from typing import Any

from tatagen.claims.table_index import index_of
from tatagen.claims.texts import judge_text
from tatagen.errors import InputError
from tatagen.experiment.gin_macros import config_root
from tatagen.experiment.prediction import open_predictor
from tatagen.facts.kinds.coverage import Topic
from tatagen.files import PathLike
from tatagen.grammar.table import Sentence, Trace
from tatagen.language.lexicon import known_language
from tatagen.tables import Example, Fit, Link, link_numbers
from tatagen.writing.drafts import Composition
from tatagen.writing.writer import given_plan

_log = logging.getLogger(__name__)
_MOST_WARNINGS = 10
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


def traced(examples: Sequence[Example], written: Sequence[Sequence[Composition]]) -> list[list[Sentence]]:
    """Each table's sentences that are not empty. Warns of the numbers in doubt."""
    found, warnings = [], []
    for example, texts in zip(examples, written, strict=True):
        sentences: list[Sentence] = []
        for part in (part for text in texts for part in text.parts):
            if isinstance(part, Sentence):
                sentences.append(part)
            elif part.strip():
                links = _links(part, " ".join(one.text for one in sentences), example)
                warnings += _doubts(example.id, links)
                sentences.append(Sentence(text=part, numbers=tuple(map(_trace, links))))
        found.append(sentences)
    for warning in warnings[:_MOST_WARNINGS]:
        _log.warning("%s", warning)
    if len(warnings) > _MOST_WARNINGS:
        _log.warning(
            "There are %d more such warnings. --format html marks them all.", len(warnings) - _MOST_WARNINGS
        )
    return found


def _links(text: str, said: str, example: Example) -> list[Link]:
    """A text's numbers. One that is worked out may rest on a value in what has been `said` before it."""
    links = link_numbers(text, example.table, example.language)
    if not said or all(link.source for link in links):
        return links
    index = index_of(example.table, known_language(example.language, example.table.title))
    judged = (link for sentence in judge_text(f"{said} {text}", index) for link in sentence.links)
    derived = {link.number.start - len(said) - 1: link for link in judged if link.source == "derived"}
    return [
        link if link.source else dataclasses.replace(derived.get(link.number.start, link), number=link.number)
        for link in links
    ]


def _trace(link: Link) -> Trace:
    return Trace(
        start=link.number.start,
        end=link.number.end,
        source=link.source,
        cells=(link.cell,) if link.cell else link.operands,
        at=link.at,
        has_wrong_label=link.fit is Fit.WRONG,
    )


def _doubts(name: str, links: Sequence[Link]) -> list[str]:
    faults = {
        "the table does not support": [link for link in links if link.source is None],
        "the model gave another row's or column's label to": [
            link for link in links if link.fit is Fit.WRONG
        ],
    }
    return [
        f"{name}: {fault} {', '.join(dict.fromkeys(link.number.text for link in found))}."
        for fault, found in faults.items()
        if found
    ]
