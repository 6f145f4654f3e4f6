"""Ways of putting a true claim that English lacks. The tables and sentences are model-written.

Of `[true|false]` in a sentence, the first is to be supported and the second not.
"""

import re

import pytest

from tatagen.grammar.table.plans.trimming import trimmed
from tatagen.language.lexicon import lexicon_of
from tatagen.language.number_words import read_numbers
from tatagen.metrics.attribution import Checker
from tatagen.tables.user_tables import read_tables

CHECKER = Checker.load()
CHOICE = re.compile(r"\[(.*?)\|(.*?)\]")
AR_TOWNS = "المدينة,الأسر التي لديها بئر / كيتو,21% / لومو,50% / بانا,44%"
PT_TOWNS = "Distrito,Famílias com poço / Kito,21% / Lumo,50% / Pana,44%"
CLAIMS = {
    "a negated verb names a negated label": [
        (
            "pt",
            "Veículo,Famílias / Veículo próprio,52% / Veículo alugado,31% / Nenhum veículo,17%",
            "[17|31]% das famílias não têm veículo.",
        ),
        (
            "ar",
            "التأمين,الأسر / تأمين خاص,52% / تأمين حكومي,31% / من دون تأمين,17%",
            "لم تحصل [17|31]% من الأسر على تأمين.",
        ),
        (
            "sw",
            "Mkopo,Kaya / Mkopo wa benki,52% / Mkopo wa chama,31% / Hakuna mkopo,17%",
            "Asilimia [17|31] ya kaya hazijapokea mkopo.",
        ),
    ],
    "an attached 'and' lists labels": [
        (
            "ar",
            "المنطقة,الأسر / الشمال,21% / الجنوب,21% / الشرق,44%",
            "بلغت النسبة 21% في الشمال [والجنوب|والشرق].",
        )
    ],
    "'by' in brackets gives a value": [
        ("ar", AR_TOWNS, "الأسر التي لديها بئر في لومو (بنسبة 50%) أكثر من كيتو (بنسبة [21|29]%).")
    ],
    "'more likely' is no rise": [
        ("ar", AR_TOWNS, "تزيد احتمالية أن يكون لدى الأسر بئر في [لومو|كيتو] مقارنة مع بانا.")
    ],
    "a superlative follows its number": [
        ("ar", AR_TOWNS, "تتراوح النسبة بين [21|25]% بحد أدنى في كيتو و50% في لومو.")
    ],
    "a dual has two cases": [
        (
            "ar",
            "السيارات,الأسر / سيارة واحدة,52% / سيارتان,31% / ثلاث سيارات,17%",
            "لدى [31|52]% من الأسر سيارتين.",
        )
    ],
    "a rate may say what it is per": [
        (
            "sw",
            "Wilaya,Kiwango cha mavuno / Kito,2.8 / Lumo,3.4",
            "Kito ilikuwa na kiwango cha mavuno cha [2.8|3.4] kwa kila shamba.",
        ),
        (
            "ha",
            "Gunduma,Shanu ga kowane gida / Kito,2.8 / Lumo,3.4",
            "A Kito akwai shanu [2.8|3.4] ga duk gida.",
        ),
    ],
    "a percentage is no rate's base": [
        ("pt", PT_TOWNS, "Em Kito, o poço é referido por [21|44]% das famílias.")
    ],
    "a comparative with no 'than' ranks": [
        (
            "pt",
            PT_TOWNS,
            "A percentagem é inferior em [Kito|Pana] em comparação com todos os outros distritos.",
        )
    ],
    "a counting word names no rows": [
        (
            "ar",
            "المدينة,الوفيات لكل 1000 / كيتو,21 / لومو,50 / بانا,44",
            "سجلت كيتو [21|50] حالة وفاة لكل 1000.",
        ),
    ],
    "a low level is no fall": [
        (
            "ar",
            "المدينة,انتشار ضعف الدخل / كيتو,21% / لومو,50% / بانا,44%",
            "بلغ انتشار انخفاض الدخل [21|50]% في كيتو.",
        ),
    ],
    "a name is respelt": [
        (
            "yo",
            "Agbègbè,Ìdílé tó ní kànga / Zaco,21% / Lumo,50% / Pana,44%",
            "Ìdá [21|50] nínú ọgọ́rùn ìdílé ní Sako ló ní kànga.",
        )
    ],
}


@pytest.mark.parametrize(
    ("language", "table", "text"),
    [pytest.param(*case, id=f"{case[0]}: {name}") for name, cases in CLAIMS.items() for case in cases],
)
def test_only_the_true_claim_is_supported(language, table, text):
    (example,) = read_tables([line.split(",") for line in table.split(" / ")], language=language)
    assert CHECKER.check(CHOICE.sub(r"\1", text), example).verdict == "supported"
    assert CHECKER.check(CHOICE.sub(r"\2", text), example).verdict != "supported"


@pytest.mark.parametrize(("word", "hedge"), [("tóju", "over"), ("toju", "over"), ("tọ́jú", None)])
def test_an_accent_tells_a_word_from_a_cue(word, hedge):
    (number,) = read_numbers(f"Wọ́n {word} ìdá 40 àwọn màlúù.", "yo")
    assert number.hedge == hedge


def test_a_reduplicated_noun_matches_its_verb():
    assert lexicon_of("yo").term("kikawe") == lexicon_of("yo").term("kawe")


@pytest.mark.parametrize(
    ("language", "sentence", "text"),
    [
        ("ar", "لدى ما يقرب من ثلثي المزارع (65%) بئر.", "لدى 65% من المزارع بئر."),
        ("ar", "ومع ذلك، ارتفعت أيضًا النسبة بشكل كبير.", "ارتفعت النسبة."),
        ("pt", "Cerca de dois terços das quintas (65%) têm poço.", "65% das quintas têm poço."),
        (
            "ha",
            "Saboda haka, yawancin gonaki (kashi 65) suna da rijiya.",
            "Kashi 65 na gonaki suna da rijiya.",
        ),
        ("yo", "Ọ̀pọ̀lọpọ̀ (ìdá 65) àwọn oko ló ní kànga.", "Ìdá 65 àwọn oko ló ní kànga."),
        ("ig", "N'otu aka ahụ, ọnụahịa gbadara.", "Ọnụahịa gbadara."),
    ],
)
def test_a_share_in_words_and_a_link_to_the_report_are_trimmed(language, sentence, text):
    assert trimmed(sentence, language) == text
