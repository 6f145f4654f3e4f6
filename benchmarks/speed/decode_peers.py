"""Decoding speed of Transformers in float32, or of CTranslate2: greedy, penalty 1.2, sorted batches."""

import argparse
import json
import time
from collections.abc import Sequence
from pathlib import Path

from flops import forward_flops
from protocol import END, MAX_NEW_TOKENS, PENALTY, Job, Timing, Tokens
from with_ctranslate2 import Decode, decoder

_BATCH_SIZE = 16


def with_transformers(job: Job) -> Decode:
    import torch
    import transformers

    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(job.model).eval()

    def decode(batch: Sequence[Tokens]) -> list[list[int]]:
        ids = torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in batch], True)
        with torch.inference_mode():
            written = model.generate(
                ids,
                attention_mask=ids > 0,
                do_sample=False,
                max_new_tokens=MAX_NEW_TOKENS,
                repetition_penalty=PENALTY,
                suppress_tokens=job.banned,
            )
        return [row[: row.index(END) + 1] if END in row else row for row in written[:, 1:].tolist()]

    return decode


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", type=Path)
    parser.add_argument("--ctranslate2", type=json.loads, metavar="SETTINGS")
    args = parser.parse_args()
    job = Job.load(args.job)
    settings, inputs = args.ctranslate2, [ids for ids, _ in job.tables]
    decode, size = (
        (decoder(job.model, settings), len(inputs)) if settings else (with_transformers(job), _BATCH_SIZE)
    )
    order = sorted(range(len(inputs)), key=lambda index: -len(inputs[index]))
    batches = [order[start : start + size] for start in range(0, len(order), size)]

    decode([inputs[order[-1]]])  # Nothing is compiled, but the weights are read on first use.
    outputs: dict[int, list[int]] = {}
    started = time.perf_counter()
    for batch in batches:
        outputs.update(zip(batch, decode([inputs[index] for index in batch]), strict=True))
    seconds = time.perf_counter() - started

    real = sum(map(len, [*inputs, *outputs.values()]))
    computed = sum(
        len(batch) * (len(inputs[batch[0]]) + max(len(outputs[index]) for index in batch))
        for batch in batches
    )
    Timing(
        items=len(inputs),
        seconds=seconds,
        compile_seconds=0.0,
        # CTranslate2 removes some padding, and does not say how much.
        padding_share=None if settings else 1 - real / computed,
        flops=forward_flops(job.architecture, [(inputs[index], [outputs[index]]) for index in order]),
        dtype=settings["type"] if settings else "float32",
        outputs=[outputs[index] for index in range(len(inputs))],
    ).report()


if __name__ == "__main__":
    main()
