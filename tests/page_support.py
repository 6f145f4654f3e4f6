"""Pages of texts that state chosen cells, so that no test depends on what the grammar says."""

import re
from xml.etree import ElementTree

from tatagen.grammar.table import Sentence, Trace
from tatagen.tables.user_tables import read_tables
from tatagen.workflows.describing import Description, descriptions_page


def stating(rows, *sentences, language="en", source="value", **fields):
    """The page of some rows, with a sentence for each list of cells."""
    (example,) = read_tables(rows)
    said = tuple(
        Sentence(
            text="# " * len(cells) + "so.",
            numbers=tuple(
                Trace(start=2 * at, end=2 * at + 1, source=source, cells=(cell,))
                for at, cell in enumerate(cells)
            ),
        )
        for cells in sentences
    )
    about = {"example": example, "language": language, "sentences": said, "generator": "grammar", **fields}
    return descriptions_page([Description(**about)])


def parsed(page):
    return ElementTree.fromstring(re.search("<main>.*</main>", page, re.DOTALL)[0])


def words(element):
    return "".join(element.itertext()).strip()
