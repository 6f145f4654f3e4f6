"""Every sentence about seeded random tables is read back from its text and tested against the raw numbers."""

import itertools
import random
import re
from fractions import Fraction

import pytest
from story_support import SHOWING, example_of, quarters

from tatagen.facts.kinds import PLAIN_RELATIONS
from tatagen.grammar.table import Choices, Describer, Relation, languages, load_wording
from tatagen.tables import Table

TOWNS = ["Kito", "Lumo", "Sela", "Ondo", "Bako", "Tavi", "Wema", "Zuri"]
MEASURES = ["Population", "Revenue", "Temperature"]
NUMBER = r"(?:about )?-?\d[\d,]*(?:\.\d+)?(?: million)?"
COUNTS = {
    word: n for n, word in enumerate(["one", "two", "three", "four", "five", "six", "seven", "eight"], 1)
}
WAYS = dict.fromkeys(("rose", "rise", "rising", "peak", "widened"), 1)
WAYS |= dict.fromkeys(("fell", "fall", "falling", "low", "narrowed"), -1)
STORIES = sorted(set(SHOWING.values()))


class Case:
    """A random table, and its numbers by (town, year, sex or measure) as exact fractions."""

    def __init__(self, seed):
        rng = random.Random(seed)
        self.towns = rng.sample(TOWNS, rng.randint(2, 8))
        self.is_timed = rng.random() < 0.6
        count = rng.randint(2, 5)
        years = map(str, rng.sample(rng.choice([range(1990, 2030), range(2010, 2010 + count)]), count))
        is_by_sex = not self.is_timed and rng.random() < 0.3
        self.others = list(years) if self.is_timed else rng.sample(MEASURES, rng.randint(1, 3))
        self.others = ["Women", "Men"] if is_by_sex else self.others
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
        self.table = Table(title="Profit" if self.is_timed or is_by_sex else "", grid=tuple(map(tuple, grid)))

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


def amount(written):
    digits, _, scale = written.removeprefix("about ").partition(" ")
    return Fraction(digits.replace(",", "")) * (10**6 if scale else 1)


def agrees(written, number):
    """Millions are right to three digits and to their last, and any other number exactly."""
    if "million" not in written:
        return amount(written) == number
    places = len(written.removesuffix(" million").partition(".")[2])
    unit = min(Fraction(10**6, 10**places), 10 ** (len(str(int(abs(number)))) - 3))
    return abs(amount(written) - number) <= Fraction(unit) / 2


def is_near(written, number):
    """A percentage or a multiple is right to its last digit."""
    return abs(amount(written) - number) <= Fraction(1, 2 * 10 ** len(written.partition(".")[2]))


def values_in(case, shared, text):
    """The name and true number of each "7 in 2010" and "Kito (7)" in a text, which must agree."""
    found = []
    for one in re.finditer(rf"({NUMBER}) (?:in|for) (\w+)|(\w+) \(({NUMBER})\)", text):
        (name,) = case.names_in(one[2] or one[3])
        found.append((name, case.number(*shared, name)))
        assert agrees(one[1] or one[4], found[-1][1])
    return found


