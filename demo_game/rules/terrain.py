"""The ground underfoot, as a plane without edges: a cave is set in endless rock, or repeats if it wraps."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cavegen import Cave, Thing
from demo_game.rules.motion import Point
from demo_game.rules.things import Item, items_of

Cells = NDArray[np.bool_]
Brightness = NDArray[np.uint8]
Key = tuple[int, int]  # of a block: its column and row
Slices = tuple[slice, slice]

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

    def covers(self, x: float, y: float, margin: float = 0) -> bool:
        """Whether a point lies in the box, or within a margin round it."""
        return -margin <= x - self.left < self.width + margin and -margin <= y - self.top < self.height + margin

    def holds(self, other: "Box") -> bool:
        """Whether the other box lies within this one, and clear of its outermost cells."""
        across, down = other.left - self.left, other.top - self.top
        return 0 < across < self.width - other.width and 0 < down < self.height - other.height

    def part_in(self, other: "Box", detail: int = 1) -> Slices:
        """The part of this box that lies in the other, as slices of an array with `detail` items along each cell."""
        across, down = (other.left - self.left) * detail, (other.top - self.top) * detail
        rows = slice(max(down, 0), max(down + other.height * detail, 0))
        return rows, slice(max(across, 0), max(across + other.width * detail, 0))

    def keys(self, width: int, height: int) -> Iterator[Key]:
        """The blocks under the box, where blocks of this size tile the plane."""
        columns = range(self.left // width, (self.left + self.width - 1) // width + 1)
        return product(columns, range(self.top // height, (self.top + self.height - 1) // height + 1))


class Block:
    """A rectangle of ground, with what lies in it and what was seen of it."""

    def __init__(self, walls: Cells, things: list[Thing]) -> None:
        self.walls, self.items, self.seen = walls, items_of(things), np.zeros(walls.shape, np.uint8)


class Terrain(ABC):
    """Blocks of one size that tile the plane. Where there is none, there is rock."""

    def __init__(self, width: int, height: int) -> None:
        self._width, self._height = width, height

    def is_wall(self, x: int, y: int) -> bool:
        """Whether a cell is rock."""
        block = self._block((x // self._width, y // self._height))
        return not block or block.walls.item(y % self._height, x % self._width)

    def walls(self, box: Box) -> Cells:
        """The rock in a box, as `[y, x]`."""
        walls = np.ones((box.height, box.width), np.bool_)
        for block, in_block, in_box in self._pieces(box):
            walls[in_box] = block.walls[in_block]
        return walls

    def seen(self, box: Box) -> Brightness:
        """The brightest that each cell has been lit."""
        seen = np.zeros((box.height, box.width), np.uint8)
        for block, in_block, in_box in self._pieces(box):
            seen[in_box] = block.seen[in_block]
        return seen

    def remember(self, box: Box, light: Brightness) -> None:
        """Add to what was seen."""
        for block, in_block, in_box in self._pieces(box):
            block.seen[in_block] = np.maximum(block.seen[in_block], light[in_box])

    def nearest(self, point: Point, x: float, y: float) -> Point:
        """The copy of a point that is nearest to `(x, y)`. Only a wrapping cave has more than one."""
        return point

    def is_ready(self, x: float, y: float) -> bool:
        """Whether the player can move on from here, with no wait for ground that is still being made."""
        return True

    @abstractmethod
    def visit(self, x: float, y: float) -> list[Item]:
        """Note that the player is here, and return the items within sight."""

    @abstractmethod
    def _block(self, key: Key) -> Block | None: ...

    def _pieces(self, box: Box) -> Iterator[tuple[Block, Slices, Slices]]:
        """Each block under the box, and the slices of the block and of the box that coincide."""
        for column, row in box.keys(self._width, self._height):
            if block := self._block((column, row)):
                place = Box(column * self._width, row * self._height, self._width, self._height)
                yield block, place.part_in(box), box.part_in(place)


class CaveTerrain(Terrain):
    """One cave."""

    def __init__(self, cave: Cave, things: list[Thing]) -> None:
        super().__init__(cave.width, cave.height)
        self._cave, self._wrap = Block(cave.walls, things), cave.wrap

    def visit(self, x: float, y: float) -> list[Item]:
        """See `Terrain`."""
        if self._wrap:
            for item in self._cave.items:
                item.x, item.y = self.nearest((item.x, item.y), x, y)
        return [item for item in self._cave.items if abs(item.x - x) < SIGHT and abs(item.y - y) < SIGHT]

    def nearest(self, point: Point, x: float, y: float) -> Point:
        """See `Terrain`."""
        if not self._wrap:
            return point
        width, height = self._width, self._height
        return point[0] + round((x - point[0]) / width) * width, point[1] + round((y - point[1]) / height) * height

    def _block(self, key: Key) -> Block | None:
        return self._cave if self._wrap or key == (0, 0) else None
