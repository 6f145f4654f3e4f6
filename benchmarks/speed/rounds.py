"""Times contenders in turn, several times over, since a shared machine's speed drifts."""

import statistics
import sys
from collections.abc import Callable, Mapping
from typing import Any

Section = dict[str, Any]
Contender = Callable[[], Section]
"""Does the work once. What it gives has `items` and `seconds`."""


def interleaved(contenders: Mapping[str, Contender], runs: int) -> Section:
    """Each contender's median run, with `rates`: its items a second in every run, in order."""
    found: dict[str, list[Section]] = {name: [] for name in contenders}
    for _ in range(runs):
        for name, contender in contenders.items():
            timing = contender()
            found[name].append(timing | {"per_second": (rate := timing["items"] / timing["seconds"])})
            print(f"  {name}: {rate:.2f} a second", file=sys.stderr, flush=True)
    return {name: _median_run(timings) for name, timings in found.items()}


def _median_run(timings: list[Section]) -> Section:
    rates = [timing["per_second"] for timing in timings]
    return timings[rates.index(statistics.median_low(rates))] | {"rates": rates}


def ratios_by_run(section: Section, ours: str, peers: tuple[str, ...]) -> list[float]:
    """Our rate over that of the fastest peer which was timed, within each run."""
    timed = [section[peer]["rates"] for peer in peers if peer in section]
    return (
        [rate / max(others) for rate, *others in zip(section[ours]["rates"], *timed, strict=True)]
        if timed
        else []
    )