def check_story(case, text):
    """Asserts that a sentence of a kind beyond the plain ones is true. Gives that kind, or None."""

    def match(pattern):
        nonlocal said
        said = re.fullmatch(rf"(.*?){pattern}\.", text)
        return said

    def moves(start, end):
        towns = (town for town in case.towns if {(town, start), (town, end)} <= case.numbers.keys())
        return {town: case.numbers[town, end] - case.numbers[town, start] for town in towns}

    said, names = None, case.names_in
    if match(rf", a (rise|fall) of ({NUMBER})%"):
        check_plain(case, f"{said[1]}.")
        (_, start), (_, end) = values_in(case, names(said[1].partition(" from ")[0]), said[1])
        assert start > 0 < end and is_near(said[3], WAYS[said[2]] * 100 * (end - start) / start)
        return "growth"
    if match(rf", a difference of ({NUMBER})"):
        assert check_plain(case, f"{said[1]}.") == "higher"
        (_, one), (_, other) = values_in(case, names(said[1].partition(" higher ")[0]), said[1])
        assert agrees(said[2], one - other)
        return "margin"
    if match(" highest (.*, followed by .*)"):
        numbers = [number for _, number in values_in(case, names(said[1]), said[2])]
        ranked = sorted(case.peers(*names(said[1])).values(), reverse=True)
        assert (
            numbers == ranked[: len(numbers)]
            and ranked[0] > ranked[1]
            and numbers[-1] not in ranked[len(numbers) :]
        )
        return "leaders"
    if match(rf" ({NUMBER}) times as high (.*)"):
        peers, (one, other) = case.peers(*names(said[1])), names(said[3])
        assert [peers[other], peers[one]] == sorted(peers.values())[-2:] and min(peers.values()) >= 0
        assert is_near(said[2], peers[one] / peers[other])
        return "outlier"
    if match(rf"the top (\w+) together account(?:ed)? for ({NUMBER})% of the total"):
        ranked = sorted(case.peers(*names(said[1])).values(), reverse=True)
        assert is_near(said[3], 100 * sum(ranked[: COUNTS[said[2]]]) / sum(ranked))
        return "concentration"
    if match(r" (rose|fell) (from .* to a (peak|low) of .*, then (rose|fell) to .*)"):
        (start, before), (at, turn), (end, after) = values_in(case, names(said[1]), said[3])
        way = WAYS[said[2]]
        assert way == WAYS[said[4]] == -WAYS[said[5]] and start < at < end and turn not in (before, after)
        assert all(way * turn >= way * number for number in case.peers(*names(said[1])).values())
        return "turn"
    if match(r" (rose|fell) (every year|steadily), (from .*)"):
        (start, _), (end, _) = values_in(case, names(said[1]), said[4])
        course = sorted(one for one in case.peers(*names(said[1])).items() if start <= one[0] <= end)
        assert all(WAYS[said[2]] * (two[1] - one[1]) > 0 for one, two in itertools.pairwise(course))
        assert start < end and (said[3] == "steadily" or len(course) == int(end) - int(start) + 1)
        return "steady"
    if match(r"the largest (rise|fall) was (.*?)from (.*)"):
        (town,) = names(said[1] + said[3])
        (start, before), (end, after) = values_in(case, [town], said[4])
        course = [number for _, number in sorted(case.peers(town).items())]
        rivals = (
            moves(start, end).values() if said[3] else [two - one for one, two in itertools.pairwise(course)]
        )
        assert start < end and 0 < WAYS[said[2]] * (after - before) == max(
            WAYS[said[2]] * one for one in rivals
        )
        return "leap"
    if match(r" (rose|fell) in (?:all|(\w+) of) (\w+) \w+ between (\d+) and (\d+)"):
        found = [WAYS[said[2]] * move > 0 for move in moves(said[5], said[6]).values()]
        assert said[5] < said[6] and (sum(found), len(found)) == (COUNTS[said[3] or said[4]], COUNTS[said[4]])
        return "trend"
    if match(r" higher among (\w+) than among (\w+) in (?:all|(\w+) of) (\w+) \w+"):
        found = [move > 0 for move in moves(*names(f"{said[3]} {said[2]}")).values()]
        assert (sum(found), len(found)) == (COUNTS[said[4] or said[5]], COUNTS[said[5]])
        return "dominance"
    if match(rf" was the exception, (rising|falling) (?:({NUMBER})%, )?(from .*)"):
        (start, before), (end, after) = values_in(case, names(said[1]), said[4])
        ways = {town: WAYS[said[2]] * move for town, move in moves(start, end).items()}
        assert start < end and ways.pop(*names(said[1])) > 0 > max(ways.values())
        assert not said[3] or (before > 0 and is_near(said[3], 100 * abs(after - before) / before))
        return "exception"
    if match(rf" accounted for ({NUMBER})% of the (rise|fall), going (from .*)"):
        (start, before), (end, after) = values_in(case, names(said[1]), said[4])
        whole = case.number("Total", end) - case.number("Total", start)
        assert start < end and WAYS[said[3]] * whole > 0 and is_near(said[2], 100 * (after - before) / whole)
        return "driver"
    if match(
        rf"the gap between (\w+ and \w+) (widened|narrowed) from ({NUMBER}) in (\d+) to ({NUMBER}) in (\d+)"
    ):
        one, other = names(said[2])
        before, after = (
            abs(case.number(one, year) - case.number(other, year)) for year in (said[5], said[7])
        )
        assert agrees(said[4], before) and agrees(said[6], after)
        assert said[5] < said[7] and WAYS[said[3]] * (after - before) > 0
        return "gap"
    if match(r" overtook (\w+) (?:in|between (\d+) and) (\d+)"):
        one, other = (case.peers(town) for town in names(f"{said[1]} {said[2]}"))
        earlier = said[3] or max(year for year in one if year < said[4])
        assert one[earlier] < other[earlier] and one[said[4]] > other[said[4]]
        return "overtaking"
    return None


