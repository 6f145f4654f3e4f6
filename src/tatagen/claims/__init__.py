"""From a text to the facts that it claims of a table, and the verdict on each sentence."""
