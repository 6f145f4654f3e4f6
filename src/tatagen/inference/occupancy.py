"""The host's account of which input has which slot and which pages."""

from typing import NamedTuple

import numpy as np

from tatagen.inference.slots import Size


class Seat(NamedTuple):
    number: int
    """The input's place among the inputs."""
    pages: list[int]


class Occupancy:
    def __init__(self, size: Size) -> None:
        self.size = size
        self.seats: dict[int, Seat] = {}

    @property
    def pages_used(self) -> int:
        return sum(len(seat.pages) for seat in self.seats.values())

    def take(self, number: int, pages: int) -> int | None:
        """Gives an input a slot, if one is free and so are enough pages."""
        places, free = self._free_places(), self._free_pages()
        if not places or len(free) < pages:
            return None
        self.seats[places[0]] = Seat(number, free[:pages])
        return places[0]

    def move_to(self, size: Size) -> tuple[np.ndarray, np.ndarray]:
        """Moves what is in use to the front. Returns the old slot and the old page that each new one is."""
        places = [*self.seats, *self._free_places()][: size.slots]
        pages = [*(page for seat in self.seats.values() for page in seat.pages), *self._free_pages()]
        moved = {old: new for new, old in enumerate(pages)}
        self.size = size
        self.seats = {
            place: Seat(seat.number, [moved[page] for page in seat.pages])
            for place, seat in enumerate(self.seats.values())
        }
        return np.array(places, np.int32), np.array(pages[: size.pages], np.int32)

    def _free_places(self) -> list[int]:
        return sorted(set(range(self.size.slots)) - set(self.seats))

    def _free_pages(self) -> list[int]:
        return sorted(set(range(self.size.pages)).difference(*(seat.pages for seat in self.seats.values())))