def check_plain(case, text):
    """Asserts that a sentence of a plain kind is true. Gives its verb."""
    text = re.sub(rf" peaked at ({NUMBER}) (.*)\.", r" was highest \2 (\1).", text)
    verbs = (
        "increased|rose|declined|decreased|fell|ranges?|ranged|(?:is|was) (?:highest|lowest|higher)|is|was"
    )
    text = re.sub(rf" (?:came|comes) to ({NUMBER}) in total", r" was \1 overall", text)
    opening, verb, rest = re.fullmatch(rf"(.*?) ({verbs}) (.*)\.", text).groups()
    shared = case.names_in(opening)
    if share := re.fullmatch(rf"({NUMBER}) (.*), or ({NUMBER})% of the total \(({NUMBER})\)", rest):
        part, total = case.number(*shared, *case.names_in(share[2])), sum(case.peers(*shared).values())
        assert agrees(share[1], part) and agrees(share[4], total) and is_near(share[3], 100 * part / total)
        return "share"
    link = (
        " to " if rest.startswith("from") else r" and lowest | than |, compared \w+ " + rf"| and (?={NUMBER})"
    )
    sides, shown = [], []
    for side in re.split(link, rest.removeprefix("from ")):
        written = re.search(rf"\(({NUMBER})\)$|^({NUMBER})", side)
        names = case.names_in(side.replace(written[0], "", 1) if written[2] else side[: written.start()])
        shown.append(amount(written[1] or written[2]))
        (number,) = {case.number(*shared, name) for name in names} or shown[-1:]
        assert agrees(written[1] or written[2], number)
        sides.append((number, set(names)))
    # Rounding hides no difference.
    assert len(set(shown)) == len({number for number, _ in sides})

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


def check_english(case, text):
    """Asserts that a sentence is true, knowing only English and the case's numbers. Gives its kind."""
    return check_story(case, text.lower()) or check_plain(case, text.lower())


def test_every_english_sentence_is_true_of_its_table():
    verbs, has_millions = set(), False
    for seed in (*range(50), 70, 128):  # The last two have an overtaking.
        case = Case(seed)
        describer = Describer(case.table, load_wording("en"), Choices.load())
        assert describer.facts
        for fact in describer.facts:
            text = describer.say(fact).text
            has_millions |= "million" in text
            try:
                verbs.add(check_english(case, text))
            except (AssertionError, AttributeError, KeyError, TypeError, ValueError) as error:
                raise AssertionError(f"{text} (seed {seed}, {case.table.grid})") from error
    assert verbs >= {"increased", "declined", "ranges", "highest", "lowest", "higher", "share", "is", "was"}
    assert SHOWING.keys() - verbs == {"season"} and has_millions


def test_every_season_is_the_highest_in_as_many_years_as_are_said():
    told = set()
    for seed in range(40):
        rng = random.Random(seed)
        usual = [rng.randint(0, 12) for _ in range(4)]
        years = [[level + rng.randint(1, 9) for level in usual] for _ in range(rng.randint(3, 6))]
        table = example_of(quarters(*itertools.chain(*years), *years[0][: seed % 3])).table
        describer = Describer(table, load_wording("en"), Choices.load())
        for text in (describer.say(fact).text for fact in describer.facts if fact.relation == "season"):
            said = re.search(r"In (?:all|(\w+) of) (\w+) full years, .* highest in Q(\d)", text)
            tops = sum(year.pop(int(said[3]) - 1) > max(year) for year in years)
            assert (tops, len(years)) == (COUNTS[said[1] or said[2]], COUNTS[said[2]]), text
            told.add(bool(said[1]))
    assert told == {True, False}


