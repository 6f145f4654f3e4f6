"""Sentences about tables of records. The tables and sentences are model-written."""

import itertools
import random
from decimal import Decimal

import pytest

from tatagen.claims.linking import read_sentences
from tatagen.claims.records import RecordParse, parse_records
from tatagen.claims.table_index import index_of
from tatagen.facts.fact import evaluate
from tatagen.facts.figures import in_words
from tatagen.language.languages import languages
from tatagen.tables.reading import address_of
from tatagen.tables.user_tables import read_tables

S, C, U = "supported", "contradicted", "unverified"
TABLES = {
    "games": """Week|Date|Opponent|Result|Venue|Attendance
1|12 September 2021|Sharks|W 3-1|Harbour Park|15,243
2|19 September 2021|Otters|L 0-2|Mill Lane|9,870
3|26 September 2021|Falcons|W 2-1|Harbour Park|16,020
4|3 October 2021|Sharks|L 1-4|Reef Stadium|21,500
5|10 October 2021|Badgers|W 5-0|Harbour Park|14,115
6|17 October 2021|Otters|W 1-0|Harbour Park|13,900""",
    "medals": """Rank|Nation|Gold|Silver|Bronze|Total
1|Norway|7|3|6|16
2|Canada|5|6|2|13
3|Japan|3|1|4|8
4|Austria|2|4|1|7
5|Kenya|0|2|3|5""",
    "staff": """Name|Department|City|Start date|Salary
Ana Ruiz|Sales|Leeds|2019-03-01|41000
Ben Okafor|Finance|York|2021-06-15|52000
Chloe Tan|Sales|York|2018-01-10|47000
Dev Patel|Legal|Leeds|2022-09-05|68000
Eva Novak|Sales|Leeds|2020-11-23|39000
Finn Berg|Finance|Hull|2017-05-02|58000""",
    "mills": """Mill|Town|State|Closing date
Alder Mill|Peoria|IL|17-Jan-23
Birch Mill|Tampa|FL|18-Oct-23
Cedar Mill|Joliet|IL|26-Apr-21
Damson Mill|Macon|GA|3-Nov-23
Elm Mill|Aurora|IL|28-Jul-20
Fir Mill|Miami|FL|1-May-20""",
    "invoices": """invoice_id|date|depot|goods|amount
501|2022-04-05|Quay|Rope|20
502|2022-04-09|Ridge|Nails|45
503|2022-04-21|Quay|Nails|31
504|2022-05-02|Green|Rope|14
505|2022-05-11|Quay|Rope|25
506|2022-05-19|Ridge|Paint|9""",
    "équipe": """Nom|Service|Ville|Salaire
Anne Roux|Ventes|Lyon|41000
Luc Petit|Finances|Nantes|52000
Zoé Blanc|Ventes|Nantes|47000
Marc Noir|Ventes|Lyon|39000""",
}
CASES = [
    ("games", "The opponent on 26 September was the Falcons.", S),
    ("games", "The opponent on September 26, 2021 was the Sharks.", C),
    ("games", "The week 5 game ended 5-0.", S),
    ("games", "The week 5 game ended 4-0.", C),
    ("games", "The team won four games.", S),
    ("games", "The team won five games.", C),
    ("games", "They played the Sharks twice.", S),
    ("games", "Every game against the Otters was a win.", C),
    ("games", "Most games were played at Harbour Park.", S),
    ("games", "Most games were played at Mill Lane.", C),
    ("games", "The only game at Mill Lane was against the Otters.", S),
    ("games", "The highest attendance was 21,500, against the Sharks.", S),
    ("games", "Attendance was lowest in week 6.", C),
    ("games", "The second highest attendance was against the Falcons.", S),
    ("games", "The game against the Falcons came before the game against the Badgers.", S),
    ("games", "The game against the Falcons came after the game against the Badgers.", C),
    ("games", "The first game was against the Sharks.", S),
    ("games", "The last game was against the Sharks.", C),
    ("games", "The games on 12 September and 10 October were at the same venue.", S),
    ("games", "The games on 12 September and 3 October were at the same venue.", C),
    ("games", "The opponent on 26 September was the Eagles.", U),
    ("games", "The Falcons game on 26 September was cancelled.", U),
    ("medals", "Three nations won more than 2 gold medals.", S),
    ("medals", "Four nations won more than 2 gold medals.", C),
    ("medals", "Norway won 3 gold medals.", C),
    ("medals", "Norway won two more gold medals than Canada.", S),
    ("medals", "Norway won three more gold medals than Canada.", C),
    ("medals", "Kenya did not win a gold medal.", S),
    ("medals", "Japan did not win a gold medal.", C),
    ("medals", "Canada ranked higher than Japan.", S),
    ("medals", "Japan ranked higher than Canada.", C),
    ("medals", "Norway and Canada won 12 gold medals between them.", S),
    ("medals", "Australia won 2 gold medals.", U),
    ("medals", "Norway won 7 gold medals in 2018.", U),
    ("staff", "Ana Ruiz works in Sales, while Ben Okafor works in Finance.", S),
    ("staff", "Ana Ruiz works in Finance and Ben Okafor works in Sales.", C),
    ("staff", "Neither Ana Ruiz nor Eva Novak works in York.", S),
    ("staff", "Ben Okafor does not work in Finance.", C),
    ("staff", "Everyone in Sales has a salary over 40,000.", C),
    ("staff", "Three of the six people work in Sales.", S),
    ("staff", "More than three people work in Sales.", C),
    ("staff", "Chloe Tan has the highest salary in Sales.", S),
    ("staff", "The average salary in Finance is 55,000.", S),
    ("staff", "The total salary in Finance is 120,000.", C),
    ("staff", "The Sales staff are in Leeds.", U),
    ("staff", "Ana Ruiz works in Sales because of Ben Okafor.", U),
    ("staff", "Ana Ruiz may work in Finance.", U),
    ("staff", "Does Ana Ruiz work in Finance?", U),
    ("staff", "Dev Patel is the tallest.", U),
    ("staff", "Sales has 5 vacancies.", U),
    ("staff", "Ana Ruiz has worked in Sales for 3 years.", U),
    ("staff", f"The average salary is {'9' * 32}.", U),
    ("mills", "3 mills closed in 2023.", S),
    ("mills", "Two mills closed in 2023.", C),
    ("mills", "Illinois accounts for 3 of the mills.", S),
    ("mills", "Florida accounts for 3 of the mills.", C),
    ("mills", "Two mills closed in 1995.", U),
    ("invoices", "The Quay depot took 76 in all, the most of any depot.", S),
    ("invoices", "The Ridge depot took 54 in all, the most of any depot.", C),
    ("invoices", "Invoice 502 was for paint.", C),
    ("invoices", "Quay has three members.", U),
]


