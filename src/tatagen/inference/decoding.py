"""How to decode, and what comes out."""

import dataclasses
import math
from typing import Literal

from tatagen.errors import require, require_seed
from tatagen.tables import Prediction
from tatagen.tables.outputs import MOST_SENTENCES, split_output

_MAX_NEW_TOKENS, MAX_CANDIDATES = 4096, 256
_USUAL_ROUNDS = 8


def check_output_length(setting: str, tokens: int) -> None:
    require(1 <= tokens <= _MAX_NEW_TOKENS, setting, tokens, f"from 1 to {_MAX_NEW_TOKENS}")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Decoding:
    """How to decode. Each field is the gin macro of its name in capitals, with the paper's default."""

    decode_method: Literal["greedy", "beam", "sample"] = "greedy"
    max_new_tokens: int = 200
    repetition_penalty: float = 1.2
    num_beams: int = 4
    length_penalty: float = 1.0
    temperature: float = 1.0
    top_k: int | None = 50
    top_p: float = 1.0
    decode_seed: int = 0
    decode_batch_size: int = 32
    trim_output_layer: bool = False
    # The workflows read these, and make of them the weights, the constraints and the choice among outputs.
    int8_products: bool = False
    blueprint_kind: Literal["cells", "english", "translated", "none"] | None = None
    constrain_plan: bool | None = None
    constrain_numbers: bool | None = None
    constrain_ending: bool = True
    num_candidates: int = 1
    num_rounds: int | None = None
    greedy_first: bool = False
    selector: Literal["check", "stata"] = "check"
    selector_path: str | None = None
    min_score: float = 0.0
    grammar_fallback: bool | None = None
    keep_unverified: bool = False
    plan_sentences: int = 3

    def __post_init__(self) -> None:
        for name in ("repetition_penalty", "num_beams", "temperature", "top_k", "decode_batch_size"):
            value = getattr(self, name)
            require(value is None or 0 < value < math.inf, name.upper(), value, "above 0")
        check_output_length("MAX_NEW_TOKENS", self.max_new_tokens)
        require(0 < self.top_p <= 1, "TOP_P", self.top_p, "above 0 and at most 1")
        # Without it, a sample would depend on how many tokens the other inputs add.
        require(bool(self.top_k or not self.trim_output_layer), "TOP_K", None, "set, for TRIM_OUTPUT_LAYER")
        require_seed("DECODE_SEED", self.decode_seed)
        count = self.num_candidates
        require(1 <= count <= MAX_CANDIDATES, "NUM_CANDIDATES", count, f"from 1 to {MAX_CANDIDATES}")
        require(
            self.num_rounds is None or 1 <= self.num_rounds <= MAX_CANDIDATES,
            "NUM_ROUNDS",
            self.num_rounds,
            f"from 1 to {MAX_CANDIDATES}",
        )
        if self.decode_method == "beam":
            require(count <= self.num_beams, "NUM_CANDIDATES", count, "at most NUM_BEAMS in beam search")
        require(0 <= self.min_score <= 1, "MIN_SCORE", self.min_score, "from 0 to 1")
        count = self.plan_sentences
        require(1 <= count <= MOST_SENTENCES, "PLAN_SENTENCES", count, f"from 1 to {MOST_SENTENCES}")

    def for_kind(self, kind: str) -> "Decoding":
        """With the defaults of a model that writes this kind of blueprint. One that writes cells selects."""
        has_plans, fallback = kind == "cells", self.grammar_fallback
        return dataclasses.replace(
            self,
            num_rounds=self.num_rounds or (_USUAL_ROUNDS if has_plans else 1),
            grammar_fallback=has_plans if fallback is None else fallback,
        )

    @property
    def first_draw(self) -> "Decoding":
        """The first round's settings. A selector that is named always has every candidate to rank."""
        is_alone = self.greedy_first and self.decode_method == "greedy" and (self.num_rounds or 1) > 1
        is_named = self.selector != "check" or self.selector_path
        return dataclasses.replace(self, num_candidates=1) if is_alone and not is_named else self

    @property
    def draws_again(self) -> bool:
        """Whether an input may need more than one output."""
        return self.num_candidates > 1 or (self.num_rounds or 1) > 1

    @property
    def selects(self) -> bool:
        """Whether outputs are judged."""
        return self.draws_again or bool(self.grammar_fallback)


DECODING_MACROS = frozenset(field.name.upper() for field in dataclasses.fields(Decoding))
UNSELECTED = {"NUM_ROUNDS": 1, "GRAMMAR_FALLBACK": False}
"""The macros that switch selection off."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Output:
    text: str
    tokens: tuple[int, ...]
    """With the end token, if the model wrote it."""
    stop: Literal["eos", "length"]

    def as_prediction(self, example_id: str) -> Prediction:
        blueprint, text, _ = split_output(self.text)
        return Prediction(id=example_id, text=text, blueprint=blueprint, stop=self.stop, generator="model")
