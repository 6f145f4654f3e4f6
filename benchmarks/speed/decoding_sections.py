"""The parts of the benchmark that decode. What they need is trained, converted or tuned once, and kept."""

import dataclasses
import functools
import json
import shutil
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import sentencepiece
from processes import Finished, run, tatagen
from rounds import Section, interleaved
from workshop import HERE, Workshop

RELEASE, _DROPPED_SINCE = "76cb75f", ("jaxtyping",)
_FAST, _SELECT = "--gin_file=gin/decoding/fast.gin", "--gin_file=gin/decoding/select.gin"


@dataclasses.dataclass(frozen=True)
class DecodingSections:
    shop: Workshop

    def decode(self) -> Section:
        """In steady state, with the model of `fast_recipe`."""
        shop, job, fastest = self.shop, self._job, self._ctranslate2_settings
        ours = functools.partial(shop.timing, sys.executable, "decode_tatagen.py", job, shop.folder / "fast")
        peer = functools.partial(shop.timing, shop.peers_python, "decode_peers.py", job)
        contenders = {
            "transformers": peer,
            "tatagen": ours,
            "ctranslate2": lambda: peer("--ctranslate2", json.dumps(fastest["float32"])),
            "tatagen_int8": lambda: ours("--fast"),
            "ctranslate2_int8": lambda: peer("--ctranslate2", json.dumps(fastest["reduced"])),
        }
        found = interleaved(contenders, shop.runs)
        vocabulary = sentencepiece.SentencePieceProcessor(str(self._model / "spiece.model"))
        exact = found["tatagen"]["outputs"]
        for timing in found.values():
            outputs = timing.pop("outputs")
            timing["same_outputs"] = sum(a == b for a, b in zip(outputs, exact, strict=True))
            timing["tokens"] = sum(map(len, outputs))
            timing |= self._scores("".join(f"{text}\n" for text in vocabulary.decode(outputs)), "chrf")
        found["ctranslate2"]["settings"], found["ctranslate2_int8"]["settings"] = fastest.values()
        return found

    def infer(self) -> Section:
        """Whole commands in 8 bits, each of which has been run before."""
        shop, settings = self.shop, json.dumps(self._ctranslate2_settings["reduced"])
        (lines := shop.folder / "tables.txt").write_text(self._tatagen("linearize", self._tables))
        theirs = (shop.peers_python, HERE / "with_ctranslate2.py", "infer", self._model, settings, lines)
        ours = ("infer", shop.folder / "fast", "--tables", self._tables, _FAST)
        return self._whole_commands(
            {"tatagen": lambda: tatagen(*ours, cache=self._cache), "ctranslate2": lambda: run(*theirs)},
            "chrf",
        )

    def select(self) -> Section:
        """Whole commands again, of this code and the release's, on a cell system that the release trained."""
        release, flags = self._release(), ("infer", self._release_run(), "--tables", self._tables, _SELECT)
        contenders = {
            "release": lambda: tatagen(*flags, cache=self._cache, code=release),
            "tatagen": lambda: tatagen(*flags, cache=self._cache),
            "tatagen_int8": lambda: tatagen(*flags, _FAST, cache=self._cache),
        }
        return self._whole_commands(contenders, "chrf", "supported")

    def _whole_commands(self, commands: dict[str, Callable[[], Finished]], *metrics: str) -> Section:
        def timed(command: Callable[[], Finished]) -> Section:
            finished = command()
            return {"items": len(finished.stdout.splitlines()), "texts": finished.stdout, **finished.cost}

        shutil.rmtree(self._cache, ignore_errors=True)
        first = {name: command().seconds for name, command in commands.items()}
        found = interleaved(
            {name: functools.partial(timed, one) for name, one in commands.items()}, self.shop.runs
        )
        for name, timing in found.items():
            texts = timing.pop("texts")
            timing |= {"first_seconds": first[name], "by_the_grammar": texts.count('"generator": "grammar"')}
            timing |= self._scores(texts, *metrics)
        return found

    @property
    def _cache(self) -> Path:
        return self.shop.folder / "cache"

    @property
    def _model(self) -> Path:
        if not (folder := self.shop.folder / "fast_exported").exists():
            self.shop.trained("fast")
        return folder

    @functools.cached_property
    def _tables(self) -> Path:
        rows = [row for row in self.shop.rows("test") if "-en-" in row["example_id"]]
        (path := self.shop.folder / "tables.json").write_text(json.dumps(rows[: self.shop.tables]))
        return path

    @functools.cached_property
    def _job(self) -> Path:
        return self.shop.workload("decoding", self._tables, self.shop.folder, self._model)

    @functools.cached_property
    def _ctranslate2_settings(self) -> Section:
        if not (path := Path(f"{self._model}_ctranslate2") / f"fastest_{self.shop.tables}.json").exists():
            tuned = run(self.shop.peers_python, HERE / "with_ctranslate2.py", "tune", self._job)
            path.write_text(tuned.stdout.splitlines()[-1])
        return json.loads(path.read_bytes())

    def _release(self) -> Path:
        """The released code, from git, beside those of its dependencies that this environment lacks."""
        if not (folder := self.shop.folder / "release").exists():
            with tempfile.TemporaryDirectory(dir=self.shop.folder) as scratch:
                archive, site = f"{scratch}/release.tar", f"{scratch}/site"
                run("git", "-C", HERE.parents[1], "archive", f"--output={archive}", "--prefix=old/", RELEASE)
                install = functools.partial(run, sys.executable, "-m", "pip", "install", f"--target={site}")
                install("--no-deps", archive)
                install(*_DROPPED_SINCE)
                Path(site).rename(folder)
        return folder

    def _release_run(self) -> Path:
        folder, files = (
            self.shop.folder / "release_cells",
            ("models/flan_t5_small", "mixtures/cell_blueprint_en"),
        )
        if not (done := folder.with_suffix(".done")).exists():
            flags = (f"--gin_file=gin/{name}.gin" for name in files)
            tatagen(
                "train",
                *flags,
                cache=self._cache,
                code=self._release(),
                MODEL_DIR=folder,
                TATAGEN_DATA=self.shop.data,
            )
            done.touch()
        return folder

    def _scores(self, texts: str, *metrics: str) -> Section:
        (path := self.shop.folder / "texts").write_text(texts)
        scored = self._tatagen(
            "score", path, "--tables", self._tables, "--json", "--metrics", ",".join(metrics)
        )
        return json.loads(scored)["overall"]

    def _tatagen(self, *arguments: str | Path) -> str:
        return tatagen(*arguments, cache=self._cache).stdout
