"""The same kinds of claim in each language. The tables and sentences are model-written.

Of `[true|false]` in a sentence, the first is to be supported and the second contradicted. A sentence that
starts with `?` is to be unverified, and any other supported.
"""

import re

import pytest

from tatagen.metrics.attribution import Checker
from tatagen.tables.user_tables import read_tables

CHECKER = Checker.load()
CHOICE = re.compile(r"\[(.*?)\|(.*?)\]")
# Kito doubles steadily. Lumo gains 10 points, which is 20%, and peaks in 2015. Only Pana falls.
WELLS = "{} / {},2010,2015,2020 / Kito,21%,33%,42% / Lumo,50%,71%,60% / Pana,44%,38%,31%"
# Lumo has 220 more than Kito, Kito and Pana have 330 together, and the mean is 190.
ORDERS = "{1},{2} / Kito,120 / Lumo,340 / Pana,210 / Sela,90"
ENGLISH = "Country,January,February,March / Germany,14,25,37 / Egypt,52,48,66"
TABLES = {"wells": WELLS, "orders": ORDERS, "english": ENGLISH}
LABELS = {
    "fr": ("Ménages disposant d'un puits", "District", "Commandes"),
    "de": ("Haushalte mit Brunnen", "Bezirk", "Bestellungen"),
    "es": ("Hogares con pozo", "Distrito", "Pedidos"),
    "pt": ("Famílias com poço", "Distrito", "Encomendas"),
    "ru": ("Домохозяйства с колодцем", "Район", "Заказы"),
    "ar": ("الأسر التي لديها بئر", "المنطقة", "الطلبات"),
    "sw": ("Kaya zenye kisima", "Wilaya", "Maagizo"),
    "ha": ("Gidaje masu rijiya", "Gunduma", "Oda"),
    "ig": ("Ezinụlọ nwere olulu mmiri", "Mpaghara", "Ahịa"),
    "yo": ("Ìdílé tó ní kànga", "Agbègbè", "Ọjà"),
}
SENTENCES = {
    ("fr", "wells"): """
        À Lumo, la part a augmenté de [20|35] % entre 2010 et 2020.
        À Lumo, la part a augmenté de [10|20] points entre 2010 et 2020.
        Lumo a connu une hausse de [10|15] points de pourcentage entre 2010 et 2020.
        À Kito, la part a augmenté de 21 % en 2010 à [42|47] % en 2020.
        La part a doublé à [Kito|Lumo] entre 2010 et 2020.
        À Kito, la part a été multipliée par [deux|trois] entre 2010 et 2020.
        La part a augmenté chaque année à [Kito|Lumo].
        Seul [Pana|Kito] a connu une baisse entre 2010 et 2020.
        La part a augmenté dans tous les districts sauf [Pana|Lumo] entre 2010 et 2020.
        La part a augmenté régulièrement à [Kito|Lumo].
        À Lumo, la part a culminé en [2015|2020].
        En 2020, [58|52] % des ménages de Kito n'avaient pas de puits.
        En 2010, la part n'était que de [21|79] % à Kito.
        En 2020, Kito et Lumo étaient respectivement à 42 % et 60 %.
        En 2010, Kito était à 21 %. Il a atteint [42|60] % en 2020.
        À Lumo, la hausse entre 2010 et 2020 est de [20|35] %.
        En 2020, la part dépassait [30|40] % dans chaque district.
        ? La part a baissé à Pana en raison de la sécheresse.
    """,
    ("fr", "orders"): """
        Lumo a enregistré [220|250] commandes de plus que Kito.
        L'écart entre Lumo et Kito est de [220|250] commandes.
        Kito et Pana totalisent [330|350] commandes.
        Les districts comptent en moyenne [190|150] commandes.
        Kito a [220|250] commandes de moins que Lumo.
        [Pana|Kito] a le deuxième nombre de commandes le plus élevé.
        [Pana|Kito] a le deuxième plus grand nombre de commandes.
    """,
    ("fr", "english"): "En février, l'Allemagne était à [25|48].",
    ("de", "wells"): """
        In Lumo stieg der Anteil von 2010 bis 2020 um [20|35] %.
        In Lumo ist der Anteil zwischen 2010 und 2020 um [10|20] Prozentpunkte gestiegen.
        Lumo verzeichnete zwischen 2010 und 2020 einen Anstieg von [20|35] %.
        In Pana ging der Anteil von 44 % im Jahr 2010 auf [31|35] % im Jahr 2020 zurück.
        In [Kito|Lumo] hat sich der Anteil zwischen 2010 und 2020 verdoppelt.
        2020 lag der Anteil in jedem Bezirk über 30 %.
        Nur in [Pana|Kito] sank der Anteil zwischen 2010 und 2020.
        Der Anteil stieg zwischen 2010 und 2020 in allen Bezirken außer [Pana|Lumo].
        Der Anteil ist in [Kito|Lumo] stetig gestiegen.
        In Lumo erreichte der Anteil [2015|2020] seinen Höchststand.
        2020 hatten [58|52] % der Haushalte in Kito keinen Brunnen.
        2020 lagen Kito und Lumo bei [42 % bzw. 60|60 % bzw. 42] %.
        In [Kito|Lumo] stieg der Anteil stetig.
        [Kito|Lumo] überholte Pana zwischen 2010 und 2020.
        2010 lag Kito bei 21 %. 2020 waren es dort [42|60] %.
        ? In Pana sank der Anteil wegen der Dürre.
        ? In Lumo nahm der Anteil zwischen 2010 und 2020 um 20 % zu.
    """,
    ("de", "orders"): """
        Lumo hatte [220|250] Bestellungen mehr als Kito.
        Es gab einen Unterschied von [220|250] Bestellungen zwischen Lumo und Kito.
        Kito und Pana hatten zusammen [330|350] Bestellungen.
        Die Bezirke hatten im Durchschnitt 190 Bestellungen.
    """,
    ("de", "english"): "Im Februar lag Deutschland bei [25|48].",
    ("es", "wells"): """
        En Lumo, la proporción aumentó un [20|35] % entre 2010 y 2020.
        En Lumo, la proporción subió [10|20] puntos porcentuales entre 2010 y 2020.
        Lumo registró un aumento del [20|35] % entre 2010 y 2020.
        En Kito, la proporción aumentó del 21 % en 2010 al [42|47] % en 2020.
        La proporción se duplicó en [Kito|Lumo] entre 2010 y 2020.
        En 2020, la proporción fue de más del 30 % en todos los distritos.
        Solo [Pana|Kito] registró una caída entre 2010 y 2020.
        La proporción aumentó en todos los distritos salvo [Pana|Lumo] entre 2010 y 2020.
        La proporción creció de forma sostenida en [Kito|Lumo].
        Lumo alcanzó su pico en [2015|2020].
        En 2020, el [58|52] % de los hogares de Kito no tenía pozo.
        En 2020, Kito y Lumo registraron un 42 % y un 60 %, respectivamente.
        En 2020, la proporción fue mayor en Lumo, con un 60 %, que en Kito, con un 42 %.
        En 2010, Kito registró el 21 %. En 2020 alcanzó el [42|60] %.
        ? La proporción cayó en Pana debido a la sequía.
    """,
    ("es", "orders"): """
        Lumo tuvo [220|250] pedidos más que Kito.
        Kito y Pana sumaron [330|350] pedidos.
        Los distritos tuvieron un promedio de 190 pedidos.
        [Pana|Kito] tuvo el segundo mayor número de pedidos.
    """,
    ("es", "english"): "En febrero, Alemania registró [25|48].",
    ("pt", "wells"): """
        Em Lumo, a proporção aumentou [20|35]% entre 2010 e 2020.
        Em Lumo, a proporção subiu [10|20] pontos percentuais entre 2010 e 2020.
        Lumo registou um aumento de [20|35]% entre 2010 e 2020.
        Em Kito, a proporção aumentou de 21% em 2010 para [42|47]% em 2020.
        A proporção duplicou em [Kito|Lumo] entre 2010 e 2020.
        Em 2020, a proporção ficou acima de 30% em todos os distritos.
        Apenas [Pana|Kito] registou uma queda entre 2010 e 2020.
        A proporção aumentou em todos os distritos, exceto [Pana|Lumo], entre 2010 e 2020.
        A proporção cresceu continuamente em [Kito|Lumo].
        Lumo atingiu o pico em [2015|2020].
        Em 2020, [58|52]% das famílias de Kito não tinham poço.
        Em 2020, Kito e Lumo registaram 42% e 60%, respetivamente.
        Em 2010, Kito registou 21%. Em 2020 atingiu [42|60]%.
        ? A proporção caiu em Pana devido à seca.
    """,
    ("pt", "orders"): """
        Lumo teve [220|250] encomendas a mais do que Kito.
        Lumo teve mais [220|250] encomendas do que Kito.
        Kito e Pana somaram [330|350] encomendas.
        Os distritos tiveram em média 190 encomendas.
        [Pana|Kito] teve o segundo maior número de encomendas.
    """,
    ("pt", "english"): "Em fevereiro, a Alemanha registou [25|48].",
    ("ru", "wells"): """
        В Lumo доля выросла на [20|35] % с 2010 по 2020 год.
        В Lumo доля выросла на [10|20] процентных пунктов с 2010 по 2020 год.
        В [Kito|Lumo] доля удвоилась с 2010 по 2020 год.
        В Pana доля снизилась в [1,4|2,5] раза с 2010 по 2020 год.
        В 2020 году в каждом районе доля составила более 30 %.
        Только в [Pana|Kito] доля снизилась с 2010 по 2020 год.
        С 2010 по 2020 год доля выросла во всех районах, кроме [Pana|Lumo].
        В [Kito|Lumo] доля неуклонно росла.
        В Lumo доля достигла пика в [2015|2020] году.
        В 2020 году [58|52] % домохозяйств в Kito не имели колодца.
        В 2020 году в Kito и Lumo доля составила 42 % и 60 % соответственно.
        В 2010 году в Kito доля составила 21 %. В 2020 году она достигла [42|60] %.
        ? В Pana доля снизилась из-за засухи.
    """,
    ("ru", "orders"): """
        В Lumo было на [220|250] заказов больше, чем в Kito.
        В Kito и Pana вместе было [330|350] заказов.
        В среднем в районах было 190 заказов.
        В [Pana|Kito] второе по величине число заказов.
    """,
    ("ru", "english"): "В феврале показатель в Германии составил [25|48].",
    ("ar", "wells"): """
        ارتفعت النسبة في Lumo بنسبة [20|35]% بين عامي 2010 و2020.
        ارتفعت النسبة في Lumo بمقدار [10|20] نقاط مئوية بين عامي 2010 و2020.
        تضاعفت النسبة في [Kito|Lumo] بين عامي 2010 و2020.
        في عام 2020 بلغت النسبة أكثر من 30% في جميع المناطق.
        انخفضت النسبة فقط في [Pana|Kito] بين عامي 2010 و2020.
        انخفضت النسبة في [Pana|Kito] فقط بين عامي 2010 و2020.
        ارتفعت النسبة في جميع المناطق باستثناء [Pana|Lumo] بين عامي 2010 و2020.
        ارتفعت النسبة باطراد في [Kito|Lumo].
        بلغت النسبة في Lumo ذروتها في عام [2015|2020].
        في عام 2020، [58|52]% من الأسر في Kito ليس لديها بئر.
        في عام 2020 بلغت النسبة في Kito و Lumo 42% و60% على التوالي.
        بلغت النسبة في Kito 21% في عام 2010. وبلغت [42|60]% في عام 2020.
        ? انخفضت النسبة في Pana بسبب الجفاف.
    """,
    ("ar", "orders"): """
        الطلبات في Lumo أكثر من Kito بمقدار [220|250].
        بلغت الطلبات في Kito و Pana معًا [330|350].
        بلغ متوسط الطلبات 190.
        سجلت [Pana|Kito] ثاني أكبر عدد من الطلبات.
    """,
    ("ar", "english"): "سجلت ألمانيا [25|48] في فبراير.",
    ("sw", "wells"): """
        Kiwango cha Lumo kiliongezeka kwa asilimia [20|35] kati ya 2010 na 2020.
        Kiwango cha Lumo kiliongezeka kwa pointi [10|20] kati ya 2010 na 2020.
        Kiwango cha [Kito|Lumo] kiliongezeka maradufu kati ya 2010 na 2020.
        Mwaka 2020, kiwango kilikuwa zaidi ya asilimia 30 katika kila wilaya.
        Kiwango kilipungua katika [Pana|Kito] pekee kati ya 2010 na 2020.
        Kiwango kiliongezeka katika kila wilaya isipokuwa [Pana|Lumo] kati ya 2010 na 2020.
        Kiwango kiliongezeka mfululizo katika [Kito|Lumo].
        Kiwango cha Lumo kilifikia kilele mwaka [2015|2020].
        Mwaka 2020, asilimia [58|52] ya kaya za Kito hazikuwa na kisima.
        Mwaka 2020, Kito na Lumo zilikuwa na asilimia 42 na asilimia 60 mtawalia.
        Mwaka 2010, Kito ilikuwa na asilimia 21. Mwaka 2020 ilifikia asilimia [42|60].
        ? Kiwango kilipungua katika Pana kwa sababu ya ukame.
    """,
    ("sw", "orders"): """
        Lumo ilikuwa na maagizo [220|250] zaidi kuliko Kito.
        Kito na Pana kwa pamoja zilikuwa na maagizo [330|350].
        Wilaya zilikuwa na wastani wa maagizo 190.
        [Pana|Kito] ilikuwa ya pili kwa wingi wa maagizo.
    """,
    ("sw", "english"): "Mwezi Februari, Ujerumani ilikuwa na [25|48].",
    ("ha", "wells"): """
        Kason ya ninka a [Kito|Lumo] tsakanin 2010 da 2020.
        A Lumo, kason ya ƙaru da kashi [20|35] tsakanin 2010 da 2020.
        Kason ya ƙaru a kowace gunduma ban da [Pana|Lumo] tsakanin 2010 da 2020.
        ? Kason ya ragu a Pana saboda fari.
    """,
    ("ig", "wells"): """
        Pasenteji gbadara naanị na [Pana|Kito] site na 2010 ruo 2020.
        Na 2020, pasentị [58|52] nke ezinụlọ na Kito enweghị olulu mmiri.
        ? Pasenteji gbadara na Pana n'ihi ụkọ mmiri.
    """,
    ("yo", "wells"): """
        Òdiwọ̀n lọ sókè ní gbogbo agbègbè àyàfi [Pana|Lumo] láti 2010 sí 2020.
        Òdiwọ̀n lọ sókè díẹ̀díẹ̀ ní [Kito|Lumo].
        ? Òdiwọ̀n dínkù ní Pana nítorí ọ̀gbẹlẹ̀.
    """,
}


def cases():
    for (language, table), lines in SENTENCES.items():
        for line in map(str.strip, lines.strip().splitlines()):
            if line.startswith("? "):
                yield language, table, line.removeprefix("? "), "unverified"
                continue
            yield language, table, CHOICE.sub(r"\1", line), "supported"
            if CHOICE.search(line):
                yield language, table, CHOICE.sub(r"\2", line), "contradicted"


@pytest.mark.parametrize(("language", "table", "text", "verdict"), list(cases()))
def test_a_claim_gets_the_verdict_that_its_table_gives(language, table, text, verdict):
    rows = [line.split(",") for line in TABLES[table].format(*LABELS[language]).split(" / ")]
    (example,) = read_tables(rows, language=language)
    assert CHECKER.check(text, example).verdict == verdict
