"""CTranslate2 at its best: converts a model and finds its fastest settings, or decodes a file with those.

`infer` is the whole command that `tatagen infer` is compared with. Its tables come already linearised.
"""

import argparse
import itertools
import json
import os
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

from protocol import END, MAX_NEW_TOKENS, PENALTY, Job, Tokens

Decode = Callable[[Sequence[Tokens]], list[list[int]]]
_BATCH_SIZES = (4, 8, 16, 32)
_REDUCED_TYPES = ("int8_float32", "int8_bfloat16", "int16", "bfloat16")


def converted(model: str, kind: str) -> Path:
    return Path(f"{model}_ctranslate2") / kind


def decoder(model: str, settings: dict[str, Any]) -> Decode:
    """Decodes sorted batches, either each on all the cores or one on each."""
    import ctranslate2

    folder, cores = converted(model, settings["type"]), len(os.sched_getaffinity(0))
    apart = cores if settings["side_by_side"] else 1
    translator = ctranslate2.Translator(
        str(folder), compute_type=settings["type"], inter_threads=apart, intra_threads=cores // apart
    )
    pieces = json.loads((folder / "shared_vocabulary.json").read_bytes())
    ids = {piece: number for number, piece in enumerate(pieces)}

    def decode(inputs: Sequence[Tokens]) -> list[list[int]]:
        results = translator.translate_batch(
            [[pieces[token] for token in row] for row in inputs],
            max_batch_size=settings["batch_size"],
            beam_size=1,
            max_decoding_length=MAX_NEW_TOKENS,
            repetition_penalty=PENALTY,
            return_end_token=True,
        )
        return [[ids[piece] for piece in result.hypotheses[0]] for result in results]

    return decode


def tune(job: Job) -> None:
    """Prints the fastest settings in float32, and the fastest in any smaller type."""
    import ctranslate2

    supported, inputs = ctranslate2.get_supported_compute_types("cpu"), [ids for ids, _ in job.tables]
    groups = {"float32": ["float32"], "reduced": [kind for kind in _REDUCED_TYPES if kind in supported]}

    def seconds(settings: dict[str, Any]) -> float:
        decode = decoder(job.model, settings)
        decode(inputs[:1])
        started = time.perf_counter()
        decode(inputs)
        return time.perf_counter() - started

    for kind in itertools.chain(*groups.values()):
        converter = ctranslate2.converters.TransformersConverter(job.model)
        converter.convert(str(converted(job.model, kind)), quantization=kind, force=True)
    fastest = {}
    for name, kinds in groups.items():
        grid = itertools.product(kinds, _BATCH_SIZES, (False, True))
        fastest[name] = min(
            (dict(zip(("type", "batch_size", "side_by_side"), one, strict=True)) for one in grid), key=seconds
        )
    print(json.dumps(fastest))


def infer(model: str, settings: dict[str, Any], lines: Path) -> None:
    # CTranslate2 would import these for its converters, and a user who only decodes does not have them.
    sys.modules.update(dict.fromkeys(("torch", "transformers")))  # type: ignore[arg-type]
    import sentencepiece

    vocabulary = sentencepiece.SentencePieceProcessor(f"{model}/spiece.model")
    inputs = [[*ids[:511], END] for ids in vocabulary.encode(lines.read_text().splitlines())]
    print(*vocabulary.decode(decoder(model, settings)(inputs)), sep="\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    commands = parser.add_subparsers(dest="command", required=True)
    commands.add_parser("tune").add_argument("job", type=Path)
    whole = commands.add_parser("infer")
    for name, kind in (("model", str), ("settings", json.loads), ("lines", Path)):
        whole.add_argument(name, type=kind)
    args = parser.parse_args()
    if args.command == "tune":
        tune(Job.load(args.job))
    else:
        infer(args.model, args.settings, args.lines)
