"""The `tatagen` command. Each command is a module that parses arguments, calls a workflow and prints."""
