"""Dispatches to a command's module, and turns errors into messages and exit statuses."""

import logging
import os
import signal
import sys
from collections.abc import Sequence

from tatagen.cli.interrupts import lasting_interrupts
from tatagen.cli.parser import build_parser
from tatagen.cli.streams import LogLines, standard_streams, tell
from tatagen.errors import TatagenError
from tatagen.experiment.caches.compilations import cache_compilations

_LESS_TO_TRAIN = "Set REMAT=True, raise NUM_MICROBATCHES or set OPTIMIZER='adafactor'."
_LESS_TO_DECODE = "Lower DECODE_BATCH_SIZE, or use a smaller model."
_LESS_MEMORY = {
    **dict.fromkeys(("train", "train-stata"), _LESS_TO_TRAIN),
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
    except ModuleNotFoundError as error:
        from importlib import metadata

        if not any(metadata.distributions(name="tatagen-light")):
            raise
        tell(
            f"tatagen: This needs {error.name}, which the light install leaves out. For the whole system, "
            "run `pip uninstall tatagen-light`, and then `pip install .` in tatagen's source folder."
        )
        return 1
    except (MemoryError, RuntimeError) as error:
        if isinstance(error, RuntimeError) and "RESOURCE_EXHAUSTED" not in str(error):
            raise
        remedy = _LESS_MEMORY.get(arguments[0], "Use smaller files or models, or a machine with more.")
        tell(f"tatagen: Out of memory. {remedy}\n{str(error)[:300]}".strip())
        return 1


def _run(arguments: list[str]) -> int:
    _set_up_logging()
    # `tpu fit` compiles for devices that are not attached, and JAX cannot load a program without its device.
    # `doctor` should meet the compiler, and not a cache.
    if {"tpu", "doctor"}.isdisjoint(arguments[:1]):
        cache_compilations()
    args = build_parser(arguments[0] if arguments else None).parse_args(arguments or ["--help"])
    return args.run(args) or 0


def _set_up_logging() -> None:
    # TensorFlow only reads data here, so its start-up notes about CUDA and oneDNN would mislead.
    # This also stops XLA from taking a tuning flag in a cached program for a feature that the CPU lacks.
    os.environ.setdefault("TF_CPP_MIN_LOG_LEVEL", "3")
    os.environ.setdefault("TF_ENABLE_ONEDNN_OPTS", "0")  # That note comes before the level is read.
    logger = logging.getLogger("tatagen")
    logger.handlers = [LogLines()]
    logger.setLevel(logging.INFO)
    logger.propagate = False
