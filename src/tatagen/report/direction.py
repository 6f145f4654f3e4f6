"""Whether a text or a table runs left to right (`ltr`) or right to left (`rtl`)."""

import unicodedata

from tatagen.language.languages import languages
from tatagen.tables import Table


def direction_of(text: str, language: str = "") -> str:
    """That of its language, or else of most of its letters. The first may be a label's, in another script."""
    if language in languages():
        return "rtl" if language == "ar" else "ltr"
    classes = [unicodedata.bidirectional(character) for character in text[:2000]]
    return "rtl" if classes.count("AL") + classes.count("R") > classes.count("L") else "ltr"


def table_direction(table: Table) -> str:
    """That of the words in its first rows and columns."""
    return direction_of(" ".join(str(cell) for row in table.grid[:20] for cell in row[:20]))
