"""Text files as people save them. Each expected grid is written out, or is that of the clean file."""

import csv
import io
import json
import subprocess
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tatagen.errors import InputError
from tatagen.tables import Table, linearize, linearize_parts, read_examples, read_values
from tatagen.tables.user_tables import read_tables

CLEAN = ",Urban,Rural\nCôte,1234.5,57\nKito,,-3\n"
GRID = (("", "Urban", "Rural"), ("Côte", 1234.5, 57), ("Kito", "", -3))
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=120)


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")

    def write(content, name="wells.csv"):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return folder / name

    return write


@pytest.fixture(scope="module")
def read(save):
    return lambda content, **options: read_tables(save(content), **options)[0].table


def bound(table):
    """The cells as a model reads them."""
    return linearize(Table(grid=table.grid))


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.encode("utf-8-sig"),
        CLEAN.replace(",", "\t").encode("utf-16"),
        CLEAN.encode("cp1252"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", "\r\n").replace("ô", "o\u0302"),
        CLEAN.replace(",", "|"),
        CLEAN.replace(",", " , "),
        "Region" + CLEAN,
        "Unnamed: 0" + CLEAN,
        f"```csv\n{CLEAN}```\n",
        f"\x1b[1m{CLEAN}\x1b[0m",
        "sep=;\n" + CLEAN.replace(",", ";"),
        "Region;Urban;Rural\nCôte;1.234,5;57\nKito;–;−3",
        "Region;Urban;Rural;\nCôte;1\u202f234,50;57,0;\nKito;N/A;3-;\n;;;\n",
        'Region, Urban, Rural\n"Côte" ,"1,234.5",57\nKito,..,-3',
        ",Urban,Rural\nCôte,١٢٣٤٫٥,５７\nKito,NaN,-3e0",
        "\n,,,,\n,Region,Urban,,Rural\n,,,,\n,Côte,1'234.5,,57*\n\n,Kito,#DIV/0!,,-3\n",
        ",Region,Urban,Rural\n0,Côte,1234.5,57\n1,Kito,,-3",
        "Urban,Region,Rural\n1234.5,Côte,57\n,Kito,-3",
        "Region,Urban,Rural\nCôte,1234.5,57\nRegion,Urban,Rural\nKito,,-3",
        "Source:,A survey\nYear,2020\n\n" + CLEAN + "\nNotes,Rounded\n* Few cases, so take care",
        "| Region | **Urban** | Rural |\n|:--|--:|:-:|\n| [Côte](c.md) | 1,234.5 | `57` |\n| Kito | - | -3 |",
        "```md\nRegion | Urban | Rural\n--- | --- | ---\nC&ocirc;te | 1234.5 | 57\nKito | | -3\n```\n",
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_table(read, content):
    assert read(content) == Table(grid=GRID)


@pytest.mark.parametrize(
    ("above", "title", "unit"),
    [
        ("Wells\n", "Wells", ""),
        ("Wells,,\n,,\n", "Wells", ""),
        ("Wells, by region, 2020\n\n", "Wells, by region, 2020", ""),
        ("Wells, by region\n(Thousands)\n", "Wells, by region", "Thousands"),
        ("Table 3\nWells\nExported on 1 May\nUnit: litres\n", "Table 3. Wells", "litres"),
        ("Homes with wells\nPercent of homes\n", "Homes with wells", "Percent of homes"),
        ("Title,Wells\nUnit,litres\n\n", "Wells", "litres"),
        (",Wells,\n\n", "Wells", ""),
        ("Wells\n(2010-2020)\n", "Wells. (2010-2020)", ""),
        ("# Wells\n", "Wells", ""),
    ],
)
def test_rows_above_the_headers_give_the_title_and_unit(read, above, title, unit):
    assert read(above + CLEAN) == Table(title=title, unit=unit, grid=GRID)


def test_whatever_is_taken_as_a_title_or_left_out_is_reported(read, caplog):
    table = read("Wells\n(Thousands)\n" + CLEAN + "Lumo,-,-\nSource: a survey", unit="Wells")
    assert table == Table(title="Wells", unit="Wells", grid=GRID)
    assert sorted(message.partition("wells.csv, ")[2] for message in caplog.messages) == [
        'row 1: took "Wells" as the title.',
        'row 2: left out, above the table: "(Thousands)".',
        'row 6: left out, for having no values: "Lumo".',
        'row 7: left out, as notes below the table: "Source: a survey".',
    ]


def test_a_clean_file_is_read_without_remark(read, caplog):
    read("Region" + CLEAN)
    assert caplog.messages == []


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("A,4\nB,5", "(A, 4) (B, 5)"),
        ("Town,Wells\nA,4", "(Wells, A, 4)"),
        ("Town,2020\nA,4\nB,5", "(2020, A, 4) (2020, B, 5)"),
        ("A,<1\nB,5", "(A, <1) (B, 5)"),
        ("N\n,A,1\nS\n,B,2", "(N - A, 1) (S - B, 2)"),
        (",All,9\nN,,\n,A,1\n,B,2", "(All, 9) (N - A, 1) (N - B, 2)"),
        (",X,Y\nA,1,\n\nB,no,no\nC,3,4", "(X, A, 1) (X, B, no) (Y, B, no) (X, C, 3) (Y, C, 4)"),
        ("Urban,Rural\n4,5", "(Urban, 4) (Rural, 5)"),
        ("Year,Wells\n2010.0,4\n2020.0,5", "(Wells, 2010, 4) (Wells, 2020, 5)"),
        ("Code,Wells\n007,4\n120,5", "(Wells, Code 007, 4) (Wells, Code 120, 5)"),
        ("Day,Wells\n2021-02-03 00:00:00,4\n01.03.2021,5", "(Wells, 2021-02-03, 4) (Wells, 01.03.2021, 5)"),
        ("Town,With ID\nA,45\nB,67", "(With ID, A, 45) (With ID, B, 67)"),
        ("Town,Town code,n\nA,450,1\nB,670,2", "(n, A, 1) (Town code, A, 450) (n, B, 2) (Town code, B, 670)"),
        ("Country,Wells\nNA,4\nNone,5", "(Wells, NA, 4) (Wells, None, 5)"),
        ("Age,Wells\n1,4\n2,9", "(Wells, Age 1, 4) (Wells, Age 2, 9)"),
        ("Has a well,Homes\nYes,4\nNo,9", "(Homes, Has a well: Yes, 4) (Homes, Has a well: No, 9)"),
        (",n\n0-4,1\n09-May,2\n2024-10-14,3", "(n, 0-4, 1) (n, 5-9, 2) (n, 10-14, 3)"),
        (",n\n2008-09-01,1\n2014-15,2", "(n, 2008-09, 1) (n, 2014-15, 2)"),
        ("Town,Year,n\nA,2010,1\nA,2020,2", "(n, A - 2010, 1) (n, A - 2020, 2)"),
        ("Zone,Town,n\nN,A,1\n,B,2\nTotal,,3", "(n, N - A, 1) (n, N - B, 2) (n, Total, 3)"),
        ("Zone,Town,n\nN,,\n,A,1\nS,,\n,B,2", "(n, N - A, 1) (n, S - B, 2)"),
        (",Men,,Total\n,Old,New,\nA,1,2,3", "(Men - Old, A, 1) (Men - New, A, 2) (Total, A, 3)"),
        (",X,,Y,\n,1,2,1,2\nA,5,6,7,8", "(X - 1, A, 5) (X - 2, A, 6) (Y - 1, A, 7) (Y - 2, A, 8)"),
        (",X,\n,Men,\n,Old,New\nA,1,2", "(X - Men - Old, A, 1) (X - Men - New, A, 2)"),
        (",X,\nA,1,2\n,3,4", "(X, A, 1) (Column C, A, 2) (X, Row 3, 3) (Column C, Row 3, 4)"),
        (
            "Town,Wells,Kind\nA,<5,deep\nB,4,None",
            "(Wells, A, <5) (Kind, A, deep) (Wells, B, 4) (Kind, B, None)",
        ),
        ('Town,"Deep\nwells"\n"A, B",4', "(Deep wells, A, B, 4)"),
    ],
)
def test_each_value_reaches_a_model_with_its_own_headers(read, content, expected):
    assert bound(read(content)) == expected


