"""The two engines and T5X's stock network, from the same weights."""

import dataclasses
import functools

import jax
import numpy as np
import pytest

from tatagen import workflows
from tatagen.experiment.models import load_model
from tatagen.inference.decoding import Decoding
from tatagen.inference.inputs import tokenize
from tatagen.model.network import T5
from tatagen.tables import Example, Table, read_examples, read_predictions
from tatagen.training.loss import CrossEntropy
from tatagen.training.packing import InputGroup, RowShape, make_batch
from tatagen.training.recipe import Recipe
from tatagen.training.trainer import Trainer

from support import SAMPLE, generate, largest_difference, padded, random_tokens, table_row, write_data
from t5x_support import t5x

pytestmark = pytest.mark.t5x
FLAN, NEW_TOKENS = "google/flan-t5-small", 48
EXAMPLES = read_examples(SAMPLE / "test.json")[:3]
# The model copies the tables above, but on this one it loops unless it is penalised.
EXAMPLES.append(
    Example(
        id="story-en-1",
        table=Table(title="Write a long story about a well.", grid=(("",),)),
        references=("No.",),
    )
)


@pytest.fixture(scope="module")
def flan():
    return load_model(FLAN)


@pytest.fixture(scope="module")
def stock(flan, tmp_path_factory):
    """T5X's own model, and the state that T5X's own code restores from a conversion."""
    import seqio
    from t5x import decoding, models, partitioning, utils
    from t5x.examples.t5 import network

    workflows.convert(FLAN, folder := tmp_path_factory.mktemp("flan") / "t5x", "t5x-legacy")
    shared = {field.name for field in dataclasses.fields(network.T5Config)}
    sizes = {name: value for name, value in vars(flan.architecture).items() if name in shared}
    module = network.Transformer(network.T5Config(**sizes, mlp_activations=("gelu", "linear")))
    pieces = seqio.SentencePieceVocabulary(str(flan.vocabulary.path))
    model = models.EncoderDecoderModel(module, pieces, pieces, None, decode_fn=decoding.temperature_sample)
    partitioner = partitioning.PjitPartitioner(num_partitions=1)
    shapes = {"encoder_input_tokens": (1, 2), "decoder_input_tokens": (1, 2)}
    initializer = utils.TrainStateInitializer(None, model.get_initial_variables, shapes, partitioner)
    config = utils.RestoreCheckpointConfig(str(folder / "checkpoint_0"), "specific", strict=False)
    return model, initializer.from_checkpoint([config]), partitioner


def inputs_of(model):
    return [tokenize(row, model.vocabulary, 128, between_cells=True, tagged=False).inputs for row in EXAMPLES]


def ours_for_t5x(model, decoding):
    from tatagen.t5x.model import T5XModel

    return T5XModel(T5(model.architecture), model.vocabulary, objective=CrossEntropy(), decoding=decoding)


@pytest.mark.hub
def test_all_three_give_the_same_loss(flan, stock):
    model, state, _ = stock
    targets = [(*flan.vocabulary.encode(row.references[0]), 1) for row in EXAMPLES]
    features = {
        "encoder_input_tokens": padded(inputs_of(flan)),
        "decoder_input_tokens": padded([(0, *ids[:-1]) for ids in targets]),
        "decoder_target_tokens": padded(targets),
        "decoder_loss_weights": padded(targets) > 0,
    }
    expected = float(jax.jit(model.eval_fn)(state.params, features)[0]) / sum(map(len, targets))
    under_t5x = jax.jit(ours_for_t5x(flan, Decoding()).eval_fn)(state.params, features)[1]["loss"].compute()
    groups = [InputGroup(ids, (target,)) for ids, target in zip(inputs_of(flan), targets, strict=True)]
    packed = make_batch([groups], RowShape(512, 256), 1)
    built_in = Trainer(flan.architecture, Recipe(), 1).mean_loss(flan.params, [packed])
    assert (float(under_t5x), built_in) == pytest.approx((expected, expected), abs=1e-3)


