"""Dispatches to a command's module, and turns errors into messages and exit statuses."""

import argparse
import importlib
import io
import logging
import os
import signal
import sys
from collections.abc import Sequence

import tatagen
from tatagen.cli.gin_flags import GinParser
from tatagen.errors import TatagenError
from tatagen.workflows.compilation_cache import cache_compilations

# Each name is a module here with `add_arguments(parser)` and `run(args)`. Only the one asked for is imported.
COMMANDS = {
    "describe": "say what a table holds, with every number traced to its cell",
    "demo": "fine-tune, decode and score a small model, end to end",
    "doctor": "check the devices, versions, data and extras",
    "data": "download or inspect TaTA",
    "linearize": "print each table as a model reads it",
    "blueprints": "build, translate, import, align or analyse blueprints",
    "train": "fine-tune a model, or resume a run",
    "infer": "describe tables with a trained model",
    "eval": "decode a split and score it",
    "score": "score predictions against references",
    "compare": "test whether two prediction files differ in score",
    "check": "trace each number to its cell, and judge whether a text is attributable",
    "train-check": "fit the model behind `check` to human annotations",
    "train-describe": "learn what `describe` says, and how, from references",
    "stata": "train the learned metric StATA, or score texts with it",
    "meta-eval": "correlate each metric with human annotations",
    "study": "train, decode and score a grid of experiments",
    "report": "turn a study, runs or predictions into tables, plots and one page",
    "convert": "move weights between Hugging Face, runs and T5X",
    "tpu": "see whether an experiment fits a TPU slice, or launch it there",
    "wind": "train, run or evaluate a generator of wind forecasts",
}

_OUT_OF_MEMORY = (
    "Out of memory. For training, set REMAT=True, raise NUM_MICROBATCHES or set OPTIMIZER='adafactor'. "
    "For decoding, lower DECODE_BATCH_SIZE."
)


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    _set_up_output()
    # `tpu fit` compiles for devices that are not attached, and JAX cannot load a program without its device.
    if arguments[:1] != ["tpu"]:
        cache_compilations()
    try:
        args = _parser(arguments[0] if arguments else None).parse_args(arguments)
        status = args.run(args)
        sys.stdout.flush()
    except TatagenError as error:
        print(f"tatagen: {error}", file=sys.stderr)
        return error.exit_status
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:
        # The reader (`head`, say) has left. Python would fail again when it flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 128 + signal.SIGPIPE
    except OSError as error:
        print(f"tatagen: {error}", file=sys.stderr)
        return 1
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and "RESOURCE_EXHAUSTED" not in str(error):
            raise
        print(f"tatagen: {_OUT_OF_MEMORY}\n{str(error)[:300]}", file=sys.stderr)
        return 1
    return status or 0


def _parser(wanted: str | None) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="tatagen", description="Describe tables in words.")
    parser.add_argument("--version", action="version", version=f"tatagen {tatagen.__version__}")
    commands = parser.add_subparsers(metavar="COMMAND", required=True, parser_class=GinParser)
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary)
        if name == wanted:
            module = importlib.import_module(f"tatagen.cli.{name.replace('-', '_')}")
            command.description = module.__doc__
            command.set_defaults(run=module.run)
            module.add_arguments(command)
    return parser


class _StandardError(logging.Handler):
    """Looks `sys.stderr` up for each line, because a live progress bar replaces it."""

    def emit(self, record: logging.LogRecord) -> None:
        prefix = "warning: " if record.levelno >= logging.WARNING else ""
        print(prefix + record.getMessage(), file=sys.stderr, flush=True)


def _set_up_output() -> None:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8")
    # TensorFlow only reads data here, so its start-up notes about CUDA and oneDNN would mislead.
    # This also stops XLA from taking a tuning flag in a cached program for a feature that the CPU lacks.
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # That note comes before the level is read.
    logger = logging.getLogger("tatagen")
    logger.handlers = [_StandardError()]
    logger.setLevel(logging.INFO)
    logger.propagate = False
