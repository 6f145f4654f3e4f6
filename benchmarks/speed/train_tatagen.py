"""tatagen's training speed on a tokenised job, on whatever devices JAX finds.

With `--random-weights` this needs only JAX, Flax and Optax, and `src` on PYTHONPATH:

    python benchmarks/speed/train_tatagen.py train_flan.json --random-weights \
        --set dtype=bfloat16 batch_size=64 scan_layers=true
"""

import argparse
import contextlib
import dataclasses
import json
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import jax
import numpy as np
from flops import training_flops
from protocol import Job, Table, Timing

from tatagen.model.architecture import Architecture
from tatagen.model.network import random_params
from tatagen.training.packing import Batch, InputGroup
from tatagen.training.recipe import Recipe
from tatagen.training.schedule import Schedule, TaskExamples
from tatagen.training.trainer import Trainer, rounds_products
from tatagen.training.trimming import SAMPLED_ROWS, TrimmedTrainer, rows_in_use

UNTIMED_STEPS = 2


def groups_of(job: Job) -> list[InputGroup]:
    return [InputGroup(tuple(inputs), tuple(map(tuple, targets))) for inputs, targets in job.tables]


def schedule_for(job: Job) -> tuple[Recipe, Schedule]:
    recipe = Recipe(**{**job.recipe, "finetune_steps": UNTIMED_STEPS + job.steps})
    return recipe, Schedule([TaskExamples(groups_of(job), 1.0)], recipe, 512, 512)


def tables_of(batch: Batch) -> Iterator[Table]:
    for row in (Batch(*arrays) for arrays in zip(*batch, strict=True)):
        for source in range(1, row.encoder_segment_ids.max() + 1):
            segments = np.unique(row.decoder_segment_ids[row.decoder_source_ids == source])
            targets = [row.decoder_target_tokens[row.decoder_segment_ids == n].tolist() for n in segments]
            yield row.encoder_input_tokens[row.encoder_segment_ids == source].tolist(), targets


def _setting(text: str) -> tuple[str, Any]:
    name, _, value = text.partition("=")
    with contextlib.suppress(ValueError):
        return name, json.loads(value)
    return name, value


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("job", type=Path)
    parser.add_argument("--random-weights", action="store_true")
    parser.add_argument(
        "--set", nargs="+", type=_setting, default=[], metavar="FIELD=VALUE", help="of the recipe"
    )
    args = parser.parse_args()
    job = Job.load(args.job)
    job = dataclasses.replace(job, recipe=job.recipe | dict(args.set))
    architecture, (recipe, schedule) = Architecture(**job.architecture), schedule_for(job)
    rows = rows_in_use(groups_of(job), architecture.vocab_size) if recipe.trim_vocabulary else None
    setup = (architecture, recipe, schedule.steps)
    trainer = Trainer(*setup) if rows is None else TrimmedTrainer(*setup, rows=rows)
    if args.random_weights:
        state = trainer.initial_state(random_params(architecture, 0))
    else:
        from tatagen.model.huggingface import import_model

        state = trainer.initial_state(import_model(job.model).params)

    batches, ends = [], [time.perf_counter()]
    for step, batch in enumerate(schedule.batches()):
        state, metrics = trainer.update(state, batch, step)
        if not np.isfinite(metrics.loss):
            raise SystemExit("The loss is not finite.")
        jax.block_until_ready(state)
        batches.append(batch)
        ends.append(time.perf_counter())

    timed, seconds = batches[UNTIMED_STEPS:], np.diff(ends).tolist()
    segments = [ids for batch in timed for ids in (batch.encoder_segment_ids, batch.decoder_segment_ids)]
    tables = [table for batch in timed for table in tables_of(batch)]
    Timing(
        items=sum(batch.num_references for batch in timed),
        seconds=sum(seconds[UNTIMED_STEPS:]),
        compile_seconds=seconds[0] - statistics.fmean(seconds[UNTIMED_STEPS:]),
        padding_share=1 - sum(map(np.count_nonzero, segments)) / sum(ids.size for ids in segments),
        flops=training_flops(job.architecture, tables, 0 if rows is None else len(rows) + SAMPLED_ROWS),
        dtype="bfloat16" if rounds_products(recipe, jax.local_devices()) else recipe.dtype,
    ).report()


if __name__ == "__main__":
    main()
