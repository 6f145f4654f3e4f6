"""An export's tokeniser, under Transformers, against SentencePiece itself."""

import dataclasses
import io
import json
import unicodedata

import hypothesis
import pytest
import sentencepiece
import transformers
from hypothesis import strategies
from sentencepiece.sentencepiece_model_pb2 import ModelProto

from tatagen.errors import InputError
from tatagen.model.huggingface import export_model
from tatagen.model.pretrained import Model
from tatagen.model.vocabulary import load_vocabulary
from tatagen.tables import LANGUAGES, linearize, read_folder

from support import ONE_LAYER, PIECES, noisy_params, write_vocabulary

SENTENCES = {
    "ar": "بلغت النسبةُ ١٢٫٥٪ في المناطق الريفيّة، أَيْ ﻻ تزال منخفضةً.",
    "en": "The  ﬁrst ½ of wells (<5 m) | 12.5% … 🚰",
    "fr": "En 2015, 12,5\u00a0% des ménages à Kito l’ont reçu\u202f!",
    "ha": "Ƙananan yara ɗari ne suka ɓace a ƙauyen 'yan Kito.",
    "ig": "Ọnụọgụ ụmụ nwaanyị ṅụrụ mmiri bụ pasentị 12.",
    "pt": "A 1.ª região tem 12,5 km² e três poços, não é?",
    "ru": "В районе № 3 доля семей с водоёмом — 12,5\t%.\r\n",
    "sw": " Asilimia 12 ya kaya zina ng'ombe na kisima. ",
    "yo": "Ìdá ọgọ́rùn-ún àwọn ọmọdé tí ó ń ṣiṣẹ́ jẹ́ e\u0301\u0323 méjìlá.",
}
LETTERS, SPACES = "eoạêÉниا１²～\u0600", " \n\u00a0\u200b\u200d"
MARKS = "\u064e\u0651\u0654\u0300\u0301\u0302\u0306\u0323"


def exported(source, folder, spare_rows=0):
    """Transformers' tokeniser for an export with this vocabulary, and SentencePiece's."""
    vocabulary = load_vocabulary(source)
    architecture = dataclasses.replace(ONE_LAYER, vocab_size=vocabulary.num_pieces + spare_rows)
    params = noisy_params(architecture)
    export_model(Model(name="tiny", architecture=architecture, vocabulary=vocabulary, params=params), folder)
    pieces = sentencepiece.SentencePieceProcessor(model_proto=vocabulary.proto)
    return transformers.AutoTokenizer.from_pretrained(folder), pieces


def add_sentinels(path):
    """As mT5's vocabulary has them: its last hundred pieces, counted down."""
    proto = ModelProto.FromString(path.read_bytes())
    for number in reversed(range(100)):
        proto.pieces.add(piece=f"▁<extra_id_{number}>", type=ModelProto.SentencePiece.USER_DEFINED)
    path.write_bytes(proto.SerializeToString())
    return path


@pytest.fixture(scope="module")
def like_mt5(tmp_path_factory):
    folder = tmp_path_factory.mktemp("like_mt5")
    path = write_vocabulary(
        folder / "spiece.model", pieces=PIECES + 256, byte_fallback=True, user_defined_symbols=["<", ">"]
    )
    return exported(add_sentinels(path), folder / "export", spare_rows=12)


@pytest.mark.parametrize("language", LANGUAGES)
def test_tokens_and_text_are_sentencepieces_in_every_language(like_mt5, language):
    tokenizer, pieces = like_mt5
    for text in (
        SENTENCES[language],
        *(unicodedata.normalize(f, SENTENCES[language]) for f in ("NFC", "NFD")),
    ):
        ids = [*pieces.encode(text), 1]
        assert tokenizer(text).input_ids == ids
        assert tokenizer.decode(ids, skip_special_tokens=True) == pieces.decode(ids)


