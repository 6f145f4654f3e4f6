"""Runs T5X on every worker of a TPU VM, and resumes the run after pre-emption."""

import argparse

from tatagen.cli.gin_flags import add_gin_flags


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("name", metavar="TPU", help="the TPU VM's name")
    parser.add_argument("--zone", required=True, help="the TPU's zone")
    parser.add_argument("--project", help="by default, gcloud's")
    parser.add_argument("--internal-ip", action="store_true", help="reach the workers by internal address")
    parser.add_argument("--dry-run", action="store_true", help="print the commands, and run none")
    add_gin_flags(parser)

    workers = parser.add_argument_group("the workers, which need tatagen and T5X")
    workers.add_argument("--setup", metavar="SCRIPT", help="a Bash script that each runs first")
    workers.add_argument("--image", help="a container image to run in")
    workers.add_argument("--python", default="python3", metavar="PATH", help="their Python (%(default)s)")
    workers.add_argument(
        "--env", action="append", default=[], type=_variable, metavar="NAME=VALUE", help="a variable to set"
    )
    workers.add_argument(
        "--copy", action="append", default=[], metavar="PATH", help="a file or folder for the job's folder"
    )

    making = parser.add_argument_group("making the TPU, if it is missing or was pre-empted")
    making.add_argument("--accelerator-type", metavar="TYPE", help="such as v4-32 or v5litepod-16")
    making.add_argument("--runtime-version", metavar="VERSION", help="such as tpu-ubuntu2204-base")
    making.add_argument("--spot", action="store_true", help="ask for a Spot VM")
    making.add_argument(
        "--create-flag",
        action="append",
        default=[],
        metavar="FLAG",
        help="for gcloud's create, as in --create-flag=--reserved",
    )
    making.add_argument("--keep", action="store_true", help="do not delete it when the job ends")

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


def run(args: argparse.Namespace) -> None:
    from tatagen.workflows.launching import launch, plan_launch
    from tatagen.workflows.tpu_job import TpuJob
    from tatagen.workflows.tpu_vm import TpuVm

    job = TpuJob(
        gin_files=args.gin_file,
        gin_bindings=args.gin_bindings,
        gin_search_paths=args.gin_search_paths,
        setup=args.setup,
        image=args.image,
        python=args.python,
        environment=dict(args.env),
        copies=args.copy,
    )
    tpu = TpuVm(
        name=args.name,
        zone=args.zone,
        project=args.project,
        accelerator_type=args.accelerator_type,
        runtime_version=args.runtime_version,
        spot=args.spot,
        create_flags=args.create_flag,
        internal_ip=args.internal_ip,
    )
    if args.dry_run:
        print(plan_launch(job, tpu), end="")
        return
    times = {"poll_seconds": args.poll_seconds, "wait_minutes": args.wait_minutes}
    launch(job, tpu, keep=args.keep, max_restarts=args.max_restarts, **times)
    print(job.model_dir)


def _variable(text: str) -> tuple[str, str]:
    name, separator, value = text.partition("=")
    if not separator:
        raise argparse.ArgumentTypeError(f"{text!r} has no value. Write it as NAME=VALUE.")
    return name, value