@pytest.mark.parametrize(
    "header",
    [
        ",Women,,Men,\n,2010,2020,2010,2020",
        "Town,Women,Women,Men,Men\n,2010,2020,2010,2020",
        ",Women,,Men,\nTown,2010,2020,2010,2020",
    ],
)
def test_two_header_rows_are_laid_out_as_in_tata(read, header):
    assert read(header + "\nA,1,2,3,4").grid == (
        ("", "Women", "", "Men", ""),
        ("", "2010", "2020", "2010", "2020"),
        ("A", 1, 2, 3, 4),
    )


@pytest.mark.parametrize(
    ("body", "sections"),
    [
        ("Place,\nA,1\nB,2\nSex,\nC,3\nD,4", ["Place", "Place", "Sex", "Sex"]),
        ("Women,\nA,1\nMen,\nA,2", ["Women", "Men"]),
        ("A,1\nB,\nC,3\nD,4", ["", "", ""]),
        ("A,-\nB,1\nC,2\nD,n/a\nE,3\nF,4", ["", "", "", ""]),
    ],
)
def test_a_row_without_values_is_not_mistaken_for_a_section(read, body, sections):
    assert [value.row_heading.section for value in read_values(read(",n\n" + body))] == sections


@pytest.mark.parametrize(
    ("content", "options", "expected"),
    [
        (",X,Y\nA,41%,0", {}, "Percent | (X, A, 41) (Y, A, 0)"),
        (";X\nA;41,5 %", {"language": "fr"}, "Pourcentage | (X, A, 41.5)"),
        ("Kaya zenye kisima kwa wilaya\nA,4%", {}, "Kaya zenye kisima kwa wilaya | Asilimia | (A, 4)"),
        (",X\nA,41%", {"unit": "Homes"}, "Homes (%) | (X, A, 41)"),
        (",X\nA,41%", {"unit": "Percent of homes"}, "Percent of homes | (X, A, 41)"),
        (',X,Y\nA,"$1,200",($5)', {}, "$ | (X, A, 1200) (Y, A, -5)"),
        (",X,Y,Z\nA,41%,KSh 5,7", {}, "(X (%), A, 41) (Y (KSh), A, 5) (Z, A, 7)"),
        (",X,Y\nA,4%,5%\nB,6,7", {}, "(X, A (%), 4) (Y, A (%), 5) (X, B, 6) (Y, B, 7)"),
        (",X,Y\nA,4%,5\nB,6,€7", {}, "(X, A, 4%) (Y, A, 5) (X, B, 6) (Y, B, €7)"),
        (",X\nA,4 kg\nB,5 kg", {}, "kg | (X, A, 4) (X, B, 5)"),
        ("Town,X,Y\n,%,(litres)\nA,4,5", {}, "(X (%), A, 4) (Y (litres), A, 5)"),
        ("Homes (%),X\nA,4", {}, "Homes (%) | (X, A, 4)"),
        ("Deaths per 1000 births,X\nA,4", {}, "Deaths per 1000 births | (X, A, 4)"),
    ],
)
def test_what_signs_and_the_top_left_cell_said_survives(read, content, options, expected):
    assert linearize(read(content, **options)) == expected


