"""Which ids pad, end, stand for an unknown token and start the decoder."""

import dataclasses
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from tatagen.errors import InputError

if TYPE_CHECKING:
    import sentencepiece


@dataclasses.dataclass(frozen=True, kw_only=True)
class SpecialIds:
    pad: int
    end: int
    unknown: int
    start: int

    def __str__(self) -> str:
        return f"padding {self.pad}, end {self.end}, unknown {self.unknown}, start {self.start}"


T5_IDS = SpecialIds(pad=0, end=1, unknown=2, start=0)


def special_ids(
    pieces: "sentencepiece.SentencePieceProcessor", config: Mapping[str, Any], name: str
) -> SpecialIds:
    """The ids of a model with these pieces and this Hugging Face configuration, which may be empty.

    MADLAD-400's pieces begin `<unk>`, `<s>`, `</s>`. It pads with `<s>`, and starts the decoder with `<unk>`.
    """

    def is_piece(index: object) -> bool:
        return type(index) is int and 0 <= index < pieces.vocab_size()

    end, unknown = pieces.eos_id(), pieces.unk_id()
    pads: tuple[Any, ...] = (pieces.pad_id(), config.get("pad_token_id"), pieces.bos_id())
    pad = next((one for one in pads if is_piece(one) and pieces.is_control(one) and one != end), None)
    if end < 0 or pad is None:
        lacking = "an end" if end < 0 else "a padding"
        raise InputError(f"{name} lacks {lacking} token. Use the vocabulary of a T5-family model.")
    if (declared := config.get("eos_token_id", end)) not in (end, [end]):
        raise InputError(
            f"{name}: its configuration's eos_token_id is {declared!r}, but its vocabulary ends a text with "
            f"{end}. Use the config.json and the spiece.model that were saved with the weights."
        )
    start = config.get("decoder_start_token_id", pad)
    if not is_piece(start):
        raise InputError(
            f"{name}: its configuration's decoder_start_token_id is {start!r}, which is no piece of its "
            "vocabulary. Use the config.json and the spiece.model that were saved with the weights."
        )
    return SpecialIds(pad=pad, end=end, unknown=unknown, start=start)
