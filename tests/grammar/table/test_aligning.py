"""Each supported sentence of a reference is kept, with its facts as its plan."""

import pytest
from plan_support import COUNTS, RANGE, RISE, TOWNS, YEARS

from tatagen.grammar.table.plans import Planner, corpus
from tatagen.tables import Table, read_examples

from support import SAMPLE

SALES = Table(
    title="Sales of Acme from 2017 to 2019 (in million dollars)",
    grid=(("", "Sales"), ("2017", 800), ("2018", 1000), ("2019", 4700)),
)


@pytest.mark.parametrize(
    ("table", "reference", "plan"),
    [
        (TOWNS, "Having a well ranges from 12% in Lumo to 57% in Kito.", RANGE),
        (
            TOWNS,
            "Wells are most common in Kito (57%), followed by Nuru (42%).",
            "leading: Kito = 57%; then Nuru = 41.5%",
        ),
        (
            TOWNS,
            "Wells are highest in Kito and lowest in Lumo (12%).",
            "highest: Kito = _; lowest Lumo = 12%",
        ),
        (TOWNS, "In Nuru, over 40% of households have a well.", "value: Nuru = over 40%"),
        (TOWNS, "In Mara, a third of households have a well.", "value: Mara = a third of"),
        (TOWNS, "Nuru has the second highest share, at 41.5%.", "ranked: Nuru = 41.5%; is 2"),
        (
            YEARS,
            "In 2018, rural households (48%) were less likely to have a well than urban ones (64%).",
            "lower 2018: Rural = 48%; than Urban = 64%",
        ),
        (
            YEARS,
            "In rural areas, wells rose by 27 percentage points, from 21% in 2006 to 48% in 2018.",
            "grew Rural: 2006 = 21%; to 2018 = 48%; is 27 points",
        ),
        (
            SALES,
            "Sales rose by about 25% from 2017 to 2018.",
            "grew Sales: 2017 = _; to 2018 = _; is about 25%",
        ),
        (
            YEARS,
            "In rural areas, wells rose from 21% in 2006 to 35% in 2012 to 48% in 2018.",
            "rose Rural: 2006 = 21%; to 2012 = 35% | rose Rural: 2012 = 35%; to 2018 = 48%",
        ),
        (COUNTS, "Kito and Lumo together have 80 deep wells.", "sum Deep: Kito = _; and Lumo = _; is 80"),
        (
            SALES,
            "This chart shows the sales of Acme from 2017 to 2019. In 2019, sales were 4.7 billion dollars.",
            "about: || value: 2019, Sales = 4.7 billion",
        ),
    ],
)
def test_a_supported_reference_is_kept_whole_with_its_facts(table, reference, plan):
    found = Planner(table, "en").align(reference)
    assert (found.plan.text, found.text) == (plan, reference)


@pytest.mark.parametrize(
    ("table", "reference", "text"),
    [
        (
            TOWNS,
            "In Kito, 57% of households have a well (Figure 2)",
            "In Kito, 57% of households have a well.",
        ),
        (
            TOWNS,
            "However, twelve percent of households in Lumo have a well.",
            "12 percent of households in Lumo have a well.",
        ),
        (
            TOWNS,
            "In Mara, about one third of households (33%) have a well.",
            "In Mara, 33% of households have a well.",
        ),
        (
            YEARS,
            "In urban areas, wells rose sharply from 29% in 2006 to 78% in 2012.",
            "In urban areas, wells rose from 29% in 2006 to 78% in 2012.",
        ),
        (
            YEARS,
            "There was a significant increase in urban wells, from 29% in 2006 to 78% in 2012.",
            "There was an increase in urban wells, from 29% in 2006 to 78% in 2012.",
        ),
    ],
)
def test_what_belongs_to_the_report_around_a_sentence_is_trimmed(table, reference, text):
    assert Planner(table, "en").align(reference).text == text


