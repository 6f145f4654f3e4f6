"""The `tatagen` command. Each module is one command: it parses arguments, calls a workflow and prints."""
