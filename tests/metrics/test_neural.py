"""FactKB and BERTScore, through their real loading code, on tiny models with random weights."""

import shutil
import sys
import unicodedata

import pytest

from tatagen.errors import InputError
from tatagen.metrics import MetricModels, bertscore
from tatagen.metrics.bertscore import BertScore
from tatagen.metrics.factkb import FactKb
from tatagen.metrics.neural import TransformersModel
from tatagen.tables import Example, Prediction, Table, linearize
from tatagen.workflows import score

torch = pytest.importorskip("torch")
transformers = pytest.importorskip("transformers")

TABLE = Table(title="Wells", grid=(("Town", "Wells"), ("Kito", 12), ("Lumo", 7)))
REFERENCES = ("Kito has 12 wells.", "Доля семей выросла", "Ìdá àwọn ọmọdé")
TEXTS = ["Lumo has 7 wells, and Kito has 12.", "Доля семей", "Kito"]
EXAMPLE = Example(id="A-en-1", table=TABLE, references=REFERENCES)
POSITIONS = 64


def save_model(folder, kind, **options):
    letters = sorted(set("".join([*REFERENCES, *TEXTS, linearize(TABLE)])) - {" "})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *letters, *(f"##{letter}" for letter in letters)]
    vocabulary = {piece: index for index, piece in enumerate(pieces)}
    transformers.BertTokenizer(vocab=vocabulary, do_lower_case=False).save_pretrained(folder)
    sizes = {"hidden_size": 16, "num_attention_heads": 2, "intermediate_size": 16, "num_hidden_layers": 4}
    config = transformers.BertConfig(
        vocab_size=len(pieces), max_position_embeddings=POSITIONS, initializer_range=0.4, **sizes, **options
    )
    torch.manual_seed(0)
    kind(config).save_pretrained(folder)
    return folder


@pytest.fixture(autouse=True)
def one_thread():
    """On a busy machine, threads spend far longer waiting for each other than these models take."""
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


@pytest.fixture(scope="module")
def encoder(tmp_path_factory):
    return save_model(tmp_path_factory.mktemp("encoder"), transformers.BertForMaskedLM)


@pytest.fixture(scope="module")
def classifier(tmp_path_factory):
    return save_model(tmp_path_factory.mktemp("classifier"), transformers.BertForSequenceClassification)


@pytest.mark.parametrize(("asked", "layer"), [(None, 3), (1, 1)])
def test_bertscore_is_the_papers_formula_worked_one_pair_at_a_time(encoder, asked, layer):
    tokenizer = transformers.AutoTokenizer.from_pretrained(encoder)
    whole = transformers.AutoModel.from_pretrained(encoder)

    def embed(text):
        return whole(**tokenizer(text, return_tensors="pt"), output_hidden_states=True).hidden_states[layer][
            0
        ]

    def match(ours, theirs):
        best = [torch.cosine_similarity(token[None], embed(theirs)).max() for token in embed(ours)[1:-1]]
        return torch.stack(best).mean().item()

    with torch.no_grad():
        expected = [max(2 / (1 / match(t, r) + 1 / match(r, t)) for r in REFERENCES) for t in TEXTS]
    metric = BertScore(encoder, asked)
    assert metric.text_scores(TEXTS, [EXAMPLE] * 3) == pytest.approx(expected, abs=1e-5)
    assert f"|layer:{layer}|" in metric.signature


def test_bertscore_gives_a_decomposed_copy_1_and_silence_0(encoder):
    texts = [unicodedata.normalize("NFD", REFERENCES[2]), " "]
    assert BertScore(encoder).text_scores(texts, [EXAMPLE] * 2) == pytest.approx([1, 0], abs=1e-5)


def test_bertscore_embeds_each_distinct_text_once(encoder, monkeypatch):
    metric, run, read = BertScore(encoder), TransformersModel.run, []
    expected = metric.text_scores(TEXTS, [EXAMPLE] * 3)
    monkeypatch.setattr(bertscore, "_TEXTS_AT_ONCE", 2)
    monkeypatch.setattr(
        TransformersModel, "run", lambda self, rows, name: read.extend(rows) or run(self, rows, name)
    )
    assert metric.text_scores(TEXTS * 2, [EXAMPLE] * 6) == pytest.approx(expected * 2, abs=1e-5)
    assert len(read) == len(TEXTS) + len(REFERENCES)


def test_factkb_is_the_second_class_of_the_text_paired_with_its_table(classifier, caplog):
    peer = transformers.pipeline("text-classification", str(classifier), top_k=None)
    cut = {"truncation": True, "max_length": POSITIONS}
    classes = (peer({"text": text, "text_pair": linearize(TABLE)}, **cut) for text in TEXTS)
    expected = [next(c["score"] for c in found if c["label"] == "LABEL_1") for found in classes]
    assert FactKb(classifier).text_scores([*TEXTS, ""], [EXAMPLE] * 4) == pytest.approx(
        [*expected, 0], abs=1e-5
    )
    assert f"only the first {POSITIONS} tokens of 1 inputs" in caplog.text


def test_factkb_scores_only_the_english_tables(classifier, caplog):
    examples = [EXAMPLE, Example(id="A-ru-1", table=TABLE)]
    predictions = [Prediction(id=row.id, text=text) for row, text in zip(examples, TEXTS, strict=False)]
    options = {"metrics": ["factkb"], "models": MetricModels(factkb=classifier)}
    scores = score(predictions, examples, **options)
    assert scores.by_language == {"en": scores.overall, "ru": {}}
    assert "1 of the 2 tables" in caplog.text
    with pytest.raises(InputError, match="factkb reads only English"):
        score(predictions[1:], examples, **options)


def test_the_signature_follows_the_weights_and_not_the_path(encoder, tmp_path):
    copy = shutil.copytree(encoder, tmp_path / encoder.name)
    assert BertScore(copy).signature == BertScore(encoder).signature
    save_model(copy, transformers.BertForSequenceClassification, type_vocab_size=3)
    assert BertScore(copy).signature != BertScore(encoder).signature


def test_models_that_would_give_meaningless_scores_are_refused(encoder, tmp_path):
    with pytest.raises(InputError, match="has no weights for"):
        FactKb(encoder)
    with pytest.raises(InputError, match="has 3 classes"):
        FactKb(save_model(tmp_path / "three", transformers.BertForSequenceClassification, num_labels=3))
    with pytest.raises(InputError, match="from 1 to 4"):
        BertScore(encoder, 5)
    with pytest.raises(InputError, match="has no tokeniser"):
        BertScore(
            shutil.copytree(encoder, tmp_path / "bare", ignore=shutil.ignore_patterns("token*", "vocab*"))
        )
    transformers.T5Config().save_pretrained(tmp_path / "t5")
    with pytest.raises(InputError, match="has a decoder"):
        BertScore(tmp_path / "t5")


def test_a_missing_or_damaged_folder_is_named(encoder, tmp_path):
    with pytest.raises(InputError, match=r"absent is not a folder\. Give --bertscore-model"):
        BertScore(tmp_path / "absent")
    (shutil.copytree(encoder, tmp_path / "cut") / "model.safetensors").write_bytes(b"cut short")
    with pytest.raises(InputError, match="cut could not be loaded for bertscore"):
        BertScore(tmp_path / "cut")


@pytest.mark.parametrize("metric", [BertScore, FactKb])
def test_without_the_extra_the_error_says_how_to_install_it(metric, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(InputError, match=r"needs transformers.*tatagen\[neural\]"):
        metric()
