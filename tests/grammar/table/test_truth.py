"""Every sentence about seeded random tables is read back from its text and tested against the raw numbers."""

import random
import re
from fractions import Fraction

import pytest

from tatagen.grammar.table import Choices, Describer, Relation, languages, load_wording
from tatagen.tables import Table

TOWNS = ["Kito", "Lumo", "Sela", "Ondo", "Bako", "Tavi", "Wema", "Zuri"]
MEASURES = ["Population", "Revenue", "Temperature"]
NUMBER = r"-?\d[\d,]*(?:\.\d+)?"


class Case:
    """A random table, and its numbers by (town, year or measure) as exact fractions."""

    def __init__(self, seed):
        rng = random.Random(seed)
        self.towns = rng.sample(TOWNS, rng.randint(2, 8))
        self.is_timed = rng.random() < 0.6
        years = map(str, rng.sample(range(1990, 2030), rng.randint(2, 5)))
        self.others = list(years) if self.is_timed else rng.sample(MEASURES, rng.randint(1, 3))
        # A narrow span makes ties.
        low, high, divisor = rng.choice([(0, 3, 1), (-5, 5, 1), (-9000, 9000, 100), (10**4, 10**7, 1)])
        self.numbers = {
            (town, other): Fraction(rng.randint(low, high), divisor)
            for town in self.towns
            for other in self.others
            if town in self.towns[:2] or rng.random() > 0.15
        }
        rows = list(self.towns)
        if rng.random() < 0.5:
            rows.insert(rng.choice([0, len(rows)]), "Total")
            for other in self.others:
                self.numbers["Total", other] = sum(self.numbers.get((town, other), 0) for town in self.towns)
        grid = [
            ["", *self.others],
            *([row, *(self._cell(row, other) for other in self.others)] for row in rows),
        ]
        if self.is_timed and rng.random() < 0.5:
            grid = list(zip(*grid, strict=True))
        self.table = Table(title="Profit" if self.is_timed else "", grid=tuple(map(tuple, grid)))

    def _cell(self, row, other):
        number = self.numbers.get((row, other))
        return "n/a" if number is None else int(number) if number.denominator == 1 else float(number)

    def names_in(self, text):
        text = text.replace("overall", "total")
        known = {name.lower(): name for name in (*self.towns, *self.others, "Total")}
        return [known[word] for word in re.findall(r"(?<![\d,.])\b\w+\b(?![,.]\d)", text) if word in known]

    def number(self, *names):
        (key,) = [key for key in self.numbers if set(key) == set(names)]
        return self.numbers[key]

    def peers(self, shared):
        """The numbers that go with one name, by their other name. Totals are not among them."""
        pairs = ((set(key) - {shared}, number) for key, number in self.numbers.items() if shared in key)
        return {name: number for (name,), number in pairs if name != "Total"}


def check_english(case, text):
    """Asserts that a sentence is true, knowing only English and the case's numbers. Gives its verb."""
    text = text.lower().removeprefix("profit: ")
    verbs = (
        "increased|rose|declined|decreased|fell|ranges?|ranged|(?:is|was) (?:highest|lowest|higher)|is|was"
    )
    opening, verb, rest = re.fullmatch(rf"(.*?) ({verbs}) (.*)\.", text).groups()
    shared = case.names_in(opening)
    if share := re.fullmatch(rf"({NUMBER}) (.*), or ({NUMBER})% of the total \(({NUMBER})\)", rest):
        part, percent, total = (Fraction(share[index].replace(",", "")) for index in (1, 3, 4))
        assert part == case.number(*shared, *case.names_in(share[2]))
        assert total == sum(case.peers(*shared).values()) and abs(percent - 100 * part / total) <= Fraction(
            1, 2
        )
        return "share"
    link = (
        " to " if rest.startswith("from") else r" and lowest | than |, compared \w+ " + rf"| and (?={NUMBER})"
    )
    sides = []
    for side in re.split(link, rest.removeprefix("from ")):
        written = re.search(rf"\(({NUMBER})\)$|^({NUMBER})", side)
        names = case.names_in(side.replace(written[0], "", 1) if written[2] else side[: written.start()])
        number = Fraction((written[1] or written[2]).replace(",", ""))
        assert all(case.number(*shared, name) == number for name in names)
        sides.append((number, set(names)))

    def end(pick):
        peers = case.peers(*shared)
        return pick(peers.values()), {name for name in peers if peers[name] == pick(peers.values())}

    verb = verb.split()[-1]
    if verb.startswith("range"):
        assert [number for number, _ in sides] == [end(min)[0], end(max)[0]]
    elif verb in ("highest", "lowest"):
        assert sides == ([end(max), end(min)][: len(sides)] if verb == "highest" else [end(min)])
    elif verb == "higher":
        assert sides[0][0] > sides[1][0]
    elif verb not in ("is", "was"):
        (before, (earlier,)), (after, (later,)) = sides
        assert int(earlier) < int(later) and (
            after > before if verb in ("increased", "rose") else after < before
        )
    assert verb.startswith("range") or all(names for _, names in sides)
    # Two measures are never set against each other.
    assert not any(names & set(MEASURES) for _, names in sides) or len(sides) == 1
    return verb


