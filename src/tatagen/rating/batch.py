"""A batch of items to rate, and who is given which. Its file is the key that raters must not see."""

import dataclasses
import json
from pathlib import Path
from typing import Literal, NamedTuple

from tatagen.errors import InputError
from tatagen.rating.questions import RatingQuestion
from tatagen.storage.text_files import read_text
from tatagen.storage.versions import StoredFormat

KEY_FILE, PAGES_FOLDER, RETURNED_FOLDER = "key.json", "pages", "returned"
_FORMAT = StoredFormat(
    name="tatagen-ratings", version=1, remedy="Make the pages again, with the same command, in a new folder."
)


@dataclasses.dataclass(frozen=True)
class RatedText:
    """A text, and the generator of each system that wrote just that."""

    text: str
    systems: dict[str, str]


@dataclasses.dataclass(frozen=True)
class RatingItem:
    """One text about a table, or two to choose between. A `control` has this label from an earlier rating."""

    id: str
    texts: tuple[RatedText, ...]
    control: bool | None = None

    @property
    def is_pair(self) -> bool:
        return len(self.texts) == 2

    @property
    def needs_reading(self) -> bool:
        """An empty text has the worst of every answer, and two that are alike tie."""
        different = {one.text for one in self.texts}
        return "" not in different and len(different) == len(self.texts)


class Showing(NamedTuple):
    """An item's place in the batch, and whether its second text is shown first."""

    item: int
    is_swapped: bool = False


@dataclasses.dataclass(frozen=True, kw_only=True)
class RatingBatch:
    """`code` is in each returned file, and `pages` has what each rater is shown, in order."""

    code: str
    labelled_by: Literal["people", "model"]
    questions: list[RatingQuestion]
    items: list[RatingItem]
    pages: dict[str, list[Showing]]

    def __post_init__(self) -> None:
        if any(one.item not in range(len(self.items)) for page in self.pages.values() for one in page):
            raise ValueError("a page names an item that it lacks")

    def questions_of(self, item: RatingItem) -> list[RatingQuestion]:
        return [one for one in self.questions if one.is_for_pairs == item.is_pair]

    def texts_of(self, showing: Showing) -> list[str]:
        return [one.text for one in self.items[showing.item].texts][:: -1 if showing.is_swapped else 1]

    @property
    def columns(self) -> list[str]:
        """Those of a rater's file."""
        return ["batch", "rater", "item", *(one.name for one in self.questions), "note"]

    def to_json(self) -> str:
        return json.dumps(_FORMAT.stamp(**dataclasses.asdict(self)), ensure_ascii=False) + "\n"


def read_batch(folder: Path) -> RatingBatch:
    if not (path := folder / KEY_FILE).is_file():
        raise InputError(f"{folder} has no {KEY_FILE}. Name the folder that `tatagen ratings pages` wrote.")
    return _FORMAT.load(read_text(path), path, RatingBatch)
