"""Describes a SentencePiece model to Hugging Face's `tokenizers`, so that both give the same tokens.

Transformers 5's `T5Tokenizer` is of no use for that: it builds its own tokeniser, with no byte fallback,
with T5's special ids, and with a normaliser that drops marks. Its general class reads ours as it is.
"""

import base64
import collections
import sys
import unicodedata
from typing import Any

import sentencepiece
from sentencepiece.sentencepiece_model_pb2 import ModelProto, TrainerSpec

from tatagen.errors import InputError
from tatagen.model.vocabulary import NUM_SENTINELS, Vocabulary

Json = dict[str, Any]

_SPACE = "▁"
# A noncharacter, which Unicode keeps for a program's own use.
_FENCE = "\ufdd0"
# SentencePiece never finds a byte or a control piece, such as `<0x41>`, by its name in a text.
_NEVER_CHOSEN = -1000.0
_FOUND_IN_TEXT = (ModelProto.SentencePiece.NORMAL, ModelProto.SentencePiece.USER_DEFINED)


def tokenizer_files(vocabulary: Vocabulary, rows: int) -> dict[str, Json]:
    """The JSON files that `AutoTokenizer` loads, by name, for a model with this many embedding rows."""
    proto = ModelProto.FromString(vocabulary.proto)
    if proto.trainer_spec.model_type != TrainerSpec.UNIGRAM:
        raise InputError(
            f"The vocabulary {vocabulary} is not a unigram model, as T5's and mT5's are, so Transformers "
            "would give other tokens. Convert to another format."
        )
    special = vocabulary.special
    ids = {"pad_token": special.pad, "eos_token": special.end, "unk_token": special.unknown}
    names = {role: proto.pieces[index].piece for role, index in ids.items()}
    later = _after_pieces(vocabulary, rows)
    end = names["eos_token"]
    tokenizer = {
        "version": "1.0",
        "added_tokens": [
            *(_added(names[role], index, special=True) for role, index in ids.items()),
            *(_added(name, index, special=name not in vocabulary.added_tokens) for index, name in later),
        ],
        "normalizer": {"type": "Sequence", "normalizers": [*_character_rules(proto), *_space_rules(proto)]},
        "model": {
            "type": "Unigram",
            "unk_id": special.unknown,
            "byte_fallback": proto.trainer_spec.byte_fallback,
            "vocab": [
                [one.piece, one.score if one.type in _FOUND_IN_TEXT else _NEVER_CHOSEN]
                for one in proto.pieces
            ],
        },
        "post_processor": {
            "type": "TemplateProcessing",
            "single": _ended("A", end),
            "pair": [*_ended("A", end), *_ended("B", end)],
            "special_tokens": {end: {"id": end, "ids": [special.end], "tokens": [end]}},
        },
        "decoder": {
            "type": "Sequence",
            "decoders": [
                _replace(_SPACE, " "),
                {"type": "ByteFallback"},
                {"type": "Fuse"},
                *([_replace(r"\A ", "")] if proto.normalizer_spec.add_dummy_prefix else []),
            ],
        },
    }
    config = {
        "tokenizer_class": "PreTrainedTokenizerFast",
        "model_input_names": ["input_ids", "attention_mask"],
        "clean_up_tokenization_spaces": False,
        **names,
    }
    return {"tokenizer.json": tokenizer, "tokenizer_config.json": config}


def _after_pieces(vocabulary: Vocabulary, rows: int) -> list[tuple[int, str]]:
    """A name for each row from the last piece to the last token, since `tokenizers` numbers them in turn."""
    sentinels = range(0 if vocabulary.sentinel_pieces else NUM_SENTINELS)
    named = {vocabulary.sentinel(number): f"<extra_id_{number}>" for number in sentinels}
    named |= {index: name for name, index in (vocabulary.added_tokens | vocabulary.added_sentinels).items()}
    last = max((index for index in named if index < rows), default=0)
    return [(row, named.get(row, f"<unused_{row}>")) for row in range(vocabulary.num_pieces, last + 1)]


def _added(name: str, index: int, *, special: bool) -> Json:
    plain = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    return {"id": index, "content": name, "special": special, **plain}


def _ended(text: str, end: str) -> list[Json]:
    return [{"Sequence": {"id": text, "type_id": 0}}, {"SpecialToken": {"id": end, "type_id": 0}}]


def _replace(pattern: str, content: str) -> Json:
    return {"type": "Replace", "pattern": {"Regex": pattern}, "content": content}


def _space_rules(proto: ModelProto) -> list[Json]:
    spec = proto.normalizer_spec
    return [
        *([_replace(r"\A +| +\z|(?<= ) +", "")] if spec.remove_extra_whitespaces else []),
        *([{"type": "Prepend", "prepend": " "}] if spec.add_dummy_prefix else []),
        _replace(" ", _SPACE),
    ]


def _character_rules(proto: ModelProto) -> list[Json]:
    """SentencePiece's table of replacements, applied as SentencePiece applies it.

    `tokenizers` replaces a letter and all its marks by the table's first match, so Yorùbá's e + dot + acute
    loses its tone. Here fences keep characters apart for the table. Those inside a sequence that
    SentencePiece composes then come down, and NFC composes it.
    """
    table = proto.normalizer_spec.precompiled_charsmap
    if not table:
        return []
    return [
        _replace(r"(?<=[\s\S])(?=[^ -~])", _FENCE),
        {"type": "Precompiled", "precompiled_charsmap": base64.b64encode(table).decode()},
        *([_replace(inside, ""), {"type": "NFC"}] if (inside := _fences_inside_letters(proto)) else []),
        _replace(_FENCE, ""),
    ]


def _fences_inside_letters(proto: ModelProto) -> str:
    """A pattern for each fence between the parts of a letter that the table composes."""
    pieces = sentencepiece.SentencePieceProcessor(model_proto=proto.SerializeToString())
    letters = (chr(code) for code in range(sys.maxunicode + 1))
    parts = {letter: whole for letter in letters if len(whole := unicodedata.normalize("NFD", letter)) > 1}
    bases: dict[str, set[str]] = collections.defaultdict(set)
    for letter, whole in parts.items():
        if pieces.normalize(whole).lstrip(_SPACE) == letter:
            bases[whole[1:]].add(whole[0])
    endings = [
        f"(?={marks[-1]})(?<=[{''.join(sorted(first))}]{_FENCE}{''.join(m + _FENCE for m in marks[:-1])})"
        for marks, first in bases.items()
    ]
    last = "".join(sorted({marks[-1] for marks in bases}))
    return f"{_FENCE}(?=[{last}])(?:{'|'.join(endings)})" if bases else ""