def test_every_english_sentence_is_true_of_its_table():
    verbs = set()
    for seed in range(60):
        case = Case(seed)
        describer = Describer(case.table, load_wording("en"), Choices.load())
        assert describer.facts
        for fact in describer.facts:
            text = describer.say(fact).text
            try:
                verbs.add(check_english(case, text))
            except (AssertionError, AttributeError, TypeError, ValueError) as error:
                raise AssertionError(f"{text} (seed {seed}, {case.table.grid})") from error
    assert verbs >= {"increased", "declined", "ranges", "highest", "lowest", "higher", "share", "is", "was"}


@pytest.mark.parametrize(
    "text",
    [
        "In 2010, profit was highest for Lumo (7).",
        "In 2010, profit was highest for Kito (9).",
        "For Kito, profit increased from 4 in 2020 to 9 in 2010.",
        "For Kito, profit increased from 9 in 2010 to 4 in 2020.",
        "In 2010, profit was higher for Lumo (7) than for Kito (9).",
        "For Lumo, profit was 9 in 2010.",
    ],
)
def test_the_reader_of_these_tests_rejects_false_sentences(text):
    case = Case(0)
    case.towns, case.others = ["Kito", "Lumo", "Sela"], ["2010", "2020"]
    case.numbers = {("Kito", "2010"): 9, ("Lumo", "2010"): 7, ("Sela", "2010"): 9, ("Kito", "2020"): 4}
    assert check_english(case, "In 2010, profit was highest for Kito and for Sela (9).") == "highest"
    with pytest.raises(AssertionError):
        check_english(case, text)


@pytest.mark.parametrize("language", languages())
def test_each_number_is_traced_to_a_cell_that_holds_it(language):
    has_decimal_comma, relations = language in ("de", "es", "fr", "pt", "ru"), set()
    for seed in range(100, 108):
        table = Case(seed).table
        describer = Describer(table, load_wording(language), Choices.load())
        for fact in describer.facts:
            sentence = describer.say(fact)
            relations.add(fact.relation)
            assert set(sentence.cells) == set(fact.cells)
            untraced = sentence.text
            for number in reversed(sentence.numbers):
                written = sentence.text[number.start : number.end]
                untraced = untraced[: number.start] + untraced[number.end :]
                plain = re.sub(
                    r"\s", "", written.translate({46: "", 44: "."} if has_decimal_comma else {44: ""})
                )
                if number.source != "derived":
                    assert {float(table.grid[row][column]) for row, column in number.cells} == {float(plain)}
            assert not re.search(r"\d", untraced), sentence.text
    assert relations == set(Relation)


def test_chosen_sentences_never_repeat_each_other():
    for seed in range(40):
        case = Case(seed)
        sentences = Describer(case.table, load_wording("en"), Choices.load()).describe(8)
        for index, sentence in enumerate(sentences):
            earlier = [set(other.cells) for other in sentences[:index]]
            assert set(sentence.cells) - set().union(*earlier)
            assert not any(cells <= set(sentence.cells) for cells in earlier)
        # It stops short only when no value is left to state.
        assert len(sentences) == 8 or len({cell for one in sentences for cell in one.cells}) == len(
            case.numbers
        )


def test_any_grid_is_described_or_passed_over_without_error():
    cells = [
        "",
        "",
        "-",
        "*",
        "%",
        "(",
        "Total",
        "Jan",
        "May",
        "Rate ($)",
        "Urban",
        "<1",
        "5-9%",
        "ß",
        "a b c",
    ]
    cells += [0, 1, -2.5, 0.25, 100, 1e300, 5e-324, 2010, 2020, "2021-02-03 00:00:00", "1,234", "$5", "x\ny"]
    described = 0
    for seed in range(300):
        rng = random.Random(seed)
        width = rng.randint(0, 4)
        grid = tuple(tuple(rng.choices(cells, k=width)) for _ in range(rng.randint(0, 5)))
        title, unit = (str(rng.choice(cells)) for _ in range(2))
        wording = load_wording(rng.choice(languages()))
        describer = Describer(Table(title=title, unit=unit, grid=grid), wording, Choices.load())
        for fact in describer.facts:
            assert set(describer.say(fact).cells) == set(fact.cells)
        described += bool(describer.describe())
    assert described > 50
