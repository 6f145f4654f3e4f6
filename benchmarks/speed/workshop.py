"""What the benchmark's sections share: its settings, its folder, and the ways to fill that."""

import dataclasses
import json
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from processes import Finished, run, tatagen
from rounds import Section

HERE = Path(__file__).parent
ENGLISH = ("--gin_file=gin/models/flan_t5_small.gin", "--gin_file=gin/mixtures/vanilla_en.gin")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Workshop:
    data: Path
    folder: Path
    peers_python: str
    t5x_python: str | None
    runs: int
    steps: int
    tables: int
    paper_epochs: float

    def trained(self, name: str, *flags: str) -> Finished:
        """Trains the run of this name from a cold start, and exports it beside that."""
        folder, exported = self.folder / name, self.folder / f"{name}_exported"
        for old in (folder, *self.folder.glob(f"{exported.name}*")):
            shutil.rmtree(old, ignore_errors=True)
        with tempfile.TemporaryDirectory(dir=self.folder) as cache:
            finished = tatagen(
                "train", *ENGLISH, *flags, cache=Path(cache), MODEL_DIR=folder, TATAGEN_DATA=self.data
            )
            tatagen("convert", folder, exported, cache=Path(cache))
        return finished

    def workload(self, name: str, *arguments: object) -> Path:
        """In a process of its own, because a child's peak memory is never less than its parent's was."""
        return Path(run(sys.executable, HERE / "workloads.py", name, *map(str, arguments)).stdout.strip())

    def timing(self, python: str, script: str, *arguments: str | Path) -> Section:
        """What a contender's script reports. PyTorch keeps what it compiles, so only its first run waits."""
        cache = {"TORCHINDUCTOR_CACHE_DIR": str(self.folder / "torch_cache")}
        finished = run(python, HERE / script, *arguments, environment=cache)
        timing = json.loads(finished.stdout.splitlines()[-1])
        if not timing["outputs"]:
            del timing["outputs"]
        return timing | {"peak_gb": finished.peak_gb}

    def rows(self, split: str) -> list[dict[str, Any]]:
        return json.loads((self.data / f"{split}.json").read_bytes())
