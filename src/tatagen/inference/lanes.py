"""The host's side of decoding: each lane fills its own slots from its own share of the inputs."""

import dataclasses
import os
import queue
import threading
from collections.abc import Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np

from tatagen.inference.blocks import Member, pack_blocks
from tatagen.inference.guides import Guide, Rules, padded
from tatagen.inference.occupancy import Occupancy
from tatagen.inference.penalties import NOT_FORCED
from tatagen.inference.sizing import Sizing
from tatagen.inference.slots import Admission, Encoded, Size, SlotMachine, Slots, pages_for
from tatagen.model.architecture import Params
from tatagen.model.shapes import Array, Bool, Int, UInt32

Finished = tuple[int, Int[np.ndarray, "outputs length"]]
"""An input's index, and its outputs' tokens."""

# With fewer hypotheses than this, a lane's steps are spent reading the weights.
_FEWEST_ROWS = 16


class Order(NamedTuple):
    """What one input asks of the decoder."""

    tokens: Sequence[int]
    seed: UInt32[np.ndarray, " 2"]
    prefix: Sequence[int] = ()
    guide: Guide | None = None
    barred: Bool[np.ndarray, " vocab"] | None = None
    """The tokens that do not exist for it, if that differs from one input to another."""


def cpu_lanes(slots: int, width: int) -> int:
    """How many lanes share these slots. A step's operations are too small to keep two cores busy."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return 2 if min(cores, slots, slots * width // _FEWEST_ROWS) >= 2 else 1


@dataclasses.dataclass(kw_only=True)
class Lanes:
    """The decoding of some orders."""

    machine: SlotMachine
    params: Params
    banned: Bool[Array, " vocab"]
    rules: Rules | None
    orders: Sequence[Order]
    row_length: int | None
    """Of the encoder's blocks, if they are all to be one row."""
    blank: Guide | None
    sizing: Sizing
    size: Size
    """Of each lane's slots, to start with."""

    def __post_init__(self) -> None:
        self._is_abandoned = False
        # A call returns once its program is compiled and started, so lanes never compile the same one twice.
        self._locks = {name: threading.Lock() for name in ("empty", "encode", "admit", "advance")}

    def run(self, count: int) -> Iterator[Finished]:
        """Yields the outputs of `count` lanes as they finish. Several go on while the caller works."""
        # The shares are fixed beforehand, so that not even rounding depends on which lane is ahead.
        numbers = sorted(range(len(self.orders)), key=lambda number: len(self.orders[number].tokens))
        shares = [numbers[first::count] for first in range(min(count, len(numbers)))]
        if len(shares) == 1:
            yield from self._lane(numbers)
            return
        found = queue.SimpleQueue[Finished | Future[None]]()

        def drain(share: list[int]) -> None:
            for one in self._lane(share):
                found.put(one)

        with ThreadPoolExecutor(count) as pool:
            try:
                for share in shares:
                    pool.submit(drain, share).add_done_callback(found.put)
                for _ in shares:
                    while not isinstance(one := found.get(), Future):
                        yield one
                    one.result()
            finally:
                self._is_abandoned = True

    def _lane(self, share: list[int]) -> Iterator[Finished]:
        sizing, occupancy, arrivals = self.sizing, Occupancy(self.size), self._arrivals(share)
        slots = self._call("empty", self.size, self.blank, self.orders[0].barred)
        arrival = next(arrivals, None)
        while (arrival or occupancy.seats) and not self._is_abandoned:
            while arrival and (entry := self._admission(arrival[1], occupancy)):
                slots, arrival = self._call("admit", slots, arrival[0], entry), next(arrivals, None)

            enough = sizing.enough_active(occupancy.size, len(occupancy.seats), are_waiting=bool(arrival))
            slots = self._call("advance", self.params, slots, self.banned, np.int32(enough), self.rules)
            active, written = np.array(slots.active), np.array(slots.search.results.tokens)
            for place in [place for place in occupancy.seats if not active[place]]:
                yield occupancy.seats.pop(place).number, written[place]
            if arrival or occupancy.seats:
                slots = self._resized(slots, occupancy, are_waiting=bool(arrival))

    def _resized(self, slots: Slots, occupancy: Occupancy, *, are_waiting: bool) -> Slots:
        size = self.sizing.next(
            occupancy.size,
            active=len(occupancy.seats),
            pages=occupancy.pages_used,
            position=int(np.array(slots.positions).max(where=np.array(slots.active), initial=0)),
            are_waiting=are_waiting,
        )
        if size == occupancy.size:
            return slots
        return self.machine.resize(slots, *occupancy.move_to(size), size.past)

    def _admission(self, member: Member, occupancy: Occupancy) -> Admission | None:
        """Seats an input, if there is room."""
        order = self.orders[member.number]
        if (place := occupancy.take(member.number, pages_for(len(order.tokens)))) is None:
            return None
        return Admission(
            place,
            member.start,
            len(order.tokens),
            _padded(occupancy.seats[place].pages, occupancy.size.pages, 0),
            order.seed,
            _padded(order.prefix, self.machine.decoding.max_new_tokens, NOT_FORCED),
            padded(order.guide, self.blank) if order.guide and self.blank else None,
            order.barred,
        )

    def _arrivals(self, share: list[int]) -> Iterator[tuple[Encoded, Member]]:
        """Each input with its block, which is encoded when it is reached."""
        for block in pack_blocks([self.orders[number].tokens for number in share], self.row_length):
            encoded = self._call("encode", self.params, block.tokens, block.segment_ids)
            yield from ((encoded, member._replace(number=share[member.number])) for member in block.members)

    def _call(self, name: str, *arguments: Any) -> Any:
        with self._locks[name]:
            return getattr(self.machine, name)(*arguments)


def _padded(numbers: Sequence[int], length: int, filler: int) -> np.ndarray:
    return np.array([*numbers[:length], *[filler] * (length - len(numbers))], np.int32)
