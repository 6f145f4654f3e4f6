"""A generated corpus in many files, and a module that mixes it with the sample's English task."""

MODULE = '''
import os

import seqio
import tensorflow as tf

import tatagen.tasks
from tatagen.tasks import reading
from tatagen.training import streaming

# A corpus of a few hundred lines then counts as large, and a few steps use a window up.
reading.HELD_TOKENS = 2000
streaming._WINDOW_EXAMPLES, streaming._WINDOW_EXAMPLES_A_ROW = 40, 1

if "KILL_AFTER_STEP" in os.environ:
    # T5X draws each batch as its step begins.
    batches = streaming.StreamedSchedule.batches

    def until_killed(*arguments, **options):
        for step, batch in enumerate(batches(*arguments, **options)):
            if step == int(os.environ["KILL_AFTER_STEP"]):
                os.kill(os.getpid(), 9)
            yield batch

    streaming.StreamedSchedule.batches = until_killed


@seqio.map_over_dataset(num_seeds=1)
def pair(line, seed):
    """Random, as span corruption is."""
    noise = tf.strings.as_string(tf.random.stateless_uniform([], seed, 0, 100, tf.int32))
    return {{"inputs": line, "targets": tf.strings.join([line, noise], " ")}}


seqio.TaskRegistry.add(
    "{name}_corpus",
    seqio.TextLineDataSource({{"train": "{folder}/*.txt", "validation": "{folder}/00.txt"}}),
    seqio.get_mixture_or_task("tata_vanilla_en").output_features,
    preprocessors=[pair, seqio.preprocessors.tokenize, seqio.preprocessors.append_eos],
)
seqio.MixtureRegistry.add("{name}", [("{name}_corpus", 3), ("tata_vanilla_en", 1)])
'''


def write_corpus(folder, name):
    """Lines 0 to 339 in 17 files. Returns the macros that name the mixture, once `folder` is on the path."""
    for file in range(17):
        (folder / f"{file:02}.txt").write_text("".join(f"{20 * file + line}\n" for line in range(20)))
    (folder / f"{name}.py").write_text(MODULE.format(name=name, folder=folder))
    return {"MIXTURE_OR_TASK_MODULE": name, "MIXTURE_OR_TASK_NAME": name}
