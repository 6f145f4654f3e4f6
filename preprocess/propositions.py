"""Section 3.1: a minimal sentence for each fact in a reference."""

import collections
import dataclasses
import json
import re

from tatagen.blueprints import BlueprintFile, Proposition
from tatagen.metrics.words import word_f1, words
from tatagen.preprocess.parallel import same_numbers
from tatagen.preprocess.profile import Propositions, fill
from tatagen.preprocess.prompting import Prompter

_QUOTED = re.compile(r'"((?:[^"\\]|\\.)*)"')
_SENTENCE_BREAK = re.compile(r"(?<=[^A-Z][.!?])\s+(?=[A-Z\d])")


def extract_propositions(file: BlueprintFile, settings: Propositions, ask: Prompter) -> BlueprintFile:
    """Gives each reference its propositions, or itself as the only one if none is faithful."""
    prompts = [fill(settings.proposition_prompt, reference=entry.reference) for entry in file.entries]
    outputs = ask(prompts, label="Propositions", model=settings.proposition_model, decoding=settings.decoding)
    parse = parse_json_list if settings.proposition_format == "json" else parse_sentences
    counts = collections.Counter(references=len(prompts), malformed_outputs=0, propositions=0)
    entries = []
    for entry, prompt in zip(file.entries, prompts, strict=True):
        texts, well_formed = parse(outputs[prompt][0])
        texts = list(dict.fromkeys(text.strip() for text in texts if words(text)))
        counts["malformed_outputs"] += not (texts and well_formed)
        if not _is_faithful("; ".join(texts), entry.reference, settings.proposition_fidelity):
            counts["unfaithful_outputs"] += 1
            texts = []
        counts["propositions"] += len(texts) or 1
        propositions = tuple(Proposition(text=text) for text in texts or [entry.reference])
        entries.append(dataclasses.replace(entry, propositions=propositions, blueprint=None))
    return file.after("propositions", entries, settings=dataclasses.asdict(settings), counts=dict(counts))


def _is_faithful(propositions: str, reference: str, least_f1: float | None) -> bool:
    return least_f1 is None or (
        same_numbers(propositions, reference) and word_f1(propositions, reference) >= least_f1
    )


def parse_json_list(output: str) -> tuple[list[str], bool]:
    """The strings, and whether the list was well formed. One that breaks off gives those it finished."""
    try:
        value = json.loads(output)
    except (ValueError, RecursionError):
        value = None
    if isinstance(value, list) and all(isinstance(item, str) for item in value):
        return value, True
    return _QUOTED.findall(output), False


def parse_sentences(output: str) -> tuple[list[str], bool]:
    """An output's sentences. Neither a decimal point nor the stop in U.S. ends one."""
    return _SENTENCE_BREAK.split(output), True
