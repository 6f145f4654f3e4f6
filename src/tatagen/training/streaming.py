"""The order of training where a task is too large to hold. It too follows from the seed alone.

The endless mixture is cut into windows of some thousands of examples, and only one is held at a time. Each
task gives a window its share, which is shuffled and packed. Every host makes every batch and keeps its own
rows, so the order does not depend on the number of hosts.
"""

import dataclasses
import hashlib
import itertools
import math
from collections.abc import Iterator, Sequence

import numpy as np

from tatagen.errors import InputError
from tatagen.training.bookmarks import Bookmark, Bookmarks, Cursor
from tatagen.training.packing import (
    Batch,
    InputGroup,
    Row,
    bucketed_shape,
    holding_shape,
    make_batch,
    pack,
    singly,
)
from tatagen.training.recipe import Recipe
from tatagen.training.schedule import Stream, TaskExamples, lap_order, stretch

# A window's last batch is seldom full, so a large batch has a larger window.
_WINDOW_EXAMPLES, _WINDOW_EXAMPLES_A_ROW = 8192, 256
_MOST_STEPS_UNMEASURED = 1000

_Window = tuple[Bookmark, list[InputGroup]]


class StreamedSchedule:
    """The order of streamed tasks. An epoch's steps are reckoned from how the first window packs.

    A corpus's epoch may take weeks. So `epoch_ends`, which places the dev losses, has a shorter stretch for
    each epoch where they would otherwise be over a thousand steps apart.
    """

    def __init__(
        self,
        sources: Sequence[TaskExamples],
        recipe: Recipe,
        max_inputs: int,
        max_targets: int,
        bookmarks: Bookmarks,
    ) -> None:
        self._sources = [
            source if recipe.packing else dataclasses.replace(source, groups=singly(source.groups))
            for source in sources
            if source.groups and source.rate > 0
        ]
        self._recipe, self._bookmarks = recipe, bookmarks
        self._size = max(_WINDOW_EXAMPLES, _WINDOW_EXAMPLES_A_ROW * recipe.batch_size)
        self._start = Bookmark(step=0, window=0, cursors=(Cursor(),) * len(self._sources))
        self.largest_shape = holding_shape(max_inputs, max_targets)
        if recipe.finetune_steps:
            self.steps = epoch = recipe.finetune_steps
            self.summary = f"Streamed examples, {self.steps} steps"
        else:
            examples = sum(s.stream.count() if s.stream else s.num_examples for s in self._sources)
            _, first = next(self._windows(self._start))
            pace = sum(1 for _ in self._updates(first)) / sum(len(group.targets) for group in first)
            epoch, self.steps = (math.ceil(n * examples * pace) for n in (1, recipe.epochs or 0))
            self.summary = f"{examples} examples, about {recipe.epochs:.3g} epochs, {self.steps} steps"
        epoch = min(epoch, _MOST_STEPS_UNMEASURED * recipe.evals_per_epoch)
        self.epoch_ends = range(epoch, self.steps + epoch, epoch)

    def batches(self, steps_done: int = 0, *, one_shape: bool = False) -> Iterator[Batch]:
        """The batches that remain after this many steps. A corpus that has changed is refused at once."""
        stored = self._bookmarks.rewind(steps_done)
        windows = self._windows(stored or self._start)
        first = next(windows)
        if stored and first[0] != stored:
            raise InputError(
                f"{self._bookmarks.model_dir} holds a run on other examples: a streamed task no longer gives "
                f"those that followed step {stored.step}. Use a new run folder, or the data that the run "
                "began with. A random preprocessor must take its seeds from SeqIO."
            )
        step = first[0].step
        updates = self._marked(step, itertools.chain(iter([first]), windows))
        is_fixed = self._recipe.packing or one_shape
        return (
            make_batch(
                rows, self.largest_shape if is_fixed else bucketed_shape(rows), self._recipe.batch_size
            )
            for rows in itertools.islice(updates, steps_done - step, max(0, self.steps - step))
        )

    def _marked(self, step: int, windows: Iterator[_Window]) -> Iterator[Sequence[Row]]:
        """Yields each update's rows, and stores a window's bookmark once packing has shown its first step."""
        for bookmark, groups in windows:
            self._bookmarks.add(dataclasses.replace(bookmark, step=step))
            for rows in self._updates(groups):
                step += 1
                yield rows

    def _updates(self, groups: Sequence[InputGroup]) -> Iterator[Sequence[Row]]:
        rows = pack(groups, self.largest_shape) if self._recipe.packing else ([one] for one in groups)
        return iter(lambda: list(itertools.islice(rows, self._recipe.batch_size)), [])

    def _windows(self, start: Bookmark) -> Iterator[_Window]:
        seed, cursors = self._recipe.random_seed, list(start.cursors)
        readers = {
            index: _endless(source.stream, cursors[index], seed, index)
            for index, source in enumerate(self._sources)
            if source.stream
        }
        for window in itertools.count(start.window):
            random, began, shares = np.random.default_rng([seed, window]), tuple(cursors), []
            for index, source in enumerate(self._sources):
                first, last = (self._taken(source, windows) for windows in (window, window + 1))
                if index not in readers:
                    shares.append(list(stretch(source.groups, first, last, seed, index)))
                    continue
                drawn = list(itertools.islice(readers[index], last - first))
                cursors[index] = drawn[-1][0] if drawn else cursors[index]
                shares.append(_shuffled(drawn, random))
            # Each task keeps its order, so that a small one repeats nothing until all of it is used.
            turns = random.permutation(np.repeat(np.arange(len(shares)), list(map(len, shares))))
            queues = list(map(iter, shares))
            groups = [next(queues[index]) for index in turns]
            yield Bookmark(step=start.step, window=window, cursors=began, sha256=_checksum(groups)), groups

    def _taken(self, source: TaskExamples, windows: int) -> int:
        """How many of a task's groups so many windows hold. A rate counts examples, not groups."""
        share = source.rate / sum(one.rate for one in self._sources)
        groups_an_example = 1 if source.stream else len(source.groups) / source.num_examples
        return round(windows * self._size * share * groups_an_example)


def _endless(stream: Stream, start: Cursor, seed: int, index: int) -> Iterator[tuple[Cursor, InputGroup]]:
    """Each example, with the place after it. Every lap takes the parts in a new order, with new seeds."""
    parts, last_with_examples = stream.num_parts(), start.part
    for part in itertools.count(start.part):
        if part > last_with_examples + 2 * parts:
            raise InputError(f"The task {stream.name} no longer gives any examples. Check its files.")
        lap, place = divmod(part, parts)
        skip = start.offset if part == start.part else 0
        own_seed = int(np.random.default_rng([seed, part, index, 3]).integers(2**30))
        examples = stream.read(int(lap_order(parts, seed, lap, index)[place]), skip, own_seed)
        for offset, (inputs, targets) in enumerate(examples, skip + 1):
            last_with_examples = part
            yield Cursor(part, offset), InputGroup(inputs, (targets,))


def _shuffled(drawn: Sequence[tuple[Cursor, InputGroup]], random: np.random.Generator) -> list[InputGroup]:
    """Shuffles the examples within each part, so that no lap begins before the last has ended."""
    parts = np.array([cursor.part for cursor, _ in drawn])
    return [drawn[index][1] for index in np.lexsort((random.random(len(drawn)), parts))]


def _checksum(groups: Sequence[InputGroup]) -> str:
    digest = hashlib.sha256()
    for group in groups:
        for tokens in (group.inputs, *group.targets):
            digest.update(np.array(tokens, "<i4").tobytes())
    return digest.hexdigest()
