"""The largest inputs that tatagen reads. Anything larger is refused before work starts."""

MAX_FILE_BYTES = 200_000_000
MAX_TABLE_CELLS = 100_000
MAX_TABLE_FILE_BYTES = 400_000_000
MAX_SHEET_CELLS = 500_000
"""The most cells of a user's table that are read one by one.

A longer CSV or Parquet file is read by column.
"""
MAX_SHEET_COLUMNS = 16_384
MAX_LONG_ROWS, MAX_LONG_CELLS = 5_000_000, 50_000_000
MAX_TEXT_CHARACTERS = 20_000
MAX_DOCUMENT_CHARACTERS = 5_000_000