def rows_of(name: str) -> list[list[str]]:
    return [line.split("|") for line in TABLES[name].splitlines()]


def parsed(rows: list[list[str]], text: str, language: str = "en") -> RecordParse | None:
    """The parse of a text's last sentence."""
    index = index_of(read_tables(rows, language=language)[0].table, language)
    return parse_records(index, read_sentences(text, index)[-1])


def verdict(rows: list[list[str]], text: str, language: str = "en") -> str:
    return parse.verdict if (parse := parsed(rows, text, language)) else U


@pytest.mark.parametrize(("table", "text", "expected"), CASES)
def test_a_sentence_has_its_verdict_and_its_claims_bear_that_out(table, text, expected):
    parse = parsed(rows_of(table), text)
    assert (parse.verdict if parse else U) == expected
    if expected != U:
        assert all(evaluate(fact).holds != denied for *_, fact, denied in parse.claims) == (expected == S)
        assert all(in_words(fact) and in_words(fact.corrected()) for _, _, fact, _ in parse.claims)


@pytest.mark.parametrize(
    ("text", "correction", "value", "at"),
    [
        ("Ana Ruiz works in Finance.", "Department is Sales where Name is Ana Ruiz", None, ["B2"]),
        ("Four people work in Sales.", "records where Department is Sales is 3", 3, ["B2", "B4", "B6"]),
        ("Finn Berg has the highest salary.", "Dev Patel for the highest Salary", 68000, ["E5"]),
        ("The total salary in Finance is 120,000.", "is 110,000", 110000, ["E3", "E7"]),
    ],
)
def test_a_false_claim_is_corrected_with_its_cells(text, correction, value, at):
    table = read_tables(rows_of("staff"), language="en")[0].table
    ((_, _, fact, _),) = parsed(rows_of("staff"), text).claims
    outcome = evaluate(truth := fact.corrected())
    assert correction in in_words(truth)
    assert (outcome.holds, outcome.value) == (True, value and Decimal(value))
    assert [address_of(table, cell) for cell in outcome.cells] == at


def test_counts_agree_with_brute_force():
    rng, cities, teams = random.Random(0), ("Leeds", "York", "Hull"), ("Legal", "Finance")
    names = ["".join(letters).title() for letters in itertools.product("bkz", "aou", "rlv", "x")]
    rows = [[name, rng.choice(teams), rng.choice(cities)] for name in names]
    for team, city in itertools.product(teams, cities):
        count = sum(row[1:] == [team, city] for row in rows)
        for stated, expected in ((count, S), (count + 1, C)):
            text = f"{stated} people work in {team} in {city}."
            assert verdict([["Name", "Department", "City"], *rows], text) == expected, text


def test_a_pronoun_that_points_to_the_sentence_before_is_not_guessed():
    text = "The Sharks came next. They won two games."
    assert verdict(rows_of("games"), text) == U
    assert parsed(rows_of("games"), text).claims[0][0] == text.index("They")


def test_only_labelled_numbers_need_no_records():
    assert not parsed(rows_of("medals"), "Norway won 7 gold medals.").needs_records
    assert parsed(rows_of("medals"), "Three nations won more than 2 gold medals.").needs_records
    assert parsed(rows_of("staff"), "Ana Ruiz works in Sales.").needs_records


def test_french_is_read_by_its_own_words():
    assert verdict(rows_of("équipe"), "Anne Roux est à Lyon.", "fr") == S
    assert verdict(rows_of("équipe"), "Anne Roux est à Nantes.", "fr") == C


def test_braces_in_a_header_stay_text():
    rows = rows_of("staff")
    rows[0][1] = "Department {0}"
    ((_, _, fact, _),) = parsed(rows, "Ana Ruiz works in Finance.").claims
    assert "Department {0} is Sales" in in_words(fact.corrected())


@pytest.mark.parametrize("language", sorted(languages()))
def test_any_language_may_be_asked(language):
    assert verdict(rows_of("staff"), "Ana Ruiz: York, 52000.", language) != S
