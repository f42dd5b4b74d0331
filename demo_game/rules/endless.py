"""An endless world as terrain. It comes in blocks, which are ordered well before the player can see them."""

import math
from collections.abc import Iterator
from concurrent.futures import Executor, Future
from functools import lru_cache
from itertools import product
from typing import Any

import numpy as np

import cavegen
from cavegen import Cave, Recipe, Thing
from demo_game.rules.terrain import SIGHT, Box, Brightness, Cells
from demo_game.rules.things import SAFE_STEPS, Item, items_of, scatter_things

Key = tuple[int, int]

BLOCK = 64  # cells a side
CELLS_A_DEPTH = 200
_AHEAD = 3  # blocks on each side of the player's that are ordered
_KEPT = 16  # farther blocks are forgotten


class Block:
    """A square of the world, with what lies in it and what was seen of it."""

    def __init__(self, walls: Cells, things: list[Thing]) -> None:
        self.walls, self.items, self.seen = walls, items_of(things), np.zeros(walls.shape, np.uint8)


@lru_cache(maxsize=1)
def world_of(recipe: Recipe, seed: int | str) -> "cavegen.World":
    """One world for all the blocks of a run, so that they share its cache of chunks."""
    return cavegen.World(recipe, seed)


def depth_at(spawn: tuple[float, ...], x: float, y: float) -> int:
    """A world has no stairs: it grows harder with the distance from spawn."""
    return 1 + int(math.dist(spawn, (x, y)) / CELLS_A_DEPTH)


def make_block(recipe: Recipe, seed: int | str, key: Key) -> Block:
    """A block, which depends on nothing but these three."""
    world, left, top = world_of(recipe, seed), key[0] * BLOCK, key[1] * BLOCK
    with cavegen.kernel_mode("plain"):
        cave = Cave(world.window(left, top, BLOCK, BLOCK), seed=f"{seed}/{key}")
        local = scatter_things(cave, min(depth_at(world.spawn, left, top), 8)) if cave.has_room else []
        things = [Thing(name, left + x, top + y) for name, x, y in local]
        return Block(cave.walls, [t for t in things if t.name == "gem" or math.dist(t[1:], world.spawn) > SAFE_STEPS])


def keys_around(x: float, y: float, reach: int) -> list[Key]:
    """The blocks within `reach` blocks of a point's, the nearest first."""
    offsets = sorted(product(range(-reach, reach + 1), repeat=2), key=lambda offset: math.hypot(*offset))
    return [(int(x // BLOCK) + across, int(y // BLOCK) + down) for across, down in offsets]


class EndlessTerrain:
    """The blocks near the player. It starts with those in `blocks`, and `worker` makes the rest."""

    def __init__(self, recipe: Recipe, seed: int | str, blocks: dict[Key, Block], worker: Executor) -> None:
        self._recipe, self._seed, self._worker = recipe, seed, worker
        self._blocks: dict[Key, Block | Future[Block]] = dict(blocks)

    def is_wall(self, x: int, y: int) -> bool:
        """See `Terrain`."""
        return bool(self._block((x // BLOCK, y // BLOCK)).walls[y % BLOCK, x % BLOCK])

    def walls(self, box: Box) -> Cells:
        """See `Terrain`."""
        walls = np.empty((box.height, box.width), np.bool_)
        for block, in_block, in_box in self._pieces(box):
            walls[in_box] = block.walls[in_block]
        return walls

    def seen(self, box: Box) -> Brightness:
        """See `Terrain`."""
        seen = np.empty((box.height, box.width), np.uint8)
        for block, in_block, in_box in self._pieces(box):
            seen[in_box] = block.seen[in_block]
        return seen

    def remember(self, box: Box, light: Brightness) -> None:
        """See `Terrain`."""
        for block, in_block, in_box in self._pieces(box):
            block.seen[in_block] = np.maximum(block.seen[in_block], light[in_box])

    def visit(self, x: float, y: float) -> list[Item]:
        """See `Terrain`."""
        for key in keys_around(x, y, _AHEAD):
            self._order(key)
        here = (x // BLOCK, y // BLOCK)
        self._blocks = {key: block for key, block in self._blocks.items() if math.dist(key, here) < _KEPT}
        return [item for block, _, _ in self._pieces(Box.around(x, y, SIGHT, SIGHT)) for item in block.items]

    def nearest(self, point: tuple[float, float], x: float, y: float) -> tuple[float, float]:
        """See `Terrain`."""
        return point

    def _order(self, key: Key) -> Block | Future[Block]:
        if key not in self._blocks:
            self._blocks[key] = self._worker.submit(make_block, self._recipe, self._seed, key)
        return self._blocks[key]

    def _block(self, key: Key) -> Block:
        block = self._order(key)
        return block if isinstance(block, Block) else block.result()

    def _pieces(self, box: Box) -> Iterator[tuple[Block, Any, Any]]:
        """Each block under the box, and the slices of the block and of the box that coincide."""
        for rows, columns in product(_spans(box.top, box.height), _spans(box.left, box.width)):
            yield self._block((columns[0], rows[0])), (rows[1], columns[1]), (rows[2], columns[2])


def _spans(start: int, length: int) -> Iterator[tuple[int, slice, slice]]:
    for index in range(start // BLOCK, (start + length - 1) // BLOCK + 1):
        edge = index * BLOCK
        low, high = max(start, edge), min(start + length, edge + BLOCK)
        yield index, slice(low - edge, high - edge), slice(low - start, high - start)
