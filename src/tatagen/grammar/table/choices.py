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
    version=2,
    older=(1,),
    remedy="Give a file that `tatagen train-describe` wrote.",
)
_SHIPPED = Path(__file__).with_name("choices.json")
_Weights = dict[str, Annotated[float, msgspec.Meta(gt=-1e15, lt=1e15)]]


@dataclasses.dataclass(frozen=True, kw_only=True)
class Choices:
    """What to say, and how.

    Attributes:
        weights: What each feature adds to a fact's log-odds of being stated.
        treebanks: Each language's counts of its rules. With none, a language's first rules are taken.
        topics: What each feature adds to a series' log-odds of being spoken of.
        credit: Whose work the references are.
    """

    weights: Mapping[str, float]
    treebanks: Mapping[str, Treebank]
    topics: Mapping[str, float] = dataclasses.field(default_factory=dict)
    credit: str = ""

    @classmethod
    def load(cls, path: PathLike | None = None) -> "Choices":
        """The choices in a file that `save` wrote, or else those that ship with tatagen.

        Raises:
            InputError: The file is not such a file, is damaged, or is of another version.
        """
        return _shipped() if path is None else _read(path)

    def save(self, path: PathLike) -> None:
        weights, topics = (dict(sorted(one.items())) for one in (self.weights, self.topics))
        fields = _FORMAT.stamp(credit=self.credit, weights=weights, topics=topics)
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
    weights: _Weights
    treebanks: dict[str, Any]
    credit: str
    topics: _Weights | None = None


def _read(path: PathLike) -> Choices:
    stored = _FORMAT.load(read_text(path), path, _StoredChoices)
    treebanks = {name: Treebank.from_json(treebank, str(path)) for name, treebank in stored.treebanks.items()}
    # A file of version 1 has no weights for topics.
    topics = _shipped().topics if stored.topics is None else stored.topics
    return Choices(weights=stored.weights, treebanks=treebanks, topics=topics, credit=stored.credit)
