import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tatagen.documents.reader import document_of, is_document, read_document
from tatagen.errors import InputError

KITO, LUMO = "Kito has 12 wells.", "Lumo has 7 wells."


@pytest.fixture
def read(tmp_path):
    def from_file(text, name="draft.md", encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return read_document(tmp_path / name)

    return from_file


def prose(document):
    return [one.text for one in document.passages]


@pytest.mark.parametrize(
    "written",
    [
        "Kito has\n12 wells.",
        "**Kito** has _12_ wells.",
        "[Kito](https://example.org/12_(b) 'a title') has `12` [wells][w].\n\n[w]: https://example.org/9",
        "Kito has ~~15~~12 wells.",
        "\x1b[32mKito has 12 wells.\x1b[0m",
        "Kito has <!-- 15? -->12 wells.[^1]",
        "Kito has 12 wells<sup>3</sup> [4].",
        "Kito has 12 wells (https://example.org/2019/7).",
        "Kito has 12 wells <https://example.org/7>.",
        "![Figure of 9 wells](9.png)Kito has &#49;2 wells\\.",
        "> Kito has\n> 12 wells.",
        "7. Kito has\n   12 wells.",
        "- [x] Kito has 12 wells.",
        "---\ntitle: 9 wells\n\ndraft: true\n---\nKito has 12 wells.",
        "+++\ntitle = '9 wells'\n+++\nKito has 12 wells.",
        "```\nLumo has 9.\n\nIt does.\n```\n\n    Lumo has 9.\n\nKito has 12 wells.",
        "<!--\nLumo has 9.\n\nIt does.\n-->\nKito has 12 wells.",
        "Kito has 12 wells.\n\n| Town | Wells |\n|---|---|\n| Lumo | 9 |",
        "<table>\n<tr><td>Lumo</td>\n\n<td>9</td></tr>\n</table>\n\n<p>Kito has <b>12</b> wells.</p>",
        "$$\nx = 9\n$$\n\nKito has 12 wells.",
    ],
)
def test_only_the_prose_of_markdown_is_read(read, written):
    assert prose(read(written)) == [KITO]


@pytest.mark.parametrize("name", ["draft.md", "draft.txt"])
@pytest.mark.parametrize(
    "heading",
    ["# Water\n", "Water\n=====\n", "**Water**\n", "Water\n", "Water\n\n", "## 2.1 Water\n", "2.1 Water\n\n"],
)
def test_a_heading_does_not_run_into_the_next_sentence(read, name, heading):
    passages = read(heading + KITO, name).passages
    assert [(one.role, one.text) for one in passages] == [("heading", "Water"), ("paragraph", KITO)]


@pytest.mark.parametrize(
    "wrapped",
    [
        "In 2020, 72% of homes in Tessaly\nBay had a well.",
        "The share in\nTessaly Bay was much higher than that of any other district.",
        "The share of homes with a well was highest in the year\n2020. It then fell.",
        "The share of homes with a well, in Kitomo district\n– 41% – was low.",
        "It rose.  It fell.   It rose\nagain.",
    ],
)
def test_wrapped_lines_are_one_paragraph(read, wrapped):
    assert prose(read(wrapped, "draft.txt")) == [wrapped.replace("\n", " ")]


@pytest.mark.parametrize(
    "marks", ["- -", "* *", "• •", "– –", "1. 2.", "1) 2)", "(1) (2)", "a) b)", "(i) (ii)"]
)
def test_each_item_is_a_passage_without_its_mark_even_with_no_full_stop(read, marks):
    first, second = marks.split()
    document = read(f"We found:\n{first} Kito has 12\n{second} Lumo has 7\n", "draft.txt")
    assert [(one.role, one.text) for one in document.passages[1:]] == [
        ("item", "Kito has 12"),
        ("item", "Lumo has 7"),
    ]


@pytest.mark.parametrize("gap", ["\t", "      ", " | "])
def test_plain_text_may_be_indented_and_have_a_table_in_columns(read, gap):
    text = f"     {KITO}\n\nTown{gap}Wells\nKito{gap}12\nLumo{gap}7\n\n\t{LUMO}"
    assert prose(read(text, "draft.txt")) == [KITO, LUMO]


def test_footnotes_are_checked_each_on_its_own(read):
    document = read(f"See below.[^a]\n\n[^a]: {KITO}\n[^long-name]: {LUMO}\n")
    assert [(one.role, one.text) for one in document.passages[1:]] == [("footnote", KITO), ("footnote", LUMO)]


@pytest.mark.parametrize(("ending", "encoding"), [("\n", "utf-8"), ("\r\n", "utf-8-sig"), ("\r", "utf-16")])
def test_every_character_keeps_its_place_and_line(read, ending, encoding):
    text = "---\na: 1\n---\n\n- [Kito](http://12.org/has) has\n  **12** wells, à 12.\n"
    document = read(text.replace("\n", ending), encoding=encoding)
    (passage,) = document.passages
    start, end = passage.span(passage.text.index("12"), passage.text.index("12") + 2)
    assert (start, end) == (text.index("12**"), text.index("** wells"))
    assert (document.line_at(passage.offsets[0]), document.line_at(start)) == (5, 6)


PIECES = [*"*_`[]()<>!#-|\\&~^:.\n\n\t ", "Kito ", "12", "<!--", "-->", "&amp;", "    ", "[^1]: ", "•", "<p>"]


@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
@settings(max_examples=400, deadline=None)
def test_any_markup_gives_passages_whose_letters_are_where_they_say(written):
    document = document_of(text := f"{KITO}\n\n{written}")
    for passage in document.passages:
        assert len(passage.text) == len(passage.offsets) > 0
        assert all(text[at] == c for c, at in zip(passage.text, passage.offsets, strict=True) if c.isalnum())


def test_a_paragraph_over_the_limit_on_a_text_is_cut_between_sentences():
    passages = prose(document_of(text := " ".join([KITO] * 3000)))
    assert " ".join(passages) == text
    assert all(len(one) <= 20_000 and one.endswith(".") for one in passages)


@pytest.mark.parametrize(
    ("name", "text", "expected"),
    [
        ("p.txt", '\ufeff\n{"id": "a", "text": ""}', False),
        ("p", '[\n {"id": "a"}]', False),
        ("p.jsonl", "Not JSON", False),
        ("d.md", "[Kito](a) has 12.", True),
        ("d.MD", "{{< note >}}", True),
        ("d", KITO, True),
    ],
)
def test_json_is_predictions_under_any_name(tmp_path, name, text, expected):
    (tmp_path / name).write_text(text, "utf-8")
    assert is_document(tmp_path / name) == expected


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("d.md", "```\nKito has 12.\n```", "d.md has no sentences"),
        ("d.txt", "", "d.txt has no sentences"),
        ("d.pdf", "%PDF-1.7", "Save a document as DOCX"),
        ("d.docx", KITO, "is not a Word document"),
        pytest.param("d.txt", "a" * 5_000_001, "over the limit of 5,000,000", id="long"),
    ],
)
def test_what_cannot_be_checked_is_refused(read, name, text, message):
    with pytest.raises(InputError, match=message):
        read(text, name)
