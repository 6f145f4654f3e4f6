"""The tasks' SeqIO postprocessor and metric functions."""

from collections.abc import Mapping, Sequence
from typing import Any

from tatagen.metrics import corpus_scores


def all_references(output: str, example: Mapping[str, Any], is_target: bool = False) -> str | list[str]:
    """Replaces a target with every reference of its table, which is what the metrics compare with."""
    return [reference.decode() for reference in example["references"]] if is_target else output


def lexical_scores(targets: Sequence[Sequence[str]], predictions: Sequence[str]) -> dict[str, float]:
    """chrF and BLEU from 0 to 1, as `tatagen score` gives them. Tables without a reference are left out."""
    pairs = [(text, references) for text, references in zip(predictions, targets, strict=True) if references]
    return corpus_scores(*zip(*pairs, strict=True)) if pairs else {}
