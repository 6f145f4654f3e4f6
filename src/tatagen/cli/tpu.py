"""Finds whether an experiment fits a TPU slice, or launches it on one."""

import argparse
import contextlib
import dataclasses
import json
import signal
from collections.abc import Iterator

from tatagen import workflows
from tatagen.cli.gin_flags import add_gin_flags, gin_arguments
from tatagen.errors import StoppedError


def add_arguments(parser: argparse.ArgumentParser) -> None:
    actions = parser.add_subparsers(metavar="ACTION", required=True)
    for name, action, add_flags in (("fit", _fit, _add_fit_flags), ("launch", _launch, _add_launch_flags)):
        summary = (action.__doc__ or "").partition("\n")[0]
        command = actions.add_parser(name, help=summary, description=action.__doc__)
        command.set_defaults(action=action)
        add_flags(command)


def run(args: argparse.Namespace) -> int | None:
    return args.action(args)


def _add_fit_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "topology",
        metavar="TOPOLOGY",
        help="such as v5e:2x4 or v4:2x2x4; or v4, v5e or v6e, to find the smallest",
    )
    parser.add_argument(
        "--engine", choices=("builtin", "t5x"), default="builtin", help="default: %(default)s"
    )
    parser.add_argument("--json", action="store_true", help="print one JSON object")
    add_gin_flags(parser)


def _fit(args: argparse.Namespace) -> int:
    """Compiles an experiment's train step for a TPU slice, with none attached, and prints its memory a chip.

    The exit status is 1 if it does not fit.
    """
    fit = workflows.fit_on_tpu(args.topology, engine=args.engine, **gin_arguments(args))
    print(json.dumps(dataclasses.asdict(fit)) if args.json else fit)
    return 0 if fit.fits else 1


def _add_launch_flags(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="TPU", help="the TPU VM's name")
    parser.add_argument("--zone", required=True, help="the TPU's zone")
    parser.add_argument("--project", help="by default, gcloud's")
    parser.add_argument("--internal-ip", action="store_true", help="reach the workers by internal address")
    parser.add_argument("--dry-run", action="store_true", help="print the commands, and run none")
    add_gin_flags(parser)
    parser.add_argument("--data", metavar="FOLDER", help="the data folder, here or in a bucket")

    workers = parser.add_argument_group("the workers, which by default are given this tatagen")
    workers.add_argument("--setup", metavar="SCRIPT", help="a Bash script that each runs first")
    workers.add_argument("--image", help="a container image to run in")
    workers.add_argument("--python", metavar="PATH", help="a Python of their own, which has tatagen")
    workers.add_argument(
        "--env", action="append", default=[], type=_variable, metavar="NAME=VALUE", help="a variable to set"
    )
    workers.add_argument(
        "--copy", action="append", default=[], metavar="PATH", help="a file or folder for the job's folder"
    )

    making = parser.add_argument_group("making the TPU, if it is missing or was pre-empted")
    making.add_argument("--accelerator-type", metavar="TYPE", help="such as v5litepod-8 or v4-32")
    making.add_argument("--runtime-version", metavar="VERSION", help="by default, the type's own")
    making.add_argument("--spot", action="store_true", help="ask for a Spot VM")
    making.add_argument("--reserved", action="store_true", help="use the project's reservation")
    making.add_argument("--queued", action="store_true", help="ask for it as a queued resource")
    making.add_argument(
        "--queue-hours", type=float, default=24, metavar="N", help="to wait in the queue (%(default)s)"
    )
    making.add_argument(
        "--create-flag",
        dest="create_flags",
        action="append",
        default=[],
        metavar="FLAG",
        help="for gcloud's create, as in --create-flag=--network=mine",
    )
    making.add_argument("--keep", action="store_true", help="do not delete it, however the launch ends")

    watching = parser.add_argument_group("watching")
    watching.add_argument(
        "--max-restarts", type=int, default=20, metavar="N", help="times to resume (%(default)s)"
    )
    watching.add_argument(
        "--poll-seconds", type=float, default=30, metavar="N", help="between looks (%(default)s)"
    )
    watching.add_argument(
        "--wait-minutes",
        type=float,
        default=120,
        metavar="N",
        help="for capacity, a repair or a connection (%(default)s)",
    )


def _launch(args: argparse.Namespace) -> None:
    """Trains on a TPU VM or pod, and resumes the run after pre-emption."""
    job = workflows.TpuJob(
        gin_files=args.gin_file,
        gin_bindings=args.gin_bindings,
        gin_search_paths=args.gin_search_paths,
        data=args.data,
        setup=args.setup,
        image=args.image,
        python=args.python,
        environment=dict(args.env),
        copies=args.copy,
    )
    tpu = workflows.TpuVm(
        **{one.name: getattr(args, one.name) for one in dataclasses.fields(workflows.TpuVm)}
    )
    if args.dry_run:
        print(workflows.plan_launch(job, tpu), end="")
        return
    times = {"poll_seconds": args.poll_seconds, "wait_minutes": args.wait_minutes}
    with _signals_as_errors():
        workflows.launch(job, tpu, keep=args.keep, max_restarts=args.max_restarts, **times)
    print(job.model_dir)


@contextlib.contextmanager
def _signals_as_errors() -> Iterator[None]:
    """Lets the launcher delete an idle TPU when it is terminated or its terminal closes, as after Ctrl-C."""

    def stop(number: int, _: object) -> None:
        if number == signal.SIGHUP:
            signal.signal(number, signal.SIG_IGN)  # A closing terminal and its shell may each send one.
        raise StoppedError(f"Stopped by {signal.Signals(number).name}.", number)

    # One that is ignored, as under nohup, stays so.
    numbers = [n for n in (signal.SIGTERM, signal.SIGHUP) if signal.getsignal(n) is signal.SIG_DFL]
    for number in numbers:
        signal.signal(number, stop)
    try:
        yield
    finally:
        for number in numbers:
            signal.signal(number, signal.SIG_DFL)


def _variable(text: str) -> tuple[str, str]:
    name, separator, value = text.partition("=")
    if not separator:
        raise argparse.ArgumentTypeError(f"{text!r} has no value. Write it as NAME=VALUE.")
    return name, value
