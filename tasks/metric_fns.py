"""The tasks' SeqIO postprocessor and metric functions."""

from collections.abc import Mapping, Sequence
from typing import Any

from tatagen.blueprints import split_output
from tatagen.metrics import corpus_scores


def references_or_text(output: str, example: Mapping[str, Any], is_target: bool = False) -> str | list[str]:
    """What the metrics compare: every reference of a target's table, and an output without its blueprint."""
    return (
        [reference.decode() for reference in example["references"]]
        if is_target
        else split_output(output).text
    )


def lexical_scores(targets: Sequence[Sequence[str]], predictions: Sequence[str]) -> dict[str, float]:
    """chrF and BLEU from 0 to 1, as `tatagen score` gives them. Tables without a reference are left out."""
    pairs = [(text, references) for text, references in zip(predictions, targets, strict=True) if references]
    return corpus_scores(*zip(*pairs, strict=True)) if pairs else {}
