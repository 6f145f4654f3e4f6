"""Paragraphs in each language but English. The tables and the wordings are model-written."""

import pytest

from tatagen.grammar.table import Choices, Describer, languages, load_wording
from tatagen.metrics.attribution import Checker
from tatagen.tables.user_tables import read_tables

CHECKER = Checker.load()
# Each one's unit, and its rows between bars. The labels are English, so all must be translated.
TABLES = {
    "exception": (
        "",
        "Country,2010,2020|France,41%,55%|Kenya,30%,48%|United States,44%,31%|Switzerland,50%,66%",
    ),
    "boom": ("tonnes", "Year,Value|2010,100|2011,400|2012,900|2013,1400|2014,800|2015,300|2016,110"),
    "projection": ("", "Year,Value|2010,120|2015,150|2020,190|2030 (projected),260"),
    "money": ("million euros", "Country,Value|Netherlands,2.5|United Kingdom,1.8|Italy,1.2|Total,5.5"),
    "months": ("", "Month,Value|January 2024,20|February 2024,23|March 2024,30"),
}
EXPECTED = {
    "ar": {
        "exception": (
            "زادت النسبة في 3 من أصل 4 من الدول من عام 2010 إلى عام 2020. كان الاستثناء في الولايات "
            "المتحدة، حيث انخفضت بمقدار 13 نقطة مئوية، من 44% في عام 2010 إلى 31% في عام 2020. في عام "
            "2020، سجلت النسبة أعلى مستوى في سويسرا (66%)."
        ),
        "boom": (
            "زادت القيمة من 100 طن متري في عام 2010 إلى ذروتها عند 1,400 في عام 2013، ثم انخفضت إلى 110 "
            "في عام 2016. من عام 2015 (300) إلى عام 2016، انخفضت بنسبة 63%."
        ),
        "projection": (
            "زادت القيمة بنسبة 58%، من 120 في عام 2010 إلى 190 في عام 2020. وفقًا للتوقعات، ستبلغ 260 في "
            "عام 2030."
        ),
        "money": (
            "تبلغ القيمة 5.5 مليون يورو بشكل عام. تسجل أعلى مستوى في هولندا (2.5 مليون يورو)، يلي ذلك "
            "المملكة المتحدة (1.8 مليون) ثم إيطاليا (1.2 مليون). يتركز 45% من الإجمالي في هولندا."
        ),
        "months": ("زادت القيمة بنسبة 50%، من 20 في يناير 2024 إلى 30 في مارس 2024."),
    },
    "de": {
        "exception": (
            "Der Anteil stieg zwischen 2010 und 2020 in drei der vier Länder. Die Ausnahme waren die "
            "Vereinigten Staaten; hier sank er um 13 Punkte, von 44 % im Jahr 2010 auf 31 % im Jahr 2020."
            " Im Jahr 2020 war der Anteil in der Schweiz am höchsten (66 %)."
        ),
        "boom": (
            "Der Wert stieg von 100 Tonnen im Jahr 2010 auf einen Höchststand von 1.400 Tonnen im Jahr "
            "2013 und sank dann auf 110 Tonnen im Jahr 2016. Er sank zwischen 2015 (300 Tonnen) und 2016 "
            "um 63 %."
        ),
        "projection": (
            "Der Wert stieg um 58 %, von 120 im Jahr 2010 auf 190 im Jahr 2020. Er liegt laut Prognose im"
            " Jahr 2030 bei 260."
        ),
        "money": (
            "Der Wert liegt insgesamt bei 5,5 Millionen Euro. Er ist in den Niederlanden am höchsten (2,5"
            " Millionen Euro), dahinter folgen das Vereinigte Königreich (1,8 Millionen) und Italien (1,2"
            " Millionen). Die Niederlande machen 45 % des Gesamtwerts aus."
        ),
        "months": ("Der Wert stieg um 50 %, von 20 im Januar 2024 auf 30 im März 2024."),
    },
    "es": {
        "exception": (
            "El porcentaje aumentó en tres de los cuatro países entre 2010 y 2020. La excepción fue "
            "Estados Unidos, donde disminuyó 13 puntos porcentuales, del 44 % en 2010 al 31 % en 2020. En"
            " 2020, el porcentaje fue más alto en Suiza (66 %)."
        ),
        "boom": (
            "El valor aumentó de 100 toneladas en 2010 a un máximo de 1.400 toneladas en 2013 y luego "
            "disminuyó a 110 toneladas en 2016. Entre 2015 (300 toneladas) y 2016, disminuyó un 63 %."
        ),
        "projection": (
            "El valor aumentó un 58 %, de 120 en 2010 a 190 en 2020. Según las proyecciones, será de 260 "
            "en 2030."
        ),
        "money": (
            "El valor es de 5,5 millones de euros en total. Es más alto en los Países Bajos (2,5 millones"
            " de euros), por delante de Reino Unido (1,8 millones) e Italia (1,2 millones). Los Países "
            "Bajos representan el 45 % del total."
        ),
        "months": ("El valor aumentó un 50 %, de 20 en enero de 2024 a 30 en marzo de 2024."),
    },
    "fr": {
        "exception": (
            "Le pourcentage a augmenté dans trois des quatre pays entre 2010 et 2020. Les États-Unis font"
            " exception, passant de 44 % en 2010 à 31 % en 2020, soit une baisse de 13 points. En 2020, "
            "le pourcentage était le plus élevé en Suisse (66 %)."
        ),
        "boom": (
            "Le chiffre a augmenté, passant de 100 tonnes en 2010 à un pic de 1 400 tonnes en 2013, puis "
            "a baissé à 110 tonnes en 2016. Entre 2015 (300 tonnes) et 2016, il a baissé de 63 %."
        ),
        "projection": (
            "Le chiffre est passé de 120 en 2010 à 190 en 2020, soit une hausse de 58 %. Selon les "
            "projections, il sera de 260 en 2030."
        ),
        "money": (
            "Le chiffre est de 5,5 millions d'euros au total. Il est le plus élevé aux Pays-Bas (2,5 "
            "millions d'euros), devant le Royaume-Uni (1,8 million) et l'Italie (1,2 million). Les "
            "Pays-Bas représentent 45 % du total."
        ),
        "months": ("Le chiffre est passé de 20 en janvier 2024 à 30 en mars 2024, soit une hausse de 50 %."),
    },
    "ha": {
        "exception": (
            "Kason ya ƙaru a ƙasashe 3 daga cikin 4 tsakanin 2010 da 2020. Ya ragu a Amurka saɓanin "
            "sauran, daga kashi 44% a 2010 zuwa kashi 31% a 2020. A 2020, kason ya fi yawa a Suwizalan "
            "(kashi 66%)."
        ),
        "boom": (
            "Adadin ya ƙaru daga 100 tonnes a 2010 zuwa 1,400 tonnes a 2013, sannan ya ragu zuwa 110 "
            "tonnes a 2016. Tsakanin 2015 (300 tonnes) da 2016, ya ragu da kashi 63%."
        ),
        "projection": (
            "Adadin ya ƙaru da kashi 58%, daga 120 a 2010 zuwa 190 a 2020. Ana hasashen cewa adadin zai "
            "kasance 260 a 2030."
        ),
        "money": (
            "Adadin ya kasance € miliyan 5.5 gabaɗaya. Ya fi yawa a Holan (€ miliyan 2.5), sai Biritaniya"
            " (€ miliyan 1.8) da Italiya (€ miliyan 1.2). Ya kasance € miliyan 2.5 a Holan, wato kashi "
            "45% na jimillar (€ miliyan 5.5)."
        ),
        "months": ("Adadin ya ƙaru da kashi 50%, daga 20 a Janairu 2024 zuwa 30 a Maris 2024."),
    },
    "ig": {
        "exception": (
            "Pasenteji gbagoro na mba 3 n'ime 4 n'etiti 2010 na 2020. N'adịghị ka ndị ọzọ, ọ gbadara na "
            "United States, site na 44% na 2010 ruo 31% na 2020. Na 2020, pasenteji kachasị na "
            "Switzerland (66%)."
        ),
        "boom": (
            "Ọnụọgụ gbagoro site na 100 tonnes na 2010 ruo 1,400 tonnes na 2013, emesịa ọ gbadara ruo 110"
            " tonnes na 2016. Ọ gbadara site na 300 tonnes na 2015 ruo 110 tonnes na 2016, nke bụ mgbada "
            "nke 63%."
        ),
        "projection": (
            "Ọnụọgụ gbagoro site na 120 na 2010 ruo 190 na 2020, nke bụ mmụba nke 58%. A na-atụ anya na ọ"
            " ga-abụ 260 na 2030."
        ),
        "money": (
            "Ọnụọgụ bụ €5.5 nde na mkpokọta. Ọ kachasị na Netherlands (€2.5 nde), nke sotere ya bụ United"
            " Kingdom (€1.8 nde) yana Italy (€1.2 nde). Ọ bụ €2.5 nde na Netherlands, mebere pasentị 45 "
            "nke mgbakọta (€5.5 nde)."
        ),
        "months": ("Ọnụọgụ gbagoro site na 20 na Jenụwarị 2024 ruo 30 na Maachị 2024, nke bụ mmụba nke 50%."),
    },
    "pt": {
        "exception": (
            "A percentagem aumentou em três dos quatro países entre 2010 e 2020. A exceção foram os "
            "Estados Unidos, onde diminuiu 13 pontos, de 44% em 2010 para 31% em 2020. Em 2020, a "
            "percentagem foi mais elevada na Suíça (66%)."
        ),
        "boom": (
            "O valor aumentou de 100 toneladas métricas em 2010 para um máximo de 1 400 em 2013 e depois "
            "diminuiu para 110 em 2016. Entre 2015 (300) e 2016, diminuiu 63%."
        ),
        "projection": (
            "O valor aumentou 58%, de 120 em 2010 para 190 em 2020. Segundo as projeções, será de 260 em "
            "2030."
        ),
        "money": (
            "O valor é de 5,5 milhões de euros no total. É mais elevado nos Países Baixos (2,5 milhões de"
            " euros), seguindo-se o Reino Unido (1,8 milhões) e a Itália (1,2 milhões). Os Países Baixos "
            "representam 45% do total."
        ),
        "months": ("O valor aumentou 50%, de 20 em janeiro de 2024 para 30 em março de 2024."),
    },
    "ru": {
        "exception": (
            "С 2010 по 2020 год доля выросла в 3 из 4 стран. Исключение — Соединенные Штаты, где она "
            "снизилась на 13 процентных пунктов, с 44 % в 2010 году до 31 % в 2020 году. В 2020 году доля"
            " была выше всего в Швейцарии (66 %)."
        ),
        "boom": (
            "Показатель вырос с 100 тонн в 2010 году до максимума в 1 400 тонн в 2013 году, а затем "
            "снизился до 110 тонн в 2016 году. В 2016 году он был на 63 % ниже, чем в 2015 году (300 "
            "тонн)."
        ),
        "projection": (
            "Показатель вырос на 58 %, с 120 в 2010 году до 190 в 2020 году. По прогнозу он составит 260 "
            "в 2030 году."
        ),
        "money": (
            "Показатель составляет 5,5 млн евро в целом. Он выше всего в Нидерландах (2,5 млн евро), "
            "далее — Великобритания (1,8 млн) и Италия (1,2 млн). Нидерланды дают 45 % от общего "
            "значения."
        ),
        "months": ("Показатель вырос на 50 %, с 20 за январь 2024 до 30 за март 2024."),
    },
    "sw": {
        "exception": (
            "Kati ya 2010 na 2020, kiwango kiliongezeka katika nchi 3 kati ya 4. Hali ni kinyume katika "
            "Marekani, ambapo kilipungua kwa pointi 13 za asilimia, kutoka 44% mwaka wa 2010 hadi 31% "
            "mwaka wa 2020. Mwaka wa 2020, kiwango kilikuwa juu zaidi katika Uswisi (66%)."
        ),
        "boom": (
            "Kiwango kiliongezeka kutoka 100 tani mita mwaka wa 2010 hadi kilele cha 1,400 mwaka wa 2013,"
            " kisha kilipungua hadi 110 mwaka wa 2016. Kati ya 2015 (300) na 2016, kilipungua kwa 63%."
        ),
        "projection": (
            "Kiwango kiliongezeka kwa 58%, kutoka 120 mwaka wa 2010 hadi 190 mwaka wa 2020. Kinakadiriwa "
            "kuwa 260 mwaka wa 2030."
        ),
        "money": (
            "Kiwango ni € milioni 5.5 kwa jumla. Kiko juu zaidi katika Uholanzi (€ milioni 2.5), "
            "ikifuatiwa na Ufalme wa Muungano (€ milioni 1.8) na Italia (€ milioni 1.2). Mchango wa "
            "Uholanzi ni asilimia 45 ya jumla."
        ),
        "months": ("Kiwango kiliongezeka kwa 50%, kutoka 20 mnamo Januari 2024 hadi 30 mnamo Machi 2024."),
    },
    "yo": {
        "exception": (
            "Òdiwọ̀n lọ sókè ní orílẹ̀-èdè 3 nínú 4 láàrin 2010 àti 2020. Láìdàbí àwọn yòókù, ó dínkù ní "
            "Amẹrikà, láti ìdá 44 nínú ìdá ọgọ́ọ̀rún ní 2010 sí ìdá 31 nínú ìdá ọgọ́ọ̀rún ní 2020. Ní "
            "2020, òdiwọ̀n ga jùlọ ní Súwísìlanìdì (ìdá 66 nínú ìdá ọgọ́ọ̀rún)."
        ),
        "boom": (
            "Iye lọ sókè láti 100 t ní 2010 sí 1,400 t ní 2013, lẹ́yìn náà ó dínkù sí 110 t ní 2016. Ó "
            "dínkù láti 300 t ní 2015 sí 110 t ní 2016, èyí tó jẹ́ àdínkù ìdá 63 nínú ìdá ọgọ́ọ̀rún."
        ),
        "projection": (
            "Iye lọ sókè láti 120 ní 2010 sí 190 ní 2020, èyí tó jẹ́ àlékún ìdá 58 nínú ìdá ọgọ́ọ̀rún. A "
            "retí pé iye yóò jẹ́ 260 ní 2030."
        ),
        "money": (
            "Iye jẹ́ €5.5 mílíọ̀nù lápapọ̀. Ó ga jùlọ ní Nedalandi (€2.5 mílíọ̀nù), àwọn tó tẹ̀lé e ni "
            "Gẹ̀ẹ́sì (€1.8 mílíọ̀nù) àti Itáli (€1.2 mílíọ̀nù). Ó jẹ́ €2.5 mílíọ̀nù ní Nedalandi, ó jẹ́ "
            "ìdá 45 nínú ìdá ọgọ́ọ̀rún ti àròpapọ̀ (€5.5 mílíọ̀nù)."
        ),
        "months": (
            "Iye lọ sókè láti 20 ní Oṣù Ṣẹ́rẹ́ 2024 sí 30 ní Oṣù Ẹrẹ̀nà 2024, èyí tó jẹ́ àlékún ìdá 50 "
            "nínú ìdá ọgọ́ọ̀rún."
        ),
    },
}


