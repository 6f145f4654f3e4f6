import math
import unicodedata

import pytest
import sacrebleu

from tatagen.errors import InputError
from tatagen.metrics import corpus_scores, load_metrics

TEXTS = ["The share rose to 41% in 2014.", "Most women own a phone, but few own land"]
REFERENCES = [
    ["In 2014 the share rose to 41%.", "The share rose to 41% by 2014.", "It rose."],
    ["Most Women own a phone, and very few of them own land."],
]
SENTENCES = {
    "ar": "ارتفعت النسبة، في المدن، إلى ٤١٪ هذا العام",
    "en": "The share rose to 41% this year",
    "fr": "La part des ménages s'élève à 41 % cette année",
    "ha": "Ƙididdigar ɗalibai ta ƙaru zuwa kashi 41",
    "ig": "Ọnụọgụ ụmụ nwaanyị rịrị elu ruo 41",
    "pt": "A proporção de famílias subiu para 41%",
    "ru": "Доля семей выросла до 41 % в этом году",
    "sw": "Asilimia ya kaya iliongezeka hadi 41",
    "yo": "Ìdá àwọn ọmọdé pọ̀ sí 41 ní ọdún yìí",
}


@pytest.mark.parametrize(("paper", "filler", "smoothing"), [(False, None, "exp"), (True, "", "none")])
def test_english_scores_are_sacrebleus(paper, filler, smoothing):
    first, second = REFERENCES
    streams = [[first[0], second[0]], [first[1], filler], [first[2], filler]]
    expected = {
        "chrf": sacrebleu.CHRF(lowercase=True).corpus_score(TEXTS, streams).score / 100,
        "bleu": sacrebleu.BLEU(smooth_method=smoothing).corpus_score(TEXTS, streams).score / 100,
    }
    assert corpus_scores(TEXTS, REFERENCES, paper=paper) == pytest.approx(expected)


def test_only_the_papers_padding_lets_a_short_text_escape_the_brevity_penalty():
    texts, references = ["a b c d", "w x y z"], [["a b c d e f g h i j k l"], ["w x y z", "w x y z z"]]
    # Every n-gram matches, and 8 words stand against 12 + 4.
    assert corpus_scores(texts, references)["bleu"] == pytest.approx(math.exp(1 - 16 / 8))
    assert corpus_scores(texts, references, paper=True)["bleu"] == pytest.approx(1)


def test_only_the_default_bleu_is_smoothed():
    texts, references = ["a b c x"], [["a b c d"]]
    assert corpus_scores(texts, references)["bleu"] == pytest.approx((3 / 4 * 2 / 3 * 1 / 2 * 1 / 2) ** 0.25)
    assert corpus_scores(texts, references, paper=True)["bleu"] == 0


@pytest.mark.parametrize("sentence", SENTENCES.values(), ids=SENTENCES)
def test_every_language_scores_a_copy_above_a_part_above_nothing(sentence):
    part = sentence.split(maxsplit=1)[1]
    copy, partial, nothing = (corpus_scores([text], [[sentence]]) for text in (sentence, part, ""))
    assert copy == pytest.approx({"chrf": 1, "bleu": 1})
    assert all(0 == nothing[name] < partial[name] < copy[name] <= 1 for name in copy)


@pytest.mark.parametrize("forms", [("NFC", "NFD"), ("NFD", "NFC")])
def test_composed_and_decomposed_letters_match_except_under_the_papers_settings(forms):
    text, reference = (unicodedata.normalize(form, SENTENCES["yo"]) for form in forms)
    assert corpus_scores([text], [[reference]]) == pytest.approx({"chrf": 1, "bleu": 1})
    assert max(corpus_scores([text], [[reference]], paper=True).values()) < 0.5


@pytest.mark.parametrize(
    ("text", "words"),
    [("المدن، والقرى؟", 4), ("«oui»", 3), ("١٣٫٢٪", 2), ("pọ̀si", 1), ("d’eau", 1), ("in 2014.", 3)],
)
def test_bleu_detaches_punctuation_in_any_script_and_keeps_words_whole(text, words):
    ((length, *_),) = load_metrics(["bleu"])["bleu"].statistics([text], [[text]])
    assert length == words


@pytest.mark.parametrize("name", ["chrf", "bleu"])
def test_a_resample_of_the_statistics_scores_as_that_resample_of_the_texts(name):
    metric, sample = load_metrics([name])[name], [1, 1, 0]
    statistics = metric.statistics(TEXTS, REFERENCES)
    expected = corpus_scores([TEXTS[i] for i in sample], [REFERENCES[i] for i in sample])[name]
    assert metric.score([statistics[i] for i in sample]) == expected


def test_signatures_say_whether_text_was_normalised():
    assert all("norm:nfc" in metric.signature for metric in load_metrics("chrf,bleu").values())
    assert all("norm:none" in metric.signature for metric in load_metrics("chrf,bleu", paper=True).values())


def test_a_text_without_a_reference_is_counted_and_left_out(caplog):
    assert corpus_scores([*TEXTS, "stray"], [*REFERENCES, [" "]]) == corpus_scores(TEXTS, REFERENCES)
    assert "1 of 3" in caplog.text


@pytest.mark.parametrize(
    ("references", "metrics", "message"),
    [
        ([["a", "b"]], ["chrf"], "one list for each text"),
        (["a", "b"], ["chrf"], "one list for each text"),
        ([[], []], ["chrf"], "nothing to score"),
        (REFERENCES, ["rouge"], "'rouge'. Choose from chrf, bleu"),
        (REFERENCES, [], "No metric"),
    ],
)
def test_arguments_that_would_give_a_wrong_score_are_refused(references, metrics, message):
    with pytest.raises(InputError, match=message):
        corpus_scores(TEXTS, references, metrics=metrics)
