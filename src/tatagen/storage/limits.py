"""The largest inputs that tatagen reads. Anything larger is refused before work starts."""

MAX_FILE_BYTES = 200_000_000
MAX_TABLE_CELLS = 100_000
MAX_TEXT_CHARACTERS = 20_000
