"""The parts of the benchmark that train. Each gives what build/bench.json holds under its name."""

import dataclasses
import functools
import json
import shutil
import sys
import tempfile
from pathlib import Path

from processes import run, tatagen
from rounds import Section, interleaved
from workshop import ENGLISH, HERE, Workshop


@dataclasses.dataclass(frozen=True)
class TrainingSections:
    shop: Workshop

    def peak(self) -> Section:
        found = [
            json.loads(run(python, HERE / "peak.py", library).stdout)
            for python, library in ((sys.executable, "jax"), (self.shop.peers_python, "torch"))
        ]
        return {dtype: max(rates[dtype] for rates in found) for dtype in found[0]}

    def fast_recipe(self) -> Section:
        """From a cold start. It is scored as exported, with its whole vocabulary."""
        return self._quality("fast")

    def paper_recipe(self) -> Section:
        return self._quality(
            "paper", "--gin_file=gin/recipes/paper.gin", f"--gin.EPOCHS={self.shop.paper_epochs}"
        )

    def train_flan(self) -> Section:
        shop, job = self.shop, self._workload("flan_training", self.shop.steps)
        peer = functools.partial(shop.timing, shop.peers_python, "train_transformers.py", job)
        contenders = {
            "recipe": peer,
            "tatagen": lambda: shop.timing(sys.executable, "train_tatagen.py", job),
            "tuned": lambda: peer("--tuned"),
        }
        if shutil.which("g++"):
            contenders["tuned_compiled"] = lambda: peer("--tuned", "--compiled")
        if shop.t5x_python:
            contenders["t5x"] = functools.partial(shop.timing, shop.t5x_python, "train_t5x.py", job)
        return interleaved(contenders, shop.runs)

    def train_mt5(self) -> Section:
        shop, job = self.shop, self._workload("mt5_training", self.shop.steps)
        contenders = {
            "recipe": lambda: shop.timing(shop.peers_python, "train_transformers.py", job),
            "tatagen": lambda: shop.timing(sys.executable, "train_tatagen.py", job),
        }
        return interleaved(contenders, shop.runs)

    def start_up(self) -> Section:
        """Whole commands, from a cold start and then again: one step saved, one table described."""
        with tempfile.TemporaryDirectory(dir=self.shop.folder) as name:
            folder, found = Path(name), {}
            english = [row for row in self.shop.rows("test") if "-en-" in row["example_id"]]
            (folder / "data").mkdir()
            (folder / "data/train.json").write_text(json.dumps(self.shop.rows("train")))
            (table := folder / "table.json").write_text(json.dumps(english[:1]))
            for start in ("cold", "repeated"):
                macros = {"MODEL_DIR": folder / start, "TATAGEN_DATA": folder / "data", "FINETUNE_STEPS": 1}
                found[f"train_{start}"] = tatagen("train", *ENGLISH, cache=folder / "cache", **macros).cost
                found[f"infer_{start}"] = tatagen(
                    "infer", folder / start, "--tables", table, cache=folder / "cache"
                ).cost
            return found

    def mt5_memory(self) -> Section:
        """Whole commands on mT5-Small's shape, each with its dev loss and its save."""
        model, data = self.shop.workload("mt5_shape", self.shop.folder), self._workload("mt5_data")
        with tempfile.TemporaryDirectory(dir=self.shop.folder) as name:
            run_folder, cache = Path(name) / "run", Path(name) / "cache"
            macros = {"INITIAL_CHECKPOINT_PATH": model, "MODEL_DIR": run_folder, "TATAGEN_DATA": data}
            return {
                "train": tatagen("train", cache=cache, FINETUNE_STEPS=4, EVAL_PERIOD=2, **macros).cost,
                "resume": tatagen("train", cache=cache, FINETUNE_STEPS=5, **macros).cost,
                "infer": tatagen("infer", run_folder, cache=cache, MAX_NEW_TOKENS=16).cost,
            }

    def scaling(self) -> Section:
        """With the tiny model, beside which any cost that grows faster than the data would show."""
        found, files = {}, ("--gin_file=gin/models/tiny.gin", ENGLISH[1])
        for times in (1, 5, 10):
            data = self._workload("repeated_data", times)
            with tempfile.TemporaryDirectory(dir=self.shop.folder) as name:
                folder, cache = Path(name) / "run", Path(name) / "cache"
                trained = tatagen("train", *files, cache=cache, MODEL_DIR=folder, TATAGEN_DATA=data, EPOCHS=1)
                decoded = tatagen(
                    "infer", folder, "--tables", data / "train.json", cache=cache, MAX_NEW_TOKENS=4
                )
            found[str(times)] = {"train": trained.cost, "infer": decoded.cost}
        return found

    def _quality(self, name: str, *flags: str) -> Section:
        folder, exported = self.shop.folder / name, self.shop.folder / f"{name}_exported"
        trained = self.shop.trained(name, *flags)
        with tempfile.TemporaryDirectory(dir=self.shop.folder) as cache_name:
            cache = Path(cache_name)
            scored = tatagen(
                "eval",
                exported,
                *ENGLISH,
                "--json",
                cache=cache,
                TATAGEN_DATA=self.shop.data,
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

    def _workload(self, name: str, *arguments: object) -> Path:
        return self.shop.workload(name, self.shop.data, self.shop.folder, *arguments)
