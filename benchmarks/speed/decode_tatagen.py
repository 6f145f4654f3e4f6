"""tatagen's decoding speed with its defaults: float32, greedy, penalty 1.2."""

import argparse
import time
from pathlib import Path
from typing import Any
from unittest import mock

import numpy as np
from flops import forward_flops
from protocol import Job, Timing

from tatagen.inference.blocks import pack_blocks
from tatagen.inference.decoding import Decoding
from tatagen.inference.generate import generate_as_finished
from tatagen.inference.slots import SlotMachine, Slots
from tatagen.model.huggingface import import_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", type=Path)
    job = Job.load(parser.parse_args().job)
    model, inputs = import_model(job.model), [ids for ids, _ in job.tables]
    computed, advance = [block.tokens.size for block in pack_blocks(inputs)], SlotMachine.advance

    def counting(machine: SlotMachine, params: Any, slots: Slots, *others: Any) -> Slots:
        before = np.array(slots.positions)
        slots = advance(machine, params, slots, *others)
        computed.append(len(before) * int((np.array(slots.positions) - before).max()))
        return slots

    started = time.perf_counter()
    with mock.patch.object(SlotMachine, "advance", counting):
        list(generate_as_finished(model, inputs, Decoding()))
    compiled = time.perf_counter()
    outputs = [output.tokens for _, (output,) in sorted(generate_as_finished(model, inputs, Decoding()))]
    seconds = time.perf_counter() - compiled
    Timing(
        items=len(inputs),
        seconds=seconds,
        compile_seconds=compiled - started - seconds,
        padding_share=1 - sum(map(len, [*inputs, *outputs])) / sum(computed),
        flops=forward_flops(
            job.architecture, [(ids, [out]) for ids, out in zip(inputs, outputs, strict=True)]
        ),
        dtype="float32",
        outputs=outputs,
    ).report()


if __name__ == "__main__":
    main()