def test_only_the_supported_sentences_are_kept():
    kept = (
        "In urban areas, wells rose from 29% in 2006 to 78% in 2012.",
        "In 2018, 48% of rural households had a well.",
    )
    found = Planner(YEARS, "en").align(
        f"Water matters to Belmora. {kept[0]} Rural wells fell in 2012. {kept[1]}"
    )
    assert (found.sentences, found.plan.text) == (kept, f"{RISE} || value: Rural, 2018 = 48%")


def test_a_sentence_goes_with_the_one_that_it_leans_on():
    planner, second = Planner(SALES, "en"), "This was 4.7 billion dollars in 2019."
    assert planner.align(f"Sales were 800 million dollars in 2017. {second}").sentences[1] == second
    assert planner.align(f"Profit at Zenith was 3 million dollars in 2017. {second}").plan is None


@pytest.mark.parametrize(
    ("table", "reference", "reason"),
    [
        (TOWNS, "", "unverified"),
        (TOWNS, "Wells matter to households.", "unverified"),
        (TOWNS, "57% of households have a well.", "unverified"),
        (TOWNS, "In Kito, 57% of households in Belmora have a well.", "unverified"),
        (TOWNS, "In Kito, 57% have a well, thanks to generous foreign aid programmes.", "unverified"),
        (TOWNS, "In Kito, 75% of households have a well.", "contradicted"),
        (TOWNS, "In Lumo, 57% of households have a well.", "contradicted"),
        (TOWNS, "In Kito, 57% of households do not have a well.", "contradicted"),
        (TOWNS, "Wells are most common in Nuru (41.5%).", "contradicted"),
        (TOWNS, "Wells are highest in Kito (57%), followed by Mara (33%).", "contradicted"),
        (TOWNS, "Having a well ranges from 20% in Pana to 57% in Kito.", "contradicted"),
        (TOWNS, "Wells are more common in Lumo (12%) than in Mara (33%).", "contradicted"),
        (YEARS, "In urban areas, wells fell from 29% in 2006 to 78% in 2012.", "contradicted"),
        (TOWNS, "In Kito, over 1% of households have a well.", "beyond the plan"),
        (YEARS, "In rural areas, wells did not fall between 2006 and 2018.", "beyond the plan"),
        (TOWNS, "A substantial 57% of households in Kito have a well.", "beyond the plan"),
        (TOWNS, "Kito is one of the towns with the highest share of wells.", "beyond the plan"),
        (TOWNS, "This is 57% in Kito.", "needs context"),
    ],
)
def test_an_unsupported_reference_is_left_out(table, reference, reason):
    found = Planner(table, "en").align(reference)
    assert (found.plan, found.left_out) == (None, reason)


@pytest.mark.parametrize(
    ("language", "title", "reference"),
    [
        ("fr", "Le taux varie-t-il ?", "Le taux varie de 12 % à Lumo à 57 % à Kito."),
        ("sw", "Kaya zenye kisima", "Kaya zenye kisima huanzia asilimia 12 Lumo hadi asilimia 57 Kito."),
    ],
)
def test_a_reference_is_aligned_in_its_own_language(language, title, reference):
    planner = Planner(Table(title=title, unit="%", grid=TOWNS.grid), language)
    assert planner.align(reference).plan.text == RANGE


def test_workers_align_as_one_process_does(monkeypatch):
    rows = read_examples(SAMPLE / "train.json")[:6]
    alone = corpus.format_aligned(rows)
    monkeypatch.setattr(corpus, "_BATCH", 2)
    monkeypatch.setattr(corpus, "_MOST_FOR_ONE_CORE", 2)
    assert corpus.format_aligned(rows) == alone and alone.count('"blueprint"') > 1


def test_most_real_captions_have_a_sentence_that_aligns(real_data):
    if not (path := real_data / "statista" / "dev.jsonl").exists():
        pytest.skip("The test data has no Statista.")
    found = [Planner(one.table, "en").align(one.references[0]) for one in read_examples(path)[:200]]
    assert sum(one.plan is not None for one in found) >= 140
