"""Dispatches to a command's module, and turns errors into messages and exit statuses."""

import argparse
import importlib
import logging
import os
import signal
import sys
from collections.abc import Sequence

import tatagen
from tatagen.cli.gin_flags import GinParser
from tatagen.cli.interrupts import lasting_interrupts
from tatagen.cli.streams import LogLines, standard_streams, tell
from tatagen.errors import TatagenError
from tatagen.experiment.caches.compilations import cache_compilations

# Each name is a module here with `add_arguments(parser)` and `run(args)`. Only the one asked for is imported.
COMMANDS = {
    "describe": "say what a table holds, with every number traced to its cell",
    "read": "show how a file was understood: each value with its address, unit and labels",
    "demo": "fine-tune, decode and score a small model, end to end",
    "doctor": "check the versions, extras and data, or try the devices with --run",
    "data": "make a data set of your own files, download TaTA, or inspect either",
    "linearize": "print each table as a model reads it",
    "blueprints": "build, translate, import, align or analyse blueprints",
    "train": "fine-tune a model, or resume a run",
    "infer": "describe tables with a trained model",
    "eval": "decode a split and score it",
    "score": "score predictions against references",
    "compare": "test whether two prediction files differ in score",
    "check": "say whether a table supports or contradicts each sentence of a text",
    "train-check": "fit the model behind `check` to human annotations",
    "train-describe": "learn what `describe` says, and how, from references",
    "stata": "train the learned metric StATA, or score texts with it",
    "meta-eval": "correlate each metric with human annotations",
    "ratings": "make blind rating pages of systems' outputs, and score what comes back",
    "study": "train, decode and score a grid of experiments",
    "report": "turn a study, runs or predictions into tables, plots and one page",
    "convert": "move weights between Hugging Face, runs and T5X",
    "tpu": "see whether an experiment fits a TPU slice, or launch it there",
    "wind": "train, run or evaluate a generator of wind forecasts",
}

_LESS_TO_TRAIN = "Set REMAT=True, raise NUM_MICROBATCHES or set OPTIMIZER='adafactor'."
_LESS_TO_DECODE = "Lower DECODE_BATCH_SIZE, or use a smaller model."
_LESS_MEMORY = {
    **dict.fromkeys(("train", "stata train"), _LESS_TO_TRAIN),
    **dict.fromkeys(("infer", "eval"), _LESS_TO_DECODE),
}


def main(argv: Sequence[str] | None = None) -> int:
    """Runs one command and returns its exit status."""
    arguments = list(sys.argv[1:] if argv is None else argv)
    try:
        with lasting_interrupts(), standard_streams():
            return _run(arguments)
    except TatagenError as error:
        tell(f"tatagen: {error}")
        return error.exit_status
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
    except BrokenPipeError:  # The reader (`head`, say) has left.
        return 128 + signal.SIGPIPE
    except OSError as error:
        tell(f"tatagen: {error}")
        return 1
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and "RESOURCE_EXHAUSTED" not in str(error):
            raise
        remedy = _LESS_MEMORY.get(arguments[0]) or _LESS_MEMORY.get(" ".join(arguments[:2]))
        remedy = remedy or "Use smaller files or models, or a machine with more."
        tell(f"tatagen: Out of memory. {remedy}\n{str(error)[:300]}".strip())
        return 1


def _run(arguments: list[str]) -> int:
    _set_up_logging()
    # `tpu fit` compiles for devices that are not attached, and JAX cannot load a program without its device.
    # `doctor` should meet the compiler, and not a cache.
    if {"tpu", "doctor"}.isdisjoint(arguments[:1]):
        cache_compilations()
    args = _parser(arguments[0] if arguments else None).parse_args(arguments)
    return args.run(args) or 0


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


def _set_up_logging() -> None:
    # TensorFlow only reads data here, so its start-up notes about CUDA and oneDNN would mislead.
    # This also stops XLA from taking a tuning flag in a cached program for a feature that the CPU lacks.
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # That note comes before the level is read.
    logger = logging.getLogger("tatagen")
    logger.handlers = [LogLines()]
    logger.setLevel(logging.INFO)
    logger.propagate = False
