"""Whatever `describe` writes, `check` supports; and one changed value or direction is then contradicted."""

import dataclasses
import random
from decimal import Decimal

import babel.dates
import pytest

from tatagen.facts.fact import size_of
from tatagen.facts.readable import format_rounded, rounded_sizes
from tatagen.grammar.table import Choices, Describer, languages, load_wording
from tatagen.grammar.table.sentences import forest_of, sentence_of
from tatagen.metrics.attribution import Checker
from tatagen.tables.user_tables import read_tables

CHECKER = Checker.load()
NAMES = [
    ["Kito", "Lumo", "Sela", "Ondo", "Bako", "Tavi"],
    ["North", "North East", "East", "South", "South West", "West"],
    ["Austria", "Australia", "Niger", "Nigeria", "St. Lucia", "Guinea-Bissau"],
    ["Store 1", "Store 2", "Store 10", "Store 12", "Store 21", "Store 3"],
    ["Under 5", "5-14", "15-24", "25-49", "50-64", "65 and over"],
    ["Higher education", "No schooling", "Lower secondary", "Primary", "Rising stars", "More than one"],
]
TITLES = ["", "Sales", "Revenue by region", "Highest temperature", "Households with a well, 2010-2020"]
MEASURES = ["Population", "Revenue", "Profit", "Rainfall (mm)", "Cost ($)", "Exports ($ million)"]
UNITS = [("", "{}"), ("", "{}%"), ("", "${}"), ("Percent", "{}"), ("kg", "{}"), ("thousands", "{}")]
DIRECTED = ("change", "growth", "steady", "trend", "gap")
OPPOSITES = {"up": "down", "down": "up", "highest": "lowest", "lowest": "highest"}


def times(rng, locale):
    months = babel.dates.get_month_names("wide", "stand-alone", locale)
    labels = rng.choice(
        [
            [str(year) for year in sorted(rng.sample(range(1990, 2030), 4))],
            ["Q3 2023", "Q4 2023", "Q1 2024", "Q2 2024"],
            [f"{months[month]} 2024" for month in (2, 3, 4, 5)],
            ["2024-01-09", "2024-02-09", "2024-03-10", "2024-11-02"],
        ]
    )
    return labels[: rng.randint(2, 4)][:: rng.choice([1, -1])]


def table(seed, language):
    """A seeded table, read from rows of text as a CSV file would hold them."""
    rng = random.Random(f"{language} {seed}")
    dated = times(rng, load_wording(language).file.locale)
    names = rng.sample(rng.choice(NAMES), rng.randint(2, 6))
    down, across = rng.choice([(names, dated), (dated, names), (names, None), (dated, None)])
    unit, form = rng.choice(UNITS) if across else ("", "{}")
    across = across or rng.sample(MEASURES, rng.randint(1, 3))
    is_percent = "%" in form or unit == "Percent"
    spans = (
        [(20, 999, 1), (2, 99, 0)]
        if is_percent
        else [(0, 6, 0), (-90, 90, 0), (-9000, 9000, 2), (900, 10**7, 0)]
    )
    low, high, places = rng.choice(spans)

    def block(labels, total):
        rows = [
            [label, *(Decimal(rng.randint(low, high)).scaleb(-places) for _ in across)] for label in labels
        ]
        sums = [sum(column) for column in list(zip(*rows, strict=True))[1:]]
        overall = [round(one / len(rows), places) for one in sums] if is_percent else sums
        return [*rows, [total, *overall]] if total else rows

    total = rng.choice([None, "Total", "All regions"]) if down is names else None
    shape = rng.choice(["flat", "flat", "sections", "levels"]) if down is names and len(names) > 2 else "flat"
    blocks = {part: block(down, total) for part in (["Women", "Men"] if shape != "flat" else [""])}
    rows = [["Group"] * (shape == "levels") + ["Name", *across]]
    for part, lines in blocks.items():
        rows += [[part, *[""] * len(across)]] * (shape == "sections")
        rows += [
            [part] * (shape == "levels") + [label, *map(form.format, values)] for label, *values in lines
        ]
    (example,) = read_tables(
        rows, title=rng.choice(TITLES), unit=unit, language=language, header_rows=1, decimal="point"
    )
    return example


def verdict(text, example):
    return CHECKER.check(text, example).verdict


def changed_values(sentence, describer, language, rng):
    """The sentence with each of its values in turn made another number, and the number that it had."""
    for number in (one for one in sentence.numbers if one.source == "value"):
        value, shown = describer.reading.at[number.cells[0]], sentence.text[number.start : number.end]
        size = size_of(value)
        least = max(abs(size) / 8 * (abs(size) >= 10**4), value.measure.scale.factor)
        others = [size_of(one) for one in describer.reading.at.values() if abs(size_of(one) - size) >= least]
        for other in {size + 7 * least, *rng.sample(others, min(len(others), 1))}:
            wrong = format_rounded(rounded_sizes([other], language)[0], "$" * ("$" in shown), language)
            yield sentence.text[: number.start] + wrong + sentence.text[number.end :]


def reversed_direction(fact, describer, wording):
    """The grammar's own sentence, with the word for the opposite direction."""
    scope = describer.scope(fact)
    if turned := {
        OPPOSITES[flag] for flag in scope.flags & OPPOSITES.keys() if fact.relation in (*DIRECTED, flag)
    }:
        scope = dataclasses.replace(scope, flags=scope.flags.difference(OPPOSITES) | turned)
        yield sentence_of(forest_of(scope, wording).derive(lambda _: 0), fact, describer.reading.table).text


def faults(language, seeds):
    wording = load_wording(language)
    for seed in seeds:
        example, rng = table(seed, language), random.Random(seed)
        describer = Describer(example.table, wording, Choices.load())
        described = describer.describe()
        assert described
        true, false = [" ".join(one.text for one in described)], []
        kinds = {fact.relation: fact for fact in rng.sample(describer.facts, len(describer.facts))}
        for fact in rng.sample(list(kinds.values()), min(len(kinds), 4)):
            forest = describer.forest(fact, is_opening=rng.random() < 0.5)
            drawn = forest.derive(
                lambda node, forest=forest, rng=rng: rng.randrange(len(forest.nodes[node].bodies))
            )
            sentence = sentence_of(drawn, fact, example.table)
            true.append(sentence.text)
            false += changed_values(sentence, describer, wording.file, rng)
            false += reversed_direction(fact, describer, wording)
        for texts, expected in ((true, "supported"), (false, "contradicted")):
            yield from ((seed, expected, text) for text in texts if verdict(text, example) != expected)


@pytest.mark.parametrize("language", languages())
def test_check_supports_what_describe_writes_and_contradicts_one_change(language):
    assert list(faults(language, range(25))) == []
