"""Measures of a cave."""

import math
from functools import cached_property
from typing import TYPE_CHECKING

from cavegen.automaton.grid import count
from cavegen.connect.regions import Regions

if TYPE_CHECKING:
    from cavegen.cave import Cave

NAMES = ("open", "regions", "path", "dug", "filled")


class Metrics:
    """A cave's measures, each worked out on first use."""

    def __init__(self, cave: "Cave") -> None:
        self._cave = cave
        self._cells = math.prod(cave.grid.shape)

    def as_dict(self) -> dict[str, float]:
        """Every measure, by name."""
        return {name: getattr(self, name) for name in NAMES}

    def __repr__(self) -> str:
        return f"Metrics({', '.join(f'{name}={value:.6g}' for name, value in self.as_dict().items())})"

    @cached_property
    def open(self) -> float:
        """The share of the map that is floor."""
        return count(self._cave.floor_words) / self._cells

    @cached_property
    def regions(self) -> int:
        """How many separate pieces of floor there are."""
        return Regions(self._cave.grid, self._cave.floor_words).count

    @property
    def path(self) -> int:
        """The steps from spawn to exit; -1 if there is no way."""
        return self._cave.path if self._cave.has_room else -1

    @property
    def dug(self) -> float:
        """The share of the map that repair turned to floor."""
        return self._cave.repair_counts[0] / self._cells

    @property
    def filled(self) -> float:
        """The share of the map that repair turned to wall."""
        return self._cave.repair_counts[1] / self._cells
