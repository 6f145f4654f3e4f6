import dataclasses
import math

import numpy as np
import pytest
import torch

from tatagen.errors import InputError
from tatagen.metrics.stata.calibration import fit_calibration
from tatagen.metrics.stata.card import Card, parse_card
from tatagen.metrics.stata.inputs import make_input
from tatagen.metrics.stata.scorer import Stata
from tatagen.metrics.stata.splits import Selection, divide
from tatagen.model.huggingface import export_model
from tatagen.model.regression_token import regression_token, with_logit_reset
from tatagen.model.vocabulary import load_vocabulary
from tatagen.tables import Example, Table, linearize
from tatagen.tables.datasets.annotations import read_annotations
from tatagen.tables.ids import table_key
from tatagen.training.loss import Regression
from tatagen.training.packing import InputGroup, RowShape, make_batch
from tatagen.training.recipe import Recipe
from tatagen.training.trainer import Trainer
from tatagen.workflows import load_stata

from stata_support import TOKEN, WITH_SENTINELS
from support import PIECES, noisy_params, padded, transformers_logits, transformers_model, write_vocabulary

TABLE = Table(title="Wells", grid=(("Town", "Wells"), ("Kito", 12), ("Lumo", 7)))
EXAMPLE = Example(id="A-en-1", table=TABLE, references=("Kito has 12.", "Lumo has 7."))


@pytest.fixture(scope="module")
def model(tiny_model):
    return dataclasses.replace(tiny_model, architecture=WITH_SENTINELS, params=noisy_params(WITH_SENTINELS))


@pytest.fixture(scope="module")
def folder(model, tmp_path_factory):
    export_model(model, path := tmp_path_factory.mktemp("stata") / "model")
    return path


def reset(model):
    return dataclasses.replace(model, params=with_logit_reset(model.params, TOKEN))


@pytest.mark.parametrize(
    ("variant", "expected"),
    [
        ("qe", f"{linearize(TABLE)} [output] Kito  has 12."),
        ("ref", "[reference] Lumo has 7. [output] Kito  has 12."),
        ("qe_ref", f"{linearize(TABLE)} [reference] Lumo has 7. [output] Kito  has 12."),
    ],
)
def test_inputs_never_show_a_reference_beside_itself(model, variant, expected):
    made = make_input("Kito  has 12.", EXAMPLE, variant, model.vocabulary.encode)
    assert (made.text, made.cut(2048)) == (expected, (*model.vocabulary.encode(expected), 1))


def test_the_table_loses_whole_cells_and_the_text_nothing():
    made = make_input("Yes.", EXAMPLE, "qe", lambda text: list(f" {text}".encode()))
    cuts = {bytes(made.cut(length)[:-1]).decode().strip() for length in range(100)}
    heads = [
        "",
        "Wells | ",
        "Wells | (Town, Wells) ",
        "Wells | (Town, Wells) (Kito, 12) ",
        f"{linearize(TABLE)} ",
    ]
    assert cuts == {f"{head}[output] Yes." for head in heads}
    assert all(len(made.cut(length)) <= length for length in range(len(made.rest), 100))


def test_the_token_is_a_piece_as_in_mt5_unless_a_row_was_added_for_it(tmp_path):
    write_vocabulary(tmp_path / "spiece.model", user_defined_symbols=["▁<extra_id_0>", "▁<extra_id_1>"])
    assert regression_token(load_vocabulary(tmp_path), WITH_SENTINELS) == 4

    (tmp_path / "added_tokens.json").write_text(f'{{"<extra_id_1>": {PIECES}}}')
    load_vocabulary(tmp_path).save(tmp_path / "copy")
    added = load_vocabulary(tmp_path / "copy")
    assert regression_token(added, WITH_SENTINELS) == PIECES
    assert regression_token(added, dataclasses.replace(WITH_SENTINELS, vocab_size=PIECES)) == 4
    assert PIECES in added.banned_ids(PIECES + 1)


