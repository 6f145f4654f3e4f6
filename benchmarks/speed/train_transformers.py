"""Transformers' training speed: the paper's recipe, or with `--tuned` the fastest that we could make it."""

import argparse
import random
import time
from collections.abc import Sequence
from pathlib import Path

import torch
import transformers
from flops import training_flops
from protocol import Job, Timing, Tokens

Pair = tuple[Tokens, Tokens]
_PAPER_BATCH = 4


def make_batches(job: Job, tuned: bool) -> list[list[Pair]]:
    """Tuned batches are sorted by length, and as many as tatagen's updates on the same references."""
    pairs = [(inputs, target) for inputs, targets in job.timed for target in targets]
    random.Random(0).shuffle(pairs)
    if not tuned:
        return [pairs[start : start + _PAPER_BATCH] for start in range(0, len(pairs), _PAPER_BATCH)]
    pairs.sort(key=lambda pair: len(pair[0]))
    return [pairs[len(pairs) * n // job.steps : len(pairs) * (n + 1) // job.steps] for n in range(job.steps)]


def padded(rows: Sequence[Tokens], value: int) -> torch.Tensor:
    return torch.nn.utils.rnn.pad_sequence([torch.tensor(row) for row in rows], True, value)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", type=Path)
    parser.add_argument("--tuned", action="store_true", help="bfloat16 autocast and length grouping")
    parser.add_argument("--compiled", action="store_true", help="torch.compile, for any lengths")
    args = parser.parse_args()
    job = Job.load(args.job)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(job.model, dropout_rate=0.1).train()
    if args.compiled:
        # Layers of one kind share their code, which spares most of the time of compiling the whole.
        torch._dynamo.config.recompile_limit = 64
        for block in (*model.encoder.block, *model.decoder.block):
            block.compile(dynamic=True)
    optimizer = torch.optim.AdamW(model.parameters(), lr=1e-3, weight_decay=0, fused=True)
    batches = [
        (padded([inputs for inputs, _ in batch], 0), padded([target for _, target in batch], -100))
        for batch in make_batches(job, args.tuned)
    ]

    def update(inputs: torch.Tensor, labels: torch.Tensor) -> float:
        started = time.perf_counter()
        with torch.autocast("cpu", torch.bfloat16, enabled=args.tuned):
            loss = model(inputs, attention_mask=inputs > 0, labels=labels, use_cache=False).loss
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        if not loss.isfinite():
            raise SystemExit("The loss is not finite.")
        return time.perf_counter() - started

    # Compiled code and oneDNN's bfloat16 kernels are made for each shape, so these meet them all first.
    first = [update(*batch) for batch in (batches if args.tuned else batches[:1])]
    steady = [update(*batch) for batch in batches]
    pairs = [(inputs, [target]) for inputs, targets in job.timed for target in targets]
    real = sum(len(inputs) + len(target) for inputs, (target,) in pairs)
    Timing(
        items=len(pairs),
        seconds=sum(steady),
        compile_seconds=max(0.0, sum(first) - sum(steady[: len(first)])),
        padding_share=1 - real / sum(inputs.numel() + labels.numel() for inputs, labels in batches),
        flops=training_flops(job.architecture, pairs),
        dtype="bfloat16" if args.tuned else "float32",
    ).report()


if __name__ == "__main__":
    main()