@pytest.mark.parametrize("language", ["ar", "en", "fr", "ha", "ig", "pt", "ru", "sw", "yo"])
@pytest.mark.parametrize("amounts", [["0.4", "1"], ["0.24", "0.34", "46"], ["0.5", "12.5"]])
def test_a_percentage_is_read_back_as_the_same_percentage(language, amounts):
    rows = [[f"Town {amount}", f"{amount}%"] for amount in amounts]
    values = read_values(read_tables(rows, language=language)[0].table)
    assert [(str(value.amount), value.is_percent) for value in values] == [(text, True) for text in amounts]


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("A;1,234\nB;0,5", 1.234),
        ("A;1,234\nB;2.5", 1234),
        ("A;1.234\nB;1.000.000", 1234),
        ("A;1.234\nB;987", 1234),
        (";X;Y\nA;1.234;2,5", 1234),
        ('A,"1,234"\nB,987', 1234),
        ("A,1.234\nB,2.345", 1.234),
        ('A,"12,34,567"', 1234567),
        ('A,"1,234"\nB,"2,345"', 1234),
        ("Fuel;Price\nPetrol;1,799 €\nDiesel;1,659 €", 1.799),
        ("Stadt;Anzahl der Einwohner\nKito;1.234\nLumo;2.345", 1234),
    ],
)
def test_other_cells_settle_the_decimal_mark(read, content, expected):
    assert read_values(read(content))[0].cell == expected


