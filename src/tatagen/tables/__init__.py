"""Tables, the files that hold them, and the numbers in them. Imports no array library."""

from tatagen.storage.limits import MAX_FILE_BYTES, MAX_TABLE_CELLS, MAX_TEXT_CHARACTERS
from tatagen.storage.records import Record, read_records
from tatagen.storage.text_files import read_text
from tatagen.tables.binding import Fit
from tatagen.tables.datasets.examples import parse_examples, read_examples
from tatagen.tables.datasets.splits import DATA_FILE_NAMES, SPLIT_FILES, read_folder, read_splits
from tatagen.tables.headings import Heading
from tatagen.tables.ids import LANGUAGES, UNKNOWN_LANGUAGE, language_of, twin_id
from tatagen.tables.linearization import linearize, linearize_parts
from tatagen.tables.links import Link, link_numbers
from tatagen.tables.number_words import read_numbers
from tatagen.tables.numbers import Number, find_numbers
from tatagen.tables.predictions import Prediction, format_predictions, read_predictions
from tatagen.tables.support import shares_value, supports, unsupported_numbers
from tatagen.tables.table import Cell, Example, Table
from tatagen.tables.values import Value, read_values

__all__ = [
    "DATA_FILE_NAMES",
    "LANGUAGES",
    "MAX_FILE_BYTES",
    "MAX_TABLE_CELLS",
    "MAX_TEXT_CHARACTERS",
    "SPLIT_FILES",
    "UNKNOWN_LANGUAGE",
    "Cell",
    "Example",
    "Fit",
    "Heading",
    "Link",
    "Number",
    "Prediction",
    "Record",
    "Table",
    "Value",
    "find_numbers",
    "format_predictions",
    "language_of",
    "linearize",
    "linearize_parts",
    "link_numbers",
    "parse_examples",
    "read_examples",
    "read_folder",
    "read_numbers",
    "read_predictions",
    "read_records",
    "read_splits",
    "read_text",
    "read_values",
    "shares_value",
    "supports",
    "twin_id",
    "unsupported_numbers",
]
