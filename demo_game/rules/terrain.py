"""The ground underfoot, as a plane without edges: a cave is set in endless rock, or repeats if it wraps."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from cavegen import Cave, Thing
from demo_game.rules.things import Item, items_of

Cells = NDArray[np.bool_]
Brightness = NDArray[np.uint8]

SIGHT = 64  # cells; nothing farther from the player is ever drawn


class Box(NamedTuple):
    """A rectangle of cells."""

    left: int
    top: int
    width: int
    height: int

    @classmethod
    def around(cls, x: float, y: float, reach_x: int, reach_y: int) -> "Box":
        """The cell at a point, and so many more on each side."""
        return cls(int(x // 1) - reach_x, int(y // 1) - reach_y, 2 * reach_x + 1, 2 * reach_y + 1)

    def holds(self, other: "Box") -> bool:
        """Whether the other box lies within this one, and clear of its outermost cells."""
        across, down = other.left - self.left, other.top - self.top
        return 0 < across < self.width - other.width and 0 < down < self.height - other.height


class Terrain(Protocol):
    """What the game needs to know of a place."""

    def is_wall(self, x: int, y: int) -> bool:
        """Whether a cell is rock."""

    def walls(self, box: Box) -> Cells:
        """The rock in a box, as `[y, x]`."""

    def seen(self, box: Box) -> Brightness:
        """The brightest that each cell has been lit."""

    def remember(self, box: Box, light: Brightness) -> None:
        """Add to what was seen."""

    def visit(self, x: float, y: float) -> list[Item]:
        """Note that the player is here, and return the items within sight."""

    def nearest(self, point: tuple[float, float], x: float, y: float) -> tuple[float, float]:
        """The copy of a point that is nearest to `(x, y)`. Only a wrapping cave has more than one."""


class CaveTerrain:
    """One cave."""

    def __init__(self, cave: Cave, things: list[Thing]) -> None:
        self._cave, self._items = cave, items_of(things)
        self._seen = np.zeros(cave.walls.shape, np.uint8)

    def is_wall(self, x: int, y: int) -> bool:
        """See `Terrain`."""
        return self._cave.is_wall(x, y)

    def walls(self, box: Box) -> Cells:
        """See `Terrain`."""
        return self._cut(self._cave.walls, box, outside=True)

    def seen(self, box: Box) -> Brightness:
        """See `Terrain`."""
        return self._cut(self._seen, box, outside=0)

    def remember(self, box: Box, light: Brightness) -> None:
        """See `Terrain`."""
        in_box, in_map = self._overlap(box)
        np.maximum.at(self._seen, in_map, light[in_box])

    def visit(self, x: float, y: float) -> list[Item]:
        """See `Terrain`."""
        if self._cave.wrap:
            for item in self._items:
                item.x, item.y = self.nearest((item.x, item.y), x, y)
        return [item for item in self._items if abs(item.x - x) < SIGHT and abs(item.y - y) < SIGHT]

    def nearest(self, point: tuple[float, float], x: float, y: float) -> tuple[float, float]:
        """See `Terrain`."""
        if not self._cave.wrap:
            return point
        width, height = self._cave.width, self._cave.height
        return point[0] + round((x - point[0]) / width) * width, point[1] + round((y - point[1]) / height) * height

    def _cut(self, array: NDArray[Any], box: Box, outside: int) -> NDArray[Any]:
        in_box, in_map = self._overlap(box)
        cut = np.full((box.height, box.width), outside, array.dtype)
        cut[in_box] = array[in_map]
        return cut

    def _overlap(self, box: Box) -> tuple[Any, Any]:
        """Indices of the cells that the box and the map share: into the one, and into the other."""
        in_box, in_map = [], []
        for start, length, side in ((box.top, box.height, self._cave.height), (box.left, box.width, self._cave.width)):
            line = np.arange(start, start + length)
            in_box.append(np.flatnonzero((line >= 0) & (line < side) | self._cave.wrap))
            in_map.append(line[in_box[-1]] % side)
        return np.ix_(*in_box), np.ix_(*in_map)