@pytest.mark.parametrize(
    "text",
    [
        "In 2010, profit was highest for Lumo (7).",
        "In 2010, profit was highest for Kito (9).",
        "For Kito, profit increased from 4 in 2020 to 9 in 2010.",
        "For Kito, profit increased from 9 in 2010 to 4 in 2020.",
        "In 2010, profit was higher for Lumo (7) than for Kito (9).",
        "For Lumo, profit was 9 in 2010.",
        "For Kito, profit fell from 9 in 2010 to 4 in 2020, a fall of 55%.",
        "For Kito, profit fell from 9 in 2010 to 4 in 2020, a rise of 56%.",
        "In 2010, profit was higher for Kito (9) than for Lumo (7), a difference of 3.",
        "In 2010, profit was highest for Kito (9), followed by Sela (9).",
        "In 2010, profit was 1.3 times as high for Kito as for Lumo.",
        "In 2010, the top two together accounted for 64% of the total.",
        "For Kito, profit fell every year, from 9 in 2010 to 4 in 2020.",
        "Profit rose in two of three towns between 2010 and 2020.",
        "The largest fall was for Lumo, from 7 in 2010 to 6 in 2020.",
        "Kito was the exception, falling 56%, from 9 in 2010 to 4 in 2020.",
        "The gap between Kito and Sela narrowed from 0 in 2010 to 1.23 million in 2020.",
        "Kito overtook Lumo in 2020.",
        "For Sela, profit was 1.24 million in 2020.",
        "For Sela, profit was 1.2 million in 2020.",
    ],
)
def test_the_reader_of_these_tests_rejects_false_sentences(text):
    case = Case(0)
    case.towns, case.others = ["Kito", "Lumo", "Sela"], ["2010", "2020"]
    case.numbers = {("Kito", "2010"): 9, ("Lumo", "2010"): 7, ("Sela", "2010"): 9, ("Kito", "2020"): 4}
    case.numbers |= {("Lumo", "2020"): 6, ("Sela", "2020"): 1_234_567}
    assert check_english(case, "For Sela, profit was 1.23 million in 2020.") == "was"
    assert (
        check_english(case, "For Kito, profit fell from 9 in 2010 to 4 in 2020, a fall of 56%.") == "growth"
    )
    assert check_english(case, "In 2010, profit was highest for Kito and for Sela (9).") == "highest"
    with pytest.raises(AssertionError):
        check_english(case, text)


def is_traced(sentence, fact):
    """Whether a sentence states all of its fact's values, or for a pattern none that are not its own."""
    stated, own = set(sentence.cells), set(fact.cells)
    is_a_pattern = fact.relation in SHOWING.keys() - {
        "growth",
        "steady",
        "leap",
        "turn",
        "leaders",
        "margin",
        "driver",
    }
    return stated <= own if is_a_pattern else stated == own


def shows(cell, digits, *, is_value):
    """Whether some digits are those of a cell, or of its millions beside a word."""
    if not is_value:
        return digits in re.findall(r"\d+", cell)
    number = re.search(r"-?[\d.]+", digits)[0]
    return agrees(number if number == digits else f"{number} million", Fraction(cell))


@pytest.mark.parametrize("language", languages())
def test_each_number_is_traced_to_a_cell_that_holds_it(language):
    has_decimal_comma, relations = language in ("de", "es", "fr", "pt", "ru"), set()
    tables = [Case(seed).table for seed in range(100, 105)] + [example_of(one).table for one in STORIES]
    for table in tables:
        describer = Describer(table, load_wording(language), Choices.load())
        for fact in describer.facts:
            sentence = describer.say(fact)
            relations.add(fact.relation)
            assert is_traced(sentence, fact)
            untraced = sentence.text
            for number in reversed(sentence.numbers):
                written = sentence.text[number.start : number.end]
                untraced = untraced[: number.start] + untraced[number.end :]
                plain = re.sub(
                    r"\s", "", written.translate({46: "", 44: "."} if has_decimal_comma else {44: ""})
                )
                if number.source != "derived":
                    (cell,) = {str(table.grid[row][column]).removesuffix("%") for row, column in number.cells}
                    assert shows(cell, plain, is_value=number.source == "value"), sentence.text
            assert not re.search(r"\d", untraced), sentence.text
    assert relations == load_wording(language).flags & set(Relation) >= set(PLAIN_RELATIONS)


def test_chosen_sentences_never_repeat_each_other():
    for seed in range(40):
        case = Case(seed)
        sentences = Describer(case.table, load_wording("en"), Choices.load()).describe(8)
        for index, sentence in enumerate(sentences):
            earlier, own = sentences[:index], (sentence.fact.relation, set(sentence.fact.cells))
            assert own not in [(other.fact.relation, set(other.fact.cells)) for other in earlier]
            assert sentence.text not in [other.text for other in earlier]
            # A story may say something new of values that have been given, but a bare value may not.
            is_new = set(sentence.cells).difference(*(other.cells for other in earlier))
            assert is_new or sentence.fact.relation not in ("value", "change"), [
                one.text for one in sentences
            ]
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
            assert is_traced(describer.say(fact), fact)
        described += bool(describer.describe())
    assert described > 50
