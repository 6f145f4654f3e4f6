"""Shows the versions, devices, extras and data found, and what to do about each that is missing.

With --run, it tries the devices instead. Do that first on a new GPU or TPU.
"""

import argparse

from tatagen import workflows
from tatagen.cli.columns import format_columns
from tatagen.experiment.diagnosis import diagnose_devices


def add_arguments(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--data", metavar="FOLDER", help="the data folder to check (default: TATAGEN_DATA)")
    parser.add_argument(
        "--require",
        action="append",
        default=[],
        choices=("t5x", "tpu", "gpu", "gcloud"),
        help="end with status 1 if this is missing; may be repeated",
    )
    instead = parser.add_mutually_exclusive_group()
    instead.add_argument(
        "--run",
        action="store_true",
        dest="trial",
        help="train, resume and decode a small model on the devices, compare with the CPU, and time them",
    )
    instead.add_argument(
        "--config-path",
        action="store_true",
        help="print only the folder that holds gin/ and t5x_configs/, for T5X's --gin_search_paths",
    )


def run(args: argparse.Namespace) -> int:
    if args.config_path:
        from tatagen.experiment.gin_macros import config_root

        print(config_root())
        return 0
    # A trial needs few of the libraries, so it asks after the rest only if an option does.
    if args.trial and not args.data and set(args.require) <= {"gpu", "tpu"}:
        findings = diagnose_devices(args.require)
    else:
        findings = workflows.diagnose(args.data, args.require)
    width = max(len(finding.subject) for finding in findings)
    for finding in findings:
        print(f"{finding.status:<9}{finding.subject:<{width}}  {finding.detail}")
        if finding.remedy:
            print(" " * (width + 11) + finding.remedy)
    if any(finding.status == "problem" for finding in findings):
        return 1
    return _report(workflows.try_devices()) if args.trial else 0


def _report(trial: "workflows.DeviceTrial") -> int:
    rows = [
        (
            one.mode,
            one.quantity,
            f"{one.difference:.1e}",
            f"{one.tolerance:.1e}",
            "ok" if one.passed else "FAILED",
        )
        for one in trial.comparisons
    ]
    print(
        f"\n{format_columns([('mode', 'quantity', 'difference', 'tolerance', 'result'), *rows], labels=2)}\n"
    )
    if not (speed := trial.speed):
        print(
            "These devices do not compute what the CPU does, so do not train on them. "
            "Check the driver, and that JAX and its plug-in have the versions in constraints.txt."
        )
        return 1
    print(f"The devices agree with the CPU. At FLAN-T5-Small's size, in {speed.dtype}:")
    print(f"training  {speed.training_tokens:,.0f} tokens a second, in batches of {speed.rows}")
    print(f"          {speed.share_of_peak:.0%} of a measured peak of {speed.peak_flops / 1e12:,.3f} TFLOP/s")
    print(f"decoding  {speed.decoding_tokens:,.0f} tokens a second, on one device")
    return 0
