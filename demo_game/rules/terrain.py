"""The ground underfoot, as a plane without edges: a cave is set in endless rock, or repeats if it wraps."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from itertools import product
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

import cavegen
from cavegen import Cave, Door, Thing
from demo_game.rules.motion import Point
from demo_game.rules.things import Item, items_of

Cells = NDArray[np.bool_]
Brightness = NDArray[np.uint8]
Key = tuple[int, int]  # of a block: its column and row
Slices = tuple[slice, slice]
Layer = Literal["walls", "rock", "terrain", "biome", "seen", "solid"]

SIGHT = 64  # cells; nothing farther from the player is ever drawn
FLOOR, ROCK = 0, 1  # in `cave.terrain`
_BEYOND: dict[Layer, np.generic] = {  # what each layer holds outside the map
    "walls": np.True_, "rock": np.True_, "terrain": np.uint8(ROCK), "biome": np.uint8(0), "seen": np.uint8(0),
    "solid": np.False_,
}  # fmt: skip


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

    def moved_into(self, width: int, height: int) -> "Box":
        """The nearest box of this size that lies within a map, or all of a map that is smaller."""
        across, down = min(self.width, width), min(self.height, height)
        return Box(max(min(self.left, width - across), 0), max(min(self.top, height - down), 0), across, down)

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
    """A cave, or a piece of an endless one, as the player has left it. A shut door is wall."""

    def __init__(self, cave: Cave, things: list[Thing]) -> None:
        self.cave, self.items = cave, items_of(things)
        self.layers: dict[Layer, NDArray[Any]] = {
            "walls": cave.walls.copy(),
            "rock": cave.rock.copy(),
            "terrain": cave.terrain.copy(),
            "biome": cave.biome,
            "seen": np.zeros(cave.walls.shape, np.uint8),
            "solid": np.zeros(cave.walls.shape, np.bool_),
        }
        for item in self.items:
            if item.thing.solid and item.kind in ("chest", "light"):  # all else moves, or is picked up
                self.layers["solid"][item.thing.y % cave.height, item.thing.x % cave.width] = True
        for door in cave.doors:
            for x, y in door.cells:
                self.layers["walls"][y, x], self.layers["rock"][y, x] = True, door.secret

    def clear(self, x: int, y: int) -> None:
        """Let the player and the light through a cell."""
        self.layers["walls"][y, x] = self.layers["rock"][y, x] = False


class Terrain(ABC):
    """Blocks of one size that tile the plane. Where there is none, there is rock."""

    def __init__(self, cave: Cave) -> None:
        self._width, self._height, self.names = cave.width, cave.height, cave.terrain_names
        self.shut = list(cave.doors)
        self.changes = 0  # goes up whenever the ground looks different

    def at(self, layer: Layer, x: int, y: int) -> int:
        """What a layer holds for one cell."""
        block = self._block((x // self._width, y // self._height))
        return int(block.layers[layer].item(y % self._height, x % self._width) if block else _BEYOND[layer])

    def is_wall(self, x: int, y: int) -> bool:
        """Whether a cell bars the way."""
        return bool(self.at("walls", x, y))

    def stops_player(self, x: int, y: int) -> bool:
        """Whether a cell is wall, or holds a solid thing. Creatures get over those."""
        return bool(self.at("walls", x, y) or self.at("solid", x, y))

    def cut(self, layer: Layer, box: Box) -> NDArray[Any]:
        """What a layer holds in a box, as `[y, x]`. That of "seen" is the brightest that each cell has been lit."""
        cells = np.full((box.height, box.width), _BEYOND[layer])
        for block, in_block, in_box in self._pieces(box):
            cells[in_box] = block.layers[layer][in_block]
        return cells

    def remember(self, box: Box, light: Brightness) -> None:
        """Add to what was seen."""
        for block, in_block, in_box in self._pieces(box):
            seen = block.layers["seen"][in_block]
            np.maximum(seen, light[in_box], out=seen)

    def dig(self, x: int, y: int) -> bool:
        """Turn rock or ore to floor, and say whether it gave way: lava, a door and the map's border do not."""
        block, cell = self._block((x // self._width, y // self._height)), (x % self._width, y % self._height)
        if not block or not block.cave.is_wall(*cell):
            return False
        with cavegen.kernel_mode("plain"):
            block.cave = block.cave.dig([cell])
        if block.cave.is_wall(*cell):
            return False
        block.clear(*cell)
        block.layers["terrain"][cell[::-1]] = FLOOR
        self.changes += 1
        return True

    def open(self, door: Door) -> None:
        """Open a door for good."""
        self.shut.remove(door)
        self.changes += 1
        for x, y in door.cells:
            if block := self._block((x // self._width, y // self._height)):
                block.clear(x, y)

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
        super().__init__(cave)
        self._whole, self._wrap = Block(cave, things), cave.wrap

    @property
    def cave(self) -> Cave:
        """The cave, with all that the player has dug."""
        return self._whole.cave

    @property
    def solid(self) -> NDArray[np.bool_]:
        """The cells where a thing stops the player."""
        return self._whole.layers["solid"]

    def visit(self, x: float, y: float) -> list[Item]:
        """See `Terrain`."""
        if self._wrap:
            for item in self._whole.items:
                item.x, item.y = self.nearest((item.x, item.y), x, y)
        return [item for item in self._whole.items if abs(item.x - x) < SIGHT and abs(item.y - y) < SIGHT]

    def nearest(self, point: Point, x: float, y: float) -> Point:
        """See `Terrain`."""
        if not self._wrap:
            return point
        width, height = self._width, self._height
        return point[0] + round((x - point[0]) / width) * width, point[1] + round((y - point[1]) / height) * height

    def _block(self, key: Key) -> Block | None:
        return self._whole if self._wrap or key == (0, 0) else None
