import zipfile

import docx
import pytest
from docx.opc.constants import CONTENT_TYPE, RELATIONSHIP_TYPE
from docx.opc.packuri import PackURI
from docx.opc.part import Part
from docx.oxml import parse_xml
from docx.oxml.ns import nsdecls

from tatagen.documents.reader import read_document
from tatagen.errors import InputError


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def add(document, *contents):
    for content in contents:
        document.element.body.sectPr.addprevious(parse_xml(f"<w:p {nsdecls('w')}>{content}</w:p>"))
    return document


def passages(document, folder):
    document.save(folder / "draft.docx")
    read = read_document(folder / "draft.docx")
    return [(read.line_at(one.offsets[0]), one.role, one.text) for one in read.passages]


def test_paragraphs_are_numbered_with_the_empty_ones_and_without_those_of_tables(tmp_path):
    document = docx.Document()
    document.add_heading("Water", 1)
    document.add_paragraph("")
    document.add_table(1, 1).cell(0, 0).text = "Lumo has 9 wells."
    document.add_paragraph("Kito has\n12 wells.")
    document.add_paragraph("Lumo has 7", style="List Bullet")
    document.add_paragraph("Table 1: Wells.", style="Caption")
    document.add_comment(document.paragraphs[2].runs, "It has 9.")
    assert passages(document, tmp_path) == [
        (1, "heading", "Water"),
        (3, "paragraph", "Kito has 12 wells."),
        (4, "item", "Lumo has 7"),
        (5, "heading", "Table 1: Wells."),
    ]


@pytest.mark.parametrize(
    "twelve",
    [
        f"<w:del><w:r><w:delText>15</w:delText></w:r></w:del><w:ins>{run('12')}</w:ins>",
        f"<w:moveFrom>{run('15')}</w:moveFrom><w:moveTo>{run('12')}</w:moveTo>",
        f"<w:ins><w:del>{run('15')}</w:del>{run('12')}</w:ins>",
        f"<w:hyperlink>{run('1')}</w:hyperlink><w:sdt><w:sdtContent>{run('2')}</w:sdtContent></w:sdt>",
        f"<w:r><w:instrText>REF 15</w:instrText></w:r>{run('12')}",
        run("15", "<w:vanish/>") + run("12", '<w:strike w:val="0"/>'),
        run("12") + run("3", '<w:vertAlign w:val="superscript"/>'),
    ],
)
def test_the_text_is_what_a_reader_sees_once_changes_are_accepted(tmp_path, twelve):
    document = add(docx.Document(), run("Kito has ") + twelve + run(" wells."))
    assert passages(document, tmp_path) == [(1, "paragraph", "Kito has 12 wells.")]


def test_a_deleted_paragraph_mark_joins_two_paragraphs(tmp_path):
    first = "<w:pPr><w:rPr><w:del/></w:rPr></w:pPr>" + run("Kito has ")
    assert passages(add(docx.Document(), first, run("12 wells."), run("Lumo has 7.")), tmp_path) == [
        (1, "paragraph", "Kito has 12 wells."),
        (3, "paragraph", "Lumo has 7."),
    ]


def test_a_footnote_has_the_number_of_its_paragraph(tmp_path):
    document = add(docx.Document(), run("See.") + '<w:r><w:footnoteReference w:id="2"/></w:r>', run("End."))
    note = f'<w:footnote w:id="2"><w:p>{run(" Lumo has 7.")}</w:p></w:footnote>'
    notes = f"<w:footnotes {nsdecls('w')}>{note}</w:footnotes>".encode()
    part = Part(PackURI("/word/footnotes.xml"), CONTENT_TYPE.WML_FOOTNOTES, notes, document.part.package)
    document.part.relate_to(part, RELATIONSHIP_TYPE.FOOTNOTES)
    assert passages(document, tmp_path)[1:] == [(1, "footnote", "Lumo has 7."), (2, "paragraph", "End.")]


@pytest.mark.parametrize(
    ("content", "message"),
    [("<a/>", "is not a Word document"), ("<" * 4_000_001, "over the limit")],
    ids="ab",
)
def test_another_archive_or_a_huge_one_is_refused(tmp_path, content, message):
    with zipfile.ZipFile(tmp_path / "draft.docx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("content.xml", content)
    with pytest.raises(InputError, match=message):
        read_document(tmp_path / "draft.docx")