def test_a_hugging_face_folder_scores_as_transformers_does(model, folder):
    texts = ["Kito has 12.", "Lumo " * 40, "", "Kito has 12."]
    inputs = [(*model.vocabulary.encode(f"{linearize(TABLE)} [output] {text}"), 1) for text in texts]
    logits = transformers_logits(transformers_model(folder), padded(inputs), [[0]] * 4)[:, 0, TOKEN]
    scorer = load_stata(folder)
    found = scorer.score(texts, [EXAMPLE] * 4)
    assert [row.score for row in found] == pytest.approx(1 / (1 + np.exp(-logits)), abs=1e-5)
    assert (found[0].probability, scorer.seen_tables) == (None, None)


def test_packed_microbatches_give_pytorchs_rmse_and_gradient(model, folder):
    inputs, labels = [(5, 6, 7, 1), (8, 1), (9, 9, 1)], [1, 0, 0]
    peer, ids = transformers_model(folder), torch.tensor(padded(inputs))
    logits = peer(ids, attention_mask=ids > 0, decoder_input_ids=torch.zeros(3, 1, dtype=int)).logits
    rmse = torch.nn.functional.mse_loss(logits[:, 0, TOKEN], torch.tensor(labels).float()).sqrt()
    rmse.backward()
    norm = math.sqrt(sum(value.grad.square().sum() for value in peer.parameters()))

    groups = [InputGroup(row, ((label,),)) for row, label in zip(inputs, labels, strict=True)]
    trainer = Trainer(
        WITH_SENTINELS, Recipe(batch_size=2, num_microbatches=2), 1, objective=Regression(TOKEN)
    )
    batch = make_batch([groups[:2], groups[2:]], RowShape(8, 4), 2)
    _, found = trainer.update(trainer.initial_state(model.params), batch, 0)
    assert (float(found.loss), float(found.gradient_norm)) == pytest.approx((rmse.item(), norm), rel=1e-4)


def test_a_reset_logit_is_zero_and_changes_the_signature(model):
    before, after = Stata(model, Card()), Stata(reset(model), Card())
    assert after.score(["Kito has 12."], [EXAMPLE])[0].logit == 0 != before.score(["x"], [EXAMPLE])[0].logit
    assert before.signature != after.signature


def test_calibration_recovers_a_known_curve_and_holds_only_for_its_weights(model):
    random = np.random.default_rng(0)
    logits = random.uniform(0, 1, 20_000)
    labels = random.uniform(size=len(logits)) < 1 / (1 + np.exp(3 - 5 * logits))
    fitted = fit_calibration(logits.tolist(), labels.tolist(), model.checksum())
    assert (fitted.slope, fitted.intercept) == pytest.approx((5, -3), abs=0.15)
    assert Stata(model, Card(calibration=fitted)).calibrated
    assert not Stata(reset(model), Card(calibration=fitted)).calibrated
    assert fit_calibration([0.2, 0.2], [False, False], "").probability(0.2) == pytest.approx(0.25, abs=1e-3)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"format_version": 1', '"format_version": 2', "Upgrade"),
        ('"qe"', '"x"', "damaged"),
        ("}", "", "damaged"),
    ],
)
def test_a_damaged_or_newer_card_is_refused(old, new, message):
    with pytest.raises(InputError, match=message):
        parse_card(Card().to_text().replace(old, new).encode(), "stata.json")


def test_only_the_papers_split_leaks_tables(real_data):
    rows = read_annotations(real_data / "tata" / "all_human_annotations.csv")

    def splits(division, languages=None):
        return divide(rows, Selection(stata_split=division, stata_languages=languages), "qe")

    def tables(part):
        return {table_key(row.example.id) for row in part}

    for division in ("tables", "dev"):
        parts = splits(division).values()
        assert sum(map(len, parts)) == len(rows) == 4869 - 56
        assert sum(len(tables(part)) for part in parts) == len(tables(rows))
    assert {row.split for row in splits("dev")["train"] + splits("dev")["validation"]} == {"dev"}
    assert [len(part) for part in splits("random").values()] == [3849, 482, 482]
    assert tables(splits("random")["test"]) <= tables(splits("random")["train"])
    assert splits("tables", ["sw"])["test"] == [
        r for r in splits("tables")["test"] if r.example.language == "sw"
    ]
