"""A data folder together with the blueprint files that the tasks read for it."""

import logging
from collections.abc import Sequence

from tatagen.blueprints import BlueprintFile
from tatagen.blueprints.files import Kind, parse_blueprints
from tatagen.blueprints.store import SPLITS, Lookup, missing_blueprints, stored_path
from tatagen.errors import InputError
from tatagen.files import PathLike, cache_folder, check_writable, is_remote, required_data_folder
from tatagen.storage.bucket import write_anywhere
from tatagen.tables import Example, read_splits
from tatagen.tables.datasets.data_files import any_path, checksums_of, find_data_files

_log = logging.getLogger(__name__)


class BlueprintStore:
    def __init__(self, data: PathLike | None, splits: Sequence[str] = SPLITS) -> None:
        self.folder = required_data_folder(data)
        files = {path.name: path.read_bytes() for path in find_data_files(self.folder)}
        self._checksums = checksums_of(files)
        found = read_splits(files, self.folder)
        self.splits: dict[str, list[Example]] = {split: found[split] for split in splits if split in found}
        if not self.splits:
            raise InputError(f"{self.folder} has no train.json or dev.json, and only those need blueprints.")

    def chosen(self, split: str | None) -> list[str]:
        """One split, or else all that need blueprints."""
        if split and split not in self.splits:
            raise InputError(f"{self.folder} has no {split} split. Choose from {', '.join(self.splits)}.")
        return [split] if split else list(self.splits)

    def path(self, split: str, kind: str) -> str:
        return stored_path(cache_folder(), self._checksums, split, kind) or ""

    def read(self, split: str, kind: Kind) -> BlueprintFile:
        path = any_path(self.path(split, kind))
        if not path.exists():
            raise InputError(missing_blueprints(self.folder, split, kind))
        return parse_blueprints(path.read_bytes(), str(path))

    def check_writable(self, split: str, kind: str) -> None:
        if not is_remote(self.path(split, kind)):
            check_writable(self.path(split, kind))

    def write(self, split: str, file: BlueprintFile) -> str:
        self._check_coverage(split, file)
        if file.kind == "english":
            self._drop_translations(split, file)
        return self.replace(split, file.kind, file.to_text())

    def replace(self, split: str, kind: str, text: str) -> str:
        """A different file that is already there is kept beside the new one, under a name of its own."""
        path, content = any_path(self.path(split, kind)), text.encode()
        if path.exists() and (old := path.read_bytes()) != content:
            self._keep(split, kind, old)
        write_anywhere(path, content)
        return str(path)

    def check_released(self, split: str, file: BlueprintFile) -> None:
        """Refuses a file that stops before the data's last table, unless its own counts show it whole.

        The paper's files do not say where they end, and nor do those without an `end`.
        """
        counts = file.history[0].get("counts") if file.history else None
        is_short = isinstance(counts, dict) and len(file.entries) < counts.get("references", 0)
        if not is_short and [step.get("step") for step in file.history] != ["import"]:
            return
        languages = {entry.language for entry in file.entries}
        *_, last = (row for row in self.splits[split] if row.references and row.language in languages)
        found = [blueprint is not None for blueprint in Lookup(file.entries).of(last)]
        # Some of them have a row for each reference, and others for each table.
        has_each = len(file.entries) > len({(entry.id, entry.table) for entry in file.entries})
        if not (found[-1] if has_each else any(found)):
            raise InputError(
                f"The file of blueprints stops before the end of the {split} split ({last.id}), so it "
                "seems to be cut short. Copy it again, whole, or use a data folder with only its tables."
            )

    def _keep(self, split: str, kind: str, content: bytes) -> None:
        checksum = checksums_of({kind: content})[kind]
        write_anywhere(kept := any_path(self.path(split, f"{kind}.{checksum[:8]}")), content)
        _log.info("The %s blueprints that were stored for %s are now in %s.", kind, split, kept)

    def _drop_translations(self, split: str, english: BlueprintFile) -> None:
        """Sets aside those that were translated from other English ones. Imported ones stand alone."""
        try:
            before, translated = self.read(split, "english"), self.read(split, "translated")
        except InputError:
            return
        was_made_from_them = translated.history[:-1] == before.history and translated.history
        if was_made_from_them and before.entries != english.entries:
            path = any_path(self.path(split, "translated"))
            self._keep(split, "translated", path.read_bytes())
            path.unlink()

    def _check_coverage(self, split: str, file: BlueprintFile) -> None:
        lookup = Lookup(file.entries)
        found = [blueprint for example in self.splits[split] for blueprint in lookup.of(example)]
        filled = sum(bool(blueprint and blueprint.pairs) for blueprint in found)
        if not filled:
            raise InputError(
                f"Every blueprint for the {split} split is empty, so none was stored. Check the prompts "
                "and QUESTION_SEPARATOR; `blueprints build --limit 5 --out FILE` shows what was written."
            )
        level = logging.INFO if filled > len(found) / 2 else logging.WARNING
        _log.log(level, "%d of the %d references in the %s split now have pairs.", filled, len(found), split)
