"""Stock T5X's training speed: its own network, loss and step, packed, in float32, from random weights."""

import argparse
import dataclasses
import time
from pathlib import Path

import jax
import numpy as np
import seqio
from flops import training_flops
from protocol import Job, Timing
from t5x import models, optimizers, train_state, trainer
from t5x.examples.t5 import network
from train_tatagen import schedule_for

from tatagen.training.packing import Batch, InputGroup, make_batch, pack


def features_of(batch: Batch) -> dict[str, np.ndarray]:
    features = {name: ids for name, ids in batch._asdict().items() if name != "decoder_source_ids"}
    return {**features, "decoder_loss_weights": (batch.decoder_segment_ids > 0).astype(np.int32)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("job", type=Path)
    job = Job.load(parser.parse_args().job)
    # SeqIO packs one input for each reference. This packs them at least as tightly, in rows shaped to suit.
    pairs = [(inputs, [target]) for inputs, targets in job.timed for target in targets]
    recipe, schedule = schedule_for(dataclasses.replace(job, tables=pairs))
    shape, size = schedule.largest_shape, recipe.batch_size
    rows = list(pack([InputGroup(tuple(inputs), (tuple(target),)) for inputs, (target,) in pairs], shape))
    batches = [make_batch(rows[start : start + size], shape, size) for start in range(0, len(rows), size)]

    shared = {field.name for field in dataclasses.fields(network.T5Config)}
    sizes = {name: value for name, value in job.architecture.items() if name in shared}
    module = network.Transformer(
        network.T5Config(**sizes, mlp_activations=("gelu", "linear"), dropout_rate=0.1)
    )
    vocabulary, optimizer = seqio.PassThroughVocabulary(sizes["vocab_size"]), optimizers.adamw(1e-3)
    model = models.EncoderDecoderModel(module, vocabulary, vocabulary, optimizer)
    shapes = {"encoder_input_tokens": (1, 2), "decoder_input_tokens": (1, 2)}
    variables = jax.jit(lambda key: model.get_initial_variables(key, shapes))(jax.random.PRNGKey(0))
    state = train_state.FlaxOptimTrainState.create(optimizer, variables)
    update = jax.jit(
        lambda state, batch, key: trainer.train_with_lr(state, batch, 1e-3, key, model, None),
        donate_argnums=0,
    )

    ends = [time.perf_counter()]
    for step, batch in enumerate([batches[0], batches[0], *batches]):
        state, _ = jax.block_until_ready(update(state, features_of(batch), jax.random.PRNGKey(step)))
        ends.append(time.perf_counter())
    real = sum(len(inputs) + len(target) for inputs, (target,) in pairs)
    Timing(
        items=len(pairs),
        seconds=ends[-1] - ends[2],
        compile_seconds=ends[2] - ends[0] - 2 * (ends[-1] - ends[2]) / len(batches),
        padding_share=1 - real / (len(batches) * size * sum(shape)),
        flops=training_flops(job.architecture, pairs),
        dtype="float32",
    ).report()


if __name__ == "__main__":
    main()
