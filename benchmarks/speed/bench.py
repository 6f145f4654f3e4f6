"""Times tatagen beside its peers, and writes bench.json.

`make bench` runs this, and docs/performance.md explains it. Sections not named keep their results.
"""

import argparse
import importlib.util
import json
import os
import platform
import re
import statistics
import sys
from pathlib import Path
from typing import Any, NamedTuple

from decoding_sections import DecodingSections
from rounds import ratios_by_run
from training_sections import TrainingSections
from workshop import Workshop

FORMAT_VERSION = 1
COMPARISONS = ("train_flan", "train_mt5", "decode", "infer", "select")
SECTIONS = ("peak", "fast_recipe", *COMPARISONS, "start_up", "mt5_memory", "scaling", "paper_recipe")
FULL, QUICK = {"runs": 3, "steps": 10, "tables": 100}, {"runs": 1, "steps": 4, "tables": 40}


class Ratio(NamedTuple):
    """One of our contenders in a section, over the fastest of some peers."""

    section: str
    ours: str
    peers: tuple[str, ...]
    target: float | None = None


RATIOS = {
    "train_flan_vs_recipe": Ratio("train_flan", "tatagen", ("recipe",), 4),
    "train_mt5_vs_recipe": Ratio("train_mt5", "tatagen", ("recipe",), 12),
    "train_flan_vs_tuned": Ratio("train_flan", "tatagen", ("tuned", "tuned_compiled"), 3.2),
    "train_flan_vs_t5x": Ratio("train_flan", "tatagen", ("t5x",)),
    "decode_vs_transformers": Ratio("decode", "tatagen", ("transformers",), 3),
    "decode_vs_ctranslate2": Ratio("decode", "tatagen", ("ctranslate2",), 1.2),
    "decode_vs_ctranslate2_int8": Ratio("decode", "tatagen_int8", ("ctranslate2_int8",), 1.5),
    "infer_vs_ctranslate2": Ratio("infer", "tatagen", ("ctranslate2",), 1.0),
    "select_vs_release": Ratio("select", "tatagen", ("release",), 3),
    "select_int8_vs_release": Ratio("select", "tatagen_int8", ("release",)),
}


def summarise(results: dict[str, Any]) -> None:
    """Adds what follows from the measurements. A ratio is the median of its runs."""
    results["ratios"], results["ranges"] = {}, {}
    for name, (section, ours, peers, _) in RATIOS.items():
        if section in results and (ratios := ratios_by_run(results[section], ours, peers)):
            results["ratios"][name] = statistics.median(ratios)
            results["ranges"][name] = [min(ratios), max(ratios)]
    for timing in (one for section in COMPARISONS for one in results.get(section, {}).values()):
        if peak := results.get("peak", {}).get(timing.get("dtype")):
            timing["share_of_peak"] = timing["flops"] / timing["seconds"] / peak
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
        "instructions": sorted(
            {"avx2", "avx512f", "avx512_vnni", "avx512_bf16", "amx_bf16"}.intersection(info.split())
        ),
        "python": platform.python_version(),
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="a folder with TaTA's train.json, dev.json and test.json")
    parser.add_argument("--peers-python", default=sys.executable, help="has Transformers and CTranslate2")
    parser.add_argument("--t5x-python", help="has T5X and tatagen; by default this one, if it does")
    parser.add_argument("--out", type=Path, default=Path("build/bench.json"))
    parser.add_argument("--only", nargs="+", choices=SECTIONS, metavar="SECTION", help=", ".join(SECTIONS))
    parser.add_argument("--quick", action="store_true", help="only the ratios, once, on less work")
    parser.add_argument("--runs", type=int, help="of each contender, in turn")
    parser.add_argument("--steps", type=int, help="of tatagen's, whose references everyone trains on")
    parser.add_argument("--tables", type=int, help="of the English test tables, which everyone decodes")
    parser.add_argument("--paper-epochs", type=float, default=2)
    args = parser.parse_args()
    data = next((f for f in (args.data, args.data / "tata") if (f / "train.json").is_file()), None)
    if data is None:
        parser.error(f"{args.data} has no train.json. `tatagen data download` makes such a folder.")
    (folder := args.out.with_suffix("").absolute()).mkdir(parents=True, exist_ok=True)
    sizes = {name: getattr(args, name) or usual for name, usual in (QUICK if args.quick else FULL).items()}
    shop = Workshop(
        data=data.absolute(),
        folder=folder,
        peers_python=args.peers_python,
        t5x_python=args.t5x_python or (sys.executable if importlib.util.find_spec("t5x") else None),
        paper_epochs=args.paper_epochs,
        **sizes,
    )

    results = {"format_version": FORMAT_VERSION, "machine": machine(), "sizes": sizes}
    earlier = json.loads(args.out.read_bytes()) if args.out.exists() else {}
    if all(earlier.get(key) == value for key, value in results.items()):
        results = earlier
    groups = (TrainingSections(shop), DecodingSections(shop))
    for section in args.only or (COMPARISONS if args.quick else SECTIONS):
        results[section] = next(getattr(group, section) for group in groups if hasattr(group, section))()
        summarise(results)
        (draft := args.out.with_suffix(".partial")).write_text(json.dumps(results, indent=2) + "\n")
        draft.replace(args.out)
    for name, ratio in results["ratios"].items():
        target, (least, most) = RATIOS[name].target, results["ranges"][name]
        print(
            f"{name:28}{ratio:6.2f}  ({least:.2f} to {most:.2f})"
            + (f"  target {target}: {'met' if ratio >= target else 'MISSED'}" if target else "")
        )
    print(f"Wrote {args.out}.", file=sys.stderr)


if __name__ == "__main__":
    main()
