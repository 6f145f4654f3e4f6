"""Deals items to raters: blind, shuffled and balanced.

A rater who has a table has every system's text about it. So each rater reads as much of one system as of
another, and a lenient rater favours none.
"""

import collections
import dataclasses
import hashlib
import itertools
import random
from collections.abc import Iterator, Mapping, Sequence
from typing import Literal

from tatagen.rating.batch import RatedText, RatingBatch, RatingItem, Showing
from tatagen.rating.questions import RatingQuestion
from tatagen.tables import Prediction
from tatagen.tables.datasets.annotations import Annotation

TextsByTable = Mapping[str, Mapping[str, Prediction]]
"""Each table's predictions, by its id and then by system."""


@dataclasses.dataclass(frozen=True, kw_only=True)
class RatingDesign:
    """`overlap` raters have each table. With a `baseline`, it is in every pair."""

    raters: Sequence[str]
    overlap: int
    questions: list[RatingQuestion]
    baseline: str | None
    labelled_by: Literal["people", "model"]
    seed: int

    def batch(self, texts: TextsByTable, controls: Sequence[Annotation]) -> RatingBatch:
        rng = random.Random(self.seed)
        items = [item for table, own in texts.items() for item in self._items(table, own)]
        checks = range(len(items), len(items) + len(controls))
        items += [RatingItem(x.example.id, (RatedText(x.text, {x.system: ""}),), x.label) for x in controls]
        places = collections.defaultdict(list)
        for place, item in enumerate(items):
            if item.needs_reading and item.control is None:
                places[item.id, item.is_pair].append(place)

        pages = {}
        for rater, tables in self._deal(list(texts), rng).items():
            singles, pairs = (_in_rounds([places[x, kind] for x in tables], rng) for kind in (False, True))
            for place in checks:
                singles.insert(rng.randint(0, len(singles)), place)
            # Pairs come last, since they show how the systems' styles differ.
            pages[rater] = [*map(Showing, singles), *_from_either_side(pairs, items, rng)]
        # It begins with a letter that no spreadsheet reads as part of a number.
        code = "r" + hashlib.sha256(repr([self, items, pages]).encode()).hexdigest()[:10]
        return RatingBatch(
            code=code, labelled_by=self.labelled_by, questions=self.questions, items=items, pages=pages
        )

    def _items(self, table: str, own: Mapping[str, Prediction]) -> Iterator[RatingItem]:
        def rated(*systems: str) -> RatedText:
            return RatedText(own[systems[0]].text.strip(), {x: own[x].generator or "" for x in systems})

        kinds, writers = {one.is_for_pairs for one in self.questions}, collections.defaultdict(list)
        for system, prediction in own.items() if False in kinds else ():
            writers[prediction.text.strip()].append(system)
        yield from (RatingItem(table, (rated(*systems),)) for systems in writers.values())
        for pair in itertools.combinations(own, 2) if True in kinds else ():
            if self.baseline in (None, *pair):
                yield RatingItem(table, tuple(map(rated, pair)))

    def _deal(self, tables: list[str], rng: random.Random) -> dict[str, list[str]]:
        """Each table goes to those who have fewest. Chance decides among them, so that all overlap."""
        dealt: dict[str, list[str]] = {rater: [] for rater in self.raters}
        for table in rng.sample(tables, len(tables)):
            for rater in sorted(dealt, key=lambda one: (len(dealt[one]), rng.random()))[: self.overlap]:
                dealt[rater].append(table)
        return dealt


def _in_rounds(tables: Sequence[list[int]], rng: random.Random) -> list[int]:
    """A Latin square: each round has one item of every table, and each system's fall evenly in the rounds."""
    turned = [own[at % len(own) :] + own[: at % len(own)] for at, own in enumerate(filter(None, tables))]
    # Shuffled after they are turned, or the systems would follow each other in a cycle.
    rng.shuffle(turned)
    return [place for one in itertools.zip_longest(*turned) for place in one if place is not None]


def _from_either_side(pairs: Sequence[int], items: Sequence[RatingItem], rng: random.Random) -> list[Showing]:
    """Each system comes first in half of its pairs with another."""
    rivals, swapped = collections.defaultdict(list), set()
    for place in pairs:
        rivals[tuple(name for one in items[place].texts for name in one.systems)].append(place)
    for places in rivals.values():
        swapped.update(rng.sample(places, (len(places) + rng.randrange(2)) // 2))
    return [Showing(place, place in swapped) for place in pairs]
