import pytest

from tatagen.errors import InputError
from tatagen.storage.text_files import decode_text

WESTERN = [
    "Town,Price (£)\nKito,£12\n",
    "Ville;Prix\nKito;12\xa0€\nLumo;7\xa0€\n",
    "Vitamin,Dose\nB12,2 µg\nD,10 µg\n",
    "Ciudad,Máxima\nLugo,12 ºC\nTúnez,31 ºC\n",
    "Pays;n\nHaïti;1\nÎles Åland;2\n",
    "País,n\nPaquistão,1\n",
    "Land;m²\nÖsterreich;1\n",
    "Town,n\nCôte,1",
]
OTHERS = {"Town;n\nОмск;1\n": "cp1251", "Town;n\nمصر;1\n": "cp1256", "Πόλη;n\nΑθήνα;1\n": "cp1253"}


@pytest.mark.parametrize(("text", "encoding"), [*((text, "cp1252") for text in WESTERN), *OTHERS.items()])
def test_a_short_file_in_a_windows_code_page_keeps_its_letters(text, encoding, caplog):
    assert decode_text(text.encode(encoding), "a.csv") == text
    assert f"a.csv is not UTF-8, so it was read as windows-{encoding[2:]}" in caplog.text


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32"])
def test_unicode_is_read_without_remark(encoding, caplog):
    for text in (*WESTERN, *OTHERS, "", "a,1", "Ã©", '<meta charset="koi8-r">é', "\x1b[1ma\x1b(B\x1b[m"):
        assert decode_text(text.encode(encoding), "a.csv") == text
    assert not caplog.text


@pytest.mark.parametrize("encoding", ["utf-16-le", "utf-16-be"])
def test_utf_16_without_a_mark_is_known_by_a_first_letter_in_ascii(encoding):
    assert decode_text("Town;Омск".encode(encoding), "a.csv") == "Town;Омск"
    with pytest.raises(InputError, match="NUL bytes"):
        decode_text("Омск;1".encode(encoding), "a.csv")


@pytest.mark.parametrize(
    "data",
    [
        "Town\nОмск".encode()[:-1],
        "Côte\n".encode() + "Süd, Île, Pérou".encode("cp1252"),
        b"\xef\xbb\xbfTown\nS\xfcd",
    ],
    ids=["cut short", "joined", "marked"],
)
def test_damaged_utf_8_is_not_taken_for_a_code_page(data):
    with pytest.raises(InputError, match=r"a\.csv, line 2: the text is not valid UTF-8"):
        decode_text(data, "a.csv")


def test_a_named_encoding_overrules_detection(caplog):
    assert decode_text("Łódź;1".encode("cp1250"), "a.csv", "windows-1250") == "Łódź;1"
    assert not caplog.text
    with pytest.raises(InputError, match="line 2: the text is not valid utf-8"):
        decode_text("a\nCôte".encode("cp1252"), "a.csv", "utf-8")


@pytest.mark.parametrize("name", ["klingon", "zlib"])
def test_a_name_that_is_no_text_encoding_is_refused(name):
    with pytest.raises(InputError, match=f"'{name}' is not a text encoding"):
        decode_text(b"a", "a.csv", name)