@pytest.mark.parametrize(
    ("content", "place", "option", "readings"),
    [
        ("A;1,234\nB;987", "row 1, column B", "decimal", {"point": "(A, 1234)", ",": "(A, 1.234)"}),
        ("A,1.234\nB,987", "row 1, column B", "decimal", {"point": "(A, 1.234)", "comma": "(A, 1234)"}),
        ("A\t5\nB\t1.234", "row 2, column B", "decimal", {".": "(B, 1.234)", "comma": "(B, 1234)"}),
        ("A,(4)\nB,5", "row 1, column B", "brackets", {"negative": "(A, -4)", "positive": "(A, 4)"}),
        ("A,5,10\nB,6,7", "row 1", "header_rows", {1: "(5, B, 6)", 0: "(Column B, A, 5)"}),
        ("A,2014\nB,1875", "row 1", "header_rows", {1: "(2014, B, 1875)", 0: "(A, 2014)"}),
        ("X,Y\n4,5\n9,7", "column A", "label_columns", {1: "(Y, X 4, 5)", 0: "(X, Row 2, 4)"}),
    ],
)
def test_an_ambiguous_file_is_refused_with_the_option_that_settles_it(read, content, place, option, readings):
    with pytest.raises(InputError, match=f"wells.csv, {place}: .*--{option.replace('_', '-')}"):
        read(content)
    for choice, expected in readings.items():
        assert expected in bound(read(content, **{option: choice}))


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "every cell is empty"),
        ("Town Wells\nA 4", {}, "no row has two cells"),
        ("Town,Wells\n", {}, "no rows of values"),
        ("Town,Wells\nA,-", {}, "every value in the table is missing"),
        ("Town,Wells\nA,1,234", {}, "row 2: it has 3 cells.*quotes"),
        ('Town,Wells\n"A,1\nB,2', {}, "row 2: a quoted cell does not end"),
        (CLEAN, {"decimal": "comma"}, 'row 2, column B: "1234.5" is not a number with a decimal comma'),
        (CLEAN, {"decimal": "dot"}, "point or comma"),
        (CLEAN, {"sheet": "Wells"}, "not a workbook"),
        (CLEAN, {"header_rows": -1}, "whole number"),
        (CLEAN, {"label_columns": 3}, "leaves no values"),
        (CLEAN, {"title": "x" * 20_001}, "title is over the limit"),
        (b"\xd0\xcf\x11\xe0", {}, "XLS workbook"),
        pytest.param("A," + "x" * 20_001, {}, "row 1, column B: .*20,000 characters", id="long cell"),
        pytest.param("A," + "x" * 200_000, {}, "row 1.*20,000 characters", id="very long cell"),
        pytest.param("A" + ",1" * 200_000, {}, "16,384 columns", id="wide"),
        pytest.param("," * 3_000_000, {}, "500,000 cells", id="empty cells"),
        pytest.param(
            "".join("," * n + "x\n" for n in range(1100)), {}, "more cells than the first", id="diagonal"
        ),
    ],
)
def test_bad_input_is_refused_with_its_place_and_cause(read, content, options, message):
    with pytest.raises(InputError, match=message):
        read(content, **options)


@pytest.mark.parametrize(
    ("content", "warning"),
    [
        (",X,Y\nA,1,2\nB,3", "row 3: it has 2 cells of 3"),
        (",X\nA,1\nB,about 3\nC,2", 'row 3, column B: not a number, so kept as text: "about 3"'),
        (",X\nA,1\nA,2", 'more than one row is called "A"'),
        (",X,Y\nA,1,", 'columns that have no values: "Y"'),
    ],
)
def test_a_doubtful_reading_is_warned_of(read, caplog, content, warning):
    read(content)
    assert [warning in record.message for record in caplog.records if record.levelname == "WARNING"] == [True]


