"""tatagen's decoding speed with its defaults, which are greedy with a penalty of 1.2, or with fast.gin."""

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

from tatagen.experiment.prediction import open_predictor
from tatagen.inference.generate import as_decoded, generate_as_finished
from tatagen.inference.slots import SlotMachine, Slots


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", type=Path)
    parser.add_argument("run", type=Path, help="the run that the job's model was exported from")
    parser.add_argument("--fast", action="store_true")
    args = parser.parse_args()
    predictor = open_predictor(["gin/decoding/fast.gin"] * args.fast, {"CHECKPOINT_PATH": str(args.run)})
    job, decoding = Job.load(args.job), predictor.experiment.decoding
    model, inputs = as_decoded(predictor.model, decoding), [ids for ids, _ in job.tables]
    model = dataclasses.replace(model, params=jax.device_put(model.params))
    computed, advance, encode = [], SlotMachine.advance, SlotMachine.encode

    def counting_inputs(machine: SlotMachine, params: Any, tokens: np.ndarray, *others: Any) -> Any:
        computed.append(tokens.size)
        return encode(machine, params, tokens, *others)

    def counting(machine: SlotMachine, params: Any, slots: Slots, *others: Any) -> Slots:
        before = np.array(slots.positions)
        slots = advance(machine, params, slots, *others)
        computed.append(len(before) * int((np.array(slots.positions) - before).max()))
        return slots

    started = time.perf_counter()
    with mock.patch.multiple(SlotMachine, advance=counting, encode=counting_inputs):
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
        dtype="int8" if args.fast else "float32",
        outputs=outputs,
    ).report()


if __name__ == "__main__":
    main()
