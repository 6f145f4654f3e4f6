"""The readers of plain text, Markdown and Word."""