def test_each_table_of_a_markdown_file_has_its_heading_and_an_id(save, caplog):
    table = "| | n |\n|---|---|\n| A \\| B | 4 |\n| C | 5 |\n| - | - |\n"
    path = save(f"# Report\n\nWords.\n\n## Wells\n\nUnit: litres\n{table}\n## Pumps\n{table}", "report.md")
    grid = (("", "n"), ("A | B", 4), ("C", 5))
    assert {example.id: example.table for example in read_tables(path)} == {
        "report": Table(title="Wells", unit="litres", grid=grid),
        "report#2": Table(title="Pumps", grid=grid),
    }
    assert '"# Report", "Words."' in caplog.text
    assert [example.id for example in read_tables(path, sheet="2")] == ["report#2"]


@pytest.mark.parametrize("name", ["tables.json", "tables.txt"])
def test_tatas_json_is_unchanged_but_for_the_options_given(save, name):
    row = {"example_id": "A-fr-1", "title": "T", "unit_of_measure": "", "table_data": [["x", "1,234", "-"]]}
    path = save(json.dumps([row, row | {"example_id": "B"}]), name)
    assert read_tables(path) == read_examples(path)
    changed = read_tables(path, unit="Wells", language="sw")
    assert [(one.language, one.table.title, one.table.unit) for one in changed] == [
        ("fr", "T", "Wells"),
        ("sw", "T", "Wells"),
    ]


def test_standard_input_is_read_without_loading_a_large_library():
    script = (
        "import sys; from tatagen.cli.main import main; main(['linearize', '-', '--title', 'Wells']);"
        "assert not {'numpy', 'openpyxl', 'pandas', 'jinja2', 'polars', 'lxml'} & set(sys.modules)"
    )
    done = subprocess.run([sys.executable, "-c", script], input=b"Town;n\nA;4,5", capture_output=True)
    assert (done.returncode, done.stdout) == (0, b"Wells | (n, A, 4.5)\n")


_LABELS = st.text('abcéيд ,;"|', max_size=6).map(lambda text: " ".join(f"K{text}o".split()))
_AMOUNTS = st.integers(-(10**9), 10**9).map(lambda hundredths: hundredths / 100)


@SEEDED
@given(
    heads=st.lists(_LABELS, min_size=1, max_size=3),
    labels=st.lists(_LABELS, min_size=1, max_size=4),
    separator=st.sampled_from(",;\t"),
    marks=st.sampled_from([",.", ".,", " ,", "'."]),
    above=st.sampled_from([[], [["Wells"]], [["Wells"], []]]),
    data=st.data(),
)
def test_any_table_survives_being_written_in_any_notation(read, heads, labels, separator, marks, above, data):
    body = [(label, *(data.draw(_AMOUNTS) for _ in heads)) for label in labels]
    notation = str.maketrans(",.", marks)
    written = [[label, *(f"{amount:,.2f}".translate(notation) for amount in row)] for label, *row in body]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([*above, ["Town", *heads], *written])
    assert read(text.getvalue()) == Table(title="Wells" if above else "", grid=(("", *heads), *body))


_PIECES = [
    "",
    "",
    "A",
    "B c",
    "4",
    "1",
    "2020",
    "1,234",
    "5%",
    "(3)",
    "-",
    "%",
    "Source:",
    "0-4",
    "2 kg",
    '"',
]


@settings(SEEDED, max_examples=300)
@given(
    rows=st.lists(st.lists(st.sampled_from(_PIECES), max_size=4), max_size=6),
    options=st.dictionaries(st.sampled_from(["header_rows", "label_columns"]), st.integers(0, 2)),
)
def test_any_rows_are_refused_or_give_a_table_in_which_every_value_has_labels(read, rows, options):
    try:
        table = read("\n".join(map(";".join, rows)), decimal="point", brackets="negative", **options)
    except InputError as error:
        assert "wells.csv" in str(error)
    else:
        values = read_values(table)
        assert values and all(value.labels for value in values)
        assert len(linearize_parts(table)) == len(table.layout.data) + bool(table.title or table.unit)
