"""Decoding speed of Transformers or CTranslate2: float32, greedy, penalty 1.2, sorted batches."""

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from flops import forward_flops
from protocol import Job, Timing, Tokens

Decode = Callable[[Sequence[Tokens]], list[list[int]]]
_MAX_NEW_TOKENS, _PENALTY, _END = 200, 1.2, 1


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
                max_new_tokens=_MAX_NEW_TOKENS,
                repetition_penalty=_PENALTY,
                suppress_tokens=job.banned,
            )
        return [row[: row.index(_END) + 1] if _END in row else row for row in written[:, 1:].tolist()]

    return decode


def with_ctranslate2(job: Job) -> Decode:
    import ctranslate2
    import transformers

    tokenizer = transformers.AutoTokenizer.from_pretrained(job.model)
    with tempfile.TemporaryDirectory() as folder:
        ctranslate2.converters.TransformersConverter(job.model).convert(folder, force=True)
        threads = len(os.sched_getaffinity(0))
        translator = ctranslate2.Translator(folder, compute_type="float32", intra_threads=threads)

    def decode(batch: Sequence[Tokens]) -> list[list[int]]:
        results = translator.translate_batch(
            [tokenizer.convert_ids_to_tokens(list(row)) for row in batch],
            beam_size=1,
            max_decoding_length=_MAX_NEW_TOKENS,
            repetition_penalty=_PENALTY,
            return_end_token=True,
        )
        return [tokenizer.convert_tokens_to_ids(result.hypotheses[0]) for result in results]

    return decode


def main() -> None:
    peers = {"transformers": with_transformers, "ctranslate2": with_ctranslate2}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", type=Path)
    parser.add_argument("peer", choices=peers)
    parser.add_argument("--batch-size", type=int, default=16)
    args = parser.parse_args()
    job = Job.load(args.job)
    decode, inputs = peers[args.peer](job), [ids for ids, _ in job.tables]
    order = sorted(range(len(inputs)), key=lambda index: -len(inputs[index]))
    batches = [order[start : start + args.batch_size] for start in range(0, len(order), args.batch_size)]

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
        padding_share=None if args.peer == "ctranslate2" else 1 - real / computed,
        flops=forward_flops(job.architecture, [(inputs[index], [outputs[index]]) for index in order]),
        dtype="float32",
        outputs=[outputs[index] for index in range(len(inputs))],
    ).report()


if __name__ == "__main__":
    main()
