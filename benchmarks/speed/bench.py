"""Times tatagen beside its peers, and writes bench.json.

`make bench` runs this, and docs/performance.md explains it. Sections not named keep their results.
"""

import argparse
import importlib.util
import json
import os
import platform
import re
import sys
from pathlib import Path
from typing import Any

from sections import Bench

FORMAT_VERSION = 1
SECTIONS = (
    *("peak", "fast_recipe", "train_flan", "train_mt5", "decode"),
    *("start_up", "mt5_memory", "scaling", "paper_recipe"),
)
# Each ratio's section, the peers whose fastest it is taken against, and its target.
RATIOS = {
    "train_flan_vs_recipe": ("train_flan", ("recipe",), 4),
    "train_mt5_vs_recipe": ("train_mt5", ("recipe",), 8),
    "train_flan_vs_tuned": ("train_flan", ("tuned", "tuned_compiled"), 1.5),
    "train_flan_vs_t5x": ("train_flan", ("t5x",), None),
    "decode_vs_transformers": ("decode", ("transformers",), 3),
    "decode_vs_ctranslate2": ("decode", ("ctranslate2", "ctranslate2_32"), 1.2),
}


def summarise(results: dict[str, Any]) -> None:
    """Adds what follows from the measurements."""
    results["ratios"] = {}
    for name, (section, peers, _) in RATIOS.items():
        timings = results.get(section, {})
        if rates := [timings[peer]["per_second"] for peer in peers if peer in timings]:
            results["ratios"][name] = timings["tatagen"]["per_second"] / max(rates)
        for timing in timings.values() if "peak" in results else ():
            timing["share_of_peak"] = timing["flops"] / timing["seconds"] / results["peak"][timing["dtype"]]
    if (fast := results.get("fast_recipe")) and (paper := results.get("paper_recipe")):
        results["quality"] = {
            "dev_loss_over_paper": fast["dev_loss"] / paper["dev_loss"],
            "chrf_minus_paper": fast["chrf"] - paper["chrf"],
        }


def machine() -> dict[str, Any]:
    info = Path("/proc/cpuinfo").read_text()
    name = re.search(r"model name\s*: (.*)", info)
    return {
        "processor": name[1] if name else platform.machine(),
        "cores": len(os.sched_getaffinity(0)),
        "instructions": sorted({"avx2", "avx512f", "avx512_bf16", "amx_bf16"}.intersection(info.split())),
        "python": platform.python_version(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with TaTA's train.json, dev.json and test.json")
    parser.add_argument("--peers-python", default=sys.executable, help="has Transformers and CTranslate2")
    parser.add_argument("--t5x-python", help="has T5X and tatagen; by default this one, if it does")
    parser.add_argument("--out", type=Path, default=Path("build/bench.json"))
    parser.add_argument(
        "--only", nargs="+", choices=SECTIONS, default=SECTIONS, metavar="SECTION", help=", ".join(SECTIONS)
    )
    parser.add_argument(
        "--steps", type=int, default=10, help="of tatagen's, whose references everyone trains on"
    )
    parser.add_argument("--paper-epochs", type=float, default=2)
    args = parser.parse_args()
    data = next((f for f in (args.data, args.data / "tata") if (f / "train.json").is_file()), None)
    if data is None:
        parser.error(f"{args.data} has no train.json. `tatagen data download` makes such a folder.")
    (folder := args.out.with_suffix("").absolute()).mkdir(parents=True, exist_ok=True)
    bench = Bench(
        data=data.absolute(),
        folder=folder,
        peers_python=args.peers_python,
        t5x_python=args.t5x_python or (sys.executable if importlib.util.find_spec("t5x") else None),
        steps=args.steps,
        paper_epochs=args.paper_epochs,
    )

    results = {"format_version": FORMAT_VERSION, "machine": machine()}
    earlier = json.loads(args.out.read_bytes()) if args.out.exists() else {}
    if all(earlier.get(key) == value for key, value in results.items()):
        results = earlier
    for section in args.only:
        results[section] = getattr(bench, section)()
        summarise(results)
        (draft := args.out.with_suffix(".partial")).write_text(json.dumps(results, indent=2) + "\n")
        draft.replace(args.out)
    for name, ratio in results["ratios"].items():
        target = RATIOS[name][2]
        print(
            f"{name:24}{ratio:6.2f}"
            + (f"  target {target}: {'met' if ratio >= target else 'MISSED'}" if target else "")
        )
    print(f"Wrote {args.out}.", file=sys.stderr)


if __name__ == "__main__":
    main()
