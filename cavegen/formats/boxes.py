"""Where a cave, a layer or a chunk lies in a tilemap."""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Box(NamedTuple):
    """A rectangle of cells."""

    x: int
    y: int
    width: int
    height: int

    @classmethod
    def around(cls, boxes: Iterable[Sequence[int]]) -> "Box":
        """The smallest that holds them all."""
        lefts, tops, rights, bottoms = zip(*((x, y, x + wide, y + high) for x, y, wide, high in boxes), strict=True)
        return cls(min(lefts), min(tops), max(rights) - min(lefts), max(bottoms) - min(tops))

    @classmethod
    def of_set(cls, cells: NDArray[np.generic], x: int = 0, y: int = 0) -> "Box | None":
        """The smallest that holds all that is set in an array whose first cell is (x, y)."""
        rows, columns = (np.flatnonzero(cells.any(axis)).tolist() for axis in (1, 0))
        return cls(x + columns[0], y + rows[0], columns[-1] + 1 - columns[0], rows[-1] + 1 - rows[0]) if rows else None

    def window_on(self, other: "Box") -> tuple[slice, slice]:
        """Where the cells that it shares with another box lie in an array of its own."""
        return (
            slice(max(other.y - self.y, 0), max(min(other.y + other.height - self.y, self.height), 0)),
            slice(max(other.x - self.x, 0), max(min(other.x + other.width - self.x, self.width), 0)),
        )
