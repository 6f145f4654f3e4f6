"""Chooses the size of the decoder's slots as the work changes. Outputs do not depend on it."""

import dataclasses
import math
import statistics
from collections.abc import Sequence

from tatagen.inference.blocks import power_of_two
from tatagen.inference.guides import Guide, blank_guide
from tatagen.inference.slots import Size, pages_for

_SHORTEST_PAST = 64
# A smaller cache is not worth a copy that would be undone within this many steps.
_MARGIN = 8
_SHRINK, _FEWEST_SLOTS = 8, 2
_SPARE_PAGES = 1.15


@dataclasses.dataclass
class OneShape:
    """Sizes that do not follow the inputs, so that a model which is called many times compiles once.

    Attributes:
        length: The most tokens that an input can have.
        pages: How many there are for each slot. By default they hold the longest input that can come.
        shrinks: Whether there is a second, smaller size for the last few outputs.
        blank: The largest guide so far. Only a table that needs a larger one compiles again.
    """

    length: int
    pages: int | None = None
    shrinks: bool = False
    blank: Guide | None = None

    def size(self, slots: int, max_new_tokens: int) -> Size:
        most = pages_for(self.length)
        return Size(slots, max(slots * (self.pages or most), most), max_new_tokens)

    def blank_for(self, guides: Sequence[Guide]) -> Guide:
        self.blank = blank_guide([*guides, *filter(None, [self.blank])])
        return self.blank


@dataclasses.dataclass(frozen=True)
class Sizing:
    """Chooses sizes. It is `frugal` on a CPU, where a step pays for every slot and its cache, used or not.

    On an accelerator, compiling another size would cost more than it saves.
    """

    max_new_tokens: int
    frugal: bool
    whole_cache: bool = False
    """Whether the cache always has room for the longest output."""

    def slots(self, most: int, inputs: int) -> int:
        return min(most, power_of_two(inputs))

    def first(self, slots: int, pages: Sequence[int]) -> Size:
        """The size to start with, for inputs that need these numbers of pages."""
        each = min(max(pages), math.ceil(_SPARE_PAGES * statistics.fmean(pages)))
        return Size(slots, max(slots * each, max(pages)), self._past(0))

    def enough_active(self, size: Size, active: int, *, are_waiting: bool) -> int:
        """How few unfinished slots make it worth stopping, to refill or to shrink."""
        if are_waiting:
            return max(0, active - max(1, size.slots // (16 if self.frugal else 4)))
        return min(active - 1, self._fewer(size.slots))

    def next(self, size: Size, *, active: int, pages: int, position: int, are_waiting: bool) -> Size:
        """The size for this many unfinished slots and pages in use, the furthest output at `position`."""
        if are_waiting:
            return size._replace(past=self._past(position))
        slots = self._fewer(size.slots)
        if active <= slots:  # What is left is often a loop that runs to the limit.
            return Size(slots, min(size.pages, max(8 * slots, power_of_two(pages))), self.max_new_tokens)
        return size._replace(past=max(size.past, self._past(position)))

    def _fewer(self, slots: int) -> int:
        """The slots to shrink to, or 0. The steps are large, since each size is compiled."""
        is_worthwhile = self.frugal and self.max_new_tokens > _SHORTEST_PAST and slots > _FEWEST_SLOTS
        return max(slots // _SHRINK, _FEWEST_SLOTS) if is_worthwhile else 0

    def _past(self, position: int) -> int:
        needed = max(_SHORTEST_PAST, power_of_two(position + _MARGIN))
        return (
            min(needed, self.max_new_tokens) if self.frugal and not self.whole_cache else self.max_new_tokens
        )
