"""Our decoding settings in the words of Transformers' `generation_config.json`."""

from typing import Any

from tatagen.inference.decoding import Decoding
from tatagen.model.pretrained import Model


def generation_config(model: Model, decoding: Decoding) -> dict[str, Any]:
    """Settings of a method that is not in use are left out, because Transformers refuses to save them."""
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
