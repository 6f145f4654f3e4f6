"""What was learnt from references, and the file that holds it."""

import dataclasses
import functools
import json
from collections.abc import Mapping
from pathlib import Path

from tatagen.errors import InputError
from tatagen.files import PathLike, write_atomically
from tatagen.grammar import stored
from tatagen.grammar.treebank import Treebank
from tatagen.storage.text_files import read_text

_FORMAT = "tatagen table choices"
# Weights are only right for the features that they were fitted to, so a change to either raises this.
_VERSION = 1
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
        fields = {
            "format": _FORMAT,
            "version": _VERSION,
            "credit": self.credit,
            "weights": dict(sorted(self.weights.items())),
        }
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


def _read(path: PathLike) -> Choices:
    source = str(path)
    try:
        data = json.loads(read_text(path))
    except json.JSONDecodeError as error:
        raise InputError(
            f"{source} is not JSON ({error}). Give a file that `tatagen train-describe` wrote."
        ) from None
    fields = stored.check_version(data, _FORMAT, _VERSION, source)

    def are_weights(value: object) -> bool:
        return isinstance(value, dict) and all(stored.is_number(weight, -1e15) for weight in value.values())

    treebanks = stored.field(fields, "treebanks", lambda value: isinstance(value, dict), "an object", source)
    return Choices(
        weights=stored.field(fields, "weights", are_weights, "an object of numbers", source),
        treebanks={name: Treebank.from_json(treebank, source) for name, treebank in treebanks.items()},
        credit=stored.field(fields, "credit", stored.is_text, "text", source),
    )
