import pytest

from tatagen.errors import InputError
from tatagen.storage.delimited import parse_delimited


def rows(text):
    return list(parse_delimited(text, "a.csv", ("label", "text"), remedy="Give labels."))


@pytest.mark.parametrize(
    "text",
    [
        'label,text\n1,"a, b"\n',
        "label\ttext\n1\ta, b",
        '" Label ";"TEXT"\n1;a, b\n',
        'A label for each text, by town\n\nlabel,text\n\n1,"a, b"\n,\n',
        'text,label,\n"a, b",1,,\n',
    ],
)
def test_the_ways_that_a_spreadsheet_saves_a_row_read_alike(text):
    assert [(row.text("label"), row.text("text")) for row in rows(text)] == [("1", "a, b")]


def test_a_rows_place_counts_the_title_but_not_line_breaks_in_fields():
    found = rows('Title\nlabel,text\n1,"a\nb"\n0,c\n')
    assert (found[0].text("text"), found[1].place) == ("a\nb", "a.csv, row 4")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "a.csv has no label column. Give labels."),
        ("label,text\n", "a.csv has no rows"),
        ("label,txt\n1,a\n", "row 2: text is missing.*Should 'txt' be renamed"),
        ("label,text\n1,a, b\n", "row 2 has 3 fields, and the header 2"),
        ("label,text\n1\n", "row 2 has 1 fields"),
        ('label,text\n1,"a\n', "row 2: .*cut short"),
        ("label,text,Label\n1,a,0\n", "row 1: two columns are label"),
    ],
)
def test_a_malformed_file_is_refused_with_its_row(text, message):
    with pytest.raises(InputError, match=message):
        rows(text)