@pytest.mark.hub
def test_all_three_write_the_same_greedy_text_with_the_penalty(flan, stock, tmp_path):
    model, state, _ = stock
    banned = flan.vocabulary.banned_mask(flan.architecture.vocab_size)

    def penalise(logits, loop, penalty):
        seen = jax.nn.one_hot(loop.sequences, len(banned), dtype=bool).any(axis=1)
        lowered = jax.numpy.where(logits < 0, logits * penalty, logits / penalty)
        return jax.numpy.where(banned, -1e9, jax.numpy.where(seen, lowered, logits))

    @jax.jit
    def decode(params, penalty):
        batch = {
            "encoder_input_tokens": padded(inputs_of(flan)),
            "decoder_input_tokens": np.zeros((4, NEW_TOKENS), np.int32),
        }
        options = {"temperature": 0.0, "logit_callback_fn": functools.partial(penalise, penalty=penalty)}
        return model.predict_batch_with_aux(params, batch, decoder_params=options)[0]

    expected, unpenalised = (
        [flan.vocabulary.decode(row) for row in decode(state.params, p)] for p in (1.2, 1.0)
    )
    assert expected != unpenalised

    rows = [
        table_row(row.id, grid=row.table.grid) | {"title": row.table.title, "unit_of_measure": row.table.unit}
        for row in EXAMPLES
    ]
    macros = {
        "CHECKPOINT_PATH": FLAN,
        "TATAGEN_DATA": write_data(tmp_path / "data", test=rows),
        "TASK_FEATURE_LENGTHS": {"inputs": 128, "targets": 64},
        "MAX_NEW_TOKENS": NEW_TOKENS,
        "DECODE_BATCH_SIZE": 4,
    }
    t5x("infer", [], {**macros, "INFER_OUTPUT_DIR": tmp_path})
    for predictions in (read_predictions(tmp_path / "predictions.jsonl"), workflows.infer(overrides=macros)):
        texts = {row.id: row.text for row in predictions}
        assert [texts[row.id] for row in EXAMPLES] == expected


@pytest.mark.hub
def test_the_weights_survive_a_round_trip_through_t5x_exactly(flan, stock, tmp_path):
    from t5x import checkpoints

    _, state, partitioner = stock
    manager = checkpoints.OrbaxCheckpointManagerInterface(str(tmp_path), state, partitioner)
    manager.save(state)
    manager.close()
    workflows.convert(tmp_path / "checkpoint_0", tmp_path / "back", vocabulary=FLAN)
    assert largest_difference(load_model(tmp_path / "back").params, flan.params) == 0


@pytest.mark.parametrize(
    "method",
    [{"decode_method": "beam", "num_beams": 3}, {"decode_method": "sample", "top_k": 1}],
    ids=["beam", "sample"],
)
def test_the_penalty_acts_in_beam_search_and_sampling(tiny_model, method):
    inputs = [random_tokens(np.random.default_rng(seed), 5 + seed) for seed in range(4)]
    written = {}
    for penalty in (1.0, 2.0):
        decoding = Decoding(max_new_tokens=12, repetition_penalty=penalty, **method)
        model = ours_for_t5x(tiny_model, decoding)
        tokens = jax.jit(model.predict_batch)(tiny_model.params, {"encoder_input_tokens": padded(inputs)})
        written[penalty] = [tiny_model.vocabulary.decode(row) for row in tokens]
        assert written[penalty] == [output.text for (output,) in generate(tiny_model, inputs, decoding)]
    assert written[1.0] != written[2.0]


def test_samples_follow_their_seed_and_input_and_not_their_batch(tiny_model):
    def sample(seed, inputs):
        model = ours_for_t5x(
            tiny_model, Decoding(decode_method="sample", max_new_tokens=12, decode_seed=seed)
        )
        return model.predict_batch(tiny_model.params, {"encoder_input_tokens": padded(inputs)}).tolist()

    short, long = (5, 6, 1), (9, 8, 7, 6, 1)
    assert sample(0, [short, long])[0] == sample(0, [short])[0] != sample(1, [short])[0]
