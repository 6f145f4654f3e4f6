"""A tiny model laid out as MADLAD-400 is: unknown 0, padding 1 and end 2, and the decoder starts with 0."""

import json

import pytest
import safetensors.torch
import sentencepiece
import torch
import transformers

from tatagen import workflows
from tatagen.blueprints import Blueprint, BlueprintFile, Entry, Pair, read_blueprints
from tatagen.errors import InputError
from tatagen.inference.decoding import Decoding
from tatagen.model.huggingface import import_model
from tatagen.tables import linearize, read_examples

from support import PIECES, SAMPLE, generate, table_row, transformers_model, write_data, write_vocabulary

UNKNOWN, PAD, END, LIMIT = 0, 1, 2, 12
TEXTS = ["How many has Lumo?", "Kito", "The share of ж wells", "Which town?", "ж", "Rural areas", "In 2015"]


@pytest.fixture(scope="module")
def madlad(tmp_path_factory):
    """Its folder, and Transformers' model."""
    folder = tmp_path_factory.mktemp("madlad")
    ids = {"unk_id": UNKNOWN, "bos_id": PAD, "eos_id": END, "pad_id": -1}
    write_vocabulary(
        folder / "spiece.model", **ids, user_defined_symbols=["<2fr>"], remove_extra_whitespaces=False
    )
    torch.manual_seed(0)
    sizes = {"vocab_size": PIECES, "d_model": 16, "d_kv": 12, "d_ff": 24, "num_heads": 2, "num_layers": 1}
    special = {"decoder_start_token_id": UNKNOWN, "pad_token_id": PAD, "eos_token_id": END}
    config = transformers.T5Config(
        **sizes, **special, feed_forward_proj="gated-gelu", tie_word_embeddings=False
    )
    peer = transformers.T5ForConditionalGeneration(config).eval()
    output_layer = torch.randn(PIECES, 16) / 4
    output_layer[:3] *= 2.5  # So that every special token is often the likeliest.
    peer.lm_head.weight = torch.nn.Parameter(output_layer)
    # The published file holds the embedding under the decoder's name alone.
    copies = ("shared.weight", "encoder.embed_tokens.weight")
    tensors = {name: value for name, value in peer.state_dict().items() if name not in copies}
    safetensors.torch.save_file(tensors, folder / "model.safetensors")
    stored = {"model_type": "t5", "feed_forward_proj": "gated-gelu", "tie_word_embeddings": False}
    (folder / "config.json").write_text(json.dumps({**stored, **sizes, **special}))
    return folder, peer


def encoded(folder, text):
    return [*sentencepiece.SentencePieceProcessor(str(folder / "spiece.model")).encode(f"<2fr> {text}"), END]


def theirs(peer, ids, **options):
    options = {"max_length": LIMIT + 1, "do_sample": False, "suppress_tokens": [PAD], **options}
    (row,) = peer.generate(torch.tensor([ids]), **options).tolist()
    return tuple(row[1:])


@pytest.mark.parametrize("beams", [1, 3])
def test_outputs_match_transformers_token_for_token(madlad, beams):
    folder, peer = madlad
    inputs = [encoded(folder, text) for text in TEXTS]
    method = "beam" if beams > 1 else "greedy"
    decoding = Decoding(decode_method=method, num_beams=beams, max_new_tokens=LIMIT, decode_batch_size=2)
    outputs = [output for (output,) in generate(import_model(folder), inputs, decoding)]
    expected = [theirs(peer, ids, num_beams=beams, repetition_penalty=1.2) for ids in inputs]
    assert [output.tokens for output in outputs] == expected
    assert [output.stop for output in outputs] == ["eos" if END in row else "length" for row in expected]
    assert {output.stop for output in outputs} == {"eos", "length"}
    assert any(UNKNOWN in ids for ids in inputs) and any(UNKNOWN in row for row in expected)


def test_an_opening_may_hold_the_unknown_token_and_an_output_may_end_in_it(madlad):
    folder, peer = madlad
    inputs, prefixes = [encoded(folder, text) for text in TEXTS[:2]], [(7, UNKNOWN, 9), (7, *[UNKNOWN] * 11)]
    decoding = Decoding(num_beams=1, max_new_tokens=LIMIT, decode_batch_size=2)
    (first,), (second,) = generate(import_model(folder), inputs, decoding, prefixes=prefixes)
    start = torch.tensor([[UNKNOWN, *prefixes[0]]])
    assert first.tokens == theirs(peer, inputs[0], repetition_penalty=1.2, decoder_input_ids=start)
    assert second.tokens == prefixes[1]


