"""What every metric offers."""

from collections.abc import Sequence
from typing import Protocol

# One text's counts. Any selection of them gives a corpus score, so a bootstrap need not read the texts again.
Statistics = Sequence[float]


class Metric(Protocol):
    @property
    def signature(self) -> str:
        """The settings and versions that two scores must share to be comparable."""

    def statistics(self, texts: Sequence[str], references: Sequence[Sequence[str]]) -> list[Statistics]:
        """The counts for each text. `references[i]` holds the one or more references of `texts[i]`."""

    def score(self, statistics: Sequence[Statistics]) -> float:
        """The corpus score, from 0 to 1, of the texts that these counts came from."""