@pytest.mark.parametrize(
    "text",
    ["", "  ", "<extra_id_0> has <extra_id_99>.", "a<extra_id_1>", "<0x41>", "한국어 \u1112\u1161\u11ab"],
)
def test_sentinels_and_odd_texts(like_mt5, text):
    tokenizer, pieces = like_mt5
    assert tokenizer(text).input_ids == [*pieces.encode(text), 1]
    assert tokenizer.decode(pieces.encode(text)) == pieces.decode(pieces.encode(text))
    assert len(tokenizer) == pieces.vocab_size()


@hypothesis.settings(derandomize=True, deadline=None, max_examples=300)
@hypothesis.given(strategies.text(LETTERS + MARKS + SPACES))
def test_any_order_of_letters_marks_and_spaces_is_normalised_alike(like_mt5, text):
    tokenizer, pieces = like_mt5
    assert tokenizer.backend_tokenizer.normalizer.normalize_str(text) == pieces.normalize(text)


def test_the_tokeniser_survives_being_saved_again(like_mt5, tmp_path):
    tokenizer, pieces = like_mt5
    tokenizer.save_pretrained(tmp_path)
    again = transformers.AutoTokenizer.from_pretrained(tmp_path)(SENTENCES["yo"])
    assert (again.input_ids, set(again)) == (
        [*pieces.encode(SENTENCES["yo"]), 1],
        {"input_ids", "attention_mask"},
    )


def test_t5s_sentinels_and_added_tokens_keep_their_rows(tmp_path):
    write_vocabulary(tmp_path / "spiece.model")
    (tmp_path / "added_tokens.json").write_text(json.dumps({"<sep>": PIECES + 101}))
    tokenizer, pieces = exported(tmp_path, tmp_path / "export", spare_rows=128)
    kito = pieces.encode("Kito")
    ids = tokenizer("Kito <extra_id_0> Kito <sep> Kito<extra_id_99>").input_ids
    assert ids == [*kito, PIECES + 99, *kito, PIECES + 101, *kito, PIECES, 1]


def test_a_vocabulary_that_is_not_unigram_is_refused(tmp_path):
    with pytest.raises(InputError, match="not a unigram model"):
        exported(write_vocabulary(tmp_path / "spiece.model", model_type="bpe"), tmp_path / "export")


@pytest.mark.parametrize("name", ["stand-in", pytest.param("google/flan-t5-small", marks=pytest.mark.hub)])
def test_tatas_texts_differ_only_where_two_splits_are_exactly_as_likely(name, real_data, tmp_path):
    rows = [row for split in read_folder(real_data / "tata").values() for row in split]
    texts = sorted({text for row in rows for text in (linearize(row.table), *row.references)})
    if name == "stand-in":
        ids = {"pad_id": 0, "eos_id": 1, "unk_id": 2, "bos_id": -1}
        options = {"vocab_size": 4000, "byte_fallback": True, "character_coverage": 0.99, "minloglevel": 2}
        sentencepiece.SentencePieceTrainer.train(
            sentence_iterator=iter(texts[::8]), model_writer=(model := io.BytesIO()), **ids, **options
        )
        (name := tmp_path / "spiece.model").write_bytes(model.getvalue())
        add_sentinels(name)
    tokenizer, pieces = exported(name, tmp_path / "export")
    found, expected = tokenizer(texts, add_special_tokens=False).input_ids, pieces.encode(texts)
    differing = [pair for pair in zip(found, expected, strict=True) if pair[0] != pair[1]]
    assert len(differing) < len(texts) / 1000
    for ours, theirs in differing:
        assert pieces.decode(ours) == pieces.decode(theirs)
        assert sum(pieces.get_score(ours)) == pytest.approx(sum(pieces.get_score(theirs)), abs=1e-3)
    known = [ids for ids in expected if pieces.unk_id() not in ids]
    assert tokenizer.batch_decode(known) == pieces.decode(known)
