"""What was learnt from references, and the file that holds it."""

import dataclasses
import functools
import json
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any

import msgspec

from tatagen.files import PathLike, write_atomically
from tatagen.grammar.treebank import Treebank
from tatagen.storage.text_files import read_text
from tatagen.storage.versions import StoredFormat

# Weights are only right for the features that they were fitted to, so a change to either raises the version.
_FORMAT = StoredFormat(
    name="tatagen table choices",
    key="version",
    version=1,
    remedy="Give a file that `tatagen train-describe` wrote.",
)
_SHIPPED = Path(__file__).with_name("choices.json")


@dataclasses.dataclass(frozen=True, kw_only=True)
class Choices:
    """What to say, and how.

    Attributes:
        weights: What each feature adds to a fact's log-odds of being stated.
        treebanks: Each language's counts of its rules. With none, a language's first rules are taken.
        credit: Whose work the references are.
    """

    weights: Mapping[str, float]
    treebanks: Mapping[str, Treebank]
    credit: str = ""

    @classmethod
    def load(cls, path: PathLike | None = None) -> "Choices":
        """The choices in a file that `save` wrote, or else those that ship with tatagen.

        Raises:
            InputError: The file is not such a file, is damaged, or is of another version.
        """
        return _shipped() if path is None else _read(path)

    def save(self, path: PathLike) -> None:
        fields = _FORMAT.stamp(credit=self.credit, weights=dict(sorted(self.weights.items())))
        # A line for each treebank, where indenting would give one to each item of each count.
        treebanks = ",\n".join(
            f"    {json.dumps(language)}: {json.dumps(treebank.to_json(), ensure_ascii=False)}"
            for language, treebank in sorted(self.treebanks.items())
        )
        head = json.dumps(fields, indent=2, ensure_ascii=False).removesuffix("\n}")
        write_atomically(path, f'{head},\n  "treebanks": {{\n{treebanks}\n  }}\n}}\n')


@functools.cache
def _shipped() -> Choices:
    return _read(_SHIPPED)


@dataclasses.dataclass
class _StoredChoices:
    weights: dict[str, Annotated[float, msgspec.Meta(gt=-1e15, lt=1e15)]]
    treebanks: dict[str, Any]
    credit: str


def _read(path: PathLike) -> Choices:
    stored = _FORMAT.load(read_text(path), path, _StoredChoices)
    treebanks = {name: Treebank.from_json(treebank, str(path)) for name, treebank in stored.treebanks.items()}
    return Choices(weights=stored.weights, treebanks=treebanks, credit=stored.credit)
