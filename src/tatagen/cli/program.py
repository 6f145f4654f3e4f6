"""The `tatagen` program: `main`, in a process that is set up for it."""

import atexit
import gc
import os
import platform
import sys

from tatagen.cli.main import main
from tatagen.cli.parser import complete_if_asked
from tatagen.study.subcommand import end_with_parent

_RUN_A_MODEL = {"train", "infer", "eval", "demo", "stata", "train-stata", "blueprints", "doctor"}
_HUGE_PAGES = "glibc.malloc.hugetlb"
_OBJECTS_BETWEEN_COLLECTIONS = 3_000_000


def run() -> int:
    """Runs the command on the command line, with large memory pages if it needs a model."""
    complete_if_asked()
    # XLA asks for its working memory afresh at each step on a CPU, which small pages make slow. glibc reads
    # the setting for large pages only when a process starts, so the program starts again with it.
    tunables = os.environ.get("GLIBC_TUNABLES", "")
    wanted = _RUN_A_MODEL.intersection(sys.argv[1:2]) and _HUGE_PAGES not in tunables
    if wanted and platform.libc_ver()[0] == "glibc":
        tunables = f"{tunables}:{_HUGE_PAGES}=1".lstrip(":")
        os.execve(
            sys.executable, [sys.executable, *sys.orig_argv[1:]], {**os.environ, "GLIBC_TUNABLES": tunables}
        )
    if sys.argv[1:2] == ["check"]:
        # A large table is millions of objects that all stay in use. Searching them for cycles, as they are
        # made and again on leaving, would take a quarter of the time.
        gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)
        atexit.register(gc.freeze)
    end_with_parent()
    return main()
