"""The command line's parser, with its grouped help, its examples and its completion."""

import argparse
import importlib
import os
import textwrap
from typing import Any

import tatagen
from tatagen.cli.catalogue import COMMANDS, EXAMPLES, GROUPS
from tatagen.cli.gin_flags import GinParser

_WIDTH = max(map(len, COMMANDS)) + 2


class _KeepsExamples(argparse.HelpFormatter):
    """Wraps prose, and leaves alone a text that has indented lines."""

    def _fill_text(self, text: str, width: int, indent: str) -> str:
        return textwrap.indent(text, indent) if "\n  " in text else super()._fill_text(text, width, indent)


class _PrintsCompletion(argparse.Action):
    def __call__(
        self, parser: argparse.ArgumentParser, _: Any, shell: Any, option: str | None = None
    ) -> None:
        from argcomplete.shell_integration import shellcode

        print(shellcode(["tatagen"], shell=shell))
        parser.exit()


def build_parser(wanted: str | None) -> argparse.ArgumentParser:
    """The parser, with the arguments of only the `wanted` command, since a module can be slow to import."""
    groups = (
        "\n".join([f"{title}:", *(f"  {name:{_WIDTH}}{summary}" for name, summary in group.items())])
        for title, group in GROUPS.items()
    )
    parser = argparse.ArgumentParser(
        prog="tatagen",
        description="\n\n".join(["Describe tables in words, and check words against tables.", *groups]),
        epilog="`tatagen COMMAND --help` gives a command's options and an example.",
        formatter_class=_KeepsExamples,
    )
    parser.add_argument("--version", action="version", version=f"tatagen {tatagen.__version__}")
    parser.add_argument(
        "--completion",
        action=_PrintsCompletion,
        choices=("bash", "zsh", "fish"),
        help='print the code that completes commands, as in eval "$(tatagen --completion bash)"',
    )
    commands = parser.add_subparsers(
        metavar="COMMAND", required=True, parser_class=GinParser, prog="tatagen", help="one of those above"
    )
    for name in COMMANDS:
        command = commands.add_parser(name)
        if name == wanted:
            module = importlib.import_module(f"tatagen.cli.{name.replace('-', '_')}")
            command.description = module.__doc__
            command.set_defaults(run=module.run)
            module.add_arguments(command)
            _add_examples(command)
    return parser


def complete_if_asked() -> None:
    """If a shell is asking how to complete a line, answers it and ends the process."""
    if "_ARGCOMPLETE" in os.environ:
        import argcomplete

        words = os.environ.get("COMP_LINE", "").split()
        argcomplete.autocomplete(
            build_parser(words[1] if len(words) > 1 else None), always_complete_options=False
        )


def _add_examples(parser: argparse.ArgumentParser) -> None:
    name = parser.prog.removeprefix("tatagen ")
    own = (key for key in EXAMPLES if key == name or key.startswith(f"{name} "))
    lines = [f"  tatagen {key} {arguments}" for key in own for arguments in EXAMPLES[key]]
    parser.epilog = "\n".join([f"example{'s' * (len(lines) > 1)}:", *lines])
    parser.formatter_class = _KeepsExamples
    for action in parser._actions:
        for inner in action.choices.values() if isinstance(action, argparse._SubParsersAction) else ():
            _add_examples(inner)