def test_blueprints_are_translated_as_transformers_translates_them(madlad, cli, tmp_path, monkeypatch):
    folder, peer = madlad
    monkeypatch.setenv("TATAGEN_CACHE", str(tmp_path / "cache"))
    rows = [table_row("A-en-1"), {**table_row("A-fr-1", ["Kito en a 12."]), "was_translated": "True"}]
    data = write_data(tmp_path / "data", train=rows)
    blueprint = Blueprint(tuple(Pair(answer="12", question=text) for text in TEXTS))
    table = read_examples(data / "train.json")[0].table
    entry = Entry(id="A-en-1", table=table, reference="Kito has 12.", blueprint=blueprint)
    (tmp_path / "gold").write_text(BlueprintFile(kind="english", entries=(entry,)).to_text())
    workflows.import_blueprints(tmp_path / "gold", data=data)

    flags = ["--gin.TRANSLATOR=local", f"--gin.TRANSLATION_MODEL={folder}", "--gin.TRANSLATION_MAX_TOKENS=12"]
    status, output, errors = cli("blueprints", "translate", "--data", data, *flags)
    assert status == 0, errors
    pieces = sentencepiece.SentencePieceProcessor(str(folder / "spiece.model"))
    written = [theirs(peer, encoded(folder, text)) for text in TEXTS]
    texts = [" ".join(pieces.decode([one for one in row if one != UNKNOWN]).split()) for row in written]
    pairs = read_blueprints(output.strip()).entries[1].blueprint.pairs
    assert [pair.question for pair in pairs] == [new or old for new, old in zip(texts, TEXTS, strict=True)]
    assert f"{sum(END not in row for row in written)} of 7 outputs" in errors


def test_a_given_table_is_decoded_as_transformers_decodes_it(madlad):
    (folder, peer), example = madlad, read_examples(SAMPLE / "test.json")[0]
    (prediction,) = workflows.infer(
        [], {"CHECKPOINT_PATH": folder, "MAX_NEW_TOKENS": LIMIT}, tables=[example]
    )
    pieces = sentencepiece.SentencePieceProcessor(str(folder / "spiece.model"))
    written = theirs(peer, [*pieces.encode(linearize(example.table)), END], repetition_penalty=1.2)
    assert prediction.text.split() == pieces.decode([one for one in written if one != UNKNOWN]).split() != []


def test_an_export_keeps_the_ids(madlad, tmp_path):
    folder, peer = madlad
    workflows.convert(folder, tmp_path)
    tokenizer = transformers.AutoTokenizer.from_pretrained(tmp_path)
    short, ids = tokenizer(["<2fr> ж", f"<2fr>  {TEXTS[2]} "], padding=True).input_ids
    assert (ids, short[-1]) == (encoded(folder, f" {TEXTS[2]} "), PAD)
    plain = {"repetition_penalty": 1.0, "max_length": None, "max_new_tokens": LIMIT}
    assert theirs(transformers_model(tmp_path), ids, **plain) == theirs(peer, ids)
    assert import_model(tmp_path).vocabulary.special == import_model(folder).vocabulary.special


@pytest.mark.parametrize(
    "arguments",
    [
        "convert {model} {out} --to run",
        "convert {model} {out} --to t5x",
        "convert {model} {out} --to t5x-legacy",
        "train --gin.INITIAL_CHECKPOINT_PATH={model} --gin.ARCHITECTURE=None --gin.MODEL_DIR={out}",
        "eval {model}",
        "infer {model} --tables {sample}/test.json --gin.CONSTRAIN_NUMBERS=True",
    ],
)
def test_what_is_written_for_t5s_ids_is_refused(madlad, arguments, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("TATAGEN_DATA", str(SAMPLE))
    places = {"model": madlad[0], "out": tmp_path / "out", "sample": SAMPLE}
    status, _, errors = cli(*(word.format(**places) for word in arguments.split()))
    assert (status, "has others (padding 1, end 2, unknown 0, start 0)" in errors) == (2, True), errors
    assert not list(tmp_path.glob("out/[!.]*"))


def test_stata_is_refused(madlad):
    with pytest.raises(InputError, match="StATA needs T5's special ids"):
        workflows.load_stata(madlad[0])
