"""The parts of the benchmark. Each gives what build/bench.json holds under its name."""

import dataclasses
import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from processes import run, tatagen

Section = dict[str, Any]
_HERE = Path(__file__).parent
_ENGLISH = ("--gin_file=gin/models/flan_t5_small.gin", "--gin_file=gin/mixtures/vanilla_en.gin")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Bench:
    data: Path
    folder: Path
    peers_python: str
    t5x_python: str | None
    steps: int
    paper_epochs: float

    def peak(self) -> Section:
        found = [
            json.loads(run(python, _HERE / "peak.py", library).stdout)
            for python, library in ((sys.executable, "jax"), (self.peers_python, "torch"))
        ]
        return {dtype: max(rates[dtype] for rates in found) for dtype in found[0]}

    def fast_recipe(self) -> Section:
        """From a cold start. It is scored as exported, with its whole vocabulary."""
        return self._quality("fast")

    def paper_recipe(self) -> Section:
        return self._quality("paper", "--gin_file=gin/recipes/paper.gin", f"--gin.EPOCHS={self.paper_epochs}")

    def train_flan(self) -> Section:
        job = self._workload("flan_training", self.steps)
        found = {
            "recipe": self._timing(self.peers_python, "train_transformers.py", job),
            "tatagen": self._timing(sys.executable, "train_tatagen.py", job),
            "tuned": self._timing(self.peers_python, "train_transformers.py", job, "--tuned"),
        }
        if shutil.which("g++"):
            options = (job, "--tuned", "--compiled")
            found["tuned_compiled"] = self._timing(self.peers_python, "train_transformers.py", *options)
        if self.t5x_python:
            found["t5x"] = self._timing(self.t5x_python, "train_t5x.py", job)
        return found

    def train_mt5(self) -> Section:
        job = self._workload("mt5_training", self.steps)
        return {
            "recipe": self._timing(self.peers_python, "train_transformers.py", job),
            "tatagen": self._timing(sys.executable, "train_tatagen.py", job),
        }

    def decode(self) -> Section:
        """With the model of `fast_recipe`."""
        if not (self.folder / "fast_exported").exists():
            sys.exit("decode needs the model that fast_recipe trains. Run that section first.")
        job, peer = self._workload("decoding", self.folder / "fast_exported"), "decode_peers.py"
        found = {
            "transformers": self._timing(self.peers_python, peer, job, "transformers"),
            "tatagen": self._timing(sys.executable, "decode_tatagen.py", job),
            "ctranslate2": self._timing(self.peers_python, peer, job, "ctranslate2"),
            "ctranslate2_32": self._timing(self.peers_python, peer, job, "ctranslate2", "--batch-size=32"),
        }
        expected = found["tatagen"]["outputs"]
        for timing in found.values():
            timing["same_outputs"] = sum(a == b for a, b in zip(timing.pop("outputs"), expected, strict=True))
        return found

    def start_up(self) -> Section:
        """Whole commands, from a cold start and then again: one step saved, one table described."""
        with tempfile.TemporaryDirectory(dir=self.folder) as name:
            folder, found = Path(name), {}
            english = [row for row in self._rows("test") if "-en-" in row["example_id"]]
            (folder / "data").mkdir()
            (folder / "data/train.json").write_text(json.dumps(self._rows("train")))
            (table := folder / "table.json").write_text(json.dumps(english[:1]))
            for start in ("cold", "repeated"):
                macros = {"MODEL_DIR": folder / start, "TATAGEN_DATA": folder / "data", "FINETUNE_STEPS": 1}
                found[f"train_{start}"] = tatagen("train", *_ENGLISH, cache=folder / "cache", **macros).cost
                found[f"infer_{start}"] = tatagen(
                    "infer", folder / start, "--tables", table, cache=folder / "cache"
                ).cost
            return found

    def mt5_memory(self) -> Section:
        """Whole commands on mT5-Small's shape, each with its dev loss and its save."""
        model, data = self._workload("mt5_shape", data=False), self._workload("mt5_data")
        with tempfile.TemporaryDirectory(dir=self.folder) as name:
            run_folder, cache = Path(name) / "run", Path(name) / "cache"
            macros = {"INITIAL_CHECKPOINT_PATH": model, "MODEL_DIR": run_folder, "TATAGEN_DATA": data}
            return {
                "train": tatagen("train", cache=cache, FINETUNE_STEPS=4, EVAL_PERIOD=2, **macros).cost,
                "resume": tatagen("train", cache=cache, FINETUNE_STEPS=5, **macros).cost,
                "infer": tatagen("infer", run_folder, cache=cache, MAX_NEW_TOKENS=16).cost,
            }

    def scaling(self) -> Section:
        """With the tiny model, beside which any cost that grows faster than the data would show."""
        found, files = {}, ("--gin_file=gin/models/tiny.gin", _ENGLISH[1])
        for times in (1, 5, 10):
            data = self._workload("repeated_data", times)
            with tempfile.TemporaryDirectory(dir=self.folder) as name:
                folder, cache = Path(name) / "run", Path(name) / "cache"
                trained = tatagen("train", *files, cache=cache, MODEL_DIR=folder, TATAGEN_DATA=data, EPOCHS=1)
                decoded = tatagen(
                    "infer", folder, "--tables", data / "train.json", cache=cache, MAX_NEW_TOKENS=4
                )
            found[str(times)] = {"train": trained.cost, "infer": decoded.cost}
        return found

    def _quality(self, name: str, *flags: str) -> Section:
        folder, exported = self.folder / name, self.folder / f"{name}_exported"
        for old in (folder, exported):
            shutil.rmtree(old, ignore_errors=True)
        with tempfile.TemporaryDirectory(dir=self.folder) as cache_name:
            cache = Path(cache_name)
            trained = tatagen(
                "train", *_ENGLISH, *flags, cache=cache, MODEL_DIR=folder, TATAGEN_DATA=self.data
            )
            tatagen("convert", folder, exported, cache=cache)
            scored = tatagen(
                "eval",
                exported,
                *_ENGLISH,
                "--json",
                cache=cache,
                TATAGEN_DATA=self.data,
                EVAL_OUTPUT_DIR=folder / "test",
            )
        progress = [json.loads(path.read_bytes()) for path in folder.glob("checkpoints/*/progress.json")]
        losses = max(progress, key=lambda one: one["step"])["dev_losses"]
        best = min(loss for _, loss in losses)
        return {
            **trained.cost,
            "dev_loss": best,
            "dev_losses": losses,
            **json.loads(scored.stdout)["overall"],
        }

    def _workload(self, name: str, *arguments: object, data: bool = True) -> Path:
        """In a process of its own, because a child's peak memory is never less than its parent's was."""
        given = [*([self.data] if data else []), self.folder, *arguments]
        return Path(run(sys.executable, _HERE / "workloads.py", name, *map(str, given)).stdout.strip())

    def _timing(self, python: str, script: str, *arguments: str | Path) -> Section:
        with tempfile.TemporaryDirectory(dir=self.folder) as cache:
            finished = run(python, _HERE / script, *arguments, environment={"TORCHINDUCTOR_CACHE_DIR": cache})
        timing = json.loads(finished.stdout.splitlines()[-1])
        if not timing["outputs"]:
            del timing["outputs"]
        timing |= {"per_second": timing["items"] / timing["seconds"], "peak_gb": finished.peak_gb}
        print(f"  {timing['per_second']:.2f} a second", file=sys.stderr, flush=True)
        return timing

    def _rows(self, split: str) -> list[dict[str, Any]]:
        return json.loads((self.data / f"{split}.json").read_bytes())