def example_of(name, language, title=""):
    unit, text = TABLES[name]
    rows = [row.split(",") for row in text.split("|")]
    (example,) = read_tables(rows, title=title, unit=unit, language=language, header_rows=1, decimal="point")
    return example


def paragraph(example):
    describer = Describer(example.table, load_wording(example.language), Choices.load())
    return " ".join(one.text for one in describer.describe())


@pytest.mark.parametrize("name", TABLES)
@pytest.mark.parametrize("language", [one for one in languages() if one != "en"])
def test_a_table_gets_its_paragraph_and_check_supports_it(language, name):
    example = example_of(name, language)
    text = paragraph(example)
    # A space that does not break is written here as a plain one.
    assert " ".join(text.split()) == EXPECTED[language][name]
    assert CHECKER.check(text, example).verdict == "supported"


@pytest.mark.parametrize("language", EXPECTED)
def test_a_title_is_quoted_in_a_sentence_of_its_own(language):
    example = example_of("boom", language, title="Fish landed at Orla")
    text = paragraph(example)
    assert text.partition(". ")[0].endswith("Fish landed at Orla".join(load_wording(language).file.quotes))
    assert CHECKER.check(text, example).verdict == "supported"


@pytest.mark.parametrize(
    ("language", "expected"),
    [
        ("fr", ["au Mexique", "l'Iran", "Cuba"]),
        ("pt", ["no México", "o Irão", "e Cuba"]),
        ("es", ["en México", "de Irán", "y Cuba"]),
        ("ru", ["в Мексике", "Иран", "Куба"]),
    ],
)
def test_a_country_has_its_own_preposition_or_article(language, expected):
    rows = [["Country", "Value"], ["Mexico", "30"], ["Iran", "20"], ["Cuba", "15"]]
    (example,) = read_tables(rows, language=language)
    assert [one for one in expected if one not in paragraph(example)] == []


def test_a_place_that_is_no_country_has_no_article():
    rows = [["District", "Valeur"], ["Benu", "30"], ["Orla", "20"], ["Tessa", "15"]]
    (example,) = read_tables(rows, language="fr")
    assert "pour Benu (30), devant Orla (20) et Tessa (15)" in paragraph(example)
