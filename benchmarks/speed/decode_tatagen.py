"""tatagen's decoding speed with its defaults, which are greedy with a penalty of 1.2, or in 8 bits."""

import argparse
import dataclasses
import time
from pathlib import Path
from typing import Any
from unittest import mock

import jax
import numpy as np
from flops import forward_flops
from protocol import Job, Timing

from tatagen.inference.blocks import pack_blocks
from tatagen.inference.decoding import Decoding
from tatagen.inference.generate import generate_as_finished
from tatagen.inference.slots import SlotMachine, Slots
from tatagen.model.huggingface import import_model
from tatagen.model.int8 import quantised


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", type=Path)
    parser.add_argument("--int8", action="store_true")
    args = parser.parse_args()
    job, decoding = Job.load(args.job), Decoding()
    model, inputs = import_model(job.model), [ids for ids, _ in job.tables]
    params = quantised(model.architecture, model.params) if args.int8 else jax.device_put(model.params)
    model = dataclasses.replace(model, params=params)
    computed, advance = [block.tokens.size for block in pack_blocks(inputs)], SlotMachine.advance

    def counting(machine: SlotMachine, params: Any, slots: Slots, *others: Any) -> Slots:
        before = np.array(slots.positions)
        slots = advance(machine, params, slots, *others)
        computed.append(len(before) * int((np.array(slots.positions) - before).max()))
        return slots

    started = time.perf_counter()
    with mock.patch.object(SlotMachine, "advance", counting):
        list(generate_as_finished(model, inputs, decoding))
    compiled = time.perf_counter()
    outputs = [output.tokens for _, (output,) in sorted(generate_as_finished(model, inputs, decoding))]
    seconds = time.perf_counter() - compiled
    Timing(
        items=len(inputs),
        seconds=seconds,
        compile_seconds=compiled - started - seconds,
        padding_share=1 - sum(map(len, [*inputs, *outputs])) / sum(computed),
        flops=forward_flops(
            job.architecture, [(ids, [out]) for ids, out in zip(inputs, outputs, strict=True)]
        ),
        dtype="int8" if args.int8 else "float32",
        outputs=outputs,
    ).report()


if __name__ == "__main__":
    main()
