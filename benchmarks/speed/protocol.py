"""What passes between the benchmark and a contender, which may run in another environment.

A contender is a script. It takes a job's JSON file and options, and prints one `Timing` as JSON.
"""

import dataclasses
import json
from collections.abc import Sequence
from pathlib import Path
from typing import Any, Self

FORMAT_VERSION = 1
MAX_NEW_TOKENS, PENALTY, END = 200, 1.2, 1
Tokens = Sequence[int]
Table = tuple[Tokens, Sequence[Tokens]]
"""An input and its references."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class Job:
    """Tokenised work, the same for every contender.

    Attributes:
        model: A Hugging Face folder.
        architecture: Its sizes, from which a machine without the folder makes random weights.
        tables: The whole training set, or the tables to decode.
        recipe: For training, the fields of tatagen's default recipe.
        steps: For training, how many of tatagen's updates are timed, after two that are not.
        timed: The tables and references of those updates.
        banned: For decoding, the tokens that may not be written.
    """

    model: str
    architecture: dict[str, Any]
    tables: Sequence[Table]
    recipe: dict[str, Any] = dataclasses.field(default_factory=dict)
    steps: int = 0
    timed: Sequence[Table] = ()
    banned: Tokens = ()

    def save(self, path: Path) -> Path:
        path.write_text(json.dumps({"format_version": FORMAT_VERSION, **vars(self)}))
        return path

    @classmethod
    def load(cls, path: Path) -> Self:
        stored = json.loads(path.read_bytes())
        if stored.pop("format_version", None) != FORMAT_VERSION:
            raise SystemExit(f"{path} is not a job of format {FORMAT_VERSION}. Run `make bench` again.")
        return cls(**stored)


@dataclasses.dataclass(frozen=True, kw_only=True)
class Timing:
    """One contender's account of its timed pass.

    Attributes:
        items: References trained on, or tables decoded.
        seconds: For those, in steady state.
        compile_seconds: How much longer the work took the first time.
        padding_share: Of the token positions that were computed.
        flops: Useful ones, as `flops.py` counts them.
        dtype: Of the matrix products.
        outputs: The tokens written, when decoding.
    """

    items: int
    seconds: float
    compile_seconds: float
    padding_share: float | None
    flops: float
    dtype: str
    outputs: Sequence[Tokens] = ()

    def report(self) -> None:
        print(json.dumps(vars(self)), flush=True)
